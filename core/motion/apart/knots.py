"""The fixed grid of frames on which detours are quadratic splines."""

import bisect
import itertools
import math
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array

# The fewest intervals in a morph, and in a loop.
_FEWEST = 12
# In intervals: what one window decides, and how much farther it looks.
_DECIDED, AHEAD = 32, 16


class Knots:
    """Frames `usual` apart, or closer in short morphs, with one on each end of every morph.

    Interval k runs from knot k to the next, and takes the spline's rows k to k + 2.
    """

    def __init__(
        self, first: float, usual: float, morphs: Sequence[tuple[float, float]], lap: float = 0.0
    ) -> None:
        """With a `lap` of some frames, each window is one lap."""
        self.usual = lap / max(math.ceil(lap / usual), _FEWEST) if lap else usual
        last = max([first, *(end for _, end in morphs)])
        laps = [first + lap * n for n in range(math.ceil((last - first) / lap) + 1)] if lap else []
        stops = sorted({first, *laps, *itertools.chain(*morphs)})
        starts, ends = np.array(morphs, float).reshape(-1, 2).T
        self._frames, self._paces = [first], list[float]()
        for before, stop in itertools.pairwise(stops):
            playing = (ends - starts)[(starts < stop) & (ends > before)]
            pace = min(self.usual, playing.min(initial=math.inf) / _FEWEST)
            length = stop - self._frames[-1]
            if length > pace / 3 or stop in laps:
                count = math.ceil(length / pace - 1e-6) or 1
                self._frames += np.linspace(self._frames[-1], stop, count + 1)[1:].tolist()
                self._paces += [length / count / pace] * count
        self.lap, self._lap_starts = lap, [bisect.bisect_left(self._frames, at) for at in laps]

    def frame(self, knot: int) -> float:
        beyond = knot - len(self._frames) + 1
        if beyond > 0:
            return self._frames[-1] + beyond * self.usual
        return self._frames[knot] if knot >= 0 else 2 * self._frames[0] - self.frame(1)

    def pace(self, interval: int) -> float:
        """An interval's length, as a share of what is usual there."""
        return self._paces[interval] if interval < len(self._paces) else 1.0

    def interval_at(self, frame: float) -> int:
        if frame < self._frames[-1]:
            return max(bisect.bisect_right(self._frames, frame) - 1, 0)
        return len(self._frames) - 1 + int((frame - self._frames[-1]) / self.usual)

    def window_start(self, window: int) -> int:
        """The first interval that a window decides."""
        if not self.lap:
            return window * _DECIDED
        known = min(window, len(self._lap_starts) - 1)
        return self._lap_starts[known] + (window - known) * round(self.lap / self.usual)

    def window_of(self, interval: int) -> int:
        if not self.lap:
            return interval // _DECIDED
        known = bisect.bisect_right(self._lap_starts, interval) - 1
        if known < len(self._lap_starts) - 1:
            return known
        return known + (interval - self._lap_starts[-1]) // round(self.lap / self.usual)

    def weights(self, interval: int, frame: float) -> Array:
        """(3,): the share of each of an interval's rows in the spline's value on a frame."""
        before, start, end, after = (self.frame(interval + step) for step in range(-1, 3))
        share = min(max((frame - start) / (end - start), 0.0), 1.0)
        first = (1 - share) ** 2 * (end - start) / (end - before)
        last = share**2 * (end - start) / (after - start)
        return np.array([first, 1 - first - last, last])
