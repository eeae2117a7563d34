"""Each fitted row as the fit of all the other rows would see it, worked out without refitting."""

from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.data.table import Scores
from prcomp_py.engine.rows import BLOCK_CELLS, even_slices
from prcomp_py.fit.fit import Fit

#: This many rows settle a median, a MAD and an upper quantile.
_MOST_ROWS = 20_000
#: Less than this share of a variance is what rounding leaves of none.
_NO_VARIANCE = 1e-12


class LeftOut(NamedTuple):
    """For the rows of positive weight, or a sample of them."""

    t2: Floats
    distance: Floats
    weights: Floats


def left_out(fit: Fit, fitted: Scores, weights: Floats, distance: Floats, kept: int) -> LeftOut:
    """From the rows' shares of the weight, and their distances from ``kept`` components."""
    n, unit, ddof = fit.n_effective or len(distance), fit.total_sdev, fit.options.ddof
    rows = np.flatnonzero(weights)
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    weights = weights[rows]
    # The variance along a typical residual: the mean of the rest, each weighted by itself.
    rest, unknown = fit.shares[kept:], max(0.0, 1 - fit.shares.sum())
    squares = rest @ rest + unknown**2 / max(1, fit.dimensions - len(fit.shares))
    beyond = squares / ((rest.sum() + unknown) or 1.0)
    variances = np.append(fit.shares[:kept], beyond) * (1 - ddof / n)
    coordinates = np.column_stack([fitted.values[rows, :kept], distance[rows]]) / unit

    within = (np.square(coordinates[:, :-1]) / variances[:-1]).sum(axis=1)
    # No row can account for more than all the variance in its own direction.
    slack = np.maximum(1 - weights / (1 - weights) * within, _NO_VARIANCE)
    t2 = within / ((1 - weights) * slack) * (n - 2) / (n - 1)

    residuals = _residuals(coordinates, variances, weights, slack)
    squares = np.square(residuals).sum(axis=1)
    if _has_own_scale(fit) and n > 3:
        if _holds_every_cell(fit, fitted):
            squares = _rescaled(fit, fitted.values[rows] / unit, residuals, weights)
        else:
            # Without all the scores the cells are unknown. For normal ones, this is E(σ² / s²).
            squares *= (n - 1) / (n - 3)
    return LeftOut(t2, np.sqrt(squares) * unit, weights)


def _residuals(coordinates: Floats, variances: Floats, weights: Floats, slack: Floats) -> Floats:
    """Each row's residual from the components of the other rows, in its own coordinates.

    The last coordinate is the row's residual. Leaving the row out is a rank-one change, so in the
    space of the components and that residual, the least variance that remains is the root of a
    secular equation (Bunch, Nielsen and Sorensen, "Rank-one modification of the symmetric
    eigenproblem", 1978). Its eigenvector is the new residual's direction.
    """
    residuals = np.zeros(coordinates.shape)
    rows = coordinates[:, -1] > 0
    squares, weights = coordinates[rows] ** 2, weights[rows]
    pull = weights / (1 - weights)
    own = np.maximum(variances[-1], pull * squares[:, -1] / slack[rows])
    poles = np.column_stack([np.broadcast_to(variances[:-1], squares[:, :-1].shape), own])
    above = poles - poles.min(axis=1, keepdims=True)
    # The root lies this far below the least pole. It is found by bisecting the logarithm.
    high = pull * squares.sum(axis=1)
    low = high * 1e-40
    for _ in range(50):
        step = np.sqrt(low) * np.sqrt(high)
        is_short = pull * (squares / (above + step[:, None])).sum(axis=1) > 1
        low, high = np.where(is_short, step, low), np.where(is_short, high, step)
    vectors = coordinates[rows] / (above + high[:, None])
    residuals[rows] = vectors / (weights * np.square(vectors).sum(axis=1))[:, None]
    return residuals


def _has_own_scale(fit: Fit) -> bool:
    """Whether the variables were divided by the spreads of these very rows."""
    spreads = fit.variable_sdev
    return fit.options.is_scaled and spreads is not None and np.allclose(spreads, 1)


def _holds_every_cell(fit: Fit, fitted: Scores) -> bool:
    """Whether the scores and the rotation give back the table."""
    has_rotation = fitted.table.shape[1] <= fit.rotation.shape[1]
    return has_rotation and bool((fitted.require_residual() <= fit.rounding_level).all())


def _rescaled(fit: Fit, scores: Floats, residuals: Floats, weights: Floats) -> Floats:
    """The residuals' squared lengths, with each variable scaled by the other rows' spread.

    A far-out cell widens its own variable's scale, which hides it; a new row's cell does not.
    """
    n, ddof, weights = fit.n_effective or len(scores), fit.options.ddof, weights[:, None]
    axes, kept = fit.rotation.to_numpy()[:, : scores.shape[1]].T, residuals.shape[1] - 1
    # A residual's last coordinate lies along the row's scores on the later components.
    lengths = np.linalg.norm(scores[:, kept:], axis=1, keepdims=True)
    stretch = residuals[:, kept:] / np.where(lengths > 0, lengths, 1.0)
    residuals = np.hstack([residuals[:, :kept], scores[:, kept:] * stretch])
    pull = weights / (1 - weights) if fit.options.is_centred else weights
    # Scores are in units of the total, of which each variable has an equal share.
    variance = (1 - ddof / n) / len(fit.variables)
    squares = np.zeros(len(scores))
    for columns in even_slices(axes.shape[1], 1 + len(scores) * axes.shape[1] // BLOCK_CELLS):
        left = (1 - pull * np.square(scores @ axes[:, columns]) / variance) / (1 - weights)
        # A variable that varies in one row alone could not be scaled without it.
        left[left < _NO_VARIANCE] = np.inf
        squares += (np.square(residuals @ axes[:, columns]) / left).sum(axis=1)
    return squares * (1 - ddof / (n - 1)) / (1 - ddof / n)
