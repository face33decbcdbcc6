"""Move, space and color a layout's slots by the settings that every cue has."""

from dataclasses import replace

import numpy as np

from ...base import seeded
from ...base.arrays import Array, columns, lerp, normalized
from ...base.cache import memoized
from ...base.errors import MusterError
from ...geometry import quaternions
from ...geometry.neighbors import closest_pair
from ...model.slots import Slots
from ...schema.values import Vector
from .ordering import ordering


@memoized()
def jittered(slots: Slots, jitter: float, seed: int) -> Slots:
    """The slots, each shifted at random by up to `jitter` metres."""
    return replace(slots, positions=slots.positions + _jitter(slots.positions, seed) * jitter)


def _jitter(positions: Array, seed: int) -> Array:
    """(n, 3) shifts of length up to 1. A flat layout stays flat, so walkers stay on the ground."""
    random = seeded.uniform(seed, len(positions), 4)
    free = np.ptp(positions, axis=0) > 1e-9
    if free.sum() < 2:
        free |= (True, not free[2], False)
    return normalized((random[:, :3] - 0.5) * free) * random[:, 3:] ** (1 / free.sum())


@memoized()
def _closest_pair(slots: Slots) -> tuple[float, int, int]:
    return closest_pair(slots.positions)


@memoized()
def spaced(slots: Slots, spacing: float) -> Slots:
    """The slots, scaled up if two are nearer than the spacing. Those on one spot stay so."""
    least = _closest_pair(slots)[0]
    is_tight = 0.01 * spacing < least < spacing
    return replace(slots, positions=slots.positions * (spacing / least)) if is_tight else slots


def scale_for(slots: Slots, min_spacing: float) -> float:
    """The scale at which the two nearest slots are `min_spacing` apart."""
    spacing, first, second = _closest_pair(slots)
    if spacing < 1e-9:
        raise MusterError(f"min_spacing cannot part slots {first} and {second}: they coincide")
    return min_spacing / spacing


@memoized()
def placed(slots: Slots, offset: Vector, euler: Vector, scale: float) -> Slots:
    """The slots scaled, turned and moved, in the formation's own space."""
    rotation = quaternions.from_euler(euler)

    def moved(points: Array) -> Array:
        return quaternions.rotate(rotation, points * scale) + offset

    def turned(vectors: Array | None) -> Array | None:
        return None if vectors is None else quaternions.rotate(rotation, vectors)

    return replace(
        slots,
        positions=moved(slots.positions),
        pivot=moved(slots.pivot[None])[0],
        directions=turned(slots.directions),
        ups=turned(slots.ups),
    )


@memoized()
def in_one_color(slots: Slots, color: Vector) -> Slots:
    return replace(slots, colors=np.array([color]), uncolored=None)


@memoized()
def in_gradient(slots: Slots, start: Vector, end: Vector, order: str, seed: int) -> Slots:
    along = ordering(slots.positions, order, seed)
    return replace(slots, colors=lerp(np.array([start]), np.array([end]), along), uncolored=None)


@memoized()
def parking(slots: Slots, count: int, least_spacing: float, shift: Array) -> Slots:
    """Places in a grid on the ground: under a layout that flies, or behind it."""
    spacing = closest_pair(slots.positions)[0]
    spacing = max(spacing if 1e-6 < spacing < np.inf else 1.0, least_spacing)
    side = int(np.ceil(np.sqrt(count)))
    rank, file = np.divmod(np.arange(count), side)
    x, y, _ = slots.middle
    if len(slots) and slots.positions[:, 2].min() < spacing:
        y = slots.positions[:, 1].max() + 2 * spacing
    else:
        y -= rank[-1] * spacing / 2
    return Slots(columns(x + (file - (side - 1) / 2) * spacing, y + rank * spacing, 0.0) + shift)


@memoized()
def waiting_at(slots: Slots, count: int, place: Array, is_mirrored: bool) -> Slots:
    """Places in a grid about a (3,) point, and if mirrored about its image too."""
    spacing = closest_pair(slots.positions)[0]
    spacing = spacing if 1e-6 < spacing < np.inf else 1.0
    side = int(np.ceil(np.sqrt(count / 2)))
    sides = 1 + (is_mirrored and abs(place[0]) > side * spacing / 2)
    side = side if sides > 1 else int(np.ceil(np.sqrt(count)))
    rank, file = np.divmod(np.arange(count) // sides, side)
    places = columns(file - (side - 1) / 2, rank - rank[-1] / 2, 0.0) * spacing + place
    places[1::2, 0] *= -1 if sides > 1 else 1
    return Slots(places)


@memoized()
def with_more(slots: Slots, more: Slots) -> Slots:
    return Slots(np.concatenate((slots.positions, more.positions)))


@memoized()
def only_pivot(slots: Slots) -> Slots:
    """The one place of a layout without slots, into which the units shrink."""
    return Slots(slots.pivot[None])


def reversed_slots(slots: Slots) -> Slots:
    """The slots after a half turn about Z."""
    return placed(slots, (0, 0, 0), (0, 0, np.pi), 1) if len(slots) else slots
