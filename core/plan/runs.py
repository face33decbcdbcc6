"""Keep what runs step by step from the start, for every later player of the same inputs."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Generic, TypeVar

from ..base.cache import SOLUTIONS, size_of
from ..schema.params import Affects
from .plan import Plan

R = TypeVar("R")


@dataclass
class _Kept(Generic[R]):
    """A run, the frame up to which it may have read its inputs, and their key up to there."""

    run: R
    until: float
    key: str

    @property
    def nbytes(self) -> int:
        return size_of(self.run)


class KeptRun(Generic[R]):
    """One plan's way to its run. A run holds arrays only, so it outlives the plan that began it.

    A probed value is known only on the frames that were asked for. So a run is found by the key of
    its first stretch, and taken only if the key of all that it has read fits too.
    """

    def __init__(
        self,
        key: Callable[[float], str],
        start: Callable[[], tuple[Hashable, float]],
        begin: Callable[[], tuple[R, float]],
    ) -> None:
        """`key` digests the inputs up to a frame. `start` gives what sort of run it is, with any
        other inputs, and its first frame. `begin` gives a new run, and the frame that it is at.
        """
        self._key, self._start, self._begin = key, start, begin
        self._kept: _Kept[R] | None = None
        # The frame up to which the run is known to fit these inputs.
        self._checked = -math.inf

    @staticmethod
    def of(
        plan: Plan, affects: Affects, begin: Callable[[], tuple[R, float]], sort: Hashable = None
    ) -> "KeptRun[R]":
        """A run that reads only one plan. Saved slots and matches are inputs too."""
        start = ((affects, plan.saved.key, sort), plan.snapshot.clock.origin)
        return KeptRun(partial(plan.key, affects), lambda: start, begin)

    @cached_property
    def _place(self) -> Hashable:
        sort, first = self._start()
        return KeptRun, sort, self._key(first)

    def up_to(self, frame: float) -> R:
        """The run, which may then be taken on as far as `frame`."""
        if self._kept and frame <= self._checked:
            return self._kept.run
        kept = self._kept or SOLUTIONS.find(self._place)
        if kept is None or kept.key != self._key(kept.until):
            run, until = self._begin()
            kept = _Kept(run, until, self._key(until))
            SOLUTIONS.put(self._place, kept)
        if frame > kept.until:
            kept.until, kept.key = frame, self._key(frame)
        self._kept, self._checked = kept, kept.until
        return kept.run

    def note_growth(self) -> None:
        """Tell the cache how large the run has become."""
        if self._kept:
            SOLUTIONS.put(self._place, self._kept)
