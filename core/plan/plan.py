"""What holds for a formation's whole animation: the anchor's course, the cues and the obstacles."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..assignment.matcher import DraftMatcher, Matcher
from ..base.arrays import Array, columns, lengths
from ..base.digest import digest
from ..base.errors import MusterError
from ..base.signals import Constant, Signal
from ..geometry.neighbors import closest_pair
from ..model.keys import Describer
from ..model.saved import MATCHES, NOTHING_SAVED, SavedResults
from ..model.snapshot import Snapshot
from ..model.sources import MeshShape
from ..schema.params import Affects
from ..world.scenery import Scenery
from .casualties.falls import Falls
from .courses.course import Course
from .courses.detachments import Detachments
from .courses.levels import CourseLevels
from .courses.route_context import RouteContext
from .courses.surroundings import Surroundings
from .courses.triggers import start_frame
from .cues.cue_layouts import CueLayouts
from .cues.pacing import paced, unpaced
from .cues.planned_cue import PlannedCue
from .cues.timeline import Timeline
from .flight.airfield import levelled
from .keeping_apart import verdict
from .seating.roles import role_indices, selected

# Seconds before the origin that a behavior can look back to.
_LOOK_BACK = 11


class Plan:
    """A snapshot with its route laid, its triggers resolved and its cues in order.

    Nothing is matched until a cue is seated, or has a speed.
    With a `draft`, the matches of an earlier plan,
    nothing is solved even then.
    """

    timeline: Timeline
    falls: Falls | None

    def __init__(
        self,
        snapshot: Snapshot,
        saved: SavedResults = NOTHING_SAVED,
        draft: Sequence[Array] | None = None,
    ) -> None:
        if snapshot.airfield and not snapshot.cues[0].kind.plays:
            pads = CueLayouts(snapshot, saved).cues[0].slots_at_rest.positions
            snapshot = levelled(snapshot, pads) if len(pads) else snapshot
        self.snapshot, self.saved, self.falls = snapshot, saved, None
        matches = saved.find(MATCHES)
        self.matcher = Matcher(matches) if draft is None else DraftMatcher(matches, draft)
        self.is_draft = draft is not None
        self._keys: dict[tuple[Affects, float, float], str] = {}
        # The matches by which it was decided who falls.
        self.matches_before_falls: dict[str, Array] = {}
        self._unpaced = snapshot
        self._lay_course()
        if any(cue.settings.speed for cue in snapshot.cues[1:]):
            self._pace()
            # Other formations lay its orders too, and do not know those durations.
            if not snapshot.orders:
                self._lay_course()
        self.timeline = self._timeline_on(self.course)
        self.count = self.timeline.count
        self.keeps_apart, self.why_apart = verdict(snapshot, self.count)

    def after(self, falls: Falls) -> "Plan":
        """The same plan, with some units falling."""
        plan = copy.copy(self)
        plan.falls = falls
        plan.matches_before_falls = self.matches_before_falls | dict(self.timeline.matches())
        plan._pace()
        plan.timeline = plan._timeline_on(self.course)
        return plan

    def _pace(self) -> None:
        """Give each cue that has a speed its duration."""
        self.snapshot = unpaced(self._unpaced)
        self.snapshot = paced(self._timeline_on(self.course), self._unpaced)

    def _lay_course(self) -> None:
        snapshot = self.snapshot
        self._cue_layouts = cue_layouts = CueLayouts(snapshot, self.saved)
        self.surroundings = around = Surroundings(snapshot, lambda: cue_layouts.all_slots)
        self._levels = CourseLevels(around, cue_layouts, snapshot.clock)
        self.course = self._course(around, None)
        if self.course.has_trail and around.has_obstacles:
            if parked := self._parked_along(self.course):
                more = replace(snapshot, obstacles=(*snapshot.obstacles, *parked))
                around = Surroundings(more, lambda: cue_layouts.all_slots)
                self.course = self._course(around, None)
            # Which cue meets which gap is judged on the course as it would be with no gaps.
            self.course = self._course(around, self._slots_between(self.course))
            self.surroundings.first_height = around.first_height

    def _timeline_on(self, course: Course) -> Timeline:
        snapshot = self.snapshot
        starts = [-np.inf, *(start_frame(cue, snapshot, course) for cue in snapshot.cues[1:])]
        timeline = Timeline(
            snapshot,
            starts,
            self.saved,
            self.matcher,
            course.anchor,
            course.is_reversed,
            self.falls,
        )
        self._detachments = Detachments(
            timeline, course, self.surroundings, self._cue_layouts, self._levels
        )
        return timeline

    def course_of(self, cue: PlannedCue) -> Course:
        """The course that a cue's units are on: a detachment's, or the formation's."""
        return self._detachments.course_of(cue.detached_by) if cue.detached_by else self.course

    def courses(self) -> list[Course]:
        """The formation's course, and that of each detachment that ever leaves."""
        return list(dict.fromkeys(map(self.course_of, self.timeline.started())))

    def _course(
        self, around: Surroundings, slots_between: Callable[[float, float], Array] | None
    ) -> Course:
        snapshot, route, cue_layouts = self.snapshot, self.snapshot.route, self._cue_layouts
        if route is None:
            return Course(snapshot.anchor)
        context = RouteContext(
            snapshot, route.settings, lambda: cue_layouts.slots, around, cue_layouts, slots_between
        )
        course: Course = route.kind.function(context, **route.params)
        return course

    def _parked_along(self, course: Course) -> list[Signal[MeshShape]]:
        """The moving obstacles that are at rest when a course comes by, as they are then."""
        clock, parked = self.snapshot.clock, list[Signal[MeshShape]]()
        moving = [signal for signal in self.snapshot.obstacles if not signal.static]
        if not moving or not math.isfinite(last := course.arrival or course.rests_from):
            return parked
        frames = np.linspace(clock.origin, last, 65)
        line = np.array([course.anchor(frame).position for frame in frames.tolist()])
        reach = lengths(self._cue_layouts.slots).max(initial=0)
        for signal in moving:
            for frame, place in zip(frames.tolist(), line, strict=True):
                mesh = signal(frame)
                low, high = mesh.vertices.min(0), mesh.vertices.max(0)
                if math.dist(place, place.clip(low, high)) < reach + 1:
                    if signal(frame + clock.fps).key == mesh.key:
                        parked.append(Constant(mesh))
                    break
        return parked

    def _slots_between(self, course: Course) -> Callable[[float, float], Array]:
        """A function that gives the widest (n, 3) layout in play between two distances."""

        def effort(frame: float) -> float:
            return course.effort(frame) if math.isfinite(frame) else frame

        cues = [cue for cue in self._timeline_on(course).cues if not cue.detached_by]
        layouts = [cue.slots_at_rest.positions for cue in cues]
        begins = [effort(cue.start) for cue in cues]
        leaves = [*(effort(cue.end) for cue in cues[1:]), np.inf]

        def widest(first: float, last: float) -> Array:
            playing = [
                slots
                for slots, begin, leave in zip(layouts, begins, leaves, strict=True)
                if begin <= last and leave >= first and len(slots)
            ]
            return max(
                playing or [self._cue_layouts.slots], key=lambda slots: float(np.ptp(slots[:, 0]))
            )

        return widest

    @cached_property
    def least_gap(self) -> float:
        """The distance between the two nearest slots of any cue."""
        return min(closest_pair(cue.slots_at_rest.positions)[0] for cue in self.timeline.cues)

    @cached_property
    def radii(self) -> Array:
        """(n or 1,): the room that each unit needs."""
        radii = np.array(self.snapshot.radii)
        return radii[self.timeline.members.role_of] if np.ptp(radii) else radii[:1]

    @property
    def flies(self) -> bool:
        return self.surroundings.flies

    @cached_property
    def scenery(self) -> Scenery | None:
        """The obstacles as the units meet them on the usual level, or None if there are none."""
        return self.scenery_on(0)

    def scenery_on(self, level: int) -> Scenery | None:
        if not self.surroundings.has_obstacles:
            return None
        return self.surroundings.scenery(self._cue_layouts.all_slots, self._whereabouts, level)

    @cached_property
    def _whereabouts(self) -> Array:
        """(p, 3) points that the anchor passes, at the height that its route began at."""
        origin, height = self.snapshot.clock.origin, self.surroundings.first_height
        points, line = self.course.anchor(origin).position[None], self.course.line(origin)
        points = points if line is None else np.r_[points, line]
        return points if height is None else columns(*points.T[:2], height)

    def levels_of(self, course: Course, frame: float, behind: Array) -> Array:
        """The (n or 1,) levels of units that are (n,) distances behind a course's anchor."""
        return self._levels.of(course, frame, behind)

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        for course in self.courses():
            course.anchor(self.snapshot.clock.origin)
        self.snapshot.limits.fence(self.snapshot.clock.origin)
        for cue in self.timeline.cues:
            cue.slot_count()
        for clip in self.snapshot.clips:
            role_indices(self.snapshot.roles, clip.roles)
            if clip.selection:
                selected(self.snapshot.selections, clip.selection, self.count)
            if clip.use_end and clip.end < clip.start:
                raise MusterError(f"A clip ends on frame {clip.end:g}, before it starts")
        for behavior in self.snapshot.all_behaviors:
            if behavior.settings.falloff == "role":
                role_indices(self.snapshot.roles, behavior.settings.falloff_role)
            elif behavior.settings.falloff == "selection":
                self.selected(behavior.settings.falloff_selection)

    def selected(self, name: str) -> Array:
        """(n,): which units a behavior's stored selection holds."""
        return selected(
            {**self.snapshot.selections, **self.snapshot.color_selections}, name, self.count
        )

    def key(self, affects: Affects, last: float, first: float = np.inf) -> str:
        """A digest of all that can change `affects`, from the origin or `first` up to `last`.

        It is the same in every release, and for every `last` unless a value is probed.
        """
        clock = self.snapshot.clock
        span = (min(first, clock.origin), clock.horizon(last))
        if (affects, *span) not in self._keys:
            frames = np.arange(math.floor(span[0] - _LOOK_BACK * clock.fps), span[1] + 1)
            self._keys[affects, *span] = digest(self.described(frames, affects))
        return self._keys[affects, *span]

    @cached_property
    def _with_laid_out_pads(self) -> Snapshot:
        """The snapshot without the pads behind the first cue, which the largest cue implies."""
        snapshot, first = self.snapshot, self.snapshot.cues[0]
        if not (snapshot.limits.aircraft and first.settings.pads_behind):
            return snapshot
        is_listed = first.kind.counts_itself and first.settings.auto_count
        count = first.settings.count if is_listed else self.timeline.cues[0].count
        first = replace(first, settings=first.settings.replace(pads_behind=0, count=count))
        return replace(snapshot, cues=(first, *snapshot.cues[1:]))

    def described(self, frames: Array, affects: Affects) -> dict[str, Any]:
        """The snapshot as data that has a digest, with probed values as they are on `frames`."""
        cues = self.timeline.cues
        # Slots are matched as they are on these, however far off that is.
        matched = np.array([(cue.departure, cue.rest_frame) for cue in cues])
        ahead = np.arange(frames.max(), max(c.reads_until(frames.max()) for c in self.courses()))
        frames = np.union1d(frames, np.rint([*matched.ravel(), *matched.mean(1), *ahead]))
        described = Describer(frames, affects)(self._with_laid_out_pads)
        if self.count != max(
            cue.wanted if cue.number else cue.count for cue in cues if not cue.roles
        ):
            described["fleet"] = self.count
        if (self.keeps_apart and affects >= Affects.DETOURS) or any(
            cue.spare == "hover" or cue.settings.phase != "show" for cue in cues
        ):
            # The margin that aircraft usually have is left out, as other defaults are.
            limits = self.snapshot.limits
            usual = limits.min_distance * bool(limits.aircraft and limits.geofence)
            limits = limits.replace(fence_margin=limits.fence_margin - usual)
            described["apart"] = Describer(frames, affects)(limits)
        # A trigger may have watched its object for longer than those frames.
        triggered = [cue.start for cue in cues if cue.settings.trigger not in ("frame", "marker")]
        triggered += [cue.end for cue in cues if cue.waits is not None]
        return described | {"triggered": np.round(triggered, 2)} if triggered else described
