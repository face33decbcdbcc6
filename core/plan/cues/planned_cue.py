"""One cue in its place on the timeline."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...base.errors import MusterError
from ...geometry.transform import Transform
from ...model.approval import ApprovedCue
from ...model.excerpts import Excerpt
from ...model.slots import Slots
from ...model.snapshot import CueSpec, Snapshot
from ...model.touch_ups import TouchUps
from ...model.vias import vias_in
from ...schema.settings import TEXT_PARTS, CueSettings
from ..casualties.ranks import Ranks
from ..flight.cue_flight import CueFlight
from ..seating.roles import Membership
from ..seating.seater import Arrivals, Held, Seating, arrivals_from
from .cue_slots import CueSlots, Letters
from .morph_timing import MorphTiming
from .morph_ways import Way, way_into
from .symmetry import mirrored_touch_ups, mirrored_vias, partners_in
from .touch_ups import touch_ups_of
from .via_ways import ViaWays

if TYPE_CHECKING:
    from ..courses.course import Course
    from .timeline import Timeline


@memoized()
def _moved(places: Slots, matrix: Array) -> Slots:
    return Slots(Transform(matrix).apply(places.positions))


@memoized()
def _of_units(letters: Letters, seating: Seating, column: int) -> Array:
    return np.asarray(letters.numbers[seating.slot % len(letters.numbers), column])


@dataclass(frozen=True, eq=False)
class PlannedCue:
    """A cue with its frames, its slots, and once `Timeline.seat` has got to it, its seating."""

    timeline: "Timeline" = field(repr=False)
    spec: CueSpec
    # Its place in the user's list, and its place in time.
    index: int
    number: int
    # Minus infinity for the first cue, and infinity for one that never starts.
    start: float
    # The frames on which units are taken to leave and to arrive, which are always finite.
    departure: float
    rest_frame: float
    # The number of slots that it has, and that it would have if there were units enough.
    count: int
    wanted: int
    slots: CueSlots
    members: Membership
    # (n,): the units that it is for, fallen or not. None if it is for all.
    chosen: Array | None
    previous: "PlannedCue | None" = field(repr=False)
    # The cue whose slots it takes, if any.
    reuses: "PlannedCue | None" = field(repr=False)
    # Whether its layout faces +Y, as it comes after an about-face.
    is_reversed: bool
    # The count that the next cue takes from it.
    passed_on: int
    # Its approval, if it keeps the dots of that.
    kept: ApprovedCue | None = field(default=None, repr=False)
    # For each of its parts that names its units: the (n,) mask of those.
    named: Sequence[Array | None] = field(default=(), repr=False)

    @cached_property
    def end(self) -> float:
        """The frame on which its last unit arrives."""
        waits = self.morph.waits
        waited = 0.0 if waits is None else float(waits[waits < np.inf].max(initial=0))
        return self.morph.frame_after(self.settings.duration + waited + self.morph.delays.max())

    @property
    def played_until(self) -> float:
        """The frame on which its imported show halts or is over. For other cues, their `end`."""
        own = self.spec.params
        if not (self.spec.kind.plays and own.get("path")):
            return self.end
        excerpt, length = Excerpt.of(own), float(own["path"]["times"].max())
        begins = self.rest_frame if excerpt.in_point else self.snapshot.clock.origin
        return (
            begins + excerpt.reaches(min(excerpt.out_point or length, length)) * self.snapshot.fps
        )

    @cached_property
    def seating(self) -> Seating:
        return self.timeline.seatings[self.number]

    @property
    def is_seated(self) -> bool:
        return self.number < len(self.timeline.seatings)

    @cached_property
    def morph(self) -> MorphTiming:
        return MorphTiming(self)

    @cached_property
    def way(self) -> Way | None:
        return way_into(self)

    @cached_property
    def vias(self) -> ViaWays | None:
        """The ways of the units that it leads through points. It must be seated."""
        vias = vias_in(self.settings.vias) if self.number else []
        if vias and self.partners is not None:
            vias = mirrored_vias(vias, self.partners)
        return ViaWays(self, vias) if vias else None

    @cached_property
    def partners(self) -> Array | None:
        """If it is mirrored: (n,), the unit in the image of each one's slot, or -1."""
        return partners_in(self.slots_at_rest, self.seating) if self.settings.mirror else None

    def part_of_units(self) -> Array:
        """(n,): the number of the part that each unit's slot is in. A spare's is 0."""
        parts, slot = self.slots_at_rest.parts, self.seating.slot
        return 0 * slot if parts is None else np.r_[parts, 0][np.minimum(slot, len(parts))]

    @cached_property
    def flight(self) -> CueFlight:
        return CueFlight(self)

    @cached_property
    def ranks(self) -> Ranks:
        return Ranks(self)

    @property
    def snapshot(self) -> Snapshot:
        return self.timeline.snapshot

    @property
    def cues(self) -> list["PlannedCue"]:
        """All cues in time order."""
        return self.timeline.cues

    @cached_property
    def companions(self) -> list["PlannedCue"]:
        """The cues from the last that moves all units up to the next, which are seen together."""
        if self.is_for_some and self.previous:
            return self.previous.companions
        return [self, *takewhile(lambda cue: cue.is_for_some, self.cues[self.number + 1 :])]

    @cached_property
    def detached_by(self) -> "PlannedCue | None":
        """The cue whose route its units are on, if that is not the formation's."""
        if self.spec.route and self.number:
            return self
        if self.is_in_world:
            return self.first_in_world
        return (
            self.reuses.detached_by if self.reuses and self.settings.reuse == "previous" else None
        )

    @cached_property
    def is_in_world(self) -> bool:
        """Whether its slots stay where they are, whatever the formation does."""
        is_own = self.settings.space == "world" or bool(self.reuses and self.reuses.is_in_world)
        return is_own and not (self.spec.route and self.number)

    @property
    def first_in_world(self) -> "PlannedCue":
        """It stands for all such cues, as they share one space."""
        return next((cue for cue in self.cues[: self.number] if cue.is_in_world), self)

    def anchor(self, frame: float) -> Transform:
        """The place in the world of the space that its slots are in."""
        return self.timeline.course_of(self).anchor(frame)

    def eye(self, course: "Course") -> Array | None:
        """(3,): where the audience is when it is complete, in the space of a course."""
        if not (audience := self.snapshot.settings.audience):
            return None
        place = audience(self.rest_frame)[None, :3, 3]
        return np.asarray(course.anchor(self.rest_frame).inverted.apply(place)[0])

    def places(self, frame: float) -> Slots:
        """Its slots and then the places where spares wait, in the formation's own space."""
        return self.flight.places(frame)

    @property
    def spare(self) -> str:
        """What the units without a slot do."""
        if self.snapshot.limits.aircraft:
            return "hover"
        # One who had fallen when it was approved, and no longer does, must not vanish.
        kept = self.origin.kept
        if self.sends_away:
            return "leave"
        return (
            "park" if kept and (kept.gone & self.origin.moves).any() else self.origin.settings.spare
        )

    @property
    def sends_away(self) -> "PlannedCue | None":
        """The cue that names its spares' place. They stay away while that cue's count holds."""
        own, before = self.origin.settings, self.origin.previous
        if own.spare == "hide" and own.auto_count and before and not self.is_for_some:
            return before.sends_away if before.count == self.count else None
        return self.origin if own.spare == "leave" else None

    @property
    def origin(self) -> "PlannedCue":
        """The cue whose seating it has: itself, or one that it repeats."""
        return self.repeats.origin if self.repeats else self

    @property
    def settings(self) -> CueSettings:
        return self.spec.settings

    @property
    def label(self) -> str:
        return self.spec.label

    @property
    def repeats(self) -> "PlannedCue | None":
        """The cue whose seating it repeats, if any."""
        return None if self.settings.reuse == "first" else self.reuses

    @cached_property
    def moves(self) -> Array:
        """(n,): those that it is for, and that still stand."""
        return self.members.among(self.chosen)

    @property
    def is_for_some(self) -> bool:
        return self.chosen is not None

    @property
    def slots_at_rest(self) -> Slots:
        """Its slots when it is complete, which is when they are matched."""
        return self.slots.at(self.rest_frame)

    def slot_count(self) -> int:
        """The number of slots. More than it has units is an error."""
        slots = len(self.slots_at_rest)
        is_fixed = self.repeats or self.kept
        if self.chosen is not None and not is_fixed and slots > (units := self.chosen.sum()):
            raise MusterError(f"it has {slots} slots, but only {units} units", subject=self.label)
        return slots

    @property
    def root(self) -> "PlannedCue":
        """The cue whose layout it has: itself, or one that it reuses."""
        return self.reuses.root if self.reuses else self

    @property
    def shape_key(self) -> str:
        """The same for its layout at any place and size."""
        return self.root.slots.shape_key()

    @cached_property
    def touch_ups(self) -> TouchUps:
        own = self.settings
        found = touch_ups_of(own.touch_ups, self.seating, own.touched_shape == self.shape_key)
        if self.partners is None or not len(own.touch_ups):
            return found
        return mirrored_touch_ups(found, self.partners, self.goals(), own.rotation(self.rest_frame))

    @cached_property
    def touched(self) -> list["PlannedCue"]:
        """The cues whose touch-ups show in it: itself, and those whose seating it repeats."""
        inherited = self.repeats.touched if self.repeats else []
        return [*inherited, self] if len(self.settings.touch_ups) else inherited

    def held(self, in_place: bool = False) -> list[Held]:
        """The earlier cues that units may still stand in when it begins, oldest first.

        Their places are in its own space, or `in_place` each in theirs.
        """
        found, earlier, middle = [], self.previous, (self.departure + self.rest_frame) / 2
        while earlier:
            places = earlier.places(self.departure)
            if earlier.detached_by is not self.detached_by and not in_place:
                places = _moved(
                    places, self.anchor(middle).inverted.matrix @ earlier.anchor(middle).matrix
                )
            found.append(Held(earlier.number, earlier.ranks.seating, places))
            earlier = None if earlier.seating.moves_all else earlier.previous
        return found[::-1]

    def on_route_of(self, other: "PlannedCue") -> Array | bool:
        """(n,): who is on the same route as a cue's own units, once this one is complete."""
        if not (self.snapshot.has_detachments or self.snapshot.has_world_cues):
            return True
        found = np.ones(len(self.moves), bool)
        for cue in self.cues[: self.number + 1]:
            found[cue.seating.moves] = cue.detached_by is other.detached_by
        return found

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

    @property
    def lettered(self) -> "PlannedCue | None":
        """The cue that gives its units their letters. Pieces keep theirs in every shape."""
        if self.root.slots.letters:
            return self
        return self.cues[0] if self.cues[0].spec.kind.cuts else None

    def text_parts(self, part: str) -> Array | None:
        """(n,): the letter, word or line that each unit's slot is in. None if it is no text."""
        if (lettered := self.lettered) is None or (letters := lettered.root.slots.letters) is None:
            return None
        return _of_units(letters, lettered.seating, list(TEXT_PARTS).index(part))


class Playing(NamedTuple):
    """A cue that shapes a frame, and how far units have come into it: one share, or (n,)."""

    cue: PlannedCue
    share: Any
