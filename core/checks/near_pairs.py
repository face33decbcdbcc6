"""Every pair of units that comes nearer than it may, between two samples."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ..base.arrays import Array, lengths
from ..geometry.neighbors import batches_within
from ..geometry.partition import kd_order
from .measures import SLACK
from .sweep_tree import pairs_that_may_meet
from .violations import NearPairs

_BATCH = 100_000
# For each unit. More is a heap, whose pairs are too many to tell apart.
_MOST_PAIRS = 30
# A heap has at least so many units, of which the usual one overlaps so many others.
_HEAP, _TOUCHED = 500, 12
_PROBES, _NEAREST = 15, 2
_NONE = NearPairs(*np.empty((2, 0), np.intp), *np.empty((3, 0)))


def _candidates(positions: Array, reach: float) -> Iterator[tuple[Array, Array]]:
    """Batches of index pairs among which are all that come within `reach`."""
    start, end = positions[0], positions[-1]
    chords = start + np.linspace(0, 1, len(positions))[:, None, None] * (end - start)
    bulge, stray = (
        lengths((moves - moves.mean(2, keepdims=True)).swapaxes(1, 2)).max()
        for moves in (positions - chords, positions - positions[len(positions) // 2])
    )
    if stray < reach / 2:
        yield from batches_within(positions[len(positions) // 2].T, reach + 2 * stray)
        return
    ends = np.concatenate((start, end))
    order = kd_order(ends.T)
    for first, second in pairs_that_may_meet(ends.take(order, axis=1), reach + 2 * bulge):
        yield order[first], order[second]


def _in_batches(
    candidates: Iterable[tuple[Array, Array]], sides: Array | None
) -> Iterator[tuple[Array, Array]]:
    for first, second in candidates:
        if sides is not None:
            across = sides[first] != sides[second]
            first, second = first[across], second[across]
        for low in range(0, len(first), _BATCH):
            yield first[low : low + _BATCH], second[low : low + _BATCH]


def _measured(
    positions: Array, radii: Array, frames: Array, first: Array, second: Array
) -> NearPairs:
    gaps = positions.take(second, axis=2) - positions.take(first, axis=2)
    start, change = gaps[:-1], np.diff(gaps, axis=0)
    squares = np.maximum((change * change).sum(1), 1e-300)
    when = -(start * change).sum(1) / squares
    sums = radii[:, first] + radii[:, second]
    if (growth := np.diff(sums, axis=0)).any():
        # The overlap is deepest where the gap opens as fast as the sizes grow.
        passing = lengths((start + change * when[:, None]).swapaxes(1, 2))
        when += growth * passing / np.sqrt(np.maximum(squares * (squares - growth**2), 1e-300))
        when = np.where(growth**2 >= squares, growth > 0, when)
    when = when.clip(0, 1)
    distance = lengths((start + change * when[:, None]).swapaxes(1, 2))
    needed = sums[:-1] + growth * when
    is_there = (radii[:-1] + radii[1:] > 0)[:, [first, second]].all(1)
    depth = np.where(is_there, needed * (1 - SLACK) - distance, 0)
    near = np.flatnonzero(depth.max(0) > 0)
    step = depth[:, near].argmax(0)
    frame = frames[step] + when[step, near] * np.diff(frames)[step]
    return NearPairs(first[near], second[near], distance[step, near], needed[step, near], frame)


def near_pairs(
    positions: Array, radii: Array, frames: Array, sides: Array | None, share: float = 1
) -> NearPairs:
    """The pairs whose (k, n) radii overlap, on straight ways through (k, 3, n) positions.

    A unit whose radius is 0 does not count. With (n,) `sides`, only pairs from both sides do. Those
    that never come within a `share` of the largest diameter may be left out.
    """
    units, found = np.flatnonzero(radii.any(0)), [_NONE]
    positions, radii = positions.take(units, axis=2), radii[:, units]
    candidates = _candidates(positions, 2 * radii.max() * share) if len(units) > 1 else ()
    for first, second in _in_batches(candidates, None if sides is None else sides[units]):
        found.append(_measured(positions, radii, frames, first, second))
        if sum(len(each.first) for each in found) > _MOST_PAIRS * len(units) + _BATCH:
            break
    pairs = NearPairs(*map(np.concatenate, zip(*found, strict=True)))
    return pairs._replace(first=units[pairs.first], second=units[pairs.second])


def _heap_share(positions: Array, radii: Array) -> float:
    """1, or in a heap the share of a diameter within which a unit has its nearest few."""
    places = positions[:, radii > 0]
    if places.shape[1] < _HEAP:
        return 1.0
    probes = places[:, np.linspace(0, places.shape[1] - 1, _PROBES).astype(np.intp)]
    squares = sum((own[:, None] - rest) ** 2 for own, rest in zip(probes, places, strict=True))
    ranked = np.sort(np.partition(squares, _TOUCHED, axis=1)[:, : _TOUCHED + 1])
    gaps = np.sqrt(np.median(ranked, axis=0)) / (2 * radii.max())
    if gaps[_TOUCHED] >= radii[radii > 0].min() / radii.max():
        return 1.0
    return float(max(gaps[_NEAREST], 1e-6))


def telling_pairs(
    positions: Array, radii: Array, frames: Array, sides: Array | None
) -> tuple[NearPairs, bool]:
    """As `near_pairs`, and whether they are a heap. Of that, some pairs for nearly each unit."""
    share = 1.0 if sides is not None else _heap_share(positions[-1], radii[-1])
    pairs = near_pairs(positions, radii, frames, sides, share)
    if share == 1:
        return pairs, False
    rest = np.ones(radii.shape[1], bool)
    rest[pairs.first], rest[pairs.second] = False, False
    rest[:: math.ceil(1 / share**2)] = True
    more = near_pairs(positions, radii * rest, frames, None)
    return NearPairs(*map(np.concatenate, zip(pairs, more, strict=True))), True
