"""The course of a formation under orders."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...geometry.transform import Transform
from ...model.poses import Poses
from ..courses.course import Course
from ..courses.route_context import RouteContext
from ..cues.planned_cue import Playing
from .commander import OrderRunner
from .legs import Stand

# The seconds for which a formation that follows something is waited for.
_WAITED_FOR = 300


class Drawn(NamedTuple):
    """An order as far as it is known: its (p, 3) way on (p,) frames, and where its front ends."""

    start: float
    end: float
    line: Array
    frames: Array
    stand: Stand


class OrderedCourse(Course):
    """Its anchor does not turn in an about-face, so that the formation's own space never jumps."""

    def __init__(self, context: RouteContext) -> None:
        self._runner = runner = OrderRunner(context)
        own = self._own = runner.own
        self._fps = context.snapshot.own_clock.fps
        self.first_frame = own.first_frame
        self._has_doors = not all(each.static for each in context.snapshot.obstacles)
        self._drawn: tuple[object, list[Drawn]] = (None, [])
        if runner.settles < math.inf:
            self._wait(lambda: runner.is_done)
        else:
            self._wait(lambda: not own.frames or own.frames[-1][0] < math.inf)
        if not own.frames or runner.is_done:
            self.rests_from = own.busy_until
            self.arrival = own.frames[-1][1] if own.frames else None

    def _wait(self, has_come: Callable[[], bool]) -> None:
        """Run the orders until something has come, or one has gone on following for too long."""
        own, settles = self._own, self._runner.settles

        def is_enough() -> bool:
            began = max(
                (start for start, _ in own.frames if start < math.inf), default=own.first_frame
            )
            limit = max(began, settles if settles < math.inf else began) + _WAITED_FOR * self._fps
            return has_come() or self._runner.only_watches_past(limit)

        self._runner.run(math.inf, is_enough)

    def anchor(self, frame: float) -> Transform:
        self._runner.run(frame)
        return self._own.joined_leg_on(frame).where(frame).transform

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing] = ()) -> Poses:
        self._runner.run(frame)
        return self._own.place(poses, frame, playing)

    def heights(self, positions: Array, local: Poses, frame: float) -> Array:
        return local.positions[:, 2]

    def levels(self, frame: float, behind: Array) -> Array:
        self._runner.run(frame)
        return self._own.levels(frame, behind)

    def order_frames(self, index: int) -> tuple[float, float]:
        if 0 <= index < len(frames := self._own.frames):
            self._wait(lambda: any(end < math.inf for _, end in frames[index:]))
        return self._own.order_frames(index)

    def breaks_on(self, index: int) -> float:
        self.order_frames(index)
        return self._own.begun[index].breaks_on if index in self._own.begun else math.inf

    def flight(self, index: int) -> tuple[Array, Array]:
        return self._own.begun[index].flight

    def has_begun(self, index: int, frame: float) -> bool:
        self._runner.run(frame)
        return (
            index
            in self._own.owners[: self._own.joined_legs.index(self._own.joined_leg_on(frame)) + 1]
        )

    def is_reversed(self, frame: float) -> bool:
        return self._own.is_reversed(frame)

    def arrival_by(self, frame: float) -> float | None:
        if self.arrival is not None or not self._own.frames:
            return self.arrival
        self._runner.run(
            min(frame, self._own.frames[-1][0] + _WAITED_FOR * self._fps),
            lambda: self._own.frames[-1][1] < math.inf,
        )
        return end if (end := self._own.frames[-1][1]) <= frame else None

    def reads_until(self, frame: float) -> float:
        if not self._has_doors:
            return frame + 1
        # A move looks for those that will be shut when it comes by.
        self._runner.run(frame)
        ends = (each.leg.end for each in self._own.joined_legs if each.start <= frame)
        return max([frame + 1, *(end + self._fps for end in ends if end < math.inf)])

    @property
    def drawn(self) -> list[Drawn]:
        """Each order, in list order. It carries out nothing more, so drawing code may ask."""
        own = self._own
        known = (
            len(own.joined_legs),
            own.running and own.running.next_tick,
            tuple(own.frames[-1:] and own.frames[-1]),
        )
        if self._drawn[0] != known:
            self._drawn = (known, list(map(self._draw, range(len(own.frames)))))
        return self._drawn[1]

    def _draw(self, index: int) -> Drawn:
        own, (start, end) = self._own, self._own.frames[index]
        if start == math.inf:
            return Drawn(start, end, np.empty((0, 3)), np.empty(0), own.joined_legs[0].leg.stand)
        last = end
        if own.running and index == own.owners[-1]:
            known = (own.running.next_tick, own.running.leg.end, own.joined_legs[-1].start)
            last = max(each for each in (*known, end) if each < math.inf)
        frames = np.linspace(start, last, 65)
        line = np.array([own.position(frame) for frame in frames.tolist()])
        front = own.joined_leg_on(last).where(last).heading + math.pi * own.is_reversed(start)
        return Drawn(start, end, line, frames, Stand(line[-1], front))

    def line(self, frame: float) -> Array:
        return np.concatenate([joined.leg.line() for joined in self._own.joined_legs])

    def state(self, frame: float) -> object:
        self._runner.run(frame)
        joined = self._own.joined_leg_on(frame)
        return joined.start, min(frame, joined.end), self._own.about_turn(frame)
