"""One reusable block of memory for each thread: fresh pages cost more than a block's arithmetic."""

import threading

import numpy as np

from prcomp_py.arrays import Floats

#: Larger requests are met with new memory, so that little stays allocated between fits.
_MOST_CELLS = 2**19

_own = threading.local()


def scratch(shape: tuple[int, ...]) -> Floats:
    """An uninitialised array, good until this thread asks for another."""
    size = shape[0] * shape[1]
    if size > _MOST_CELLS:
        return np.empty(shape)
    if not hasattr(_own, "cells"):
        _own.cells = np.empty(_MOST_CELLS)
    cells: Floats = _own.cells
    return cells[:size].reshape(shape)


def kept(block: Floats) -> Floats:
    """The block itself, or a copy if it is scratch."""
    is_scratch = block.base is not None and block.base is getattr(_own, "cells", None)
    return block.copy(order="K") if is_scratch else block
