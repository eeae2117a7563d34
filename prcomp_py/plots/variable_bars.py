"""One number for each variable, as horizontal bars, so that the names read across."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.plots.arrows import selection_note, strongest
from prcomp_py.plots.canvas import open_frame, picture, round_ticks, set_titles
from prcomp_py.plots.colours import Colour, ink
from prcomp_py.plots.lettering import as_typed, folded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 500
_LINE_INCHES = 0.19


@contextmanager
def variable_bars(
    ax: Axes | None,
    values: Floats,
    names: list[str],
    top: int | None,
    colour: Colour,
    xlab: str,
    main: str | None,
) -> Iterator[Axes]:
    """Bars for the variables that are farthest from zero, highest first."""
    shown = strongest(np.abs(values), top)
    if len(shown) > _MOST_BARS:
        raise ValueError(f"top must be at most {_MOST_BARS} for the bars to be read, not {top}")
    shown = shown[np.argsort(-values[shown], kind="stable")]
    labels = [folded(names[at]) for at in shown]
    lines = 1 + max(label.count("\n") for label in labels)
    height = max(2.0, len(shown) * (lines * _LINE_INCHES + 0.07))

    with picture(ax, 4.6, height) as ax:
        rows = np.arange(len(shown))
        ax.barh(rows, values[shown], height=0.72, color=colour)
        ax.set_yticks(rows, labels, **as_typed(labels))
        ax.set_ylim(len(shown) - 0.4, -0.6)
        ax.axvline(0, color=ink(), linewidth=0.8)
        open_frame(ax)
        ax.spines["left"].set_visible(False)
        ax.tick_params(left=False)
        round_ticks(ax.xaxis)
        set_titles(ax, main, xlab + selection_note(len(shown), len(names)), None)
        yield ax
