"""A table's labels and cells of text, as every format needs them."""

from typing import Any, TypeAlias

import pandas as pd

from prcomp_py.inputs.labels import as_text

Column: TypeAlias = "pd.Series[Any]"


def header(table: pd.DataFrame) -> list[str]:
    """The corner above the row names, and then the columns' names."""
    corner = ".".join(str(name) for name in table.index.names if name is not None)
    return [corner, *as_text(table.columns)]


def is_numeric(column: Column) -> bool:
    """Whether the column holds real numbers."""
    return column.dtype.kind in "iuf"


def texts(column: Column) -> list[str | None]:
    """A column that is not numeric, with logicals spelt as in R and ``None`` for gaps."""
    spell = (lambda value: str(value).upper()) if column.dtype.kind == "b" else str
    return [None if gap else spell(value) for value, gap in zip(column, column.isna(), strict=True)]
