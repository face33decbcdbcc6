"""How a group of bodies speeds up, slows for bends and gaps, and brakes."""

import bisect
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, lengths

# How much faster than the group's speed its outer units go in a bend.
_HURRY = 1.5
# The share of the acceleration that a bend may take.
_GRIP = 0.7
# The samples on each side for which a bend counts. Units between the outer ones pass it there.
_HELD = 6


class Strain(NamedTuple):
    """What a stretch of way asks of the units at (k,) efforts from its start."""

    efforts: Array
    # The most metres that a unit goes for one of effort, and the most by which that changes.
    stretch: Array
    bend: Array

    @staticmethod
    def none(length: float) -> "Strain":
        return Strain(np.array([0, length]), np.ones(2), np.zeros(2))

    @staticmethod
    def of(efforts: Array, places: Array) -> "Strain":
        """From the (k, p, 3) places of some units at three or more rising efforts."""
        steps = np.diff(efforts)[:, None, None]
        moves = np.diff(places, axis=0) / steps
        bend = lengths(np.diff(moves, axis=0) / (steps[1:] + steps[:-1]) * 2).max(1)
        stretch = lengths(moves).max(1)

        def held(values: Array) -> Array:
            padded = np.pad(values, _HELD + 1, "edge")
            return np.lib.stride_tricks.sliding_window_view(padded, 2 * _HELD + 1).max(1)

        stretch = np.maximum(stretch[1:], stretch[:-1]).clip(1)
        return Strain(efforts - efforts[0], held(stretch), held(bend))

    def with_points(self, more: Iterable[float]) -> "Strain":
        efforts = np.union1d(self.efforts, np.clip(list(more), 0, self.efforts[-1]))
        efforts = efforts[np.r_[np.diff(efforts) > 1e-9, True]]
        return Strain(efforts, *(np.interp(efforts, self.efforts, each) for each in self[1:]))

    def squared_limits(self, speed: float, most: float) -> Array:
        turning = _GRIP * most / np.maximum(self.bend, 1e-12)
        return np.asarray(np.minimum((speed * np.minimum(_HURRY / self.stretch, 1)) ** 2, turning))

    def pushes(self, squares: Array, most: float) -> Array:
        """(k - 1,): the most that the group's speed may change by in a second."""
        left = (most - self.bend * squares) / self.stretch
        return np.asarray(np.minimum(left[1:], left[:-1]))


class Cruise:
    """The way that a group has come on any frame, from its speeds on some rising frames."""

    def __init__(self, frames: Array, ways: Array, speeds: Array, arrives: bool = True) -> None:
        """Speeds are per frame. They change evenly from one frame to the next."""
        self._frames, self._ways, self._speeds = frames.tolist(), ways.tolist(), speeds.tolist()
        self.start, self.end = self._frames[0], self._frames[-1] if arrives else math.inf

    def _at(self, frame: float) -> tuple[float, float]:
        at = bisect.bisect_right(self._frames, frame) - 1
        if not 0 <= at < len(self._frames) - 1:
            return self._ways[max(at, 0)], self._speeds[max(at, 0)]
        since, speed = frame - self._frames[at], self._speeds[at]
        gain = (self._speeds[at + 1] - speed) * since / (self._frames[at + 1] - self._frames[at])
        return self._ways[at] + (speed + gain / 2) * since, speed + gain

    def __call__(self, frame: float) -> float:
        return self._at(frame)[0]

    def speed_on(self, frame: float) -> float:
        return self._at(frame)[1]

    def shifted(self, frames: float) -> "Cruise":
        return Cruise(np.add(self._frames, frames), np.array(self._ways), np.array(self._speeds))


class Momentum(NamedTuple):
    """The most acceleration of any unit, and that of the group as it starts and brakes."""

    most: float
    push: float
    fps: float

    def _table(
        self, strain: Strain, speed: float, ends: tuple[float, float]
    ) -> tuple[Array, Array, Array]:
        """The seconds, ways and speeds of the fastest run that has some speeds at its ends."""
        length, (first, last) = float(strain.efforts[-1]), np.square(ends) / (2 * self.push)
        ramp = speed * speed / (2 * self.push)
        # On a straight way, these are where its acceleration changes.
        turns = (ramp - first, length - ramp + last, (length + last - first) / 2, length / 2)
        strain = strain.with_points(turns)
        limits, steps = strain.squared_limits(speed, self.most), np.diff(strain.efforts)
        gained = np.r_[
            0, np.cumsum(2 * steps * strain.pushes(limits, self.most).clip(0, self.push))
        ]
        limits[[0, -1]] = np.square(ends)
        limits = np.minimum.accumulate(limits - gained) + gained
        limits = np.minimum.accumulate((limits + gained)[::-1])[::-1] - gained
        limits = np.maximum(limits, ends[0] ** 2 - gained)
        speeds = np.sqrt(np.maximum(limits, ends[1] ** 2 - gained[-1] + gained).clip(0))
        seconds = np.r_[0, np.cumsum(2 * steps / (speeds[1:] + speeds[:-1]))]
        return seconds, strain.efforts, speeds

    def at_speed(
        self, strain: Strain, start: float, speed: float, ends: tuple[float, float] = (0, 0)
    ) -> Cruise:
        """The run that holds a speed wherever it can."""
        if strain.efforts[-1] < 1e-8 or not speed:
            stands = np.array([start]), strain.efforts[-1:] * bool(speed), np.zeros(1)
            return Cruise(*stands, arrives=bool(speed or not strain.efforts[-1]))
        seconds, ways, speeds = self._table(strain, speed, ends)
        return Cruise(start + seconds * self.fps, ways, speeds / self.fps)

    def in_time(
        self, strain: Strain, start: float, end: float, ends: tuple[float, float] = (0, 0)
    ) -> Cruise:
        """The run between two frames. Where they are too few, it takes more acceleration."""
        if (mean := float(strain.efforts[-1]) * self.fps / (end - start)) < 1e-8:
            return Cruise(np.array([start, end]), strain.efforts[[0, -1]], np.zeros(2))

        def table(haste: float) -> tuple[Array, Array, Array]:
            more = max(haste / 2, 1) ** 8
            harder = self._replace(most=self.most * more, push=self.push * more)
            return harder._table(strain, mean * min(haste, 2 * more**0.05), ends)

        low, high = 1.0, 64.0
        for _ in range(22):
            middle = math.sqrt(low * high)
            is_late = table(middle)[0][-1] * self.fps > end - start
            low, high = (middle, high) if is_late else (low, middle)
        seconds, ways, speeds = table(high)
        fps = (end - start) / seconds[-1]
        return Cruise(np.r_[start + seconds[:-1] * fps, end], ways, speeds / fps)

    def passing(self, strain: Strain, speed: float, effort: float) -> float:
        """The speed at an effort, on a run from a halt to a halt."""
        if strain.efforts[-1] < 1e-8:
            return 0.0
        _, ways, speeds = self._table(strain, speed, (0, 0))
        return math.sqrt(np.interp(effort, ways, speeds**2))

    def guided(
        self,
        strain: Strain,
        frames: Iterable[float],
        wanted: Callable[[float, float], float],
        ends: tuple[float, float] = (0, 0),
    ) -> Cruise:
        """The run at the speed that is `wanted` on each frame, after the way that it has come.

        After the last of the rising frames it holds that speed. It may end below that of `ends`.
        """
        length, coming = float(strain.efforts[-1]), iter(frames)
        fine = strain.with_points(length - np.geomspace(1e-3, length + 1e-3, 30))
        turning = fine.squared_limits(1e4, self.most)
        pushes = fine.pushes(turning * (fine.bend > 1e-3), self.most).clip(0, self.push)
        gained = np.r_[0, np.cumsum(2 * np.diff(fine.efforts) * pushes)]
        turning[-1] = ends[1] ** 2
        ceiling = np.minimum.accumulate((turning + gained)[::-1])[::-1] - gained
        rows = [(next(coming), 0.0, ends[0])]
        for frame in coming:
            before, way, speed = rows[-1]
            seconds, left = (frame - before) / self.fps, length - way
            if left <= speed * seconds or left < 1e-8:
                last = min(speed, ends[1])
                rows.append(
                    (before + 2 * left / (speed + last or math.inf) * self.fps, length, last)
                )
                break
            at = min(int(np.searchsorted(fine.efforts, way)), len(pushes) - 1)
            change = pushes[at] * seconds
            goal = wanted(frame, way) * min(_HURRY / fine.stretch[at], 1)
            most = math.sqrt(max(np.interp(way + speed * seconds, fine.efforts, ceiling), 0))
            later = min(max(goal, speed - change), speed + change, most, left / seconds)
            rows.append((frame, way + (speed + later) * seconds / 2, later))
        frame, way, speed = rows[-1]
        table = np.array(rows).T
        if way < length and (held := wanted(frame, way)):
            rest = strain.with_points([way])
            rest = Strain(*(each[rest.efforts >= way - 1e-9] for each in rest))
            rest = rest._replace(efforts=rest.efforts - way)
            more = self._table(rest, held, (speed, min(held, ends[1])))
            table = np.c_[table, np.array([frame + more[0] * self.fps, way + more[1], more[2]])]
            table[1, -1] = way = length
        return Cruise(table[0], table[1], table[2] / self.fps, arrives=way >= length)
