"""From the user's arguments to the rows and variables that an analysis works on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.data.arguments import choice
from prcomp_py.data.convert import Chooser, as_frame, as_table, every_column, is_dask, rows_of
from prcomp_py.data.formula.design import Design, build_design, build_regression
from prcomp_py.data.labels import Labels
from prcomp_py.data.lazy import LazyTable, lazy_table
from prcomp_py.data.table import Table
from prcomp_py.data.vectors import require_some_weight, row_weights, subset_positions
from prcomp_py.engine.decompose import Decomposition, Request, decompose
from prcomp_py.engine.rows import Rows, Source
from prcomp_py.engine.standardise import ConstantColumnsError, NotFiniteError
from prcomp_py.engine.weights import decompose_weighted
from prcomp_py.errors import Message, Option, Remedy, counted, listed, warn

NaAction: TypeAlias = Literal["fail", "omit", "exclude"]

_OMIT = Option("na_action", "omit")


class Wording(NamedTuple):
    """R's words for two faults, which differ between its functions, and our remedies."""

    not_finite: str = "infinite or missing values in 'x'"
    constant: str = "cannot rescale a constant/zero column to unit variance"
    #: The option that would take a constant column, if there is one.
    unscaled: Option | None = Option("scale", False)
    if_missing: Message = Message(
        "Pass ", _OMIT, " to drop the rows with gaps, or fill them with impute()"
    )


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table's chosen rows with their weights, and the formula that made its variables."""

    table: Table | LazyTable
    design: Design | None = None
    wording: Wording = Wording()  # noqa: RUF009

    @property
    def variables(self) -> Labels:
        return self.table.variables

    @cached_property
    def source(self) -> Source:
        """The rows for the engine."""
        with self.faults_named():
            return self.table.source()

    def decompose(self, request: Request) -> tuple[Decomposition, float]:
        """The engine's arrays, and the effective number of rows: fewer if they are weighted."""
        with self.faults_named():
            if self.table.is_weighted:
                return decompose_weighted(self.source, request)
            found = decompose(self.source, request)
        return found, found.height

    def in_memory(self, purpose: str) -> Table:
        """The table, or an error if it is Dask's."""
        if not isinstance(self.table, Table):
            raise TypeError(f"{purpose} needs the table in memory: call compute() on it first")
        return self.table

    def finite_values(self, purpose: str) -> Floats:
        """All the cells, only to be read; or an error that names the first that is no number."""
        table = self.in_memory(purpose)
        self.require_finite()
        return table.read()

    def require_finite(self) -> None:
        if self.table.first_bad_cell():
            raise ValueError(self._bad_cell_message())

    @contextmanager
    def faults_named(self) -> Iterator[None]:
        """Turn the engine's complaints into errors that name the cell or the columns."""
        try:
            yield
        except NotFiniteError:
            raise ValueError(self._bad_cell_message()) from None
        except ConstantColumnsError as error:
            names = listed(self.variables.index[error.positions])
            fault = f"{self.wording.constant}: nothing varies in column {names}"
            instead = (", or use ", self.wording.unscaled) if self.wording.unscaled else ()
            raise ValueError(Message(f"{fault}. Leave it out", *instead)) from None

    def _bad_cell_message(self) -> str:
        cell = self.table.first_bad_cell()
        if cell is None:
            return "the values are too large to centre and scale: divide the table by a constant"
        place = f"row {cell.row}, column {self.variables.place(cell.column)}"
        fault = f"{self.wording.not_finite}: {place} is"
        if np.isnan(cell.value):
            return Message(f"{fault} missing. ", Remedy("missing", self.wording.if_missing))
        return f"{fault} {cell.value}. Correct it, or leave its row out"

    def matrix_kind(self) -> Literal["correlation", "covariance"] | None:
        """What the table looks like, if that is a matrix and not observations."""
        table = self.table
        if not isinstance(table, Table) or not table.cells.height == table.cells.width > 1:
            return None
        corner = table.cells.head(2)
        if not np.isclose(corner[0, 1], corner[1, 0], atol=0):
            return None
        values = table.read()
        if not np.isfinite(values).all() or np.diagonal(values).min() <= 0 or not np.ptp(values):
            return None
        spread = np.sqrt(np.diagonal(values))
        correlations = values / spread / spread[:, None]
        if not np.allclose(correlations, correlations.T) or np.abs(correlations).max() > 1 + 1e-6:
            return None
        return "correlation" if np.allclose(spread, 1) else "covariance"

    def warn_if_covariances(self) -> None:
        """Say so if the table looks like a covariance matrix passed as observations."""
        if kind := self.matrix_kind():
            warn(
                Message(
                    f"x looks like a {kind} matrix, but its rows are being analysed as "
                    f"observations. For the components of the {kind}s, use ",
                    Remedy("covmat", Message("princomp(covmat=x)")),
                )
            )


def dataset(
    x: Any,
    data: Any = None,
    *,
    subset: Any = None,
    na_action: NaAction | None = None,
    weights: Any = None,
    wording: Wording = Wording(),  # noqa: B008
    has_response: bool = False,
    choose: Chooser = every_column,
) -> Dataset:
    """Compute a formula's terms, choose the rows, drop incomplete ones, and find their weights.

    A formula's response, if it is to have one, is the table's last variable.
    """
    if na_action is not None:
        choice(na_action, "na_action", get_args(NaAction))
    table, design = _variables(x, data, has_response, choose)
    if not len(table.variables):
        raise ValueError("a dimension is zero: the table has no columns")
    if subset is not None:
        if not isinstance(table, Table):
            raise TypeError("subset is not available for Dask data: pass x[mask] instead")
        table = table.take(subset_positions(table.rows, subset))
    chosen = table
    if na_action == "fail":
        wording = wording._replace(not_finite="missing values in object")
    elif na_action or design:
        table = table.complete(exclude=na_action == "exclude")
    if table.dropped and na_action is None:
        _warn_of_dropped(table.dropped.labels)

    found = Dataset(table if weights is None else _weighted(table, weights), design, wording)
    if isinstance(found.source, Rows) and not found.source.height:
        cause = "the table has no rows" if subset is None else "subset chooses no rows"
        raise ValueError(f"a dimension is zero: {_why_empty(chosen) if table.dropped else cause}")
    return found


def any_table(data: Any, argument: str = "x", choose: Chooser = every_column) -> Table | LazyTable:
    """The data as a table, here or on a cluster."""
    return (lazy_table if is_dask(data) else as_table)(data, argument, choose)


def formula_frame(data: Any, argument: str) -> pd.DataFrame:
    """The frame in which a formula's names are looked up."""
    if is_dask(data):
        raise TypeError(
            "formulas are not available for Dask data: choose or compute the columns with Dask"
        )
    return as_frame(data, argument)


def _variables(
    x: Any, data: Any, has_response: bool, choose: Chooser
) -> tuple[Table | LazyTable, Design | None]:
    if not (isinstance(x, str) and ("~" in x or data is not None)):
        if data is not None:
            raise TypeError(
                "the second argument, data, goes with a formula such as '~ a + b'. Give options "
                "by name, as in scale=True"
            )
        return any_table(x, "x", choose), None
    if data is None:
        raise TypeError(f"a formula needs its table too, as in prcomp({x!r}, data)")
    frame = formula_frame(data, "data")
    design, terms = (build_regression if has_response else build_design)(x, frame)
    return replace(as_table(terms, "data", choose), rows=rows_of(data, frame)), design


def _weighted(table: Table | LazyTable, weights: Any) -> Table | LazyTable:
    if isinstance(table, LazyTable):
        return table.weighted(weights)
    checked = row_weights(weights, table.rows)
    if not len(checked.values):
        return table
    require_some_weight(checked.largest, table.rows.place(0))
    return table if checked.smallest == checked.largest else replace(table, weights=checked)


def _warn_of_dropped(labels: pd.Index) -> None:
    some = listed(labels[:6]) + (", ..." if len(labels) > 6 else "")
    omitted = f"{counted(len(labels), 'row')} with missing values omitted: {some}"
    warn(Message(f"{omitted}. Pass ", _OMIT, " to do this silently"))


def _why_empty(table: Table | LazyTable) -> str:
    if isinstance(table, Table) and (is_empty := np.isnan(table.read()).all(axis=0)).any():
        names = listed(table.variables.index[np.flatnonzero(is_empty)])
        return f"every row has a missing value. Leave out column {names}, which has no values"
    return "every row has a missing value"
