"""The grid of frames on which detours are quadratic splines, and the windows that it is cut into.

No knot and no window depends on what begins later than its own end. That keeps the past as it is.
"""

import bisect
import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array

# The fewest intervals in a morph, and in a loop.
_FEWEST = 12
# In intervals: the most that one window decides, and how much farther it looks where it may.
_DECIDED, AHEAD = 32, 16


class Sight(NamedTuple):
    """How far a window may look, in frames."""

    frames: float
    # The longest interval, so that a window has enough of them.
    longest: float
    # Whether it may look to the end of a morph that is under way.
    follows_morphs: bool = True
    # What it must look past the intervals that it decides.
    least_ahead: float = 0.0


class WindowKnots(NamedTuple):
    """A window's first knot, the one up to which it decides, and its last."""

    first: int
    decided: int
    last: int


class Knots:
    """Frames `usual` apart, or closer in short morphs, with one on each end of every morph.

    Interval k runs from knot k to the next, and takes the spline's rows k to k + 2.
    """

    def __init__(
        self,
        first: float,
        natural: float,
        morphs: Sequence[tuple[float, float]],
        sight: Sight,
        lap: float = 0.0,
    ) -> None:
        """`natural` is the interval that suits the units' size. With a `lap`, a window is a lap."""
        self._morphs, self._sight, self.lap = morphs, sight, lap
        if lap:
            natural = lap / max(math.ceil(lap / natural), _FEWEST)
        self._natural, self.usual = natural, natural if lap else min(natural, sight.longest)
        last = max([first, *(end for _, end in morphs)])
        laps = [first + lap * n for n in range(math.ceil((last - first) / lap) + 1)] if lap else []
        stops = sorted({*laps, *itertools.chain(*morphs)})
        # For each interval, the length that would be natural there.
        self._frames, self._naturals = [first], list[float]()
        for stop in (each for each in stops if each > first):
            self._lay_up_to(stop, is_needed=stop in laps)
        self._lap_starts = [bisect.bisect_left(self._frames, at) for at in laps]
        self._spans: list[WindowKnots] = []

    def _lay_up_to(self, stop: float, is_needed: bool) -> None:
        start = self._frames[-1]
        step, natural = self.usual, self._natural
        for begins, ends in self._morphs:
            length = ends - begins
            own = length / max(math.ceil(length / self.usual - 1e-6), _FEWEST)
            if begins <= start + own / 3 < ends and begins < stop:
                step, natural = min(step, own), min(natural, length / _FEWEST)
        if stop - start > step / 3 or is_needed:
            count = max(math.ceil((stop - start) / step - 1 / 3), 1)
            self._frames += [*(start + at * step for at in range(1, count)), stop]
            self._naturals += [natural] * count

    def frame(self, knot: int) -> float:
        beyond = knot - len(self._frames) + 1
        if beyond > 0:
            return self._frames[-1] + beyond * self.usual
        return self._frames[knot] if knot >= 0 else 2 * self._frames[0] - self.frame(1)

    def pace(self, interval: int) -> float:
        """An interval's length, as a share of what is natural there."""
        natural = self._naturals[interval] if interval < len(self._naturals) else self._natural
        return (self.frame(interval + 1) - self.frame(interval)) / natural

    def interval_at(self, frame: float) -> int:
        if frame < self._frames[-1]:
            return max(bisect.bisect_right(self._frames, frame) - 1, 0)
        near = len(self._frames) - 1 + round((frame - self._frames[-1]) / self.usual)
        return near - (self.frame(near) > frame)

    def span(self, window: int) -> WindowKnots:
        while len(self._spans) <= window:
            first = self._spans[-1].decided if self._spans else 0
            self._spans.append(self._lap_span(len(self._spans)) if self.lap else self._span(first))
        return self._spans[window]

    def _lap_span(self, window: int) -> WindowKnots:
        def start(lap: int) -> int:
            known = min(lap, len(self._lap_starts) - 1)
            return self._lap_starts[known] + (lap - known) * round(self.lap / self.usual)

        return WindowKnots(start(window), start(window + 1), start(window + 1) + AHEAD)

    def limit(self, first: int) -> float:
        """The frame up to which a window from a knot may look."""
        start, sight = self.frame(first), self._sight
        ends = (end for begins, end in self._morphs if begins <= start and sight.follows_morphs)
        return max([start + sight.frames, *ends])

    def _span(self, first: int) -> WindowKnots:
        limit = self.limit(first)
        count = min(self.interval_at(limit + 1e-9) - first, _DECIDED + AHEAD)
        decided = min(
            max(count - AHEAD, count // 4),
            self.interval_at(limit - self._sight.least_ahead) - first,
        )
        return WindowKnots(first, first + max(decided, 1), first + count)

    def window_of(self, interval: int) -> int:
        while not self._spans or self._spans[-1].decided <= interval:
            self.span(len(self._spans))
        return bisect.bisect_right(self._spans, interval, key=lambda span: span.decided)

    def weights(self, interval: int, frame: float, is_last: bool = False) -> Array:
        """(3,): the share of each of an interval's rows in the spline's value on a frame.

        The last of a window does without the next knot.
        """
        before, start, end = (self.frame(interval + step) for step in range(-1, 2))
        after = 2 * end - start if is_last else self.frame(interval + 2)
        share = min(max((frame - start) / (end - start), 0.0), 1.0)
        first = (1 - share) ** 2 * (end - start) / (end - before)
        last = share**2 * (end - start) / (after - start)
        return np.array([first, 1 - first - last, last])
