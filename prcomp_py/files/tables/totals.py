"""Rows of totals and means at the foot of a table, which are not observations."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from prcomp_py.arrays import Floats, Positions
from prcomp_py.errors import listed, quoted, warn

_TOTAL = re.compile(
    r"(?i)((grand|overall|column) )?(totals?|totale|sum|summe|gesamt|mean|average|avg|moyenne"
    r"|mittelwert|合计|总计|合計|平均|итого|всего)[.:]?"
)
_STATISTIC = re.compile(
    r"(?i)(s\.?[de]|std?\.? ?(dev)?|standard \w+|var(iance)?|median|min(imum)?|max(imum)?|n|count)"
    r"[.:]?"
)
_MOST_ROWS = 8
_FEWEST_FOR_UNLABELLED = 5
#: Printed totals are often those of the unrounded values.
_ROUNDING = 0.01


def without_totals(frame: pd.DataFrame, names: pa.Array | None, lines: Positions) -> pd.DataFrame:
    """Drop the last rows if both their labels and their values say that they sum up the rest."""
    labels = _last_labels(frame, names)
    first = None
    for back, label in enumerate(reversed(labels[1:]), 1):
        if _TOTAL.fullmatch(label):
            first = len(frame) - back
        elif not _STATISTIC.fullmatch(label):
            break
    if first is None:
        if _ends_in_bare_totals(frame):
            raise _doubt(f"line {lines[-1]} is the sum of the rows above it", 1)
        return frame
    dropped = labels[first - len(frame) :]
    values = frame.select_dtypes("number").to_numpy(np.float64)
    if not _sums_up(values[first], values[:first]):
        about = f"line {lines[first]} is labelled {quoted(dropped[0])} but does not sum up the rest"
        raise _doubt(about, len(dropped))
    warn(f"left out the summary at the foot of the table: {listed(dropped)}")
    return frame.iloc[:first]


def _last_labels(frame: pd.DataFrame, names: pa.Array | None) -> list[str]:
    if names is not None:
        labels = names[-_MOST_ROWS:].to_pylist()
    else:
        labels = frame.iloc[-_MOST_ROWS:, 0].tolist()
    return [label if isinstance(label, str) else "" for label in labels]


def _sums_up(row: Floats, above: Floats) -> bool:
    with np.errstate(all="ignore"):
        sums = np.nansum(above, axis=0)
        means = sums / np.isfinite(above).sum(axis=0)
        return bool((np.isclose(row, sums, _ROUNDING, 0) | np.isclose(row, means, _ROUNDING)).any())


def _ends_in_bare_totals(frame: pd.DataFrame) -> bool:
    """Whether the last row, whatever its label, is the exact sum of the others."""
    if len(frame) < _FEWEST_FOR_UNLABELLED:
        return False
    telling = 0
    for _, column in frame.items():
        if column.dtype.kind in "if" and np.isfinite(last := column.iloc[-1]):
            above = column.to_numpy()[:-1]
            with np.errstate(all="ignore"):
                if not np.isclose(last, np.nansum(above), 1e-9, 0):
                    return False
            telling += int(np.count_nonzero(above) > 1)
    return telling > 1


def _doubt(about: str, rows: int) -> ValueError:
    return ValueError(
        f"{about}: pass skip_footer={rows} to leave it out, or skip_footer=0 to keep it as data"
    )
