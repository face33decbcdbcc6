"""The tempo map: on which frame each beat of the music falls, and its bars."""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .errors import MusterError
from .signals import Signal

# In beats: what is only rounding.
_SAME_BEAT = 1e-4


class TempoChange(NamedTuple):
    """A beat, and the beats per minute from there on. A gradual one is reached evenly."""

    beat: float
    tempo: float
    is_gradual: bool = False


def tidy_beats(beats: float) -> float:
    """Without the rounding that a way through frames leaves."""
    near = round(beats * 12) / 12
    return near if abs(beats - near) < 10 * _SAME_BEAT else beats


@dataclass(frozen=True)
class Tempo:
    """Beat 1 is on the frame `first`. The first and the last tempo go on without end."""

    changes: tuple[TempoChange, ...] = (TempoChange(1, 120),)
    first: float = 1.0
    # The frames that play in a real second.
    fps: float = 24.0
    # Each bar from which another number of beats holds. The first begins on beat 1.
    meters: tuple[tuple[int, int], ...] = field(default=((1, 4),), compare=False)
    # Each rehearsal mark's bar and name.
    marks: tuple[tuple[int, str], ...] = field(default=(), compare=False)

    @cached_property
    def _beats(self) -> list[float]:
        return [each.beat for each in self.changes]

    def _slope(self, at: int) -> float:
        """How much the tempo grows with each beat after a change."""
        here, *later = self.changes[at : at + 2]
        is_even = not (later and later[0].is_gradual)
        return 0.0 if is_even else (later[0].tempo - here.tempo) / (later[0].beat - here.beat)

    def _frames_after(self, at: int, beats: float) -> float:
        tempo, slope = self.changes[at].tempo, self._slope(at) * (beats > 0)
        return (
            60 * self.fps * (math.log1p(slope * beats / tempo) / slope if slope else beats / tempo)
        )

    @cached_property
    def _frames(self) -> list[float]:
        spans = map(self._frames_after, range(len(self._beats)), np.diff(self._beats).tolist())
        return [float(each) for each in np.cumsum([self.first, *spans])]

    def frame_of(self, beat: float) -> float:
        at = max(bisect.bisect_right(self._beats, beat) - 1, 0)
        return self._frames[at] + self._frames_after(at, beat - self._beats[at])

    def beat_at(self, frame: float) -> float:
        at = max(bisect.bisect_right(self._frames, frame) - 1, 0)
        minutes = (frame - self._frames[at]) / (60 * self.fps)
        (beat, tempo, _), slope = self.changes[at], self._slope(at) * (minutes > 0)
        return beat + tempo * (math.expm1(slope * minutes) / slope if slope else minutes)

    def evened(self, start: float, end: float, reach: float) -> tuple[Array, Array]:
        """Frames between two, and the shares of its beats by each, with no jolt in the tempo.

        That is averaged over so many frames to each side.
        """
        frames = np.linspace(start, end, min(8 * math.ceil(end - start), 20_000) + 1)
        steps = np.diff([self.beat_at(each) for each in frames.tolist()])
        side = min(math.ceil(reach / (frames[1] - start)), len(steps))
        sums = np.cumsum(np.pad(steps, (side + 1, side), "edge"))
        gone = np.r_[0, np.cumsum(sums[2 * side + 1 :] - sums[: -2 * side - 1])]
        return frames, gone / gone[-1]

    def tempo_at(self, frame: float) -> float:
        at = max(bisect.bisect_right(self._frames, frame) - 1, 0)
        beat, tempo, _ = self.changes[at]
        return tempo + self._slope(at) * max(self.beat_at(frame) - beat, 0)

    def after(self, frame: float, beats: float) -> float:
        """The frame that is so many beats later."""
        return (
            self.frame_of(self.beat_at(frame) + beats) if beats and math.isfinite(frame) else frame
        )

    def described(self) -> Array:
        """For a key."""
        return np.array([*np.ravel(self.changes), self.first, self.fps], np.float32)

    def beats_between(self, start: float, end: float) -> float:
        return tidy_beats(self.beat_at(end) - self.beat_at(start))

    @cached_property
    def _downbeats(self) -> list[int]:
        """The beat on which each of `meters` begins."""
        bars, sizes = np.array(self.meters).T
        return [int(each) for each in np.cumsum([1, *(np.diff(bars) * sizes[:-1])])]

    def beat_of_bar(self, bar: int) -> int:
        at = max(bisect.bisect_right(self.meters, (bar, math.inf)) - 1, 0)
        return self._downbeats[at] + (bar - self.meters[at][0]) * self.meters[at][1]

    def bar_of(self, beat: float) -> tuple[int, int]:
        """The bar that a beat is in, and its count there, from 1."""
        whole = math.floor(beat + _SAME_BEAT)
        at = max(bisect.bisect_right(self._downbeats, whole) - 1, 0)
        bars, count = divmod(whole - self._downbeats[at], self.meters[at][1])
        return self.meters[at][0] + bars, count + 1

    def beats_in(self, first: float, last: float) -> range:
        """The whole beats between two frames, from beat 1 on."""
        return range(max(math.ceil(self.beat_at(first)), 1), math.floor(self.beat_at(last)) + 1)

    def next_beat(self, frame: float) -> int:
        """The number of the first beat that is not half a frame or more before a frame."""
        return math.floor(self.beat_at(frame - 0.5 - 1e-6)) + 1

    def continued(self, beat: int, frame: float, tempo: float) -> "Tempo":
        """The same before a beat, which falls on a frame and has another tempo from there on."""
        before = self.frame_of(beat - 1)
        if beat <= 1 or before >= frame:
            first = frame - (beat - 1) * 60 * self.fps / tempo if beat > 1 else frame
            return replace(self, changes=(TempoChange(1, tempo),), first=first)
        is_gradual = any(e.is_gradual for e in self.changes[bisect.bisect(self._beats, beat) :][:1])
        kept = [each for each in self.changes if each.beat < beat - 1]
        if is_gradual or any(e.is_gradual and beat - 1 <= e.beat <= beat for e in self.changes):
            kept.append(TempoChange(beat - 1 - 1e-9, self.tempo_at(before - 1e-6), True))
        # The beat before takes the time that is left.
        bridge = TempoChange(beat - 1, 60 * self.fps / (frame - before))
        kept += [bridge] * (not kept or not math.isclose(kept[-1].tempo, bridge.tempo))
        return replace(self, changes=(*kept, TempoChange(beat, tempo)))


class PerBeat(Signal[float]):
    """A rate in cycles a beat, read in cycles a second. Its cycles count from beat 1."""

    def __init__(self, rate: Signal[float], tempo: Tempo, fps: float) -> None:
        def per_second(frame: float) -> float:
            return rate(frame) * tempo.tempo_at(frame) / 60 * fps / tempo.fps

        def describe(frames: Any) -> Any:
            return rate.describe(frames), tempo.described()

        super().__init__(per_second, describe)
        self._rate, self._tempo, self._fps = rate, tempo, fps
        self.static = rate.static and len(tempo.changes) == 1

    def area(self, first: float, last: float) -> float:
        beats = self._tempo.beat_at(last) - self._tempo.beat_at(first)
        return self._rate.area(first, last) / (last - first) * beats * self._fps

    def integral(self, origin: float, frame: float) -> float:
        if self._rate.static:
            return self._rate(0) * (self._tempo.beat_at(frame) - 1) * self._fps
        return super().integral(self._tempo.first, frame)


def tapped(frames: Sequence[float], fps: float) -> tuple[float, float]:
    """The frame of the first of some taps and their tempo, by a fit. Taps may have been missed."""
    gaps = np.diff(frames)
    if len(gaps) < 2 or gaps.min() <= 0:
        raise MusterError("Tap at least three beats in a row while the scene plays")
    beats = np.r_[0, np.cumsum(np.maximum(np.rint(gaps / np.median(gaps)), 1))]
    length, first = np.polyfit(beats, frames, 1).tolist()
    return first, 60 * fps / length


def runs(values: Sequence[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
    """The pairs whose second part differs from that of the one before."""
    return (pair for at, pair in enumerate(values) if not at or pair[1] != values[at - 1][1])
