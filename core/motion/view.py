"""What code outside the core may ask of a plan. Nothing here changes one."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..base.arrays import Array, spread
from ..base.work import Work, finish
from ..frame import inspection
from ..frame.footing import grounds
from ..frame.targets import Targets
from ..geometry.transform import Transform
from ..model.approval import Approval
from ..model.selections import Selection
from ..model.slots import Slots
from ..model.touch_ups import TouchUps
from ..model.when import Time
from ..plan import amending, approving
from ..plan.amending import renumbered
from ..plan.approving import Difference
from ..plan.casualties.falls import Falls
from ..plan.cues.arrangement import scale_for
from ..plan.cues.joined_slots import JoinedSlots
from ..plan.cues.planned_cue import PlannedCue
from ..plan.cues.touch_ups import as_stored
from ..plan.cues.via_ways import plain_way
from ..plan.keeping_apart import verdict
from ..plan.orders.course import Drawn, OrderedCourse
from ..plan.plan import Plan
from ..schema.params import Affects
from ..schema.registry import Kind
from ..schema.settings import CueSettings

__all__ = ["CueView", "Difference", "Drawn", "PlanView", "renumbered"]


def _carried(plan: Plan, anchor: Transform, frame: float) -> Transform:
    deck = plan.snapshot.deck
    return Transform(deck.motion(frame) @ anchor.matrix) if deck else anchor


class CueView:
    """One planned cue. Its `index` is its place in the list, and its `number` its place in time."""

    def __init__(self, plan: Plan, cue: PlannedCue) -> None:
        self._plan, self._cue = plan, cue
        self.index, self.number, self.label, self.count = (
            cue.index,
            cue.number,
            cue.label,
            cue.count,
        )
        # The first cue's morph is over before all frames, and one may never start.
        self.start, self.end, self.rest_frame = cue.start, cue.end, cue.rest_frame
        self.kind: Kind = cue.spec.kind
        self.settings: CueSettings = cue.settings
        self.is_for_some, self.is_reversed = cue.is_for_some, cue.is_reversed
        self.reuses = cue.reuses is not None

    @property
    def played_until(self) -> float:
        return self._cue.played_until

    @property
    def units(self) -> list[int]:
        """The numbers of those that it is for."""
        return np.flatnonzero(self._cue.moves).tolist()

    @cached_property
    def is_changed(self) -> bool:
        """Whether the formation has an approval that this cue is not as in."""
        return (
            bool(self._plan.snapshot.approval)
            and self.start < math.inf
            and not approving.is_as_approved(self._cue)
        )

    @property
    def keeps_dots(self) -> bool:
        return self._cue.kept is not None

    @property
    def takes_vias(self) -> bool:
        """Whether its units come from a cue on the same route."""
        cue = self._cue
        earlier = (each for each in cue.cues[: cue.number] if (each.moves & cue.moves).any())
        return cue.number > 0 and all(e.detached_by is cue.detached_by for e in list(earlier)[-1:])

    def count_for(self, units: Array, respace: bool) -> int | None:
        """Its new count, if it needs one, once the (n,) `units` are these earlier ones or -1."""
        cue, own = self._cue, self.settings
        is_listed = cue.spec.counts_itself and own.auto_count
        if cue.reuses or is_listed or (own.auto_count and cue.number) or not cue.is_seated:
            return None
        were = np.ones(len(cue.moves), bool) if cue.chosen is None else cue.chosen
        change = int(np.where(units < 0, cue.chosen is None, were[units]).sum() - were.sum())
        if cue.kept and respace and amending.is_spread_again(cue, units):
            count = int(np.isin(cue.seating.holders, units).sum() + (units < 0).sum())
        elif own.count == were.sum() and not cue.kept:
            count = own.count + change
        else:
            count = (
                min(own.count, int(were.sum()) + change) if own.count <= were.sum() else own.count
            )
        return None if count == own.count else count

    def slots_of(self, units: Array) -> tuple[Array, Array] | None:
        """The slots of some units, and their letters if they are whole. None if one has no slot."""
        finish(self.seat())
        seating, letters = self._cue.seating, self._cue.root.slots.letters
        if not np.isin(units, seating.holders).all():
            return None
        slots = np.sort(seating.slot[units])
        own = np.unique(letters.numbers[slots, 0]) if letters else slots[:0]
        is_whole = letters and np.isin(
            letters.numbers[seating.slot[seating.holders], 0], own
        ).sum() == len(slots)
        return slots, own if is_whole else slots[:0]

    def ways_of(self, units: Array, times: Array) -> Array:
        """(t, u, 3): some units' places in a seated cue, at shares of its morph's time."""
        cue = self._cue
        rows = np.tile(units, len(times))
        delays, lengths = (
            spread(np.atleast_1d(e), len(cue.moves))[units] for e in cue.morph.schedule
        )
        shares = cue.morph.eased(
            (times[:, None] * cue.morph.passed(cue.end) - delays) / lengths
        ).ravel()
        old, new = cue.arrivals().positions, cue.goals()
        ways = plain_way(cue, old, new, cue.rest_frame)(rows, shares).reshape(len(times), -1, 3)
        if cue.vias and (led := np.isin(units, cue.vias.units)).any():
            ways[:, led] = cue.vias.ways(times)[:, np.searchsorted(cue.vias.units, units[led])]
        return ways

    @property
    def is_seated(self) -> bool:
        return self._cue.is_seated

    def slot_count(self) -> int:
        return self._cue.slot_count()

    @property
    def slots_at_rest(self) -> Slots:
        return self._cue.slots_at_rest

    def slots(self, frame: float) -> Slots:
        """In the formation's own space."""
        return self._cue.slots.at(frame)

    def part(self, number: int) -> Slots:
        """The slots of one of its parts at rest. Its own shape is 0."""
        return self._cue.slots.of_part(number, self.rest_frame)

    def units_of_part(self, number: int) -> list[int]:
        finish(self.seat())
        holders = self._cue.seating.holders
        return np.sort(holders[self._cue.part_of_units()[holders] == number]).tolist()

    @property
    def partners(self) -> Array | None:
        """If it is mirrored: (n,), the unit in the image of each one's slot, or -1."""
        finish(self.seat())
        return self._cue.partners

    @property
    def is_sized_by_min_spacing(self) -> bool:
        own, frame = self.settings, self.rest_frame
        least = own.min_spacing(frame)
        return bool(least) and scale_for(self.unarranged(frame), least) > own.scale(frame)

    def unarranged(self, frame: float, part: int = 0) -> Slots:
        """The slots of its own shape or a part, before their offset, rotation and so on."""
        own = self._cue.slots
        return (own.parts[part] if isinstance(own, JoinedSlots) else own).unarranged(frame)

    def anchor(self, frame: float, at_hand: bool = True) -> Transform:
        """`at_hand` matches no units for a detachment, and takes the formation's until then."""
        own = (
            inspection.anchor_of(self._plan, self._cue, frame)
            if at_hand
            else self._cue.anchor(frame)
        )
        return _carried(self._plan, own, frame)

    def in_world(self, positions: Array, frame: float) -> Array:
        return inspection.in_world(self._plan, self._cue, positions, frame)

    def ways(self, frame: float) -> Array:
        """(n, 2, 3): where each unit leaves from and goes to. Empty until it is seated."""
        return inspection.ways_into(self._plan, self.index, frame)

    def is_on_screen(self, frame: float) -> bool:
        return inspection.is_on_screen(self._plan, self.index, frame)

    def seat(self) -> Work[None]:
        """Work out who stands where, which `ways` and touch-ups need."""
        return self._plan.timeline.seat(self._cue)

    @property
    def shape_key(self) -> str:
        return self._cue.shape_key

    @property
    def touch_ups(self) -> TouchUps:
        return self._cue.touch_ups

    def as_stored(self, touch_ups: TouchUps) -> Array:
        return as_stored(touch_ups, self._cue.seating)


class PlanView:
    """One formation's cues, course and slots."""

    def __init__(self, targets: Targets, falls: Callable[[float], Falls | None]) -> None:
        self._falls = falls
        self._targets, self._plan, self._course = targets, targets.plan, targets.plan.course

    @cached_property
    def cues(self) -> list[CueView]:
        """In time order."""
        return [CueView(self._plan, cue) for cue in self._plan.timeline.cues]

    @cached_property
    def listed(self) -> list[CueView]:
        return sorted(self.cues, key=lambda cue: cue.index)

    @property
    def started(self) -> list[CueView]:
        """The cues that ever begin, in time order."""
        return self.cues[: len(self._plan.timeline.started())]

    def cue_on(self, frame: float) -> CueView:
        """The cue that units stand in or are on their way into, or of several the latest."""
        return self.cues[self._plan.timeline.begun(frame)[-1].number]

    @property
    def role_of(self) -> Array:
        """(n,) indices into the roles. A unit without one has the number of roles."""
        return self._plan.timeline.members.role_of

    @property
    def keeps_apart(self) -> tuple[bool, str]:
        """Whether Keep Apart is on, and why in a few words."""
        return verdict(self._plan.snapshot, self._plan.count)

    @property
    def flies(self) -> bool:
        return self._plan.flies

    @property
    def stands_on_ground(self) -> bool:
        return self._plan.surroundings.follows_ground

    def fallen(self, lot: int) -> list[int]:
        falls = self._falls(self._plan.snapshot.casualties[lot].settings.start)
        return np.flatnonzero(falls.event == lot).tolist() if falls else []

    @property
    def ids(self) -> Array:
        """(n,): each unit's lasting number."""
        return self._plan.timeline.ids

    @property
    def largest_count(self) -> int:
        """The number of units that its cues alone would give."""
        return self._plan.timeline.largest

    @cached_property
    def removed_since_approval(self) -> list[str]:
        """The labels that the approved cues had which are gone, or never start."""
        approval, there = (
            self._plan.snapshot.approval,
            {c.spec.uid for c in self._plan.timeline.started()},
        )
        return [
            each.label
            for uid, each in (approval.cues.items() if approval else ())
            if uid not in there
        ]

    def units_in(self, selection: Selection) -> Array:
        return self._plan.timeline.units_in(selection)

    def approval(self) -> Work[Approval]:
        return approving.approval_of(self._plan)

    def differences(self) -> Work[list[Difference]]:
        return approving.differences(self._plan)

    def with_places_of(self, indices: Sequence[int]) -> Approval:
        return approving.with_places_of(self._plan, indices)

    def amended(
        self, approval: Approval, units: Array, counts: Mapping[int, int], respace: bool
    ) -> Approval:
        return amending.amended(self._plan, approval, units, counts, respace)

    def frame_of(self, time: Time) -> float:
        """The frame on which one of the formation's own times falls. Infinite for never."""
        return self._plan.frame_of(time)

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        self._plan.verify()

    def key(self, affects: Affects, last: float, first: float) -> str:
        return self._plan.key(affects, last, first)

    def matches(self) -> list[Array]:
        """Those that have been solved so far, for a draft to stand in with."""
        return [match for _, match in self._plan.timeline.matches()]

    def slots(self, frame: float) -> Array:
        """(n, 3): each unit's slot in the world, before steering and detours."""
        return self._plan.snapshot.carried(self._targets.at(frame).poses.positions, frame)

    def slot_numbers(self, frame: float) -> Array:
        return inspection.slot_numbers(self._plan, frame)

    def falloff(self, index: int, frame: float, cue_index: int | None = None) -> Array | None:
        return inspection.falloff_of(self._targets, index, frame, cue_index)

    def activity(self, frame: float) -> str:
        return inspection.activity(self._plan, frame)

    def anchor(self, frame: float) -> Transform:
        return _carried(self._plan, self._course.anchor(frame), frame)

    def is_reversed(self, frame: float) -> bool:
        """Whether the front is the formation's +Y by a frame, as after an about-face."""
        return self._course.is_reversed(frame)

    @property
    def rests_from(self) -> float:
        """The frame from which the anchor holds still for good."""
        return self._course.rests_from

    def arrival_by(self, frame: float) -> float | None:
        return self._course.arrival_by(frame)

    def order_frames(self, index: int) -> tuple[float, float]:
        return self._course.order_frames(index)

    @property
    def orders(self) -> list[Drawn]:
        """As far as they have been carried out."""
        return self._course.drawn if isinstance(self._course, OrderedCourse) else []

    def route_line(self, frame: float) -> Array | None:
        """(p, 3) points of the route, unless it has none or is made of orders."""
        return None if isinstance(self._course, OrderedCourse) else self._course.line(frame)

    def detachment_lines(self, frame: float) -> list[Array]:
        cues = self._plan.timeline.started()
        courses = {inspection.course_at_hand(self._plan, cue) for cue in cues} - {self._course}
        return [line for course in courses if (line := course.line(frame)) is not None]

    def on_ground(self, order: Drawn) -> Array:
        """An order's (p, 3) way, on the surface that is walked."""
        plan, levels, line = self._plan, None, order.line.copy()
        if not plan.surroundings.follows_ground:
            return line
        if plan.surroundings.has_decks:
            each = (
                plan.courses.levels.of(self._course, at, np.zeros(1))
                for at in order.frames.tolist()
            )
            levels = np.concatenate(list(each))
        for ground, points in grounds(plan, levels, float(order.frames[0])):
            line[points, 2] = ground.heights(line[points], line[points, 2])
        return line
