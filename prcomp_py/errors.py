"""The package's warning category, and the wording that its messages share."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType

_MOST_LISTED = 6


class PrcompWarning(UserWarning):
    """The category of every warning that this package gives."""


def users_frame() -> tuple[FrameType | None, int]:
    """The first caller outside this package, and its stack level as our own caller counts it."""
    frame: FrameType | None = sys._getframe(1)
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("prcomp_py."):
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(message: str) -> None:
    """Warn, pointing at the user's own line."""
    warnings.warn(message, PrcompWarning, stacklevel=users_frame()[1])


def quoted(label: object) -> str:
    """A label as a message shows it: text in quotes, anything else bare."""
    return repr(str(label)) if isinstance(label, str) else str(label)


def listed(labels: Iterable[object]) -> str:
    """The first few labels, and a count of the rest."""
    everything = list(labels)
    shown = ", ".join(map(quoted, everything[:_MOST_LISTED]))
    rest = len(everything) - _MOST_LISTED
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def counted(count: int, noun: str) -> str:
    """A count with its noun: ``1 row``, ``2 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
