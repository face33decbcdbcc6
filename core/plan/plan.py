"""What holds for a formation's whole animation: the anchor's course, the cues and the obstacles."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ..assignment.matcher import DraftMatcher, Matcher
from ..base.arrays import Array
from ..base.cache import memoized
from ..base.errors import MusterError
from ..base.limits import MAX_FRAME
from ..model import spectrum
from ..model.body import Bodies
from ..model.frozen import Frozen
from ..model.saved import SavedResults
from ..model.slots import Slots
from ..model.snapshot import Snapshot
from ..model.step_offs import step_offs_in
from ..model.vias import vias_in
from ..model.when import Time
from ..model.who import Who
from ..schema.params import Affects
from ..world.scenery import Scenery
from .casualties.falls import Falls
from .courses.course import Course
from .courses.detachments import Detachments
from .courses.laying import Courses
from .courses.surroundings import Surroundings
from .courses.triggers import arrival_of
from .cues.pacing import with_durations
from .cues.planned_cue import PlannedCue
from .cues.sections import runs_of, verify_parts
from .cues.timeline import Timeline
from .fray import Fray
from .keeping_apart import apart_from, verdict
from .keys import PlanKeys
from .times import Edge, Times


@memoized()
def _with_units(frozen: Frozen, units: Array) -> Frozen:
    return frozen.with_units(units)


@dataclass(frozen=True, eq=False)
class Plan:
    """What the passes of `build_plan` have decided. All else follows from that, when first asked.

    So nothing is matched until a cue is seated, unless a pass had to.
    """

    saved: SavedResults
    matcher: Matcher
    courses: Courses
    # The snapshot with a frame for each `When`, but the durations that its cues store.
    unpaced: Snapshot
    # The start of each listed cue.
    starts: tuple[float, ...]
    # Gives a cue's places as its own behaviors have turned them by a frame.
    turned: Callable[["Plan", PlannedCue, Slots, float], Slots] | None = None
    # By list index, the durations that take the place of speeds.
    durations: Mapping[int, float] | None = None
    falls: Falls | None = None
    # By list index, the (n,) mask of who is inside a cue's volume when it starts.
    picks: Mapping[int, Array] = field(default_factory=dict)
    fray: Fray | None = None
    # The matches by which those were decided.
    earlier_matches: Mapping[str, Array] = field(default_factory=dict)

    @cached_property
    def snapshot(self) -> Snapshot:
        durations = self.durations
        return self.unpaced if durations is None else with_durations(self.unpaced, durations)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(
            self.snapshot,
            self.starts,
            self.saved,
            self.matcher,
            self.course,
            self.falls,
            self.picks,
            self.turned and partial(self.turned, self),
            Detachments(self.courses).course_of,
        )

    @cached_property
    def count(self) -> int:
        return self.timeline.count

    @cached_property
    def course(self) -> Course:
        return self.courses.main

    @cached_property
    def surroundings(self) -> Surroundings:
        return self.courses.surroundings

    @property
    def is_draft(self) -> bool:
        """Whether it solves nothing, and stands in with the matches of an earlier plan."""
        return isinstance(self.matcher, DraftMatcher)

    @cached_property
    def keeps_apart(self) -> bool:
        return verdict(self.snapshot, self.count)[0]

    @cached_property
    def apart_from(self) -> float:
        """The frame from which it keeps apart, if it does. Minus infinity for all along."""
        return apart_from(self.snapshot, self.starts, min(self.first_order, self.breaks_from))

    @cached_property
    def frozen(self) -> Frozen | None:
        """Its frozen poses, with a column for each of its units."""
        frozen, units = self.snapshot.frozen, np.arange(self.count)
        if frozen is None or frozen.count == self.count:
            return frozen
        return _with_units(frozen, np.where(units < frozen.count, units, -1))

    @property
    def first_order(self) -> float:
        """The frame on which its first order begins, or infinity."""
        return self.course.order_frames(0)[0]

    @property
    def breaks_from(self) -> float:
        """The frame from which units may leave their ranks, or infinity."""
        return self.fray.joins if self.fray else math.inf

    def course_of(self, cue: PlannedCue) -> Course:
        """The course that a cue's units are on: a detachment's, or the formation's."""
        return self.timeline.course_of(cue)

    def frame_of(self, time: Time) -> float:
        """The frame on which one of its own times falls. Infinite for never."""
        return self._times.frame_of(time)

    @cached_property
    def _times(self) -> Times:
        return Times(self.snapshot, self.measure, self.course.order_frames)

    def measure(self, edge: Edge) -> float:
        """As `Measure`, from the plan itself."""
        cue = self.timeline.listed[edge.at]
        if edge.noun == "route":
            return (
                arrival_of(self.course_of(cue), self.snapshot) if cue.start < math.inf else math.inf
            )
        if edge.event == "begins":
            return cue.start
        return cue.end - cue.start if cue.start < math.inf else cue.settings.duration

    def all_courses(self) -> list[Course]:
        """The formation's course, and that of each detachment that ever leaves."""
        return list(dict.fromkeys(map(self.course_of, self.timeline.started())))

    @cached_property
    def aims_from(self) -> float:
        """The frame from which units turn step by step, toward a way, a target or another front."""
        aimed = (
            cue.start
            for cue in self.timeline.cues
            if (cue.detached_by and not cue.is_in_world)
            or {"travel", "target"} & set(map(self.snapshot.facing_of, cue.spec.shapes))
        )
        return min([*aimed, self.breaks_from])

    @cached_property
    def bodies(self) -> Bodies:
        """A row for each unit."""
        snapshot, role_of = self.snapshot, self.timeline.members.role_of
        bodies = snapshot.bodies.picked(role_of)
        if not snapshot.models.shares:
            return bodies
        shares = np.array(snapshot.models.shares)[snapshot.models_of(role_of, self.timeline.ids)]
        return bodies.scaled(shares, snapshot.berth)

    @property
    def flies(self) -> bool:
        return self.surroundings.flies

    @cached_property
    def scenery(self) -> Scenery | None:
        """The obstacles as the units meet them on the usual level, or None if there are none."""
        return self.courses.scenery_on(0)

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        for course in self.all_courses():
            course.anchor(self.snapshot.clock.origin)
        self.snapshot.limits.fence(self.snapshot.clock.origin)
        for cue in self.timeline.cues:
            cue.slot_count()
            vias_in(cue.settings.vias)
            step_offs_in(cue.settings.step_offs)
            verify_parts(cue)
        for clip in self.snapshot.clips:
            Who.of(clip).verify(self.snapshot, self.timeline.members.role_of)
            if clip.use_end and clip.end < clip.start < MAX_FRAME:
                raise MusterError(f"A clip ends on frame {clip.end:g}, before it starts")
        for salvo in self.snapshot.pyro:
            Who.of(salvo).verify(self.snapshot, self.timeline.members.role_of)
        for falloff in (own for each in self.snapshot.all_behaviors for own in each.falloffs):
            if who := Who.of_falloff(falloff, self.snapshot.clock.origin):
                who.verify(self.snapshot, self.timeline.members.role_of)
            elif falloff.falloff in ("letters", "words"):
                runs_of(falloff)
            elif falloff.falloff == "sound":
                spectrum.verify(falloff)

    @cached_property
    def keys(self) -> PlanKeys:
        return PlanKeys(self)

    def key(self, affects: Affects, last: float, first: float = math.inf) -> str:
        return self.keys.key(affects, last, first)
