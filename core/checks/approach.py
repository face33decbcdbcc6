"""The closest approach of units that move in straight lines from one sample to the next."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..geometry.neighbors import batches_within, closest_pair, typical_spacing
from ..geometry.partition import kd_order
from .sweep_tree import least_gaps, pairs_that_may_meet

_BATCH = 400_000
_ORDER_LASTS = 8
# One search for neighbors costs about as much as measuring this many pairs for each unit.
_PAIRS_PER_SEARCH = 8


class Approaches(NamedTuple):
    """The closest pair of units, and its distance in metres, in each interval between samples."""

    distance: Array
    # How far into the interval, from 0 to 1.
    when: Array
    # (intervals, 2) units.
    pair: Array
    # By how much `distance` may be off, because the pair does not really move in straight lines.
    doubt: Array

    @staticmethod
    def none(count: int) -> "Approaches":
        """`count` intervals in which no pair has been found yet."""
        return Approaches(
            np.full(count, np.inf), np.zeros(count), np.zeros((count, 2), np.intp), np.zeros(count)
        )


def _strays(positions: Array, origin: Array) -> Array:
    """(samples, n) distances of the units from `origin`, apart from what all have moved."""
    moves = positions - origin
    moves -= moves.mean(2, keepdims=True)
    return np.sqrt((moves * moves).sum(1))


def _measure(
    positions: Array, counted: Array, first: Array, second: Array, found: Approaches, at: Array
) -> None:
    """Record in `found` any of these pairs that is closer. `at` numbers the intervals."""
    gaps = positions.take(second, axis=2) - positions.take(first, axis=2)
    start, change = gaps[:-1], np.diff(gaps, axis=0)
    when = np.clip(-(start * change).sum(1) / np.maximum((change * change).sum(1), 1e-300), 0, 1)
    nearest = start + change * when[:, None]
    squares = (nearest * nearest).sum(1)
    if not counted.all():
        squares[~(counted[:, first] & counted[:, second])] = np.inf
    best, rows = squares.argmin(1), np.arange(len(at))
    distance = np.sqrt(squares[rows, best])
    lower = distance < found.distance[at]
    rows, best, at = rows[lower], best[lower], at[lower]
    found.distance[at], found.when[at], found.pair[at] = (
        distance[lower],
        when[rows, best],
        np.c_[first[best], second[best]],
    )


def closest_approaches(
    positions: Array, counted: Array, within: float = 0.0, sides: Array | None = None
) -> Approaches:
    """The closest approach in each interval, from (samples, 3, n) positions.

    `counted` is an (intervals, n) mask of the units that count. With (n,) `sides`, only pairs from
    different sides count, and only if they come `within` a distance.
    """
    found = Approaches.none(len(positions) - 1)
    units = np.flatnonzero(counted.any(0))
    if len(units) < 2:
        return found
    search = _Search(
        positions.take(units, axis=2),
        counted[:, units],
        None if sides is None else sides[units],
        found,
        {},
    )
    usual, done = typical_spacing(search.positions[0].T), 0
    while done < len(counted):
        done += search.go_on_from(done, within, usual)
    _add_doubt(search.positions, found)
    found.pair[:] = units[found.pair]
    return found


def closest_across(positions: Array, counted: Array, within: float, sides: Array) -> Approaches:
    """As `closest_approaches` with `sides`. Against a few units, any distance is found."""
    few, many = sorted(
        (np.flatnonzero(counted.any(0) & (sides == s)) for s in (False, True)), key=len
    )
    if len(few) > _PAIRS_PER_SEARCH:
        if within == np.inf:
            within = math.dist(positions[0, :, few[0]], positions[0, :, many[0]])
        return closest_approaches(positions, counted, within, sides)
    found = Approaches.none(len(counted))
    for unit in few.tolist():
        _measure(positions, counted, np.full(len(many), unit), many, found, np.arange(len(counted)))
    _add_doubt(positions, found)
    return found


class _Search(NamedTuple):
    """The inputs of `closest_approaches`, and the result that its steps fill in."""

    positions: Array
    counted: Array
    sides: Array | None
    found: Approaches
    # The units in an order in which near ones stay near, by the interval that it was made on.
    orders: dict[int, Array]

    def go_on_from(self, at: int, within: float, usual: float) -> int:
        """How many intervals, from `at` on, it settles with one search for neighbors."""
        start, base = self.positions[at], within
        if self.sides is None and (known := self._known_near(at)):
            base = max(within, known)
        elif self.sides is None:
            nearest, *pair = closest_pair(start.T[self.counted[at]])
            if (base := max(within, nearest)) == 0:
                self.found.distance[at] = 0
                self.found.pair[at] = np.flatnonzero(self.counted[at])[pair]
                return 1
        base = usual if base == np.inf else base
        allowed = 0.6 * max(base, usual / 2)
        strays = _strays(self.positions[at + 1 : at + 33], start)
        farthest = np.maximum.accumulate(strays.max(1))
        if size := int(np.searchsorted(farthest, allowed, side="right")):
            self._near_pairs(at, size, base + 2 * farthest[size - 1])
            return size
        fast = np.flatnonzero(strays[0] > allowed)
        if len(fast) < 2 * _PAIRS_PER_SEARCH:
            self._near_pairs(at, 1, base + 2 * allowed)
            self._against_all(at, fast)
        else:
            self._in_tree(at, base)
        return 1

    def _known_near(self, at: int) -> float:
        """The present distance of the last closest pair if it is still a tight bound, or 0."""
        pair, before = self.found.pair[at - 1], self.found.distance[at - 1]
        if not at or not self.counted[at, pair].all():
            return 0.0
        distance = math.dist(*self.positions[at][:, pair].T)
        return distance if distance < 1.2 * before else 0.0

    def _measure_pairs(self, at: int, size: int, first: Array, second: Array) -> None:
        if self.sides is not None:
            across = self.sides[first] != self.sides[second]
            first, second = first[across], second[across]
        positions, counted = self.positions[at : at + size + 1], self.counted[at : at + size]
        batch = max(_BATCH // len(positions), 1)
        for low in range(0, len(first), batch):
            pairs = first[low : low + batch], second[low : low + batch]
            _measure(positions, counted, *pairs, self.found, at + np.arange(size))

    def _near_pairs(self, at: int, size: int, reach: float) -> None:
        for first, second in batches_within(self.positions[at].T, reach * (1 + 1e-9)):
            self._measure_pairs(at, size, first, second)

    def _against_all(self, at: int, fast: Array) -> None:
        """Measure a few fast units against all, so that the search stays local for the rest."""
        everyone = np.arange(self.positions.shape[2])
        for some in np.array_split(fast, len(fast) * len(everyone) // _BATCH + 1):
            which, other = np.nonzero(some[:, None] != everyone)
            self._measure_pairs(at, 1, some[which], other)

    def _in_tree(self, at: int, base: float) -> None:
        """Measure an interval in which many units go far."""
        made = at - at % _ORDER_LASTS
        if made not in self.orders:
            last = min(made + _ORDER_LASTS, len(self.counted))
            self.orders[made] = kd_order(np.concatenate(self.positions[[at, last]]).T)
        order = self.orders[made][self.counted[at, self.orders[made]]]
        ends = np.concatenate(self.positions[at : at + 2].take(order, axis=2))
        if self.sides is None and len(order) > 1:
            # Only the closest pair is asked for.
            base = min(base, float(least_gaps(np.diff(ends)).min()))
        for first, second in pairs_that_may_meet(ends, base * (1 + 1e-9) + 1e-12):
            self._measure_pairs(at, 1, order[first], order[second])


def _add_doubt(positions: Array, found: Approaches) -> None:
    """Set `found.doubt` to a quarter of the second difference of each pair's gap.

    A curve sags from its chord by an eighth of that difference. This allows twice as much.
    """
    if len(positions) < 3:
        return
    rows = np.clip(np.arange(len(found.doubt)), 1, len(positions) - 2)[:, None] + np.array(
        [-1, 0, 1]
    )
    gaps = positions[rows, :, found.pair[:, :1]] - positions[rows, :, found.pair[:, 1:]]
    found.doubt[:] = np.linalg.norm(gaps[:, 0] - 2 * gaps[:, 1] + gaps[:, 2], axis=1) / 4
