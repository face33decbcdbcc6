"""A morph in which all follow the leader, along the old shape and into the new."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, dots, lengths, lerp, normalized, spread
from ...base.cache import memoized
from ...geometry.neighbors import nearest_within, typical_spacing
from ...geometry.smoothing import Rounded, blurred
from ...geometry.trail import arc_lengths

# In spacings: a longer step between two slots ends a row, and a nearer slot is on the old shape.
_BREAK, _ON = 1.3, 0.6
# The points of the track from each slot to the next.
_FINE = 8
# The share of its units that must follow their neighbors for a morph to be a file.
_IN_ORDER = 0.75


def _chains(points: Array, spacing: float) -> Iterator[Array]:
    """(n,) indices: the points in their own order, with each row begun at its nearer end."""
    breaks = np.flatnonzero(lengths(np.diff(points, axis=0)) > _BREAK * spacing) + 1
    first, *rows = np.split(np.arange(len(points)), breaks)
    for start in (first, first[::-1])[: 1 + bool(rows)]:
        chain = [start]
        for row in rows:
            near, far = lengths(points[row[[0, -1]]] - points[chain[-1][-1]])
            chain.append(row if near <= far else row[::-1])
        yield np.concatenate(chain)


def _ends_first(points: Array, other: Array) -> Iterator[Array]:
    """The ways to run through some points. A ring can be begun where it is nearest to others."""
    spacing = typical_spacing(points)
    marks = np.r_[other[[0, -1]], [other.mean(0)]]
    for chain in _chains(points, spacing):
        is_ring = (
            len(chain) > 5
            and lengths(points[chain[0]] - points[chain[-1]]) < 1.5 * _BREAK * spacing
        )
        for order in (chain, chain[::-1]):
            starts = (
                {int(lengths(points[order] - mark).argmin()) for mark in marks} if is_ring else {0}
            )
            yield from (np.roll(order, -start) for start in sorted(starts))


class Files(NamedTuple):
    """The old points from the leader back, and the new ones from the entry on."""

    old: Array
    new: Array
    # So many of the new ones lie on the old shape, and are reached along that.
    shared: int


def _judged(
    old: Array, new: Array, on_old: Array, files: Files, spacing: float
) -> tuple[float, Files]:
    shared = int(np.r_[on_old[files.new] < 0, True].argmax())
    if shared and lengths(new[files.new[shared - 1]] - old[files.old[0]]) > _ON * spacing:
        shared = 0
    bend = np.r_[old[files.old[1::-1]], new[files.new[shared : shared + 2]]]
    legs = np.diff(bend, axis=0)
    ways = normalized(legs[lengths(legs) > 1e-9])
    link = lengths(new[files.new[min(shared, len(new) - 1)]] - old[files.old[0]])
    # A chain whose rows do not meet end to end is the longer for it.
    link += sum(arc_lengths(each)[-1] for each in (old[files.old], new[files.new]))
    cost = link + 2 * spacing * ((1 - dots(ways[:-1], ways[1:])) ** 2).sum()
    return round(float(cost), 6), files._replace(shared=shared)


@memoized()
def files_of(old: Array, new: Array) -> Files:
    """The order in which units at (n, 3) places go to (m, 3) others. Both are in slot order."""
    spacing = typical_spacing(old)
    on_old = nearest_within(new, old, _ON * spacing)
    options = itertools.product(_ends_first(old, new), _ends_first(new, old))
    judged = (_judged(old, new, on_old, Files(*each, 0), spacing) for each in options)
    return min(judged, key=lambda each: each[0])[1]


def files_of_pairs(old: Array, new: Array) -> Files | None:
    """As `files_of`, where each of the old points goes to its own new one. None if no file does."""
    spacing = typical_spacing(old)
    on_old = nearest_within(new, old, _ON * spacing)
    options = (Files(order, order[::-1], 0) for order in _ends_first(old, new))
    files = min((_judged(old, new, on_old, e, spacing) for e in options), key=lambda e: e[0])[1]
    steps = lengths(np.diff(new[files.new], axis=0))
    return files if (steps < 2 * typical_spacing(new)).sum() >= _IN_ORDER * len(steps) else None


def _through(points: Array) -> Array:
    """A smooth line through (k, 3) points, with `_FINE` points from each to the next."""
    legs = np.diff(np.r_[points, points[-1:]], axis=0)
    ways, sizes = normalized(legs), lengths(legs)
    ways[-1] = ways[max(len(ways) - 2, 0)]
    tangents = normalized(ways + np.r_[ways[:1], ways[:-1]])
    # The long link between the shapes bends only as near to its ends as the others do.
    reach = np.minimum(sizes, 2 * np.median(sizes))[:, None]
    t = (np.arange(_FINE) / _FINE)[:, None, None]
    bends = ((tangents - ways) * (1 - t) - (np.roll(tangents, -1, axis=0) - ways) * t) * t * (1 - t)
    line = (points + legs * t + bends * reach).swapaxes(0, 1).reshape(-1, 3)
    return np.asarray(line[: 1 - _FINE])


class SingleFile:
    """The track, and where on it each unit begins and ends."""

    def __init__(
        self, old: Array, new: Array, old_of: Array, new_of: Array, files: Files, rounding: float
    ) -> None:
        """`old_of` and `new_of` have each unit's index in the (k, 3) points of both shapes.

        Bodies take each bend over the metres `rounding`.
        """
        line = _through(np.r_[old[files.old[::-1]], new[files.new[files.shared :]]])
        distances = arc_lengths(line)
        moves, marks = np.r_[True, np.diff(distances) > 0], distances[::_FINE]
        self._start, self._track = (
            line[:1],
            Rounded(distances[moves], line[moves]) if moves[1:].any() else None,
        )
        if self._track and rounding:
            self._track = Rounded(*blurred(distances[moves], line[moves], rounding))
        leaves, arrives = np.empty(len(old)), np.empty(len(new))
        leaves[files.old[::-1]], arrives[files.new[files.shared :]] = np.split(marks, [len(old)])
        shared = files.new[: files.shared]
        arrives[shared] = leaves[nearest_within(new[shared], old, typical_spacing(old))]
        self.leaves, self.arrives = leaves[old_of], arrives[new_of]
        self._ends = self._at(self.leaves), self._at(self.arrives)

    def keeps_order(self, units: Array) -> bool:
        """Whether some units arrive in the order in which they leave, but for a few."""
        gains = np.diff(self.arrives[units[np.argsort(self.leaves[units])]])
        return bool((gains >= 0).sum() >= _IN_ORDER * len(gains))

    def _at(self, distances: Array) -> Array:
        if self._track is None:
            return spread(self._start, len(distances))
        return self._track(distances.clip(0, self._track.knots[-1]))

    def __call__(self, old: Array, new: Array, share: Any, units: Any = slice(None)) -> Array:
        """(n, 3) positions at one share of the way, or at (n,) shares."""
        # Behaviors and touch-ups keep units off the track by as much as at its ends.
        beside = lerp(old - self._ends[0][units], new - self._ends[1][units], share)
        return np.asarray(self._at(lerp(self.leaves[units], self.arrives[units], share)) + beside)
