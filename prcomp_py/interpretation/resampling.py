"""Evidence for the number of components from shuffled columns and from held-out cells."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from prcomp_py.arrays import Floats, Positions
from prcomp_py.progress import with_progress

#: From this size, one shuffle has enough rotations to stand for all the others.
_ROWS_TO_ROTATE, _CELLS_TO_ROTATE = 50, 4000
_EPSILON = float(np.finfo(np.float64).eps)


def shuffled_squares(table: Floats, repeats: int, generator: np.random.Generator) -> Floats:
    """For each repeat, the squared singular values after shuffling each column on its own."""
    n, p = table.shape
    shuffles, squares = _shuffles(table, generator), np.empty((repeats, min(n, p)))
    for repeat in with_progress(range(repeats), repeats, "parallel analysis"):
        columns = next(shuffles)
        product = columns @ columns.T if p <= n else columns.T @ columns
        squares[repeat] = np.linalg.eigvalsh(product)[::-1]
    return squares.clip(min=0)


def _shuffles(table: Floats, generator: np.random.Generator) -> Iterator[Floats]:
    """Endless shuffles, each with a row for each of the table's columns."""
    (n, p), columns = table.shape, np.ascontiguousarray(table.T)
    while n < _ROWS_TO_ROTATE or n * p < _CELLS_TO_ROTATE:
        yield generator.permuted(columns, axis=1)
    # A rotation of a random order is a random order too, and costs only a copy.
    columns = np.tile(generator.permuted(columns, axis=1), 2)
    rotations = sliding_window_view(columns, n, axis=1)
    while True:
        yield rotations[np.arange(p), generator.integers(n, size=p)]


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
