"""pandas' quick routes, where it has them: its usual checks cost more than a small fit."""

from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats

_from_blocks = getattr(getattr(pd.api, "internals", None), "create_dataframe_from_blocks", None)


def labelled(values: Floats, index: pd.Index, columns: pd.Index) -> pd.DataFrame:
    """A frame around a matrix that nothing else uses. Renaming its axes affects no other frame."""
    if _from_blocks is None:
        return pd.DataFrame(values, index.view(), columns.view(), copy=False)
    block = (values.T, np.arange(values.shape[1]))
    frame: pd.DataFrame = _from_blocks([block], index.view(), columns.view())
    return frame


def as_floats(values: Any) -> Floats:
    """A vector's numbers, only to be read. NumPy is slow to find a way into a Series."""
    return np.asarray(values.values if isinstance(values, pd.Series) else values, float)


def distinct_dtypes(frame: pd.DataFrame) -> set[Any]:
    """The types that a frame's columns have."""
    blocks = getattr(getattr(frame, "_mgr", None), "blocks", None)
    return set(frame.dtypes) if blocks is None else {block.dtype for block in blocks}
