"""How far each unit has been turned by a behavior whose falloff changes.

A unit turns while it is inside, so its cycles are a sum over the steps of its past.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work, finish
from ..plan.runs import KeptRun
from .behavior_context import Rate

# The most unit steps that are kept, for scrubbing back.
_KEPT = 4_000_000


@dataclass
class Sums:
    """The (n,) cycles that units have made by some steps. It holds arrays only."""

    by_step: dict[int, Array] = field(default_factory=dict)
    # Those of every so many steps stay, and of the others the latest.
    stride: int = 8
    latest: int = 0

    def add(self, step: int, cycles: Array) -> None:
        if self.latest % self.stride:
            self.by_step.pop(self.latest, None)
        self.by_step[step], self.latest = cycles, step
        if len(self.by_step) > max(_KEPT // len(cycles), 16):
            self.stride *= 2
            kept = (at for at in self.by_step if at == step or not at % self.stride)
            self.by_step = {at: self.by_step[at] for at in kept}


class Exposure:
    """`strength` gives each unit's (n,) share on a frame. Before `first` that is taken to hold."""

    def __init__(
        self,
        rate: Rate,
        strength: Callable[[float], Array],
        first: float,
        run: KeptRun[Sums] | None,
    ) -> None:
        self._rate, self._clock, self._run, self._own = rate, rate.clock, run, Sums()
        self._first = math.floor(rate.clock.step_at(first))
        self._strength = lru_cache(maxsize=4)(lambda step: strength(self._frame(step + 0.5)))
        self.cycles_at = lru_cache(maxsize=4)(self._cycles_at)

    def _frame(self, step: float) -> float:
        return float(self._clock.frame_of_step(self._first + step))

    def _step(self, frame: float) -> int:
        return max(math.floor(self._clock.step_at(frame)) - self._first, 0)

    def _made(self, step: int, until: float) -> Array:
        """The cycles that are made from the beginning of a step on."""
        made = self._rate.made_by(until) - self._rate.made_by(self._frame(step))
        return np.asarray(self._strength(step) * made)

    def prepare(self, frame: float) -> Work[Array]:
        """Sum up to the step that a frame is in, and return the (n,) cycles at its beginning."""
        wanted = self._step(frame)
        sums = self._run.up_to(self._frame(wanted + 1)) if self._run else self._own
        if not sums.by_step:
            sums.add(0, self._strength(0) * self._rate.made_by(self._frame(0)))
        known = max(at for at in sums.by_step if at <= wanted)
        cycles = sums.by_step[known]
        for step in range(known, wanted):
            sums.add(step + 1, cycles := cycles + self._made(step, self._frame(step + 1)))
            yield Progress("Turning", step / wanted)
        if self._run and wanted > known:
            self._run.note_growth()
        return cycles

    def _cycles_at(self, frame: float) -> Array:
        return np.asarray(finish(self.prepare(frame)) + self._made(self._step(frame), frame))
