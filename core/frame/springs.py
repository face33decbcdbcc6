"""Units on springs: they lag as their slots set off, and overshoot as those stop.

The springs run from step to step. So that a frame has one answer, and needs no run from the very
start, time is cut into stretches that are long enough for any swing to die away. A frame is given
by the run that began at rest one stretch before its own.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import TAU, Array, columns, lengths
from ..base.signals import STEPS_PER_SECOND, Clock
from ..geometry import quaternions
from ..model.poses import ONE, Poses

# What is left of a swing after one stretch.
_DIED_AWAY = 1e-5
# The unit steps that are kept, for scrubbing back.
_KEPT = 1_000_000


class Swinging(NamedTuple):
    """What a spring acts on: the (3, n or 1) way from some poses to others, and how it is added."""

    between: Callable[[Poses, Poses], Array]
    swung: Callable[[Poses, Array], Poses]


def _turn_between(before: Poses, after: Poses) -> Array:
    """As rotation vectors in the units' own spaces, the short way round."""
    old, new = (quaternions.multiply(each.rotations, each.turns) for each in (before, after))
    step = quaternions.multiply(quaternions.conjugate(old), new)
    sines = np.maximum(lengths(step[:, 1:]), 1e-12)
    return np.asarray(
        step[:, 1:].T * np.copysign(2 * np.arcsin(sines.clip(0, 1)) / sines, step[:, 0])
    )


def _turned(poses: Poses, vectors: Array) -> Poses:
    halves = np.maximum(lengths(vectors), 1e-12) / 2
    turns = columns(np.cos(halves), *(vectors.T * (np.sin(halves) / (2 * halves))))
    return poses._replace(turns=quaternions.multiply(poses.turns, turns))


def _resized(poses: Poses, by: Array) -> Poses:
    """A swing that would make a unit vanish levels off, at 0.4 of its size."""
    knee, scales = 0.2 * np.maximum(poses.scales, 1e-9), poses.scales + by
    below = np.minimum(scales / knee - 3, 0)
    soft = 0.2 * poses.scales * (2 + np.exp(below))
    return poses._replace(scales=np.where(below < 0, soft, scales))


SWINGING = {
    "place": Swinging(
        lambda old, new: new.positions.T - old.positions.T,
        lambda poses, by: poses.moved(poses.positions + by),
    ),
    "size": Swinging(lambda old, new: new.scales.T - old.scales.T, _resized),
    "turn": Swinging(_turn_between, _turned),
}


class _Step(NamedTuple):
    """The springs on one step. Arrays are (3, n)."""

    # The step on which this run began, and a value that is equal while the slots hold still.
    began: float
    state: object
    poses: Poses
    # How far the slots have moved since the step before, or None for not at all.
    stride: Array | None
    # Complex, with the stretch of each spring as the imaginary part. One for the run that gives
    # this stretch of time, and one for the next. None is at rest.
    swings: tuple[Array | None, Array | None]


class Spring:
    """`slots` gives the poses in the world on a frame, and `state` tells if they may differ."""

    def __init__(
        self,
        slots: Callable[[float], Poses],
        state: Callable[[float], object],
        clock: Clock,
        frequency: float,
        damping: float,
        loops: bool,
        swinging: Swinging,
    ) -> None:
        self.swung, self._between = swinging.swung, swinging.between
        self._slots, self._state, self._clock = slots, state, clock
        pace = TAU * frequency / STEPS_PER_SECOND
        damping = min(damping, 0.999)
        self._pole = pace * complex(-damping, math.sqrt(1 - damping**2))
        self._stretch = math.ceil(math.log(_DIED_AWAY) / self._pole.real)
        # A loop has always been running.
        self._first = -math.inf if loops else 0
        self._steps: dict[int, _Step] = {}

    def offsets(self, frame: float, now: Poses) -> Array | None:
        """The (n or 1, 3) offsets from the slots, which are `now`. None if all are at rest."""
        whole, part = divmod(self._clock.step_at(frame), 1)
        if whole < self._first:
            return None
        step = self._step(int(whole), None if part else now)
        swing = step.swings[0]
        if not part:
            return None if swing is None else swing.imag.T
        following = self._step(int(whole) + 1)
        swing = _sum(swing, self._kick(step, following.stride, following.poses))
        if swing is None:
            return None
        # A spring's end moves straight from step to step, as far as the spring can tell.
        straight = part * (0 if following.stride is None else following.stride)
        bow = (straight - self._between(step.poses, now)) * _is_there(step.poses, following.poses)
        return np.asarray(((swing * np.exp(self._pole * part)).imag + bow).T)

    def _step(self, number: int, poses: Poses | None = None) -> _Step:
        began = max((number // self._stretch - 1) * self._stretch, self._first)
        known = (at for at, step in self._steps.items() if step.began <= began <= at <= number)
        if (at := max(known, default=None)) is None:
            at = int(began)
            state, now = self._look(at)
            stride = self._stride(self._look(at - 1)[1], now)
            self._steps[at] = _Step(began, state, now, stride, (None, None))
        step = self._steps[at]
        for later in range(at + 1, number + 1):
            self._steps.pop(later, None)
            step = self._steps[later] = self._after(step, later, poses if later == number else None)
            while len(self._steps) > min(max(_KEPT // len(step.poses.positions), 4), 400):
                del self._steps[next(iter(self._steps))]
        return step

    def _look(
        self, number: int, before: _Step | None = None, poses: Poses | None = None
    ) -> tuple[object, Poses]:
        frame = self._clock.frame_of_step(number)
        state = self._state(frame)
        return state, before.poses if before and state == before.state else poses or self._slots(
            frame
        )

    def _after(self, step: _Step, number: int, poses: Poses | None) -> _Step:
        state, now = self._look(number, step, poses)
        stride = self._stride(step.poses, now)
        kick, decay = self._kick(step, stride, now), np.complex64(np.exp(self._pole))
        own, following = (
            None if (kicked := _sum(swing, kick)) is None else kicked * decay
            for swing in step.swings
        )
        swings = (own, following) if number % self._stretch else (following, None)
        return _Step(step.began, state, now, stride, swings)

    def _stride(self, before: Poses, after: Poses) -> Array | None:
        stride = None if after is before else self._between(before, after)
        return stride if stride is not None and stride.any() else None

    def _kick(self, step: _Step, stride: Array | None, ahead: Poses) -> Array | None:
        """What a change in the slots' pace adds to the swings of the units that are seen."""
        if (change := _sum(step.stride, None if stride is None else -stride)) is None:
            return None
        return (change * (_is_there(step.poses, ahead) / self._pole.imag)).astype(np.complex64)


def _sum(a: Array | None, b: Array | None) -> Array | None:
    return b if a is None else a if b is None else a + b


def _is_there(before: Poses, after: Poses) -> Array | float:
    if before.presence is ONE and after.presence is ONE:
        return 1.0
    return np.minimum(before.presence, after.presence)
