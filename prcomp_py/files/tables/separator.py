"""Which character sets a text file's cells apart."""

import csv
import re

from prcomp_py.errors import quoted
from prcomp_py.files.tables.spaced import QUOTED

_SAMPLE_CHARACTERS = 2000
_SEPARATORS = "\t;|,"
_DECIMAL_COMMA = re.compile(r"(?<![^\s;|])[^\w\s,;|]?[\d.]+,\d+([eE][-+]?\d+)?%?(?![^\s;|])")
#: A label such as ``Smith,J.`` before numbers that spaces set apart.
_SPACED_LABEL = re.compile(r"^[^\d;|\t]*[^\d,;|\s] +(?=[-\d.]+ +[-\d.]+( |$))")
_SPACED_NUMBERS = re.compile(r"(?<!\S)-?[\d.]+ {2,}-?[\d.]+(?!\S)")
_LONE_NUMBER = re.compile(r"-?\d+(,\d+)?([eE][-+]?\d+)?|NA")


def find_separator(lines: list[str], decimal: str | None) -> str:
    """The separator, or a space for runs of white space."""
    if _is_one_column_with_commas(lines, decimal):
        return ";"
    starts = (line[:_SAMPLE_CHARACTERS] for line in lines)
    # Commas in quotes, in R's matrix labels and in decimals would mislead the sniffer.
    text = re.sub(
        rf"{QUOTED}|\[\d*,\d*\]", lambda cell: re.sub(r"\W", "_", cell[0]), "\n".join(starts)
    )
    sample = [line for line in text.split("\n") if line.strip() and not line.startswith("# ")]
    numbered = [position for position, line in enumerate(sample) if re.search(r"\d", line)]
    header = sample[numbered[0] - 1 : numbered[0]] if numbered else []
    sample = [_SPACED_LABEL.sub("", sample[position]) for position in numbered] or sample
    plain = [
        _DECIMAL_COMMA.sub("0", line) if re.search(r"[\s;|]", line.strip()) else line
        for line in sample
    ]
    if not any(re.search(r",\S", line) for line in [*plain, *header]):
        sample = plain
    # Among numbers that spaces set apart, a tab is only more space.
    sample = [line.expandtabs() if _SPACED_NUMBERS.search(line) else line for line in sample]
    marks = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in sample) > len(sample)]
    # R's header is one cell short, which the sniffer would hold against its separator.
    if len(marks) < 2 or any(marks[0] in line for line in header):
        return marks[0] if marks else " "
    sniffer = csv.Sniffer()
    sniffer.preferred = marks
    rows = [line for line in text.split("\n") if any(mark in line for mark in marks)]
    try:
        return sniffer.sniff(re.sub("['\"]", "", "\n".join(rows)), "".join(marks)).delimiter
    except csv.Error:
        raise ValueError(
            f"cannot tell whether {marks[0]!r} or {marks[1]!r} separates the cells: "
            'name the separator, as in sep=";"'
        ) from None


def _is_one_column_with_commas(lines: list[str], decimal: str | None) -> bool:
    """Whether lines like ``1,5`` under a single name are one number each, as from write.csv2."""
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    start = len(rows)
    while start and _LONE_NUMBER.fullmatch(rows[start - 1]):
        start -= 1
    pairs = [row for row in rows[start:] if "," in row]
    if not pairs or any(re.search(r"\d,\d", row) for row in rows[:start]):
        return False
    name = rows[start - 1] if start else None
    # Where R quotes the name, it also quotes any row names.
    is_quoted = name is not None and re.fullmatch(QUOTED, name) is not None
    if name is not None and "," in name and not is_quoted:
        return False
    if is_quoted or decimal is not None or name is None:
        return is_quoted or decimal == ","
    if len(pairs) < len(rows) - start:
        return True
    raise ValueError(
        f"{quoted(pairs[0])} under the one name {quoted(name[:60])} is ambiguous: pass "
        'decimal="," if it is one number, or sep="," if it is two cells'
    )
