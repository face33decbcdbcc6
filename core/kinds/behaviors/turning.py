"""Behaviors that turn the units about an axis."""

import numpy as np

from ...base.arrays import AXES, TAU, Array, lengths, take
from ...base.cache import memoized
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry import quaternions
from ...geometry.neighbors import typical_spacing
from ...model.poses import Poses
from ...model.slots import Shape, Slots
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Turn"


@BEHAVIORS(1, group=_GROUP, graded=True)
def rotate(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: Rate = p.rate(TAU / 8, "Turn per second", period=TAU, unit="angle"),
    axis: str = p.axis("z", "The axis to turn about"),
    about: str = p.choice(
        "pivot",
        "The point to turn about",
        {"pivot": "The layout's origin", "middle": "The middle of the slots"},
    ),
    turn_units: bool = p.toggle(True, "Turn each unit with the formation"),
) -> Poses:
    """Spin the whole formation."""
    turn = quaternions.about(AXES[axis], TAU * context.laps(speed))
    turned = poses.turned(turn, context.pivot if about == "pivot" else context.middle)
    return turned if turn_units else poses.moved(turned.positions)


def _radii(slots: Slots, axis: str) -> Array:
    """Each slot's distance from the axis through the middle."""
    return lengths((slots.positions - slots.middle) * (np.arange(3) != AXES[axis]))


@BEHAVIORS(7, group=_GROUP, by_slot=True, graded=True)
def swirl(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: Rate = p.rate(TAU / 4, "Turn per second on the axis", period=TAU, unit="angle"),
    angle: float = p.angle(0, "A fixed turn on the axis"),
    core: float = p.factor(
        0.5, "Share of the radius at which the turn has halved", low=0.01, keyable=False
    ),
    axis: str = p.axis("z", "The vortex's axis"),
) -> Poses:
    """A vortex: the nearer its axis, the faster a unit goes round."""
    # `core` and `outer` multiply all the laps made so far, so keys on them would make units race.
    radii = _radii(context.slots, axis)
    strength = 1 / (1 + (radii / (core * max(radii.max(), 1e-9))) ** 2)
    # In a loop the slow rim may stand still. A whole lap for it would leave no vortex.
    laps = context.laps(speed, strength, least=strength > 0.5)
    turns = quaternions.about(
        AXES[axis], TAU * laps + strength * (angle * context.weight * context.strength)
    )
    return poses.turned(turns, context.middle)


@memoized()
def _ring_numbers(shape: Shape, axis: str) -> Array:
    """(n,): each slot's ring from the inside out. A layout without rings is cut into bands."""
    radii, spacing = _radii(Slots(shape.positions), axis), typical_spacing(shape.positions)
    ordered = np.sort(radii)
    gaps = np.diff(ordered)
    breaks = gaps > 0.3 * spacing
    if (gaps[~breaks] < 1e-3 * spacing).all():
        return np.searchsorted(ordered[:-1][breaks] + gaps[breaks] / 2, radii)
    return ((radii - ordered[0]) / (1.5 * spacing) + 1e-6).astype(np.int64)


@BEHAVIORS(8, group=_GROUP, by_slot=True, graded=True)
def orbit_rings(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: Rate = p.rate(TAU / 8, "Turn per second of the inner ring", period=TAU, unit="angle"),
    outer: float = p.number(
        0.5, "Speed of the outer ring, as a share of that", soft=(0, 3), keyable=False
    ),
    alternate: bool = p.toggle(True, "Turn every other ring the opposite way"),
    axis: str = p.axis("z", "The axis to turn about"),
) -> Poses:
    """Turn concentric rings at their own speeds."""
    ring = _ring_numbers(context.slots.shape, axis)
    paces = np.linspace(1, outer, ring.max() + 1)
    paces[1::2] *= -1 if alternate else 1
    if np.ndim(context.strength):
        turns = quaternions.about(AXES[axis], TAU * context.laps(speed, paces[ring]))
    else:
        turns = take(quaternions.about(AXES[axis], TAU * context.laps(speed, paces)), ring)
    return poses.turned(turns, context.middle)
