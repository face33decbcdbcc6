"""Routes that depend on where something else is: a destination, a target or a leader."""

import math
from functools import partial
from typing import Any

import numpy as np

from ...base.arrays import FORWARD, Array
from ...base.signals import STEPS_PER_SECOND, Signal
from ...geometry import quaternions
from ...geometry.trail import arc_lengths, interpolate, without_repeats
from ...geometry.transform import Transform
from ...plan.courses.course import Anchor, Course
from ...plan.courses.cruising import Cruise
from ...plan.courses.finding import way_to
from ...plan.courses.growing_course import following
from ...plan.courses.route_context import RouteContext
from ...plan.courses.trail_course import NO_WHEEL, TimedTrail, TrailCourse, Wheel
from ...plan.courses.wheeling import steered, within_turn_radius
from ...plan.orders.legs import yaw_of
from ...schema import params as p
from ...schema.registry import ROUTES
from .timetable import Odometer, Run, Timetable

# Seconds that an eased chase takes to reach its speed, and to stop.
_EASE_TIME = 1.0
# Metres in a step, under which the anchor stands.
_STILL = 1e-6
# In metres: near enough to have arrived. And the times that it closes its lag in a second.
_NEAR, _EAGERNESS = 0.01, 4.0


def _start() -> float:
    return p.moment(1, "Frame on which the group sets off")


def _wheel(way: TimedTrail, origin: Transform, context: RouteContext, may_wait: bool) -> Wheel:
    """The formation starts as its object is turned, and wheels onto the trail as it sets off."""
    forward = quaternions.rotate(origin.rotation, FORWARD)
    x, y, _ = quaternions.rotate(quaternions.conjugate(way.trail.rotations(np.zeros(1))), forward)[
        0
    ]
    angle = math.atan2(x, -y)
    angle *= abs(angle) > 1e-7
    swing = abs(angle) * context.radius
    room = min(way.narrowing.first_gap if way.narrowing else np.inf, way.effort)
    span = min(max(min(swing, room), 0.15 * swing, 0.5), way.effort) or 1.0
    # Where the trail leaves too little room for that, it begins before it sets off.
    return Wheel(angle, min(span - swing, 0) if may_wait else 0, span)


def _recorded(
    context: RouteContext,
    frames: Array,
    positions: Array,
    settles: float,
    behind: Array | float = 0.0,
    steadiness: float = 0.64,
    origin: Transform | None = None,
) -> TrailCourse:
    """A course that is at each of (f, 3) positions on its frame, or a distance behind.

    What it follows holds still from `settles` on. Its front keeps (f,) distances in gaps too.
    It wheels onto its way from an `origin`.
    """
    distances = arc_lengths(positions) - behind
    if context.turn_radius and np.ptp(positions[:, :2], axis=0).any():
        found = (
            within_turn_radius(context, positions, False)
            if origin is None
            else steered(context, positions, yaw_of(origin), None, is_drawn=True)
        )
        way, marks = context.way(found.points, is_steered=True), arc_lengths(found.points)
        distances = np.interp(distances, found.sources, marks) * (distances > 0) + distances.clip(
            max=0
        )
    else:
        way = context.way(positions, wobbly=True, steadiness=steadiness)
    if isinstance(behind, np.ndarray):
        distances = way.narrowing.held_back(distances) if way.narrowing else distances
        # It waits, and never backs up.
        distances = np.minimum.accumulate(distances[::-1])[::-1]
    efforts = way.effort_to(distances)
    wheel = NO_WHEEL if origin is None else _wheel(way, origin, context, may_wait=False)
    if context.cruises and efforts[-1] > efforts[0] + _STILL:
        cruise, first = _behind_in_bends(context, way, wheel, frames, efforts), efforts[0]
        course = context.along(way, lambda frame: first + cruise(frame))
        efforts = np.array(list(map(cruise, frames.tolist())))
    else:
        course = context.along(way, lambda frame: float(np.interp(frame, frames, efforts)))
        cruise = None
    course.wheel = wheel
    moving = np.flatnonzero(np.diff(efforts) > _STILL)
    stops = int(moving[-1]) + 1 if len(moving) else 0
    if stops + 1 < len(frames):
        course.arrival = float(frames[stops]) if stops else None
        course.rests_from = float(frames[stops]) if settles < frames[-2] else math.inf
    if cruise and settles < frames[-2]:
        course.arrival = course.rests_from = cruise.end
    course.recorded_until = float(frames[-1])
    return course


def _behind_in_bends(
    context: RouteContext, way: TimedTrail, wheel: Wheel, frames: Array, efforts: Array
) -> Cruise:
    """A run that is at (f,) efforts on their frames, but slows for bends and then catches up."""
    ways, momentum = efforts - efforts[0], context.momentum
    speeds = np.gradient(ways, frames) * momentum.fps
    top, step = float(speeds.max()), float(np.diff(frames).max()) / momentum.fps

    def wanted(frame: float, come: float) -> float:
        there, speed = (float(np.interp(frame, frames, each)) for each in (ways, speeds))
        lag = there - speed * step - come
        if there >= ways[-1]:
            return top
        closing = min(math.sqrt(momentum.push * abs(lag) / 2), _EAGERNESS * abs(lag))
        return min(max(speed + math.copysign(closing, lag), 0), top)

    strain = context.strain(way, efforts[0], efforts[-1], wheel)
    return momentum.guided(strain, frames.tolist(), wanted)


def _chase(
    context: RouteContext,
    goal: Signal[Any],
    speed: Signal[float],
    start: float,
    distance: float,
    threshold: float,
) -> Course:
    """The course after a `goal`, which gives a point on each frame."""
    record = partial(_chase_until, context, goal, speed, start, distance, threshold)
    return following(record, context.snapshot, max(goal.settles, speed.settles, start))


def _chase_until(
    context: RouteContext,
    goal: Signal[Any],
    speed: Signal[float],
    start: float,
    distance: float,
    threshold: float,
    last: float,
) -> Course:
    settles = max(goal.settles, speed.settles, start)
    origin = Transform(context.snapshot.anchor(start))
    scenery, around = context.scenery(origin.position[None]), context.surroundings
    level_chosen_for = None
    frames, odometer = (
        context.snapshot.own_clock.step_frames(max(last, start)),
        Odometer(speed, context),
    )
    frames = np.r_[start, frames[frames > start]]
    eases = context.easing != "linear"
    positions, planned_for, arrival, pace = [origin.position], np.full(3, np.inf), None, 0.0
    line, travelled = positions[0][None], 0.0
    for before, frame in zip(frames.tolist(), frames[1:].tolist(), strict=False):
        here, there = positions[-1], np.array(goal(frame))
        if (
            scenery
            and around.terrain
            and (level_chosen_for is None or math.dist(there, level_chosen_for) > threshold)
        ):
            height = (
                here[2] if level_chosen_for is None else scenery.mover.ground_heights(here[None])[0]
            )
            scenery = context.scenery_between(np.r_[here[:2], height], there, 0, lenient=True)
            level_chosen_for = there.copy()
        there[2] = here[2] if around.follows_ground else there[2]
        if scenery is None or len(line) <= 3 or math.dist(there, planned_for) > threshold:
            line = (
                without_repeats(scenery.way(here, there, 0, lenient=True))
                if scenery
                else np.array([here, there])
            )
            planned_for, travelled, marks = there, 0.0, arc_lengths(line)
        left = max(marks[-1] - travelled - distance, 0.0)
        stride = odometer.between(before, frame)
        if eases:
            gain = stride / (_EASE_TIME * STEPS_PER_SECOND)
            if context.cruises:
                seconds = (frame - before) / context.clock.fps
                gain = context.snapshot.settings.unit_acceleration * seconds**2
            stride = pace = min(stride, pace + gain, math.sqrt(2 * gain * left))
        if arrival is None and left <= stride:
            arrival = before + (frame - before) * (left / stride if stride else 0)
        travelled += min(stride, left)
        positions.append(interpolate(marks, line, np.array([travelled]))[0] if left else here)
        if before > settles and math.dist(here, positions[-1]) < _STILL:
            break
    # A formation that surrounds its target travels with it, and hardly turns.
    steadiness = 3.0 if distance < context.radius / 2 else 0.64
    frames = frames[: len(positions)]
    course = _recorded(context, frames, np.array(positions), settles, 0.0, steadiness, origin)
    if arrival is not None and context.cruises:
        # It may have fallen behind in a bend.
        way = np.interp([arrival], frames, arc_lengths(np.array(positions)))
        goal_effort, later = course.way(0).effort_to(way)[0] - _NEAR, frames[frames >= arrival]
        come = (frame for frame in later.tolist() if course.effort(frame) >= goal_effort)
        arrival = next(come, course.arrival)
    course.arrival = arrival
    return course


def _position_of(matrix: Signal[Array]) -> Signal[Array]:
    return Signal(lambda frame: matrix(frame)[:3, 3], matrix.describe, matrix.settles)


@ROUTES(3)
def destination(
    context: RouteContext,
    *,
    goal: Signal[Any] = p.vector(
        (0.0, -20.0, 0.0),
        "The place to go to",
        unit="distance",
        when={"goal_object": (None,)},
        or_object="goal_object",
    ),
    goal_object: Signal[Array] | None = p.reference(
        "object", "Go to this object instead", optional=True, label="Object"
    ),
    start: float = _start(),
    speed: Signal[float] = p.speed(
        2, "Speed that the anchor cruises at, or with an easing its mean"
    ),
    threshold: float = p.distance(
        0.5, "How far the goal must move for the way to be planned again", keyable=False
    ),
) -> Course:
    """Find one way for the group around the obstacles."""
    place = goal if goal_object is None else _position_of(goal_object)
    if not (goal_object or goal).static:
        return _chase(context, place, speed, start, 0.0, threshold)
    origin, there = Transform(context.snapshot.anchor(start)), np.array(place(start))
    points, scenery, climbs = way_to(context, origin.position, there, threshold)
    heading = yaw_of(origin) if context.snapshot.bodies.are_driven.any() else None
    if climbs and not context.turn_radius:
        context = context.snaking()
        way = context.way(points, wobbly=True)
    elif wheeled := context.wheeled_way(points, heading, scenery):
        context, way = wheeled
    elif (way := context.way(points, wobbly=True)).narrowing is None and scenery:
        # A wide formation does not swing round every tree that its anchor passes.
        way = context.way(points, wobbly=True, steadiness=1.5)
    odometer = Odometer(speed, context)
    wheel = _wheel(way, origin, context, may_wait=way.narrowing is not None)
    if context.cruises:
        cruise = odometer.cruise(start, context.strain(way, wheel.begins, way.effort, wheel))
        run = Run(start, cruise.end, wheel.begins, way.effort, cruise)
    else:
        run = odometer.run(start, wheel.begins, way.effort)
    course = context.along(way, Timetable(context, iter([run]), odometer))
    course.wheel, course.arrival, course.rests_from = wheel, run.arrives, run.arrives
    return course


@ROUTES(4)
def target(
    context: RouteContext,
    *,
    target: Signal[Array] = p.reference("object", "The object or formation to chase"),
    speed: Signal[float] = p.speed(2, "Top speed of the anchor"),
    distance: float = p.distance(2, "How far from the target to stop", keyable=False),
    start: float = _start(),
) -> Course:
    """Chase a moving object, and stop at a distance."""
    return _chase(context, _position_of(target), speed, start, distance, 1.0)


@ROUTES(5)
def leader(
    context: RouteContext,
    *,
    leader: Signal[Array] = p.reference("object", "The object or formation to follow"),
    distance: float = p.distance(
        0, "How far behind it the anchor keeps, along its trail", keyable=False
    ),
    copy_rotation: bool = p.toggle(
        False, "Turn as the leader is turned, not the way that it moves"
    ),
) -> Course:
    """Hold formation on an object or another formation, along its trail."""
    if copy_rotation or leader.static:
        return _behind(leader, distance)
    return following(
        partial(_on_trail, context, leader, distance), context.snapshot, leader.settles
    )


def _behind(leader: Signal[Array], distance: float) -> Course:
    """The course that is turned as the leader is, a distance behind it."""

    def matrix(frame: float) -> Array:
        place = Transform(leader(frame))
        position = place.position - distance * quaternions.rotate(place.rotation, FORWARD)[0]
        return Transform.of(position.tolist(), place.rotation[0].tolist()).matrix

    return Course(Signal(matrix, leader.describe, leader.settles))


def _on_trail(context: RouteContext, leader: Signal[Array], distance: float, last: float) -> Course:
    """The course along the leader's trail up to a frame."""
    # Easing carries the leader's last move on for a little.
    frames = context.snapshot.own_clock.step_frames(
        min(last, leader.settles + _EASE_TIME * context.snapshot.own_clock.fps)
    )
    positions = np.array([leader(frame)[:3, 3] for frame in frames.tolist()])
    if not np.ptp(positions, axis=0).any():
        course = _behind(leader, distance)
        course.rests_from = leader.settles if leader.settles < last else math.inf
        return course
    if context.easing != "linear":
        # The leader sets the pace, so easing can only soften its starts and stops.
        window = np.hanning(STEPS_PER_SECOND + 1)
        padded = np.pad(positions, ((STEPS_PER_SECOND // 2,) * 2, (0, 0)), "edge")
        positions = np.stack(
            [np.convolve(axis, window / window.sum(), "valid") for axis in padded.T], axis=1
        )
    behind: Array | float = distance
    if isinstance(leader, Anchor):
        behind = distance + np.array(list(map(leader.trailing, frames.tolist())))
    return _recorded(context, frames, positions, leader.settles, behind)
