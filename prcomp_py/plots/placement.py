"""Finding a free place for each label. Lengths are in points, from the box's lower left corner."""

import numpy as np

from prcomp_py.arrays import Floats, Mask

#: A label farther than this from its anchor needs a line to it.
NEAR = 6.5

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_GAPS = np.array([3.5, 6, 10, 14, 19, 25, 32, 41, 52, 66, 84, 110])
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_GAPS), 1))
_STEPS = _DIRECTIONS * np.repeat(_GAPS, len(_ANGLES))[:, None]
# Where a label's middle goes, in half sizes, so that its edge or corner touches the step's end.
_SIDES = np.clip(2 * _DIRECTIONS, -1, 1)
_EDGE = 2.0
_CLEARANCE = np.array([4.5, 0.5])
_SWEEPS = 3

# Costs, as the extra distance from its anchor that a label would go to avoid each fault.
_COVERED_POINT = 60.0
_POINT_NEARBY = 9.0
_COVERED_LINE = 3.0
_LEADER = 3.0
_CROSSING = 25.0
_TURN = 10.0


def inside(middles: Floats, sizes: Floats, box: Floats) -> Floats:
    """Labels' middles, moved just enough to keep the labels in the box."""
    margin = np.minimum(sizes / 2 + _EDGE, box / 2)
    return np.clip(middles, margin, box - margin)


def nearest_edge(anchors: Floats, middles: Floats, sizes: Floats) -> Floats:
    """The point of each label that is closest to its anchor."""
    return np.clip(anchors, middles - sizes / 2, middles + sizes / 2)


class Obstacles:
    """Points binned on a grid, so that counting them under a label is quick however many."""

    def __init__(self, points: Floats, box: Floats) -> None:
        self._shape = np.ceil(box).astype(int) + 1
        cells = points[((points >= 0) & (points <= box)).all(axis=1)].astype(int) + 1
        taken = np.zeros(self._shape + 1, dtype=np.int32)
        taken[cells[:, 0], cells[:, 1]] = 1
        self._totals = taken.cumsum(axis=0).cumsum(axis=1)

    def under(self, middles: Floats, half: Floats) -> Floats:
        """The number of taken cells in each rectangle."""
        left, bottom = np.clip(np.rint(middles - half), 0, self._shape).astype(int).T
        right, top = np.clip(np.rint(middles + half), 0, self._shape).astype(int).T
        totals = self._totals
        taken = totals[right, top] - totals[left, top] - totals[right, bottom]
        return np.asarray(taken + totals[left, bottom], dtype=np.float64)


def place(
    anchors: Floats, sizes: Floats, headings: Floats, box: Floats, points: Floats, lines: Floats
) -> Floats:
    """Middles for labels such that no two overlap; NaN for any that has no room.

    Each label, first come first served, takes the cheapest free place on rings around its anchor,
    and then may move again once it knows its neighbours' places. A heading is the unit vector of
    the side that a label prefers, or zero. ``lines`` are points sampled along lines.
    """
    markers, strokes = Obstacles(points, box), Obstacles(lines, box)
    options = []
    for anchor, size, heading in zip(anchors, sizes, headings, strict=True):
        half = size / 2
        spots = inside(anchor + _STEPS + _SIDES * half, size, box)
        gaps = np.hypot(*(nearest_edge(anchor, spots, size) - anchor).T)
        # A label close to another point would be read as that point's.
        strangers = sum(
            np.clip(markers.under(spots, half + reach) - _within(anchor, spots, half + reach), 0, 2)
            for reach in (4, NEAR)
        )
        costs = (
            gaps
            + _LEADER * (gaps > NEAR)
            + _COVERED_POINT * ((gaps < 2) + np.minimum(markers.under(spots, half + 2), 3))
            + _POINT_NEARBY * strangers
            + _COVERED_LINE * np.minimum(strokes.under(spots, half + 1), 40)
            - _TURN * _DIRECTIONS @ heading
            + np.abs(_DIRECTIONS.prod(axis=1))  # Straight beside or above reads best.
        )
        options.append((spots, costs.round(6)))  # So that rounding error never breaks a tie.

    middles = np.full_like(anchors, np.nan)
    for _ in range(_SWEEPS):
        before = middles.copy()
        for label, (spots, costs) in enumerate(options):
            middles[label] = np.nan
            placed = ~np.isnan(middles[:, 0])
            others = anchors[placed], middles[placed], sizes[placed]
            middles[label] = _best(anchors[label], sizes[label], spots, costs, *others)
        if np.array_equal(before, middles, equal_nan=True):
            break
    return middles


def _best(
    anchor: Floats,
    size: Floats,
    spots: Floats,
    costs: Floats,
    anchors: Floats,
    middles: Floats,
    sizes: Floats,
) -> Floats:
    """The cheapest of one label's spots that is clear of the labels already placed."""
    blocked = _within(spots[:, None], middles, (size + sizes) / 2 + _CLEARANCE).any(axis=1)
    free = np.flatnonzero(~blocked)
    if not free.size:
        return np.full(2, np.nan)
    shortlist = free[np.argsort(costs[free], kind="stable")[:24]]
    spots = spots[shortlist]
    own_line = _along(anchor, nearest_edge(anchor, spots, size))
    other_lines = _along(anchors, nearest_edge(anchors, middles, sizes))
    crossings = _within(own_line[:, :, None], middles, sizes / 2).any(axis=0).sum(axis=1)
    crossings += _within(other_lines[:, None], spots[:, None], size / 2).any(axis=0).sum(axis=1)
    best: Floats = spots[np.argmin(costs[shortlist] + _CROSSING * crossings)]
    return best


def _along(starts: Floats, ends: Floats) -> Floats:
    """A few points on each segment, along a new first axis."""
    return starts + np.linspace(0.1, 0.9, 6)[:, None, None] * (ends - starts)


def _within(points: Floats, middles: Floats, half: Floats) -> Mask:
    across = np.abs(points[..., 0] - middles[..., 0]) < half[..., 0]
    return across & (np.abs(points[..., 1] - middles[..., 1]) < half[..., 1])
