"""Values that change with time, and the clock that turns frames into seconds."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from .arrays import Array
from .digest import rounded

# History advances in steps of seconds, so that it does not depend on the frame rate.
STEPS_PER_SECOND = 24

# In seconds. What has history reads a few steps past the frame that it works on.
_FIRST_HORIZON, _LOOK_AHEAD = 12.0, 1.0

# Seconds for which a trigger waits on a motion that has no end.
PATIENCE = 20 * 60

T = TypeVar("T")


class Clock(NamedTuple):
    """A formation's time: the frame rate, and the frame on which its time is 0."""

    fps: float = 24.0
    origin: float = 1.0

    def seconds(self, frame: Any) -> Any:
        return (frame - self.origin) / self.fps

    def step_at(self, frame: float) -> float:
        """The fractional history step of a frame."""
        return round((frame - self.origin) * STEPS_PER_SECOND / self.fps, 9)

    def frame_of_step(self, step: Any) -> Any:
        return self.origin + step * (self.fps / STEPS_PER_SECOND)

    def horizon(self, frame: float) -> float:
        """The end of the stretch of time that a frame lies in: 12, 24, 48... seconds in.

        The stretches depend on neither the scene's range nor on which frame is asked first.
        """
        seconds = max(self.seconds(frame) + _LOOK_AHEAD, _FIRST_HORIZON)
        doublings = math.ceil(math.log2(seconds / _FIRST_HORIZON))
        return self.origin + _FIRST_HORIZON * 2**doublings * self.fps

    def step_frames(self, last: float) -> Array:
        """(s,) frames of the steps from the origin to just past `last`."""
        steps = math.ceil(self.step_at(max(last, self.origin))) + 2
        return np.asarray(self.frame_of_step(np.arange(steps)))

    def watch_until(self, settles: float) -> float:
        """The last frame on which to wait for a thing whose motion ends then, if it ever does."""
        return (
            max(settles, self.origin) if settles < math.inf else self.origin + PATIENCE * self.fps
        )


class Signal(Generic[T]):
    """A value as a function of the frame."""

    static = False
    # The frames of its first and last key, if it has keys at two frames or more.
    keyed_span: tuple[float, float] | None = None

    def __init__(
        self,
        function: Callable[[float], T],
        describe: Callable[[Array], Any],
        settles: float = math.inf,
    ) -> None:
        """`describe` is given some frames. What it returns has a digest, which is equal for two
        signals only if they are equal on those frames. From `settles` on, the value holds still.
        """
        self._function, self.describe, self.settles = function, describe, settles

    @cached_property
    def _sums(self) -> dict[tuple[float, int], list[float]]:
        """The integrals to whole numbers of frames, from an origin in a direction."""
        return {}

    def __call__(self, frame: float) -> T:
        return self._function(frame)

    def area(self: "Signal[float]", first: float, last: float) -> float:
        """The integral over at most one frame. Midpoints are exact for held and linear keys."""
        width = (last - first) / 4
        return float(sum(self(first + (part + 0.5) * width) for part in range(4)) * width)

    def integral(self: "Signal[float]", origin: float, frame: float) -> float:
        """The integral from `origin` to `frame`, in value times frames."""
        way = 1 if frame >= origin else -1
        whole = math.floor(abs(frame - origin))
        sums = self._sums.setdefault((origin, way), [0.0])
        for done in range(len(sums) - 1, whole):
            sums.append(sums[-1] + self.area(origin + way * done, origin + way * (done + 1)))
        reached = origin + way * whole
        return sums[whole] + (self.area(reached, frame) if frame != reached else 0.0)


class Constant(Signal[T]):
    """A value that never changes."""

    static = True
    settles = -math.inf

    def __init__(self, value: T, describe: Callable[[Array], Any] | None = None) -> None:
        self.value, self.describe = value, describe or self._as_it_is

    def __call__(self, frame: float) -> T:
        return self.value

    def _as_it_is(self, _frames: Array) -> Any:
        is_matrix = isinstance(self.value, np.ndarray) and self.value.shape == (4, 4)
        return rounded(self.value) if is_matrix else self.value

    def integral(self: "Constant[float]", origin: float, frame: float) -> float:
        return float(self.value * (frame - origin))
