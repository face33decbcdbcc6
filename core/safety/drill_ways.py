"""Find teachable ways that keep the players of one move apart: swaps, step-offs and vias."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work

# In steps: how far aside a via leads, and how far ahead or behind.
_ASIDE = np.array([1, -1, 1.5, -1.5, 2, -2, 3, -3, 4, -4])
_AHEAD = np.array([1.25, -1.25, 2.5, -2.5])
_MOST_COUNTS, _PASSES, _TRIES = 9, 40, 160
# The passes without a gain after which it gives up.
_PATIENCE = 8
# What an edit costs beside collisions, each of which costs at least 1.
_STEP_OFF, _VIA, _PER_STEP = 0.01, 0.04, 0.004
# New ways leave this much more room, so that the printed rounding uses up less of the limit.
_MARGIN = 1.03


class WayEdit(NamedTuple):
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


def least_gaps(first: Array, last: Array) -> Array:
    """The least lengths of offsets that change evenly from some to others."""
    change = last - first
    share = -(first * change.conj()).real / (change.real**2 + change.imag**2 + 1e-12)
    return np.asarray(np.abs(first + change * share.clip(0, 1)))


class _Choices(NamedTuple):
    """Some edits of one unit, with their (t, k) tracks and (k,) costs."""

    edit: Callable[[int], WayEdit]
    tracks: Array
    costs: Array


class Search:
    """Gives one player after another the way with the fewest collisions, until there are none."""

    def __init__(self, floor: Floor, seed: int) -> None:
        self._floor, self.places, self.plain = floor, floor.places.copy(), floor.places.copy()
        self._ways, self._dice = floor.ways.copy(), np.random.default_rng(seed)
        self.edits: dict[int, WayEdit] = {}
        self.swaps: list[tuple[int, int]] = []
        # The collisions that its movers still have.
        self.left = 0
        # Pairs that keep colliding count more and more, which shakes a search that is stuck.
        self._weights = np.ones((floor.places.shape[1],) * 2, np.float32)

    def _depths(self, unit: int, tracks: Array, margin: float) -> tuple[Array, Array]:
        """Those near some (t, k) tracks of a unit, and the (k, m) shares by which they collide."""
        distance, own = self._floor.distance, self.places[:, unit]
        offsets, aside = self.places - own[:, None], (tracks - own[:, None]).astype(np.complex64)
        reach = np.abs(aside).max(1)
        reach = np.maximum(reach[:-1], reach[1:])[:, None] + margin * distance
        is_near = least_gaps(offsets[:-1], offsets[1:]) < reach
        is_near[:, unit] = False
        others, rows = np.nonzero(is_near.T)
        near, firsts = np.unique(others, return_index=True)
        if not len(near):
            return near, np.zeros((tracks.shape[1], 0))
        ends = (
            aside[at] - offsets[at, others, None].astype(np.complex64) for at in (rows, rows + 1)
        )
        gaps = np.minimum.reduceat(least_gaps(*ends), firsts).T
        # Those who stand too near in a set need come no nearer.
        needed = np.minimum(margin * distance, np.abs(offsets[[0, -1]][:, near]).min(0)) * 0.99995
        return near, np.asarray((1 - gaps / np.maximum(needed, 1e-9)).clip(0) * (needed > 0))

    def _trouble(self, unit: int, tracks: Array, margin: float = 1) -> Array:
        near, depths = self._depths(unit, tracks, margin)
        return np.asarray(((depths > 0) + depths) @ self._weights[unit, near])

    def collisions(self, unit: int) -> Array:
        near, depths = self._depths(unit, self.places[:, [unit]], 1)
        return np.asarray(near[depths[0] > 0])

    def _track(self, unit: int, edit: WayEdit) -> Array:
        floor, plain = self._floor, self.plain[:, unit]
        shares = floor.shares(unit, 0)
        if not edit.vias:
            return np.asarray(plain + (floor.shares(unit, edit.waits) - shares) * self._ways[unit])
        knots = [0, *(shares[row] for row, _ in edit.vias), 1]
        shifts = [0, *(point - plain[row] for row, point in edit.vias), 0]
        return np.asarray(plain + np.interp(shares, knots, shifts))

    def _step_offs(self, unit: int) -> _Choices:
        rows = [0, *self._floor.whole[: 2 * _MOST_COUNTS].tolist()]
        tracks = np.stack([self._track(unit, WayEdit(row)) for row in rows], axis=1)
        costs = (_STEP_OFF + 1e-3 * self._floor.counts[rows]) * np.sign(rows)
        return _Choices(lambda at: WayEdit(rows[at]), tracks, costs)

    def _vias(self, unit: int, rows: Array, shifts: Array) -> _Choices:
        """Through one or two points, on (k, v) rising rows and so many steps off its way."""
        floor, plain, way = self._floor, self.plain[:, unit], self._ways[unit]
        points = floor.snapped(plain[rows] + shifts * floor.step * way / abs(way))
        shares, off = floor.shares(unit, 0), points - plain[rows]
        (first, last), now = shares[rows[:, [0, -1]]].T, shares[:, None]
        between = ((now - first) / np.maximum(last - first, 1e-9)).clip(0, 1)
        ramps = np.minimum(now / first.clip(1e-9), (1 - now) / (1 - last).clip(1e-9)).clip(0, 1)
        tracks = plain[:, None] + (off[:, 0] + between * (off[:, -1] - off[:, 0])) * ramps

        def edit(at: int) -> WayEdit:
            return WayEdit(0, tuple(zip(rows[at].tolist(), points[at].tolist(), strict=True)))

        return _Choices(edit, tracks, (_VIA + _PER_STEP * np.abs(shifts)).sum(1))

    def _choices(self, unit: int, is_hard: bool) -> Iterator[_Choices]:
        """The simplest to teach come first."""
        yield self._step_offs(unit)
        whole, dice = self._floor.whole, self._dice
        if not (self._floor.may_bend[unit] and len(whole)):
            return
        rows = whole[:: -(-len(whole) // _MOST_COUNTS)]
        for shifts in () if is_hard else (1j * _ASIDE, (_AHEAD[:, None] + 1j * _ASIDE).ravel()):
            yield self._vias(
                unit, np.repeat(rows, len(shifts))[:, None], np.tile(shifts, len(rows))[:, None]
            )
        for count in (1, 2)[: len(whole) * is_hard]:
            rows = np.sort(whole[dice.random((_TRIES, len(whole))).argsort(1)[:, :count]])
            shifts = dice.normal(0, 2.5, (_TRIES, count, 2)) @ (1, 1j)
            # Half of them keep to one side.
            shifts[::2] = shifts[::2, :1]
            yield self._vias(unit, rows, shifts)

    def _can_be_marched(self, unit: int, tracks: Array) -> Array:
        """No step may be over the limit, or else over what it was."""
        most = np.maximum(self._floor.stride, np.abs(np.diff(self.plain[:, unit])).max() * 1.0001)
        return np.asarray((np.abs(np.diff(tracks, axis=0)) <= most[:, None]).all(0))

    def _improve(self, unit: int, is_hard: bool) -> None:
        least, best = np.inf, None
        for edit, tracks, costs in self._choices(unit, is_hard):
            if len(able := np.flatnonzero(self._can_be_marched(unit, tracks))):
                scores = self._trouble(unit, tracks[:, able], _MARGIN) + costs[able]
                if scores.min() < least:
                    least, best = scores.min(), edit(able[scores.argmin()])
            if least < 1:
                break
        if best is not None and self._take_if_better(unit, best):
            # In a mirrored cue, a partner does the same where that helps it too.
            partner = int(self._floor.partners[unit])
            if partner not in (-1, unit) and self._floor.may_wait[partner]:
                axis = self.plain[-1, unit] + self.plain[-1, partner].conjugate()
                images = tuple((row, axis - point.conjugate()) for row, point in best.vias)
                self._take_if_better(partner, WayEdit(best.waits, images))

    def _take_if_better(self, unit: int, edit: WayEdit) -> bool:
        tracks = np.c_[self.places[:, unit], self._track(unit, edit)]
        before, after = self._trouble(unit, tracks)
        if is_better := bool(after < before and self._can_be_marched(unit, tracks)[1]):
            self.edits[unit], self.places[:, unit] = edit, tracks[:, 1]
        return is_better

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
        totals = list[int]()
        for done in range(_PASSES):
            counts = {unit: len(self.collisions(unit)) for unit in movers}
            for unit in sorted(filter(counts.get, movers), key=lambda each: -counts[each]):
                if len(others := self.collisions(unit)):
                    self._weights[unit, others] += 0.5 * (done > 0)
                    self._weights[others, unit] += 0.5 * (done > 0)
                    self._improve(unit, done > 1)
                    yield Progress("Finding ways", done / _PASSES)
            totals.append(sum(counts.values()))
            if not totals[-1] or min(totals[:-_PATIENCE], default=np.inf) <= min(totals):
                break
        self.left = totals[-1]
        # A later edit may have made an earlier one needless.
        for unit in list(self.edits):
            if not self._trouble(unit, self.plain[:, [unit]])[0]:
                self.edits[unit], self.places[:, unit] = WayEdit(), self.plain[:, unit]
