"""The closest approach of units that move in straight lines from one sample to the next."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..geometry.neighbors import batches_within, closest_pair, typical_spacing

_MOST_SPLITS = 64
_BATCH = 400_000


class Approaches(NamedTuple):
    """For each interval between samples."""

    distance: Array
    # How far into the interval, from 0 to 1.
    when: Array
    # (intervals, 2) units.
    pair: Array
    # By how much `distance` may be off, because the pair does not really move in straight lines.
    doubt: Array

    @staticmethod
    def none(count: int) -> "Approaches":
        return Approaches(
            np.full(count, np.inf), np.zeros(count), np.zeros((count, 2), np.intp), np.zeros(count)
        )


def _stray(positions: Array, origin: Array) -> Array:
    """For each sample, how far any unit is from `origin`, apart from what all have moved."""
    moves = positions - origin
    moves -= moves.mean(2, keepdims=True)
    return np.sqrt((moves * moves).sum(1).max(1))


def _candidates(start: Array, reach: float, sides: Array | None) -> Iterator[tuple[Array, Array]]:
    for first, second in batches_within(start.T, reach):
        if sides is not None:
            across = sides[first] != sides[second]
            first, second = first[across], second[across]
        if len(first):
            yield first, second


def _measure(
    positions: Array, counted: Array, first: Array, second: Array, found: Approaches, at: Array
) -> None:
    """Lower `found` at the intervals `at`, one for each in `positions`, by these pairs."""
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
    """From (samples, 3, n) positions, and which units count in each interval.

    With `sides`, only pairs from different sides count, and only if they come `within` a distance.
    """
    found = Approaches.none(len(positions) - 1)
    units = np.flatnonzero(counted.any(0))
    if len(units) < 2:
        return found
    positions, counted = positions.take(units, axis=2), counted[:, units]
    sides = None if sides is None else sides[units]
    usual, done = typical_spacing(positions[0].T), 0
    while done < len(counted):
        start = positions[done]
        base = within if sides is not None else max(within, closest_pair(start.T[counted[done]])[0])
        base = usual if base == np.inf else base
        allowed = 0.6 * max(base, usual / 2)
        strays = np.maximum.accumulate(_stray(positions[done + 1 : done + 33], start))
        size = int(np.searchsorted(strays, allowed, side="right"))
        if sides is None and base == 0:
            found.distance[done], found.pair[done] = (
                0,
                np.flatnonzero(counted[done])[list(closest_pair(start.T[counted[done]])[1:])],
            )
        elif size:
            _window(
                positions[done : done + size + 1],
                counted[done : done + size],
                base + 2 * strays[size - 1],
                sides,
                found,
                done,
            )
        else:
            splits = min(int(strays[0] / allowed) + 1, _MOST_SPLITS)
            _in_parts(
                positions[done : done + 2],
                counted[done : done + 1],
                base + 2 * strays[0] / splits,
                sides,
                found,
                done,
                splits,
            )
        done += max(size, 1) if sides is not None or base else 1
    _add_doubt(positions, found)
    found.pair[:] = units[found.pair]
    return found


def _window(
    positions: Array,
    counted: Array,
    reach: float,
    sides: Array | None,
    found: Approaches,
    first_interval: int,
) -> None:
    at = first_interval + np.arange(len(counted))
    for first, second in _candidates(positions[0], reach * (1 + 1e-9), sides):
        size = max(_BATCH // len(positions), 1)
        for low in range(0, len(first), size):
            _measure(
                positions, counted, first[low : low + size], second[low : low + size], found, at
            )


def _in_parts(
    ends: Array,
    counted: Array,
    reach: float,
    sides: Array | None,
    found: Approaches,
    interval: int,
    splits: int,
) -> None:
    """One interval in which units go far, cut up so that each search for neighbors stays local."""
    parts = Approaches.none(splits)
    for part in range(splits):
        shares = np.array([part, part + 1])[:, None, None] / splits
        _window(ends[0] + (ends[1] - ends[0]) * shares, counted, reach, sides, parts, part)
    best = parts.distance.argmin()
    found.distance[interval], found.pair[interval] = parts.distance[best], parts.pair[best]
    found.when[interval] = (best + parts.when[best]) / splits


def _add_doubt(positions: Array, found: Approaches) -> None:
    """A curve sags from its chord by an eighth of its second difference. This allows twice that."""
    if len(positions) < 3:
        return
    rows = np.clip(np.arange(len(found.doubt)), 1, len(positions) - 2)[:, None] + np.array(
        [-1, 0, 1]
    )
    gaps = positions[rows, :, found.pair[:, :1]] - positions[rows, :, found.pair[:, 1:]]
    found.doubt[:] = np.linalg.norm(gaps[:, 0] - 2 * gaps[:, 1] + gaps[:, 2], axis=1) / 4
