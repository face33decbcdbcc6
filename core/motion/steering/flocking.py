"""The velocities that boids want."""

from typing import NamedTuple

import numpy as np

from ...base import seeded
from ...base.arrays import Array, columns, lengths, limited, normalized, sine
from ...base.signals import STEPS_PER_SECOND
from .contacts import Pairs

# How quickly, per second, the rules turn a boid.
_AGILITY = 3.0


class Boids(NamedTuple):
    """The params of the boids behavior on one frame."""

    speed: float
    separation: float
    alignment: float
    cohesion: float
    seek: float
    wander: float
    # The world matrix of what they head for.
    target: Array | None
    gap: float
    sight: float
    seed: int


def _local_means(positions: Array, values: Array, size: float, step: int) -> Array:
    """The mean of `values` in each unit's cell.

    The grid shifts on every step, so it leaves no seams.
    """
    cells = np.floor(positions / size + seeded.uniform(step, 1, positions.shape[1])).astype(
        np.int64
    )
    _, cell = np.unique(
        cells @ np.array([1, 1 << 21, 1 << 42])[: positions.shape[1]], return_inverse=True
    )
    sizes = np.bincount(cell)
    return columns(*((np.bincount(cell, column) / sizes)[cell] for column in values.T))


def flock_velocities(
    positions: Array, velocities: Array, center: Array, boids: Boids, step: int
) -> Array:
    """The (n, axes) velocities that boids want. They are drawn to the (3,) `center`."""
    count, axes = positions.shape
    speed = max(boids.speed, 1e-6)
    means = _local_means(positions, np.c_[positions, velocities], 2 * boids.sight, step)
    pairs = Pairs.within(positions, boids.gap)
    gaps = pairs.gaps(positions)
    crowding = pairs.pushes(normalized(gaps) * (1 - lengths(gaps) / boids.gap)[:, None])
    random = seeded.uniform(boids.seed, count, 2 * axes)
    whim = sine(random[:, :axes] + (0.1 + 0.2 * random[:, axes:]) * (step / STEPS_PER_SECOND))
    roaming = boids.gap * count ** (1 / axes)
    urges = (
        4 * boids.separation * crowding
        + 2 * boids.alignment * (means[:, axes:] - velocities) / speed
        + boids.cohesion * limited((means[:, :axes] - positions) / boids.sight, 1)
        + boids.seek * limited((center[:axes] - positions) / roaming, 1.5)
        + boids.wander * whim
    )
    # Birds climb less readily than they turn.
    urges[:, 2:] *= 0.6
    return normalized(velocities + urges * (speed * _AGILITY / STEPS_PER_SECOND)) * speed
