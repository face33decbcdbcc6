"""Find teachable ways that keep the players of one move apart: swaps, step-offs and vias."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work

# In steps: how far aside a via leads, and how far ahead or behind.
_ASIDE = np.array([0, 1, -1, 1.5, -1.5, 2, -2, 3, -3, 4, -4])
_AHEAD = np.array([0, 1.25, -1.25, 2.5, -2.5])
_MOST_COUNTS, _PASSES, _DOUBLE_TRIES = 9, 14, 260
# What an edit costs beside collisions, each of which costs at least 1.
_STEP_OFF, _VIA, _PER_STEP = 0.01, 0.04, 0.004
# New ways leave this much more room, so that the printed rounding uses up less of the limit.
_MARGIN = 1.03


class Edit(NamedTuple):
    """A step-off on one row of a move's times, or vias as rows and their complex points."""

    waits: int = 0
    vias: tuple[tuple[int, complex], ...] = ()


class Floor(NamedTuple):
    """One morph on the ground. Places are complex numbers, and the rows are times in it."""

    # (t,) counts, the rows of those that are whole, and (t, n) places in the world.
    counts: Array
    whole: Array
    places: Array
    # (n,): who may get a step-off, who vias, and a number that those share who may swap, or -1.
    may_wait: Array
    may_bend: Array
    swap_groups: Array
    # (n,): each one's mirror image, or -1.
    partners: Array
    # (n,) straight ways from start to end, and the (t,) shares of one that waits for a row.
    ways: Array
    shares: Callable[[int, int], Array]
    distance: float
    stride: Array
    step: float
    # Puts points on the grid that sheets tell exactly.
    snapped: Callable[[Array], Array]


def least_gaps(offsets: Array) -> Array:
    """The least length of (t, ...) offsets, which change evenly from row to row."""
    first, change = offsets[:-1], np.diff(offsets, axis=0)
    share = -(first * change.conj()).real / (change.real**2 + change.imag**2 + 1e-18)
    return np.asarray(np.abs(first + change * share.clip(0, 1)).min(0))


class Search:
    """Gives one player after another the way with the fewest collisions, until there are none."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self.places, self.plain = floor, floor.places.copy(), floor.places.copy()
        self._ways, self._dice = floor.ways.copy(), np.random.default_rng(0)
        self.edits: dict[int, Edit] = {}
        self.swaps: list[tuple[int, int]] = []
        # Pairs that keep colliding count more and more, which shakes a search that is stuck.
        self._weights = np.ones((floor.places.shape[1],) * 2, np.float32)

    def _depths(self, unit: int, tracks: Array, margin: float) -> tuple[Array, Array]:
        """Those near some (t, k) tracks of a unit, and the (k, m) shares by which they collide."""
        distance, own = self._floor.distance, self.places[:, unit]
        reach = np.abs(tracks - own[:, None]).max() + margin * distance
        offsets = self.places - own[:, None]
        near = np.setdiff1d(np.flatnonzero(least_gaps(offsets) < reach), [unit])
        # Those who stand too near in a set need come no nearer.
        needed = np.minimum(margin * distance, np.abs(offsets[[0, -1]][:, near]).min(0)) * 0.9995
        gaps = least_gaps((tracks[:, :, None] - self.places[:, None, near]).astype(np.complex64))
        return near, np.asarray((1 - gaps / np.maximum(needed, 1e-9)).clip(0) * (needed > 0))

    def _trouble(self, unit: int, tracks: Array, margin: float = 1) -> Array:
        near, depths = self._depths(unit, tracks, margin)
        return np.asarray(((depths > 0) + depths) @ self._weights[unit, near])

    def collisions(self, unit: int) -> Array:
        near, depths = self._depths(unit, self.places[:, [unit]], 1)
        return np.asarray(near[depths[0] > 0])

    def _track(self, unit: int, edit: Edit) -> Array:
        floor, plain = self._floor, self.plain[:, unit]
        shares = floor.shares(unit, 0)
        if not edit.vias:
            return np.asarray(plain + (floor.shares(unit, edit.waits) - shares) * self._ways[unit])
        knots = [0, *(shares[row] for row, _ in edit.vias), 1]
        shifts = [0, *(point - plain[row] for row, point in edit.vias), 0]
        return np.asarray(plain + np.interp(shares, knots, shifts))

    def _choices(self, unit: int, is_hard: bool) -> Iterator[tuple[Edit, float]]:
        floor, plain, way = self._floor, self.plain[:, unit], self._ways[unit]
        yield Edit(), 0
        for row in floor.whole[: 2 * _MOST_COUNTS].tolist():
            yield Edit(row), _STEP_OFF + floor.counts[row] * 1e-3
        if not (floor.may_bend[unit] and len(floor.whole)):
            return
        shifts = (_AHEAD[:, None] + 1j * _ASIDE).ravel()[1:]
        rows = floor.whole[:: -(-len(floor.whole) // _MOST_COUNTS)]
        rows = rows if not is_hard else np.sort(self._dice.permutation(floor.whole)[:_MOST_COUNTS])
        shifts = shifts * (self._dice.uniform(0.5, 1.6) if is_hard else 1)
        points = floor.snapped(plain[rows, None] + shifts * floor.step * way / abs(way)).tolist()
        costs = (_PER_STEP * np.abs(shifts)).tolist()
        singles = list(itertools.product(range(len(rows)), range(len(shifts))))
        for at, which in singles:
            yield Edit(0, ((int(rows[at]), points[at][which]),)), _VIA + costs[which]
        for _ in range(_DOUBLE_TRIES * (is_hard and len(rows) > 1)):
            both = sorted(self._dice.choice(len(rows), 2, replace=False).tolist())
            picks = self._dice.integers(len(shifts), size=2 if self._dice.random() < 0.5 else 1)
            vias = ((int(rows[a]), points[a][b]) for a, b in zip(both, itertools.cycle(picks)))
            yield Edit(0, tuple(vias)), 2 * _VIA + costs[picks[0]] + costs[picks[-1]]

    def _can_be_marched(self, unit: int, tracks: Array) -> Array:
        """No step may be over the limit, or else over what it was."""
        most = np.maximum(self._floor.stride, np.abs(np.diff(self.plain[:, unit])).max() * 1.0001)
        return np.asarray((np.abs(np.diff(tracks, axis=0)) <= most[:, None]).all(0))

    def _improve(self, unit: int, is_hard: bool) -> None:
        edits, costs = zip(*self._choices(unit, is_hard), strict=True)
        tracks = np.stack([self._track(unit, each) for each in edits], axis=1)
        able = np.flatnonzero(self._can_be_marched(unit, tracks))
        scores = self._trouble(unit, tracks[:, able], _MARGIN) + np.take(costs, able)
        best = able[scores.argmin()]
        if self._trouble(unit, tracks[:, [best]]) < self._trouble(unit, self.places[:, [unit]]):
            self._take(unit, edits[best])

    def _take(self, unit: int, edit: Edit) -> None:
        self.edits[unit], self.places[:, unit] = edit, self._track(unit, edit)
        if (partner := int(self._floor.partners[unit])) not in (-1, unit):
            # It needs an edit of its own, or it would take the image of this one.
            own = self.edits.setdefault(partner, Edit())
            if own == Edit() and self._floor.may_wait[partner]:
                axis = self.plain[-1, unit] + self.plain[-1, partner].conjugate()
                images = tuple((row, axis - point.conjugate()) for row, point in edit.vias)
                self.edits[partner] = Edit(edit.waits, images)
                self.places[:, partner] = self._track(partner, self.edits[partner])

    def _try_swap(self, one: int, other: int) -> bool:
        pair, floor = [one, other], self._floor
        trouble = sum(self._trouble(each, self.places[:, [each]])[0] for each in pair)
        before, ways = self.places[:, pair].copy(), self._ways[pair].copy()
        change = (before[-1, 1] - before[-1, 0]) * np.array([1, -1])
        shares = np.stack([floor.shares(each, 0) for each in pair], axis=1)
        self.places[:, pair] = tracks = before + shares * change
        is_fine = all(self._can_be_marched(pair[k], tracks[:, [k]])[0] for k in (0, 1))
        if is_fine and sum(self._trouble(e, self.places[:, [e]])[0] for e in pair) < trouble - 0.5:
            self.plain[:, pair], self._ways[pair] = tracks, ways + change
            self.swaps.append((one, other))
            return True
        self.places[:, pair] = before
        return False

    def run(self) -> Work[None]:
        floor = self._floor
        movers = np.flatnonzero(floor.may_wait).tolist()
        for unit in [each for each in movers if floor.swap_groups[each] >= 0] * 2:
            others = self.collisions(unit)
            others = others[floor.swap_groups[others] == floor.swap_groups[unit]].tolist()
            any(self._try_swap(unit, other) for other in others)
        movers = [each for each in movers if abs(self._ways[each]) > 1e-3]
        for done in range(_PASSES):
            counts = {unit: len(self.collisions(unit)) for unit in movers}
            for unit in sorted(filter(counts.get, movers), key=lambda each: -counts[each]):
                if len(others := self.collisions(unit)):
                    self._weights[unit, others] += 0.5 * (done > 0)
                    self._weights[others, unit] += 0.5 * (done > 0)
                    self._improve(unit, done > 1)
                    yield Progress("Finding ways", done / _PASSES)
            if not any(counts.values()):
                break
        # A later edit may have made an earlier one needless.
        for unit in [each for each in self.edits if floor.partners[each] < 0]:
            if not self._trouble(unit, self.plain[:, [unit]])[0]:
                self._take(unit, Edit())
