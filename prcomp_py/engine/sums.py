"""A block's sums and products, in short runs of rows.

BLAS may add a long column in one run, and where rows repeat, every step then errs the same way.
"""

from typing import Any

import numpy as np

from prcomp_py.arrays import Floats

_RUN = 512
_ONES = np.ones((_RUN, 1))
#: BLAS cuts a product of more columns than this into runs by itself.
_NARROW = 48
#: With this few weights a run is small enough for BLAS to multiply without repacking it.
_FEW_WEIGHTS = 1900


def _runs(block: Floats) -> tuple[Floats, Floats]:
    """A stack of whole runs, and the rows that are left."""
    end = len(block) - len(block) % _RUN
    return block[:end].reshape(-1, _RUN, block.shape[1]), block[end:]


def column_totals(block: Any, weights: Floats | None = None) -> Floats:
    """The sum of each column of a dense or sparse block, with its rows weighted or not."""
    if not isinstance(block, np.ndarray):
        return np.asarray((np.ones(block.shape[0]) if weights is None else weights) @ block)
    runs, rest = _runs(block)
    in_runs, in_rest = (_ONES, _ONES[: len(rest)]) if weights is None else _runs(weights[:, None])
    total = np.add.reduce(in_runs.mT @ runs, dtype=np.longdouble) + in_rest.T @ rest
    return np.asarray(total[0], dtype=np.float64)


def cross_product(block: Any) -> Floats:
    """BᵀB for a dense or sparse block."""
    if not isinstance(block, np.ndarray):
        return np.asarray((block.T @ block).toarray())
    if block.shape[1] > _NARROW:
        return np.asarray(block.T @ block)
    runs, rest = _runs(block)
    return np.asarray(np.add.reduce(runs.transpose(0, 2, 1) @ runs) + rest.T @ rest)


def multiply_into(block: Floats, weights: Floats, out: Floats) -> None:
    """Write block · weights to the C-ordered ``out``."""
    if weights.size > _FEW_WEIGHTS or len(block) < 2 * _RUN:
        np.matmul(block, weights, out=out)
        return
    for part, result in zip(_runs(block), _runs(out), strict=True):
        np.matmul(part, weights, out=result)
