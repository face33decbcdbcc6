"""Keep what runs step by step from the start, for every later player of the same inputs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from ..base.cache import SOLUTIONS, size_of
from ..plan.plan import Plan
from ..schema.params import Affects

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

    def __init__(self, plan: Plan, affects: Affects, begin: Callable[[], tuple[R, float]]) -> None:
        """`begin` gives a new run, and the frame that it has got to already."""
        self._plan, self._affects, self._begin = plan, affects, begin
        self._kept: _Kept[R] | None = None

    @cached_property
    def _place(self) -> Hashable:
        # Saved slots and matches are inputs too.
        start, saved = self._plan.snapshot.clock.origin, self._plan.saved
        return KeptRun, self._affects, self._plan.key(self._affects, start), saved.key

    def up_to(self, frame: float) -> R:
        """The run, which may then be taken on as far as `frame`."""
        kept = self._kept or SOLUTIONS.find(self._place)
        if kept is None or kept.key != self._plan.key(self._affects, kept.until):
            run, until = self._begin()
            kept = _Kept(run, until, self._plan.key(self._affects, until))
            SOLUTIONS.put(self._place, kept)
        if frame > kept.until:
            kept.until, kept.key = frame, self._plan.key(self._affects, frame)
        self._kept = kept
        return kept.run

    def note_growth(self) -> None:
        """Tell the cache how large the run has become."""
        if self._kept:
            SOLUTIONS.put(self._place, self._kept)
