"""What a route returns: the anchor's way through the world, and how slots follow it."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Array, normalized
from ..base.signals import Signal
from ..geometry import quaternions
from ..geometry.trail import interpolate
from ..geometry.transform import Transform
from ..model.poses import Poses
from ..world.queueing import CueInPlay

# Gives the cues that are in play on a frame, oldest first.
Stations = Callable[[float], list[CueInPlay]]


def no_stations(_frame: float) -> list[CueInPlay]:
    return []


class Course:
    """The formation rides on an object's transform, as one body."""

    # Gives the frame on which the group reaches a waypoint.
    waypoint_frame: Callable[[int], float] | None = None
    # The frame on which it reaches the end.
    arrival: float | None = None

    def __init__(self, matrix: Signal) -> None:
        self._matrix = matrix
        self._still = Transform(matrix(0)) if matrix.static else None

    def anchor(self, frame: float) -> Transform:
        return self._still or Transform(self._matrix(frame))

    def place(self, poses: Poses, frame: float, stations: Stations = no_stations) -> Poses:
        """From the formation's own space to the world. `stations` tell the units apart in a gap."""
        return poses.transformed(self.anchor(frame))

    def lagged(self, poses: Poses, knots: Array, frames: Array) -> Poses:
        """Local poses that put each unit where it stood on its own, earlier frame.

        `knots` are rising frames that cover those, and end on the present one.
        """
        anchors = [self.anchor(knot) for knot in knots.tolist()]
        now = anchors[-1]
        shifts = now.inverted.apply(np.array([anchor.position for anchor in anchors]))
        turns = quaternions.continuous(np.concatenate([anchor.rotation for anchor in anchors]))
        turns = quaternions.multiply(quaternions.conjugate(turns[-1:]), turns)
        both = interpolate(knots, np.asfortranarray(np.c_[shifts, turns]), frames)
        turned = poses.turned(normalized(both[:, 3:]), np.zeros(3))
        return turned.moved(turned.positions + both[:, :3])

    def line(self, frame: float) -> Array | None:
        """The route, to draw."""
        return None

    def state(self, frame: float) -> object:
        """Equal on two frames only if `place` does the same on both."""
        return self.anchor(frame).matrix.tobytes()
