"""The components of resampled rows, many resamples at a time: arrays in, arrays out."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats, Mask, Positions
from prcomp_py.engine.memory import require_memory
from prcomp_py.engine.scratch import scratch
from prcomp_py.engine.threads import in_parallel, on_this_thread
from prcomp_py.progress import with_progress

#: A batch of resamples has about this many cells, so that it stays in the processor's cache.
_BATCH_CELLS = 2**17
#: Above this many cells, the memory is spent on one resample at a time.
_THREADED_CELLS = 2**24
#: A Gram matrix gives eigenvalues down to this share of the total to seven digits.
_GRAM_SHARE = 1e-8
#: Below these shares of the total, an eigenvalue is rounding error: of a Gram matrix, of an SVD.
_GRAM_ROUNDING, _SVD_ROUNDING = 1e-14, 1e-26
#: A share any nearer to 1 has a logit that is mostly rounding error.
_LEAST_REST = 1e-12


class Replicates(NamedTuple):
    """A row for each resample. The components are in the resample's own order of size."""

    #: In units of the whole table's total variance.
    eigenvalues: Floats
    #: The standard error of their logarithms by the delta method, from that resample alone.
    log_se: Floats
    #: Their shares of the resample's own total, the shares' logits, and those logits' errors.
    shares: Floats
    logits: Floats
    logit_se: Floats
    #: For each of the fit's components, the position of the one that is most like it.
    matches: Positions
    #: The number of columns that were to be scaled and did not vary.
    constants: Positions


class Errors(NamedTuple):
    """Components × variables: the moments of the matched loadings, less the fit's."""

    bias: Floats
    se: Floats
    skewness: Floats


class Resampled(NamedTuple):
    """All that is kept of the resamples. Their loadings would take too much memory."""

    replicates: Replicates
    loadings: Errors
    #: For each column, whether it was constant in any resample.
    was_constant: Mask


@dataclass(frozen=True, eq=False)
class Sample:
    """A centred table, and the components that its resamples are compared with."""

    table: Floats
    #: The fit's components, as rows, in the table's coordinates.
    axes: Floats
    #: If the table holds scores, the loadings that lead back to the variables, as rows.
    basis: Floats | None
    #: The last of those components' share of the variance.
    least_share: float

    @property
    def needs_svd(self) -> bool:
        return self.least_share < _GRAM_SHARE

    @property
    def needs_only_gram(self) -> bool:
        """Whether a resample's rows can be forgotten once its columns' products are summed."""
        return not self.needs_svd and self.table.shape[0] >= self.table.shape[1]

    @property
    def is_scaled(self) -> bool:
        """Whether the table holds the variables, which each resample scales afresh."""
        return self.basis is None

    def resampled(self, repeats: int, seed: int) -> Resampled:
        """Decompose that many resamples."""
        (n, width), count = self.table.shape, len(self.axes)
        loading_cells = self.axes.size if self.basis is None else count * self.basis.shape[1]
        require_memory(
            4 * self.table.size + 10 * n * count + 24 * loading_cells + 16 * repeats * count,
            f"a bootstrap of {n:,} rows and {count:,} components with {repeats:,} repeats",
            "give rank= to keep fewer components, or use fewer rows or repeats",
        )
        cells = max(n, width**2) if self.needs_only_gram else self.table.size
        size = max(1, _BATCH_CELLS // max(cells, loading_cells))
        batches = [range(repeats)[start : start + size] for start in range(0, repeats, size)]

        def work(batch: range) -> tuple[Replicates, Floats, Mask]:
            replicates, errors, is_constant = self.decomposed(drawn_rows(n, batch, seed))
            return replicates, _power_sums(errors), is_constant

        is_large = max(self.table.size, loading_cells) > _THREADED_CELLS
        parts, was_constant = [], np.zeros(width, bool)
        sums = np.zeros((3, count, loading_cells // count))
        with (
            on_this_thread() if is_large else nullcontext(),
            in_parallel(work, batches) as results,
        ):
            for part, powers, is_constant in with_progress(results, len(batches), "bootstrap"):
                parts.append(part)
                sums += powers
                was_constant |= is_constant.any(axis=0)
        replicates = Replicates(*map(np.concatenate, zip(*parts, strict=True)))
        return Resampled(replicates, _moments_from(sums, repeats), was_constant)

    def decomposed(self, rows: Positions) -> tuple[Replicates, Floats, Mask]:
        """The resamples with these rows, their loadings less the fit's, and constant columns."""
        (size, n), (count, width) = rows.shape, self.axes.shape
        counts = np.empty((size, n))
        for own, drawn in zip(counts, rows, strict=True):
            own[:] = np.bincount(drawn, minlength=n)
        log_se, logit_se = _standard_errors(counts @ self._moments, n)
        values, vectors, is_constant = self._eigen(rows, counts @ self.table / n)

        totals = np.full((size, 1), width) if self.is_scaled else values.sum(axis=1, keepdims=True)
        rounding = totals * (_SVD_ROUNDING if self.needs_svd else _GRAM_ROUNDING)
        has_variance = values > rounding.clip(min=_SVD_ROUNDING)
        values = np.where(has_variance, values, 0)[:, :count]
        shares = (values / totals.clip(min=_SVD_ROUNDING)).clip(max=1)
        with np.errstate(divide="ignore"):
            logits = np.log(shares / (1 - shares).clip(min=_LEAST_REST))

        matches, matched = _matched(vectors, has_variance, self.axes)
        errors = matched - self.axes
        eigenvalues = shares if self.is_scaled else values / (n - 1)
        replicates = Replicates(
            eigenvalues, log_se, shares, logits, logit_se, matches, is_constant.sum(axis=1)
        )
        return replicates, errors if self.basis is None else errors @ self.basis, is_constant

    @cached_property
    def _moments(self) -> Floats:
        """Each row's part a of an eigenvalue, its part b of the other variance, a², ab and b².

        With them, a row's influence is that of Critchley ("Influence in principal components
        analysis", 1985). They stay those of the fit's own axes, which spares every resample a pass.
        """
        squares, parts = np.square(self.table), np.square(self.table @ self.axes.T)
        if self.is_scaled:
            totals = squares @ np.square(self.axes).T * squares.shape[1]
        else:
            totals = squares.sum(axis=1, keepdims=True)
        rests = (totals - parts).clip(min=_LEAST_REST * totals)
        return np.hstack([parts, rests, parts * parts, parts * rests, rests * rests])

    def _eigen(self, rows: Positions, means: Floats) -> tuple[Floats, Floats, Mask]:
        """The sums of squares, largest first, their directions as rows, and constant columns."""
        width = self.table.shape[1]
        if self.needs_only_gram:
            grams = np.empty((len(rows), width, width))
            step = max(1, _BATCH_CELLS // self.table.size)
            for start in range(0, len(rows), step):
                some = slice(start, start + step)
                tables = self._centred(rows[some], means[some])
                np.matmul(tables.mT, tables, out=grams[some])
            factors = self._factors(grams.diagonal(axis1=1, axis2=2), means)
            values, vectors = np.linalg.eigh(grams * factors[:, None] * factors[:, :, None])
            return values[:, ::-1], np.ascontiguousarray(vectors.mT[:, ::-1]), factors == 0

        tables = self._centred(rows, means)
        factors = self._factors(np.einsum("rij,rij->rj", tables, tables), means)
        tables *= factors[:, None]
        if self.needs_svd:
            _, roots, vectors = np.linalg.svd(tables, full_matrices=False)
            return roots**2, vectors, factors == 0
        values, left = np.linalg.eigh(tables @ tables.mT)
        values, left = values[:, ::-1], left.mT[:, ::-1]
        roots = np.sqrt(np.where(values > _GRAM_ROUNDING * width, values, np.inf))
        return values, (left / roots[:, :, None]) @ tables, factors == 0

    def _centred(self, rows: Positions, means: Floats) -> Floats:
        tables = scratch((rows.size, means.shape[1])).reshape(*rows.shape, -1)
        # NumPy would buffer the output if it had to check the positions.
        self.table.take(rows, axis=0, out=tables, mode="clip")
        tables -= means[:, None]
        return tables

    def _factors(self, squares: Floats, means: Floats) -> Floats:
        """What each column is multiplied by. A constant one has no correlations, and gets 0."""
        if not self.is_scaled:
            return np.ones(squares.shape)
        n = len(self.table)
        is_constant = squares <= n * np.square(n * np.finfo(float).eps * means)
        return 1 / np.sqrt(np.where(is_constant, np.inf, squares))


def drawn_rows(n: int, repeats: range, seed: int) -> Positions:
    """The rows of those resamples. Each has its own stretch of one stream, whatever the batch."""
    stream = np.random.Generator(np.random.PCG64(seed).advance(repeats.start * n))
    return (stream.random((len(repeats), n)) * n).astype(np.intp)


def _power_sums(errors: Floats) -> Floats:
    """The sums of their first three powers, over the resamples."""
    sums = np.empty((3, *errors.shape[1:]))
    errors.sum(axis=0, out=sums[0])
    np.einsum("rkj,rkj->kj", errors, errors, out=sums[1])
    np.einsum("rkj,rkj,rkj->kj", errors, errors, errors, out=sums[2])
    return sums


def _moments_from(sums: Floats, repeats: int) -> Errors:
    mean, square, cube = sums / repeats
    se = np.sqrt((square - mean**2).clip(min=0) * repeats / (repeats - 1))
    third, unit = cube - 3 * mean * square + 2 * mean**3, se**3
    return Errors(mean, se, np.divide(third, unit, out=np.zeros_like(se), where=unit > 0))


def _standard_errors(sums: Floats, n: int) -> tuple[Floats, Floats]:
    """Those of log Σa and of log(Σa / Σb), by the delta method, from the sums of the moments."""
    a, b, aa, ab, bb = np.split(sums, 5, axis=1)
    with np.errstate(all="ignore"):
        variances = np.stack([aa / a**2 - 1 / n, aa / a**2 - 2 * ab / (a * b) + bb / b**2])
    # The second-order term in the variance of a variance keeps an error from being 0.
    log_se, logit_se = np.sqrt(np.fmax(variances, 0) + 2 / (n * (n - 1)))
    return log_se, logit_se


def _matched(vectors: Floats, has_variance: Mask, axes: Floats) -> tuple[Positions, Floats]:
    """Each axis in turn takes the nearest direction that is still free, turned to its side.

    An earlier axis never depends on a later one, so ``rank`` changes no result.
    """
    cosines, each = axes @ vectors.mT, np.arange(len(vectors))
    # Directions without variance are arbitrary, so they are taken last.
    nearness = np.abs(cosines) * has_variance[:, None]
    matches = np.empty(cosines.shape[:2], np.intp)
    for axis in range(len(axes)):
        matches[:, axis] = nearest = nearness[:, axis].argmax(axis=1)
        nearness[each, :, nearest] = -1
    signs = np.copysign(1, np.take_along_axis(cosines, matches[:, :, None], axis=2))
    return matches, vectors[each[:, None], matches] * signs
