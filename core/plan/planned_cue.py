"""One cue in its place on the timeline."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.easing import ease
from ..base.errors import MusterError
from ..geometry.transform import Transform
from ..model.slots import Slots
from ..model.snapshot import CueSpec, Snapshot
from ..schema.settings import CueSettings
from . import arrangement
from .airspace import Airspace, hovering
from .cue_slots import CueSlots
from .layers import Layers, climbs, layers_of, stacked
from .ordering import ordering
from .roles import Membership
from .seating import Arrivals, Held, Seating, arrivals_from
from .sweeps import swept_box
from .swell import MOST_SWELL, Swell, swell_of
from .touch_ups import TouchUps, touch_ups_of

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
    snapshot: Snapshot = field(repr=False)
    # Gives the anchor on a frame.
    anchor: Callable[[float], Transform] = field(repr=False)
    # The cues from the last that moves all units up to the next, which may be seen together.
    companions: list["PlannedCue"] = field(repr=False)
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
        """Its slots and then the places where spares wait, in the formation's own space."""
        places = self._unstacked(frame)
        return stacked(places, self.layers) if self.layers and self.is_stacked else places

    @cached_property
    def airspace(self) -> Airspace:
        return Airspace.of(self.snapshot, self.anchor(self.rest_frame))

    @property
    def spare(self) -> str:
        """What the units without a slot do."""
        return "hover" if self.snapshot.spares_hover else self._origin.settings.spare

    @property
    def _origin(self) -> "PlannedCue":
        """The cue whose seating it has: itself, or one that it repeats."""
        return self.repeats._origin if self.repeats else self

    @property
    def root(self) -> "PlannedCue":
        """The cue whose layout it has: itself, or one that it reuses."""
        return self.reuses.root if self.reuses else self

    @cached_property
    def is_grounded(self) -> bool:
        """Whether all its slots are on the ground, or below the floor."""
        heights = self.airspace.in_world(self.slots_at_rest.positions)[:, 2]
        return bool(len(heights) and np.abs(heights).max() < max(self.airspace.floor, 1e-3))

    def _unstacked(self, frame: float) -> Slots:
        slots = self.slots.uncolored(frame)
        if self._waiting_places is not None:
            return arrangement.with_more(slots, self._waiting_places)
        return slots if len(slots) else arrangement.only_pivot(slots)

    @cached_property
    def _waiting_places(self) -> Slots | None:
        origin, root = self._origin, self.root
        count = int(origin.moves.sum()) - len(origin.slots_at_rest)
        if count <= 0 or self.spare == "hide":
            return None
        if self.spare == "hover" and (root.number or not root.is_grounded):
            others = [each for each in self.companions if each is not self]
            waiting = (each._waiting_places for each in others if each.number < self.number)
            boxes = [self._box, *(each._box for each in others)]
            boxes += [swept_box([places], ()) for places in waiting if places]
            return hovering(count, boxes, self.airspace)
        # Aircraft that the first cue has no pad for get one, and follow it up and down.
        base = root if self.spare == "hover" else origin
        at_rest, frame = base.slots.uncolored(base.rest_frame), base.rest_frame
        shift = (self.slots_at_rest.pivot - at_rest.pivot) * (self.spare == "hover")
        return arrangement.parking(at_rest, count, base.settings.min_spacing(frame), shift)

    @cached_property
    def _box(self) -> Array:
        seconds = (0,) if self.slots.static else np.linspace(0, 8, 12).tolist()
        poses = [self.slots.uncolored(self.rest_frame + at * self.snapshot.fps) for at in seconds]
        return swept_box(poses, (*self.spec.behaviors, *self.snapshot.behaviors))

    @cached_property
    def layers(self) -> Layers | None:
        """The layers that it stands in or, as a landing, comes down from. None if it has one."""
        if self.settings.reuse == "previous" and self.reuses and self.reuses.is_stacked:
            return self.reuses.layers
        if self.settings.phase not in ("takeoff", "return") or not self.number:
            return None
        distance = self.snapshot.limits.min_distance / self.airspace.scale
        layers = layers_of(self._unstacked(self.rest_frame), distance)
        return layers if layers.number > 1 else None

    @cached_property
    def is_stacked(self) -> bool:
        return self.layers is not None and self.settings.phase != "landing"

    @property
    def shape_key(self) -> str:
        """The same for its layout at any place and size."""
        return self.root.slots.unarranged(self.root.rest_frame).shape.key

    @cached_property
    def touch_ups(self) -> TouchUps:
        own = self.settings
        return touch_ups_of(own.touch_ups, self.seating, own.touched_shape == self.shape_key)

    @cached_property
    def touched(self) -> list["PlannedCue"]:
        """The cues whose touch-ups show in it: itself, and those whose seating it repeats."""
        inherited = self.repeats.touched if self.repeats else []
        return [*inherited, self] if len(self.settings.touch_ups) else inherited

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
        delays, lengths = self.schedule
        return ease(self.settings.easing, (frame - self.start - delays) / lengths)

    @property
    def goes_by_layers(self) -> bool:
        return self.layers is not None and self.settings.phase in ("takeoff", "landing")

    @cached_property
    def schedule(self) -> tuple[Any, Any]:
        """The frames that units wait, and the frames that they then take: each one or (n,)."""
        cue = self.settings
        if self.layers and self.goes_by_layers:
            lowest = abs(cue.offset(self.rest_frame)[2])
            shares = climbs(self.layers, lowest, cue.easing, cue.phase == "landing")
            delays, lengths = (
                cue.duration * np.array(shares)[:, self.layers.of_place[self.seating.slot]]
            )
            return delays, lengths
        opening, closing = self.swell_frames
        stagger = min(cue.stagger, MAX_STAGGER * (moving := cue.duration - opening - closing))
        return opening + (stagger * self._turns if stagger else 0.0), moving - stagger

    @cached_property
    def swells(self) -> tuple[Swell | None, Swell | None]:
        """How the layers that its units leave open up, and how those that they reach close."""
        left = self.previous
        while left and not (left.moves & self.moves).any():
            left = left.previous
        if not left or self.settings.reuse == "previous" or not self.snapshot.limits.min_distance:
            return None, None
        return left._swell("takeoff"), self._swell("return")

    def _swell(self, phase: str) -> Swell | None:
        if self.settings.phase != phase:
            return None
        places, limits = self.places(self.rest_frame), self.snapshot.limits
        return swell_of(places, self.airspace, limits.max_speed_xy, limits.max_acceleration)

    @cached_property
    def swell_frames(self) -> list[float]:
        """The frames that those two take."""
        most = MOST_SWELL * self.settings.duration
        return [
            min(each.seconds * self.snapshot.fps, most) if each else 0.0 for each in self.swells
        ]

    @property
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
