"""A group of numbers in one common format, chosen as R chooses it."""

from bisect import bisect_right
from math import isfinite, isnan, nan
from typing import Any, NamedTuple

import numpy as np

from prcomp_py.arrays import Floats

#: Up to this many numbers, plain Python is quicker than NumPy.
_SHORT = 40


class NumberFormat(NamedTuple):
    """How every number of a group is written."""

    width: int
    #: A precision and a type, such as ``.3f`` or ``.6e``.
    style: str
    #: R tells a missing value (``NA``) from an undefined one (``NaN``); NumPy doesn't.
    missing: str

    def write(self, values: Floats, width: int | None = None) -> list[str]:
        """Each value, right-aligned in the group's width or a larger one."""
        width = self.width if width is None else width
        template = f"%{width}{self.style}"
        # Adding zero turns −0 into 0.
        return [
            template % value if isfinite(value) else _special(value, self.missing).rjust(width)
            for value in (values + 0.0).tolist()
        ]


def _special(value: float, missing: str) -> str:
    return "Inf" if value > 0 else "-Inf" if value < 0 else missing


def _significant(size: float, digits: int) -> tuple[int, int]:
    """How many of ``digits`` significant digits a number needs, and its decimal exponent."""
    mantissa, exponent = f"{size:.{digits - 1}e}".split("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def _whole_width(value: float, digits: int) -> int:
    """The width of the sign and the whole part, once the value is rounded to ``digits``."""
    if abs(value) < 9:
        return 1 + (value < 0)
    decimals = max(0, digits - _significant(abs(value), digits)[1] - 1)
    return len(f"{value:.{decimals}f}".partition(".")[0])


def choose_format(values: Floats, digits: int, missing: str = "NA") -> NumberFormat:
    """The narrowest format that shows every value to ``digits`` significant digits."""
    sizes: Any
    if len(values) > _SHORT:
        sizes, low, high = np.sort(np.abs(values)), values.min(), values.max()
    elif cells := values.tolist():
        sizes, low, high = sorted(map(abs, cells)), min(cells), max(cells)
        # Python's own ordering overlooks NaN.
        high = nan if any(map(isnan, cells)) else high
    else:
        return NumberFormat(0, ".0f", missing)
    if not (isfinite(low) and isfinite(high)):
        is_finite = np.isfinite(values)
        style = choose_format(values[is_finite], digits, missing)
        widths = (len(_special(value, missing)) for value in np.unique(values[~is_finite]))
        return style._replace(width=max(style.width, *widths))

    sizes = sizes[bisect_right(sizes, 0.0) :]
    most, decimals = 1, 0
    for size in sizes:
        needed, exponent = _significant(size, digits)
        most, decimals = max(most, needed), max(decimals, needed - exponent - 1)
        # No larger value can need more digits, or more decimals, than a full one.
        if needed == digits:
            break

    whole = max(_whole_width(low, digits), _whole_width(high, digits))
    fixed = int(whole) + (decimals and decimals + 1)
    ends = (sizes[0], sizes[-1]) if len(sizes) else (0.0,)
    scientific = int(low < 0) + max(len(f"{size:.{most - 1}e}") for size in ends)
    if fixed <= scientific:
        return NumberFormat(fixed, f".{decimals}f", missing)
    return NumberFormat(scientific, f".{most - 1}e", missing)


def rounded(values: Floats, decimals: int) -> Floats:
    """To the nearest decimal, as R rounds. NumPy's scaling can tip a value that is near a tie."""
    if values.size <= _SHORT:
        return np.reshape([round(v, decimals) for v in values.ravel().tolist()], values.shape)
    result = np.round(values, decimals)
    with np.errstate(all="ignore"):
        doubtful = ~(np.abs(np.abs(values - result) * 10.0**decimals - 0.5) > 1e-6)
    result[doubtful] = [round(value, decimals) for value in values[doubtful].tolist()]
    return result
