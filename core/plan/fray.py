"""The ways of units that have left their ranks, to fight or to flee."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..base.arrays import Array

# Where a unit looks: as its slot says, along its way, or along its own yaw.
AS_SLOT, ALONG_WAY, AS_YAW = range(3)


class Step(NamedTuple):
    """The n units of all sides on one step."""

    # (n, 2) level places in the world, and (n,) how far those replace their slots.
    places: Array
    shares: Array
    facings: Array
    yaws: Array
    # The steps on which each last came to face an opponent and lost it, or minus infinity.
    found: Array
    lost: Array


@dataclass(frozen=True, eq=False)
class Fray:
    """One formation's part in it."""

    # The frame of its first step, and the frames from one to the next.
    start: float
    stride: float
    # The frame from which the formation's own units may leave, and their speed in m/s.
    joins: float
    speed: float
    rows: slice
    # Gives the steps up to a number, or all that there are if it ends before.
    steps_to: Callable[[int], Sequence[Step]]

    def _step_at(self, frame: float) -> float:
        return (frame - self.start) / self.stride

    def state(self, frame: float) -> float:
        if frame < self.joins:
            return -1
        step = self._step_at(frame)
        return min(step, len(self.steps_to(math.ceil(step) + 2)) + 2)

    def at(self, frame: float) -> Step | None:
        """Its own units, on a curve whose acceleration is that of the steps. None if all stay."""
        if frame < self.joins:
            return None
        near = math.floor((step := self._step_at(frame)) + 0.5)
        steps, part = self.steps_to(near + 1), step - near
        three = [
            Step(*(rows[self.rows] for rows in steps[min(max(near + at, 0), len(steps) - 1)]))
            for at in (-1, 0, 1)
        ]
        early, late, (last, now, coming) = (0.5 - part) ** 2 / 2, (0.5 + part) ** 2 / 2, three
        places, shares = (
            now[at] + early * (last[at] - now[at]) + late * (coming[at] - now[at]) for at in (0, 1)
        )
        return now._replace(places=places, shares=shares) if shares.any() else None

    def engaged_for(self, frame: float) -> tuple[Array, Array] | None:
        """(n,) frames since each last found an opponent and since it lost that one, or infinity."""
        if frame < self.joins:
            return None
        last = math.floor(self._step_at(frame))
        steps = self.steps_to(last)
        now = steps[min(last, len(steps) - 1)]
        found, lost = (self.start + each[self.rows] * self.stride for each in (now.found, now.lost))
        return frame - found, frame - lost
