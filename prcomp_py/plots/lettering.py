"""Users' text in a picture: drawn as typed, in fonts that have its characters."""

import textwrap
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from unicodedata import east_asian_width

from prcomp_py.errors import listed, warn

_LONGEST_LINE = 55
_MOST_LINES = 6
# Tried in this order before any other installed font.
_PREFERRED = ("Sans CJK SC", "Sans SC", "PingFang", "YaHei", "Sans CJK", "Hei", "Sans")


def as_typed(texts: Iterable[str]) -> dict[str, Any]:
    """Text properties that turn off TeX, and add the fonts that these texts need."""
    from matplotlib import font_manager, rcParams

    characters = {ord(character) for character in set("".join(texts)) if character.isprintable()}
    usual = font_manager.findfont(font_manager.FontProperties())
    extra, lacking = _families_with(_absent(frozenset(characters), usual))
    if lacking:
        warn(
            f"no font that matplotlib knows can draw {listed(map(chr, sorted(lacking)))}: install "
            "one (Noto Sans CJK has Chinese), then empty the folder matplotlib.get_cachedir()"
        )
    return {"parse_math": False, "usetex": False, "fontfamily": [*rcParams["font.family"], *extra]}


def folded(label: str, width: int = 36) -> str:
    """A label broken into lines of ``width``, if it is too long for a picture as it is."""
    return "\n".join(_folded_line(line, width) for line in label.split("\n"))


def _folded_line(line: str, width: int) -> str:
    columns = len(line) + sum(east_asian_width(character) == "W" for character in line)
    if columns <= _LONGEST_LINE:
        return line
    return textwrap.fill(line, width * len(line) // columns, max_lines=_MOST_LINES, placeholder="…")


def _absent(characters: frozenset[int], font_file: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    font = get_font(font_file)
    return frozenset(code for code in characters if not font.get_char_index(code))


@lru_cache(maxsize=64)
def _families_with(characters: frozenset[int]) -> tuple[tuple[str, ...], frozenset[int]]:
    """Installed families that have these characters, and the characters that none has."""
    from matplotlib.font_manager import fontManager

    def preference(name: str) -> tuple[list[bool], str]:
        return [part not in name for part in _PREFERRED], name

    files = {font.name: font.fname for font in fontManager.ttflist}
    families: list[str] = []
    for name in sorted(files, key=preference):
        if not characters:
            break
        # "Last Resort" claims every character, and draws a box for it.
        if name.replace(" ", "").lstrip(".").startswith("LastResort"):
            continue
        try:
            left = _absent(characters, files[name])
        except (OSError, RuntimeError):  # Removed or damaged since matplotlib listed it.
            continue
        if left != characters:
            families.append(name)
            characters = left
    return tuple(families), characters
