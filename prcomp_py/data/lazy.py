"""Dask arrays and frames: each partition is an ordinary table, handled on a worker.

After a shuffle, Dask may order a partition's rows differently on every pass. So whatever belongs
to a row, be it a weight, a score or a residual, travels in the same partition as that row.
"""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd

from prcomp_py.arrays import Floats
from prcomp_py.data.convert import Chooser, as_table, every_column, is_dask
from prcomp_py.data.labels import (
    ABSENT,
    Dropped,
    Labels,
    counts,
    labelled,
    look_up,
    require_distinct,
)
from prcomp_py.data.numeric import REAL_KINDS
from prcomp_py.data.table import BadCell, Scores, Table, without_excluded
from prcomp_py.data.vectors import aligned, require_some_weight, row_weights
from prcomp_py.engine.decompose import fewest_tall_rows
from prcomp_py.engine.memory import require_memory
from prcomp_py.engine.project import Projection
from prcomp_py.engine.rows import Rows, Source, merge_in_pairs
from prcomp_py.engine.storage import ArrayRows
from prcomp_py.engine.threads import on_this_thread
from prcomp_py.engine.weights import WeightedRows, Weights
from prcomp_py.errors import listed
from prcomp_py.extras import require
from prcomp_py.progress import compute_with_progress

Result = TypeVar("Result")

#: In pandas 2.2, threads that first look labels up in one index at once can corrupt it.
_LOOKING_UP = threading.Lock()
_SHUFFLES = re.compile("diskshuffle|shuffle-barrier|p2p|hash.?join")
_WEIGHT, _RESIDUAL = "prcomp_py weight", "prcomp_py residual"


def lazy_table(data: Any, argument: str = "x", choose: Chooser = every_column) -> "LazyTable":
    """Wrap a Dask collection, after checking all that can be checked without computing it."""
    frames = require("dask.dataframe", "dask")
    data = data.to_frame() if isinstance(data, frames.Series) else data
    if isinstance(data, frames.DataFrame):
        columns = data.columns[choose(Labels.of(data.columns, "variable"))]
        require_distinct(columns, f"'{argument}'")
        data = data if columns.equals(data.columns) else data[list(columns)]
        if any(dtype.kind not in REAL_KINDS for dtype in data.dtypes):
            as_table(data.partitions[0].compute(), argument)
        return LazyTable(data, _Reader(Labels.of(columns, "variable")))
    data = data[:, None] if data.ndim == 1 else data
    if np.isnan(data.shape).any():
        # Otherwise the rows' numbers would start again in each block.
        data = data.copy().compute_chunk_sizes()
    variables = as_table(np.zeros((1, *data.shape[1:]), data.dtype), argument, choose).variables
    data = data if variables.kept is None else data[:, variables.kept]
    if data.numblocks[1] > 1:
        data = data.rechunk({0: "auto", 1: -1})
    return LazyTable(data, _Reader(variables, height=data.shape[0]))


@dataclass(frozen=True, eq=False)
class _Reader:
    """How a worker makes a table of its partition."""

    variables: Labels
    #: An array's number of rows; ``None`` for a frame.
    height: int | None = None
    #: ``None`` keeps rows with missing values. Otherwise, whether scores keep their places.
    exclude: bool | None = None
    #: Whether each partition has the weights as its last column.
    is_weighted: bool = False

    def table(self, partition: Any, start: int = 0) -> Table:
        """``start`` is the number of a block's first row in its array."""
        weights: Any = None
        if isinstance(partition, pd.DataFrame):
            if self.is_weighted:
                weights, partition = partition[_WEIGHT], partition.drop(columns=_WEIGHT)
            table = as_table(partition, "x", self._by_name)
        else:
            if self.is_weighted:
                weights, partition = partition[:, -1], partition[:, :-1]
            table = as_table(partition)
            rows = pd.RangeIndex(start, start + len(partition))
            whole = pd.RangeIndex(self.height or 0)
            table = replace(table, rows=Labels(rows, whole, kept=rows.to_numpy()))
        if self.exclude is not None:
            table = table.complete(self.exclude)
        if weights is None:
            return table
        weights = np.asarray(weights)
        weights = np.delete(weights, table.dropped.positions) if table.dropped else weights
        return replace(table, weights=row_weights(weights, _anew(table.rows)))

    def _by_name(self, offered: Labels) -> Any:
        if absent := [name for name in self.variables.index if name not in offered.index]:
            raise ValueError(f"a partition of the Dask frame lacks column {listed(absent)}")
        return self.variables.places_in(offered, "a partition")


def _anew(rows: Labels) -> Labels:
    """The rows in use, as if they were the whole table."""
    return replace(rows, given=rows.index, kept=None)


@dataclass(frozen=True, eq=False)
class LazyTable:
    """A Dask frame, or a Dask array whose chunks are whole rows. It answers as ``Table`` does."""

    data: Any
    reader: _Reader
    dropped: Dropped | None = None

    @property
    def variables(self) -> Labels:
        return self.reader.variables

    @property
    def is_weighted(self) -> bool:
        return self.reader.is_weighted

    @cached_property
    def _partitions(self) -> list[tuple[Any, int]]:
        if self.reader.height is None:
            return [(partition, 0) for partition in self.data.to_delayed()]
        starts = np.cumsum([0, *self.data.chunks[0][:-1]]).tolist()
        return list(zip(np.ravel(self.data.to_delayed()), starts, strict=True))

    def each(self, work: Callable[[Table], Any], among: slice = slice(None)) -> list[Any]:
        """Delayed results of ``work`` on each partition."""
        task = require("dask", "dask").delayed(partial(_on_partition, work, self.reader))
        return [task(*partition) for partition in self._partitions[among]]

    def source(self) -> Source:
        """The partitions if they are tall; otherwise the rows, no larger than their rotation."""
        source = _Partitions(self)
        tall = fewest_tall_rows(source.width)
        require_memory(
            2 * min(self.reader.height or 0, tall) * source.width,
            f"an exact fit of {source.width:,} columns",
            "use prcomp_irlba for the leading components",
        )
        if len(head := source.head(tall)) == tall:
            return source
        if not self.is_weighted:
            return ArrayRows(head)
        cells, parts, starts = zip(*compute_with_progress(self.each(_weighted_cells)), strict=True)
        weights = Weights.of(np.concatenate(parts))
        if first_row := next(filter(None, starts), None):
            require_some_weight(weights.largest, first_row)
        return WeightedRows(ArrayRows(np.vstack(cells)), weights)

    def first_bad_cell(self) -> BadCell | None:
        return next(filter(None, compute_with_progress(self.each(Table.first_bad_cell))), None)

    def complete(self, exclude: bool) -> "LazyTable":
        labels, positions, rows_before = [], [], 0
        for height, dropped in compute_with_progress(self.each(_height_and_dropped)):
            if dropped:
                labels.append(dropped.labels)
                positions.append(dropped.positions + rows_before)
            rows_before += height
        if not labels:
            return self
        index, is_array = labels[0].append(labels[1:]), self.reader.height is not None
        everywhere = Dropped(index, np.concatenate(positions), exclude, is_array)
        return LazyTable(self.data, replace(self.reader, exclude=exclude), everywhere)

    def weighted(self, weights: Any) -> "LazyTable":
        """With the weights as a last column of each partition."""
        is_frame = self.reader.height is None
        data = self._frame_with(weights) if is_frame else self._array_with(weights)
        return LazyTable(data, replace(self.reader, is_weighted=True), self.dropped)

    def _array_with(self, weights: Any) -> Any:
        arrays, chunks = require("dask.array", "dask"), self.data.chunks[:1]
        if is_dask(weights) and getattr(weights, "shape", None) == (self.reader.height,):
            column = weights.rechunk(chunks)
        else:
            rows = _array_rows(self.data, self.reader.height or 0, self.dropped)
            values = np.zeros(len(rows.given))
            values[rows.index if self.dropped else ...] = row_weights(weights, rows).values
            # Without a name to find, Dask doesn't hash the values.
            column = arrays.from_array(values, chunks, name=False)
        shape = (*chunks, (len(self.variables) + 1,))
        return arrays.map_blocks(_joined, self.data, column[:, None], chunks=shape, dtype=float)

    def _frame_with(self, weights: Any) -> Any:
        if is_dask(weights) and hasattr(weights, "divisions"):
            return self.data.assign(
                **{_WEIGHT: weights.squeeze(axis=1) if weights.ndim > 1 else weights}
            )
        rows = _frame_rows(self.data, self.data.index.compute())
        if not rows.index.is_unique:
            raise ValueError(
                "the Dask frame's row labels repeat, so they can't find their weights: pass the "
                "weights as a column of the same Dask frame, as in weights=frame['w']"
            )
        if self.dropped:
            rows = rows.take(np.flatnonzero(look_up(rows.index, self.dropped.labels) == ABSENT))
        series = aligned(weights, rows, "weights").set_axis(rows.index)
        empty = self.data.head(0, compute=False).dtypes.to_dict() | {_WEIGHT: series.dtype}
        return self.data.map_partitions(partial(_with_weights, series), meta=empty)

    def place(self, projection: Projection, names: pd.Index, _: object = None) -> "LazyScores":
        everything = names.append(pd.Index([_RESIDUAL, *[_WEIGHT] * self.is_weighted]))
        frame = self._frame(partial(_placed, projection, everything), everything)
        return LazyScores(frame, names, self.reader.height, self.dropped)

    def predict(self, projection: Projection, names: pd.Index) -> Any:
        return self._frame(partial(_predicted, projection, names), names)

    def _frame(self, work: Callable[[Table], pd.DataFrame], columns: pd.Index) -> Any:
        """A Dask frame of floats, with a partition for each of these."""
        frames, types = require("dask.dataframe", "dask"), dict.fromkeys(columns, np.float64)
        if self.reader.height is None:
            return self.data.map_partitions(partial(_on_partition, work, self.reader), meta=types)
        blocks = frames.from_dask_array(self.data)
        return blocks.map_partitions(partial(_on_block, work, self.reader), meta=types)


@dataclass(eq=False)
class _Partitions(Source):
    """A lazy table as the engine sees it."""

    table: LazyTable
    changes: tuple[Callable[[Rows], Rows], ...] = ()

    def __post_init__(self) -> None:
        self.width = len(self.table.variables)
        self._head = np.empty((0, self.width))

    def mapped(self, change: Callable[[Rows], Rows]) -> Source:
        return _Partitions(self.table, (*self.changes, change))

    def head(self, count: int) -> Floats:
        if len(self._head) < count:
            # Partitions may be tiny or empty, so ever more of them are tried.
            pieces, among, missing = [], slice(0, 1), count
            while missing > 0 and (
                tasks := self.table.each(partial(_top, self.changes, missing), among)
            ):
                pieces += compute_with_progress(tasks)
                among, missing = (
                    slice(among.stop, 2 * among.stop + 1),
                    count - sum(map(len, pieces)),
                )
            self._head = np.vstack(pieces)[:count]
        return self._head[:count]

    def fold(
        self,
        summarise: Callable[[Rows, slice], Result],
        merge: Callable[[Result, Result], Result],
    ) -> Result:
        delayed = require("dask", "dask").delayed
        summaries = self.table.each(partial(_fold, self.changes, summarise, merge))
        total: Result = compute_with_progress(
            [merge_in_pairs(summaries, delayed(partial(_merge_quietly, merge)))]
        )[0]
        return total


@dataclass(frozen=True, eq=False)
class LazyScores:
    """Scores that stay on the workers until they are wanted. It answers as ``Scores`` does."""

    #: The scores, then the residuals and any weights.
    frame: Any
    names: pd.Index
    #: An array's number of rows; ``None`` for a frame.
    height: int | None
    dropped: Dropped | None

    def field(self) -> Any:
        return self.frame[list(self.names)]

    def flipped(self, signs: Floats) -> Self:
        factors = np.append(signs, np.ones(len(self.frame.columns) - len(signs)))
        return replace(self, frame=self.frame.map_partitions(pd.DataFrame.mul, factors))

    def computed(self) -> Scores:
        frame = without_excluded(self.frame.compute())
        if self.height is None:
            rows = _frame_rows(self.frame, frame.index).among(self.dropped)
        else:
            rows = _array_rows(self.frame, self.height, None)
            if self.dropped:
                rows = replace(rows.take(frame.index.to_numpy()), dropped=self.dropped)
        table = labelled(frame.iloc[:, : len(self.names)].to_numpy(), rows.index, self.names)
        weights = (frame[_WEIGHT] / frame[_WEIGHT].max()).to_numpy() if _WEIGHT in frame else None
        return Scores(table, rows, frame[_RESIDUAL].to_numpy(), weights)


def _frame_rows(data: Any, index: pd.Index) -> Labels:
    """A Dask frame's rows, whose positions count only if every pass is sure to give the same."""
    if data.known_divisions and index.is_monotonic_increasing and index.is_unique:
        return Labels.of(index)
    if _is_shuffled(data):
        # Rows that were numbered after the shuffle get other numbers on the next pass.
        return replace(Labels.of(len(index) if counts(index) else index), has_order=False)
    # Rows that are read from files are numbered in order within each partition.
    descents = np.count_nonzero(np.diff(pd.factorize(index, sort=True)[0]) < 0)
    return replace(Labels.of(index), has_order=descents < data.npartitions)


def _array_rows(data: Any, height: int, dropped: Dropped | None) -> Labels:
    rows = replace(Labels.of(height), has_order=not _is_shuffled(data))
    return rows.take(np.delete(np.arange(height), dropped.positions)) if dropped else rows


def _is_shuffled(data: Any) -> bool:
    """Whether the graph has a shuffle that keeps rows in the order in which they arrive."""
    key_split = require("dask.utils", "dask").key_split
    return any(map(_SHUFFLES.search, set(map(key_split, data.__dask_graph__()))))


def _on_partition(
    work: Callable[[Table], Result], reader: _Reader, partition: Any, start: int = 0
) -> Result:
    with on_this_thread():
        return work(reader.table(partition, start))


def _on_block(work: Callable[[Table], Result], reader: _Reader, block: pd.DataFrame) -> Result:
    return _on_partition(work, reader, block.to_numpy(), block.index[0] if len(block) else 0)


def _changed(changes: Sequence[Callable[[Rows], Rows]], table: Table) -> Rows:
    rows = table.source()
    for change in changes:
        rows = change(rows)
    return rows


def _top(changes: Sequence[Callable[[Rows], Rows]], count: int, table: Table) -> Floats:
    return _changed(changes, table).head(count).copy()


def _fold(
    changes: Sequence[Callable[[Rows], Rows]],
    summarise: Callable[[Rows, slice], Result],
    merge: Callable[[Result, Result], Result],
    table: Table,
) -> Result:
    return _changed(changes, table).fold(summarise, merge)


def _merge_quietly(merge: Callable[[Result, Result], Result], *pair: Result) -> Result:
    with np.errstate(all="ignore"):
        return merge(*pair)


def _height_and_dropped(table: Table) -> tuple[int, Dropped | None]:
    return table.cells.height, table.complete(exclude=False).dropped


def _with_weights(weights: "pd.Series[Any]", partition: pd.DataFrame) -> pd.DataFrame:
    with _LOOKING_UP:
        own = weights.reindex(partition.index)
    return partition.assign(**{_WEIGHT: own})


def _joined(block: Any, weights: Any) -> Floats:
    """Column by column, so that the weights lie together."""
    joined = np.empty((len(block), block.shape[1] + 1), order="F")
    joined[:, :-1], joined[:, -1:] = as_table(block).read(), as_table(weights).read()
    return joined


def _weighted_cells(table: Table) -> tuple[Floats, Floats, str | None]:
    """The rows of positive weight, their weights, and the name of the partition's first row."""
    assert table.weights is not None
    rows = np.flatnonzero(table.weights.values)
    first_row = table.rows.place(0) if len(table.rows) else None
    return table.cells.read(rows), table.weights.values[rows], first_row


def _placed(projection: Projection, columns: pd.Index, table: Table) -> pd.DataFrame:
    parts = projection.scores_and_residual(table.cells)
    values = np.column_stack([*parts, *([] if table.weights is None else [table.weights.values])])
    return labelled(*table.rows.padded(values), columns)


def _predicted(projection: Projection, names: pd.Index, table: Table) -> pd.DataFrame:
    return table.predict(projection, names)
