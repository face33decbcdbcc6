"""Where a spine comes near another unit, as planes that the two stay on their sides of."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, places_in_runs
from ...geometry.neighbors import nearest_within
from ...geometry.segments import capsule_gaps
from .encounters import PairsInSteps, closest, near_pairs, strays
from .window import Window, inner, norms, parabola

# In distances: the way between two tests, how much farther pairs are listed, what a push aims past
# what is needed, and the gap under which the nearest side is no guide.
_SPACING, _SKIN, _SPARE, _DEEP = 0.4, 1.5, 0.06, 0.4
_MOST_TESTS = 16
# In radians: how far a spine may point off the way that a step's three points say.
_DOUBT = 0.03


class Planes(NamedTuple):
    """For some moments of pairs, their room along a normal: `room` + `normal` . their offset."""

    # (m,) each
    step: Array
    first: Array
    second: Array
    share: Array
    distance: Array
    needed: Array
    room: Array
    # (3, m)
    normal: Array

    def only(self, which: Array) -> "Planes":
        return Planes(*(rows[..., which] for rows in self))

    def of(self, rows: Array, units: Array) -> Array:
        """The (..., m) values of (..., points, n) rows for one unit of each pair."""
        points = (2 * self.step + np.arange(3)[:, None]) * rows.shape[-1] + units
        flat = rows.reshape(*rows.shape[:-2], -1)
        return np.asarray((flat.take(points, axis=-1) * parabola(self.share)).sum(-2))

    def between(self, rows: Array) -> Array:
        return np.asarray(self.of(rows, self.first) - self.of(rows, self.second))

    def rooms(self, offsets: Array) -> Array:
        return np.asarray(self.room + inner(self.normal, self.between(offsets)))


NO_PLANES = Planes._make([*np.empty((3, 0), np.intp), *np.empty((4, 0)), np.empty((3, 0))])


class Brushes:
    """The pairs of a window of which one has a spine, listed anew where units have moved."""

    def __init__(self, window: Window) -> None:
        self._window, self.planes = window, NO_PLANES
        self._listed: tuple[Array, PairsInSteps] | None = None
        # The (2, 3, points, n) ends of the spines, as the latest offsets have turned them.
        self.ends: Array | None = None
        self.follow(np.zeros_like(window.ways))

    def _search(self, ways: Array) -> PairsInSteps:
        window, spines = self._window, self._window.spines
        assert spines is not None
        start, middle, end = ways[:, :-1:2], ways[:, 1::2], ways[:, 2::2]
        long = spines.reach.max(0)
        long, skin = np.maximum(long[:-1:2], long[2::2]), (1 + _SKIN) * window.table.distance
        reaches = 2 * strays(start, middle, end, window.counted) + 2 * long.max(1) + skin
        places, counted = middle / reaches[:, None], window.counted & long.any(1)[:, None]
        if counted.any() and not (long > 0).all():
            # Side by side, so that one search serves all steps.
            flat = places - places.min(2, keepdims=True)
            flat[0] += np.arange(len(long))[:, None] * (flat[0].max() + 3)
            counted[counted] = nearest_within(flat[:, counted].T, flat[:, long > 0].T, 1.0) >= 0
        step, first, second = near_pairs(places, counted)
        pairs = PairsInSteps(step, first, second, window.distances(step, first, second))
        is_hit, both = spines.is_hit[2::2], long[step, first] + long[step, second]
        # The fallen may lie across each other.
        kept = (both > 0) & (pairs.distance > 0) & ~(is_hit[step, first] & is_hit[step, second])
        pairs, both = pairs.only(kept), both[kept]
        pairs = pairs.only(norms(closest(pairs.gaps(ways))[0]) < both + skin)
        return pairs.only(np.lexsort((pairs.step, pairs.second, pairs.first)))

    def follow(self, offsets: Array) -> None:
        """Find the planes for the ways that have some (3, points, n) offsets."""
        window = self._window
        if window.spines is None:
            return
        ways = window.ways + offsets
        self.ends = ends = window.spines.ends(window.ways, offsets, window.seconds)
        leeway = _SKIN * window.table.distance / 2.5
        if self._listed is None or norms(offsets - self._listed[0]).max() > leeway:
            self._listed = offsets, self._search(ways)
        pairs = self._listed[1]
        if not len(pairs.step):
            self.planes = NO_PLANES
            return
        swings = np.max([norms(np.diff(each[:, ::2], axis=1)) for each in ends], axis=0)
        gaps = pairs.gaps(ways)
        strides = norms(np.diff(gaps, axis=1)).sum(0)
        strides += swings[pairs.step, pairs.first] + swings[pairs.step, pairs.second]
        tests = np.ceil(strides / (_SPACING * pairs.distance)).clip(1, _MOST_TESTS).astype(np.intp)
        which, place = places_in_runs(tests)
        pairs, share = pairs.only(which), (place + 0.5) / tests[which]
        share[(pairs.step == 0) & (place == 0)] = 0
        tested = Planes(*pairs[:3], share, pairs.distance, share, share, share)
        # In a tight layout they count as shorter, as they do as thinner.
        fits = pairs.distance / window.table.distances(pairs.first, pairs.second)
        own, other = (tested.of(ends, units) * fits for units in pairs[1:3])
        between = tested.between(ways)
        gap = capsule_gaps(between.T, own.swapaxes(1, 2), other.swapaxes(1, 2)).T
        room, stride = norms(gap), (strides / tests)[which]
        long = norms(own.swapaxes(0, 1)).max(0) + norms(other.swapaxes(0, 1)).max(0)
        # Between two tests, and at the ends of its step, it may be nearer.
        doubt = np.minimum(stride, 0.06 * pairs.distance + _DOUBT * long)
        found = tested._replace(
            needed=pairs.distance * (1 - 5e-5) + doubt, room=room, normal=gap / (room + 1e-12)
        )
        _lead_past(found, between, own, other, stride)
        found = found.only(found.room < found.needed + 0.5 * found.distance)
        self.planes = found._replace(room=found.room - inner(found.normal, found.between(offsets)))


def _lead_past(planes: Planes, between: Array, own: Array, other: Array, strides: Array) -> None:
    """Where two pass through each other, turn their planes to the side with less to go round."""
    touching = planes.room < planes.needed
    follows = (np.diff(planes.first) == 0) & (np.diff(planes.second) == 0)
    follows &= (np.diff(planes.step) <= 1) & touching[:-1] & touching[1:]
    run = np.cumsum(np.r_[True, ~follows])
    if not len(points := np.flatnonzero(np.isin(run, run[planes.room < _DEEP * planes.distance]))):
        return
    _, firsts, run = np.unique(run[points], return_index=True, return_inverse=True)
    lasts = points[np.r_[firsts[1:], len(points)] - 1]
    chords = between[:, lasts] - between[:, points[firsts]]
    halts = (strides[lasts] < 1e-6) | (norms(chords) < 0.3 * planes.distance[lasts])
    spines = (np.where(halts, np.diff(e[..., lasts], axis=0)[0], 0) for e in (own, other))
    x, y, _ = np.array([each + chords * (norms(each) < 1e-9) for each in spines]).swapaxes(0, 1)
    rights = np.array([y + 1e-9, -x, 0 * x]) / np.hypot(y + 1e-9, x)
    sides = np.concatenate((rights, -rights), axis=1)[..., run]
    reaches = [np.array([inner(sides, end[:, None, points]) for end in e]) for e in (own, other)]
    rooms = inner(sides, between[:, None, points]) + reaches[0].min(0) - reaches[1].max(0)
    # Of two equal sides, the right one.
    least = np.minimum.reduceat(rooms, firsts, axis=1)
    best = (least - 0.01 * planes.distance[lasts] * np.arange(4)[:, None]).argmax(0)[run]
    each = np.arange(len(points))
    planes.room[points], planes.normal[:, points] = rooms[best, each], sides[:, best, each]


class Shoves:
    """The squared depth of some planes within their aim, as a function of the active offsets."""

    def __init__(
        self, planes: Planes, window: Window, offsets: Array, column: Array, count: int
    ) -> None:
        """Those who fall stay as the (3, points, n) `offsets` have them. The living make way."""
        room, columns = planes.room, []
        for units, sign in ((planes.first, 1), (planes.second, -1)):
            is_hit = window.spines.is_hit[2 * planes.step + 2, units] if window.spines else False
            room = room + sign * is_hit * inner(planes.normal, planes.of(offsets, units))
            columns.append(np.where(is_hit, count - 1, column[units]))
        self._planes = planes._replace(first=columns[0], second=columns[1], room=room)
        self._spare, self._count = _SPARE * planes.distance, count

    def __call__(self, offsets: Array, slope: Array) -> tuple[float, bool]:
        """The energy, and whether all have room. Adds its gradient to `slope`."""
        if not len(self._spare):
            return 0.0, True
        depth = self._planes.needed + self._spare - self._planes.rooms(offsets)
        near, is_clear = self._planes.only(depth > 0), bool((depth <= 0.7 * self._spare).all())
        depth = depth[depth > 0]
        points = (2 * near.step + np.arange(3)[:, None]) * self._count
        where = np.concatenate((points + near.first, points + near.second)).ravel()
        weights = parabola(near.share) * depth
        weights = np.concatenate((-weights, weights))
        for axis, part in zip(slope, near.normal, strict=True):
            axis += np.bincount(where, (weights * part).ravel(), axis.size).reshape(axis.shape)
        return float(depth @ depth) / 2, is_clear
