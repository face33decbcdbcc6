"""Behaviors in which units move from slot to slot."""

from typing import Any

import numpy as np

from ...assignment import disjoint_pairs
from ...base import seeded
from ...base.arrays import (
    Array,
    columns,
    dots,
    inverse,
    lengths,
    lerp,
    normalized,
    smoothstep,
    take,
)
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
    is_long, lasts = hops > 2.5 * np.median(hops), starts + sizes - 1
    # A belt whose ends are farther apart than their neighbors is open.
    is_long[lasts] |= (hops[lasts] > 1.5 * np.maximum(hops[starts], hops[lasts - 1])) & (sizes > 2)
    return starts, sizes, following, is_long


def _arcs(positions: Array, following: Array, is_long: Array) -> tuple[Array, Array]:
    """For each hop to the next slot: half the angle of its arc, and the (n, 3) way that it bulges.

    It bends as the gentler of its two ends does, so a straight side stays straight.
    """
    hops, before = take(positions, following) - positions, inverse(following)
    sizes, along = lengths(hops), normalized(hops)
    ends = []
    for other, sign in ((before, 1), (following, -1)):
        beside = take(along, other)
        outward = sign * (beside - (along.T * dots(beside, along)).T)
        turn = np.arctan2(lengths(outward), dots(beside, along))
        ends.append((turn * sizes / (sizes + sizes[other] + 1e-12), normalized(outward)))
    (first, first_way), (last, last_way) = ends
    # At the end of an open belt, the other end decides.
    first, last = np.where(is_long[before], last, first), np.where(is_long[following], first, last)
    ways = (first_way.T * ~is_long[before] + last_way.T * ~is_long[following]).T
    agree = (dots(first_way, last_way) > 0) | is_long[before] | is_long[following]
    return np.minimum(np.minimum(first, last), 1.2) * (agree & ~is_long), normalized(ways)


def _along_arcs(
    positions: Array, arcs: tuple[Array, Array], origin: Array, goal: Array, share: Array
) -> Array:
    """(n, 3) places partway along the arcs from some slots to their next."""
    half, start = np.maximum(arcs[0][origin], 1e-4), take(positions, origin)
    hops, angle, scale = take(positions, goal) - start, half * (2 * share - 1), 0.5 / np.sin(half)
    bulge = lengths(hops) * scale * (np.cos(angle) - np.cos(half))
    return start + (hops.T * (0.5 + scale * np.sin(angle)) + take(arcs[1], origin).T * bulge).T


@BEHAVIORS(5, group=_GROUP, by_slot=True)
def phase_shift(
    poses: Poses,
    context: BehaviorContext,
    *,
    speed: Rate = p.rate(2, "Slots that a unit advances per second"),
    shift: float = p.number(0, "Slots added to that"),
    hide_returns: bool = p.toggle(
        True, "Shrink a unit away at the end, and grow it again at the start"
    ),
) -> Poses:
    """Carry the units along the layout's own slot order, like a conveyor."""
    starts, sizes, following, is_long = _belts(context.slots.shape)
    advance = context.laps(speed, 1 / sizes) * sizes + shift * context.weight
    whole = np.floor(advance)
    origin = np.arange(len(following)) + np.repeat((whole % sizes).astype(np.intp), sizes)
    origin -= np.repeat(sizes, sizes) * (origin >= np.repeat(starts + sizes, sizes))
    share = np.repeat(advance - whole, sizes)
    crossing = np.flatnonzero(is_long[origin] & hide_returns)
    size, away = np.ones(len(origin)), np.minimum(share[crossing], 1 - share[crossing])
    # It shrinks away at the end, and grows again at the start.
    size[crossing], share[crossing] = 1 - smoothstep(4 * away), np.rint(share[crossing])
    arcs = _arcs(poses.positions, following, is_long)
    moved = _between(poses, origin, following[origin], share)
    moved = moved.moved(_along_arcs(poses.positions, arcs, origin, following[origin], share))
    return moved._replace(presence=moved.presence * size) if len(crossing) else moved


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
