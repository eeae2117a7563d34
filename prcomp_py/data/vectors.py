"""Arguments with one value for each row or variable: masks, weights, groups, centres and scales."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats, Positions
from prcomp_py.data.arrow import is_arrow_like
from prcomp_py.data.convert import as_frame, computed, in_memory
from prcomp_py.data.labels import Labels, UnmatchedError
from prcomp_py.data.numeric import as_numbers, is_real
from prcomp_py.engine.weights import Weights
from prcomp_py.errors import Argument, Message, listed


def aligned(values: Any, labels: Labels, name: str) -> "pd.Series[Any]":
    """One of the user's values for each row or variable that is in use, in their order."""
    series, offered = as_series(values, name, labels.noun)
    places = labels.places_in(offered, name)
    return series if isinstance(places, slice) else series.iloc[places]


def as_series(values: Any, name: str, noun: str = "row") -> "tuple[pd.Series[Any], Labels]":
    """Any one-dimensional collection as a Series, and the labels that it came with."""
    values = in_memory(computed(values), name)
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(
            f"{name} must be a list, array or Series with one value for each {noun}, such as "
            f"table['column'], not {values!r}"
        )
    if len(shape := getattr(values, "shape", ())) > 1:
        if shape[1:] != (1,):
            remedy = ", as with .all(axis=1)" if name == "subset" else ""
            raise ValueError(
                f"{name} must have one value for each {noun}, but its shape is {shape}: choose "
                f"one column, or combine them{remedy}"
            )
        values = (
            values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(cast(Any, values))
        )
    if isinstance(values, pd.Series | Mapping):
        series = pd.Series(values, copy=False)
        return series, Labels.of(series.index)
    title = getattr(values, "name", None) or None
    if hasattr(values, "to_pylist"):
        values = values.to_pylist()
    elif np.ma.isMaskedArray(values):
        values = values.tolist()
    elif isinstance(values, pd.MultiIndex) or not hasattr(values, "dtype"):
        values = list(values)
    return pd.Series(values, name=title, copy=False), Labels.of(len(values))


def subset_positions(rows: Labels, subset: Any) -> Positions:
    """The rows that a boolean mask or some row labels choose, in their order."""
    if isinstance(subset, str) or not isinstance(subset, Iterable):
        raise TypeError(
            f"subset must be a boolean mask, such as data['a'] > 1, or a list of row labels, "
            f"not {subset!r}"
        )
    if isinstance(subset, set | frozenset):
        return np.sort(subset_positions(rows, list(subset)))
    values, offered = as_series(subset, "subset")
    if pd.api.types.infer_dtype(values, skipna=True) == "boolean":
        mask = values.iloc[rows.places_in(offered, "subset")]
        return np.flatnonzero(mask.astype("boolean").to_numpy(dtype=bool, na_value=False))
    if len(values) == len(rows) > 2 and values.isin([0, 1]).all():
        raise ValueError("subset has only 0s and 1s: as a mask, write it with True and False")
    positions = rows.index.get_indexer_for(pd.Index(values.tolist()))
    if (positions < 0).any():
        unknown = [label for label in values if label not in rows.index]
        raise ValueError(
            f"subset names rows that the table doesn't have: {listed(unknown)}. It takes row "
            "labels or a boolean mask; choose by position with x.iloc[...]"
        )
    return positions


def row_weights(weights: Any, rows: Labels) -> Weights:
    """A finite weight of at least 0 for each row that is in use."""
    series = aligned(weights, rows, "weights")
    if not is_real(series):
        raise TypeError(Message(Argument("weights"), f" must be numbers, not {listed(series[:3])}"))
    values: Floats = series.to_numpy(np.float64, na_value=np.nan)
    given = Weights.of(values)
    if not (given.smallest >= 0 and given.largest < np.inf):
        at = int(((values >= 0) & (values < np.inf)).argmin())
        found = "missing" if np.isnan(values[at]) else f"{values[at]:g}"
        raise ValueError(
            Message(
                Argument("weights"),
                f" must be finite and at least 0, but that of row {rows.place(at)} is {found}. "
                "Correct it, or use 0 to give the row no influence",
            )
        )
    return given


def require_some_weight(largest: float, first_row: str) -> None:
    if not largest:
        raise ValueError(
            Message(
                Argument("weights"),
                f" must not all be zero, as they are from row {first_row} on: give the rows that "
                "should count a positive weight",
            )
        )


def switch_or_vector(value: Any, name: str, variables: Labels) -> bool | Floats:
    """``center`` or ``scale``: ``True``, ``False``, or checked numbers in the variables' order."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    numbers = column_vector(value, name, variables)
    if name == "scale" and (numbers <= 0).any():
        at = int((numbers <= 0).argmax())
        raise ValueError(
            "cannot rescale a constant/zero column to unit variance: 'scale' must be positive, "
            f"but is {numbers[at]:g} for column {variables.place(at)}"
        )
    return numbers


def column_vector(value: Any, name: str, variables: Labels) -> Floats:
    """One finite number for each variable."""
    value = in_memory(value, name)
    if isinstance(value, pd.DataFrame) or is_arrow_like(value):
        # Polars gives a frame's means as a frame of one row.
        frame = as_frame(value, name)
        value = frame.iloc[0] if len(frame) == 1 else frame.squeeze(axis=1)
    if isinstance(value, pd.Series | Mapping):
        try:
            value = aligned(value, variables, f"'{name}'")
        except UnmatchedError as error:
            if error.absent is None:
                raise
            raise ValueError(
                f"'{name}' has no value for column {listed(error.absent)}: labelled values are "
                f"matched by name, and it has {listed(value.keys())}"
            ) from None
    elif np.ma.is_masked(value):
        value = value.tolist()
    cells = np.atleast_1d(np.squeeze(np.array(value, dtype=object)))
    numbers = as_numbers(cells)
    if value is None or cells.shape != (len(variables),):
        given = repr(value) if np.ndim(value) == 0 else f"{cells.size} values"
        raise ValueError(
            f"length of '{name}' must equal the number of columns of 'x': give True, False or "
            f"{len(variables)} numbers, not {given}"
        )
    if numbers is None or all(isinstance(cell, bool | np.bool_) for cell in cells):
        raise TypeError(f"'{name}' must be one True or False, or numbers, not {listed(cells)}")
    if not np.isfinite(numbers).all():
        at = int(np.isfinite(numbers).argmin())
        raise ValueError(
            f"infinite or missing values in '{name}': it is {numbers[at]} for column "
            f"{variables.place(at)}"
        )
    return numbers
