"""How columns that took no part in the fit relate to its components."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.components import Components
from prcomp_py.engine.standardise import Recipe, centre_columns
from prcomp_py.errors import counted, listed
from prcomp_py.inputs.arrow import is_arrow_like
from prcomp_py.inputs.convert import as_frame
from prcomp_py.inputs.frames import frame_table
from prcomp_py.inputs.labels import is_automatic
from prcomp_py.inputs.numeric import is_real
from prcomp_py.interpretation.categories import CategoryTables, category_tables
from prcomp_py.interpretation.tables import ratio, titled


@dataclass(frozen=True, eq=False, repr=False)
class NumericTables:
    """Tables with a row for each numeric column and a column for each kept component."""

    #: The correlations if the fit was scaled, or else those times the column's standard deviation.
    coord: pd.DataFrame
    cor: pd.DataFrame
    cos2: pd.DataFrame

    def __repr__(self) -> str:
        return titled(
            {
                "Coordinates (.numeric.coord)": self.coord,
                "Correlations (.numeric.cor)": self.cor,
                "Squared cosines (.numeric.cos2)": self.cos2,
            }
        )


@dataclass(frozen=True, eq=False, repr=False)
class SupplementaryTables:
    """The tables for each kind of column; they have no rows if there was none of that kind."""

    numeric: NumericTables
    categorical: CategoryTables

    def __repr__(self) -> str:
        return "\n\n".join(
            repr(kind) for kind in (self.numeric, self.categorical) if len(kind.coord)
        )


def supplementary_tables(components: Components, table: Any) -> SupplementaryTables:
    """Relate numeric and categorical columns to the components."""
    frame = _fitted_rows(table, components)
    if frame.columns.empty:
        raise ValueError("a dimension is zero: the table has no columns")
    if others := [name for name, dtype in frame.dtypes.items() if dtype.kind in "mMc"]:
        raise TypeError(
            f"column {listed(others)} is neither numeric nor categorical: convert it to real "
            "numbers or to text"
        )
    is_numeric = np.array([is_real(column) for _, column in frame.items()])
    return SupplementaryTables(
        _numeric_tables(components, frame.loc[:, is_numeric]),
        category_tables(components, frame.loc[:, ~is_numeric]),
    )


def _fitted_rows(table: Any, components: Components) -> pd.DataFrame:
    """The table's row for each fitted row: by label if both have labels, or else by position."""
    if table is None or np.isscalar(table):
        raise TypeError(f"table must hold the columns themselves, as in data[{table!r}]")
    if isinstance(table, pd.Series | pd.DataFrame):
        frame, has_labels = pd.DataFrame(table), True
    elif isinstance(table, Mapping):
        frame = as_frame(table, "table")
        has_labels = any(isinstance(column, pd.Series) for column in table.values())
    else:
        table = table.to_frame() if hasattr(table, "to_frame") else table
        frame = as_frame(table, "table") if is_arrow_like(table) else pd.DataFrame(table)
        has_labels = not is_automatic(frame.index)
    labels = components.require_scores().index
    is_as_long = len(frame) == len(labels)
    if frame.index.equals(labels) or (is_as_long and not has_labels):
        return frame
    if not has_labels and not components.rows_from_zero:
        raise ValueError(
            f"the table has {counted(len(frame), 'row')} and the fit has {len(labels):,}: give it "
            "one for each fitted row, or the data's row labels"
        )
    if not frame.index.is_unique:
        raise ValueError("the table's row labels repeat: give it the fitted rows, in their order")
    positions = frame.index.get_indexer(labels)
    if (positions >= 0).all():
        return frame.iloc[positions]
    if is_as_long and (is_automatic(labels) or is_automatic(frame.index)):
        return frame
    raise ValueError(
        f"the table, with {counted(len(frame), 'row')}, lacks the fitted rows "
        f"{listed(labels[positions < 0])}. It takes more columns for the same rows; for new "
        "rows, use predict"
    )


def _numeric_tables(components: Components, frame: pd.DataFrame) -> NumericTables:
    scores = components.require_scores()
    values = (
        np.empty(frame.shape) if frame.empty else frame_table(frame, "table").rows.read(slice(None))
    )
    if len(infinite := np.flatnonzero(np.isinf(values).any(axis=0))):
        raise ValueError(f"column {listed(frame.columns[infinite])} has infinite values")

    correlations = np.full((values.shape[1], scores.shape[1]), np.nan)
    sdev = np.full(values.shape[1], np.nan)
    recipe = Recipe(ddof=len(scores) - (components.divisor or len(scores)))
    present = ~np.isnan(values)
    is_whole = present.all(axis=0)
    for columns in [np.flatnonzero(is_whole), *np.argwhere(~is_whole)]:
        rows = present[:, columns].all(axis=1)
        if len(columns) and rows.any():
            left, sdev[columns] = _standardised(values[rows][:, columns], recipe)
            right, _ = _standardised(scores.to_numpy()[rows], recipe)
            correlations[columns] = left.T @ right / recipe.divisor(len(left))

    cor = pd.DataFrame(correlations.clip(-1, 1), frame.columns, scores.columns)
    is_scaled = (components.scale != 1).any()
    return NumericTables(cor * (1 if is_scaled else sdev[:, None]), cor, cor**2)


def _standardised(columns: Floats, recipe: Recipe) -> tuple[Floats, Floats]:
    centred, moments = centre_columns(columns, recipe)
    return ratio(centred, moments.spread), moments.spread
