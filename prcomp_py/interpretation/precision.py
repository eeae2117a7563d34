"""Telling a component with variance from one that only holds rounding error."""

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.components import Components


def rounding_level(components: Components) -> float:
    """The size of a score that the rounding of the data, or of the fit, could explain."""
    offset = float(np.abs(np.nan_to_num(components.center / components.scale)).max())
    return 1e-13 * components.total_sdev + 1e-15 * offset


def standard_scores(components: Components, kept: int) -> Floats:
    """The first scores, each divided by its standard deviation."""
    sdev = components.sdev[:kept]
    real = int((sdev > rounding_level(components)).sum())
    if real < kept:
        raise ValueError(
            f"{components.names[real]} has no variance, since the data have rank {real}: "
            "use fewer components"
        )
    scores: Floats = components.require_scores().to_numpy()[:, :kept]
    return scores / sdev
