"""Whether two fits are the same, allowing for what rounding leaves undecided."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from prcomp_py.arrays import Floats
from prcomp_py.engine.standardise import column_norms, norm

#: The package's promise for each standard deviation, relative to itself.
_RELATIVE = 1e-10
#: Rounding noise, relative to the first standard deviation, and to the centre's size.
_NOISE, _CENTRING_NOISE = 1e-14, 1e-15
#: Components are tied if rounding could turn them into each other by this angle.
_TIED = 1e-4


class Fields(NamedTuple):
    """A fit's numbers, ours or R's."""

    sdev: Floats
    rotation: Floats
    center: Floats | None
    scale: Floats | None
    x: Floats | None
    #: The dropped rows, counted from 1.
    na_action: Floats


@dataclass
class Findings:
    """How R's fit differs from ours. Components are counted from 0."""

    #: The largest absolute difference in each field, once signs and ties are lined up.
    differences: dict[str, float] = field(default_factory=dict)
    #: Differences that rounding does not explain.
    faults: list[str] = field(default_factory=list)
    flipped: list[int] = field(default_factory=list)
    #: Tied groups and null components, which were compared as subspaces.
    tied: list[list[int]] = field(default_factory=list)
    #: Components that are an arbitrary part of a subspace, so that only their sizes compare.
    arbitrary: list[int] = field(default_factory=list)

    def measure(self, name: str, ours: Floats, theirs: Floats, allowed: Floats | float) -> None:
        gaps = np.abs(ours - theirs)
        self.differences[name] = float(np.max(gaps, initial=self.differences.get(name, 0.0)))
        if not (gaps <= allowed).all() and (fault := f"{name} differs") not in self.faults:
            self.faults.append(fault)


def judge(ours: Fields, theirs: Fields) -> Findings:
    """Compare field by field."""
    found = Findings(faults=_mismatches(ours, theirs))
    if found.faults:
        return found
    scale = 1.0 if ours.scale is None else ours.scale
    offset = 0.0 if ours.center is None else norm(ours.center / scale)
    noise = _NOISE * ours.sdev[0] + _CENTRING_NOISE * offset
    allowed = _RELATIVE * ours.sdev + noise
    with np.errstate(all="ignore"):
        found.measure("sdev", ours.sdev, theirs.sdev, allowed)
        _compare_components(found, ours, theirs, allowed)
        if ours.center is not None and theirs.center is not None:
            margin = _RELATIVE * np.abs(ours.center) + noise * scale
            found.measure("center", ours.center, theirs.center, margin)
        if ours.scale is not None and theirs.scale is not None:
            found.measure("scale", ours.scale, theirs.scale, _RELATIVE * ours.scale)
    return found


def _mismatches(ours: Fields, theirs: Fields) -> list[str]:
    if not np.array_equal(ours.na_action, theirs.na_action):
        return [f"R drops other rows ({len(theirs.na_action):,}, against {len(ours.na_action):,})"]
    return [
        f"{name} has {_size(other)} in R, against {_size(own)}"
        for name, own, other in zip(Fields._fields, ours, theirs, strict=True)
        if _size(own) != _size(other)
    ]


def _size(values: Floats | None) -> str:
    return "no values" if values is None else " × ".join(map(str, values.shape)) + " values"


def _compare_components(found: Findings, ours: Fields, theirs: Fields, allowed: Floats) -> None:
    width, kept = ours.rotation.shape
    # A wide table's other directions have no variance, and tie with any null component.
    sdev = np.append(ours.sdev, [0.0] * (len(ours.sdev) < width))
    gaps = np.concatenate([[np.inf], -np.diff(sdev), [np.inf]])
    breaks = np.flatnonzero(gaps[1:-1] * _TIED > allowed[: len(sdev) - 1]) + 1
    scores = None
    if ours.x is not None and theirs.x is not None:
        fitted = ~np.isnan(ours.x[:, 0])
        scores = ours.x[fitted], theirs.x[fitted]
    reach = 0.0 if scores is None else max(column_norms(scores[0].T).max(), ours.sdev[0])

    for whole in np.split(np.arange(len(sdev)), breaks):
        if not len(group := whole[whole < kept]):
            break
        error = allowed[group[0]]
        if len(group) < len(whole):
            found.arbitrary += group.tolist()
            if scores:
                own, other = (column_norms(x[:, group]) / len(x) ** 0.5 for x in scores)
                found.measure("x", own, other, 10 * error + sdev[whole[0]] - sdev[whole[-1]])
            continue
        angle = 10 * (_RELATIVE + error / min(gaps[group[0]], gaps[group[-1] + 1]))
        own, other = ours.rotation[:, group], theirs.rotation[:, group]
        turn = _nearest_turn(own, other)
        found.measure("rotation", own @ turn, other, angle)
        if len(group) > 1 or sdev[group[0]] <= 10 * error:
            found.tied.append(group.tolist())
        elif turn[0, 0] < 0:
            found.flipped.append(int(group[0]))
        if scores:
            margin = angle * reach + 10 * error
            found.measure("x", scores[0][:, group] @ turn, scores[1][:, group], margin)


def _nearest_turn(own: Floats, other: Floats) -> Floats:
    """The orthogonal map that takes our components nearest to R's: for one, just a sign."""
    left, _, right = np.linalg.svd(own.T @ other)
    turn: Floats = left @ right
    return turn
