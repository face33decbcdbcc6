"""When the group is how far along."""

import bisect
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...base.limits import MAX_FRAME
from ...base.signals import STEPS_PER_SECOND, Clock, Signal
from ...plan.courses.cruising import Cruise, Strain
from ...plan.courses.route_context import RouteContext

NEVER = float("inf")
_ANY_SPEED = 1e4


def _first_frame(
    progress: Callable[[float], float], goal: float, early: float, late: float, halvings: int
) -> float:
    """The frame between `early` and `late` on which a rising `progress` reaches `goal`."""
    for _ in range(halvings):
        middle = (early + late) / 2
        early, late = (middle, late) if progress(middle) < goal else (early, middle)
    return late


class Odometer:
    """Distance covered at a speed that may be keyed."""

    def __init__(self, speed: Signal[float], context: RouteContext) -> None:
        self._speed, self._clock, self.fps = speed, context.clock, context.clock.fps
        self._momentum, self._steps = context.momentum, context.snapshot.own_clock

    def between(self, first: float, last: float) -> float:
        """The metres covered from frame `first` to frame `last`."""
        origin = self._clock.origin
        return (
            self._speed.integral(origin, last) - self._speed.integral(origin, first)
        ) / self._clock.fps

    def gives_up(self, start: float) -> float:
        """The frame after which a group that set off on `start` is taken to get no farther."""
        return Clock(self._clock.fps, start).watch_until(self._speed.settles)

    def run(self, leaves: float, origin: float, goal: float) -> "Run":
        """The run between two efforts."""
        return Run(leaves, self._frame_after(leaves, abs(goal - origin)), origin, goal)

    def cruise(self, leaves: float, strain: Strain, ends: tuple[float, float] = (0, 0)) -> Cruise:
        """A run of bodies. `ends` has its speed as it leaves, and the most as it arrives."""
        if self._speed.static or leaves >= self._speed.settles:
            speed = self._speed(leaves)
            return self._momentum.at_speed(strain, leaves, speed, (ends[0], min(ends[1], speed)))
        steps, last = (
            itertools.count(leaves, self._steps.fps / STEPS_PER_SECOND),
            self.gives_up(leaves),
        )
        frames = itertools.takewhile(lambda frame: frame < last + self._steps.fps, steps)
        return self._momentum.guided(strain, frames, lambda frame, _: self._speed(frame), ends)

    def passing(self, strain: Strain, effort: float, frame: float) -> float:
        """The most speed at an effort of a longer run."""
        speed = self._speed(frame) if self._speed.static else _ANY_SPEED
        return self._momentum.passing(strain, speed, effort) if speed else 0.0

    def _frame_after(self, start: float, distance: float) -> float:
        """The frame by which `distance` metres are covered from frame `start`, or `NEVER`."""
        if distance <= 0:
            return start
        if self._speed.static:
            return start + distance * self._clock.fps / self._speed(0) if self._speed(0) else NEVER
        early, late = start, start + 1
        while self.between(start, late) < distance:
            if late > self._speed.settles:
                # From here on the speed holds.
                speed, left = self._speed(late), distance - self.between(start, late)
                return late + left * self._clock.fps / speed if speed else NEVER
            if late > self.gives_up(start):
                return NEVER
            early, late = late, late + min(late - start, 256)
        return _first_frame(lambda frame: self.between(start, frame), distance, early, late, 40)


class Run(NamedTuple):
    """A move from one standstill to the next: its two frames, and the efforts at its ends."""

    leaves: float
    arrives: float
    origin: float
    goal: float
    # How far it has come on each frame, if it cruises.
    cruise: Cruise | None = None


class Timetable:
    """The group's effort along its route on any frame.

    Runs are taken from an iterator, which may be endless, as far as they are needed.
    """

    def __init__(
        self, context: RouteContext, runs: Iterator[Run], odometer: Odometer | None
    ) -> None:
        """Without an odometer, progress within a run goes by the frames."""
        self._context, self._more, self._odometer = context, runs, odometer
        self._runs = [next(runs)]

    def _progress(self, run: Run, frame: float) -> float:
        """The eased share of a run that is done on a frame."""
        if frame <= run.leaves or frame >= run.arrives:
            return float(frame >= run.arrives)
        way, frames = abs(run.goal - run.origin), run.arrives - run.leaves
        if run.cruise:
            return run.cruise(frame) / (way or 1)
        if self._odometer is None:
            return self._context.eased((frame - run.leaves) / frames, way, frames)
        return self._context.eased(self._odometer.between(run.leaves, frame) / way, way, frames)

    def _run_on(self, frame: float) -> Run:
        """The last run to have left by this frame, or else the first."""
        while self._runs[-1].arrives <= min(frame, MAX_FRAME) and (run := next(self._more, None)):
            self._runs.append(run)
        at = bisect.bisect_right(self._runs, frame, key=lambda run: run.leaves)
        return self._runs[max(at - 1, 0)]

    def __call__(self, frame: float) -> float:
        run = self._run_on(frame)
        return run.origin + (run.goal - run.origin) * self._progress(run, frame)

    def first_reaching(self, effort: float) -> float:
        """The frame on which the group first reaches `effort`, or `NEVER`."""
        at = 0
        while self._runs[at].goal < effort - 1e-9:
            if at + 1 == len(self._runs):
                if self._runs[at].arrives == NEVER or not (run := next(self._more, None)):
                    return NEVER
                self._runs.append(run)
            at += 1
        run = self._runs[at]
        if effort <= run.origin or effort >= run.goal - 1e-9:
            return run.leaves if effort <= run.origin else run.arrives
        early, late = run.leaves, run.arrives
        if late == NEVER and self._odometer:
            late = self._odometer.gives_up(early)
        if self(late) < effort and late < run.arrives:
            return NEVER
        return _first_frame(self, effort, early, late, 50)
