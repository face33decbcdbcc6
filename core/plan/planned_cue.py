"""One cue in its place on the timeline."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import ease
from ..base.errors import MusterError
from ..model.slots import Slots
from ..model.snapshot import CueSpec
from ..schema.settings import CueSettings
from . import arrangement
from .cue_slots import CueSlots
from .ordering import ordering
from .roles import Membership
from .seating import Arrivals, Held, Seating, arrivals_from

# The most of a morph that stagger may take. More would leave each unit next to no time to move.
MAX_STAGGER = 0.8


def stagger_of(cue: CueSettings) -> float:
    """The frames of a cue's morph that its stagger really takes."""
    return min(cue.stagger, MAX_STAGGER * cue.duration)


@dataclass(eq=False)
class PlannedCue:
    """A cue with its frames, its slots, and once `Timeline.seat` has got to it, its seating."""

    spec: CueSpec
    # Its place in the user's list, and its place in time.
    index: int
    number: int
    # Minus infinity for the first cue, and infinity for one that never starts.
    start: float
    end: float
    # The frames on which units are taken to leave and to arrive, which are always finite.
    departure: float
    rest_frame: float
    # The number of slots that it asks for.
    count: int
    slots: CueSlots
    members: Membership
    # The roles that move, or none if all units do.
    roles: tuple[int, ...]
    previous: "PlannedCue | None" = field(repr=False)
    # The cue whose slots it takes, if any.
    reuses: "PlannedCue | None" = field(repr=False)
    seating: Seating = field(init=False, repr=False)

    @property
    def settings(self) -> CueSettings:
        return self.spec.settings

    @property
    def label(self) -> str:
        return self.spec.label

    @property
    def is_seated(self) -> bool:
        return "seating" in vars(self)

    @property
    def repeats(self) -> "PlannedCue | None":
        """The cue whose seating it repeats, if any."""
        return None if self.settings.reuse == "first" else self.reuses

    @cached_property
    def moves(self) -> Array:
        """(n,): which units have one of its roles."""
        return self.members.among(self.roles)

    @property
    def slots_at_rest(self) -> Slots:
        """Its slots when it is complete, which is when they are matched."""
        return self.slots.at(self.rest_frame)

    def slot_count(self) -> int:
        """The number of slots. More than its roles have units is an error."""
        slots = len(self.slots_at_rest)
        if self.roles and not self.repeats and slots > (units := self.moves.sum()):
            reason = f"it has {slots} slots, but its roles only {units} units"
            raise MusterError(reason, subject=self.label)
        return slots

    def places(self, frame: float) -> Slots:
        """Its slots and then its parking places, in the formation's own space."""
        slots, origin = self.slots.uncolored(frame), self
        while origin.repeats:
            origin = origin.repeats
        if origin.settings.spare == "park" and (spare := int(origin.moves.sum()) - len(slots)) > 0:
            return arrangement.with_parking(slots, *origin._parking_basis(spare))
        return slots if len(slots) else arrangement.only_pivot(slots)

    def _parking_basis(self, spare: int) -> tuple[Slots, int, float]:
        frame = self.rest_frame
        return self.slots.uncolored(frame), spare, self.settings.min_spacing(frame)

    def held(self) -> list[Held]:
        """The earlier cues that units may still stand in when it begins, oldest first."""
        found, earlier = [], self.previous
        while earlier:
            found.append(Held(earlier.number, earlier.seating, earlier.places(self.departure)))
            earlier = None if earlier.seating.moves_all else earlier.previous
        return found[::-1]

    def arrivals(self) -> Arrivals:
        """Where the earlier cues have put the units when it begins."""
        return arrivals_from(self.held(), len(self.members.role_of))

    def goals(self) -> Array:
        """(n, 3): the place that each unit is bound for, in the formation's own space."""
        return self.places(self.rest_frame).positions[self.seating.slot]

    def standing(self) -> tuple[Array, Array]:
        """The units' (n, 3) positions once it is complete, and (n,) which of them are there."""
        seating, arrivals = self.seating, self.arrivals()
        return (
            np.where(seating.moves[:, None], self.goals(), arrivals.positions),
            np.where(seating.moves, seating.present, arrivals.present),
        )

    def progress(self, frame: float) -> Any:
        """How far the units have come into it, from 0 to 1: one share, or with stagger (n,)."""
        cue = self.settings
        elapsed: Any = frame - self.start
        if stagger := stagger_of(cue):
            elapsed = elapsed - stagger * self._turns
        return ease(cue.easing, elapsed / (cue.duration - stagger))

    @cached_property
    def _turns(self) -> Array:
        """(n,): when each unit leaves, from 0 to 1, going by the slot that it is bound for."""
        cue, moves = self.settings, self.seating.moves
        turns = np.zeros(len(moves))
        if moves.any():
            turns[moves] = ordering(self.goals()[moves], cue.stagger_order, cue.cue_seed)
        return 1 - turns if cue.stagger_reverse else turns


class Playing(NamedTuple):
    """A cue that shapes a frame, and how far units have come into it: one share, or (n,)."""

    cue: PlannedCue
    share: Any
