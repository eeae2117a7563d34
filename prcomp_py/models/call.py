"""The ``Call:`` that R prints above a ``princomp`` fit."""

import sys
from collections.abc import Mapping
from types import FrameType

#: R starts a new line at the first chance after this many characters.
_LINE = 60


def call_text(function: str, arguments: Mapping[str, object]) -> str:
    """The call as it would be written in R, with tables under their caller's names."""
    lines = [f"{function}("]
    for number, (name, value) in enumerate(arguments.items(), start=1):
        written = f"{name} = {_in_r(name, value)}{', ' if number < len(arguments) else ''}"
        for piece in written.replace(" + ", " + \0").split("\0"):
            if len(lines[-1]) > _LINE:
                lines.append("    ")
            lines[-1] += piece
    return "\n".join(lines) + ")"


def _in_r(name: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if name == "na.action":
        return f"na.{value}"
    if isinstance(value, str):
        return "~" + " ".join(value.partition("~")[2].replace("+", " + ").split())
    return _callers_name(value) or name


def _callers_name(value: object) -> str | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("prcomp_py."):
        frame = frame.f_back
    known = [*frame.f_locals.items(), *frame.f_globals.items()] if frame else []
    return next(
        (n for n, held in known if held is value and n.isidentifier() and n[0] != "_"), None
    )
