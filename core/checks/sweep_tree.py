"""The pairs that may come near while units go far, found in a tree of spheres that move with them.

Neighbors in a morph move alike, so the work does not grow with their speed, as a grid's would.
"""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array, lengths

_BATCH = 100_000


def least_gaps(gaps: Array) -> Array:
    """(m,) least lengths of the gaps that go straight from rows 0-2 to rows 3-5 of (6, m)."""
    start, change = gaps[:3], gaps[3:] - gaps[:3]
    when = -(start * change).sum(0) / np.maximum((change * change).sum(0), 1e-300)
    return lengths((start + change * when.clip(0, 1)).T)


def _levels(ends: Array) -> list[tuple[Array, Array]]:
    """From the units up: the (6, m) first and last middles of each level's spheres, and radii."""
    levels = [(ends, np.zeros(ends.shape[1]))]
    while (size := len(levels[-1][1])) > 1:
        firsts = np.arange(0, size, 2)
        halves = (firsts, np.minimum(firsts + 1, size - 1))
        (left, right), radii = (levels[-1][0].take(half, axis=1) for half in halves), levels[-1][1]
        # A gap that changes along a straight line is longest at one of its ends.
        apart = np.maximum(lengths((right[:3] - left[:3]).T), lengths((right[3:] - left[3:]).T))
        levels.append(((left + right) / 2, apart / 2 + np.maximum(*(radii[h] for h in halves))))
    return levels


def pairs_that_may_meet(ends: Array, reach: float) -> Iterator[tuple[Array, Array]]:
    """Batches of index pairs, among which are all that come within `reach`.

    `ends` has the (6, n) first and last places. It is quick if near indices are near places.
    """
    levels = _levels(ends)
    # Each pair is first met as the two halves of one sphere.
    waiting = [
        (level, firsts, firsts + 1)
        for level, (_, radii) in enumerate(levels[:-1])
        for firsts in [np.arange(0, len(radii) - 1, 2)]
    ]
    while waiting:
        level, first, second = waiting.pop()
        if waiting and waiting[-1][0] == level and len(first) + len(waiting[-1][1]) < 2 * _BATCH:
            _, *more = waiting.pop()
            first, second = np.r_[first, more[0]], np.r_[second, more[1]]
        if not level:
            yield first, second
            continue
        middles, radii = levels[level]
        gaps = least_gaps(middles.take(second, axis=1) - middles.take(first, axis=1))
        near = np.flatnonzero(gaps <= reach + radii[first] + radii[second])
        first = (2 * first[near, None] + (0, 0, 1, 1)).ravel()
        second = (2 * second[near, None] + (0, 1, 0, 1)).ravel()
        exists = np.flatnonzero(second < len(levels[level - 1][1]))
        for some in np.array_split(exists, len(exists) // _BATCH + 1):
            waiting.append((level - 1, first[some], second[some]))
