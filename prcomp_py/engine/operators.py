"""A centred and scaled table that is only ever multiplied by, and never formed."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.engine.memory import installed_bytes
from prcomp_py.engine.rows import Rows, even_slices
from prcomp_py.engine.standardise import (
    Moments,
    Recipe,
    check_moments,
    column_norms,
    moments_of,
    norm,
    unit_near,
)
from prcomp_py.engine.storage import SparseRows
from prcomp_py.engine.sums import cross_product
from prcomp_py.engine.threads import in_parallel

Result = TypeVar("Result")

#: Subtracting the centre after multiplying loses digits, so a centre this many spreads from zero
#: is subtracted first.
_FAR = 100
#: The columns of a wide table that are multiplied at a time.
_FORMED_STEP = 2048
#: The stored cells in each block of a sparse matrix, and the most blocks.
_SPARSE_BLOCK, _MOST_SPARSE_BLOCKS = 2**20, 16


class Standardised:
    """(x − center) / scale, divided by ``unit`` so that its entries are of ordinary size."""

    def __init__(self, table: Rows, recipe: Recipe) -> None:
        self.height, self.width = table.height, table.width
        self._dense = None if isinstance(table, SparseRows) else table
        self.divisor = recipe.divisor(table.height)
        with np.errstate(all="ignore"):
            if isinstance(table, SparseRows):
                matrix = table.matrix.astype(np.float64).tocsr()
                matrix.sum_duplicates()
                moments = _sparse_moments(matrix, recipe)
            else:
                moments = _dense_moments(table, recipe)
        center, scale, spread = self.moments = check_moments(moments, recipe)
        self.unit = (norm(spread / scale) or 1.0) * np.sqrt(self.divisor)
        self._weights = 1 / scale / self.unit

        is_far = np.abs(center) > _FAR * spread
        if isinstance(table, SparseRows):
            # Only a column without zeros can be centred in place, and only such a one is far.
            is_far &= np.bincount(matrix.indices, minlength=self.width) == self.height
            if is_far.any():
                matrix.data -= (center * is_far)[matrix.indices]
            count = min(_MOST_SPARSE_BLOCKS, 2 * (1 + matrix.nnz // (2 * _SPARSE_BLOCK)))
            self._rows = even_slices(self.height, count)
            self._read: Callable[[slice], Any] = matrix.__getitem__
        else:
            is_far[:] = is_far.any()
            self._rows = table.blocks()
            self._read = lambda rows: table.read(rows, center if is_far[0] else None)
        self._center = np.where(is_far, 0.0, center)
        can_keep = (
            isinstance(table, SparseRows) or 32 * self.height * self.width < installed_bytes()
        )
        self._kept = [self._read(rows) for rows in self._rows] if can_keep else None

    def _each(self, work: Callable[[slice, Any], Result]) -> list[Result]:
        def run(at: int) -> Result:
            rows = self._rows[at]
            return work(rows, self._kept[at] if self._kept else self._read(rows))

        with in_parallel(run, range(len(self._rows))) as results:
            return list(results)

    def _forward(self, vectors: Floats) -> Callable[[Any], Floats]:
        weighted = (vectors.T * self._weights).T
        offset = self._center @ weighted
        return lambda block: block @ weighted - offset

    def _backward(self, left_for: Callable[[slice, Any], Floats]) -> Floats:
        def product(rows: slice, block: Any) -> Floats:
            left = left_for(rows, block)
            return np.concatenate([block.T @ left, left.sum(axis=0, keepdims=True)])

        total = reduce(operator.iadd, self._each(product))
        right: Floats = (
            (total[:-1].T - np.multiply.outer(total[-1], self._center)) * self._weights
        ).T
        return right

    def times(self, vectors: Floats) -> Floats:
        """Z v, for one vector or several."""
        forward = self._forward(vectors)
        return np.concatenate(self._each(lambda _, block: forward(block)))

    def transposed_times(self, vectors: Floats) -> Floats:
        """Zᵀ u, for one vector or several."""
        return self._backward(lambda rows, _: vectors[rows])

    def square_times(self, vector: Floats) -> Floats:
        """ZᵀZ v or Z Zᵀ u, whichever is the smaller square."""
        if self.height < self.width:
            return self.times(self.transposed_times(vector))
        forward = self._forward(vector)
        return self._backward(lambda _, block: forward(block))

    def formed_square(self) -> Floats | None:
        """The matrix that ``square_times`` applies, unless the table is sparse."""
        if (table := self._dense) is None:
            return None
        is_tall, center = self.height >= self.width, self.moments.center

        def product(part: slice) -> Floats:
            if is_tall:
                return cross_product(table.borrow(part, center) * self._weights)
            return cross_product((table.borrow_columns(part, center[part]) * self._weights[part]).T)

        parts = self._rows if is_tall else even_slices(self.width, 2 + self.width // _FORMED_STEP)
        with in_parallel(product, parts) as products:
            return reduce(operator.iadd, products)

    def row_squares(self) -> Floats:
        """Each row's squared length."""
        center = self._center * self._weights

        def squares(_: slice, block: Any) -> Any:
            if isinstance(block, np.ndarray):
                weighted = block * self._weights
                own = np.einsum("ij,ij->i", weighted, weighted)
            else:
                weighted = block.copy()
                weighted.data *= self._weights[block.indices]
                own = weighted.power(2) @ np.ones(self.width)
            return own - 2 * (weighted @ center) + center @ center

        return np.concatenate(self._each(squares))


def _dense_moments(table: Rows, recipe: Recipe) -> Moments:
    center = recipe.fixed_center(table.width)
    if center is None:
        first = table.head(1)[0]
        total = table.fold(lambda _, rows: table.borrow(rows, first).sum(axis=0), operator.add)
        center = first + total / table.height
    lengths: Floats = table.fold(
        lambda _, rows: column_norms(table.borrow(rows, center)), lambda a, b: np.hypot(a, b)
    )
    return moments_of(center, lengths / np.sqrt(recipe.divisor(table.height)), recipe)


def _sparse_moments(matrix: Any, recipe: Recipe) -> Moments:
    (height, width), columns = matrix.shape, matrix.indices.astype(np.intp)
    zeros = height - np.bincount(columns, minlength=width)
    largest = np.zeros(width)
    np.maximum.at(largest, columns, np.abs(matrix.data))
    unit = unit_near(largest)
    values = matrix.data / unit[columns]

    def total(about: Floats, power: int) -> Floats:
        stored = np.bincount(columns, (values - about[columns]) ** power, minlength=width)
        return np.asarray(stored + zeros * (-about) ** power, dtype=np.float64)

    center = recipe.fixed_center(width)
    if center is None:
        rough = np.bincount(columns, values, minlength=width) / height
        center = (rough + total(rough, 1) / height) * unit
    spread = np.sqrt(total(center / unit, 2) / recipe.divisor(height)) * unit
    return moments_of(center, spread, recipe)
