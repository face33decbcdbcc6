"""Pick evenly spaced points from a dense cloud of candidates that covers a shape."""

import numpy as np

from ..base import seeded
from ..base.arrays import Array, dots, lengths, take
from ..base.errors import MusterError
from ..geometry.neighbors import nearest_within, typical_spacing
from ..geometry.partition import even_subset, group_centers
from .thinning import close_pairs, independent, without_surplus

# Irrational steps that cover a square or a cube evenly, however many are taken.
_STEPS = {
    2: (0.7548776662466927, 0.5698402909980532),
    3: (0.8191725133961645, 0.6710436067037893, 0.5497004779019703),
}


def cloud_size(count: int) -> int:
    """How many candidates to pick `count` points from."""
    return max(10 * count, min(100 * count, 40_000), 4000)


def even_sequence(count: int, width: int, seed: int, start: int = 0) -> Array:
    """(count, width) points in the unit square or cube, with no clumps."""
    shift = seeded.uniform(seed, 1, width)
    return (shift + np.arange(start, start + count)[:, None] * _STEPS[width]) % 1


def pick(
    cloud: Array, count: int, seed: int = 0, parts: Array | None = None, relaxations: int = 18
) -> Array:
    """(count,) indices into the (n, d) `cloud`, of points that are about equally far apart.

    `parts` numbers the separate piece that each candidate lies in. While the count allows, every
    piece gets a point.
    """
    cloud = np.asfortranarray(cloud)
    parts = (
        np.zeros(len(cloud), np.intp) if parts is None else np.unique(parts, return_inverse=True)[1]
    )
    leaders = _leaders(cloud, parts)[:count]
    others = np.setdiff1d(np.arange(len(cloud)), leaders)
    pool = np.r_[leaders, others[seeded.shuffled(seed, len(others))[: 5 * count + 200]]]
    chosen, gap = _widest_packing(cloud[pool], count, len(leaders))
    return _relaxed(cloud, parts, pool[chosen], gap, relaxations, keep_apart=True)


def pick_by_density(cloud: Array, count: int) -> Array:
    """(count,) indices into the (n, d) `cloud`, of points that crowd where the cloud does."""
    cloud = np.asfortranarray(cloud)
    chosen = even_subset(cloud, count)[0]
    return _relaxed(
        cloud,
        np.zeros(len(cloud), np.intp),
        chosen,
        typical_spacing(cloud[chosen]),
        6,
        keep_apart=False,
    )


def _nearest_to_centers(cloud: Array, members: Array, group: Array, centers: Array) -> Array:
    """The index of each group's member nearest to its center. No group may be empty."""
    offsets = take(cloud, members) - take(centers, group)
    order = np.argsort(-dots(offsets, offsets), kind="stable")
    nearest = np.empty(len(centers), np.intp)
    nearest[group[order]] = members[order]
    return nearest


def _leaders(cloud: Array, parts: Array) -> Array:
    """The index of a central candidate of each piece, the largest piece first."""
    central = _nearest_to_centers(cloud, np.arange(len(cloud)), parts, group_centers(cloud, parts))
    return central[np.argsort(-np.bincount(parts), kind="stable")]


def _widest_packing(pool: Array, count: int, leaders: int) -> tuple[Array, float]:
    """(count,) indices into `pool` with about the largest gap that fits so many, and that gap."""
    reach = 2.5 * typical_spacing(pool)
    while True:
        earlier, later, gaps = close_pairs(pool, reach)
        # Pieces that lie close, such as the dots of an umlaut, may each still have their point.
        gaps = np.where(later < leaders, gaps / 0.7, gaps)

        def packed(gap: float) -> Array:
            close = gaps <= gap  # noqa: B023
            return independent(len(pool), earlier[close], later[close])  # noqa: B023

        if len(packed(reach)) < max(count, 2) or reach > 2 * np.ptp(pool, axis=0).sum():
            break
        reach *= 1.5
    low, high, chosen = 0.0, reach, packed(0.0)
    if len(chosen) < count:
        raise MusterError(f"the shape has room for only {len(chosen)} distinct slots")
    for _ in range(9):
        middle = (low + high) / 2
        trial = packed(middle)
        if len(trial) >= count:
            low, chosen = middle, trial
        else:
            high = middle
    gap = max(low, reach / 512)
    return chosen[
        without_surplus(pool[chosen], count, int((chosen < leaders).sum()), 1.5 * gap)
    ], gap


def _relaxed(
    cloud: Array, parts: Array, chosen: Array, gap: float, rounds: int, keep_apart: bool
) -> Array:
    """`chosen` after Lloyd's relaxation: each moves to the middle of its nearest candidates."""
    count = len(chosen)
    centers = np.asfortranarray(cloud[chosen])
    for _ in range(min(rounds, max(3, 600_000 // len(cloud)))):
        owner = nearest_within(cloud, centers, (1.25 if keep_apart else 3) * gap)
        owner[chosen] = np.arange(count)
        members = np.flatnonzero((owner >= 0) & (parts == parts[chosen][owner]))
        centers = np.asfortranarray(group_centers(cloud[members], owner[members]))
        moved = _nearest_to_centers(cloud, members, owner[members], centers)
        chosen = _kept_apart(cloud, moved, chosen, 0.9 * gap) if keep_apart else moved
        stuck = chosen != moved
        centers[stuck] = cloud[chosen[stuck]]
    return chosen


def _kept_apart(cloud: Array, moved: Array, before: Array, gap: float) -> Array:
    """The indices `moved`, without the moves that brought two points nearer than `gap`."""
    moved = moved.copy()
    while True:
        first, second, gaps = close_pairs(cloud[moved], gap)
        worse = gaps < lengths(cloud[before[first]] - cloud[before[second]])
        culprits = np.r_[first[worse], second[worse]]
        culprits = culprits[moved[culprits] != before[culprits]]
        if not len(culprits):
            return moved
        moved[culprits] = before[culprits]


def reading_order(points: Array) -> Array:
    """(n,) indices from left to right, so that slot numbers sweep across a shape."""
    return np.lexsort(points.T[::-1])
