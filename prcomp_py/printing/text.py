"""Labels as a console shows them."""

import unicodedata

_ESCAPES = {"\\": "\\\\", "\a": "\\a", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r"}
_ESCAPES |= {"\t": "\\t", "\v": "\\v"}
_CONTROLS = {code: f"\\{code:03o}" for code in [*range(32), 127]}
_CONTROLS |= {code: f"\\u{code:04x}" for code in range(128, 160)} | str.maketrans(_ESCAPES)


def escaped(labels: list[str]) -> list[str]:
    """With control characters spelled out, so that each label stays on its line."""
    text = "".join(labels)
    if text.isprintable() and "\\" not in text:
        return labels
    return [label.translate(_CONTROLS) for label in labels]


def display_widths(texts: list[str]) -> list[int]:
    """The columns that each text takes: two for a Chinese character, none for an accent."""
    return [len(text) if text.isascii() else sum(map(_character_width, text)) for text in texts]


def left_aligned(texts: list[str]) -> tuple[int, list[str]]:
    """The width of the widest text, and all of them padded to it."""
    widths = display_widths(texts)
    most = max(widths, default=0)
    return most, [text + " " * (most - own) for text, own in zip(texts, widths, strict=True)]


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
