"""The units at one moment, on their way through the pipeline."""

from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lerp, spread, take
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..geometry.transform import UNSCALED, Transform

ONE = np.ones(1)
# A unit with more presence than this can be bumped into.
SOLID = 0.99
WHITE = np.ones((1, 4))
# Shares of travel facing and of target facing.
AIMS = {"travel": np.array([[1.0, 0.0]]), "target": np.array([[0.0, 1.0]])}
NO_AIM = np.zeros((1, 2))


class Poses(NamedTuple):
    """The units' (n, 3) positions, and all else that is known of each.

    Every other array may have one row, which then holds for all units.
    """

    positions: Array
    # Which way each unit faces. Travel and target facing replace it.
    rotations: Array = IDENTITY
    # A further turn in the unit's own space, which every facing keeps.
    turns: Array = IDENTITY
    scales: Array = UNSCALED
    colors: Array = WHITE
    # 1 for a unit that is there, 0 for a spare that has shrunk away.
    presence: Array = ONE
    # 0 for a parked spare, which behaviors leave alone.
    activity: Array = ONE
    aims: Array = NO_AIM
    # 0 for a unit whose light is off, which color behaviors leave dark.
    light: Array = ONE

    def moved(self, positions: Array) -> "Poses":
        """The same units at other (n, 3) positions."""
        return self.placed(positions, self.rotations, self.scales)

    def placed(self, positions: Array, rotations: Array, scales: Array) -> "Poses":
        """The same units with other transforms. Several times as fast as `_replace`."""
        return Poses(
            positions=positions,
            rotations=rotations,
            turns=self.turns,
            scales=scales,
            colors=self.colors,
            presence=self.presence,
            activity=self.activity,
            aims=self.aims,
            light=self.light,
        )

    def turned(self, rotations: Array, center: Array) -> "Poses":
        """The units carried around a (3,) `center` by rotations, as on a turntable."""
        return self._replace(
            positions=quaternions.rotate(rotations, self.positions - center) + center,
            rotations=quaternions.multiply(rotations, self.rotations),
        )

    def transformed(self, transform: Transform) -> "Poses":
        """The units in the space that `transform` leads to."""
        rotations = quaternions.multiply(transform.rotation, self.rotations)
        scales = self.scales if transform.scale is UNSCALED else self.scales * transform.scale
        return self.placed(transform.apply(self.positions), rotations, scales)

    def blended(self, other: "Poses", share: Any) -> "Poses":
        """The poses partway to `other`, by one share or by an (n,) share for each unit."""
        mixes = zip(_MIXES, self, other, strict=True)
        return Poses(*[a if a is b else mix(a, b, share) for mix, a, b in mixes])

    def picked(self, index: Array) -> "Poses":
        """The units at these indices, in that order."""
        return Poses(*(take(rows, index) for rows in self))

    def with_rows(self, index: Array, before: "Poses", after: "Poses") -> "Poses":
        """The poses with the rows `index`, which `picked` gave as `before`, set to `after`."""
        merged = []
        for rows, old, new in zip(self, before, after, strict=True):
            if new is not old:
                rows = np.array(spread(rows, len(self.positions)), order="F")
                rows[index] = new
            merged.append(rows)
        return Poses(*merged)


_MIXES = [quaternions.blend if name in ("rotations", "turns") else lerp for name in Poses._fields]
