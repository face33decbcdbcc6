"""Lay a formation's route among its obstacles."""

import math
from collections.abc import Callable, Iterator, Set
from functools import cached_property, partial

import numpy as np

from ...base.arrays import Array, columns, lengths
from ...model.when import with_frames
from ...world.scenery import Scenery
from ..cues.cue_layouts import CueLayouts
from ..cues.planned_cue import PlannedCue
from ..times import NEVER, Times
from .course import Course
from .levels import CourseLevels
from .route_context import RouteContext, first_frame_of, sets_off
from .surroundings import Surroundings
from .trail_course import WiderCue

# The seconds in which a formation that widens comes to turn as a wide one does.
_WIDENING = 3.0


class Courses:
    """The formation's own course, as `main`, and the world that all its courses lead through.

    A route is laid for the cues that have begun when it sets off, and for those later ones that
    meet its obstacles. So no other cue changes what comes before it.
    """

    def __init__(self, layouts: CueLayouts) -> None:
        self.layouts, self._snapshot = layouts, layouts.snapshot
        self.surroundings = around = Surroundings(self._snapshot, lambda: layouts.all_slots)
        self.levels = CourseLevels(around, layouts, self._snapshot.clock)
        route = self._snapshot.route
        self._route = route and with_frames(route, Times(self._snapshot, layouts.measure).frame_of)
        self._wider: list[WiderCue] = []
        self._counted = {0}
        if self._route and not self._snapshot.orders:
            starts = Times(self._snapshot, lambda edge: NEVER).cue_starts()
            self._counted |= {at for at, start in enumerate(starts) if start <= self._sets_off}
        course, around = self._among_obstacles()
        while course.has_trail and (more := self._also_counted(course, around)):
            self._counted |= more
            course, around = self._among_obstacles()
        self._wider += self._wider_cues(course) if course.has_trail else ()
        self.main, self._first_height = course, around.first_height

    @property
    def _sets_off(self) -> float:
        return first_frame_of(self._route, self._snapshot.clock.origin) + 0.01

    @property
    def _own_cues(self) -> list[PlannedCue]:
        return [cue for cue in self.layouts.cues if not cue.detached_by]

    def _slots(self, counted: Set[int]) -> Array:
        # If it begins in the world, it is laid for the first cue that goes along.
        own = [cue for cue in self._own_cues if cue.index in counted] or self._own_cues[:1]
        return np.concatenate([cue.slots_at_rest.positions for cue in own] or [np.zeros((1, 3))])

    def _among_obstacles(self) -> tuple[Course, Surroundings]:
        course = self._laid(around := self.surroundings)
        if course.has_trail and around.has_obstacles:
            frames = (self._snapshot.clock.origin, course.arrival or course.rests_from)
            if more := around.with_parked(course.anchor, *frames, self._slots(self._counted)):
                course = self._laid(around := more)
            # Which cue meets which gap is judged on the course as it would be with no gaps.
            course = self._laid(around, self._slots_between(course))
        return course, around

    def _laid(
        self, around: Surroundings, slots_between: Callable[[float, float], Array] | None = None
    ) -> Course:
        snapshot, route = self._snapshot, self._route
        if route is None or not sets_off(route):
            return Course(snapshot.anchor)
        slots = partial(self._slots, frozenset(self._counted))
        context = RouteContext(
            snapshot, route.settings, slots, around, self.layouts, slots_between, self._wider
        )
        course: Course = route.kind.function(context, **route.params)
        return course

    def _later(self, course: Course) -> list[tuple[float, PlannedCue]]:
        """The cues that it was not laid for and that begin on its way, with their starts."""
        cues = [cue for cue in self._own_cues if cue.index not in self._counted]
        times = self.layouts.times_on(course)
        starts = ((times.cue_start(cue.index), cue) for cue in cues)
        return sorted((e for e in starts if e[0] < course.rests_from), key=lambda each: each[0])

    def _also_counted(self, course: Course, around: Surroundings) -> set[int]:
        def meets_obstacles(start: float, cue: PlannedCue) -> bool:
            slots = np.r_[self._slots(self._counted), cue.slots_at_rest.positions]
            reach = float(lengths(slots).max(initial=0)) + course.trailing(start)
            return around.are_near(course.anchor, start, course.rests_from, slots, reach)

        return {
            cue.index
            for start, cue in self._later(course)
            if start <= self._sets_off or (around.has_obstacles and meets_obstacles(start, cue))
        }

    def _wider_cues(self, course: Course) -> Iterator[WiderCue]:
        slots = None
        for start, cue in self._later(course):
            slots = self._slots(self._counted) if slots is None else slots
            both = np.r_[slots, cue.slots_at_rest.positions]
            if (np.abs(both).max(0, initial=0) > 1.1 * np.abs(slots).max(0, initial=0))[:2].any():
                yield WiderCue(start, _WIDENING * self._snapshot.own_clock.fps, slots := both)

    def _slots_between(self, course: Course) -> Callable[[float, float], Array]:
        """A function that gives the widest (n, 3) layout in play between two distances."""

        def effort(frame: float) -> float:
            return course.effort(frame) if math.isfinite(frame) else frame

        own, cues = self._slots(self._counted), self.layouts.on(course).cues
        cues = [cue for cue in cues if cue.index in self._counted and not cue.detached_by]
        layouts = [cue.slots_at_rest.positions for cue in cues]
        begins = [effort(cue.start) for cue in cues]
        leaves = [*(effort(cue.end) for cue in cues[1:]), np.inf][: len(cues)]

        def widest(first: float, last: float) -> Array:
            playing = [
                slots
                for slots, begin, leave in zip(layouts, begins, leaves, strict=True)
                if begin <= last and leave >= first and len(slots)
            ]
            return max(playing or [own], key=lambda slots: float(np.ptp(slots[:, 0])))

        return widest

    def scenery_on(self, level: int) -> Scenery | None:
        """The obstacles as the units meet them on a level, or None if there are none."""
        if not self.surroundings.has_obstacles:
            return None
        return self.surroundings.scenery(self.layouts.first_slots, self._whereabouts, level)

    @cached_property
    def _whereabouts(self) -> Array:
        """(p, 3) points that the anchor passes, at the height that its route began at."""
        origin, height = self._snapshot.clock.origin, self._first_height
        points, line = self.main.anchor(origin).position[None], self.main.line(origin)
        points = points if line is None else np.r_[points, line]
        return points if height is None else columns(*points.T[:2], height)
