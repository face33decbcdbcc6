"""Values that change with time, and the clock that turns frames into seconds."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .digest import digest, rounded

# History advances in steps of seconds, so that it does not depend on the frame rate.
STEPS_PER_SECOND = 24


class Clock(NamedTuple):
    fps: float = 24.0
    start: float = 1.0
    end: float = 250.0

    def seconds(self, frame: Any) -> Any:
        return (frame - self.start) / self.fps

    def step_at(self, frame: float) -> float:
        """The fractional history step of a frame."""
        return round((frame - self.start) * STEPS_PER_SECOND / self.fps, 9)

    def frame_of_step(self, step: Any) -> Any:
        return self.start + step * (self.fps / STEPS_PER_SECOND)

    def step_frames(self) -> Array:
        """The frames of the steps that cover the scene's range."""
        return np.asarray(self.frame_of_step(np.arange(math.ceil(self.step_at(self.end)) + 2)))


class Signal:
    """A value as a function of the frame. `key` is equal for equal functions."""

    static = False

    def __init__(self, function: Callable[[float], Any], key: Callable[[], str]) -> None:
        self._function = function
        self._make_key = key
        self._sums: dict[tuple[float, int], list[float]] = {}

    def __call__(self, frame: float) -> Any:
        return self._function(frame)

    @cached_property
    def key(self) -> str:
        return self._make_key()

    def area(self, first: float, last: float) -> float:
        """The integral over at most one frame. Midpoints are exact for held and linear keys."""
        width = (last - first) / 4
        return float(sum(self(first + (part + 0.5) * width) for part in range(4)) * width)

    def integral(self, origin: float, frame: float) -> float:
        """The integral from `origin` to `frame`, in value times frames."""
        way = 1 if frame >= origin else -1
        whole = math.floor(abs(frame - origin))
        sums = self._sums.setdefault((origin, way), [0.0])
        for done in range(len(sums) - 1, whole):
            sums.append(sums[-1] + self.area(origin + way * done, origin + way * (done + 1)))
        reached = origin + way * whole
        return sums[whole] + (self.area(reached, frame) if frame != reached else 0.0)


class Constant(Signal):
    static = True

    def __init__(self, value: Any, key: Callable[[], str] | None = None) -> None:
        is_matrix = isinstance(value, np.ndarray) and value.shape == (4, 4)
        super().__init__(
            lambda _: value, key or (lambda: digest(rounded(value) if is_matrix else value))
        )
        self.value = value

    def integral(self, origin: float, frame: float) -> float:
        return float(self.value * (frame - origin))


class Values(Mapping[str, Any]):
    """Named settings, each a plain value or a Signal."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)
        signals = {name: value for name, value in values.items() if isinstance(value, Signal)}
        self._changing = {name: signal for name, signal in signals.items() if not signal.static}
        self._fixed = {**values, **{n: s(0) for n, s in signals.items() if s.static}}
        self.static = not self._changing

    def __getitem__(self, name: str) -> Any:
        """The plain value, or the Signal where it changes."""
        return self._fixed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def signal(self, name: str) -> Signal:
        value = self._values[name]
        return value if isinstance(value, Signal) else Constant(value)

    def value(self, name: str, frame: float) -> Any:
        return self._changing[name](frame) if name in self._changing else self._fixed[name]

    def at(self, frame: float) -> Mapping[str, Any]:
        if self.static:
            return self._fixed
        return {**self._fixed, **{name: signal(frame) for name, signal in self._changing.items()}}

    def only(self, *names: str) -> "Values":
        return Values({name: self._values[name] for name in names})

    @cached_property
    def key(self) -> str:
        return digest(self._values)

    def key_at(self, frame: float) -> str:
        return self.key if self.static else digest(self.at(frame))
