"""Following what a user has done to a fit's fields: sorting, cutting, renaming, adding columns."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.errors import listed
from prcomp_py.inputs.labels import is_same
from prcomp_py.inputs.shortcuts import as_floats


class Labels(NamedTuple):
    """The labels with which a fit was made."""

    variables: pd.Index
    components: pd.Index
    #: Those of the scores, if they are in memory.
    rows: pd.Index | None


def following(values: Floats, original: pd.Index, present: pd.Index) -> Floats | None:
    """Values that were given for the original labels, for the present ones; ``None`` if unclear."""
    if is_same(original, present):
        return values
    if not present.isin(original).all():
        return values if len(present) == len(original) else None
    return values[original.get_indexer(present)] if original.is_unique else None


def per_variable(field: Any, name: str, variables: pd.Index) -> Floats:
    """A fit's centre or scale, in the order of its variables."""
    given = as_floats(field)
    values = following(given, field.index, variables) if isinstance(field, pd.Series) else given
    if values is None or values.shape != (len(variables),):
        raise ValueError(
            f"fit.{name} must be False, or have one number for each of {listed(variables)}"
        )
    return values


def component_columns(table: Any, name: str, components: pd.Index) -> Any:
    """The table without any columns that were added to it. Components may have new names."""
    columns = table.columns
    if is_same(components, columns):
        return table
    is_own = columns.isin(components)
    if len(columns) <= len(components) and (columns == components[: len(columns)])[is_own].all():
        return table
    if not is_own.any():
        return table.iloc[:, : len(components)]
    if not columns[is_own].equals(components[: is_own.sum()]):
        raise ValueError(
            f"fit.{name} must keep its first components, in the order of fit.sdev, but has "
            f"{listed(columns)}. To draw others, pass choices= to the plot"
        )
    return table.iloc[:, np.flatnonzero(is_own)]
