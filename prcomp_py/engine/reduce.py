"""Reduce a tall table to a stack of 2p × p that has its singular values, vectors and signs.

LAPACK starts a tall SVD with a Householder QR, which depends on the rows after the first p only
through their cross-product. So those rows can be replaced by any square root of it.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats, Mask
from prcomp_py.engine.roots import top_and_root
from prcomp_py.engine.rows import Rows, Source, even_slices
from prcomp_py.engine.standardise import SAFE_SIZES, NotFiniteError, unit_near
from prcomp_py.engine.sums import column_totals, cross_product

#: The provisional centre is the mean of this many rows.
SAMPLE_ROWS = 256
_BAND_CELLS = 2**16
#: A sum of squares that centring cut to less than this share has lost too many digits.
_MOST_CANCELLED = 1e-3


class Stack(NamedTuple):
    """The stand-in for a centred table, that table's centre, and its number of rows."""

    rows: Floats
    center: Floats
    height: int


class Gram(NamedTuple):
    """The cross-product of a centred table, with each column measured in its own ``unit``."""

    products: Floats
    unit: Floats
    #: The columns' lengths as they were summed, to which rounding errors are relative. So a poor
    #: provisional centre shows up as a weak direction.
    lengths: Floats
    center: Floats
    height: int
    #: The first ``width`` rows, not centred.
    head: Floats

    @property
    def is_cancelled(self) -> bool:
        """Whether the provisional centre was too far from the mean."""
        return bool((np.diagonal(self.products) < _MOST_CANCELLED * self.lengths**2).any())


class _Sums(NamedTuple):
    height: int
    totals: Floats
    products: Floats


def gram_of(source: Source, center: bool | Floats) -> Gram:
    """One pass over a table with no fewer rows than columns, centred as a ``Recipe`` says."""
    width = source.width
    head = source.head(max(width, SAMPLE_ROWS))
    shift = _provisional_centre(head[:SAMPLE_ROWS], center)
    sums, unit = _safe_sums(source, shift, want_totals=center is True)

    origin = np.zeros(width) if shift is None else shift
    products = sums.products
    lengths = np.sqrt(np.diagonal(products))
    if center is True:
        mean = origin + sums.totals / sums.height * unit
        # Like R, centre on the mean as it is stored: rounded.
        products = recentred(products, sums.totals, sums.height, (mean - origin) / unit)
    else:
        mean = origin
    return Gram(products, unit, lengths, mean, sums.height, head[:width])


def recentred(products: Floats, totals: Floats, weight: float, step: Floats) -> Floats:
    """The cross-product of rows with these totals and total weight, once ``step`` is taken off."""
    partner, moved = totals - 0.5 * weight * step, np.empty_like(products)
    # In bands that stay in cache: whole temporaries of p² cells cost as much as a short table.
    for band in even_slices(len(step), 1 + products.size // _BAND_CELLS):
        moved[band] = products[band] - np.outer(step[band], partner)
        moved[band] -= np.outer(partner[band], step)
    return moved


def stack_of(source: Source, measured: Gram) -> Stack:
    """Reduce a table with more rows than columns, with a second pass if its digits need one."""
    products, unit, lengths, mean, height, head = measured
    weights = np.divide(1.0, lengths, out=np.zeros(source.width), where=lengths > 0)
    gram = products * weights * weights[:, None]
    # An all-zero column is known exactly. It stands in as a unit one until its length zeroes it.
    gram[lengths == 0, lengths == 0] = 1.0
    top, root = top_and_root(source, mean, weights, unit, gram, head - mean)
    return Stack(np.vstack([top, root * lengths * unit]), mean, height)


def _provisional_centre(sample: Floats, center: bool | Floats) -> Floats | None:
    """What to subtract before multiplying; ``None`` if zero will do."""
    if center is not True:
        return None if center is False else center
    with np.errstate(all="ignore"):
        offsets = sample - sample[0]
        step = offsets.mean(axis=0)
        mean: Floats = sample[0] + step
        if not np.isfinite(mean).all():
            raise NotFiniteError
        spread = np.abs(offsets - step).mean(axis=0)
        if (np.abs(mean) <= spread).all():
            return None
        # With a round centre, whole numbers are subtracted and summed exactly.
        grain = unit_near(spread) / 8
        return mean - np.where(spread > SAFE_SIZES[0], np.fmod(mean, grain), 0.0)


def _safe_sums(source: Source, shift: Floats | None, want_totals: bool) -> tuple[_Sums, Floats]:
    """Sums of the shifted columns, and the unit that each column was measured in."""
    unit = np.ones(source.width)
    sums = source.fold(partial(_block_sums, shift, None, want_totals), _add_sums)
    doubtful = out_of_range(sums.products, shift)
    if doubtful.any():
        largest = source.fold(partial(_block_largest, shift, doubtful), _larger)
        if not np.isfinite(largest).all():
            raise NotFiniteError
        if largest.any():
            unit[doubtful] = unit_near(largest)
            sums = source.fold(partial(_block_sums, shift, unit, want_totals), _add_sums)
    return sums, unit


def out_of_range(products: Floats, shift: Floats | None) -> Mask:
    """The shifted columns whose squares may have overflowed or underflowed."""
    lengths = np.sqrt(np.diagonal(products))
    doubtful: Mask = ~((lengths > SAFE_SIZES[0]) & (lengths < SAFE_SIZES[1]))
    if shift is not None:
        # Next to a level of ordinary size, no difference is small enough to underflow.
        doubtful &= ~((lengths == 0) & (np.abs(shift) > SAFE_SIZES[0]))
    return doubtful


def _block_sums(
    shift: Floats | None, unit: Floats | None, want_totals: bool, table: Rows, rows: slice
) -> _Sums:
    block = (
        table.borrow_for_product(rows, shift) if unit is None else table.borrow(rows, shift) / unit
    )
    totals = column_totals(block) if want_totals else np.zeros(table.width)
    return _Sums(block.shape[0], totals, cross_product(block))


def _add_sums(first: _Sums, second: _Sums) -> _Sums:
    return _Sums(
        first.height + second.height, first.totals + second.totals, first.products + second.products
    )


def _block_largest(shift: Floats | None, columns: Mask, table: Rows, rows: slice) -> Floats:
    block = table.borrow(rows)[:, columns] - (0.0 if shift is None else shift[columns])
    largest: Floats = np.abs(block).max(axis=0, initial=0.0)
    return largest


def _larger(first: Floats, second: Floats) -> Floats:
    return np.maximum(first, second)
