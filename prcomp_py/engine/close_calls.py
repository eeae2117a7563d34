"""R's signs for the tables on which rounding decides them.

Where a table lacks full rank, a pivot of LAPACK's triangle holds only rounding. With indicator
columns, so can the cell from which a reflection takes its sign. A reduced table rounds differently,
so where that matters, the signs are taken from R's own steps on the whole table.
"""

from collections.abc import Iterable

import numpy as np

from prcomp_py.arrays import Floats, Mask
from prcomp_py.engine.reduce import Stack
from prcomp_py.engine.rows import Source
from prcomp_py.engine.signs import FROM_LAPACK, MOST_COMPONENTS, lapack_agrees
from prcomp_py.engine.standardise import Recipe, column_norms, norm, standardised
from prcomp_py.engine.svd import householder, signed_svd

#: R's steps take three copies of the table, so a larger one keeps the signs of its reduction.
MOST_CELLS = 25_000_000

_UNIT = 2.0**-53
#: A pivot this small, beside its column, is within reach of rounding.
_NULL = 1e-11
#: A cell this small, beside its column, has no sign but that of its rounding.
_NO_SIGN = 1e-13
#: What R can leave in a tall table's last pivot, beside its column. Repeated rows leave the most.
_TALL_ROUNDING = _UNIT * np.array([1, 10, 100, 1000, 10_000])
#: What R leaves in a centred wide table's last pivot, over √p times the table's norm: the median
#: for R 4.5 on OpenBLAS, which holds from 3 to 25 rows and from 1,000 to 150,000 columns.
_WIDE_ROUNDING = 0.11 * _UNIT
#: On a wide table's later components, R's steps come no closer to R than that estimate does.
_LEADING = 3


def follows_lapack(size: int, convention: str) -> bool:
    """Whether a fit with this many components is promised a LAPACK's signs."""
    return convention in FROM_LAPACK and size <= MOST_COMPONENTS


def tall_guide(
    source: Source, stack: Stack, triangle: Floats, weights: Floats, recipe: Recipe
) -> Floats | None:
    """R's own triangle, if it could give other signs than the stack's."""
    if stack.height * source.width > MOST_CELLS:
        return None
    lengths = column_norms(triangle)
    is_null = np.abs(np.diagonal(triangle)) <= _NULL * lengths
    if is_null.any():
        with np.errstate(over="ignore"):
            # R finds the mean of a constant column exactly only if the constant has few digits.
            is_null &= (lengths > 0) | (stack.center != stack.center.astype(np.float32))
    if is_null[-1] and not is_null[:-1].any():
        is_null[-1] = _swayed(triangle, lengths[-1] * _TALL_ROUNDING, side=2).any()
        weights = weights[:-1]
    has_no_sign = np.abs(weights - 1) < _NO_SIGN
    if recipe.center is False:
        # A zero with only zeros before it in its row stays exactly zero.
        has_no_sign &= np.tril(stack.rows[: len(weights)]).any(axis=1)
    if is_null.any() or has_no_sign.any():
        return householder(_as_in_r(source, stack.height, recipe))[0]
    return None


def wide_guide(table: Source, triangle: Floats, recipe: Recipe, convention: str) -> Floats:
    """For a table centred on its means, the matrix whose left vectors have R's signs."""
    usual = _WIDE_ROUNDING * table.width**0.5 * norm(triangle.ravel())
    pivot, *others = np.hypot(triangle[-1, -1], [usual, usual / 4, usual * 4])
    rough = _with_pivot(triangle, pivot)
    # Another kind of LAPACK would be further from R's rounding than this estimate is.
    can_redo = len(triangle) * table.width <= MOST_CELLS and lapack_agrees(convention)
    if can_redo and _swayed(rough, others, side=0)[:_LEADING].any():
        return _as_in_r(table, len(triangle), recipe)
    return rough


def signed_like(vectors: Floats, guides: Floats) -> Floats:
    """Each vector, turned to point as its guide does."""
    return np.where((vectors * guides).sum(axis=0) < 0, -vectors, vectors)


def _with_pivot(triangle: Floats, pivot: float) -> Floats:
    changed = triangle.copy()
    changed[-1, -1] = pivot
    return changed


def _swayed(triangle: Floats, pivots: Iterable[float], side: int) -> Mask:
    """Which real components, on this side of the SVD, some other last pivot would flip."""
    own = signed_svd(triangle, "any")[side]
    others = [signed_svd(_with_pivot(triangle, pivot), "any")[side] for pivot in pivots]
    flips: Mask = ((own * others).sum(axis=1) < 0).any(axis=0)
    return flips[:-1]


def _as_in_r(source: Source, height: int, recipe: Recipe) -> Floats:
    """The whole table, centred and scaled with R's own rounding."""
    return standardised(np.asfortranarray(source.head(height)), recipe, np.longdouble)[0]
