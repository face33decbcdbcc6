"""Behaviors that answer to the world, or mark the units that a falloff selects."""

import numpy as np

from ...base.arrays import Array, lengths, lerp, smoothstep
from ...frame.behavior_context import BehaviorContext
from ...geometry import quaternions
from ...model.poses import Poses
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Affect"
# The core, in metres, within which a push away fades, so that a unit crossed by it does not jump.
_SOFT_CORE = 0.3


@BEHAVIORS(11, group=_GROUP, roams=True)
def attract(
    poses: Poses,
    context: BehaviorContext,
    *,
    target: Array = p.reference("object", "The object that pulls or pushes"),
    strength: float = p.distance(
        2, "Farthest that a unit is pulled. Negative pushes it away", low=-p.HUGE
    ),
    reach: float = p.distance(0, "Distance at which the effect has faded. 0 reaches every unit"),
) -> Poses:
    """Pull the units toward an object, or push them away."""
    world = context.course.place(Poses(poses.positions), context.frame)
    toward = target[:3, 3] - world.positions
    distance = lengths(toward)
    pull = strength * context.weight * (smoothstep(1 - distance / reach) if reach else 1)
    # Softened by the strength itself, a pull never carries a unit past the object.
    shift = (toward.T * (pull / np.sqrt(distance**2 + max(strength, _SOFT_CORE) ** 2))).T
    local = quaternions.rotate(quaternions.conjugate(world.rotations), shift)
    return poses.moved(poses.positions + local / np.where(world.scales == 0, 1, world.scales))


@BEHAVIORS(15, group=_GROUP, roams=True)
def transform(
    poses: Poses,
    context: BehaviorContext,
    *,
    offset: tuple[float, ...] = p.vector((0.0, 0.0, 1.0), "Move each unit", unit="distance"),
    rotation: tuple[float, ...] = p.vector(
        (0.0, 0.0, 0.0), "Turn each unit on the spot", unit="angle"
    ),
    scale: float = p.number(1, "Scale each unit", low=0, soft=(0, 4)),
) -> Poses:
    """Move, turn or scale the units that the falloff selects."""
    weight = context.weight
    return poses._replace(
        positions=poses.positions + np.multiply(offset, weight),
        turns=quaternions.multiply(
            quaternions.from_euler(np.multiply(rotation, weight)), poses.turns
        ),
        scales=poses.scales if scale == 1 else poses.scales * (1 + (scale - 1) * weight),
    )


@BEHAVIORS(16, group=_GROUP, affects=p.Affects.LOOK)
def tint(
    poses: Poses,
    context: BehaviorContext,
    *,
    color: tuple[float, ...] = p.color((1.0, 0.1, 0.05, 1.0), "The color to blend toward"),
) -> Poses:
    """Color the units that the falloff selects."""
    return poses._replace(colors=lerp(poses.colors, np.array([color]), context.weight))


@BEHAVIORS(17, group=_GROUP)
def lag(
    poses: Poses,
    context: BehaviorContext,
    *,
    delay: float = p.number(0.6, "Seconds by which the last units follow", low=0, high=10),
    who: str = p.choice(
        "rear",
        "Which units are late",
        {"rear": "Those behind", "outer": "Those far from the middle"},
    ),
) -> Poses:
    """Let the rear or outer units follow the anchor late, and catch up."""
    lateness = poses.positions[:, 1] if who == "rear" else lengths(poses.positions - context.middle)
    lateness = (lateness - lateness.min()) / max(np.ptp(lateness), 1e-3)
    frames = delay * context.weight * context.clock.fps
    if not frames:
        return poses
    clock = context.clock
    # History's own steps, on which a constrained anchor is known without probing.
    steps = np.arange(np.floor(clock.step_at(context.frame - frames)), clock.step_at(context.frame))
    knots = np.append(clock.frame_of_step(steps), context.frame)
    return context.course.lagged(poses, knots, context.frame - lateness * frames)
