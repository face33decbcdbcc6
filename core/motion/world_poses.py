"""The result of the pipeline: the units in the world, on one frame or on many."""

from dataclasses import dataclass
from typing import NamedTuple

from ..base.arrays import FORWARD, Array
from ..geometry import quaternions
from ..geometry.transform import Transform
from .acting import Stride


class WorldPoses(NamedTuple):
    """The units on one frame. Every array but the (n, 3) `positions` may have one row for all."""

    positions: Array
    rotations: Array
    scales: Array
    colors: Array
    # 1 for a unit that is there, 0 for one that has shrunk away.
    presence: Array
    # Which way the unit faces, before its model's own turn.
    headings: Array
    # Where its slot is, which is elsewhere while it steers or stands on a ground.
    targets: Array
    # The index of its model, where each frozen pose of a walker counts as one.
    models: Array
    stride: Stride | None
    # For an emitter: (n,) numbers that change with each birth and each death.
    lives: Array | None = None

    def transformed(self, place: Transform) -> "WorldPoses":
        return self._replace(
            positions=place.apply(self.positions),
            rotations=quaternions.multiply(place.rotation, self.rotations),
            scales=self.scales * place.scale,
            headings=quaternions.multiply(place.rotation, self.headings),
            targets=place.apply(self.targets),
        )

    @property
    def instance_positions(self) -> Array:
        """(n, 3): where frozen poses stand, so that their planted feet stay put."""
        if self.stride is None or not self.stride.leads.any():
            return self.positions
        forward = quaternions.rotate(self.headings, FORWARD)
        return self.positions + forward * self.stride.leads[:, None]


@dataclass(frozen=True)
class Sample:
    """World-space poses of N units on F frames."""

    frames: Array
    positions: Array  # (F, N, 3)
    rotations: Array  # (F, N, 4), wxyz, continuous from one frame to the next
    scales: Array  # (F, N, 3)
    colors: Array  # (F, N, 4), linear RGBA
    visible: Array  # (F, N)
    fallen: Array  # (F, N)
    engaged: Array  # (F, N), face to face with an opponent
    # For rigged characters, each (F, N): walk cycles since the start, 0 idle to 1 walking, and
    # 0 walking to 1 running.
    phases: Array | None = None
    walking: Array | None = None
    running: Array | None = None
    # (F, N, 3): how far each steps to the left, to the right and back, in place of that.
    sides: Array | None = None
    # For an emitter: (F, N) numbers that change with each birth and each death.
    lives: Array | None = None
