"""Follow a curve object."""

from functools import cache, lru_cache

from ...base.errors import MusterError
from ...base.signals import Signal
from ...geometry.splines import Curve
from ...plan.courses.course import Course
from ...plan.courses.cruising import Cruise
from ...plan.courses.route_context import RouteContext
from ...plan.courses.trail_course import TimedTrail, TrailCourse
from ...schema import params as p
from ...schema.registry import ROUTES


@ROUTES(1)
def path(
    context: RouteContext,
    *,
    curve: Signal[Curve] = p.reference("curve", "The Bezier, NURBS or poly curve to follow"),
    start: float = p.moment(1, "Frame on which the group sets off"),
    end: float = p.moment(250, "Frame on which it arrives"),
    offset: Signal[float] = p.distance(0, "Distance added along the curve", low=-p.HUGE),
    laps: float = p.number(1, "How many times round a closed curve", low=0, keyable=False),
    reverse: bool = p.toggle(False, "Start from the curve's other end"),
    spline: int = p.whole(0, "Which spline of the curve, from 0", keyable=False),
) -> Course:
    """Follow a curve, from one frame to another."""
    if end <= start:
        raise MusterError(f"The route's end ({end:g}) must come after its start ({start:g})")

    @lru_cache(maxsize=4)
    def build(frame: float) -> TimedTrail:
        lines = curve(frame).lines
        if spline >= len(lines):
            raise MusterError(f"The route's curve has no spline {spline}: it has {len(lines)}")
        line = lines[spline]
        order = -1 if reverse else 1
        tilts = None if line.tilts is None else order * line.tilts[::order]
        built = context.drawn_way(line.points[::order], line.closed, tilts=tilts)[0]
        if not built.trail.length:
            raise MusterError("The route's curve has no length")
        return built

    def way(frame: float) -> TimedTrail:
        return build(0 if curve.static else frame)

    def total(frame: float) -> float:
        return way(frame).effort * (laps if way(frame).trail.closed else 1)

    @cache
    def cruise() -> Cruise:
        first = offset(start)
        strain = context.strain(way(start), first, first + total(start))
        return context.momentum.in_time(strain, start, end)

    def effort(frame: float) -> float:
        if context.cruises and curve.static:
            return float(cruise()(frame) + offset(frame))
        share = context.eased((frame - start) / (end - start), total(frame), end - start)
        return float(total(frame) * share + offset(frame))

    course = TrailCourse(way, effort, context.snakes, context.wider)
    course.banks, course.cruises = way(start).trail.banks, context.cruises
    course.arrival, course.rests_from = end, max(end, curve.settles, offset.settles)
    return course
