"""The picture that the loading plot and the correlation circle share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.plots.arrows import ORIGIN, draw_arrows, draw_others, selection_note, strongest
from prcomp_py.plots.colours import Colour, ink

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_variables(
    ax: Axes, tips: Floats, names: list[str], top: int | None, colour: Colour
) -> None:
    """Named arrows for the strongest variables, and by default dots for the rest."""
    from prcomp_py.plots.labels import LabelLayer

    shown = strongest(np.hypot(*tips.T), top)
    layer = LabelLayer(ax, backed=True)
    draw_arrows(ax, ORIGIN, tips[shown], colour, layer)
    if top is None:
        draw_others(ax, tips, shown, colour)
    layer.add(
        [names[at] for at in shown],
        tips[shown],
        ink(),
        tail=ORIGIN,
        fontsize="medium" if len(shown) <= 15 else "small",
        zorder=2.4,  # Under the arrows, which a backing must not hide.
    )
    ax.xaxis.label.set_text(ax.get_xlabel() + selection_note(len(shown), len(names)))
