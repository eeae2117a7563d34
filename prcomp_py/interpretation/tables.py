"""What the interpretation tables share: labels, safe ratios and printing."""

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats


def like(table: pd.DataFrame, values: Floats) -> pd.DataFrame:
    """New values under a table's labels."""
    return pd.DataFrame(values, index=table.index, columns=table.columns, copy=False)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """``top / bottom``, which is NaN where there is nothing to divide by."""
    return top / np.where(bottom == 0, np.nan, bottom)


def titled(tables: dict[str, pd.DataFrame]) -> str:
    """Several tables as text, each under its title."""
    return "\n\n".join(f"{title}:\n{table!r}" for title, table in tables.items())
