"""The variables along the x axis of a curve: by wavelength, by date, or in the table's order."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from prcomp_py.data.labels import Labels
from prcomp_py.plots.canvas import round_ticks
from prcomp_py.plots.style import MOST_TICK_NAMES, PALE, as_typed, folded

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A number with text around it, as in "X400" or "400 nm". Only a bare one can be negative.
_NUMBERED = re.compile(r"(\D*?)((?:^-)?\d+(?:\.\d+)?)(\D*(?:-1)?)")


class VariableAxis:
    """Where the variables lie. A curve is ``values[order]`` over ``across``."""

    def __init__(self, variables: Labels) -> None:
        places, unit = _numbered_places(variables)
        self._is_numbered = places is not None
        places = np.arange(len(variables)) if places is None else places
        self.order = np.argsort(places, kind="stable")
        self.across = places[self.order]
        self.title = unit if variables.index.name is None else str(variables.index.name)

    def mark(self, ax: Axes, names: list[str], margin: float = 0) -> None:
        """Once the curves are drawn, add the ticks and the line at zero."""
        from matplotlib.dates import ConciseDateFormatter as Dates

        ax.axhline(0, color=PALE, linewidth=0.7, zorder=0.6)
        ax.margins(x=margin)
        if not self._is_numbered:
            ticks = self.across[:: math.ceil(len(self.across) / MOST_TICK_NAMES)]
            names = [folded(names[at]) for at in ticks]
            ax.set_xticks(
                ticks, names, rotation=40, ha="right", rotation_mode="anchor", **as_typed(names)
            )
        elif self.across.dtype.kind == "M":
            dates = Dates(ax.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
            ax.xaxis.set_major_formatter(dates)
        else:
            round_ticks(ax.xaxis, integer=bool((self.across % 1 == 0).all()))
        if (np.diff(self.order) < 0).all():  # Wavenumbers are given from high to low, and read so.
            ax.xaxis.set_inverted(True)
        round_ticks(ax.yaxis)


def _numbered_places(variables: Labels) -> tuple[np.ndarray[Any, Any] | None, str]:
    """The dates or numbers that the variables are named by, if they all are, and their unit."""
    index = variables.index
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if isinstance(index, pd.DatetimeIndex):
        return index.tz_localize(None).to_numpy(), ""
    if index.dtype.kind in "iuf":
        return variables.in_r().to_numpy(np.float64), ""
    found = [match for name in variables.texts() if (match := _NUMBERED.fullmatch(name))]
    if len(found) < len(index) or len({(match[1], match[3]) for match in found}) > 1:
        return None, ""
    return np.array([float(match[2]) for match in found]), found[0][3].strip(" _.")
