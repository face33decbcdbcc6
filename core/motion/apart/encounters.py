"""Pairs of units that come near each other, and how hard they push."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.errors import MusterError
from ...geometry.neighbors import batches_within
from .formation import HEAP_ADVICE
from .window import Window, inner, norms, parabola

# In distances: the most that a push aims for, so that a finite one is enough, and how much farther
# pairs are listed.
AIM, _SKIN = 1.08, 0.7
# Of what it aims past the distance: what a pair that was moved must keep, for the straight lines
# between frames, and the most that any must.
_MOVED, _MOST_NEEDED = 0.3, 0.44
# Settings are stored in single precision, so a gap right on the distance must pass.
_ROUNDING = 5e-5
_POINTS_AT_A_TIME = 8000
# With more pairs than this for each unit, a step is a heap that no detour would sort out.
_HEAP = 250
# A window with more pairs than the first, and than the second for each unit and step, is refused.
_FEW_PAIRS, _MOST_PAIRS = 3_000_000, 25


class PairsInSteps(NamedTuple):
    """Two units and a step for each pair, and the distance that it keeps. All are (m,)."""

    step: Array
    first: Array
    second: Array
    distance: Array

    def only(self, which: Array) -> "PairsInSteps":
        return PairsInSteps(*(rows[which] for rows in self))

    def gaps(self, ways: Array) -> Array:
        """(3, 3, m): from the second to the first, at the step's start, middle and end."""
        count, flat = ways.shape[2], ways.reshape(3, -1)
        points = (2 * self.step + np.arange(3)[:, None]) * count
        return flat.take(points + self.first, axis=1) - flat.take(points + self.second, axis=1)


def closest(gaps: Array) -> tuple[Array, Array]:
    """The (3, m) least gap on each parabola, and the (m,) share of the way at which it is."""
    start, middle, end = gaps[:, 0], gaps[:, 1], gaps[:, 2]
    change, bulge = end - start, 4 * middle - 2 * (start + end)
    speed = np.maximum(inner(change, change), 1e-18)
    share, gap = np.zeros(len(speed)), start
    for _ in range(2):
        share = (share - inner(gap, change) / speed).clip(0, 1)
        gap = start + share * (change + (1 - share) * bulge)
    # Where it bends more than it advances, the chord is no guide.
    if len(bent := np.flatnonzero(inner(bulge, bulge) > np.maximum(0.1 * speed, 1e-8))):
        shares = np.linspace(0, 1, 11)[:, None]
        tried = start[:, None, bent] + shares * (
            change[:, None, bent] + (1 - shares) * bulge[:, None, bent]
        )
        sizes = inner(tried, tried)
        best = sizes.argmin(0)
        better = np.flatnonzero(sizes.min(0) < inner(gap[:, bent], gap[:, bent]))
        gap[:, bent[better]], share[bent[better]] = (
            tried[:, best[better], better],
            shares[best[better], 0],
        )
    return gap, share


def _bulge(gaps: Array, gap: Array) -> Array:
    """(m,): how far parabolas bulge along their least gaps. The ways may be off them by as much."""
    return np.asarray(
        np.abs(inner(gaps[:, 1] - (gaps[:, 0] + gaps[:, 2]) / 2, gap)) / (norms(gap) + 1e-9)
    )


def _spare(pairs: PairsInSteps, planned: Array) -> Array:
    """(m,) shares of the distance that a push aims past it, from the pairs' planned gaps.

    A layout may stand right on the distance. Near there, little is asked, or it would be spread.
    """
    gap = closest(planned)[0]
    off = np.abs(norms(gap) - pairs.distance) + _bulge(planned, gap)
    return np.asarray(np.minimum(0.012 + 2 * off / pairs.distance, AIM - 1))


class Encounters:
    """The pairs that are near in each step of a window, listed anew where units have moved."""

    def __init__(self, window: Window) -> None:
        self._window, self._skin = window, _SKIN * window.table.distance
        self._shares = window.shares.max((1, 2))[window.interval].clip(1e-6)
        self.pairs = self._search(window.ways, np.arange(len(window.seconds)), 0.0)
        # The offsets at the last search, and how far each step's units may be from those.
        self._searched: Array | None = None
        self._leeway = np.zeros(len(window.seconds))

    def _search(self, ways: Array, steps: Array, skin: float) -> PairsInSteps:
        window = self._window
        start, middle, end = (ways[:, 2 * steps + point] for point in range(3))
        counted = window.counted[steps]
        reaches = 2 * strays(start, middle, end, counted) + self._reach(steps, skin)
        # A step in which all stand to each other as in the one before has the same pairs.
        shape = (middle - middle[:, :, :1]).astype(np.float32)
        repeats = (np.abs(np.diff(shape, axis=1)) < 1e-4).all((0, 2))
        repeats &= (np.abs(np.diff(reaches)) < 1e-4 * np.minimum(reaches[1:], 1)) & (
            counted[1:] == counted[:-1]
        ).all(1)
        own = np.flatnonzero(np.r_[True, ~repeats])
        chunks = np.array_split(own, min(counted[own].size // _POINTS_AT_A_TIME + 1, len(own)))
        found = []
        for chunk in chunks:
            at, first, second = near_pairs(middle[:, chunk] / reaches[chunk, None], counted[chunk])
            found.append(np.array([chunk[at], first, second]))
            _refuse_heap(sum(each.shape[1] for each in found), counted)
        at, first, second = listed = np.concatenate(found, axis=1)
        pairs = self._close(PairsInSteps(steps[at], first, second, at), ways, skin)
        if len(own) < len(steps):
            listed = np.array([np.searchsorted(steps, pairs.step), pairs.first, pairs.second])
            copies = np.diff(np.r_[own, len(steps)])[np.searchsorted(own, listed[0])]
            _refuse_heap(copies.sum(), counted)
            at, first, second = np.repeat(listed, copies, axis=1)
            at += np.arange(len(at)) - np.repeat(np.cumsum(copies) - copies, copies)
            pairs = PairsInSteps(steps[at], first, second, at)
        distance = window.distances(*pairs[:3])
        return pairs._replace(distance=distance).only(distance > 0)

    def _close(self, pairs: PairsInSteps, ways: Array, skin: float) -> PairsInSteps:
        gap = closest(pairs.gaps(ways))[0]
        return pairs.only(inner(gap, gap) < self._reach(pairs.step, skin) ** 2)

    def _reach(self, steps: Array, skin: float) -> Array:
        """How far pairs are listed. A tight layout keeps less, or it would list far too many."""
        return np.asarray((AIM * self._window.table.distance + skin) * self._shares[steps])

    def follow(self, ways: Array, offsets: Array) -> None:
        """Bring the list up to date with (3, points, n) ways, which have these offsets."""
        moved = norms(offsets if self._searched is None else offsets - self._searched).max(1)
        moved = np.maximum(np.maximum(moved[:-1:2], moved[1::2]), moved[2::2])
        # What is left after the moves, of the room between the aim and what is asked for.
        self._leeway -= 2 * moved / self._shares
        self._searched = offsets
        stale = np.flatnonzero(self._leeway < -(AIM - 1) / 2 * self._window.table.distance)
        if len(stale):
            self._leeway[stale] = self._skin
            kept = self.pairs.only(~np.isin(self.pairs.step, stale))
            found = self._search(ways, stale, self._skin)
            self.pairs = PairsInSteps(*map(np.concatenate, zip(kept, found, strict=True)))

    def measured(self, ways: Array) -> tuple[Array, Array]:
        """For each pair, its least gap and by how much that is too little, both in distances."""
        pairs, gaps = self.pairs, self.pairs.gaps(ways)
        gap, share = closest(gaps)
        least = norms(gap)
        doubt = np.minimum(
            norms(gaps).max(0) - least, 1.5 * _bulge(gaps, gap) + 1e-3 * pairs.distance
        )
        # Steering has seen to the small margins among its own units.
        table = self._window.table
        doubt *= ~table.steers[pairs.first] | (
            table.formation[pairs.first] != table.formation[pairs.second]
        )
        needed = pairs.distance * (1 - _ROUNDING) + doubt * 2 * np.sqrt(share * (1 - share))
        near = np.flatnonzero(least < AIM * pairs.distance)
        some = pairs.only(near)
        planned = some.gaps(self._window.ways)
        spare, moved = (
            _spare(some, planned) * some.distance,
            norms(gaps[:, 1, near] - planned[:, 1]),
        )
        needed[near] += np.minimum(moved / 2, _MOVED * spare)
        needed = np.minimum(needed, AIM * pairs.distance)
        needed[near] = np.minimum(needed[near], some.distance + _MOST_NEEDED * spare)
        return least / pairs.distance, (needed - least) / pairs.distance


def _refuse_heap(pairs: int, counted: Array) -> None:
    if pairs > max(_FEW_PAIRS, _MOST_PAIRS * int(counted.sum())):
        raise MusterError(f"Its units crowd into a heap. {HEAP_ADVICE}", "over_limit")


def strays(start: Array, middle: Array, end: Array, counted: Array) -> Array:
    """(steps,): how far any unit gets from its middle point, apart from what all have moved."""
    most = np.zeros(len(counted))
    for move in (start - middle, end - middle):
        common = (move * counted).sum(2) / np.maximum(counted.sum(1), 1)
        most = np.maximum(most, (norms(move - common[..., None]) * counted).max(1))
    return most


def near_pairs(places: Array, counted: Array) -> tuple[Array, Array, Array]:
    """The step and the two units of each pair of (3, steps, n) places that are within 1."""
    step, unit = np.nonzero(counted)
    points = (places - places.min(2, keepdims=True))[:, step, unit]
    # Side by side, so that one search serves all steps.
    points[0] += step * (np.floor(points[0].max(initial=0)) + 3)
    found, total = [np.empty((2, 0), np.intp)], 0
    for batch in batches_within(points.T, 1.0):
        found.append(np.array(batch))
        if (total := total + len(batch[0])) > _HEAP * len(step):
            del found[1:]
            break
    first, second = np.concatenate(found, axis=1)
    return step[first], unit[first], unit[second]


class Pushes:
    """The squared depth of some pairs within their aim, as a function of the active offsets."""

    def __init__(self, pairs: PairsInSteps, window: Window, column: Array, count: int) -> None:
        """`column` gives each unit's among the `count` of the offsets. The last one stays 0."""
        self._planned = pairs.gaps(window.ways)
        spare = _spare(pairs, self._planned) * pairs.distance
        self._aim, self._enough = pairs.distance + spare, pairs.distance + spare / 2
        self._pairs = pairs._replace(first=column[pairs.first], second=column[pairs.second])
        # Those who meet head-on keep right. Those who do not move part in a way of their own.
        x, y, z = self._planned[:, 2] - self._planned[:, 0]
        turn = 2.4 * (pairs.first + 0.37 * pairs.second)
        aside = np.array([y - 0.2 * z, 0.1 * z - x, 0.2 * x - 0.1 * y])
        aside += 1e-4 * np.array([np.cos(turn), np.sin(turn), 0 * turn])
        self._aside = aside * (0.02 * pairs.distance / np.maximum(norms(aside), 1e-12))
        self._count = count

    def __call__(self, offsets: Array, slope: Array) -> tuple[float, bool]:
        """The energy, and whether all are far enough apart. Adds its gradient to `slope`."""
        gap, share = closest(self._planned + self._pairs.gaps(offsets))
        least = norms(gap)
        near = np.flatnonzero(least < self._aim)
        pairs, depth = self._pairs.only(near), self._aim[near] - least[near]
        away = gap[:, near] + self._aside[:, near] * (depth / pairs.distance)
        pull = away * (-depth / np.maximum(norms(away), 1e-12))
        points, weights = (
            (2 * pairs.step + np.arange(3)[:, None]) * self._count,
            parabola(share[near]),
        )
        where = np.concatenate((points + pairs.first, points + pairs.second)).ravel()
        weights = np.concatenate((weights, -weights))
        for axis, part in zip(slope, pull, strict=True):
            axis += np.bincount(where, (weights * part).ravel(), axis.size).reshape(axis.shape)
        return float(depth @ depth) / 2, bool((least >= self._enough).all())
