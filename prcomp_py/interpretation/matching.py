"""Lining up a user's further columns, groups or labels with the rows of a fit."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from prcomp_py.arrays import Positions
from prcomp_py.components import Components
from prcomp_py.errors import counted, listed
from prcomp_py.inputs.labels import counts_from_zero, is_automatic


class Target(NamedTuple):
    """The rows, or variables, that each need a value."""

    labels: pd.Index
    noun: str = "row"
    #: Whether they came from an array, so that their labels can match nobody else's.
    is_bare: bool = False
    #: Whether some were left out of a table, and the labels are the places of the rest in it.
    are_places: bool = False
    #: Where rows with gaps stood among them, before they were dropped.
    dropped: Positions | None = None

    def places_in(self, offered: pd.Index, name: str, is_labelled: bool) -> Positions | slice:
        """Where each one's value is: by label if both sides have labels, or else by position."""
        labels, noun = self.labels, self.noun
        is_as_long = len(offered) == len(labels)
        if offered.equals(labels):
            return slice(None)
        if self.dropped is not None and len(offered) == len(labels) + len(self.dropped):
            remaining = np.delete(np.arange(len(offered)), self.dropped)
            if not is_labelled or offered[remaining].equals(labels):
                return remaining
        if self.is_bare or not is_labelled:
            if is_as_long:
                return slice(None)
            if self.are_places and len(offered) > labels.max():
                return labels.to_numpy()
            raise ValueError(
                f"{name} has {counted(len(offered), 'value')}, but there are "
                f"{counted(len(labels), noun)}: give one for each. A pandas Series or DataFrame "
                f"is matched to labelled {noun}s by label, even after some were dropped"
            )
        absent = labels[~labels.isin(offered)]
        if absent.empty and offered.is_unique:
            return offered.get_indexer(labels)
        # Automatic labels on either side only count the positions.
        if is_as_long and (is_automatic(labels) or is_automatic(offered)):
            return slice(None)
        problem = "has repeated labels" if absent.empty else f"lacks {listed(absent)}"
        raise ValueError(
            f"{name} is matched to the fit's {noun}s by label, but it {problem}: give it those "
            f"{noun}s' labels, or pass one value for each without labels"
        )


def fitted_rows(components: Components) -> Target:
    """The rows that have scores."""
    labels = components.require_scores().index
    is_numbered = components.rows_from_zero
    return Target(
        labels,
        is_bare=is_numbered and counts_from_zero(components.rotation.index),
        are_places=is_numbered and not labels.equals(pd.RangeIndex(len(labels))),
        dropped=components.dropped_positions,
    )
