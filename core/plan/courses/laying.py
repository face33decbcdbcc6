"""Lay a formation's route among its obstacles."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...base.signals import Constant, Signal
from ...model.sources import MeshShape
from ...model.when import with_frames
from ...world.scenery import Scenery
from ..cues.cue_layouts import CueLayouts
from ..times import Times
from .course import Course
from .levels import CourseLevels
from .route_context import RouteContext, sets_off
from .surroundings import Surroundings


class Courses:
    """The formation's own course, as `main`, and the world that all its courses lead through."""

    def __init__(self, layouts: CueLayouts) -> None:
        self.layouts, self._snapshot = layouts, layouts.snapshot
        self.surroundings = around = Surroundings(self._snapshot, lambda: layouts.all_slots)
        self.levels = CourseLevels(around, layouts, self._snapshot.clock)
        course = self._laid(around)
        if course.has_trail and around.has_obstacles:
            if parked := self._parked_along(course):
                more = replace(self._snapshot, obstacles=(*self._snapshot.obstacles, *parked))
                around = Surroundings(more, lambda: layouts.all_slots)
                course = self._laid(around)
            # Which cue meets which gap is judged on the course as it would be with no gaps.
            course = self._laid(around, self._slots_between(course))
        self.main, self._first_height = course, around.first_height

    def _laid(
        self, around: Surroundings, slots_between: Callable[[float, float], Array] | None = None
    ) -> Course:
        snapshot, route, layouts = self._snapshot, self._snapshot.route, self.layouts
        route = route and with_frames(route, Times(snapshot, layouts.measure).frame_of)
        if route is None or not sets_off(route):
            return Course(snapshot.anchor)
        context = RouteContext(
            snapshot, route.settings, lambda: layouts.slots, around, layouts, slots_between
        )
        course: Course = route.kind.function(context, **route.params)
        return course

    def _parked_along(self, course: Course) -> list[Signal[MeshShape]]:
        """The moving obstacles that are at rest when a course comes by, as they are then."""
        clock, parked = self._snapshot.clock, list[Signal[MeshShape]]()
        moving = [signal for signal in self._snapshot.obstacles if not signal.static]
        if not moving or not math.isfinite(last := course.arrival or course.rests_from):
            return parked
        frames = np.linspace(clock.origin, last, 65)
        line = np.array([course.anchor(frame).position for frame in frames.tolist()])
        reach = lengths(self.layouts.slots).max(initial=0)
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

        cues = [cue for cue in self.layouts.on(course).cues if not cue.detached_by]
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
                playing or [self.layouts.slots], key=lambda slots: float(np.ptp(slots[:, 0]))
            )

        return widest

    def scenery_on(self, level: int) -> Scenery | None:
        """The obstacles as the units meet them on a level, or None if there are none."""
        if not self.surroundings.has_obstacles:
            return None
        return self.surroundings.scenery(self.layouts.all_slots, self._whereabouts, level)

    @cached_property
    def _whereabouts(self) -> Array:
        """(p, 3) points that the anchor passes, at the height that its route began at."""
        origin, height = self._snapshot.clock.origin, self._first_height
        points, line = self.main.anchor(origin).position[None], self.main.line(origin)
        points = points if line is None else np.r_[points, line]
        return points if height is None else columns(*points.T[:2], height)
