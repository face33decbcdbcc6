"""How the ranks of one cue close after those who fall in it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Array
from ..seating.seater import Seating, closed
from .falls import Closing, closing_of

if TYPE_CHECKING:
    from ..cues.planned_cue import PlannedCue


class Ranks:
    """One seated cue under casualties."""

    def __init__(self, cue: "PlannedCue") -> None:
        self._cue, self._falls = cue, cue.timeline.falls

    @cached_property
    def _until(self) -> Array:
        """(n,): the frame on which a later cue takes each unit away."""
        until = np.full(len(self._cue.moves), np.inf)
        for later in self._cue.cues[: self._cue.number : -1]:
            until[later.moves] = later.start
        return until

    @cached_property
    def _fallen(self) -> Array:
        """The units that fall while they stand in it, in order."""
        assert self._falls is not None
        hit, until = self._falls.hit, self._until
        units = np.flatnonzero(
            self._cue.seating.moves & self._cue.seating.present & (hit < np.inf) & (hit <= until)
        )
        return np.asarray(units[np.argsort(hit[units], kind="stable")])

    @cached_property
    def closing(self) -> Closing | None:
        """How its units step up into the places of those who fall, if any do."""
        return self.closing_until(self._until)

    def closing_until(self, until: Array) -> Closing | None:
        """As `closing`, if each unit steps up only until its one of (n,) frames."""
        if self._falls is None or not len(fallen := self._fallen):
            return None
        turns_about = (
            self._cue.timeline.course.is_reversed if not self._cue.detached_by else lambda _: False
        )
        rears = np.array(
            [-1.0 if turns_about(frame) else 1.0 for frame in self._falls.hit[fallen].tolist()]
        )
        sizes = self._cue.snapshot.bodies.radius[self._cue.members.role_of]
        seated = self._cue.seating.moves & self._cue.seating.present
        return closing_of(
            self._cue.goals(),
            seated,
            until,
            sizes,
            self._falls,
            fallen,
            rears,
            np.array([self._marches(frame) for frame in self._falls.hit[fallen].tolist()]),
            self._cue.snapshot.own_clock.fps,
        )

    def _marches(self, frame: float) -> bool:
        before, now = (self._cue.anchor(at).matrix for at in (frame - 1, frame))
        return bool(np.abs(now - before).max() > 1e-6)

    @cached_property
    def seating(self) -> Seating:
        """Its seating once the ranks have closed."""
        if self.closing is None:
            return self._cue.seating
        gone = np.isin(np.arange(len(self._cue.moves)), self._fallen)
        return closed(self._cue.seating, self.closing.seat, gone)
