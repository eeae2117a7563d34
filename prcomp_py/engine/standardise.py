"""Centring and scaling: what was asked for, and how it is done to whole columns."""

import math
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats, Positions

#: A spread within this many roundings of a column's level is only rounding.
_CONSTANT_SPREAD = 4 * np.finfo(np.float64).eps
#: Between these sizes, squares and their sums neither overflow nor lose digits.
SAFE_SIZES = (1e-120, 1e120)
_HAS_LONG_SUMS = np.finfo(np.longdouble).eps < np.finfo(np.float64).eps


class NotFiniteError(ValueError):
    """The table holds a gap or an infinity; the caller knows the labels to say where."""


class ConstantColumnsError(ValueError):
    """Columns that were to be scaled have no spread."""

    def __init__(self, positions: Positions) -> None:
        super().__init__(positions)
        self.positions = positions


class Recipe(NamedTuple):
    """Each step is computed from the data (``True``), left out (``False``) or given."""

    center: bool | Floats = True
    scale: bool | Floats = False
    #: 1 divides sums of squares by n − 1, as ``prcomp`` does; 0 by n, as ``princomp`` does.
    ddof: int = 1

    def divisor(self, height: int) -> int:
        return max(1, height - self.ddof)

    def fixed_center(self, width: int) -> Floats | None:
        """The centre, unless it is to be the mean."""
        if isinstance(self.center, bool):
            return None if self.center else np.zeros(width)
        return self.center

    def for_columns(self, columns: slice) -> "Recipe":
        center, scale = (
            s if isinstance(s, bool) else s[columns] for s in (self.center, self.scale)
        )
        return Recipe(center, scale, self.ddof)


class Moments(NamedTuple):
    """For each column: what is subtracted, what it is divided by, and its spread in between."""

    center: Floats
    scale: Floats
    spread: Floats


def moments_of(center: Floats, spread: Floats, recipe: Recipe) -> Moments:
    """Settle the scale, given the centre and the root mean square about it."""
    if isinstance(recipe.scale, bool):
        return Moments(center, spread if recipe.scale else np.ones(len(center)), spread)
    return Moments(center, recipe.scale, spread)


def check_moments(moments: Moments, recipe: Recipe) -> Moments:
    """Refuse non-finite data, and constant columns that are to be scaled."""
    if not math.isfinite(moments.spread.max()):
        raise NotFiniteError
    if recipe.scale is True:
        constant = moments.spread <= _CONSTANT_SPREAD * np.abs(moments.center)
        if constant.any():
            raise ConstantColumnsError(np.flatnonzero(constant))
    return moments


def unit_near(sizes: Floats) -> Floats:
    """Powers of two near the sizes: dividing by them is exact."""
    return np.ldexp(0.5, np.frexp(sizes)[1])


def column_norms(columns: Floats) -> Floats:
    """The length of each column, whatever its size."""
    return root_mean_squares(columns, 1)


def norm(vector: Floats) -> float:
    """The length of a vector, whatever its size."""
    return math.hypot(*vector.tolist())


def root_mean_squares(columns: Floats, divisor: int) -> Floats:
    """√(Σx² / divisor) for each column, whatever its size."""
    with np.errstate(all="ignore"):
        return _root_mean_squares(columns, divisor, np.float64)


def _root_mean_squares(columns: Floats, divisor: int, accumulator: type) -> Floats:
    def plainly(values: Floats) -> Floats:
        if accumulator is np.float64:
            squares: Floats = np.einsum("ij,ij->j", values, values)
        else:
            squares = np.add.reduce(values * values, axis=0, dtype=accumulator).astype(np.float64)
        return np.sqrt(squares / divisor)

    roots = plainly(columns)
    extreme = (roots < SAFE_SIZES[0]) | (roots > SAFE_SIZES[1])
    if np.count_nonzero(extreme):
        unit = unit_near(np.abs(columns[:, extreme]).max(axis=0, initial=0.0))
        roots[extreme] = plainly(columns[:, extreme] / unit) * unit
    return roots


def centre_columns(
    columns: Floats, recipe: Recipe, accumulator: type = np.float64
) -> tuple[Floats, Moments]:
    """Whole columns less their centre, and their unchecked moments.

    With ``np.longdouble`` as the accumulator the sums round as R's do. That decides the signs
    when a cell equals its column's mean, as often happens in a small table.
    """
    height, width = columns.shape
    with np.errstate(all="ignore"):
        center = recipe.fixed_center(width)
        if center is None:
            center = (np.add.reduce(columns, axis=0, dtype=accumulator) / height).astype(np.float64)
            if accumulator is np.float64 or not _HAS_LONG_SUMS:
                # A second look keeps a constant column exact, and a large level harmless.
                center += np.add.reduce(columns - center, axis=0) / height
        centred = columns - center
        accumulator = accumulator if recipe.scale is True else np.float64
        spread = _root_mean_squares(centred, recipe.divisor(height), accumulator)
    return centred, moments_of(center, spread, recipe)


def standardised(columns: Floats, recipe: Recipe, accumulator: type) -> tuple[Floats, Moments]:
    """Whole columns centred and scaled, and their checked moments."""
    centred, moments = centre_columns(columns, recipe, accumulator)
    check_moments(moments, recipe)
    if recipe.scale is not False:
        centred /= moments.scale
    return centred, moments
