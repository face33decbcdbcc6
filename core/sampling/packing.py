"""Pick the points of a dense cloud whose least gap is widest, in each of its poses."""

import numpy as np

from ..base.arrays import Array, lengths
from ..geometry.neighbors import nearest_within, pairs_within, typical_spacing
from . import blue_noise

_PUSHES, _POLISHES_EACH, _MOST_POLISHES = 150, 8, 4000


def _near_pairs(poses: Array, reach: float) -> tuple[Array, Array, Array]:
    """Of (k, n, 3) points: both indices of each pair within a reach, and its least gap."""
    pairs = np.concatenate([np.sort(pairs_within(each, reach), axis=0) for each in poses], axis=1)
    first, second = np.divmod(np.unique(pairs[0] * poses.shape[1] + pairs[1]), poses.shape[1])
    return first, second, np.linalg.norm(poses[:, first] - poses[:, second], axis=2).min(0)


def _gaps(poses: Array, reach: float) -> Array:
    """(n,): each one's least gap, up to a reach."""
    first, second, gaps = _near_pairs(poses, reach)
    least = np.full(poses.shape[1], float(reach))
    np.minimum.at(least, np.r_[first, second], np.r_[gaps, gaps])
    return least


def _holes(poses: Array, chosen: Array, reach: float) -> Array:
    """(c,): each candidate's least distance from the chosen, up to a reach."""
    room = np.full(poses.shape[1], float(reach))
    for each in poses:
        owner = nearest_within(each, each[chosen], reach)
        room = np.minimum(room, np.where(owner < 0, reach, lengths(each - each[chosen[owner]])))
    return room


def _pushed(poses: Array, chosen: Array) -> Array:
    """Neighbors push each other apart within the cloud, and the most crowded leap into holes."""
    rest, chosen = poses[0], chosen.copy()
    pitch, gap = typical_spacing(rest), typical_spacing(rest[chosen])
    points = rest[chosen]
    for done in range(_PUSHES):
        first, second, gaps = _near_pairs(poses[:, chosen] + (points - rest[chosen]), 1.12 * gap)
        least = np.full(len(chosen), 1.12 * gap)
        np.minimum.at(least, np.r_[first, second], np.r_[gaps, gaps])
        gap, ways = float(np.quantile(least, 0.3)), points[second] - points[first]
        push = (ways.T * (0.4 * (1.1 * gap - gaps).clip(0) / (lengths(ways) + 1e-12))).T
        np.add.at(points, np.r_[first, second], np.r_[-push, push])
        nearest = nearest_within(points, rest, 2.5 * pitch)
        chosen = np.where(nearest < 0, chosen, nearest)
        off = points - rest[chosen]
        points = rest[chosen] + (off.T * np.minimum(0.7 * pitch / (lengths(off) + 1e-12), 1)).T
        if done % 5 == 4 and done < 0.8 * _PUSHES:
            room = _holes(poses, chosen, 1.5 * gap)
            for unit in np.argsort(least, kind="stable")[: 1 + len(chosen) // 60].tolist():
                if room[hole := int(room.argmax())] > 0.85 * least[unit]:
                    chosen[unit], points[unit] = hole, rest[hole]
                    room[lengths(rest - rest[hole]) < 1.5 * gap] = 0
    return chosen


def _polished(poses: Array, chosen: Array) -> Array:
    """One of the closest pair moves to the best candidate around it, until neither can."""
    rest, chosen = poses[0], chosen.copy()
    reach = 1.3 * typical_spacing(rest[chosen])
    least, is_stuck = _gaps(poses[:, chosen], reach), np.zeros(len(chosen), bool)
    for _ in range(min(_POLISHES_EACH * len(chosen), _MOST_POLISHES)):
        unit = int(np.where(is_stuck, np.inf, least).argmin())
        if is_stuck[unit] or least[unit] > 1.12 * least.min() + 1e-9 * reach:
            break
        own = poses[:, chosen]
        near = np.linalg.norm(own - own[:, [unit]], axis=2).min(0) < 2 * reach
        others = np.setdiff1d(np.flatnonzero(near), unit)
        options = np.flatnonzero(lengths(rest - rest[chosen[unit]]) < 0.6 * reach)
        if least[unit] < 0.4 * reach:
            options, others = (
                np.r_[options, _holes(poses, chosen, reach).argmax()],
                np.delete(np.arange(len(chosen)), unit),
            )
        gaps = np.linalg.norm(poses[:, options, None] - own[:, None, others], axis=3)
        room = gaps.min((0, 2), initial=reach)
        if room.max() <= least[unit] * 1.001:
            is_stuck[unit] = True
            continue
        chosen[unit], is_stuck[near] = options[room.argmax()], False
        around, own = np.flatnonzero(near), poses[:, chosen]
        gaps = np.linalg.norm(own[:, around, None] - own[:, None], axis=3).min(0)
        gaps[np.arange(len(around)), around] = reach
        least[around] = gaps.min(1, initial=reach)
    return chosen


def least_gap(poses: Array) -> float:
    """Of (k, n, 3) points."""
    return float(_gaps(poses, 2 * typical_spacing(poses[0]) + 1e-9).min())


def widest(poses: Array, count: int, seed: int = 0) -> Array:
    """(count,) indices into the candidates of (k, c, 3) poses."""
    first = blue_noise.pick(poses[0], count, seed, relaxations=4)
    if count < 3:
        return first
    tried = first, _polished(poses, _pushed(poses, first))
    return max(tried, key=lambda each: least_gap(poses[:, each]))
