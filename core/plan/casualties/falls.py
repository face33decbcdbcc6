"""Who falls when, and how those behind close the ranks."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, lengths, smoothstep
from ...base.cache import Identified
from ...geometry.neighbors import pairs_within, typical_spacing

# In seconds: from a hit until the unit behind moves, from then until the next one does, and the
# least that a step up takes.
_SHOCK, _RIPPLE, _STEP = 0.7, 0.2, 1.5
# A step up adds to the march's own speed, and a gap draws it out. So it takes longer then.
_ON_THE_MARCH = 2.2
# In spacings: how far to the side and how far away a unit may be, and still be behind another.
_BESIDE, _BEHIND = 0.75, 2.6


@dataclass(frozen=True)
class Falls(Identified):
    """For each of n units: the frames on which it is hit and is down, or infinity for both."""

    hit: Array
    down: Array
    # The index of the casualties that it is among, and whether ranks close after it.
    event: Array
    closes: Array
    # Where frozen falls have overruled the casualties: who of those tips over.
    topples: Array | None = None

    @staticmethod
    def none(count: int) -> "Falls":
        never = np.full(count, np.inf)
        return Falls(never, never, np.full(count, -1), np.zeros(count, bool))

    @cached_property
    def moments(self) -> Array:
        """The rising frames on which some unit is hit."""
        return np.unique(self.hit[np.isfinite(self.hit)])

    @property
    def first(self) -> float:
        return float(self.moments[0]) if len(self.moments) else np.inf

    def of(self, seats: Array | None) -> "Falls":
        """For units that have traded slots. `seats` has the (n,) units whose slots they hold."""
        if seats is None:
            return self
        return Falls(self.hit[seats], self.down[seats], self.event[seats], self.closes[seats])


class Closing(NamedTuple):
    """Steps from one unit's place to another's. Places go by the unit that a cue has put there."""

    # (m,) each
    unit: Array
    source: Array
    goal: Array
    start: Array
    duration: Array
    # (n,): the place that each unit ends in.
    seat: Array

    @property
    def end(self) -> float:
        return float((self.start + self.duration).max(initial=-np.inf))

    def moved(self, positions: Array, frame: float) -> Array:
        """The units' (n, 3) positions on a frame, from those of their own places."""
        begun = np.flatnonzero(self.start < frame)
        if not len(begun):
            return positions
        share = smoothstep((frame - self.start[begun]) / self.duration[begun])
        steps = (positions[self.goal[begun]] - positions[self.source[begun]]).T * share
        moves = [np.bincount(self.unit[begun], axis, len(positions)) for axis in steps]
        return positions + np.array(moves).T


def _files(places: Array, units: Array, sizes: Array) -> dict[float, dict[int, list[int]]]:
    """For a rear toward +Y and toward -Y: the places that are behind each, the best first."""
    spacing = typical_spacing(places[units])
    ahead, behind = units[np.array(pairs_within(places[units], _BEHIND * spacing))]
    ahead, behind = np.r_[ahead, behind], np.r_[behind, ahead]
    x, y, z = (places[behind] - places[ahead]).T / spacing
    aside, found = np.hypot(x, z), dict[float, dict[int, list[int]]]()
    for rear in (1.0, -1.0):
        fits = np.flatnonzero(
            (rear * y > 0.3) & (aside < _BESIDE) & (sizes[ahead] == sizes[behind])
        )
        fits = fits[np.argsort(np.round(rear * y + 2 * aside, 4)[fits], kind="stable")]
        found[rear] = {}
        for first, second in zip(ahead[fits].tolist(), behind[fits].tolist(), strict=True):
            found[rear].setdefault(first, []).append(second)
    return found


def closing_of(
    places: Array,
    seated: Array,
    until: Array,
    sizes: Array,
    falls: Falls,
    fallen: Array,
    rears: Array,
    marches: Array,
    fps: float,
) -> Closing:
    """How the `seated` units, at (n, 3) places, close ranks. Only those of one size step up.

    `fallen` are the units that fall meanwhile, in order, with the sign of Y toward the rear then,
    and whether the group `marches` then.
    `until` has the (n,) frames on which later cues take units away.
    """
    units, seat, steps = np.flatnonzero(seated), np.arange(len(places)), []
    files, holder, free_from = (
        _files(places, units, sizes),
        {u: u for u in units.tolist()},
        dict[int, float](),
    )
    for lost, rear, is_marching in zip(fallen.tolist(), rears.tolist(), marches, strict=True):
        gap, start = int(seat[lost]), float(falls.hit[lost]) + _SHOCK * fps
        stays = until >= falls.hit[lost]
        del holder[gap]
        while falls.closes[lost] and (
            behind := [p for p in files[rear].get(gap, ()) if p in holder and stays[holder[p]]]
        ):
            unit = holder[gap] = holder.pop(behind[0])
            duration = fps * max(
                _STEP, 1.2 * float(lengths(places[gap] - places[behind[0]])) ** 0.5
            )
            duration *= _ON_THE_MARCH if is_marching else 1
            start = max(start, free_from.get(unit, start))
            steps.append((unit, behind[0], gap, start, duration))
            seat[unit], free_from[unit] = gap, start + 0.6 * duration
            gap, start = behind[0], start + _RIPPLE * fps
    columns = np.array(steps, float).reshape(-1, 5).T
    who, source, goal = columns[:3].astype(np.intp)
    return Closing(who, source, goal, columns[3], columns[4], seat)
