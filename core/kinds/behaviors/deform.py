"""Behaviors that deform the formation as a whole."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.arrays import AXES, TAU, columns, cross, lengths, sine, smoothstep
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry import quaternions
from ...model.poses import Poses
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Deform"


def _sway() -> Any:
    return p.rate(0.2, "Swings to the opposite and back per second. 0 holds still")


def _strength(context: BehaviorContext, sway: Rate) -> float:
    return float(context.weight * np.cos(TAU * sway.cycles()))


@BEHAVIORS(12, group=_GROUP)
def bend(
    poses: Poses,
    context: BehaviorContext,
    *,
    angle: float = p.angle(TAU / 4, "How far it curves from one side to the other"),
    along: str = p.choice(
        "all",
        "The direction that is curved",
        {"all": "Every way, like a small world", **{a: f"Along {a.upper()}" for a in "xyz"}},
    ),
    up: str = p.axis("z", "The axis that points out of the curve"),
    sway: Rate = _sway(),
) -> Poses:
    """Curve the formation, as over a hill or a small world."""
    upward = np.eye(3)[[AXES[up]]]
    offsets = poses.positions - context.middle
    flat = offsets * ((1 if along == "all" else np.eye(3)[AXES[along]]) * (1 - upward))
    reach = np.maximum(lengths(flat), 1e-12)
    half = reach * (angle * _strength(context, sway) / (4 * context.radius))
    half = np.where(np.abs(half) < 1e-9, 1e-9, half)
    half_sine, half_cosine = sine(half / TAU), sine(half / TAU + 0.25)
    # The chord of the arc, with each unit's height standing square on the arc's end.
    chord, height = reach * half_sine / half, offsets[:, AXES[up]]
    swung = chord + 2 * height * half_sine
    positions = poses.positions + (flat.T * (swung * half_cosine / reach - 1)).T
    positions[:, AXES[up]] -= swung * half_sine
    turns = columns(half_cosine, *cross(upward, flat).T * (half_sine / reach))
    return poses._replace(
        positions=positions, rotations=quaternions.multiply(turns, poses.rotations)
    )


def _along_each(
    poses: Poses, context: BehaviorContext, axis: str, deform: Callable[[int, bool], Poses]
) -> Poses:
    """Deform along an axis or, for a layout that has no length there, along its longest.

    `deform` is given the axis, and whether the layout is just a line along it.
    """
    asked, shares = AXES[axis], defaultdict[tuple[int, bool], float](float)
    for share, slots in context.layouts:
        has = smoothstep(slots.extents / max(0.05 * slots.radius, 1e-9))
        # A wall that is turned a little is still a wall.
        is_long = smoothstep(slots.extents[asked] / max(0.3 * slots.radius, 1e-9))
        longest = int(np.argmax(np.round(slots.extents / max(slots.radius, 1e-9), 3)))
        for along, part in ((asked, is_long), (longest, 1 - is_long)):
            width = np.delete(has, along).max()
            shares[along, False] += share * part * width
            shares[along, True] += share * part * (1 - width)
    result, total = poses, 0.0
    for way, share in (shares or {(asked, False): 1.0}).items():
        if share > 1e-9:
            result = (
                result.blended(deform(*way), share / (total + share)) if total else deform(*way)
            )
            total += share
    return result


@BEHAVIORS(13, group=_GROUP)
def twist(
    poses: Poses,
    context: BehaviorContext,
    *,
    angle: float = p.angle(TAU / 2, "Turn from one end to the other"),
    axis: str = p.axis(
        "y", "The axis to twist about. A layout that is flat along it takes its longest"
    ),
    sway: Rate = _sway(),
) -> Poses:
    """Wring the formation about an axis."""

    def twisted(along: int, is_line: bool) -> Poses:
        places = poses.positions[:, along] - context.middle[along]
        turns = places * (angle * _strength(context, sway) / context.extent(along))
        # A line has nothing to wring, so it curls: level, unless it is upright.
        about = (1 if along == 2 else 2) if is_line else along
        return poses.turned(quaternions.about(about, turns), context.middle)

    return _along_each(poses, context, axis, twisted)


@BEHAVIORS(14, group=_GROUP)
def taper(
    poses: Poses,
    context: BehaviorContext,
    *,
    amount: float = p.number(0.5, "How much one end widens and the other narrows", low=-1, high=1),
    axis: str = p.axis(
        "y", "The axis to taper along. A layout that is flat along it takes its longest"
    ),
    sway: Rate = _sway(),
) -> Poses:
    """Narrow the formation toward one end."""

    def tapered(along: int, is_line: bool) -> Poses:
        offsets, half = poses.positions - context.middle, context.extent(along) / 2
        places, slope = offsets[:, along].copy(), amount * _strength(context, sway) / half
        offsets[:, along] = 0
        offsets = (offsets.T * np.maximum(places * slope, -1)).T
        if is_line:
            # It has no width, so its gaps narrow.
            offsets[:, along] = slope * np.minimum(places**2 - half**2, 0) / 2
        return poses.moved(poses.positions + offsets)

    return _along_each(poses, context, axis, tapered)
