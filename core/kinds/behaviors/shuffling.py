"""Behaviors in which units move from slot to slot."""

from typing import Any

import numpy as np

from ...assignment import disjoint_pairs
from ...base import seeded
from ...base.arrays import Array, columns, lengths, lerp, smoothstep, take
from ...base.cache import memoized
from ...frame.behavior_context import BehaviorContext, Rate
from ...geometry import quaternions
from ...geometry.neighbors import pairs_within, typical_spacing
from ...model.poses import Poses
from ...model.slots import Shape
from ...schema import params as p
from ...schema.registry import BEHAVIORS

_GROUP = "Trade Places"


def _between(poses: Poses, origin: Array, goal: Array, share: Any) -> Poses:
    """Each unit partway from one slot to another. It keeps its own color and size."""
    positions, rotations = poses.positions, poses.rotations
    if len(rotations) > 1:
        rotations = quaternions.blend(take(rotations, origin), take(rotations, goal), share)
    return poses._replace(
        positions=lerp(take(positions, origin), take(positions, goal), share), rotations=rotations
    )


@memoized()
def _belts(slots: Shape) -> tuple[Array, Array, Array, Array]:
    """Each belt's first slot and size. Each slot's next, and whether that is far off."""
    count = len(slots.positions)
    starts = (
        np.zeros(1, np.intp)
        if slots.strands is None
        else np.flatnonzero(np.r_[True, np.diff(slots.strands) != 0])
    )
    sizes = np.diff(starts, append=count)
    following = np.arange(1, count + 1)
    following[starts + sizes - 1] = starts
    hops = lengths(slots.positions[following] - slots.positions)
    return starts, sizes, following, hops > 2.5 * np.median(hops)


@BEHAVIORS(5, group=_GROUP, by_slot=True)
def phase_shift(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: Rate = p.rate(2, "Slots that a unit advances per second"),
    shift: float = p.number(0, "Slots added to that"),
    hide_returns: bool = p.toggle(True, "Shrink a unit away while it crosses back to the start"),
) -> Poses:
    """Carry the units along the layout's own slot order, like a conveyor."""
    starts, sizes, following, is_long = _belts(context.slots.shape)
    advance = context.laps(speed, 1 / sizes) * sizes + shift * context.weight
    whole = np.floor(advance)
    origin = np.arange(len(following)) + np.repeat((whole % sizes).astype(np.intp), sizes)
    origin -= np.repeat(sizes, sizes) * (origin >= np.repeat(starts + sizes, sizes))
    share = np.repeat(advance - whole, sizes)
    moved = _between(poses, origin, following[origin], share)
    if not (hide_returns and is_long.any()):
        return moved
    size = np.ones(len(origin))
    crossing = np.flatnonzero(is_long[origin])
    size[crossing] = 1 - smoothstep(8 * np.minimum(share[crossing], 1 - share[crossing]))
    return moved._replace(scales=(moved.scales.T * size).T)


@memoized()
def _trades(slots: Shape, beats: int, share: float, seed: int) -> Array:
    """(beats + 1, n): the slot that each unit has after each beat."""
    count = len(slots.positions)
    neighbors = np.sort(
        pairs_within(slots.positions, 1.3 * typical_spacing(slots.positions)), axis=0
    )
    places = [np.arange(count)]
    for beat in range(beats):
        luck = seeded.hashed(seed, neighbors[0] * count + neighbors[1], beat)
        first, second = neighbors[:, np.argsort(luck, kind="stable")]
        partner, traded = np.arange(count), 0
        while len(first) and (wanted := round(share * count / 2) - traded) > 0:
            a, b = (side[:wanted] for side in disjoint_pairs(first, second, count))
            partner[a], partner[b], traded = b, a, traded + len(a)
            free = (partner[first] == first) & (partner[second] == second)
            first, second = first[free], second[free]
        places.append(partner[places[-1]])
    return np.array(places)


@BEHAVIORS(9, group=_GROUP, by_slot=True)
def shuffle(
    poses: Poses,
    context: BehaviorContext,
    *,
    frequency: Rate = p.rate(1, "Beats per second"),
    share: float = p.factor(0.5, "Share of the units that trade on a beat", keyable=False),
    beats: int = p.whole(
        6, "Beats before the units start to trade back", low=1, high=64, keyable=False
    ),
    pause: float = p.factor(0.25, "Share of each beat spent standing", high=0.95),
    swerve: float = p.factor(0.27, "How far aside a unit goes to pass, as a share of its way"),
    seed: int = p.seed(),
) -> Poses:
    """Let neighbors trade slots on a beat, passing beside each other."""
    places = _trades(context.slots.shape, beats, share, seed)
    # Trading back the same way brings everyone home, which loops and fades rely on.
    beat, within = divmod(float(context.laps(frequency, 0.5 / beats)) * 2 * beats, 1)
    origin, goal = (places[beats - abs(beats - int(at) % (2 * beats))] for at in (beat, beat + 1))
    done = float(smoothstep(within / (1 - pause)))
    moved = _between(poses, origin, goal, done)
    dx, dy, dz = (take(poses.positions, goal) - take(poses.positions, origin)).T
    # To the right of the way, or for a way straight up, along X.
    aside = columns(dy + dz * (dx * dx + dy * dy < 0.1 * dz * dz), -dx, 0)
    return moved.moved(moved.positions + aside * (swerve * np.sin(np.pi * done)))
