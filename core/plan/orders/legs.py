"""The ways in which a formation can go from one pose to the next."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...geometry import quaternions
from ...geometry.transform import Transform
from ...model.poses import NO_AIM, Poses
from ..courses.trail_course import TrailCourse
from ..cues.planned_cue import Playing

# The least seconds that a formation takes to reach its speed, and to halt.
RAMP = 1.0


def wrapped(angle: float) -> float:
    """The same turn, the short way."""
    return math.remainder(angle, math.tau)


def heading_of(direction: Array) -> float:
    """The turn about Z that points -Y along a direction."""
    return math.atan2(direction[0], -direction[1])


def yaw_of(transform: Transform) -> float:
    return heading_of(-transform.matrix[:2, 1])


class Stand(NamedTuple):
    """The anchor's (3,) position in the world, and its turn about Z."""

    position: Array
    heading: float

    @property
    def transform(self) -> Transform:
        half = self.heading / 2
        return Transform.of(self.position.tolist(), (math.cos(half), 0.0, 0.0, math.sin(half)))


class Pace:
    """From a halt up to a speed, and down to a halt again, over a distance."""

    def __init__(
        self, start: float, distance: float, speed: float, fps: float, ramp: float = RAMP
    ) -> None:
        """It takes the seconds `ramp` to reach the speed."""
        self.start, self._distance, self.ramp_frames = start, distance, ramp * fps
        self._ramp = fps * min(ramp, math.sqrt(distance * ramp / speed))
        self._gain = speed / (ramp * fps * fps)
        self.end = start + (distance and distance / (self._gain * self._ramp) + self._ramp)

    def __call__(self, frame: float) -> float:
        """The distance that is covered by a frame."""
        since, left = max(frame - self.start, 0), max(self.end - frame, 0)
        if left < self._ramp or not left:
            return self._distance - self._gain * left * left / 2
        rising = min(since, self._ramp)
        return self._gain * rising * (since - rising / 2)

    def share(self, frame: float) -> float:
        return self(frame) / self._distance if self._distance else 1.0

    def shares(self, frames: Array) -> Array:
        """As `share` on each of some frames, for a plain pace over some distance."""
        since, left = (frames - self.start).clip(0), (self.end - frames).clip(0)
        rising, gain = since.clip(max=self._ramp), self._gain / self._distance
        return np.where(
            left < self._ramp, 1 - gain * left**2 / 2, gain * rising * (since - rising / 2)
        )


class SlowedPace(Pace):
    """A pace whose time runs slower from some frames on, as when the formation widens."""

    def __init__(self, pace: Pace, slowings: Sequence[tuple[float, float]]) -> None:
        """Each of `slowings` has a frame, and the share of its first speed that is then left."""
        vars(self).update(vars(pace))
        self._pace, self._frames = pace, pace.ramp_frames
        rates = [1.0, *(rate for _, rate in slowings)]
        self._steps = [(at, a - b) for (at, b), a in zip(slowings, rates, strict=False)]
        self.end = self.frame_of(pace.end)

    def _own_frame(self, frame: float) -> float:
        lost = 0.0
        for start, less in self._steps:
            since = max(frame - start, 0)
            rising = min(since, self._frames)
            lost += less * (since - rising + rising * rising / self._frames / 2)
        return frame - lost

    def frame_of(self, own: float) -> float:
        """The frame on which it is as far as it would have been on another."""
        low, high = own, own
        while self._own_frame(high) < own:
            low, high = high, high + 2 * (high - own) + 1
        while high - low > 1e-7:
            middle = (low + high) / 2
            low, high = (middle, high) if self._own_frame(middle) < own else (low, middle)
        return high

    def __call__(self, frame: float) -> float:
        return self._pace(self._own_frame(frame))


class Leg:
    """Stands still. It keeps the shape that the leg before has left, such as a column's bend."""

    keeps_shape = True
    # The metres a second that it goes at, at most.
    speed = 1.0

    def __init__(self, stand: Stand, end: float) -> None:
        """From `end` on, it holds still."""
        self.stand, self.end = stand, end

    def where(self, frame: float) -> Stand:
        return self.stand

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        return poses.transformed(self.where(frame).transform)

    def levels(self, frame: float, behind: Array) -> Array | None:
        """As `Course.levels`. None if they stay as they were."""
        return None

    def is_in_gap(self, frame: float) -> bool:
        return False

    def line(self) -> Array:
        """(p, 3) points to draw."""
        return self.stand.position[None]


class Turn(Leg):
    """Turns as one body about a (3,) pivot in the formation's own space."""

    keeps_shape = False

    def __init__(self, stand: Stand, pivot: Array, angle: float, pace: Pace, speed: float) -> None:
        super().__init__(stand, pace.end)
        self._center, self._angle, self._pace = stand.transform.apply(pivot[None])[0], angle, pace
        self.speed = speed

    def where(self, frame: float) -> Stand:
        angle = self._angle * self._pace.share(frame)
        if not angle:
            return self.stand
        (x, y, z), cos, sin = (
            (self.stand.position - self._center).tolist(),
            math.cos(angle),
            math.sin(angle),
        )
        return Stand(
            self._center + np.array((cos * x - sin * y, sin * x + cos * y, z)),
            self.stand.heading + angle,
        )

    def line(self) -> Array:
        frames = np.linspace(self._pace.start, self.end, 33).tolist()
        return np.array([self.where(frame).position for frame in frames])


class March(Leg):
    """Goes along a trail. It turns onto that at the pace `turning`, or without one never turns."""

    keeps_shape = False

    def __init__(
        self,
        stand: Stand,
        course: TrailCourse,
        front: float,
        turning: Pace | None,
        end: float,
        speed: float,
        slides: bool,
    ) -> None:
        """`front` is the turn from the formation's -Y to its front.

        Units that face their way do so too, unless it `slides`.
        """
        super().__init__(stand, end)
        self._slides = slides
        self._course, self._front, self._turning, self.speed = course, front, turning, speed
        # The turn from the trail's first facing to its own, which it takes out.
        self.swing = (
            wrapped(stand.heading + front - yaw_of(course.anchor(-math.inf))) if turning else 0.0
        )

    def _aside(self, frame: float, anchor: Transform) -> float:
        """The turn from the trail's facing to the formation's -Y."""
        if self._turning is None:
            return self.stand.heading - yaw_of(anchor)
        return self.swing * (1 - self._turning.share(frame)) - self._front

    def where(self, frame: float) -> Stand:
        anchor = self._course.anchor(frame)
        return Stand(anchor.position, yaw_of(anchor) + self._aside(frame, anchor))

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        if aside := self._aside(frame, self._course.anchor(frame)):
            poses = poses.turned(quaternions.about(2, aside), np.zeros(3))
        if self._slides and poses.aims is not NO_AIM and frame < self.end:
            poses = poses._replace(aims=poses.aims * (0, 1))
        return self._course.place(poses, frame, playing)

    def levels(self, frame: float, behind: Array) -> Array:
        return self._course.levels(
            frame, behind * math.cos(self._aside(frame, self._course.anchor(frame)))
        )

    def is_in_gap(self, frame: float) -> bool:
        narrowing = self._course.way(frame).narrowing
        return bool(narrowing and narrowing.snaking(np.array([self._course.effort(frame)]))[0] == 1)

    def line(self) -> Array:
        return self._course.way(0).trail.line


class Drift(Leg):
    """Goes as it is pushed, a tick at a time. Past the last tick it runs straight on."""

    keeps_shape = False

    def __init__(self, stand: Stand, start: float, tick: float, speed: float) -> None:
        """`tick` is in frames."""
        super().__init__(stand, start)
        self._start, self._tick, self.speed = start, tick, speed
        # The position and the heading on each tick, and how much they change in a frame.
        self.states, self.rates = [np.r_[stand.position, stand.heading]], [np.zeros(4)]

    def push(self, rates: Array) -> None:
        """Add a tick, by the end of which it goes at (4,) rates."""
        self.states.append(self.states[-1] + (self.rates[-1] + rates) * (self._tick / 2))
        self.rates.append(rates)
        if rates.any():
            self.end = math.inf
        elif self.end == math.inf:
            self.end = self._start + self._tick * (len(self.states) - 1)

    def where(self, frame: float) -> Stand:
        at = min(max(int((frame - self._start) / self._tick), 0), len(self.states) - 1)
        since = max(frame - self._start - at * self._tick, 0)
        rate, gain = self.rates[at], self.rates[min(at + 1, len(self.rates) - 1)] - self.rates[at]
        state = self.states[at] + (rate + gain * (since / self._tick / 2)) * since
        return Stand(state[:3], float(state[3]))

    def line(self) -> Array:
        return np.array(self.states)[:, :3]
