"""Labels as a console shows them."""

import unicodedata

_ESCAPES = {"\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r"}
_ESCAPES |= {"\t": "\\t", "\v": "\\v"}
_CONTROLS = {code: f"\\{code:03o}" for code in [*range(32), 127]}
_CONTROLS |= {code: f"\\u{code:04x}" for code in range(128, 160)} | str.maketrans(_ESCAPES)


def escaped(label: str) -> str:
    """With control characters spelled out, so that a label stays on its line."""
    return label if label.isprintable() and "\\" not in label else label.translate(_CONTROLS)


def display_width(text: str) -> int:
    """The columns that the text takes: two for a Chinese character, none for an accent."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def padded(text: str, width: int, left: bool = False) -> str:
    """Right-aligned in ``width`` columns, or left-aligned."""
    gap = " " * (width - display_width(text))
    return text + gap if left else gap + text
