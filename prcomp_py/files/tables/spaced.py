"""Tables whose cells are set apart by spaces, as R prints them and as books do."""

import re
from itertools import takewhile
from statistics import mode

from prcomp_py.errors import listed, warn
from prcomp_py.files.tables.cells import GAPS, is_number
from prcomp_py.files.tables.grid import Row

QUOTED = r'"(?:[^"\\\n]|\\.|"")*"'

_WORD = re.compile(rf"{QUOTED}(?!\S)|[^ \t\n\u3000]+")
_Line = tuple[int, str]


def words(line: str) -> list[str]:
    """Split at white space outside quotes."""
    if '"' not in line and line.isascii():
        return line.split()
    return [_unquoted(word) for word in _WORD.findall(line.strip())]


def split_paste(lines: list[str]) -> list[Row]:
    """Split a printed table, whose labels may hold spaces and whose columns may be wrapped."""
    numbered = [(number, _spaced(line)) for number, line in enumerate(lines, 1) if line.strip()]
    if not numbered:
        return []
    start = _first_with_numbers(numbered)
    for top in (start - 1, start):
        if top >= 0 and (blocks := _wrapped_blocks(numbered[top:])):
            return _side_by_side([_split_block(block, 1) for block in blocks])
    return _split_block(numbered, start)


def _spaced(line: str) -> str:
    """The line with plain spaces, where a web page has put others between the cells."""
    return re.sub(r"(?<!\d)\xa0|\xa0(?!\d{3}\b)", " ", line).rstrip()


def _unquoted(word: str) -> str:
    if word[0] == '"' and re.fullmatch(QUOTED, word):
        return word[1:-1].replace('\\"', '"').replace('""', '"')
    return word


def _is_value(word: str) -> bool:
    return word in GAPS or is_number(word)


def _first_with_numbers(lines: list[_Line]) -> int:
    """Where the rows of numbers begin, below any title and header."""
    this = 0
    for position, (_, line) in enumerate(lines):
        above, this = this, sum(map(_is_value, words(line)))
        if 0 < this < 2 * above + (above > 1):
            return position - 1
    return len(lines) - 1 if this else 0


def _wrapped_blocks(lines: list[_Line]) -> list[list[_Line]]:
    """The blocks into which R wraps a wide table: each has a header, and the same row labels."""
    labels = [line.split()[0] for _, line in lines]
    for size in range(2, len(lines) // 2 + 1):
        tops = range(size, len(lines), size)
        if len(lines) % size == 0 and all(
            lines[top][1].startswith(" ")
            and labels[top] != labels[0]
            and _could_head(words(lines[top][1]), words(lines[top + 1][1]))
            and labels[top + 1 : top + size] == labels[1:size]
            for top in tops
        ):
            return [lines[top : top + size] for top in (0, *tops)]
    return []


def _could_head(header: list[str], row: list[str]) -> bool:
    return len(header) < len(row) or not _is_value(header[-1])


def _side_by_side(blocks: list[list[Row]]) -> list[Row]:
    joined = blocks[0]
    for block in blocks[1:]:
        for position, ((_, cells), (_, more)) in enumerate(zip(joined, block, strict=True)):
            cells += more[1:] if position else more
    return joined


def _split_block(lines: list[_Line], start: int) -> list[Row]:
    texts = [line for _, line in lines]
    return list(zip((number for number, _ in lines), _split_lines(texts, start), strict=True))


def _split_lines(lines: list[str], start: int) -> list[list[str]]:
    """Use the first way of splitting that gives an even table."""
    rows = [words(line) for line in lines]
    top = max(start - 1, 0)
    for header in range(top, min(start + 1, len(lines))):
        if aligned := _right_aligned(lines[header], lines[header + 1 :]):
            return [[line] for line in lines[:header]] + aligned
    if _is_even(rows[top:]):
        return rows
    wide_apart = [re.split(r"\s{2,}|\t", line.strip()) for line in lines]
    is_split = len(wide_apart[-1]) > 1 and _has_single_values(wide_apart[start:])
    if is_split and _is_even(wide_apart[top:]):
        return wide_apart
    return rows[:start] + _with_labels_joined(rows[start:], rows[top])


def _is_even(rows: list[list[str]]) -> bool:
    """Whether all rows have one length, but for a header that is short of the row names' cell."""
    lengths = {len(row) for row in rows[1:]}
    return len(lengths) == 1 and lengths.pop() - len(rows[0]) in (0, 1)


def _has_single_values(rows: list[list[str]]) -> bool:
    cells = (cell.split() for row in rows for cell in row)
    return all(len(parts) < 2 or not all(map(_is_value, parts[-2:])) for parts in cells)


def _right_aligned(header: str, lines: list[str]) -> list[list[str]] | None:
    """Cut where R's columns end, if the lines are laid out as R prints them."""
    indent = len(header) - len(header.lstrip(" "))
    if not indent or '"' in header or not lines or max(map(len, lines)) != len(header):
        return None

    def is_clear(position: int) -> bool:
        return not any(line[position : position + 1].strip() for line in lines)

    def ends_a_column(end: int) -> bool:
        if not is_clear(end) or is_clear(end - 1):
            return False
        # A space inside a name may happen to line up with one inside some cells of text.
        filled = [line for line in lines if line[end - 1 : end].strip()]
        if len(filled) == len(lines) or end == len(header):
            return True
        beside = filled[0][:end].rsplit(maxsplit=1)[-1:] + filled[0][end:].split(maxsplit=1)[:1]
        return any(map(_is_value, beside))

    ends = [word.end() for word in re.finditer(r"\S+", header) if ends_a_column(word.end())]
    cuts = [next(filter(is_clear, range(indent - 1, 0, -1)), 0), *ends]
    names, *rows = (
        [line[left:right].strip() for left, right in zip([0, *cuts], cuts, strict=False)]
        for line in (header, *lines)
    )
    if not _has_single_values([row[1:] for row in rows]):
        return None
    return [names[1:], *(rows if any(row[0] for row in rows) else (row[1:] for row in rows))]


def _with_labels_joined(rows: list[list[str]], header: list[str]) -> list[list[str]]:
    """Join the leading words of each row, such as ``New York``, into one label."""
    label_sizes = [next((i for i, word in enumerate(row) if _is_value(word)), 0) for row in rows]
    counts = [len(row) - size for row, size in zip(rows, label_sizes, strict=True) if size]
    if 2 * len(counts) < len(rows) or not counts:
        return rows
    values = mode(counts)
    if len(header) + 1 == values > min(counts):
        values = len(header)
    joined, doubtful = [], []
    for row, size in zip(rows, label_sizes, strict=True):
        label = row[:-values]
        numbers = list(takewhile(_is_value, reversed(label)))
        if size and label and len(numbers) < 2 and all(map(str.isdigit, numbers)):
            row = [" ".join(label), *row[-values:]]
            doubtful += row[:1] * len(numbers)
        joined.append(row)
    if doubtful:
        warn(f"took the number as part of the row name in {listed(doubtful)}")
    return joined
