"""Keep units from overlapping, by moving their positions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.arrays import GOLDEN_ANGLE, Array, columns, dots, lengths
from ...geometry.neighbors import batches_within
from ...geometry.segments import capsule_gaps


class Pairs:
    """Pairs of units, and sums over them."""

    def __init__(self, first: Array, second: Array, count: int, noses: Array | None = None) -> None:
        """Long bodies have (count, axes) `noses`: the ways to the front ends of their spines."""
        self.first, self.second, self.count, self.noses = first, second, count, noses

    @staticmethod
    def within(positions: Array, reach: float, solid: Array | None = None) -> "Pairs":
        """The pairs of `solid` units at most `reach` apart.

        In a heap of units it stops at a bounded number, which is enough to start parting them.
        """
        found, total = [(np.empty(0, np.intp),) * 2], 0
        for batch in batches_within(positions, reach):
            found.append(batch)
            if (total := total + len(batch[0])) > 100 * len(positions) + 500_000:
                break
        first, second = map(np.concatenate, zip(*found, strict=True))
        pairs = Pairs(first, second, len(positions))
        return pairs if solid is None else pairs.only(solid[first] & solid[second])

    def __len__(self) -> int:
        return len(self.first)

    def only(self, chosen: Array) -> "Pairs":
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Pairs(self.first.take(index), self.second.take(index), self.count, self.noses)

    def gaps(self, positions: Array) -> Array:
        """The (pairs, axes) vectors from each first unit to its second, or between their spines."""
        gaps = positions.T.take(self.second, axis=1).T - positions.T.take(self.first, axis=1).T
        if self.noses is None:
            return gaps
        own, other = (np.array([-self.noses[e], self.noses[e]]) for e in (self.second, self.first))
        return capsule_gaps(gaps, own, other)

    def diameters(self, radii: Array) -> Array | float:
        """The (pairs,) distances at which they touch, or with (1,) radii one for all."""
        return radii[self.first] + radii[self.second] if len(radii) > 1 else 2 * float(radii[0])

    def total(self, on_first: Array | None, on_second: Array | None) -> Array:
        """The (count,) sum for each unit of (pairs,) values on either end. None counts as 1."""
        return np.bincount(self.first, on_first, self.count) + np.bincount(
            self.second, on_second, self.count
        )

    def pushes(self, vectors: Array) -> Array:
        """(count, axes) sums: each pair's vector is added to its second, taken from its first."""
        return columns(
            *(
                np.bincount(self.second, v, self.count) - np.bincount(self.first, v, self.count)
                for v in vectors.T
            )
        )


def _any_direction(index: Array, axes: int) -> Array:
    """(n, axes) level directions that differ from unit to unit, to part those on one spot."""
    return columns(np.cos(index * GOLDEN_ANGLE), np.sin(index * GOLDEN_ANGLE), 0)[:, :axes]


def part(
    positions: Array, pairs: Pairs, contact: Array | float, masses: Array | None = None
) -> float:
    """The worst overlap as a share of `contact`, before it moves the pairs apart once in place."""
    gaps = pairs.gaps(positions)
    squares = dots(gaps, gaps)
    touching = np.flatnonzero(squares < contact * contact * (1 - 1e-9))
    if not len(touching):
        return 0.0
    pairs, gaps, distances = (
        pairs.only(touching),
        gaps.T.take(touching, axis=1).T,
        np.sqrt(squares[touching]),
    )
    if distances.min() < 1e-9:
        same = distances < 1e-9
        gaps[same], distances[same] = 1e-9 * _any_direction(pairs.second[same], gaps.shape[1]), 1e-9
    wanted = contact[touching] if isinstance(contact, np.ndarray) else contact
    depths = (wanted - distances) / distances
    if masses is None:
        pushes = pairs.pushes((gaps.T * (0.5 * depths)).T)
    else:
        a, b = masses[pairs.first], masses[pairs.second]
        pushes = pairs.pushes((gaps.T * (depths * a * b / (a + b))).T) / masses[:, None]
    # Many contacts at once would overshoot.
    positions += (pushes.T * (2.5 / np.maximum(pairs.total(None, None), 2.5))).T
    return float((1 - distances / wanted).max())


def hold_back(
    positions: Array, before: Array, pairs: Pairs, least: Array | float, free: Array | None
) -> None:
    """Undo, in place, the moves that left a pair nearer than `least`, and nearer than it was.

    `free` units are being pushed by something that does not yield, and cannot go back.
    """
    ends = [
        each.T.take(end, axis=1).T
        for each in (positions, before)
        for end in (pairs.first, pairs.second)
    ]
    first_now, second_now, first_was, second_was = ends
    allowed = np.minimum(least, lengths(second_was - first_was) * (1 - 1e-9))
    # A heap could never part if none in it might come nearer to another.
    allowed[allowed < 0.9 * least] = 0
    if not (is_bad := lengths(second_now - first_now) < allowed).any():
        return
    # Whether a pair is too near with neither unit held, the first, the second, or both.
    table = [
        is_bad,
        *(lengths(gaps) < allowed for gaps in (second_now - first_was, second_was - first_now)),
    ]
    risky = np.flatnonzero(table[0] | table[1] | table[2])
    pairs, states = pairs.only(risky), 4 * np.arange(len(risky))
    too_near = np.stack([*(each[risky] for each in table), np.zeros(len(risky), bool)], 1).ravel()
    held = np.zeros(len(positions), np.int8)
    while True:
        bad = pairs.only(
            too_near.take(states + held.take(pairs.first) + 2 * held.take(pairs.second))
        )
        units = np.concatenate((bad.first, bad.second))
        units = units[held[units] == 0 if free is None else (held[units] == 0) & ~free[units]]
        if not len(units):
            break
        held[units] = 1
    np.copyto(positions, before, where=held[:, None] > 0)


def spread_out(
    goals: Array, radii: Array, solid: Array | None, free_of_walls: Callable[[Array], Any] | None
) -> Array:
    """(n, axes) places near the goals at which no two units touch. `goals` itself if none do."""
    diameter = 2 * float(radii.max())
    near = Pairs.within(goals, diameter * (1 - 1e-5), solid)
    if not (lengths(near.gaps(goals)) <= near.diameters(radii) * (1 - 1e-5)).any():
        return goals
    spread = goals.copy(order="F")
    # Goals on one spot fan out like a sunflower, which pushing alone would take long to do.
    _, spot, sizes = np.unique(
        np.rint(goals * (50 / diameter)), axis=0, return_inverse=True, return_counts=True
    )
    order = np.argsort(spot.ravel(), kind="stable")
    order = order if solid is None else order[solid[order]]
    spots = spot.ravel()[order]
    place = np.arange(len(order)) - np.searchsorted(spots, spots)
    reach = (
        0.64
        * diameter
        * np.sqrt(place + 0.5)
        * (np.bincount(spots, minlength=len(sizes))[spots] > 1)
    )
    spread[order] += _any_direction(place, goals.shape[1]) * reach[:, None]
    for turn in range(400):
        if turn % 8 == 0:
            pairs = Pairs.within(spread, 1.8 * diameter, solid)
        if part(spread, pairs, 1.03 * pairs.diameters(radii)) < 0.02:
            break
        if free_of_walls:
            free_of_walls(spread)
    return spread
