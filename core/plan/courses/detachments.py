"""The courses of the cues that send some roles on a route of their own."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import MusterError
from ...base.signals import Constant
from ...base.work import finish
from ...geometry import quaternions
from ...geometry.transform import Transform
from ...model.snapshot import RouteSpec
from ..cues.planned_cue import PlannedCue
from .course import Course
from .laying import Courses
from .route_context import RouteContext, sets_off
from .trail_course import TrailCourse


def _timed(route: RouteSpec, start: float) -> dict[str, Any]:
    """A route's own settings. One that goes with its cue is moved to that cue's `start`."""
    params = dict(route.params)
    if route.settings.with_cue and "start" in params:
        shift = start - params["start"]
        params |= {name: params[name] + shift for name in ("start", "end") if name in params}
    return params


class Detachments:
    """Each course is laid when it is first needed, as that takes the seatings before it."""

    def __init__(self, courses: Courses) -> None:
        self._main, self._levels = courses.main, courses.levels
        self._around, self._cue_layouts = courses.surroundings, courses.layouts
        self._courses: dict[PlannedCue, Course] = {}

    def course_of(self, cue: PlannedCue) -> Course:
        if cue not in self._courses:
            try:
                self._courses[cue] = self._laid(cue)
            except MusterError as error:
                raise (error if error.subject else error.about(f"{cue.label}, route")) from None
        return self._courses[cue]

    def _laid(self, cue: PlannedCue) -> Course:
        route, slots = cue.spec.route, cue.slots_at_rest.positions
        assert route is not None
        if route.kind.name == "orders":
            raise MusterError("only a whole formation takes orders. Pick another route")
        if not cue.is_for_some:
            raise MusterError("a cue needs roles, a selection or a volume to send on a route")
        if not math.isfinite(cue.start):
            return self._main
        if not sets_off(route):
            return Course(Constant(self._origin(cue).matrix))

        def from_(origin: Transform) -> Course:
            snapshot = replace(cue.snapshot, anchor=Constant(origin.matrix))
            context = RouteContext(
                snapshot,
                route.settings,
                lambda: slots,
                self._around,
                self._cue_layouts,
                lambda *_: slots,
                is_detachment=True,
            )
            course: Course = route.kind.function(context, **_timed(route, cue.start))
            return course

        course = from_(origin := self._origin(cue))
        if isinstance(course, TrailCourse) and course.wheel.angle:
            # Its layout is only forming, and so can face the way from the first.
            rotation = quaternions.multiply(
                origin.rotation, quaternions.about(2, -course.wheel.angle)
            )
            course = from_(Transform.of(origin.position.tolist(), rotation[0].tolist()))
        return course

    def _origin(self, cue: PlannedCue) -> Transform:
        """Where its units are when it starts, and which way their front is."""
        assert cue.previous is not None
        finish(cue.timeline.seat(cue.previous))
        left, places = cue.previous, np.zeros((len(cue.moves), 3))
        for number, seating, slots in cue.held(in_place=True):
            if (units := seating.moves & cue.moves).any():
                left = cue.timeline.cues[number]
                places[units] = left.anchor(cue.start).apply(slots.positions[seating.slot[units]])
        anchor = left.anchor(cue.start)
        middle = places[cue.moves].mean(0) if cue.moves.any() else anchor.position.copy()
        middle[2] = middle[2] if self._around.flies else anchor.position[2]
        course = cue.timeline.course_of(left)
        if self._around.terrain and self._around.has_decks:
            level = self._levels.of(course, cue.start, np.zeros(1))[0]
            middle[2] = self._around.terrain.levels[level].ground.heights(middle[None], 0.0)[0]
        w, _, _, z = anchor.rotation[0].tolist()
        half = math.atan2(z, w) + math.pi / 2 * course.is_reversed(cue.start)
        return Transform.of(middle.tolist(), (math.cos(half), 0, 0, math.sin(half)))
