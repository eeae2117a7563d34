"""Tables whose cells are set apart by spaces, as consoles print them and as books do."""

import re
from dataclasses import replace
from itertools import groupby, pairwise, takewhile
from statistics import mode
from typing import TypeAlias

from prcomp_py.errors import listed, quoted, warn
from prcomp_py.io.text.aligned import split_aligned
from prcomp_py.io.text.cells import has_single_values, is_value, words
from prcomp_py.io.text.grid import Grid, Row

_KNITTED = re.compile(r"(##|#>)( |$)")
#: Python's or R's prompt, but not a row that is labelled ``> 65``.
_PROMPT = re.compile(r"(>>>|>(?!\W*\d|.*[,;\t][-\d.]+$))( |$)")
_DECORATION = re.compile(
    r"```|\s*(<(?!NA>)\w+(\[[^]]*\])?>\s+)+$|(?=[-=_─|:+\s]*$).*(---|===|___|───)"
)
_CUT_SHORT = re.compile(
    r"\s*\[ reached .*omitted|# .*\d more (row|variable)|\[\d+ rows x \d+ columns\]$"
)
#: A data.table's rows are numbered like this, and those that it leaves out are a rule.
_COUNTED_ROW = re.compile(r"(##|#>)?\s*\d+: ")
#: Stata numbers its rows outside a box.
_STATA_ROW, _STATA_TOP = re.compile(r"\s*1\. \|"), 10
_STATA_BOX = re.compile(r"^\s*(\d+\. )?\|(.*)\|")
#: A no-break space that does not group thousands.
_HARD_SPACE = re.compile(r"\xa0(?:(?<!\d\xa0)|(?!\d{3}\b))")
_MOST_TITLES = 5
#: A line's number in the file, and its text.
Line: TypeAlias = tuple[int, str]


def split_paste(lines: list[str]) -> Grid:
    """Split a printed table, whose labels may hold spaces and whose columns may be wrapped."""
    # Spaces become plain, and pandas' mark that more columns follow goes.
    texts = (_HARD_SPACE.sub(" ", line).rstrip().removesuffix("  \\").rstrip() for line in lines)
    numbered = _without_extra_headers([line for line in enumerate(texts, 1) if line[1]])
    # A console leaves its header blank above the row labels.
    headers = frozenset(
        number
        for (number, line), (_, below) in pairwise(numbered[: _MOST_TITLES + 2])
        if len(line) - len(line.lstrip()) > len(below) - len(below.lstrip()) + len(below.split()[0])
        and len(line) >= len(below)
        and not re.match(r"\s*-?\d*[.,]\d+ ", below)
    )
    return replace(Grid.from_rows(_printed_rows(numbered) if numbered else []), text_lines=headers)


def _printed_rows(numbered: list[Line]) -> list[Row]:
    start, texts = _first_with_numbers(numbered), [text for _, text in numbered]
    for top in sorted({*range(min(start, _MOST_TITLES)), max(start - 1, 0), start}):
        rows = _unwrapped(numbered[top:])
        # A line that every row is laid out under is no title, and those rows are no blocks.
        if rows and not (top and split_aligned(texts[top - 1], texts[top:])):
            return rows
    table = _amid_prose(numbered)
    span = range(table[0][0], table[-1][0] + 1)
    prose = [(number, [line.strip()]) for number, line in numbered if number not in span]
    return sorted(prose + _split_block(table, _first_with_numbers(table)))


def _amid_prose(lines: list[Line]) -> list[Line]:
    """The one paragraph that is set out in columns, if it has its own header; or else all."""
    paragraphs = (
        [line for _, line in group]
        for _, group in groupby(enumerate(lines), lambda pair: pair[1][0] - pair[0])
    )
    tables = [part for part in paragraphs if any("  " in text.strip() for _, text in part)]
    if len(tables) == 1 and len(tables[0]) > 2 and not any(map(is_value, words(tables[0][0][1]))):
        return tables[0]
    return lines


def _first_with_numbers(lines: list[Line]) -> int:
    """Where the rows of numbers begin, below any title and header."""
    this = 0
    for position, (_, line) in enumerate(lines):
        above, this = this, sum(map(is_value, words(line)))
        if 0 < this < 2 * above + (above > 1):
            return position - 1
    return len(lines) - 1 if this else 0


def _split_block(numbered: list[Line], start: int) -> list[Row]:
    """Use the first way of splitting that gives an even table."""
    numbers, lines = [number for number, _ in numbered], [line for _, line in numbered]
    rows = [words(line) for line in lines]
    top = max(start - 1, 0)
    wide_apart = [re.split(r"\s{2,}|\t", line.strip()) for line in lines]
    is_split = len(wide_apart[-1]) > 1 and has_single_values(wide_apart[start:])
    is_ragged = len(set(map(len, rows[top:]))) > 1
    is_whole = is_split and is_ragged and len(set(map(len, wide_apart[top:]))) == 1
    # A first row with a label and numbers is not R's short header.
    is_cut = is_whole or (is_ragged and not start and lines[0][0].isalpha())
    may_align = lines[top].startswith(" ") or not is_whole
    if may_align and (aligned := _by_position(lines, rows, start)):
        rows = aligned
    elif is_cut or not _is_even(rows[top:]):
        is_wide = is_whole or (is_split and _is_even(wide_apart[top:]))
        rows = wide_apart if is_wide else _with_labels_joined(rows, start)
    return list(zip(numbers, rows, strict=True))


def _by_position(lines: list[str], rows: list[list[str]], start: int) -> list[list[str]] | None:
    """Cut under the first line near the top that the rest is laid out under."""
    # Gaps can hide where the numbers begin, but a printout's lines are all of one length.
    top = max(start - 1, 0)
    while top and len(lines[top - 1]) == len(lines[top]) == len(lines[-1]):
        top -= 1
    for header in range(top, min(start + 1, top + _MOST_TITLES, len(lines))):
        if header > top and len(rows[header - 1]) == len(rows[header]):
            continue  # A row of data, under its names.
        is_uneven = len(set(map(len, lines[header:]))) == 1 < len(set(map(len, rows[header:])))
        may_head = lines[header].startswith(" ") or (is_uneven and header == top)
        if may_head and (aligned := split_aligned(lines[header], lines[header + 1 :])):
            return [[line] for line in lines[:header]] + aligned
    return None


def _is_even(rows: list[list[str]]) -> bool:
    """Whether all rows have one length, but for a header that is short of the row names' cell."""
    lengths = {len(row) for row in rows[1:]}
    return len(lengths) == 1 and lengths.pop() - len(rows[0]) in (0, 1)


def _with_labels_joined(table: list[list[str]], start: int) -> list[list[str]]:
    """Join the leading words of each row, such as ``New York``, into one label."""
    header, rows = table[max(start - 1, 0)], table[start:]
    label_sizes = [next((i for i, word in enumerate(row) if is_value(word)), 0) for row in rows]
    counts = [len(row) - size for row, size in zip(rows, label_sizes, strict=True) if size]
    if 2 * len(counts) < len(rows) or not counts:
        return table
    values = mode(counts)
    # Labels such as Site 1 and Site 2 differ only by their numbers.
    is_repeated = len({tuple(row[:-values]) for row in rows}) < len(rows)
    if len(header) + 1 == values and (values > min(counts) or is_repeated):
        values = len(header)
    joined, doubtful = table[:start], []
    for row, size in zip(rows, label_sizes, strict=True):
        label = row[:-values]
        numbers = list(takewhile(is_value, reversed(label)))
        if size and label and len(numbers) < 2 and all(map(str.isdigit, numbers)):
            row = [" ".join(label), *row[-values:]]
            doubtful += row[:1] * len(numbers)
        joined.append(row)
    if doubtful:
        warn(f"took the number as part of the row name in {listed(doubtful)}")
    return joined


def undecorated(lines: list[str]) -> list[str]:
    """Blank out prompts, rules, code fences and rows of types, and take off knitr's prefix."""
    kept, after_prompt = lines.copy(), -1
    for at, line in enumerate(lines):
        if line.startswith(("[[", "array([[")) and not line.startswith("[[1]]"):
            raise ValueError(f"line {at + 1} begins a printed array: save it with numpy.savetxt()")
        if line[:1].isalnum() or line[:1] == '"':
            continue
        is_rule = at and _COUNTED_ROW.match(kept[at - 1]) and re.fullmatch(r"\W*---\W*", line)
        if is_rule or _CUT_SHORT.match(line, 3 if _KNITTED.match(line) else 0):
            about = f"line {at + 1} says that only part of the table was printed"
            raise ValueError(f"{about}: save all of it as a CSV file")
        if _PROMPT.match(line) or (at == after_prompt and line.startswith("+ ")):
            kept[at], after_prompt = "\n", at + 1
        elif _DECORATION.match(line):
            kept[at] = "\n"
    if any(map(_STATA_ROW.match, kept[:_STATA_TOP])):
        kept = [_STATA_BOX.sub(r" \2", line) for line in kept]
    if all(_KNITTED.match(line) for line in kept if line.strip()):
        kept = [line[3:] or "\n" for line in kept]
    return kept


def _without_extra_headers(lines: list[Line]) -> list[Line]:
    """The lines without the names of the two axes, and without a header's echo at the foot."""
    texts = [text for _, text in lines]
    for at in range(min(len(texts) - 2, _MOST_TITLES)):
        if size := _r_corner(texts[at], texts[at + 1 :]):
            return [*lines[:at], _blanked(lines[at + 1], size), *lines[at + 2 :]]
        if size := _pandas_corner(*texts[at : at + 3]):
            number, name = lines[at + 1]
            warn(f"left out line {number}, which has only a label: {quoted(name[:60])}")
            pairs = zip(lines, [*texts[1:], ""], strict=True)
            kept = [_blanked(line, size) if below == name else line for line, below in pairs]
            return [line for line in kept if line[1] != name]
    # A data.table repeats its header below its rows.
    tops = {at for at, (_, below) in enumerate(pairwise(texts)) if below.lstrip().startswith("1: ")}
    headers = {texts[at] for at in tops}
    return [line for at, line in enumerate(lines) if at in tops or line[1] not in headers]


def _r_corner(above: str, table: list[str]) -> int:
    """The width of the row labels of R's ``table``, or 0 if this is not one.

    R writes the columns' name where those labels end, and the rows' name above them.
    """
    size = len(above) - len(above.lstrip(" "))
    if not size or table[0][0] == " " or not table[1].startswith("  "):
        return 0
    is_even = all(len(line) == len(table[0]) and line[size : size + 1] == " " for line in table)
    return size if is_even and len(words(above)) == 1 else 0


def _pandas_corner(header: str, name: str, row: str) -> int:
    """The width of the axes' names, if the rows' name has a line to itself, as from pandas."""
    if len(header) != len(row) or len(name) >= len(row) or is_value(name):
        return 0
    if " " in name and header[: len(name)].strip():
        return 0
    size = max(len(name), len(header.partition(" ")[0]))
    is_apart = header[size : size + 2] == "  " or header[: size + 1].isspace()
    return size if is_apart and len(words(row)) > 1 else 0


def _blanked(line: Line, size: int) -> Line:
    return line[0], " " * size + line[1][size:]


def _unwrapped(lines: list[Line]) -> list[Row]:
    """The rows of a table that was printed in blocks of columns; none if it was not."""
    for size in (size for size in range(2, len(lines) // 2 + 1) if len(lines) % size == 0):
        blocks = [lines[top : top + size] for top in range(0, len(lines), size)]
        is_indented = all(text.startswith(" ") for _, text in lines[size::size])
        for continues, labels in ((_repeats_labels, 1), (_is_next_rectangle, 0)):
            if is_indented and all(map(continues, blocks, blocks[1:])):
                joined = _split_block(blocks[0], 1)
                for block in blocks[1:]:
                    for at, (_, cells) in enumerate(_split_block(block, 1)):
                        joined[at][1].extend(cells[labels:] if at else cells)
                return joined
    return []


def _repeats_labels(above: list[Line], block: list[Line]) -> bool:
    """Whether a block has a header of its own, and the same row labels."""
    labels = [[line.split(maxsplit=1)[0] for _, line in part[1:]] for part in (above, block)]
    top, row = block[0][1], block[1][1]
    header, has_corner = words(top), not top[: row.index(labels[1][0]) + len(labels[1][0])].strip()
    is_named = has_corner or len(header) < len(words(row)) or not any(map(is_value, header))
    return is_named and header != words(above[0][1]) and labels[0] == labels[1]


def _is_next_rectangle(above: list[Line], block: list[Line]) -> bool:
    """Blocks without row labels are rectangles, or if flush left, each under its own header."""
    parts = [[line for _, line in part] for part in (above, block)]
    header, row = words(parts[1][0]), words(parts[1][1])
    if header == words(parts[0][0]) or parts[0][0][0] != " ":
        return False
    is_named, widths = not any(map(is_value, header)), [set(map(len, part)) for part in parts]
    if len(widths[0]) == len(widths[1]) == 1:
        return (is_named and any(map(is_value, row))) or widths[0] != widths[1]
    has_values = any(map(is_value, row + words(parts[0][1])))
    return is_named and has_values and all(split_aligned(top, rest) for top, *rest in parts)
