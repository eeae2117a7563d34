"""Ellipses that hold a given part of a normal cloud."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.plots.colours import Colour

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from prcomp_py.plots.labels import LabelLayer

#: A covariance from fewer rows than this says too little to draw.
FEWEST_ROWS = 4
_ANGLES = np.linspace(0, 2 * np.pi, 721)
UNIT_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def normal_ellipse(points: Floats, level: float) -> Floats:
    """The outline at Mahalanobis distance √(2 F(level; 2, n − 1)) from the points' mean."""
    freedom = len(points) - 1
    # With two degrees of freedom on top, the F quantile has a closed form.
    radius = np.sqrt(freedom * np.expm1(-2 * np.log1p(-level) / freedom))
    middle = points.mean(axis=0)
    _, lengths, directions = np.linalg.svd(points - middle, full_matrices=False)
    outline: Floats = middle + (UNIT_CIRCLE * lengths * radius / np.sqrt(freedom)) @ directions
    return outline


def draw_ellipse(ax: Axes, outline: Floats, colour: Colour, layer: LabelLayer) -> None:
    """A tint under the points, and a line over them."""
    ax.fill(*outline.T, color=colour, alpha=0.08, linewidth=0, zorder=0.5)
    ax.plot(*outline.T, color=colour, linewidth=1.1, zorder=2)
    layer.avoid_outline(outline)
