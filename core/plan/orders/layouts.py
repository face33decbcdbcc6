"""Which layouts are in play while orders are carried out."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import TAU, Array, lengths
from ...base.cache import memoized
from ..cues.cue_layouts import CueLayouts
from ..cues.planned_cue import PlannedCue
from ..times import Times

_SIDES = TAU * np.arange(64) / 64


class Play(NamedTuple):
    """A cue, and the first and last frame of its morph."""

    start: float
    end: float
    cue: PlannedCue


@memoized()
def outermost(slots: Array) -> Array:
    """Those of (s, 3) slots that reach farthest in some direction."""
    reaches = np.outer(slots[:, 0], np.cos(_SIDES)) + np.outer(slots[:, 1], np.sin(_SIDES))
    return slots[np.unique(reaches.argmax(0))] if len(slots) else np.zeros((1, 3))


class LayoutsInPlay:
    """Goes by what is known so far. A cue that waits for an object is taken to be in play too."""

    def __init__(
        self,
        layouts: CueLayouts,
        times: Times,
        is_reversed: Callable[[float], bool],
    ) -> None:
        self._cues = [cue for cue in layouts.cues if not cue.detached_by]
        self._snapshot, self._times, self._is_reversed = layouts.snapshot, times, is_reversed
        self._known: dict[tuple[tuple[int, bool], ...], Array] = {}

    def _start(self, cue: PlannedCue) -> float:
        is_on_course = cue.settings.trigger in ("waypoint", "arrival", "proximity")
        return math.inf if cue.number and is_on_course else self._times.cue_start(cue.index)

    def _plays(self) -> Iterator[Play]:
        size = 0.0
        for start, cue in sorted(((self._start(e), e) for e in self._cues), key=lambda e: e[0]):
            # How long a morph with a speed takes is known only once it is matched.
            size, speed = (
                max(size, cue.slots_at_rest.radius),
                self._snapshot.cues[cue.index].settings.speed,
            )
            frames = 2 * size / speed * cue.snapshot.fps if speed else cue.settings.duration
            yield Play(start, start + frames, cue)

    def starts_after(self, frame: float) -> list[float]:
        """The rising frames on which the later cues begin, as far as they are known."""
        return [play.start for play in self._plays() if frame < play.start < math.inf]

    def between(self, first: float, last: float) -> list[Array]:
        """The (s, 3) slots of each layout that units may be in between two frames."""
        return [self._slots(*each) for each in self._chosen(first, last)] or [np.zeros((1, 3))]

    def _chosen(self, first: float, last: float) -> list[tuple[PlannedCue, bool]]:
        found: list[tuple[PlannedCue, bool]] = []
        for start, end, cue in self._plays():
            if start <= last or cue.settings.trigger == "proximity":
                reuse = cue.settings.reuse if cue.number else "home"
                is_reversed = reuse != "home" and self._is_reversed(min(start, last))
                is_reversed = found[-1][1] if reuse == "previous" and found else is_reversed
                found = [
                    *found[: None if cue.is_for_some or end > first else 0],
                    (cue, is_reversed),
                ]
        return found

    def _slots(self, cue: PlannedCue, is_reversed: bool) -> Array:
        return np.asarray(cue.slots_at_rest.positions * ((-1, -1, 1) if is_reversed else 1))

    def outline(self, frame: float) -> Array:
        """(k, 3): the outer slots of all that is in play on a frame."""
        chosen = self._chosen(frame, frame)
        if (key := tuple((cue.number, flag) for cue, flag in chosen)) not in self._known:
            self._known[key] = outermost(np.concatenate(self.between(frame, frame)))
        return self._known[key]

    def radius(self, frame: float) -> float:
        return float(lengths(self.outline(frame)[:, :2]).max())
