"""What code outside the core may ask of a plan. Nothing here changes one."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.work import Work
from ..frame import inspection
from ..frame.footing import grounds
from ..frame.targets import Targets
from ..geometry.transform import Transform
from ..model.slots import Slots
from ..model.touch_ups import TouchUps
from ..model.when import Time
from ..plan.casualties.falls import Falls
from ..plan.cues.planned_cue import PlannedCue
from ..plan.cues.touch_ups import as_stored
from ..plan.keeping_apart import verdict
from ..plan.orders.course import Drawn, OrderedCourse
from ..plan.plan import Plan
from ..schema.params import Affects
from ..schema.registry import Kind
from ..schema.settings import CueSettings

__all__ = ["CueView", "Drawn", "PlanView"]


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
    def units(self) -> list[int]:
        """The numbers of those that it is for."""
        return np.flatnonzero(self._cue.moves).tolist()

    def slot_count(self) -> int:
        return self._cue.slot_count()

    @property
    def slots_at_rest(self) -> Slots:
        return self._cue.slots_at_rest

    def slots(self, frame: float) -> Slots:
        """In the formation's own space."""
        return self._cue.slots.at(frame)

    def unarranged(self, frame: float) -> Slots:
        """Its slots before its offset, rotation and other settings."""
        return self._cue.slots.unarranged(frame)

    def anchor(self, frame: float, at_hand: bool = True) -> Transform:
        """`at_hand` matches no units for a detachment, and takes the formation's until then."""
        return (
            inspection.anchor_of(self._plan, self._cue, frame)
            if at_hand
            else self._cue.anchor(frame)
        )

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

    def fallen(self, lot: int) -> list[int]:
        falls = self._falls(self._plan.snapshot.casualties[lot].settings.start)
        return np.flatnonzero(falls.event == lot).tolist() if falls else []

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
        return self._targets.at(frame).poses.positions

    def slot_numbers(self, frame: float) -> Array:
        return inspection.slot_numbers(self._plan, frame)

    def falloff(self, index: int, frame: float, cue_index: int | None = None) -> Array | None:
        return inspection.falloff_of(self._targets, index, frame, cue_index)

    def activity(self, frame: float) -> str:
        return inspection.activity(self._plan, frame)

    def anchor(self, frame: float) -> Transform:
        return self._course.anchor(frame)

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
