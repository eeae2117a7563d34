"""How sure a fit is, from resamples of its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.analysis.confint import normal_quantile
from prcomp_py.analysis.resampling import Errors, Replicates, Resampled, Sample
from prcomp_py.arrays import Floats, Mask
from prcomp_py.data.arguments import checked_level, choice, count
from prcomp_py.data.dataset import NaAction, dataset
from prcomp_py.data.labels import as_text
from prcomp_py.data.spelling import checked_spelling
from prcomp_py.engine.decompose import Request
from prcomp_py.engine.signs import CONVENTIONS, Signs
from prcomp_py.errors import counted, listed
from prcomp_py.fit.fit import Fit, Options
from prcomp_py.fit.methods import plots
from prcomp_py.fit.prcomp import checked_rank, recipe_for
from prcomp_py.printing.tables import Tables

#: Neighbours that change places in more than this share of the resamples are too close.
_MOST_SWAPS = 0.01
_FEW_ROWS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Tables):
    """The result of ``bootstrap``. Each table has ``estimate``, ``se``, ``lower`` and ``upper``.

    Attributes
    ----------
    eigenvalues, proportions
        The components' variances, and their shares of the total.
    loadings
        Indexed by component, then variable: ``result.loadings.loc["PC1"]``.
    notes
        Sentences on what should not be trusted, such as components that are too close.
    level, repeats
        As they were given.
    """

    eigenvalues: pd.DataFrame
    proportions: pd.DataFrame
    loadings: pd.DataFrame
    notes: tuple[str, ...]
    level: float
    repeats: int

    plot = plots.diagnostics.bootstrapplot

    def _titled(self) -> dict[str, pd.DataFrame]:
        return {
            "Eigenvalues (.eigenvalues)": self.eigenvalues,
            "Proportions of variance (.proportions)": self.proportions,
            "Loadings (.loadings)": self.loadings,
        }

    def _exported(self) -> dict[str, pd.DataFrame]:
        notes = pd.DataFrame({"note": self.notes}, pd.RangeIndex(1, len(self.notes) + 1))
        return super()._exported() | ({"Notes": notes} if self.notes else {})

    def _heading(self) -> str:
        return f"Bootstrap: {100 * self.level:g}% intervals from {self.repeats:,} resamples"

    def __repr__(self) -> str:
        notes = (f"Note: {note}" for note in self.notes)
        return "\n\n".join([self._heading(), super().__repr__(), *notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>Note: {escape(note)}</p>" for note in self.notes)
        return f"<p>{self._heading()}</p>{super()._repr_html_()}{notes}"


@checked_spelling
def bootstrap(
    x: Any,
    data: Any = None,
    *,
    scale: Any = False,
    rank: int | None = None,
    repeats: int = 1000,
    level: float = 0.95,
    seed: int = 0,
    signs: Signs = "r",
    subset: Any = None,
    na_action: NaAction | None = None,
) -> Bootstrap:
    """Standard errors and intervals for ``prcomp``'s results, from resamples of the rows.

    Parameters
    ----------
    x, data, scale, signs, subset, na_action
        As in ``prcomp``. The table must fit in memory. Each resample is centred and scaled afresh.
    rank
        Report at most this many components. By default, all that have any variance.
    repeats
        The number of resamples.
    level
        The confidence level of each interval.
    seed
        The same seed gives the same result.

    Examples
    --------
    >>> from prcomp_py import datasets
    >>> bootstrap(datasets.load("USArrests"), scale=True, rank=2).proportions.round(2)
         estimate    se  lower  upper
    PC1      0.62  0.05   0.50   0.72
    PC2      0.25  0.03   0.18   0.35
    """
    rank, signs = checked_rank(rank), choice(signs, "signs", CONVENTIONS)
    level, seed = checked_level(level), count(seed, "seed", least=0)
    repeats = count(repeats, "repeats", least=2)
    rows = dataset(x, data, subset=subset, na_action=na_action)
    if (n := len(rows.in_memory("bootstrap").rows)) < 3:
        raise ValueError(f"a bootstrap needs at least 3 rows, not {n}")
    recipe = recipe_for(rows.variables, True, scale)
    found, _ = rows.decompose(Request(recipe, signs=signs))
    rows.warn_if_covariances()
    options = Options.of("prcomp", recipe, rows)
    is_scaled = recipe.scale is True
    fit = Fit.of(found, rows.variables, options, rows, n, with_scores=not is_scaled)
    fit.require_variance(1)

    span = fit.numerical_rank
    k, axes = min(rank or span, span), np.ascontiguousarray(found.rotation.T[:span])
    if is_scaled:
        table = (rows.finite_values("bootstrap") - fit.center) / fit.scale
        sample = Sample(np.ascontiguousarray(table), axes[:k], None, fit.shares[k - 1])
    else:
        # Resampled rows stay in the span of the scores, however many variables there are (Fisher
        # and others, "Fast, exact bootstrap principal component analysis for p > 1 million", 2016).
        # In units of the total, no square overflows.
        table = fit.place().values[:, :span] / fit.total_sdev
        sample = Sample(np.ascontiguousarray(table), np.eye(k, span), axes, fit.shares[k - 1])
    return _result(fit, sample, sample.resampled(repeats, seed), level)


def _result(fit: Fit, sample: Sample, found: Resampled, level: float) -> Bootstrap:
    own, _, _ = sample.decomposed(np.arange(len(sample.table))[None])
    replicates = found.replicates
    repeats, k = replicates.shares.shape
    # A component is lost if the resamples in which it has no variance reach a limit's place.
    is_lost = (replicates.shares == 0).sum(axis=0) >= max(1, _in_tail(repeats, level))

    with np.errstate(all="ignore"):
        logits = _studentised(
            own.logits, own.logit_se, replicates.logits, replicates.logit_se, level
        )
        shares = _se_and_limits(replicates.shares, 1 / (1 + np.exp(-logits)), level)
        # The eigenvalues of correlations have a fixed total, so they are as sure as their shares.
        sizes = shares
        if not sample.is_scaled:
            own_logs, logs = np.log(own.eigenvalues), np.log(replicates.eigenvalues)
            limits = _studentised(own_logs, own.log_se, logs, replicates.log_se, level)
            sizes = _se_and_limits(replicates.eigenvalues, np.exp(limits), level)
        eigenvalues = np.vstack([fit.sdev[:k] ** 2, sizes * fit.total_sdev * fit.total_sdev])

    loadings = fit.rotation.to_numpy()[:, :k].T
    lower, upper = (loadings + _margins(found.loadings, level)).clip(-1, 1)

    names, labels = fit.names[:k], fit.variables.index
    variables = as_text(labels) if labels.nlevels > 1 else labels
    pairs = pd.MultiIndex.from_product([names, variables], names=["component", "variable"])
    return Bootstrap(
        _table(eigenvalues, is_lost, names),
        _table(np.vstack([fit.shares[:k], shares]), is_lost, names),
        _table(np.stack([loadings, found.loadings.se, lower, upper]), is_lost, pairs),
        (*_close_components(fit, replicates, is_lost), *_cautions(fit, found, is_lost, level)),
        level,
        repeats,
    )


def _studentised(
    estimate: Floats, se: Floats, replicates: Floats, their_se: Floats, level: float
) -> Floats:
    """Bootstrap-t limits (Davison and Hinkley, "Bootstrap Methods", 1997, section 5.2)."""
    return estimate - se * _tails((replicates - estimate) / their_se, level)[::-1]


def _se_and_limits(replicates: Floats, studentised: Floats, level: float) -> Floats:
    """Each limit is the further of the percentile and the studentised one.

    On skewed data each kind alone covers too seldom, and they miss on different samples.
    """
    percentiles = _tails(replicates, level)
    lower, upper = np.fmin(percentiles[0], studentised[0]), np.fmax(percentiles[1], studentised[1])
    return np.stack([replicates.std(axis=0, ddof=1), lower, upper])


def _margins(errors: Errors, level: float) -> Floats:
    """From each loading to its limits: the further of the normal and the percentile one.

    Percentiles never reach a loading near ±1, since every turn of the component lowers it, and
    normal limits miss a skewed one. The percentiles come from three moments (Cornish and Fisher,
    "Moments and cumulants in the specification of distributions", 1938).
    """
    z = normal_quantile(level)
    # With more skewness than this, the expansion turns back on itself.
    bend = errors.skewness.clip(-3 / z, 3 / z) * (z * z - 1) / 6
    shift, margin = errors.bias + bend * errors.se, z * errors.se
    return np.stack([shift.clip(max=0) - margin, shift.clip(min=0) + margin])


def _tails(replicates: Floats, level: float) -> Floats:
    """The (R + 1)α-th values from each end."""
    return np.quantile(replicates, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")


def _in_tail(repeats: int, level: float) -> int:
    """How many resamples lie at or beyond each limit."""
    return int(round((repeats + 1) * (1 - level) / 2, 6))


def _table(columns: Floats, is_lost: Mask, index: pd.Index) -> pd.DataFrame:
    columns[1:, is_lost] = np.nan
    return pd.DataFrame(
        columns.reshape(4, -1).T, index.copy(), ["estimate", "se", "lower", "upper"]
    )


def _close_components(fit: Fit, replicates: Replicates, is_lost: Mask) -> Iterator[str]:
    matches = replicates.matches[:, ~is_lost]
    # A resample crosses the line after a component if that or an earlier one is matched beyond it.
    crosses = np.maximum.accumulate(matches, axis=1) > np.arange(matches.shape[1])
    is_close = crosses.mean(axis=0) > _MOST_SWAPS
    for first, last in np.flatnonzero(np.diff(is_close, prepend=0, append=0)).reshape(-1, 2):
        share = crosses[:, first:last].any(axis=1).mean()
        yield (
            f"{_span(fit.names[first : last + 1])} are too close to tell apart: they change "
            f"places in {share:.0%} of the resamples, so their separate loadings mean little."
        )


def _cautions(fit: Fit, found: Resampled, is_lost: Mask, level: float) -> Iterator[str]:
    constants, n, p = found.replicates.constants, fit.n_obs or 0, len(fit.variables)
    if is_lost.any():
        yield (
            f"There are no intervals for {_span(fit.names[np.flatnonzero(is_lost)])}: resamples "
            "repeat rows, and too many of them have no variance left there."
        )
    if constants.any():
        columns = listed(fit.variables.index[found.was_constant])
        yield (
            f"In {np.count_nonzero(constants):,} of the resamples a column did not vary, so it "
            f"could not be scaled and was left out: {columns}."
        )
    if n < _FEW_ROWS or n <= p:
        yield (
            f"With only {n:,} rows for {counted(p, 'variable')}, the intervals may cover the true "
            "values less often than their level says."
        )
    if not _in_tail(len(constants), level):
        yield f"{len(constants):,} resamples are too few for limits at this level: raise repeats."


def _span(names: pd.Index) -> str:
    return " and ".join(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
