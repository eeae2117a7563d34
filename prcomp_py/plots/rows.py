"""Values that a user gives for each row or variable: groups and labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.components import Components
from prcomp_py.errors import counted, listed
from prcomp_py.inputs.labels import as_text, is_automatic

#: The most rows that a picture names beside their points, unless labels are asked for.
MOST_NAMED_POINTS = 60


def aligned(values: Any, labels: pd.Index, name: str, noun: str = "row") -> "pd.Series[Any]":
    """One value for each label: a Series or dict is matched by label, the rest by position."""
    if isinstance(values, pd.Series | Mapping):
        series = pd.Series(values)
        if series.index.equals(labels):
            return series
        absent = labels[~labels.isin(series.index)]
        if absent.empty and series.index.is_unique:
            return series.reindex(labels)
        # Automatic labels on either side only count the positions.
        if len(series) == len(labels) and (is_automatic(labels) or is_automatic(series.index)):
            return series
        problem = "has repeated labels" if absent.empty else f"lacks {listed(absent)}"
        raise ValueError(
            f"{name} is matched to the {noun}s by label, but it {problem}: give it the "
            f"table's labels, or pass a list with one value for each {noun} drawn"
        )
    if np.ndim(values) != 1:
        raise TypeError(
            f"{name} must be a list, array or Series with one value for each {noun}, such as "
            f"table['column'], not this {type(values).__name__}"
        )
    if len(values) != len(labels):
        raise ValueError(
            f"{name} has {counted(len(values), 'value')}, but there are "
            f"{len(labels):,} {noun}s to draw: give one for each, or a pandas Series, which is "
            "matched by label even after some were dropped"
        )
    return pd.Series(values, name=getattr(values, "name", None) or None)


def given_labels(values: Any, labels: pd.Index, name: str, noun: str) -> list[str]:
    """The user's own labels; one string stands for all, and a missing one is left blank."""
    if isinstance(values, str):
        return [values] * len(labels)
    series = aligned(values, labels, name, noun)
    texts = as_text(pd.Index(series))
    return ["" if gap else text for text, gap in zip(texts, series.isna(), strict=True)]


def row_labels(components: Components, values: Any, name: str, most: int) -> list[str] | None:
    """The rows' labels, or ``None`` for bare points: the default past ``most`` rows."""
    rows = components.require_scores().index
    if values is None:
        values = len(rows) <= most
    if isinstance(values, bool | np.bool_):
        return components.row_names() if values else None
    labels = given_labels(values, rows, name, "row")
    # Giving many rows the same mark, such as ".", is how R users ask for points.
    is_one_mark = len(labels) > most and len(set(labels)) == 1 and len(labels[0]) == 1
    return None if is_one_mark else labels
