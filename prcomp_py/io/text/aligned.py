"""Columns that are found by where they stand under their names, which may hold spaces."""

import re
from itertools import pairwise

import numpy as np

from prcomp_py.io.text.cells import has_single_values, is_value

#: A tibble puts backticks around a name with spaces.
_NAME = re.compile(r"`[^`]+`|\S+")
_MOST_CHARACTERS = 20_000_000


def split_aligned(header: str, lines: list[str]) -> list[list[str]] | None:
    """Cut at the gutters between the columns, if the lines are laid out under the header."""
    indent = len(header) - len(header.lstrip(" "))
    width = max(map(len, [header, *lines])) + 1
    if '"' in header or not lines or width * len(lines) > _MOST_CHARACTERS:
        return None
    ends = _column_ends(header, lines, width)
    if ends is None:
        return None
    spans = list(pairwise([0, _label_end(lines, indent, ends[0]), *ends]))
    names, *rows = (
        [line[left:right].strip() for left, right in spans] for line in (header, *lines)
    )
    if not has_single_values([row[1:] for row in rows]) or _has_run_together(names, rows):
        return None
    if any("  " in name for name in names):
        return None
    if not any(row[-1] for row in rows) and header[: spans[-1][0] + 2].endswith(f" {names[-1][0]}"):
        return None
    names = [name[1:-1] if name[:1] == name[-1:] == "`" else name for name in names[1:]]
    return [names, *(rows if any(row[0] for row in rows) else (row[1:] for row in rows))]


def _label_end(lines: list[str], indent: int, first_end: int) -> int:
    """Where the row labels end; 0 if there are none. Text in the first column may start early."""
    gutters = [
        at
        for at in range(1, indent)
        if not any(line[at : at + 1].strip() for line in lines)
        and all(line[:at].strip() for line in lines)
    ]
    if not gutters:
        return 0
    is_text = not all(is_value(line[gutters[-1] : first_end].strip()) for line in lines)
    are_counted = all(line[: gutters[0]].strip(" :.[,]").isdigit() for line in lines)
    labels = {line[: gutters[-1]] for line in lines}
    if is_text and not are_counted and len(labels) < len(lines) and max(labels)[0] == " ":
        return 0  # R's labels are distinct and start the line, so these are that text's words.
    return gutters[0 if is_text and are_counted else -1]


def _column_ends(header: str, lines: list[str], width: int) -> list[int] | None:
    codes = np.array(lines, f"U{width}").view(np.uint32).reshape(len(lines), width)
    is_ink = codes > ord(" ")
    somewhere: list[bool] = np.logical_or.reduce(is_ink).tolist()
    everywhere: list[bool] = np.logical_and.reduce(is_ink).tolist()
    names = [name.span() for name in _NAME.finditer(header)]
    if starts := _flush_left_starts(lines, somewhere, names):
        return [*starts[1:], width]

    def is_flush_left(start: int) -> bool:
        return everywhere[start] and not (start and somewhere[start - 1])

    ends, start = [], names[0][0]
    for (_, end), (following, next_end) in pairwise(names):
        gutters = [at for at in range(end, following) if not somewhere[at]]
        is_flush_right = everywhere[end - 1] and not somewhere[end]
        # Text that starts under its name can run on past it, spaces and all.
        is_running_on = is_flush_left(start) and (
            not is_flush_right or _has_word_before_number(lines[0], gutters, next_end)
        )
        if not gutters or not any(somewhere[start : (cut := gutters[-1 if is_running_on else 0])]):
            continue
        if is_running_on and following - end == 1 and not any(somewhere[following:next_end]):
            continue
        # A space inside a name may happen to line up with one inside some cells of text.
        is_plain = following - end > 1 or is_flush_right
        is_plain = is_plain or (is_running_on and is_flush_left(following))
        if is_plain or _has_value_beside(lines, cut):
            ends.append(cut)
            start = following
    overhang = width - 1 - len(header)
    return [*ends, width] if overhang == 0 or (overhang > 0) == is_flush_left(start) else None


def _flush_left_starts(
    lines: list[str], somewhere: list[bool], names: list[tuple[int, int]]
) -> list[int]:
    """Where the columns begin, if numbers too are set flush left, as by ``print(right=FALSE)``."""
    firsts, lasts = {start for start, _ in names}, {end for _, end in names}
    (indent, _), (_, last) = names[0], names[-1]
    edges = np.flatnonzero(np.diff(somewhere, prepend=False)).reshape(-1, 2).tolist()
    runs = [(start, end) for start, end in edges if end > indent]
    starts = [start for start, _ in runs if start in firsts]
    if starts[:1] != [indent]:
        return []

    def has_values(start: int, end: int) -> bool:
        return all(is_value(line[start:end].strip()) for line in lines)

    # Only a later word of some text can begin where no name does.
    strays = ((before, run) for before, run in pairwise(runs) if run[0] not in firsts)
    if any(
        run[0] > before[1] + 1 or has_values(*before) or has_values(*run) for before, run in strays
    ):
        return []
    # Numbers that are flush right end under a name, and the last ones under the last name.
    short = ((at, end) for at, end in runs if end not in lasts or starts[-1] == at < end < last)
    return starts if any(has_values(*run) for run in short) else []


def _has_word_before_number(line: str, gutters: list[int], end: int) -> bool:
    """Whether text lies between the gutters, and so can't be part of the number that follows."""
    if not gutters:
        return False
    between, after = line[gutters[0] : gutters[-1]].strip(), line[gutters[-1] : end].strip()
    return bool(after) and is_value(after) and not is_value(between)


def _has_value_beside(lines: list[str], cut: int) -> bool:
    line = next((line for line in lines if line[cut - 1 : cut].strip()), lines[0])
    beside = line[:cut].rsplit(maxsplit=1)[-1:] + line[cut:].split(maxsplit=1)[:1]
    return any(map(is_value, beside))


def _has_run_together(names: list[str], rows: list[list[str]]) -> bool:
    """Whether a name of several words stands over as many in every cell, some of them numbers."""
    sizes = [len(_NAME.findall(name)) for name in names]
    return any(
        all(len(cell.split()) >= size and any(map(is_value, cell.split())) for cell in cells)
        for size, *cells in zip(sizes, *rows, strict=True)
        if size > 1
    )
