"""A group of numbers in one common format, chosen as R chooses it."""

from collections.abc import Iterable
from math import isfinite
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from prcomp_py.arrays import Floats

Numbers: TypeAlias = Floats | list[float]

#: Up to this many numbers, plain Python is quicker than NumPy.
_SHORT = 40
#: Between these sizes, an exponent has two digits however the number is rounded.
_PLAIN_EXPONENTS = (1e-99, 9e99)
_SCIENTIFIC = {digits: f"%.{digits - 1}e" for digits in range(1, 23)}


class NumberFormat(NamedTuple):
    """How every number of a group is written."""

    width: int
    #: A precision and a type, such as ``.3f`` or ``.6e``.
    style: str
    #: The word for NaN, which R calls ``NA`` or ``NaN``; ``None`` if every number is finite.
    missing: str | None = None

    def write(self, values: Numbers, width: int = 0) -> list[str]:
        """Each value, right-aligned in the group's width or a larger one."""
        own_width, style, missing = self
        width = width or own_width
        template = f"%{width}{style}"
        cells = values if isinstance(values, list) else values.tolist()
        # Adding zero turns −0 into 0.
        if missing is None:
            return [template % (cell + 0.0) for cell in cells]
        return [
            template % (cell + 0.0) if isfinite(cell) else _special(cell, missing).rjust(width)
            for cell in cells
        ]


def columns_of(values: Floats) -> list[Numbers]:
    """A matrix's columns, in whichever form is quicker to format."""
    columns: list[Numbers] = values.T.tolist() if len(values) <= _SHORT else list(values.T)
    return columns


def _special(value: float, missing: str) -> str:
    return "Inf" if value > 0 else "-Inf" if value < 0 else missing


def choose_format(values: Numbers, digits: int, missing: str = "NA") -> NumberFormat:
    """The narrowest format that shows every value to ``digits`` significant digits."""
    if not len(values):
        return NumberFormat(0, ".0f")
    sizes: Any
    if len(values) <= _SHORT:
        cells = values if isinstance(values, list) else values.tolist()
        sizes, low, high = sorted(map(abs, cells)), min(cells), max(cells)
        is_finite = all(map(isfinite, cells))
    else:
        sizes, low, high = np.sort(np.abs(values)), float(np.min(values)), float(np.max(values))
        is_finite = isfinite(sizes[-1])
    if not is_finite:
        finite = np.isfinite(values)
        width, style, _ = choose_format(np.compress(finite, values), digits)
        words = (_special(value, missing) for value in np.unique(np.compress(~finite, values)))
        return NumberFormat(max(width, *map(len, words)), style, missing)

    most, decimals, smallest = _digits_needed(sizes, digits)
    if sizes[-1] < 9:
        whole = 1 + (low < 0)
    else:
        whole = max(_whole_width(low, digits), _whole_width(high, digits))
    fixed = whole + (decimals and decimals + 1)
    scientific = (low < 0) + most + (most > 1) + 4
    if not _PLAIN_EXPONENTS[0] <= smallest <= sizes[-1] < _PLAIN_EXPONENTS[1]:
        scientific = (low < 0) + max(len(_SCIENTIFIC[most] % end) for end in (smallest, sizes[-1]))
    if fixed <= scientific:
        return NumberFormat(fixed, f".{decimals}f")
    return NumberFormat(scientific, f".{most - 1}e")


def _digits_needed(sizes: Iterable[float], digits: int) -> tuple[int, int, float]:
    """For sizes in rising order: significant digits, decimals, and the least size but zero."""
    most, decimals, smallest, previous = 1, 0, 0.0, 0.0
    template, point = _SCIENTIFIC[digits], digits > 1
    for size in sizes:
        if size == previous:
            continue
        mantissa, _, exponent = (template % size).partition("e")
        needed = len(mantissa.rstrip("0")) - point
        places = needed - int(exponent) - 1
        most = needed if needed > most else most
        decimals = places if places > decimals else decimals
        smallest, previous = smallest or size, size
        # No larger value can need more digits, or more decimals, than a full one.
        if needed == digits:
            break
    return most, decimals, smallest


def _whole_width(value: float, digits: int) -> int:
    """The width of the sign and the whole part, once the value is rounded to ``digits``."""
    exponent = int((_SCIENTIFIC[digits] % value).partition("e")[2])
    return len(f"{value + 0.0:.{max(0, digits - exponent - 1)}f}".partition(".")[0])


def rounded(values: Floats, decimals: int) -> Floats:
    """To the nearest decimal, as R rounds. NumPy's scaling can tip a value that is near a tie."""
    with np.errstate(all="ignore"):
        scaled = values * 10.0**decimals
        whole = np.rint(scaled)
        is_clear = np.abs(scaled - whole) < 0.4999 - 1e-15 * np.abs(scaled)
    result: Floats = whole / 10.0**decimals
    if np.count_nonzero(is_clear) < is_clear.size:
        result[~is_clear] = [round(value, decimals) for value in values[~is_clear].tolist()]
    return result
