"""Values that only Blender can work out."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import rounded
from ...core.base.signals import Signal
from ..blender import probe

# The most frames that are probed ahead of the one that was asked for.
_MOST_AHEAD = 128


class Probed(Signal[Any]):
    """A property of an object as Blender evaluates it. Each frame is probed once, and kept."""

    def __init__(
        self, subject: probe.Evaluated, path: str, cast: Callable[[Any], Any], settles: float
    ) -> None:
        super().__init__(self._value, self._sampled, settles)
        self._subject, self._path, self._cast = subject, path, cast
        self._known: dict[float, Any] = {}
        # The last frame that was probed in a row, and how many were.
        self._reached, self._run = -math.inf, 0

    def _sampled(self, frames: Array) -> Array:
        return rounded(list(map(self, frames.tolist())))

    def _read(self, evaluated: Any) -> Any:
        return self._cast(evaluated.path_resolve(self._path))

    def _value(self, frame: float) -> Any:
        frame = round(min(frame, self.settles + 1), 6)
        if frame not in self._known:
            for at in self._worth_probing(frame):
                if at not in self._known:
                    self._known[at] = self._read(probe.evaluated(self._subject, at, self._path))
        return self._known[frame]

    def _worth_probing(self, frame: float) -> list[float]:
        """The frame, and those that are likely next. Opening a probe costs more than they do."""
        stride = frame - self._reached
        if 0 < stride <= 4 and self._run:
            self._run = min(2 * self._run, _MOST_AHEAD)
            frames = [round(frame + at * stride, 6) for at in range(self._run)]
        else:
            self._run, whole = 2, math.floor(frame)
            # Panels look a little each way from the current frame, and cannot probe.
            is_shown = abs(frame - self._subject.scene.frame_current_final) < 3
            frames = [*range(whole - 2, whole + 2), frame] if is_shown else [frame]
        self._reached = frames[-1] if frame % 1 else max(frames)
        return frames

    def area(self, first: float, last: float) -> float:
        """The integral, with the value taken as linear between whole frames to probe no more."""
        middle = (first + last) / 2
        whole = math.floor(middle)
        value = self(whole) + (self(whole + 1) - self(whole)) * (middle - whole)
        return float(value * (last - first))

    def is_outdated(self, frame: float) -> bool:
        """Whether Blender now gives another value on this frame than was read."""
        known = self._known.get(round(min(frame, self.settles + 1), 6))
        if known is None or (ready := probe.at_hand(self._subject.obj, frame)) is None:
            return False
        return not np.allclose(self._read(ready), known, atol=1e-5)
