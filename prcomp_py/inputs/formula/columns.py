"""The columns that a formula needs, as numbers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.errors import listed
from prcomp_py.inputs.labels import as_text


def numeric_columns(data: pd.DataFrame, needed: Sequence[str]) -> Floats:
    """One row for each needed column. It may be a view of the data, so it is only to be read."""
    names = as_text(data.columns)
    counts = Counter(names)
    if missing := [name for name in needed if name not in counts]:
        raise ValueError(
            "'newdata' does not have named columns matching one or more of the original "
            f"columns: it lacks {listed(missing)}"
        )
    if repeated := [name for name in needed if counts[name] > 1]:
        raise ValueError(f"more than one column is named {listed(repeated)}: rename them")
    position = {name: index for index, name in enumerate(names)}
    chosen = data.iloc[:, [position[name] for name in needed]].infer_objects()
    types = chosen.dtypes.tolist()
    if others := [
        name for name, kind in zip(needed, types, strict=True) if kind.kind not in "biuf"
    ]:
        raise TypeError(
            f"PCA applies only to numerical variables, and not to {listed(others)}: subtract "
            "such a column in the formula, or convert it to numbers"
        )
    if all(isinstance(kind, np.dtype) for kind in types):
        return chosen.to_numpy(dtype=np.float64).T
    return chosen.to_numpy(dtype=np.float64, na_value=np.nan).T
