"""Tables as the engine sees them: something that hands out blocks of rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from prcomp_py.arrays import Floats, Positions
from prcomp_py.engine.threads import in_parallel
from prcomp_py.progress import with_progress

Summary = TypeVar("Summary")
Selection: TypeAlias = slice | Positions
#: Gives the chosen cells of one column, with NaN for gaps.
Column: TypeAlias = Callable[[Selection], NDArray[Any]]

#: Small enough to stay in cache, large enough to hide Python's overhead.
BLOCK_CELLS = 2**18
#: Up to here BLAS starts no threads, so a job needn't wait its turn.
SMALL_CELLS = 4096
#: Fewer rows than this starve the matrix product when there are many columns.
_FULL_SPEED_ROWS = 2048
#: Below this share of non-zero cells, a sparse product beats a dense one.
_SPARSE_DENSITY = 0.03


def merge_in_pairs(
    summaries: Iterable[Summary], merge: Callable[[Summary, Summary], Summary]
) -> Summary:
    """Merge in a balanced tree, so that rounding error and memory grow only with its depth."""
    pending: list[Summary] = []
    for position, summary in enumerate(summaries, start=1):
        while position % 2 == 0:
            summary, position = merge(pending.pop(), summary), position // 2
        pending.append(summary)
    total = pending.pop()
    while pending:
        total = merge(pending.pop(), total)
    return total


class Source(ABC):
    """A table that can be summarised piece by piece, here or on a cluster."""

    width: int

    @abstractmethod
    def head(self, count: int) -> Floats:
        """The first ``count`` rows, or all if there are fewer."""

    @abstractmethod
    def fold(
        self,
        summarise: Callable[["Rows", slice], Summary],
        merge: Callable[[Summary, Summary], Summary],
    ) -> Summary:
        """Summarise every block, and merge the summaries in an order that the shape fixes."""


class Rows(Source):
    """A table of known height, of which any rows can be read."""

    height: int
    #: How many cells a block should hold.
    block_cells = BLOCK_CELLS

    @abstractmethod
    def read(self, rows: Selection, shift: Floats | None = None) -> Floats:
        """The rows less ``shift``, as a new array; without a shift, possibly as a view."""

    def read_for_product(self, rows: Selection, shift: Floats | None) -> Any:
        """As ``read``, in whichever form multiplies fastest."""
        return self.read(rows, shift)

    def read_columns(self, columns: slice) -> Floats:
        """Whole columns, possibly as a view."""
        return self.read(slice(None))[:, columns]

    def head(self, count: int) -> Floats:
        return self.read(slice(count))

    def blocks(self) -> list[slice]:
        """Blocks of nearly equal height, at least one."""
        most = max(self.block_cells // self.width, min(2 * self.width, _FULL_SPEED_ROWS), 1)
        count = max(1, -(-self.height // most))
        count += count % 2 if count > 1 else 0
        edges = [self.height * number // count for number in range(count + 1)]
        return list(map(slice, edges, edges[1:]))

    def fold(
        self,
        summarise: Callable[["Rows", slice], Summary],
        merge: Callable[[Summary, Summary], Summary],
    ) -> Summary:
        def work(block: slice) -> Summary:
            # Non-finite values are looked for afterwards, in the summary.
            with np.errstate(all="ignore"):
                return summarise(self, block)

        blocks = self.blocks()
        if self.height * self.width < SMALL_CELLS and len(blocks) == 1:
            return work(blocks[0])
        with in_parallel(work, blocks) as results, np.errstate(all="ignore"):
            return merge_in_pairs(with_progress(results, len(blocks), "Reading"), merge)

    def each_block(self, work: Callable[[slice], None]) -> None:
        """Call ``work`` on every block, in parallel."""
        self.fold(lambda _, block: work(block), lambda *_: None)


def _shifted(block: NDArray[Any], shift: Floats | None) -> Floats:
    if shift is not None and block.dtype == np.float64:
        return np.subtract(block, shift)
    if block.dtype == np.float64 and 8 in block.strides and min(block.strides) > 0:
        return block
    # BLAS takes neither other types nor steps along both axes.
    floats = block.astype(np.float64)
    return floats if shift is None else np.subtract(floats, shift, out=floats)


class ArrayRows(Rows):
    """A two-dimensional array of any real type, in memory or mapped from a file."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        self.height, self.width = array.shape

    def read(self, rows: Selection, shift: Floats | None = None) -> Floats:
        return _shifted(self.array[rows], shift)

    def read_columns(self, columns: slice) -> Floats:
        return _shifted(self.array[:, columns], None)


class ColumnRows(Rows):
    """Columns that are stored apart, as in most data frames."""

    def __init__(self, columns: Sequence[Column], height: int) -> None:
        self.columns = columns
        self.height, self.width = height, len(columns)

    def read(self, rows: Selection, shift: Floats | None = None) -> Floats:
        block = np.array([column(rows) for column in self.columns], dtype=np.float64).T
        return block if shift is None else np.subtract(block, shift, out=block)

    def read_columns(self, columns: slice) -> Floats:
        return ColumnRows(self.columns[columns], self.height).read(slice(None))


class SparseRows(Rows):
    """A SciPy sparse matrix, compressed along its longer side."""

    def __init__(self, matrix: Any) -> None:
        self.height, self.width = matrix.shape
        self.matrix = matrix.tocsr() if self.height >= self.width else matrix.tocsc()

    def read(self, rows: Selection, shift: Floats | None = None) -> Floats:
        return _shifted(self.matrix[rows].toarray(), shift)

    def read_for_product(self, rows: Selection, shift: Floats | None) -> Any:
        if shift is None and self.matrix.nnz < _SPARSE_DENSITY * self.height * self.width:
            return self.matrix[rows].astype(np.float64)
        return self.read(rows, shift)

    def read_columns(self, columns: slice) -> Floats:
        return _shifted(self.matrix[:, columns].toarray(), None)


class ChosenRows(Rows):
    """Some rows of another table, without a copy of them."""

    def __init__(self, whole: Rows, positions: Positions) -> None:
        self.whole, self.positions = whole, positions
        self.height, self.width = len(positions), whole.width
        self.block_cells = whole.block_cells

    def read(self, rows: Selection, shift: Floats | None = None) -> Floats:
        return self.whole.read(self.positions[rows], shift)

    def read_columns(self, columns: slice) -> Floats:
        return self.whole.read_columns(columns)[self.positions]
