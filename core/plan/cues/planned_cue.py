"""One cue in its place on the timeline."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, smoothstep
from ...base.cache import memoized
from ...base.easing import ease
from ...base.errors import MusterError
from ...geometry.transform import Transform
from ...model.slots import Slots
from ...model.snapshot import CueSpec, Snapshot
from ...schema.settings import TEXT_PARTS, CueSettings
from ..casualties.falls import Closing, Falls, closing_of
from ..flight.airfield import laid_on
from ..flight.airspace import Airspace, hovering
from ..flight.layers import Layers, climbs, layers_of, stacked
from ..flight.sweeps import swept_box
from ..flight.widening import MOST_WIDENING, LayerWidening, widening_of
from ..seating.roles import Membership
from ..seating.seater import Arrivals, Held, Seating, arrivals_from, closed
from . import arrangement, swing
from .cue_slots import CueSlots, Letters
from .ordering import ordering
from .single_file import SingleFile
from .touch_ups import TouchUps, touch_ups_of

# The most of a morph that stagger may take. More would leave each unit next to no time to move.
MAX_STAGGER = 0.8


def stagger_of(cue: CueSettings) -> float:
    """The frames of a cue's morph that its stagger really takes."""
    return min(cue.stagger, MAX_STAGGER * cue.duration)


@memoized()
def _moved(places: Slots, matrix: Array) -> Slots:
    return Slots(Transform(matrix).apply(places.positions))


@memoized()
def _of_units(letters: Letters, seating: Seating, column: int) -> Array:
    return np.asarray(letters.numbers[seating.slot % len(letters.numbers), column])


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
    # The number of slots that it has, and that it would have if there were units enough.
    count: int
    wanted: int
    slots: CueSlots
    members: Membership
    # The roles that move, or none if all units do.
    roles: tuple[int, ...]
    previous: "PlannedCue | None" = field(repr=False)
    # The cue whose slots it takes, if any.
    reuses: "PlannedCue | None" = field(repr=False)
    snapshot: Snapshot = field(repr=False)
    anchor_of: Callable[["PlannedCue", float], Transform] = field(repr=False)
    # Whether its layout faces +Y, as it comes after an about-face, and whether the group does.
    is_reversed: bool
    front_is_reversed: Callable[[float], bool] = field(repr=False)
    falls: Falls | None = field(repr=False)
    # The cue whose route its units are on, if that is not the formation's.
    detached_by: "PlannedCue | None" = field(repr=False)
    # The cues from the last that moves all units up to the next, which may be seen together.
    companions: list["PlannedCue"] = field(repr=False)
    # With a falloff: the (s,) frames until it reaches each slot, which may be never.
    waits: Array | None = field(default=None, repr=False)
    seating: Seating = field(init=False, repr=False)
    # All cues in time order.
    cues: list["PlannedCue"] = field(init=False, repr=False)

    def anchor(self, frame: float) -> Transform:
        """The place in the world of the space that its slots are in."""
        return self.anchor_of(self, frame)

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
        if (
            self.roles
            and not self.repeats
            and slots > (units := np.isin(self.members.role_of, self.roles).sum())
        ):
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
        return "hover" if self.snapshot.limits.aircraft else self._origin.settings.spare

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
        heights = self.airspace.heights(self.airspace.in_world(self.slots_at_rest.positions))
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
        # The pads behind a first cue's layout follow it up and down.
        base = root if self.spare == "hover" else origin
        at_rest, frame = base.slots.uncolored(base.rest_frame), base.rest_frame
        shift = (self.slots_at_rest.pivot - at_rest.pivot) * (self.spare == "hover")
        places = arrangement.parking(at_rest, count, base.settings.min_spacing(frame), shift)
        ground = self.snapshot.airfield
        return laid_on(ground, self.airspace.anchor, places) if ground else places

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
        layers = layers_of(self._unstacked(self.rest_frame), distance, bool(self.airspace.ground))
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
            found.append(Held(earlier.number, earlier.closed_seating, places))
            earlier = None if earlier.seating.moves_all else earlier.previous
        return found[::-1]

    def on_route_of(self, other: "PlannedCue") -> Array | bool:
        """(n,): who is on the same route as a cue's own units, once this one is complete."""
        if not self.snapshot.has_detachments:
            return True
        found = np.ones(len(self.moves), bool)
        for cue in self.cues[: self.number + 1]:
            found[cue.seating.moves] = cue.detached_by is other.detached_by
        return found

    @cached_property
    def _fallen(self) -> Array:
        """The units that fall while they stand in it, in order."""
        assert self.falls is not None
        hit, until = self.falls.hit, np.full(len(self.moves), np.inf)
        for later in self.cues[: self.number : -1]:
            until[later.moves] = later.start
        units = np.flatnonzero(
            self.seating.moves & self.seating.present & (hit < np.inf) & (hit <= until)
        )
        return np.asarray(units[np.argsort(hit[units], kind="stable")])

    @cached_property
    def closing(self) -> Closing | None:
        """How its units step up into the places of those who fall, if any do."""
        if self.falls is None or not len(fallen := self._fallen):
            return None
        turns_about = self.front_is_reversed if not self.detached_by else lambda _: False
        rears = np.array(
            [-1.0 if turns_about(frame) else 1.0 for frame in self.falls.hit[fallen].tolist()]
        )
        sizes = np.array(self.snapshot.radii)[self.members.role_of]
        seated = self.seating.moves & self.seating.present
        return closing_of(self.goals(), seated, sizes, self.falls, fallen, rears, self.snapshot.fps)

    @cached_property
    def closed_seating(self) -> Seating:
        """Its seating once the ranks have closed."""
        if self.closing is None:
            return self.seating
        gone = np.isin(np.arange(len(self.moves)), self._fallen)
        return closed(self.seating, self.closing.seat, gone)

    @property
    def _rotation(self) -> Array:
        """(3,): the Euler angles of its layout, with those of one that it reuses."""
        own = np.array(self.settings.rotation(self.rest_frame))
        return own + self.reuses._rotation if self.reuses else own

    @cached_property
    def turn(self) -> Array:
        """(3,): the rotation vector by which its units swing. The cues before must be seated."""
        left = next(
            cue
            for cue in self.cues[self.number - 1 :: -1]
            if (cue.moves & self.moves).any() or not cue.number
        )
        turn = swing.turn_between(left._rotation, self._rotation)
        arrivals, slots = self.arrivals(), self.slots_at_rest.positions
        old = arrivals.positions[arrivals.present & self.moves]
        return (
            turn
            if turn.any() or not (len(old) and len(slots))
            else swing.turn_of_shapes(old, slots)
        )

    @cached_property
    def way(self) -> swing.Swing | SingleFile | None:
        """What gives the units' places on their way into it, unless they go straight."""
        if self.settings.way == "straight" or not self.number:
            return None
        arrivals, seating, slots = self.arrivals(), self.seating, self.slots_at_rest.positions
        if not (len(units := arrivals.in_order(seating.moves)) and len(slots)):
            return None
        old, new = arrivals.positions[units], self.goals()[units]
        if self.settings.way == "follow":
            old_of = np.zeros(len(seating.slot), np.intp)
            old_of[units] = np.arange(len(units))
            return SingleFile(old, slots, old_of, np.minimum(seating.slot, len(slots) - 1))
        turn = self.turn
        if not turn[:2].any() and (self.repeats or self.settings.assignment == "index"):
            turn = turn + swing.turn_of_pairs(swing.turned(old, turn), new)
        return swing.Swing(turn, old.mean(0), new.mean(0))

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

    def is_over(self, frame: float) -> bool:
        """Whether all its units are in place. Keys and a falloff can leave some on the way."""
        if frame < self.end or self._misses_slots:
            return False
        own = self.settings
        return not self.number or own.easing != "keyed" or abs(own.progress(frame) - 1) < 1e-6

    @cached_property
    def _misses_slots(self) -> bool:
        return self.waits is not None and bool(np.isinf(self.waits).any())

    def elapsed(self, frame: float) -> Any:
        """The share of its flight that each unit has behind it, not limited to 0 to 1."""
        delays, lengths = self.schedule
        return (frame - self.start - delays) / lengths

    def progress(self, frame: float) -> Any:
        """How far the units have come into it, from 0 to 1: one share, or with stagger (n,)."""
        own, elapsed = self.settings, self.elapsed(frame)
        if own.easing == "keyed" and not own.progress.static and not np.ndim(elapsed):
            return own.progress(frame)
        return self.eased(elapsed)

    def eased(self, elapsed: Any) -> Any:
        """The share of the way after some shares of the time."""
        own = self.settings
        if own.easing != "keyed":
            return ease(own.easing, elapsed, own.overshoot)
        if own.progress.static:
            return smoothstep(elapsed) * own.progress(0)
        return np.interp(elapsed, *self._keyed_curve)

    @cached_property
    def _keyed_curve(self) -> tuple[Array, Array]:
        own = self.settings
        times = np.linspace(0, 1, 8 * min(math.ceil(own.duration), 2000) + 1)
        return times, np.array(list(map(own.progress, self.departure + times * own.duration)))

    @property
    def goes_by_layers(self) -> bool:
        return self.layers is not None and self.settings.phase in ("takeoff", "landing")

    @cached_property
    def schedule(self) -> tuple[Any, Any]:
        """The frames that units wait, and the frames that they then take: each one or (n,)."""
        cue = self.settings
        if self.layers and self.goes_by_layers:
            lowest = abs(cue.offset(self.rest_frame)[2])
            shares = climbs(self.layers, lowest, self.eased, cue.phase == "landing")
            delays, lengths = (
                cue.duration * np.array(shares)[:, self.layers.of_place[self.seating.slot]]
            )
            return delays, lengths
        opening, closing = self.widening_frames
        moving = cue.duration - opening - closing
        if self.waits is not None:
            return opening + self.waits[self.seating.slot % len(self.waits)], moving
        stagger = min(cue.stagger, MAX_STAGGER * moving)
        return opening + (stagger * self._turns if stagger else 0.0), moving - stagger

    @cached_property
    def widenings(self) -> tuple[LayerWidening | None, LayerWidening | None]:
        """How the layers that its units leave open up, and how those that they reach close."""
        left = self.previous
        while left and not (left.moves & self.moves).any():
            left = left.previous
        if not left or self.settings.reuse == "previous" or not self.snapshot.limits.min_distance:
            return None, None
        return left._widening("takeoff"), self._widening("return")

    def _widening(self, phase: str) -> LayerWidening | None:
        if self.settings.phase != phase:
            return None
        places, limits = self.places(self.rest_frame), self.snapshot.limits
        return widening_of(places, self.airspace, limits.max_speed_xy, limits.max_acceleration)

    @cached_property
    def widening_frames(self) -> list[float]:
        """The frames that those two take."""
        most = MOST_WIDENING * self.settings.duration
        return [
            min(each.seconds * self.snapshot.fps, most) if each else 0.0 for each in self.widenings
        ]

    @property
    def _turns(self) -> Array:
        """(n,): when each unit leaves, from 0 to 1, going by the slot that it is bound for."""
        cue, moves = self.settings, self.seating.moves
        turns, ahead = np.zeros(len(moves)), (-1, -1, 1) if self.is_reversed else 1
        order = cue.stagger_order
        if order in TEXT_PARTS:
            # A text that dissolves goes by the letters that are left.
            texts = (each.text_parts(order) for each in (self, self.previous) if each)
            if (numbers := next((each for each in texts if each is not None), None)) is not None:
                turns = numbers / max(numbers.max(initial=0), 1)
                return np.asarray(1 - turns if cue.stagger_reverse else turns)
            order = "x"
        if moves.any():
            turns[moves] = ordering(self.goals()[moves] * ahead, order, cue.cue_seed)
        return 1 - turns if cue.stagger_reverse else turns

    def text_parts(self, part: str) -> Array | None:
        """(n,): the letter, word or line that each unit's slot is in. None if it is no text."""
        if (letters := self.root.slots.letters) is None:
            return None
        return _of_units(letters, self.seating, list(TEXT_PARTS).index(part))


class Playing(NamedTuple):
    """A cue that shapes a frame, and how far units have come into it: one share, or (n,)."""

    cue: PlannedCue
    share: Any
