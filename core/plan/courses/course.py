"""What a route returns: the anchor's way through the world, and how slots follow it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...base.arrays import Array, normalized
from ...base.signals import Constant, Signal
from ...geometry import quaternions
from ...geometry.trail import interpolate
from ...geometry.transform import Transform
from ...model.poses import Poses
from ..cues.planned_cue import Playing


class Anchor(Signal[Array]):
    """A formation's anchor, for another to follow."""

    def __init__(self, course: "Course", describe: Callable[[Array], Any]) -> None:
        super().__init__(lambda frame: course.anchor(frame).matrix, describe, course.rests_from)
        self.trailing = course.trailing


class Course:
    """The formation rides on an object's transform, as one body."""

    # Gives the frame on which the group reaches a waypoint.
    waypoint_frame: Callable[[int], float] | None = None
    # The frame on which it reaches the end.
    arrival: float | None = None
    # The frame from which the anchor holds still for good.
    rests_from = math.inf
    # The last frame on which a trigger waits for it.
    waited_for_until = math.inf
    # Whether it goes along a trail, on which it can meet gaps.
    has_trail = False
    # Whether it starts, turns and brakes as bodies can.
    cruises = False
    # Whether it rolls the units as it goes.
    banks = False
    # A frame before which it is known to hold still.
    first_frame = math.inf

    def __init__(self, matrix: Signal[Array]) -> None:
        self._matrix, self.rests_from = matrix, matrix.settles
        self._still = Transform(matrix(0)) if matrix.static else None

    def anchor(self, frame: float) -> Transform:
        """The anchor's place in the world on a frame."""
        return self._still or Transform(self._matrix(frame))

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing] = ()) -> Poses:
        """The poses in the world, from the formation's own space. In a gap, cues give the lanes."""
        return poses.transformed(self.anchor(frame))

    def heights(self, positions: Array, local: Poses, frame: float) -> Array:
        """(n,) heights above the formation's own ground, of units at (n, 3) places in the world."""
        anchor = self.anchor(frame)
        return anchor.inverted.apply(positions)[:, 2] * anchor.scale[0, 2]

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

    def levels(self, frame: float, behind: Array) -> Array | None:
        """The (n or 1,) levels of units that are (n,) distances behind it, if it knows them."""
        return None

    def order_frames(self, index: int) -> tuple[float, float]:
        """The frames on which an order begins and ends. Infinite where that never comes."""
        return math.inf, math.inf

    def breaks_on(self, index: int) -> float:
        """The frame on which an order has units leave their ranks. Infinite if it does not."""
        return math.inf

    def flight(self, index: int) -> tuple[Array, Array]:
        """For a rout: the (3,) place that they flee from, and their way."""
        raise NotImplementedError

    def has_begun(self, index: int, frame: float) -> bool:
        """Whether an order has, by a frame."""
        return False

    def is_reversed(self, frame: float) -> bool:
        """Whether the front is the formation's +Y by a frame, as after an about-face."""
        return False

    def effort(self, frame: float) -> float:
        """How far along its trail the anchor is on a frame."""
        return 0.0

    def trailing(self, frame: float) -> float:
        """How much farther behind the anchor than usual the last rank is, as it is in a gap."""
        return 0.0

    def arrival_by(self, frame: float) -> float | None:
        """The frame of arrival. One that follows an endless motion looks only as far as `frame`."""
        return self.arrival

    def reads_until(self, frame: float) -> float:
        """The last frame of its inputs that the course up to `frame` depends on."""
        return frame

    def line(self, frame: float) -> Array | None:
        """The route as (p, 3) points in the world, to draw, or None if there is none."""
        return None

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if `place` does the same on both."""
        return self.anchor(frame).matrix.tobytes()


class _World(Course):
    """That of the cues that stay where they are. On a ground, walkers stand on it."""

    def heights(self, positions: Array, local: Poses, frame: float) -> Array:
        return np.zeros(len(positions))


WORLD = _World(Constant(np.eye(4)))
