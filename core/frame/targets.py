"""The part of a formation that has no history: where every unit's slot is, at any frame."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..assignment.matcher import Matcher
from ..base.arrays import Array
from ..model.poses import Poses
from ..model.snapshot import Snapshot
from ..plan.course import Course
from ..plan.roles import role_indices
from ..plan.route_context import RouteContext
from ..plan.timeline import Timeline
from ..plan.trail_course import TrailCourse
from ..plan.triggers import start_frame
from ..schema.params import REFERENCES
from ..world.queueing import CueInPlay
from ..world.scenery import Scenery
from . import morph
from .behavior_context import BehaviorContext
from .behavior_stack import BehaviorStack


class Plan:
    def __init__(self, snapshot: Snapshot, matcher: Matcher) -> None:
        self.snapshot, self._matcher = snapshot, matcher
        self.has_boids = any(
            behavior.kind.steers
            for behaviors in (snapshot.behaviors, *(cue.behaviors for cue in snapshot.cues))
            for behavior in behaviors
        )
        self._still_poses: dict[int, Poses] = {}
        self._sceneries: dict[float, Scenery] = {}
        self.course = self._course(None)
        if snapshot.obstacles and isinstance(self.course, TrailCourse):
            # Which cue meets which gap is judged on the course as it would be with no gaps.
            self.course = self._course(self._slots_between(self.course))
        self.timeline = Timeline(snapshot, self._starts(self.course), matcher)
        self.count = self.timeline.count
        self.stack = BehaviorStack(snapshot.behaviors, self.timeline)
        self.cue_stacks = [
            BehaviorStack(cue.behaviors, self.timeline) for cue in self.timeline.cues
        ]

    def _starts(self, course: Course) -> list[float]:
        return [
            -np.inf,
            *(start_frame(cue, self.snapshot, course) for cue in self.snapshot.cues[1:]),
        ]

    def _course(self, slots_between: Callable[[float, float], Array] | None) -> Course:
        route = self.snapshot.route
        if route is None:
            return Course(self.snapshot.anchor)
        arguments = {
            name: route.params.signal(name)
            if param.keyable or param.type in REFERENCES
            else route.params[name]
            for name, param in route.kind.params.items()
        }
        context = RouteContext(
            self.snapshot, route.shared, lambda: self._all_slots, self._scenery, slots_between
        )
        course: Course = route.kind.function(context, **arguments)
        return course

    @cached_property
    def _all_slots(self) -> Array:
        """Triggers depend on the route, so the route goes by the cues as they are listed."""
        starts = [cue.shared["start"] for cue in self.snapshot.cues]
        return np.concatenate(Timeline(self.snapshot, starts, self._matcher).slots_at_rest())

    def _slots_between(self, course: TrailCourse) -> Callable[[float, float], Array]:
        timeline = Timeline(self.snapshot, self._starts(course), self._matcher)
        layouts = timeline.slots_at_rest()
        begins = [
            course.effort(start) if np.isfinite(start) else start for start in timeline.starts
        ]
        leaves = [
            *(course.effort(end) if np.isfinite(end) else end for end in timeline.ends[1:]),
            np.inf,
        ]

        def widest(first: float, last: float) -> Array:
            playing = [
                s
                for s, a, b in zip(layouts, begins, leaves, strict=True)
                if a <= last and b >= first and len(s)
            ]
            return max(playing or [self._all_slots], key=lambda slots: float(np.ptp(slots[:, 0])))

        return widest

    @cached_property
    def flies(self) -> bool:
        """Whether units move and meet obstacles in three dimensions."""
        settings = self.snapshot.settings
        if settings["movement"] != "auto" or settings["ground"] is not None:
            return bool(settings["movement"] == "fly" and settings["ground"] is None)
        heights = self._all_slots[:, 2]
        return self.has_boids or bool(len(heights) and np.ptp(heights) > settings["unit_radius"])

    def _scenery(self, floor: float) -> Scenery | None:
        if self.snapshot.obstacles and floor not in self._sceneries:
            self._sceneries[floor] = Scenery(self.snapshot, self._all_slots, floor, self.flies)
        return self._sceneries.get(floor)

    @cached_property
    def scenery(self) -> Scenery | None:
        known = next(iter(self._sceneries.values()), None)
        return known or self._scenery(
            float(self.course.anchor(self.snapshot.clock.start).position[2])
        )

    def verify(self) -> None:
        """Raise what a frame would raise, short of solving anything."""
        self.course.anchor(self.snapshot.clock.start)
        for number in range(len(self.timeline.cues)):
            self.timeline.slot_count(number)
        for stack in (self.stack, *self.cue_stacks):
            for behavior in stack.behaviors:
                if behavior.shared["falloff"] == "role":
                    role_indices(self.snapshot.roles, behavior.shared["falloff_role"])

    def context(self, frame: float, cues: list[tuple[int, Any]]) -> BehaviorContext:
        layouts, left = [], 1.0
        for number, share in cues[:0:-1]:
            part = left * float(share.mean() if isinstance(share, np.ndarray) else share)
            layouts.append((part, self.timeline.cue_slots[number].slots(frame)))
            left -= part
        layouts.append((left, self.timeline.cue_slots[cues[0][0]].slots(frame)))
        return BehaviorContext(frame, self.snapshot.clock, self.course, tuple(layouts[::-1]))

    def _cue_poses(self, number: int, frame: float) -> Poses:
        poses, stack = self._still_poses.get(number), self.cue_stacks[number]
        if poses is None:
            poses = morph.seated(self.timeline, number, frame)
            if self.timeline.cue_slots[number].static and all(
                r.settings.static for r in self.snapshot.roles
            ):
                # Those of the last few cues spare most frames a trip to the cache.
                self._still_poses = dict([*self._still_poses.items(), (number, poses)][-4:])
        if not stack.behaviors or not self.count:
            return poses
        alone = [(number, 1.0)]
        return stack.apply(poses, self.context(frame, alone), alone)

    def morphed(self, frame: float, cues: list[tuple[int, Any]]) -> Poses:
        """The poses before the formation's own behaviors."""
        poses = self._cue_poses(cues[0][0], frame)
        for number, share in cues[1:]:
            new = self._cue_poses(number, frame)
            poses = morph.morphed(self.timeline, number, frame, poses, new, share)
        return poses

    def local(self, frame: float) -> Poses:
        """The poses in the formation's own space."""
        cues = morph.in_play(self.timeline, frame)
        poses = self.morphed(frame, cues)
        if self.stack.behaviors and self.count:
            poses = self.stack.apply(poses, self.context(frame, cues), cues)
        return poses

    def targets(self, frame: float) -> Poses:
        """The poses in the world, before steering, ground and facing."""
        return self.course.place(self.local(frame), frame, self._stations)

    def _stations(self, frame: float) -> list[CueInPlay]:
        timeline = self.timeline
        return [
            CueInPlay(
                timeline.seating_key(number),
                share if timeline.seating(number).moves_all else np.max(share),
                partial(timeline.standing, number),
            )
            for number, share in morph.in_play(timeline, frame)
        ]

    def heights(self, positions: Array, frame: float) -> Array:
        """How far units at these places in the world are above the formation's own floor."""
        if isinstance(self.course, TrailCourse) and self.course.snakes(frame):
            return self.local(frame).positions[:, 2]
        anchor = self.course.anchor(frame)
        return anchor.inverted.apply(positions)[:, 2] * anchor.scale[0, 2]

    def free_targets(self, frame: float, moving_too: bool = True) -> Poses:
        """The targets, with each slot that is in an obstacle moved to the nearest free place."""
        poses = self.targets(frame)
        if not (self.snapshot.obstacles and self.scenery and self.count):
            return poses
        return poses.moved(self.scenery.freed(poses.positions, frame if moving_too else None))

    def flocking(self, frame: float) -> tuple[Mapping[str, Any] | None, Array | None]:
        """The settings of the boids that weigh most on a frame, and their weight on each unit."""
        if not self.has_boids:
            return None, None
        cues = morph.in_play(self.timeline, frame)
        stacks, left = [(self.stack, np.ones(self.count))], np.ones(self.count)
        for number, share in reversed(cues):
            stacks.append((self.cue_stacks[number], left * share))
            left = left * (1 - share)
        best: tuple[Mapping[str, Any] | None, Array | None] = (None, None)
        for stack, share in stacks:
            for index, behavior in enumerate(stack.behaviors):
                if behavior.kind.steers and (weight := stack.weight(index, frame)):
                    poses = self.morphed(frame, cues)
                    falloff = stack.strength(index, poses, self.context(frame, cues))
                    weights = weight * share * poses.activity * (1 if falloff is None else falloff)
                    if best[1] is None or weights.sum() > best[1].sum():
                        best = (behavior.params.at(frame), weights)
        return best

    def state(self, frame: float) -> object:
        """Equal on two frames only if `targets` is. Far cheaper than `targets`."""
        timeline = self.timeline
        begun = timeline.begun(frame)
        if frame < max(timeline.ends[:begun]):
            return frame
        numbers = [number for number, _ in morph.in_play(timeline, frame)]
        for stack in (self.stack, *(self.cue_stacks[number] for number in numbers)):
            if any(stack.weight(index, frame) for index in range(len(stack.behaviors))):
                return frame
        return (
            begun,
            [timeline.cue_slots[number].key(frame) for number in numbers],
            [role.settings.value("color", frame) for role in self.snapshot.roles],
            self.course.state(frame),
        )
