"""Rows that lie far out along the first components, or far from them.

The two distances are those of the outlier map of Hubert, Rousseeuw and Vanden Branden ("ROBPCA: a
new approach to robust principal component analysis", 2005).
"""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.analysis.left_out import LeftOut, left_out
from prcomp_py.arrays import Floats
from prcomp_py.data.arguments import number
from prcomp_py.data.spelling import checked_spelling
from prcomp_py.data.table import Scores
from prcomp_py.engine.standardise import column_norms
from prcomp_py.fit.fit import Fit, Fitted, fit_of

#: For normal data, a median and a MAD are worth these shares of a mean's and an sd's rows.
_MEDIAN_EFFICIENCY, _MAD_EFFICIENCY = 2 / np.pi, 0.37
#: The quantile that measures the upper tail, while a tenth of the rows may be outliers.
_UPPER = 0.9
#: Two cut-offs flag up to twice 1 − level of normal rows. This many times leaves room for chance.
_MOST_FLAGGED = 3


@checked_spelling
def outliers(
    fit: Fitted, k: int | str, *, level: float = 0.975, newdata: Any = None
) -> pd.DataFrame:
    """How far each row lies along the first ``k`` components, and away from them.

    Parameters
    ----------
    k
        The number of components that describe the ordinary rows.
    level
        The share of rows from a normal population that each cut-off lets through.
    newdata
        Rows to describe instead of the fitted ones, as for ``predict``.

    Returns
    -------
    DataFrame
        ``t2`` is Hotelling's T², and ``t2_cutoff`` comes from its beta distribution, or for
        new rows its F distribution.
        ``distance`` is the length of the residual, in the units that were analysed, and
        ``distance_cutoff`` comes from the median and MAD of its 2/3 power. For new rows
        that is of the fitted rows' leave-one-out distances, and both cut-offs are raised
        if they would flag more than 3 × (1 − ``level``) of the rows so left out.
        ``outlier`` says whether either cut-off is passed.

    Examples
    --------
    >>> from prcomp_py import datasets, prcomp
    >>> rows = prcomp(datasets.load("USArrests"), scale=True).outliers(2)
    >>> rows.index[rows.outlier].tolist()
    ['Alaska', 'Rhode Island']
    """
    return outlier_table(fit_of(fit), k, level, newdata)


def outlier_table(fit: Fit, k: int | str, level: float, newdata: Any = None) -> pd.DataFrame:
    if not 0.5 <= number(level, "level") < 1:
        raise ValueError(f"level is a probability from 0.5 to below 1, such as 0.975, not {level}")
    kept = fit.position(k) + 1
    fitted = fit.place(components=kept).require_all_rows()
    n = fit.n_effective or len(fitted.rows)
    if kept > n - 2:
        has = f"and these weights are worth {n:.3g}" if fit.options.is_weighted else f"not {n:g}"
        raise ValueError(f"outliers on {kept} components need at least {kept + 2} rows, {has}")
    fit.require_variance(kept)

    rows = fitted if newdata is None else fit.place(newdata)
    squares = ((rows.values[:, :kept] / fit.sdev[:kept]) ** 2).sum(axis=1)
    t2 = squares * (n - 1) / (n - fit.options.ddof)
    distance = _distances(fit, rows, kept)
    fitted_distance = distance if rows is fitted else _distances(fit, fitted, kept)

    # Each row's share of the weight in the fit. A new row has none.
    weights = np.ones(len(fitted.rows)) if fitted.weights is None else fitted.weights
    weights = weights / weights.sum()
    is_outside_matrix = fit.options.is_from_matrix and len(fitted.rows) != n
    is_new = newdata is not None or is_outside_matrix
    influence = np.zeros(len(t2)) if is_new else weights

    cutoff = np.full(len(t2), _distance_cutoff(fitted_distance, fitted.weights, level))
    t2_cutoff = _t2_cutoff(kept, n, level, influence)
    if not is_outside_matrix and (outside := influence == 0).any():
        # The components lean towards the rows that made them, so new rows lie farther off.
        others = left_out(fit, fitted, weights, fitted_distance, kept)
        usual = t2_cutoff[outside][0], _distance_cutoff(others.distance, others.weights, level, n)
        t2_cutoff[outside], cutoff[outside] = _raised(np.array(usual), others, level)
    columns = {
        "t2": t2,
        "t2_cutoff": t2_cutoff,
        "distance": distance,
        "distance_cutoff": cutoff,
        "outlier": (t2 > t2_cutoff) | (distance > cutoff),
    }
    return pd.DataFrame(columns, index=rows.rows.index.copy(deep=True))


def _distances(fit: Fit, rows: Scores, kept: int) -> Floats:
    """Each row's distance from the space of the first components."""
    distance = np.hypot(column_norms(rows.values[:, kept:].T), rows.require_residual())
    distance[distance < fit.rounding_level] = 0
    return distance


def _t2_cutoff(kept: int, n: float, level: float, influence: Floats) -> Floats:
    """A row's T² against the others has an F law, and its own weight then draws the fit to it.

    For equal weights this is the beta cut-off of Tracy, Young and Mason ("Multivariate control
    charts for individual observations", 1992).
    """
    from scipy.special import fdtri

    against_all, against_others = (
        kept * (others + 1) / (others - kept) * fdtri(kept, others - kept, level)
        for others in (n, n - 1)
    )
    drawn_in = (1 - influence) * against_others / (1 + influence * against_others)
    return np.where(influence == 0, against_all, drawn_in) * (n - 1) / n


def _distance_cutoff(
    distance: Floats, weights: Floats | None, level: float, n: float | None = None
) -> float:
    """Distances to the power 2/3 are near normal; medians keep outliers from hiding each other.

    Given ``n``, the cut-off is for other rows, and allows for the error in the median and the MAD.
    """
    from scipy.special import stdtrit

    roots = distance ** (2 / 3)
    middle = _median(roots, weights)
    spread = _median(np.abs(roots - middle), weights) / NormalDist().inv_cdf(0.75)
    quantile = NormalDist().inv_cdf(level)
    if n is not None:
        # One strong component beyond the first k skews the distances, which the MAD can't see.
        upper = np.quantile(roots, _UPPER, weights=weights, method="inverted_cdf")
        spread = max(spread, (upper - middle) / NormalDist().inv_cdf(_UPPER))
        quantile = stdtrit(_MAD_EFFICIENCY * n, level) * np.sqrt(1 + 1 / (_MEDIAN_EFFICIENCY * n))
    # Where most distances are equal, rounding must not tell them apart.
    return float((middle + max(spread * quantile, 1e-9 * middle)) ** 1.5)


def _median(values: Floats, weights: Floats | None) -> float:
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    half = below[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
    return float(values[order[np.searchsorted(below, half)]].mean())


def _raised(cutoffs: Floats, others: LeftOut, level: float) -> Floats:
    """Cut-offs that flag few enough of the left-out rows, however skewed they are.

    The farthest rows are set aside and the limits drawn around the rest, as in Tukey's tolerance
    regions ("Non-parametric estimation II", 1947).
    """
    measures = np.column_stack([others.t2, others.distance])
    ranks = measures.argsort(axis=0, kind="stable").argsort(axis=0)
    order = np.argsort(-np.where(measures > cutoffs, ranks, -1).max(axis=1), kind="stable")
    shares = np.cumsum(others.weights[order]) / others.weights.sum()
    # However few the rows, the farthest alone never sets a limit.
    ordinary = order[shares > max(shares[0], _MOST_FLAGGED * (1 - level) + 1e-9)]
    return np.asarray(np.vstack([cutoffs, measures[ordinary]]).max(axis=0))
