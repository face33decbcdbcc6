"""What holds for a formation's whole animation: the anchor's course, the cues and the obstacles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ..assignment.matcher import DraftMatcher, Matcher
from ..base.arrays import Array, lengths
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
from .course import Course
from .keeping_apart import verdict
from .pacing import paced, unpaced
from .roles import role_indices, selected
from .route_context import RouteContext
from .timeline import Timeline
from .triggers import start_frame

# Seconds before the origin that a behavior can look back to.
_LOOK_BACK = 11


class Plan:
    """A snapshot with its route laid, its triggers resolved and its cues in order.

    Nothing is matched until a cue is seated, or has a speed.
    With a `draft`, the matches of an earlier plan,
    nothing is solved even then.
    """

    timeline: Timeline

    def __init__(
        self,
        snapshot: Snapshot,
        saved: SavedResults = NOTHING_SAVED,
        draft: Sequence[Array] | None = None,
    ) -> None:
        if any(cue.settings.speed for cue in snapshot.cues[1:]):
            snapshot = paced(Plan(unpaced(snapshot), saved, draft).timeline, snapshot)
        self.snapshot, self.saved = snapshot, saved
        matches = saved.find(MATCHES)
        self.matcher = Matcher(matches) if draft is None else DraftMatcher(matches, draft)
        self._sceneries: dict[tuple[float, bool], Scenery] = {}
        # The snapshot with the obstacles that routes go by.
        self._route_obstacles = snapshot
        self._keys: dict[tuple[Affects, float, float], str] = {}
        self.course = self._course(None)
        if snapshot.obstacles and self.course.has_trail:
            if not snapshot.settings.old_motion and (parked := self._parked_along(self.course)):
                self._route_obstacles = replace(snapshot, obstacles=(*snapshot.obstacles, *parked))
                self.course = self._course(None)
            # Which cue meets which gap is judged on the course as it would be with no gaps.
            self.course = self._course(self._slots_between(self.course))
        self.timeline = self._timeline_on(self.course)
        self.count = self.timeline.count
        self.keeps_apart, self.why_apart = verdict(snapshot, self.count)

    def _timeline_on(self, course: Course) -> Timeline:
        starts = [start_frame(cue, self.snapshot, course) for cue in self.snapshot.cues[1:]]
        return Timeline(self.snapshot, [-np.inf, *starts], self.saved, self.matcher, course.anchor)

    def _course(self, slots_between: Callable[[float, float], Array] | None) -> Course:
        snapshot, route = self.snapshot, self.snapshot.route
        if route is None:
            return Course(snapshot.anchor)
        context = RouteContext(
            snapshot, route.settings, lambda: self._all_slots, self._scenery, slots_between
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
        reach = lengths(self._all_slots).max(initial=0)
        for signal in moving:
            for frame, place in zip(frames.tolist(), line, strict=True):
                mesh = signal(frame)
                low, high = mesh.vertices.min(0), mesh.vertices.max(0)
                if math.dist(place, place.clip(low, high)) < reach + 1:
                    if signal(frame + clock.fps).key == mesh.key:
                        parked.append(Constant(mesh))
                    break
        return parked

    @cached_property
    def _all_slots(self) -> Array:
        """(s, 3): the slots of all cues. Triggers need the route, so this goes without them."""
        starts = [cue.settings.start for cue in self.snapshot.cues]
        anchor = Course(self.snapshot.anchor).anchor
        cues = Timeline(self.snapshot, starts, self.saved, self.matcher, anchor).cues
        return np.concatenate([cue.slots_at_rest.positions for cue in cues])

    def _slots_between(self, course: Course) -> Callable[[float, float], Array]:
        """A function that gives the widest (n, 3) layout in play between two distances."""

        def effort(frame: float) -> float:
            return course.effort(frame) if math.isfinite(frame) else frame

        cues = self._timeline_on(course).cues
        layouts = [cue.slots_at_rest.positions for cue in cues]
        begins = [effort(cue.start) for cue in cues]
        leaves = [*(effort(cue.end) for cue in cues[1:]), np.inf]

        def widest(first: float, last: float) -> Array:
            playing = [
                slots
                for slots, begin, leave in zip(layouts, begins, leaves, strict=True)
                if begin <= last and leave >= first and len(slots)
            ]
            return max(playing or [self._all_slots], key=lambda slots: float(np.ptp(slots[:, 0])))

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

    @cached_property
    def flies(self) -> bool:
        """Whether units move and meet obstacles in three dimensions."""
        settings = self.snapshot.settings
        if self.snapshot.spares_hover and settings.movement == "auto":
            return True
        if settings.movement != "auto" or settings.ground is not None:
            return settings.movement == "fly" and settings.ground is None
        heights = self._all_slots[:, 2]
        has_height = len(heights) and np.ptp(heights) > settings.unit_radius
        return self.snapshot.has_boids or bool(has_height)

    def _scenery(self, floor: float, of_route: bool = True) -> Scenery | None:
        snapshot = self._route_obstacles if of_route else self.snapshot
        key = (floor, snapshot is self.snapshot)
        if snapshot.obstacles and key not in self._sceneries:
            self._sceneries[key] = Scenery(snapshot, self._all_slots, floor, self.flies)
        return self._sceneries.get(key)

    @cached_property
    def scenery(self) -> Scenery | None:
        """The obstacles as the units meet them, or None if there are none."""
        if not self.snapshot.obstacles:
            return None
        floor = float(self.course.anchor(self.snapshot.clock.origin).position[2])
        # A route has seen them from the height at which it begins.
        return self._scenery(next(iter(self._sceneries), (floor,))[0], of_route=False)

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        self.course.anchor(self.snapshot.clock.origin)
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
                selected(self.snapshot.selections, behavior.settings.falloff_selection, self.count)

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

    def described(self, frames: Array, affects: Affects) -> dict[str, Any]:
        """The snapshot as data that has a digest, with probed values as they are on `frames`."""
        cues = self.timeline.cues
        # Slots are matched as they are on these, however far off that is.
        matched = np.array([(cue.departure, cue.rest_frame) for cue in cues])
        ahead = np.arange(frames.max(), self.course.reads_until(frames.max()))
        frames = np.union1d(frames, np.rint([*matched.ravel(), *matched.mean(1), *ahead]))
        described = Describer(frames, affects)(self.snapshot)
        if (self.keeps_apart and affects >= Affects.DETOURS) or any(
            cue.spare == "hover" or cue.settings.phase != "show" for cue in cues
        ):
            described["apart"] = Describer(frames, affects)(self.snapshot.limits)
        # A trigger may have watched its object for longer than those frames.
        triggered = [cue.start for cue in cues if cue.settings.trigger not in ("frame", "marker")]
        return described | {"triggered": np.round(triggered, 2)} if triggered else described
