"""What a route returns: the anchor's way through the world, and how slots follow it."""

from collections.abc import Callable, Sequence

import numpy as np

from .arrays import Array, columns, normalized
from .geometry import quaternions
from .geometry.trail import Trail, interpolate
from .geometry.transform import Transform
from .poses import Poses
from .signals import Signal


class Course:
    """The formation rides on an object's transform, as one body."""

    # The frames on which the group reaches each waypoint, and the end.
    waypoint_frames: Sequence[float] = ()
    arrival: float | None = None

    def __init__(self, matrix: Signal) -> None:
        self._matrix = matrix
        self._still = Transform(matrix(0)) if matrix.static else None

    def anchor(self, frame: float) -> Transform:
        return self._still or Transform(self._matrix(frame))

    def place(self, poses: Poses, frame: float) -> Poses:
        """From the formation's own space to the world."""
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


class TrailCourse(Course):
    """The anchor is a distance along a trail."""

    def __init__(
        self, trail: Callable[[float], Trail], distance: Callable[[float], float], snake: bool
    ) -> None:
        self.trail, self.distance, self.snake = trail, distance, snake

    def anchor(self, frame: float) -> Transform:
        trail, distance = self.trail(frame), np.array([self.distance(frame)])
        return Transform.of(trail.positions(distance)[0], trail.rotations(distance))

    def place(self, poses: Poses, frame: float) -> Poses:
        if not self.snake or not len(poses.positions):
            return super().place(poses, frame)
        trail = self.trail(frame)
        across, behind, above = poses.positions.T
        distances = self.distance(frame) - behind
        rotations = trail.rotations(distances)
        beside = quaternions.rotate(rotations, columns(across, 0.0, above))
        return poses._replace(
            positions=trail.positions(distances) + beside,
            rotations=quaternions.multiply(rotations, poses.rotations),
        )

    def lagged(self, poses: Poses, knots: Array, frames: Array) -> Poses:
        if not self.snake:
            return super().lagged(poses, knots, frames)
        distances = np.array([self.distance(knot) for knot in knots.tolist()])
        behind = distances[-1] - np.interp(frames, knots, distances)
        return poses.moved(poses.positions + columns(0, behind, 0))

    def line(self, frame: float) -> Array | None:
        return self.trail(frame).line

    def state(self, frame: float) -> object:
        return self.trail(frame), self.distance(frame)
