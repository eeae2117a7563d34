"""Evidence for the number of components from shuffled columns and from held-out cells."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from prcomp_py.arrays import Floats, Positions
from prcomp_py.progress import with_progress

#: From this many rows, one shuffle has enough rotations to stand for all the others.
_ROWS_TO_ROTATE = 1000
_EPSILON = float(np.finfo(np.float64).eps)


def shuffled_squares(table: Floats, repeats: int, generator: np.random.Generator) -> Floats:
    """For each repeat, the squared singular values after shuffling each column on its own."""
    n, p = table.shape
    columns = np.array(table.T, order="C")
    if n >= _ROWS_TO_ROTATE:
        # A rotation of a random order is a random order too, and costs only a copy.
        generator.permuted(columns, axis=1, out=columns)
        rotations = sliding_window_view(np.hstack([columns, columns]), n, axis=1)
    squares = np.empty((repeats, min(n, p)))
    for repeat in with_progress(range(repeats), repeats, "parallel analysis"):
        if n >= _ROWS_TO_ROTATE:
            columns = rotations[np.arange(p), generator.integers(n, size=p)]
        else:
            generator.permuted(columns, axis=1, out=columns)
        product = columns @ columns.T if p <= n else columns.T @ columns
        squares[repeat] = np.linalg.eigvalsh(product)[::-1]
    return squares.clip(min=0)


def held_out_squares(scores: Floats, rotation: Floats, folds: list[Positions]) -> Floats:
    """The summed squared error in predicting held-out cells, with 0, 1, 2… components.

    The loadings come from the other folds, and a row's scores from its other cells. So no cell
    helps to predict itself, and a component that fits noise makes the error larger.
    """
    n, p = len(scores), len(rotation)
    most = min(p - 1, n - max(map(len, folds)) - 1)
    product = scores.T @ scores
    errors = np.zeros(most + 1)
    for rows in with_progress(folds, len(folds), "cross-validation"):
        held, others = scores[rows], n - len(rows)
        center = -held.sum(axis=0) / others
        _, axes = np.linalg.eigh(product - held.T @ held - others * np.outer(center, center))
        loadings = rotation @ axes[:, ::-1][:, :most]
        errors += _cell_squares((held - center) @ rotation.T, loadings)
    return errors


def random_folds(n: int, folds: int, generator: np.random.Generator) -> list[Positions]:
    """The rows, dealt into folds of nearly equal size."""
    return [np.sort(rows) for rows in np.array_split(generator.permutation(n), min(folds, n))]


def _cell_squares(table: Floats, loadings: Floats) -> Floats:
    """As in regression, a left-out cell's error is its residual over one minus its leverage."""
    scores = table @ loadings
    gram = scores.T @ scores
    overlap = loadings @ (np.triu(gram) + np.triu(gram, 1))
    removed = np.cumsum(loadings * (2 * table.T @ scores - overlap), axis=1)
    totals = np.einsum("ij,ij->j", table, table)[:, None]
    # What the subtraction cannot resolve must not pass for a perfect prediction.
    residuals = np.maximum(totals - removed, 16 * _EPSILON * totals)
    slack = np.maximum(1 - np.cumsum(loadings**2, axis=1), _EPSILON)
    return np.append(totals.sum(), (residuals / slack**2).sum(axis=0))
