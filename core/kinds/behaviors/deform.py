"""Behaviors that deform the formation as a whole."""

from typing import Any

import numpy as np

from ...base.arrays import AXES, TAU, columns, cross, lengths, sine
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


@BEHAVIORS(13, group=_GROUP)
def twist(
    poses: Poses,
    context: BehaviorContext,
    *,
    angle: float = p.angle(TAU / 2, "Turn from one end to the other"),
    axis: str = p.axis("y", "The axis to twist about"),
    sway: Rate = _sway(),
) -> Poses:
    """Wring the formation about an axis."""
    along = poses.positions[:, AXES[axis]] - context.middle[AXES[axis]]
    turns = along * (angle * _strength(context, sway) / context.extent(AXES[axis]))
    return poses.turned(quaternions.about(AXES[axis], turns), context.middle)


@BEHAVIORS(14, group=_GROUP)
def taper(
    poses: Poses,
    context: BehaviorContext,
    *,
    amount: float = p.number(0.5, "How much one end widens and the other narrows", low=-1, high=1),
    axis: str = p.axis("y", "The axis to taper along"),
    sway: Rate = _sway(),
) -> Poses:
    """Narrow the formation toward one end."""
    offsets = poses.positions - context.middle
    widening = offsets[:, AXES[axis]] * (
        2 * amount * _strength(context, sway) / context.extent(AXES[axis])
    )
    offsets[:, AXES[axis]] = 0
    return poses.moved(poses.positions + (offsets.T * np.maximum(widening, -1)).T)
