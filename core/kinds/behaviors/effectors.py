"""Behaviors that answer to the world, or mark the units that a falloff selects."""

from typing import Any

import numpy as np

from ...base import seeded
from ...base.arrays import AXES, TAU, Array, lengths, lerp, sine, smoothstep
from ...base.cache import memoized
from ...base.easing import ease
from ...base.streams import Stream
from ...frame.behavior_context import BehaviorContext, Rate
from ...frame.ranking import along_slots, spanned
from ...geometry import quaternions
from ...geometry.noise import PACES
from ...model.poses import ONE, Poses
from ...plan.seating.roster import Roster
from ...schema import params as p
from ...schema.registry import BEHAVIORS
from ...schema.settings import TEXT_PARTS, ZERO
from ...schema.values import Vector
from .colors import hues

_GROUP, _LOOK = "Affect", p.Affects.LOOK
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


@memoized()
def _luck(seed: int, roster: Roster) -> tuple[Array, Array]:
    """(11, n) phases whose sines are spread evenly, and for each an index into the paces."""
    random = seeded.hashed(seed, roster.ids * 22 + np.arange(22)[:, None], Stream.EFFECTOR)
    phases = np.arcsin(2 * random[:11] - 1) / TAU
    return np.ascontiguousarray(phases), (random[11:] * 2 * len(PACES)).astype(np.uint8, order="C")


def _affected(poses: Poses, offsets: Any, angles: Any, sizes: Any) -> Poses:
    """The units moved, turned and scaled by (n, 3) arrays, of which any may be None."""
    if offsets is not None:
        poses = poses.moved(poses.positions + offsets)
    if angles is not None:
        poses = poses._replace(
            turns=quaternions.multiply(quaternions.from_euler(angles), poses.turns)
        )
    return poses if sizes is None else poses._replace(scales=poses.scales * np.maximum(sizes, 0))


@BEHAVIORS(25, group=_GROUP, roams=True, graded=True)
def random(
    poses: Poses,
    context: BehaviorContext,
    *,
    offset: Vector = p.vector((0.3, 0.3, 0.3), "Farthest move along each axis", unit="distance"),
    rotation: Vector = p.vector(ZERO, "Largest turn about each axis", unit="angle", affects=_LOOK),
    scale: Vector = p.vector(
        ZERO, "Largest change of size along each axis, as a share", affects=_LOOK
    ),
    uniform: bool = p.toggle(False, "Draw one size for all three axes", affects=_LOOK),
    color: float = p.factor(0, "How much each takes a random hue", affects=_LOOK),
    frequency: Rate = p.rate(0, "Swings per second. 0 is no change"),
    seed: int = p.seed(),
) -> Poses:
    """Move, turn, scale and color each unit at random. Tied to the morph, units land square."""
    phases, paces = _luck(seed, context.playing[0].cue.timeline.roster)
    cycles, strength = frequency.cycles(np.r_[PACES, -PACES]), context.weight * context.strength

    def drawn(rows: slice) -> Array:
        return sine(phases[rows] + cycles.take(paces[rows]) if cycles.any() else phases[rows])

    def scaled(rows: slice, most: Vector) -> Array | None:
        return (drawn(rows) * strength).T * most if any(most) else None

    sizes = scaled(slice(6, 7 if uniform else 9), scale)
    poses = _affected(
        poses,
        scaled(slice(0, 3), offset),
        scaled(slice(3, 6), rotation),
        None if sizes is None else 1 + sizes,
    )
    if not color:
        return poses
    shades = hues(drawn(slice(9, 10))[0] / 2)
    return poses._replace(colors=lerp(poses.colors, shades, color * strength))


@BEHAVIORS(26, group=_GROUP, roams=True, graded=True)
def step(
    poses: Poses,
    context: BehaviorContext,
    *,
    by: str = p.choice(
        "index",
        "What the effect grows with",
        {
            "index": "The layout's own order",
            **TEXT_PARTS,
            **{a: f"The place along {a.upper()}" for a in "xyz"},
        },
    ),
    offset: Vector = p.vector((0.0, 0.0, 2.0), "Move of the last unit", unit="distance"),
    rotation: Vector = p.vector(ZERO, "Turn of the last unit", unit="angle", affects=_LOOK),
    scale: Vector = p.vector((1.0, 1.0, 1.0), "Size of the last unit", low=0, affects=_LOOK),
    use_color: bool = p.toggle(False, "Ramp the color too", label="Tint", affects=_LOOK),
    color: Vector = p.color(
        (1.0, 0.1, 0.05, 1.0), "Color of the last unit", when={"use_color": (True,)}, affects=_LOOK
    ),
    easing: str = p.easing("linear", "How the effect grows from the first unit to the last"),
    reverse: bool = p.toggle(False, "Grow the other way"),
) -> Poses:
    """Move, turn, scale and color each unit a little more than the one before."""
    if by in AXES:
        seen = poses.presence if poses.light is ONE else poses.presence * poses.light
        at_rest = sum(share * slots.extents[AXES[by]] for share, slots in context.layouts)
        along = spanned(poses.positions[:, AXES[by]], seen, at_least=at_rest)
    else:
        along = along_slots(context.playing, by)
    share = ease(easing, 1 - along if reverse else along) * (context.weight * context.strength)
    growth = np.subtract(scale, 1)
    offsets, angles, sizes = (
        np.outer(each, share).T if any(each) else None for each in (offset, rotation, growth)
    )
    poses = _affected(poses, offsets, angles, None if sizes is None else 1 + sizes)
    if not use_color:
        return poses
    return poses._replace(colors=lerp(poses.colors, np.array([color]), np.minimum(share, 1)))


@BEHAVIORS(27, group=_GROUP, springs=True)
def spring(
    poses: Poses,
    context: BehaviorContext,
    *,
    frequency: float = p.number(
        1, "Swings per second", low=0.1, high=8, time="rate", keyable=False
    ),
    damping: float = p.factor(
        0.3, "How soon a swing dies away. At 1 it does not swing back", low=0.03, keyable=False
    ),
    size: bool = p.toggle(True, "Their sizes swing too", first_default=False, affects=_LOOK),
    turn: bool = p.toggle(True, "Their turns swing too", first_default=False, affects=_LOOK),
) -> Poses:
    """Let units overshoot and settle when their slots stop, whatever has moved those."""
    return poses


@BEHAVIORS(17, group=_GROUP)
def lag(
    poses: Poses,
    context: BehaviorContext,
    *,
    delay: float = p.number(
        0.6, "Seconds by which the last units follow", low=0, high=10, time="length"
    ),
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
