"""What the command says on standard error, in terms of its own flags."""

import re
import shlex
import sys

READING_OPTIONS = (
    "sep", "decimal", "thousands", "header", "row_names", "skip", "skip_footer", "na_values",
    "text", "encoding", "sheet",
)  # fmt: skip
FITTING_OPTIONS = ("center", "scale", "tol", "rank", "na_action", "signs")

_NAME = "|".join([*READING_OPTIONS, *FITTING_OPTIONS, "digits", "rscript"])
_KEYWORD = re.compile(rf"""(?<![\w('])({_NAME})=(?:"([^"]*)"|('[^']*'|[\w.]*\w))""")
_DEFAULT = re.compile(r"(?:use|pass) (?:(scale)=False|center=True)")
_SUBJECT = re.compile(rf"^({_NAME})(?= must| should| and)")


def tell(message: object) -> None:
    """Say something on standard error."""
    print(f"prcomp: {in_flags(str(message))}", file=sys.stderr)


def tell_error(error: Exception) -> None:
    """Say what went wrong."""
    if isinstance(error, OSError) and error.strerror:
        about = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        about = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
    # Indented lines repeat the formula to point into it; here it is on the screen already.
    lines = [line.rstrip(":") for line in about.splitlines() if not line.startswith(" ")]
    tell(f"error: {in_flags(', '.join(lines))}")


def in_flags(message: str) -> str:
    """Turn ``na_action="omit"`` into ``--na-action omit``, and so on."""
    message = _DEFAULT.sub(lambda use: f"do without --{use[1] or 'no-center'}", message)
    return _KEYWORD.sub(_as_flag, _SUBJECT.sub(lambda name: f"--{_dashed(name[1])}", message))


def _as_flag(keyword: re.Match[str]) -> str:
    name, text, bare = _dashed(keyword[1]), keyword[2], keyword[3]
    if bare in ("True", "False"):
        return f"--{name}" if bare == "True" else f"--no-{name}"
    value = bare or (f"'{text}'" if text in (",", ".") else shlex.quote(text))
    return f"--{name}{'=' if value.startswith('-') else ' '}{value}"


def _dashed(name: str) -> str:
    return name.replace("_", "-")
