"""The pictures' colours, and colours given as R users write them."""

import re
from collections.abc import Collection
from numbers import Integral
from typing import Any, TypeAlias

Colour: TypeAlias = str | tuple[float, float, float, float]

#: Okabe and Ito's colours for colour-blind readers, less the yellow, which is faint on white.
SAFE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
BLUE, VERMILION = SAFE[0], SAFE[5]
GREY, PALE = "#8C8C8C", "#D0D0D0"
#: What R means by the colours 1 to 8.
R_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")


def ink() -> Colour:
    """The colour of text in the user's matplotlib style."""
    from matplotlib import rcParams

    return colour(rcParams["text.color"])


def colours(given: Any) -> list[Colour]:
    """Several colours, or one on its own, as a list."""
    from matplotlib.colors import is_color_like

    if isinstance(given, str) or not isinstance(given, Collection):
        return [colour(given)]
    is_rgb = len(given) != 2 and is_color_like(tuple(given))
    return [colour(one) for one in ([given] if is_rgb or not len(given) else given)]


def colour(given: Any) -> Colour:
    """Any matplotlib colour, or R's numbers, ``transparent`` and ``grey0``…``grey100``."""
    from matplotlib.colors import is_color_like, to_rgba

    if isinstance(given, Integral | str) and given in (0, "transparent"):
        return "none"
    if isinstance(given, Integral) and int(given) > 0:
        return R_PALETTE[(int(given) - 1) % len(R_PALETTE)]
    if isinstance(given, str) and (grey := re.fullmatch(r"gr[ae]y(\d\d?|100)", given)):
        return to_rgba(str(int(grey[1]) / 100))
    if not is_color_like(given):
        if isinstance(given, Collection) and not isinstance(given, str) and len(given) > 4:
            raise ValueError("col takes one colour here: to tell rows apart, pass groups")
        raise ValueError(
            f"invalid color name {given!r} in col: give a name that matplotlib knows, a code "
            "such as '#008B00', or a number in R's palette"
        )
    return given if isinstance(given, str) else to_rgba(given)
