"""The units at one moment, on their way through the pipeline."""

from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, lerp, spread, take
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..geometry.transform import UNSCALED, Transform

ONE = np.ones(1)
WHITE = np.ones((1, 4))
# Shares of travel facing and of target facing.
AIMS = {"travel": np.array([[1.0, 0.0]]), "target": np.array([[0.0, 1.0]])}
NO_AIM = np.zeros((1, 2))


class Poses(NamedTuple):
    """Every array but `positions` may have one row, which then holds for all units."""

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

    def moved(self, positions: Array) -> "Poses":
        return Poses(positions, *self[1:])

    def turned(self, rotations: Array, center: Array) -> "Poses":
        """Carried around `center` as on a turntable."""
        return self._replace(
            positions=quaternions.rotate(rotations, self.positions - center) + center,
            rotations=quaternions.multiply(rotations, self.rotations),
        )

    def transformed(self, transform: Transform) -> "Poses":
        rotations = quaternions.multiply(transform.rotation, self.rotations)
        scales = self.scales if transform.scale is UNSCALED else self.scales * transform.scale
        return Poses(transform.apply(self.positions), rotations, self.turns, scales, *self[4:])

    def blended(self, other: "Poses", share: Any) -> "Poses":
        """Toward `other` by one share, or by a share for each unit."""
        mixes = zip(_MIXES, self, other, strict=True)
        return Poses(*[a if a is b else mix(a, b, share) for mix, a, b in mixes])

    def picked(self, index: Array) -> "Poses":
        return Poses(*(take(rows, index) for rows in self))

    def with_rows(self, index: Array, before: "Poses", after: "Poses") -> "Poses":
        """With the rows `index`, which `picked` gave as `before`, replaced by `after`."""
        merged = []
        for rows, old, new in zip(self, before, after, strict=True):
            if new is not old:
                rows = np.array(spread(rows, len(self.positions)), order="F")
                rows[index] = new
            merged.append(rows)
        return Poses(*merged)


_MIXES = [quaternions.blend if name in ("rotations", "turns") else lerp for name in Poses._fields]
