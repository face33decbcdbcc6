"""The speed that bodies were given. Where they were given frames instead, they keep those."""

import math
from typing import Any

from ..base.signals import Signal
from ..model.snapshot import BehaviorSpec, RouteSpec
from .courses.course import Course
from .courses.route_context import first_frame_of
from .cues.inertia import GENTLE
from .plan import Plan


def _acts(behavior: BehaviorSpec, frame: float) -> bool:
    own = behavior.settings
    return not behavior.kind.paints and (not own.use_range or own.start < frame < own.end)


def _of_route(route: RouteSpec, course: Course, frame: float) -> float:
    """Infinite while it moves by frames."""
    speed: Any = route.params.get("speed")
    if not (isinstance(speed, Signal) and course.cruises) or route.params.get("timing") == "frames":
        return math.inf if frame < course.rests_from + 1 else 0.0
    # With keys it takes a while to lose a speed.
    return float(speed(frame)) if speed.static else math.inf


def given_speed(plan: Plan, frame: float) -> float:
    """The highest that has begun by a frame. 0 if there is none, or something else moves them."""
    snapshot, cues = plan.snapshot, plan.timeline.begun(frame)
    behaviors = [*snapshot.behaviors, *(e for cue in cues[-2:] for e in cue.spec.behaviors)]
    if plan.surroundings.acceleration == math.inf or any(_acts(e, frame) for e in behaviors):
        return 0.0
    speeds = [plan.fray.speed if plan.fray and frame >= plan.fray.joins else 0.0]
    for cue in cues[1:]:
        own = plan.unpaced.cues[cue.index].settings
        is_held = own.speed and own.easing in (*GENTLE, "cruise")
        speeds.append(own.speed if is_held else math.inf if frame < cue.end + 1 else 0.0)
        if cue.spec.route:
            speeds.append(_of_route(cue.spec.route, plan.course_of(cue), frame))
    if snapshot.orders:
        begun = (e for at, e in enumerate(snapshot.orders) if plan.course.has_begun(at, frame))
        speeds += (each.params.get("speed", 0.0) for each in begun)
    elif snapshot.route and frame >= first_frame_of(snapshot.route, snapshot.clock.origin):
        speeds.append(_of_route(snapshot.route, plan.course, frame))
    elif not snapshot.route and frame < snapshot.anchor.settles:
        return 0.0
    return top if (top := max(speeds)) < math.inf else 0.0
