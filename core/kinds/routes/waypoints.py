"""Go from point to point."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array, dots, lengths, normalized
from ...base.errors import MusterError
from ...base.signals import Signal
from ...geometry.trail import arc_lengths
from ...plan.courses.course import Course
from ...plan.courses.cruising import Momentum, Strain
from ...plan.courses.route_context import RouteContext
from ...plan.courses.trail_course import TimedTrail
from ...plan.courses.wheeling import least_radius
from ...schema import params as p
from ...schema.registry import ROUTES
from ...schema.validation import as_points
from .timetable import Odometer, Run, Timetable

_ARC_STEPS = 32

# Gives what the run between two efforts asks of the units.
Strains: TypeAlias = Callable[[float, float], Strain]


def _strains(context: RouteContext, way: TimedTrail) -> Strains:
    """Each lap has the same."""
    known = cache(partial(context.strain, way))

    def strain(origin: float, goal: float) -> Strain:
        laps = (origin + 1e-6) // way.effort * way.effort if way.trail.closed else 0
        return known(round(origin - laps, 9), round(goal - laps, 9))

    return strain


def with_arcs(points: Array, radius: float, closed: bool) -> tuple[Array, Array]:
    """(m, 3) points of a line with arcs for corners, and each waypoint's distance along it.

    A closed line starts and ends at the first waypoint, which then has two distances.
    """
    corners = (
        np.concatenate((points[-1:], points, points[:2]))
        if closed
        else np.concatenate((points[:1], points, points[-1:]))
    )
    legs = np.diff(corners, axis=0)
    into, out = normalized(legs[:-1]), normalized(legs[1:])
    half_turn = np.arccos(np.clip(dots(into, out), -1, 1)) / 2
    cut = np.minimum(
        radius * np.tan(np.minimum(half_turn, 1.55)),
        np.minimum(lengths(legs[:-1]), lengths(legs[1:])) / 2,
    )
    # A quadratic curve with this weight on its middle point is a circular arc.
    t = np.linspace(0, 1, 2 * _ARC_STEPS + 1)[None, :, None]
    before, after, corner = (1 - t) ** 2, t**2, 2 * t * (1 - t) * np.cos(half_turn)[:, None, None]
    offsets = (after * out[:, None] - before * into[:, None]) / (before + after + corner)
    line = (corners[1:-1, None] + offsets * cut[:, None, None]).reshape(-1, 3)[
        _ARC_STEPS:-_ARC_STEPS
    ]
    return line, arc_lengths(line)[:: 2 * _ARC_STEPS + 1]


def _visits(efforts: Array, repeat: str) -> Iterator[tuple[int, float, bool]]:
    """Each waypoint in turn, with its effort and whether the group turns back or ends there."""
    last = len(efforts) - 1
    if repeat == "loop":
        for lap in itertools.count():
            yield from ((at, efforts[at] + lap * efforts[-1], False) for at in range(last))
    order = (
        itertools.cycle([*range(last), *range(last, 0, -1)])
        if repeat == "ping_pong"
        else range(last + 1)
    )
    yield from ((at, efforts[at], at in (0, last)) for at in order)


def _at_speed(
    efforts: Array, waits: Array, repeat: str, start: float, odometer: Odometer
) -> Iterator[Run]:
    """The runs from stop to stop, timed by the odometer."""
    visits = _visits(efforts, repeat)
    _, origin, _ = next(visits)
    leaves = start + waits[0]
    for at, effort, is_end in visits:
        if is_end or waits[at] or at == 0:
            yield (run := odometer.run(leaves, origin, effort))
            leaves, origin = run.arrives + waits[at], effort


def _cruising(
    efforts: Array, waits: Array, repeat: str, start: float, odometer: Odometer, strain: Strains
) -> Iterator[Run]:
    """As `_at_speed` for bodies. They go from one lap into the next with no halt."""
    visits, lap, speed = _visits(efforts, repeat), efforts[-1], 0.0
    _, origin, _ = next(visits)
    leaves, flows = start + waits[0], repeat == "loop" and not waits.any()
    seam = odometer.passing(strain(0, 2 * lap), lap, start) if flows else 0.0
    for at, effort, is_end in visits:
        if is_end or waits[at] or (at == 0 and flows):
            cruise = odometer.cruise(leaves, strain(origin, effort), (speed, seam))
            yield Run(leaves, cruise.end, origin, effort, cruise)
            leaves, origin = cruise.end + waits[at], effort
            speed = cruise.speed_on(cruise.end) * odometer.fps


def _in_time(runs: Iterator[Run], momentum: Momentum, strain: Strains) -> Iterator[Run]:
    """The same runs for bodies, who pass a waypoint at the lower of the speeds on its sides."""

    def mean(run: Run) -> float:
        return (run.goal - run.origin) * momentum.fps / (run.arrives - run.leaves)

    first = 0.0
    for run, following in itertools.pairwise(itertools.chain(runs, [None])):
        assert run is not None
        last = 0.0
        if following and following.leaves == run.arrives and mean(run) * mean(following) > 0:
            slower, both = min(abs(mean(run)), abs(mean(following))), (run.origin, following.goal)
            last = momentum.passing(strain(*both), slower, abs(run.goal - run.origin))
        own = strain(run.origin, run.goal)
        yield run._replace(cruise=momentum.in_time(own, run.leaves, run.arrives, (first, last)))
        first = last


def _on_frames(efforts: Array, waits: Array, repeat: str, frames: Array) -> Iterator[Run]:
    """The runs from waypoint to waypoint, timed by their frames of arrival.

    Each leg takes as long on the way back. A loop closes at the mean speed.
    """
    travel = np.diff(frames) - waits[: len(frames) - 1]
    if (travel <= 0).any():
        at = int(np.argmax(travel <= 0))
        raise MusterError(
            f"The route's frames must rise: waypoint {at + 1} is not after waypoint {at} "
            "and its wait"
        )
    if repeat == "loop":
        travel = np.r_[travel, max((efforts[-1] - efforts[-2]) * travel.sum() / efforts[-2], 1e-3)]
    arrives = frames[0]
    for (at, origin, _), (following, goal, _) in itertools.pairwise(_visits(efforts, repeat)):
        leaves = arrives + waits[at]
        arrives = leaves + travel[at if repeat == "loop" else min(at, following)]
        yield Run(leaves, arrives, origin, goal)


@ROUTES(2)
def waypoints(
    context: RouteContext,
    *,
    points: Array = p.points("The places to pass, in the world"),
    timing: str = p.choice(
        "speed",
        "What sets the pace",
        {"speed": "One speed all the way", "frames": "A frame for each waypoint"},
    ),
    start: float = p.moment(1, "Frame on which the group sets off", when={"timing": ("speed",)}),
    speed: Signal[float] = p.speed(
        2,
        "Speed that the anchor cruises at, or with an easing its mean",
        when={"timing": ("speed",)},
    ),
    frames: Sequence[float] = p.numbers(
        "The frame of arrival at each waypoint", time="moment", when={"timing": ("frames",)}
    ),
    waits: Sequence[float] = p.numbers(
        "Frames to wait at each waypoint", low=0, time="length", unit="frame"
    ),
    rounding: float = p.distance(0, "Radius of the turn at each waypoint", keyable=False),
    repeat: str = p.choice(
        "once",
        "What happens at the last waypoint",
        {
            "once": "Stop",
            "loop": "Go on to the first, and round again",
            "ping_pong": "Back along the same way, and again",
        },
    ),
) -> Course:
    """Pass through points that you place in the viewport."""
    points = as_points("points", points)
    if not len(points):
        raise MusterError("The route has no waypoints yet")
    if len(waits) > len(points) or (timing == "frames" and len(frames) != len(points)):
        name, given = ("waits", len(waits)) if len(waits) > len(points) else ("frames", len(frames))
        raise MusterError(f"The route has {len(points)} points, but {given} {name}")
    if not np.ptp(points, axis=0).any():
        return context.along(context.way(points), lambda _: 0.0)
    rounding = max(rounding, least_radius(context)) if context.turn_radius else rounding
    line, distances = with_arcs(points, rounding, repeat == "loop")
    pauses = np.pad(np.array(waits, float), (0, len(points) - len(waits)))
    way, effort_to = context.drawn_way(line, repeat == "loop", distances[: len(points)][pauses > 0])
    efforts = effort_to(distances)
    strain, odometer = _strains(context, way), Odometer(speed, context)
    if timing == "frames":
        runs = _on_frames(efforts, pauses, repeat, np.array(frames))
        runs = _in_time(runs, context.momentum, strain) if context.cruises else runs
    elif context.cruises:
        runs = _cruising(efforts, pauses, repeat, start, odometer, strain)
    else:
        runs = _at_speed(efforts, pauses, repeat, start, odometer)
    timetable = Timetable(context, runs, None if timing == "frames" else odometer)
    course = context.along(way, timetable)
    course.waypoint_frame = lambda at: (
        timetable.first_reaching(efforts[at]) if at < len(points) else np.inf
    )
    course.arrival = course.waypoint_frame(len(points) - 1)
    course.rests_from = course.arrival if repeat == "once" else np.inf
    return course
