"""Which rows are fitted: ``subset``, then ``na_action``."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.arrays import Positions
from prcomp_py.errors import counted, listed, warn
from prcomp_py.inputs.arguments import choice
from prcomp_py.inputs.labels import is_automatic
from prcomp_py.inputs.table import AnyTable, Dropped


def subset_positions(index: pd.Index, subset: Any) -> Positions:
    """The rows that a boolean mask or some row labels choose, in their order."""
    if isinstance(subset, str) or not isinstance(subset, Iterable):
        raise TypeError(
            f"subset must be a boolean mask, such as data['a'] > 1, or a list of row labels, "
            f"not {subset!r}"
        )
    if isinstance(subset, set | frozenset):
        return np.sort(subset_positions(index, list(subset)))
    values = subset if isinstance(subset, pd.Series) else pd.Series(list(subset))
    if pd.api.types.infer_dtype(values, skipna=True) == "boolean":
        return _masked(index, values, is_labelled=values is subset)
    if len(values) == len(index) > 2 and values.isin([0, 1]).all():
        raise ValueError("subset has only 0s and 1s: as a mask, write it with True and False")
    positions = index.get_indexer_for(pd.Index(values.tolist()))
    if (positions < 0).any():
        unknown = [label for label in values if label not in index]
        raise ValueError(
            f"subset names rows that the table doesn't have: {listed(unknown)}. It takes row "
            "labels or a boolean mask; choose by position with x.iloc[...]"
        )
    return positions


def _masked(index: pd.Index, mask: "pd.Series[Any]", is_labelled: bool) -> Positions:
    if is_labelled and not mask.index.equals(index):
        if mask.index.is_unique and index.isin(mask.index).all():
            mask = mask.reindex(index)
        elif not (
            is_automatic(mask.index) or (is_automatic(index) and mask.index.dtype.kind != "i")
        ):
            raise ValueError(
                "subset is labelled with other rows than the table's: to apply it by position, "
                "pass subset.to_numpy()"
            )
    if len(mask) != len(index):
        raise ValueError(
            f"subset has {counted(len(mask), 'value')} for {counted(len(index), 'row')}: "
            "a mask needs one for each row"
        )
    return np.flatnonzero(mask.astype("boolean").to_numpy(dtype=bool, na_value=False))


def apply_na_action(
    table: AnyTable, na_action: str | None, is_formula: bool
) -> tuple[AnyTable, Dropped | None]:
    """Drop the rows with gaps if asked to. Any gap that remains is reported by the fit."""
    if na_action is not None:
        choice(na_action, "na_action", ("fail", "omit", "exclude"))
    if na_action == "fail" or (na_action is None and not is_formula):
        return table, None
    complete, dropped = table.without_gaps(exclude=na_action == "exclude")
    if dropped and na_action is None:
        warn(
            f"{counted(len(dropped.labels), 'row')} with missing values omitted: "
            f"{listed(dropped.labels[:6])}{', ...' if len(dropped.labels) > 6 else ''}. "
            'Pass na_action="omit" to do this silently'
        )
    return complete, dropped
