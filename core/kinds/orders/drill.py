"""Orders that are known in full when they begin."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.errors import MusterError
from ...base.signals import Signal
from ...plan.courses.wheeling import BEHIND
from ...plan.orders.command import Command, RunningOrder
from ...plan.orders.legs import March, heading_of, wrapped
from ...plan.orders.marching_ways import Manner
from ...schema import params as p
from ...schema.registry import ORDERS

# In metres: units do not turn for a move that is shorter than the first, nor their formation for
# one shorter than the second, if its flank would go farther than that.
_STEP_OR_TWO, _FEW_STEPS = 1.2, 3.0
_CANNOT_SLIDE = "units with a turn radius cannot step sideways. Turn off keep_facing"


def pace(tip: str) -> Any:
    return p.speed(2, tip, low=0.001, keyable=False)


def point(name: str, tip: str) -> Any:
    when = {f"{name}_object": (None,)}
    return p.vector(
        (0.0, -20.0, 0.0),
        tip,
        unit="distance",
        keyable=False,
        when=when,
        or_object=f"{name}_object",
    )


def some_object(tip: str) -> Any:
    return p.reference("object", tip, optional=True, label="Object", peer=True)


def place_of(command: Command, place: tuple[float, ...], other: Signal[Array] | None) -> Array:
    if other is None:
        return np.array(place, float)
    target = command.target_of(other)
    # Another formation can be asked only about the past.
    return target.position(command.frame + command.early * (target.radius is None))


def _coming_round(command: Command, place: Array, angle: float, speed: float) -> RunningOrder:
    """Units with a turn radius go round, to stand at a (3,) place turned by an angle."""
    heading = command.stand.heading + command.front + angle
    return RunningOrder(command.march(place, speed, Manner(heading=heading)))


def turning_about(command: Command, frames: float) -> float:
    """The frames of an about-face. A smooth turn peaks at 1.5 times its mean rate."""
    return max(frames, 1.5 * math.pi / command.turn_speed * command.fps)


@ORDERS(1)
def move(
    command: Command,
    *,
    to: tuple[float, ...] = point("to", "The place to go to, in the world"),
    to_object: Signal[Array] | None = some_object("Go to where this is when the order begins"),
    speed: float = pace("Top speed of the anchor"),
    keep_facing: bool = p.toggle(False, "Do not turn, so as to sidestep or back up"),
) -> RunningOrder:
    """Find a way round the obstacles, and halt facing as it came."""
    goal = place_of(command, to, to_object)
    if command.context.turn_radius and keep_facing:
        off = wrapped(heading_of(goal - command.stand.position) - command.stand.heading)
        if abs(math.sin(off)) > 0.02:
            raise MusterError(_CANNOT_SLIDE)
    is_steered = keep_facing or command.context.turn_radius
    swing = 0.0 if is_steered else abs(command.swing_toward(goal, speed))
    way, radius = (
        math.dist(goal[:2], command.stand.position[:2]),
        command.layouts.radius(command.frame),
    )
    if way < min(_FEW_STEPS, swing * radius):
        manner = Manner(slides=way < _STEP_OR_TWO, turns=False)
        return RunningOrder(command.march(goal, speed, manner))
    if swing < BEHIND:
        running = RunningOrder(command.march(goal, speed, Manner(slides=keep_facing)))
        running.flows = isinstance(running.leg, March) and not keep_facing
        return running
    frames = turning_about(command, command.fps)
    later = replace(command, frame=command.frame + frames, front=math.pi - command.front)
    running = RunningOrder(later.march(goal, speed))
    running.about_face, running.flows = frames, isinstance(running.leg, March)
    return running


@ORDERS(2)
def face(
    command: Command,
    *,
    toward: tuple[float, ...] = point("toward", "The place to face, in the world"),
    toward_object: Signal[Array] | None = some_object("Face where this is when the order begins"),
    speed: float = pace("Top speed of the outermost unit"),
) -> RunningOrder:
    """Turn the formation on the spot."""
    way = place_of(command, toward, toward_object) - command.stand.position
    angle = wrapped(heading_of(way) - command.stand.heading - command.front)
    if math.hypot(*way[:2]) < 1e-6 or abs(angle) < 1e-6:
        return RunningOrder(command.hold())
    if command.context.turn_radius:
        return _coming_round(command, command.stand.position, angle, speed)
    return RunningOrder(command.turn(angle, speed, np.zeros(3)))


@ORDERS(3)
def wheel(
    command: Command,
    *,
    angle: float = p.angle(
        math.pi / 2,
        "How far to swing. Positive is to the left",
        low=-4 * math.pi,
        high=4 * math.pi,
        keyable=False,
    ),
    speed: float = pace("Top speed of the outer flank"),
) -> RunningOrder:
    """Swing about the inner flank, which marks time."""
    slots = np.concatenate(command.layouts.between(command.frame, command.frame))
    if not (len(slots) and angle):
        return RunningOrder(command.hold())
    if command.context.turn_radius:
        return RunningOrder(command.wheel(angle, speed))
    inward, behind = (slots[:, :2] * (math.copysign(1, angle), 1) * math.cos(command.front)).T
    flank = np.flatnonzero(inward > inward.max() - 1e-4)
    return RunningOrder(
        command.turn(angle, speed, slots[flank[behind[flank].argmin()]] * (1, 1, 0))
    )


@ORDERS(4)
def about_face(
    command: Command,
    *,
    duration: float = p.length(
        24, "Frames that the turn takes, if the turn speed allows", low=0.01, when=p.IN_FRAMES
    ),
    duration_beats: float = p.beats("Beats that the turn takes"),
) -> RunningOrder:
    """Each unit turns where it stands, and the rear becomes the front."""
    if command.context.turn_radius:
        return _coming_round(command, command.stand.position, math.pi, command.past.speed)
    frames = turning_about(command, command.lasting(duration, duration_beats))
    running = RunningOrder(command.hold(), lambda: command.frame + frames)
    running.about_face = frames
    return running


_FOR_ORDER = {"until": ("order_end", "order")}


@ORDERS(5)
def wait(
    command: Command,
    *,
    until: str = p.choice(
        "time",
        "What ends the wait",
        {
            "time": "A number of frames",
            "marker": "A timeline marker",
            "order_end": "Another formation's order ending",
            "order": "Another formation's order beginning",
        },
    ),
    duration: float = p.length(48, "Frames to wait", when={"until": ("time",), **p.IN_FRAMES}),
    duration_beats: float = p.beats("Beats to wait", when={"until": ("time",)}),
    marker: str = p.text("", "Name of the timeline marker", when={"until": ("marker",)}),
    formation: Signal[Array] | None = p.reference(
        "formation", "The formation to wait for", peer=True, when=_FOR_ORDER
    ),
    order: int = p.whole(0, "Number of its order, from 0", low=-1, keyable=False, when=_FOR_ORDER),
) -> RunningOrder:
    """Stand for a time, or until a marker or another formation's order."""

    def end() -> float:
        if until == "time":
            return command.frame + command.lasting(duration, duration_beats)
        if until == "marker":
            return command.context.snapshot.markers.get(marker, math.inf)
        assert formation is not None
        return command.target_of(formation).order_frames(order)[until == "order_end"]

    return RunningOrder(command.hold(), lambda: max(end(), command.frame))
