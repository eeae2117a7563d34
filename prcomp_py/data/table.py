"""A user's table, once it is known to hold numbers, and its rows' scores."""

from dataclasses import dataclass, replace
from itertools import takewhile
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats, Positions
from prcomp_py.data.labels import Dropped, Labels, labelled
from prcomp_py.engine.project import Projection
from prcomp_py.engine.rows import Rows
from prcomp_py.engine.standardise import NotFiniteError
from prcomp_py.engine.storage import ChosenRows
from prcomp_py.engine.weights import WeightedRows, Weights


class BadCell(NamedTuple):
    """The first missing or infinite value: its row as a message names it, and its column."""

    row: str
    column: int
    value: float


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows, fitted or new, placed on a fit's components."""

    #: Rows × components, without the rows that ``na_action`` left out.
    table: pd.DataFrame
    rows: Labels
    #: Each row's distance from the space of those components, if it is known.
    residual: Floats | None
    #: The rows' weights, of which only the ratios matter; ``None`` if they are equal.
    weights: Floats | None = None
    #: The field from which the user has cut rows, if any.
    cut_field: str | None = None

    @property
    def values(self) -> Floats:
        return self.table.to_numpy(np.float64)

    def computed(self) -> Self:
        return self

    def field(self) -> pd.DataFrame:
        """The scores as the user gets them, to whom they then belong."""
        if self.rows.dropped and self.rows.dropped.is_excluded:
            return labelled(*self.rows.padded(self.values), self.table.columns)
        return handed_over(self.table)

    def flipped(self, signs: Floats) -> Self:
        # If one has been cut, the scores have more components than the rotation, or fewer.
        count = self.table.shape[1]
        values = self.values * np.append(signs, np.ones(count))[:count]
        return replace(self, table=labelled(values, self.table.index, self.table.columns))

    def require_residual(self) -> Floats:
        """The rows' distances from the components, or an error that says how to get them."""
        if self.residual is None:
            raise ValueError(
                "this needs each row's distance from the kept components, which is lost if they "
                "are cut from fit.x or fit.scores, and which R's own fit does not hold: refit on "
                "the data, with rank= to keep fewer components"
            )
        return self.residual

    def require_all_rows(self) -> Self:
        """Themselves, unless the user has cut rows from them."""
        if self.cut_field:
            raise ValueError(
                f"rows have been cut from fit.{self.cut_field} or repeated, and this needs each "
                "fitted row once: choose rows from the result instead, or refit with subset="
            )
        return self


def handed_over(table: pd.DataFrame) -> pd.DataFrame:
    """A frame whose edits can't reach this one. From pandas 3, it is copied only if edited."""
    own = table.set_axis(table.index.copy(deep=True))
    own.columns = table.columns.copy(deep=True)
    return own


def without_excluded(scores: pd.DataFrame) -> pd.DataFrame:
    """Scores without the empty rows that ``na_action="exclude"`` leaves."""
    if not scores.iloc[:, 0].hasnans:
        return scores
    values = scores.to_numpy()
    fitted = np.flatnonzero(~np.isnan(values).all(axis=1))
    return pd.DataFrame(values[fitted], scores.index[fitted], scores.columns, copy=False)


@dataclass(frozen=True, eq=False)
class Table:
    """Labelled numbers that this process can read."""

    cells: Rows
    rows: Labels
    variables: Labels
    #: ``None`` if they are equal.
    weights: Weights | None = None

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None

    @property
    def dropped(self) -> Dropped | None:
        return self.rows.dropped

    def read(self) -> Floats:
        """All the cells, only to be read."""
        return self.cells.read(slice(None))

    def source(self) -> Rows:
        """The table for the engine."""
        if self.weights is None:
            return self.cells
        weighted = WeightedRows(self.cells, self.weights)
        # The engine can't check the rows that it doesn't see, but they get scores.
        if weighted.height < self.cells.height and self.first_bad_cell(weighted.seen_from):
            raise NotFiniteError
        return weighted

    def take(self, positions: Positions) -> "Table":
        """Some of the rows, which are chosen before they are weighted."""
        return Table(ChosenRows(self.cells, positions), self.rows.take(positions), self.variables)

    def first_bad_cell(self, height: int | None = None) -> BadCell | None:
        """The first among all the rows, or among the first ``height``."""
        stop = self.cells.height if height is None else height
        for rows in takewhile(lambda rows: rows.start < stop, self.cells.blocks()):
            block = self.cells.borrow(slice(rows.start, min(rows.stop, stop)))
            bad = ~np.isfinite(block)
            if bad.any():
                row, column = divmod(int(bad.argmax()), self.cells.width)
                return BadCell(self.rows.place(rows.start + row), column, float(block[row, column]))
        return None

    def complete(self, exclude: bool) -> "Table":
        """The rows without missing values. With ``exclude``, scores keep places for the others."""
        is_missing = np.empty(self.cells.height, dtype=bool)

        def look(rows: slice) -> None:
            is_missing[rows] = np.isnan(self.cells.borrow(rows)).any(axis=1)

        self.cells.each_block(look)
        positions = np.flatnonzero(is_missing)
        if not len(positions):
            return self
        dropped = Dropped(self.rows.index[positions], positions, exclude, self.rows.is_from_zero)
        complete = self.take(np.flatnonzero(~is_missing))
        return replace(complete, rows=replace(complete.rows, dropped=dropped))

    def place(
        self, projection: Projection, names: pd.Index, known: tuple[Floats, Floats] | None = None
    ) -> Scores:
        """The rows' scores and residuals, which the decomposition may have ``known`` already."""
        values, residual = known or projection.scores_and_residual(self.cells)
        table = pd.DataFrame(values, self.rows.index, names, copy=False)
        return Scores(table, self.rows, residual, self.weights and self.weights.relative())

    def predict(self, projection: Projection, names: pd.Index) -> pd.DataFrame:
        """The scores alone."""
        return labelled(*self.rows.padded(projection.scores(self.cells)), names)
