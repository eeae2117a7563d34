"""Filling the gaps in a table from its own leading components."""

import numpy as np

from prcomp_py.arrays import Floats, Positions
from prcomp_py.progress import with_progress

#: Axes followed beyond the rank, so that the leading ones settle quickly.
SPARE_AXES = 4


def fill_gaps(
    table: Floats,
    gaps: tuple[Positions, Positions],
    axes: Floats,
    *,
    rank: int,
    regularize: bool,
    tolerances: Floats,
    max_iter: int,
) -> int | None:
    """Refill the gaps in place until they settle. Gives the rounds taken, or ``None`` if not.

    ``table`` is roughly centred, with first guesses in its gaps, and ``axes`` are its leading
    axes. Since a round changes the table only a little, one power step updates them, and no
    round needs a decomposition of the whole table.
    """
    (n, p), (rows, columns) = table.shape, gaps
    values = table[gaps]
    observed_sums = table.sum(axis=0) - np.bincount(columns, values, p)
    observed_squares = np.einsum("ij,ij", table, table) - values @ values
    for rounds in with_progress(range(1, max_iter + 1), max_iter, "imputing"):
        center = (observed_sums + np.bincount(columns, values, p)) / n
        scores = axes.T @ table.T - (center @ axes)[:, None]
        next_axes, _ = np.linalg.qr((scores @ table).T)
        _, sizes, turn = np.linalg.svd(np.linalg.qr(scores.T, mode="r"))
        squares, weights = sizes[:rank] ** 2, turn[:rank]
        loadings = weights @ axes.T
        if regularize:
            total = observed_squares + values @ values - n * center @ center
            noise = max(0, total - squares.sum()) / (min(n - 1, p) - rank)
            loadings *= 1 - noise / np.maximum(squares, noise or 1)[:, None]
        fitted = center[columns]
        for score, loading in zip(weights @ scores, loadings, strict=True):
            fitted += score[rows] * loading[columns]
        is_settled = (np.abs(fitted - values) <= tolerances).all()
        table[gaps], values, axes = fitted, fitted, next_axes
        if is_settled:
            return rounds
    return None
