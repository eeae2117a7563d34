"""Weighted principal components, as the plain fit of a table whose rows are rescaled.

With weights w that sum to 1, the covariance is Σ w (x − μ)(x − μ)ᵀ / (1 − ddof · Σ w²), as in R's
``cov.wt``. That is the cross-product of the rows √w (x − μ), which every route can decompose.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats, Positions
from prcomp_py.engine.decompose import (
    Decomposition,
    Request,
    decompose,
    fewest_tall_rows,
    is_tall,
    require_room_for_tall,
)
from prcomp_py.engine.reduce import SAMPLE_ROWS, Gram, out_of_range, recentred
from prcomp_py.engine.rows import BLOCK_CELLS, Rows, Selection, Source
from prcomp_py.engine.standardise import NotFiniteError, check_moments
from prcomp_py.engine.sums import column_totals, cross_product

#: Below this, rounding in 1 − Σ w² would break the accuracy promise.
_LEAST_DIVISOR = 1e-5


class Weights(NamedTuple):
    """One for each row, as they were given, and their range."""

    values: Floats
    smallest: float
    largest: float

    @classmethod
    def of(cls, values: Floats) -> "Weights":
        return cls(values, float(values.min(initial=np.inf)), float(values.max(initial=0.0)))

    def relative(self, rows: Selection = slice(None)) -> Floats:
        """As shares of the largest, so that no sum overflows."""
        return self.values[rows] / (self.largest or 1.0)


class WeightedRows(Rows):
    """Weighted rows, without those of weight 0 that the engine must not see.

    Past ``fewest_tall_rows`` such rows only add zeros to a cross-product, so there they stay.
    """

    def __init__(self, table: Rows, weights: Weights) -> None:
        self._table, self._weights, self.unit = table, weights, weights.largest
        tall = fewest_tall_rows(table.width)
        #: The places of the first rows in the whole table. The others follow without a break.
        self._first = _first_positive(weights.values, tall)
        #: From this place on, the engine sees every row.
        self.seen_from = int(self._first[-1]) + 1 if len(self._first) == tall else table.height
        self._skipped = self.seen_from - len(self._first)
        self.height, self.width = table.height - self._skipped, table.width

    def weights(self, rows: Selection) -> Floats:
        """Those rows' weights, in this table's ``unit``."""
        return self._weights.relative(self._places(rows))

    def borrow(self, rows: Selection, shift: Floats | None = None) -> Floats:
        return self._table.borrow(self._places(rows), shift)

    def borrow_columns(self, columns: slice, shift: Floats | None = None) -> Floats:
        return self._table.borrow_columns(columns, shift)[self._places(slice(None))]

    def blocks(self) -> list[slice]:
        """The rows that must be gathered have a block of their own."""
        block, *rest = super().blocks()
        if self._skipped and (cut := len(self._first)) < block.stop:
            return [slice(0, cut), slice(cut, block.stop), *rest]
        return [block, *rest]

    def _places(self, rows: Selection) -> Selection:
        if not self._skipped:
            return rows
        if isinstance(rows, slice):
            start, stop, step = rows.indices(self.height)
            if start >= len(self._first):
                return slice(start + self._skipped, stop + self._skipped, step)
            rows = np.arange(start, stop, step)
        first = self._first.take(rows, mode="clip")
        return np.where(rows < len(self._first), first, rows + self._skipped)


def _first_positive(weights: Floats, count: int) -> Positions:
    """The places of up to ``count`` positive weights, without a look at all the others."""
    found, start = np.empty(0, np.intp), 0
    while len(found) < count and start < len(weights):
        stop = min(2 * start + count, start + BLOCK_CELLS // 8)
        found, start = np.append(found, start + np.flatnonzero(weights[start:stop] > 0)), stop
    return found[:count]


class _Rescaled(Rows):
    """√(factor · weight / unit) · (x − center), computed block by block."""

    def __init__(self, center: Floats, factor: float, unit: float, table: Rows) -> None:
        assert isinstance(table, WeightedRows)
        self.table, self.center, self.factor = table, center, factor * (table.unit / unit)
        self.height, self.width = table.height, table.width

    def borrow(self, rows: Selection, shift: Floats | None = None) -> Floats:
        return self._rescaled(self.table.borrow(rows, self.center), rows, shift)

    def borrow_columns(self, columns: slice, shift: Floats | None = None) -> Floats:
        block = self.table.borrow_columns(columns, self.center[columns])
        return self._rescaled(block, slice(None), shift)

    def _rescaled(self, centred: Floats, rows: Selection, shift: Floats | None) -> Floats:
        centred *= np.sqrt(self.factor * self.table.weights(rows))[:, None]
        if shift is not None and shift.any():
            centred -= shift
        return centred


class _Sums(NamedTuple):
    height: int
    with_weight: int
    #: What the weights were divided by. Each partition of a Dask table has its own.
    unit: float
    weights: float
    squared_weights: float
    totals: Floats
    #: Empty, unless the table is tall.
    products: Floats


def decompose_weighted(source: Source, request: Request) -> tuple[Decomposition, float]:
    """The fit of a table whose pieces are ``WeightedRows``, and their effective number.

    The effective number of rows is (Σ w)² / Σ w² (Kish, "Survey Sampling", 1965).
    """
    recipe, wants_products = request.recipe, is_tall(source)
    if wants_products:
        require_room_for_tall(source, request)
    origin = fixed = recipe.fixed_center(source.width)
    if origin is None:
        # Measuring from one of its own values keeps a constant column exactly constant.
        count = min(SAMPLE_ROWS, fewest_tall_rows(source.width)) if wants_products else 1
        origin = np.sort(source.head(count), axis=0)[count // 2]
    sums = source.fold(partial(_block_sums, origin, wants_products), _add_sums)
    if not np.isfinite(sums.totals).all():
        raise NotFiniteError
    center = origin + sums.totals / sums.weights if fixed is None else fixed
    n_effective = float(sums.weights**2 / sums.squared_weights)
    unbiasing = 1 - recipe.ddof / n_effective
    if unbiasing < _LEAST_DIVISOR and sums.with_weight > 1:
        raise ValueError(
            "nearly all the weight is on one row, which leaves no variance to estimate"
        )
    factor = recipe.divisor(sums.height) / sums.weights / (unbiasing or 1.0)

    rescaled = source.mapped(partial(_Rescaled, center, factor, sums.unit))
    gram = _gram(rescaled, sums, origin, center, factor) if wants_products else None
    found = decompose(rescaled, request._replace(recipe=recipe._replace(center=False)), gram)
    moments = check_moments(found.moments._replace(center=center), recipe)
    return Decomposition(sums.with_weight, found.sdev, found.rotation, moments), n_effective


def _gram(
    rescaled: Source, sums: _Sums, origin: Floats, center: Floats, factor: float
) -> Gram | None:
    """The rescaled rows' cross-product, if the pass that found their mean has all its digits.

    Its origin came from the first rows, which may carry next to none of the weight.
    """
    if out_of_range(sums.products, origin).any():
        return None
    products = recentred(sums.products, sums.totals, sums.weights, center - origin)
    products *= factor
    width, lengths = rescaled.width, np.sqrt(factor * np.diagonal(sums.products))
    head = rescaled.head(width)
    gram = Gram(products, np.ones(width), lengths, np.zeros(width), sums.height, head)
    return None if gram.is_cancelled else gram


def _block_sums(origin: Floats, wants_products: bool, table: Rows, rows: slice) -> _Sums:
    assert isinstance(table, WeightedRows)
    weights, block = table.weights(rows), table.borrow(rows, origin)
    with_weight = int(np.count_nonzero(weights > 0))
    sums = _Sums(
        len(weights),
        with_weight,
        table.unit,
        float(weights.sum()),
        # A long dot product would start BLAS's threads, which then fight Dask's for the cores.
        float(np.einsum("i,i", weights, weights)),
        column_totals(block, weights),
        np.empty(0),
    )
    if not wants_products:
        return sums
    block *= np.sqrt(weights, out=weights)[:, None]
    return sums._replace(products=cross_product(block))


def _add_sums(first: _Sums, second: _Sums) -> _Sums:
    large, small = (first, second) if first.unit >= second.unit else (second, first)
    ratio = small.unit / (large.unit or 1.0)
    return _Sums(
        large.height + small.height,
        large.with_weight + small.with_weight,
        large.unit,
        large.weights + ratio * small.weights,
        large.squared_weights + ratio**2 * small.squared_weights,
        large.totals + ratio * small.totals,
        large.products + ratio * small.products,
    )
