"""Keep what runs step by step from the start, for every later player of the same inputs."""

import itertools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from ..base.cache import SOLUTIONS, size_of
from ..schema.params import Affects
from .plan import Plan

R = TypeVar("R")


class Mark(NamedTuple):
    """A digest of some input that has no part in what comes before a frame."""

    frame: float
    key: str


class Inputs(Protocol):
    """A run's inputs in the order of time."""

    def lasting(self, last: float) -> str:
        """A digest of all that acts from the first frame on, with its values up to a frame."""

    def marks(self, last: float) -> Sequence[Mark]:
        """One for each of the other inputs, in rising order."""

    def look(self, number: int) -> Mark:
        """The planned places on one of some evenly spaced frames."""

    def look_frame(self, number: int) -> float: ...


class Resumption(NamedTuple, Generic[R]):
    """How a run goes on from that of other inputs. `cut` gives what holds of one before a frame."""

    sort: Hashable
    inputs: Callable[[], Inputs]
    cut: Callable[[R, float], R]


@dataclass
class _Latest:
    """Where the latest run is kept that began in some way."""

    place: Hashable
    nbytes = 0


@dataclass
class _Kept(Generic[R]):
    """A run, the frame up to which it may have read its inputs, and their key up to there."""

    run: R
    until: float
    key: str
    # As `Inputs` gave them for the frame `noted`.
    noted: float = -math.inf
    lasting: str = ""
    marks: Sequence[Mark] = ()
    looks: list[Mark] = field(default_factory=list)

    @property
    def nbytes(self) -> int:
        return size_of(self.run)

    def agrees_until(self, inputs: Inputs) -> tuple[float, list[Mark]]:
        """The frame before which other inputs are the same as its own, and its looks up to that."""
        if not self.looks or inputs.lasting(self.noted) != self.lasting:
            return -math.inf, []
        never = Mark(math.inf, "")
        pairs = itertools.zip_longest(self.marks, inputs.marks(self.noted), fillvalue=never)
        edited = next((min(a.frame, b.frame) for a, b in pairs if a != b), math.inf)
        # An edit can reach back further, as to the start of a way that must change.
        same = itertools.takewhile(
            lambda each: each[1].frame < edited and inputs.look(each[0]) == each[1],
            enumerate(self.looks),
        )
        looks = [look for _, look in same]
        return looks[-1].frame if looks else -math.inf, looks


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
        resumption: Resumption[R] | None = None,
    ) -> None:
        """`key` digests the inputs up to a frame. `start` gives what sort of run it is, with any
        other inputs, and its first frame. `begin` gives a new run, and the frame that it is at.
        """
        self._key, self._start, self._begin, self._resumption = key, start, begin, resumption
        self._kept: _Kept[R] | None = None
        # The frame up to which the run is known to fit these inputs.
        self._checked = -math.inf

    @staticmethod
    def of(
        plan: Plan,
        affects: Affects,
        begin: Callable[[], tuple[R, float]],
        sort: Hashable = None,
        resumption: Resumption[R] | None = None,
    ) -> "KeptRun[R]":
        """A run that reads only one plan. Saved slots and matches are inputs too."""
        start = ((affects, plan.saved.key, sort), plan.snapshot.clock.origin)
        return KeptRun(partial(plan.key, affects), lambda: start, begin, resumption)

    @cached_property
    def _place(self) -> Hashable:
        sort, first = self._start()
        return KeptRun, sort, self._key(first)

    @cached_property
    def _inputs(self) -> Inputs:
        assert self._resumption is not None
        return self._resumption.inputs()

    @cached_property
    def _lineage(self) -> Hashable:
        assert self._resumption is not None
        return Resumption, self._resumption.sort, self._inputs.lasting(self._start()[1])

    def up_to(self, frame: float) -> R:
        """The run, which may then be taken on as far as `frame`."""
        if self._kept and frame <= self._checked:
            return self._kept.run
        kept = self._kept or SOLUTIONS.find(self._place)
        if kept is None or kept.key != self._key(kept.until):
            SOLUTIONS.put(self._place, kept := self._begun())
        if frame > kept.until:
            kept.until, kept.key = frame, self._key(frame)
        self._kept, self._checked = kept, kept.until
        return kept.run

    def _begun(self) -> _Kept[R]:
        (run, until), looks = self._begin(), list[Mark]()
        latest = self._resumption and SOLUTIONS.find(self._lineage)
        earlier = SOLUTIONS.find(latest.place) if latest else None
        is_saved = until > self._start()[1]
        if self._resumption and earlier and not is_saved:
            agreed, looks = earlier.agrees_until(self._inputs)
            if looks:
                run, until = self._resumption.cut(earlier.run, agreed), max(agreed, until)
        kept = _Kept(run, until, self._key(until), looks=looks)
        if is_saved and not earlier:
            self._note(kept, until)
        return kept

    def _note(self, kept: _Kept[R], reached: float) -> None:
        if self._resumption and reached > kept.noted:
            inputs = self._inputs
            while inputs.look_frame(len(kept.looks)) <= reached:
                kept.looks.append(inputs.look(len(kept.looks)))
            kept.noted, kept.lasting, kept.marks = (
                reached,
                inputs.lasting(reached),
                inputs.marks(reached),
            )
            SOLUTIONS.put(self._lineage, _Latest(self._place))

    def note_growth(self, reached: float = -math.inf) -> None:
        """Tell the cache how large the run has become, and the frame up to which it has read."""
        if self._kept:
            self._note(self._kept, reached)
            SOLUTIONS.put(self._place, self._kept)
