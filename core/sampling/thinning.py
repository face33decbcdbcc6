"""Choose points that keep their distance, the earlier ones first."""

import numpy as np

from ..base.arrays import Array, lengths
from ..geometry.neighbors import pairs_within


def independent(count: int, earlier: Array, later: Array) -> Array:
    """The (kept,) indices that a greedy pass in order keeps, when each pair excludes its later."""
    kept, open_ = np.zeros(count, bool), np.ones(count, bool)
    while len(earlier):
        winners = open_.copy()
        winners[later] = False
        kept |= winners
        open_ &= ~winners
        open_[later[winners[earlier]]] = False
        alive = open_[earlier] & open_[later]
        earlier, later = earlier[alive], later[alive]
    return np.flatnonzero(kept | open_)


def close_pairs(points: Array, reach: float) -> tuple[Array, Array, Array]:
    """The earlier index, later index and distance, each (pairs,), of all pairs within `reach`."""
    earlier, later = np.sort(pairs_within(points, reach), axis=0)
    return earlier, later, lengths(points[earlier] - points[later])


def without_surplus(points: Array, count: int, protected: int, reach: float) -> Array:
    """(count,) indices to keep. The most crowded points go first, the first `protected` last."""
    _, later, gaps = close_pairs(points, reach)
    nearest = np.full(len(points), reach * 2)
    order = np.argsort(-gaps, kind="stable")
    nearest[later[order]] = gaps[order]
    nearest[:protected] = np.inf
    return np.sort(np.argsort(-nearest, kind="stable")[:count])


def pushed_apart(points: Array, reach: float) -> Array:
    """The (n, 3) points, with those few that are nearer than `reach` moved from each other."""
    for _ in range(12):
        earlier, later, gaps = close_pairs(points, 0.99 * reach)
        if not len(gaps):
            break
        ways = (points[later] - points[earlier] + (1e-9 * reach, 0, 0)) / (
            gaps[:, None] + 1e-9 * reach
        )
        pushes, points = ways * (reach - gaps[:, None]) / 2, points.copy()
        np.add.at(points, later, pushes)
        np.subtract.at(points, earlier, pushes)
    return points
