"""The ways of the units that a cue leads through points."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from ...base.arrays import Array, columns, lerp
from ...base.cache import memoized
from ...geometry.trail import arc_lengths
from ...model.vias import Via

if TYPE_CHECKING:
    from .planned_cue import PlannedCue

# The nearest that a via comes to an end of the way, or to another, as a share of it.
_CLOSEST = 0.01
_SAMPLES = np.linspace(0, 1, 513)
# Gives the (m, 3) places of (m,) units at one or (m,) shares of the way, without vias.
_Plain: TypeAlias = Callable[[Array, Any], Array]


@memoized()
def _curvatures(knots: Array) -> Array:
    """(k + 2, k + 2): from a natural cubic spline's values on its knots to its second slopes."""
    steps, size = np.diff(knots), len(knots)
    left, right = np.eye(size), np.zeros((size, size))
    for at in range(1, size - 1):
        before, after = steps[at - 1 : at + 1]
        left[at, at - 1 : at + 2] = before / 6, (before + after) / 3, after / 6
        right[at, at - 1 : at + 2] = 1 / before, -1 / before - 1 / after, 1 / after
    return np.linalg.solve(left, right)


def _off_the_way(knots: Array, shifts: Array, bends: Array, shares: Array) -> Array:
    """(m, 3) points of cubic splines at (m,) shares.

    Each has (m, k) knots, with (m, k, 3) values and second slopes on those.
    """
    rows, at = np.arange(len(knots)), (knots < shares.clip(1e-12, 1)[:, None]).sum(1)
    step = (knots[rows, at] - knots[rows, at - 1])[:, None]
    late = ((shares - knots[rows, at - 1])[:, None] / step).clip(0, 1)
    bent = ((1 - late) ** 3 - 1 + late) * bends[rows, at - 1] + (late**3 - late) * bends[rows, at]
    straight = (1 - late) * shifts[rows, at - 1] + late * shifts[rows, at]
    return np.asarray(straight + bent * step**2 / 6)


def plain_way(cue: "PlannedCue", old: Array, new: Array, frame: float) -> _Plain:
    """The ways into a cue, from and to (n, 3) places."""
    way, lift, bow = cue.way, cue.settings.lift(frame), cue.settings.bow(frame)

    def places(units: Array, share: Any) -> Array:
        start, end = old[units], new[units]
        along = way(start, end, share, units) if way else lerp(start, end, share)
        dx, dy, _ = (end - start).T
        return np.asarray(
            along + (columns(bow * dy, -bow * dx, lift).T * (4 * share * (1 - share))).T
        )

    return places


class _Bundle(NamedTuple):
    """The units that have the same vias."""

    units: Array
    # The indices of those, and their shares of the way, after 0 and before 1.
    vias: list[int]
    knots: Array
    # For an even speed: the share of the way's length at each of `_SAMPLES`.
    lengths: Array | None = None


class ViaWays:
    """A seated cue's vias. Their units take the whole morph, whatever its stagger."""

    def __init__(self, cue: "PlannedCue", vias: Sequence[Via]) -> None:
        self._cue, self._vias, count = cue, vias, len(cue.moves)
        masks = np.array([np.isin(np.arange(count), via.units) for via in vias]) & cue.moves
        self.units = np.flatnonzero(masks.any(0))
        self._has_corners, late = cue.snapshot.limits.drill, cue.morph.step_offs
        self._waits = np.zeros(count) if late is None else late / cue.morph.passed(cue.end)
        self._waits[self._waits > 1 - _CLOSEST] = 0
        kinds = np.r_[masks, self._waits[None]][:, self.units]
        sets, which = np.unique(kinds, axis=1, return_inverse=True)
        self._at_rest = plain_way(cue, cue.arrivals().positions, cue.goals(), cue.rest_frame)
        self._bundles = [
            self._bundle(self.units[which.ravel() == at], np.flatnonzero(own).tolist())
            for at, own in enumerate(sets[:-1].T)
        ]
        self._which, self._points = which.ravel(), np.array([via.point for via in vias])
        self._knots, self._indices, self._bending = self._as_rows()
        shifts = self._shifts(self._at_rest)
        self._bundles = [self._evened(at, shifts) for at in range(len(self._bundles))]

    def _as_rows(self) -> tuple[Array, Array, Array]:
        """For each bundle: knots, the via on each or -1, and what gives their second slopes."""
        shape = len(self._bundles), max((len(each.knots) for each in self._bundles), default=2)
        knots, indices = np.full(shape, 2.0), np.full(shape, -1)
        bending = np.zeros((*shape, shape[1]))
        for at, (_, vias, own, _) in enumerate(self._bundles):
            knots[at, : len(own)], indices[at, 1 : len(own) - 1] = own, vias
            if not self._has_corners:
                bending[at, : len(own), : len(own)] = _curvatures(own)
        return knots, indices, bending

    def _bundle(self, units: Array, indices: list[int]) -> _Bundle:
        """Those with a time go in its order, and the others after the one that was added before."""
        times = {-1: 0.0}
        for before, at in zip([-1, *indices], indices, strict=False):
            times[at] = times[before] if (own := self._vias[at].at) is None else own
        indices = sorted(indices, key=times.__getitem__)
        start, end = (self._at_rest(units, share).mean(0) for share in (0.0, 1.0))
        middles = [self._own_point(units, self._vias[at]) for at in indices]
        chords = arc_lengths(np.array([start, *middles, end])) + 1e-6 * np.arange(len(indices) + 2)
        timed = [0, *(n for n, at in enumerate(indices, 1) if self._vias[at].at), len(indices) + 1]
        shares = [0, *(self._cue.morph.eased(times[indices[n - 1]]) for n in timed[1:-1]), 1]
        knots = np.interp(chords, chords[timed], np.array(shares, float))
        least = min(_CLOSEST, 1 / len(knots)) * np.arange(len(knots))
        knots = np.maximum.accumulate((knots - least).clip(0, 1 - least[-1])) + least
        return _Bundle(units, indices, np.r_[0, knots[1:-1], 1])

    def _own_point(self, units: Array, via: Via) -> Array:
        """About where the middle of some of a via's units passes."""
        every = np.intersect1d(via.units, self.units)
        own, whole = (self._at_rest(each, 0.5).mean(0) for each in (units, every))
        return np.asarray(np.array(via.point) + own - whole)

    def _shifts(self, plain: _Plain) -> Array:
        """(vias, 3): how far each takes its units off their plain ways."""
        rows, knots = np.nonzero(self._indices[self._which] >= 0)
        which, sums = self._which[rows], np.zeros((len(self._vias), 3))
        indices = self._indices[which, knots]
        np.add.at(sums, indices, plain(self.units[rows], self._knots[which, knots]))
        counts = np.bincount(indices, minlength=len(sums)).clip(1)
        return np.asarray(self._points - sums / counts[:, None])

    def _offsets(self, bundles: Array, shifts: Array, shares: Array) -> Array:
        """(m, 3): how far some (m,) bundles are off their plain ways, at (m,) shares."""
        own = np.r_[shifts, np.zeros((1, 3))][self._indices]
        bends = self._bending @ own
        return _off_the_way(self._knots[bundles], own[bundles], bends[bundles], shares)

    def _evened(self, at: int, shifts: Array) -> _Bundle:
        bundle = self._bundles[at]
        if any(self._vias[each].at for each in bundle.vias):
            return bundle
        coarse = _SAMPLES[:: 16 if self._cue.way or self._is_arched else 512]
        middles = np.array(
            [self._at_rest(bundle.units, share).mean(0) for share in coarse.tolist()]
        )
        line = columns(*(np.interp(_SAMPLES, coarse, axis) for axis in middles.T))
        if self._has_corners and len(coarse) == 2:
            # Its knots are by the lengths of its legs already.
            return bundle
        gone = arc_lengths(line + self._offsets(np.full(len(line), at), shifts, _SAMPLES))
        return bundle._replace(lengths=gone / gone[-1]) if gone[-1] > 1e-9 else bundle

    @cached_property
    def _even(self) -> list[tuple[int, Array]]:
        return [(at, e.lengths) for at, e in enumerate(self._bundles) if e.lengths is not None]

    @cached_property
    def _late(self) -> tuple[Array, Array]:
        """For each bundle: the share that it waits for, and the knot by which it has caught up."""
        waits = np.array([self._waits[each.units[0]] for each in self._bundles])
        waits = self._cue.morph.eased(waits.clip(max=1 - _CLOSEST)).clip(max=1 - 1e-3) * (waits > 0)
        return waits, np.where(self._knots > waits[:, None] + 1e-6, self._knots, 2).min(1)

    @property
    def _is_arched(self) -> bool:
        own, frame = self._cue.settings, self._cue.rest_frame
        return bool(own.lift(frame) or own.bow(frame))

    def _places(self, plain: _Plain, shifts: Array, time: float) -> Array:
        eased = float(self._cue.morph.eased(time))
        shares = np.full(len(self._bundles), eased)
        for at, gone in self._even if 0 < eased < 1 else ():
            shares[at] = np.interp(eased, gone, _SAMPLES)
        if self._waits.any():
            waits, caught_up = self._late
            hurried = (shares - waits).clip(0) / (caught_up - waits) * caught_up
            shares = np.where((waits > 0) & (shares < caught_up), hurried, shares)
        offsets = self._offsets(np.arange(len(shares)), shifts, shares)
        return np.asarray(plain(self.units, shares[self._which]) + offsets[self._which])

    def led(self, positions: Array, old: Array, new: Array, frame: float) -> Array:
        """The (n, 3) positions on a frame, with its own units on their ways from `old` to `new`."""
        time = self._cue.morph.passed(frame) / self._cue.morph.passed(self._cue.end)
        if not (0 < time < 1 and len(self.units)):
            return positions
        plain, positions = plain_way(self._cue, old, new, frame), positions.copy(order="F")
        positions[self.units] = self._places(plain, self._shifts(plain), time)
        return positions

    def ways(self, times: Array) -> Array:
        """(t, units, 3): where its units are at shares of the morph's time, without behaviors."""
        shifts = self._shifts(self._at_rest)
        return np.array([self._places(self._at_rest, shifts, time) for time in times.tolist()])
