"""Who may leave their way, and when: the smooth splines that the solver chooses among."""

import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, smoothstep
from ...base.cache import memoized
from ...geometry.neighbors import nearest_within
from .window import Window

# In intervals: the width of a detour's bends; how far it reaches from what causes it, and the part
# of that over which it fades; and the time that it takes to leave a place where it must be 0.
_WIDTH, _REACH, _FADE, _LEAVING = 2.0, 9.0, 7.0, 3.0
# In distances: a unit at rest takes notice of what moves within this.
_NOTICE = 5.0


class Needs(NamedTuple):
    """(intervals, n) masks of who is in trouble when, and (n,) factors that slow their detours."""

    # With a unit of their own formation, in a morph. Such a detour is over when the morph is.
    in_morph: Array
    otherwise: Array
    leisure: Array

    @property
    def units(self) -> Array:
        return np.flatnonzero((self.in_morph | self.otherwise).any(0))


@memoized()
def _smoothing(size: int, is_lap: bool) -> Array:
    """A matrix that turns numbers into a curve whose size plus bending is their plain length."""
    same = np.eye(size)
    bending = np.roll(same, 1, 0) - 2 * same + np.roll(same, -1, 0)
    bending = bending if is_lap else bending[1:-1]
    cost, shapes = np.linalg.eigh(same + _WIDTH**4 * bending.T @ bending)
    return np.asarray(shapes / np.sqrt(cost) @ shapes.T)


def _time_to(flags: Array, clock: Array, is_lap: bool) -> Array:
    """(rows, a) times from each row to the nearest one that has a flag, on (rows, a) clocks."""
    if is_lap:
        laps = np.concatenate([clock + lap * (clock[-1] + clock[0]) for lap in range(3)])
        return _time_to(np.tile(flags, (3, 1)), laps, False)[len(clock) : -len(clock)]
    since = clock - np.maximum.accumulate(np.where(flags, clock, -np.inf))
    until = np.minimum.accumulate(np.where(flags, clock, np.inf)[::-1])[::-1] - clock
    return np.asarray(np.minimum(since, until))


class Stillness:
    """Who and what holds still in each interval of a window."""

    def __init__(self, window: Window, intruded: Array) -> None:
        """`intruded` is an (intervals,) mask of where some planned way is in trouble."""
        self._window, self._intruded = window, intruded
        self._moving = window.in_intervals(window.strides > 1e-6)
        self._stirring = np.zeros((len(window.seconds), window.shares.shape[1]), bool)
        for solid in window.solids:
            self._stirring[solid.steps, solid.formation] |= solid.moves
        self._stirring = window.in_intervals(self._stirring)
        self.of_all: Array = np.asarray(~(self._moving.any(1) | self._stirring.any(1)))

    @cached_property
    def quiet(self) -> Array:
        """(intervals, n): who stands with nothing moving nearby, while some trouble lasts."""
        window, moving = self._window, self._moving
        quiet = ~moving & ~self._stirring[:, window.table.formation] & self._intruded[:, None]
        for at in np.flatnonzero(quiet.any(1) & moving.any(1)).tolist():
            places = window.ways[:, 2 * np.searchsorted(window.interval, at) + 1].T
            reach, standing = _NOTICE * window.table.distance, quiet[at]
            quiet[at, standing] = nearest_within(places[standing], places[moving[at]], reach) < 0
        return np.asarray(quiet)


class DetourSpace:
    """A linear map from free numbers to the spline rows of the units that have a need.

    Each unit has a clock of its own, which stops while it stands aside, so that it stands still.
    """

    def __init__(
        self, window: Window, needs: Needs, still: Stillness, loose: Array, may_hurry: bool
    ) -> None:
        """`loose` is an (n,) mask of who may be off their way from the very beginning.

        One that `may_hurry` lets units leave their places early, and come back late.
        """
        self._window, self.units = window, needs.units
        units, rows = self.units, window.interval_of_row
        in_morph, otherwise = (each[:, units][rows] for each in needs[:2])
        even = np.cumsum(np.broadcast_to(window.paces[rows, None], in_morph.shape), axis=0)
        resting = still.quiet[:, units][rows] & otherwise
        rates = 1 - smoothstep(_time_to(~resting, even, window.is_lap) / _LEAVING)
        self._clock = np.cumsum(rates * window.paces[rows, None] / needs.leisure[units], axis=0)
        outer, clock, allowed = self._near(otherwise, self._clock), self._clock, np.ones(1)
        # Where something intrudes, a morph's trouble need not be its own.
        has_fallen = window.down.min() < len(window.paces)
        if not (may_hurry and (window.solids or window.table.formation.any() or has_fallen)):
            morphs = window.morphing[:, window.table.formation[units]]
            # Of two rows that differ in their morph, both act on the knot between.
            joins = (morphs[rows] != morphs[np.roll(rows, 1)]) & (rows > np.roll(rows, 1))[:, None]
            allowed = self.away_from(morphs == 0, joins | np.roll(joins, -1, axis=0))
            left = window.morph_left[window.table.formation[units]]
            allowed = np.minimum(allowed, smoothstep((clock[-2] - clock + left) / _LEAVING))
            # Nothing reaches from one morph into the next.
            clock = clock + _REACH * np.cumsum(joins, axis=0)
        in_morph = self._near(in_morph, clock) * allowed
        if not may_hurry:
            outer *= self.away_from(still.of_all[:, None] & ~needs.otherwise[:, units])
        # How much of an earlier window's detour goes on in each row.
        self.fading = np.maximum(in_morph, outer) * self.away_from(window.absent[:, units])
        self.mask = self.fading.copy()
        if not window.is_lap:
            fixed = np.zeros(in_morph.shape, bool)
            fixed[:2] = ~loose[units]
            self.mask *= smoothstep(_time_to(fixed, self._clock, False) / _LEAVING)
        self.mask, self._clock = (window.stilled(each, units) for each in (self.mask, self._clock))
        self._axes = np.ones((3, 1, len(units)))
        self._axes[2] = window.table.flies[units]
        self._lay_clocks()

    def only(self, which: Array) -> "DetourSpace":
        """The same for an (a,) mask of its units."""
        own = copy.copy(self)
        own.units, own.mask, own._clock, own._axes = (
            rows[..., which] for rows in (self.units, self.mask, self._clock, self._axes)
        )
        own._lay_clocks()
        return own

    def _near(self, flags: Array, clock: Array) -> Array:
        away = _time_to(flags, clock, self._window.is_lap)
        return np.asarray(smoothstep((_REACH - away) / _FADE))

    def away_from(self, pinned: Array, more: Array | bool = False) -> Array:
        """(rows, a) shares: 0 in each row that acts on a `pinned` interval, and in `more`."""
        window, rows = self._window, np.arange(len(self._clock))
        acted_on = rows - np.arange(3)[:, None]
        acted_on = acted_on % len(pinned) if window.is_lap else acted_on.clip(0, len(pinned) - 1)
        away = _time_to(pinned[acted_on].any(0) | more, self._clock, window.is_lap)
        return np.asarray(smoothstep(away / _LEAVING))

    def _lay_clocks(self) -> None:
        """Find the two numbers that each row is between, and their weights."""
        size, count = self._clock.shape
        time = self._clock - self._clock[0]
        if self._window.is_lap:
            time = time * (size / np.maximum(self._clock[-1], 1e-9))
        before = np.floor(time).astype(np.intp)
        both = np.array([before, before + 1])
        both = both % size if self._window.is_lap else both.clip(0, size - 1)
        self._where = both * count + np.arange(count)
        self._weights = np.array([before + 1 - time, time - before]) * self.mask
        self._smoothing = _smoothing(size, self._window.is_lap)

    def rows(self, numbers: Array) -> Array:
        """(3, rows, a) spline rows from as many numbers."""
        curves = (self._smoothing @ numbers).reshape(3, -1)
        before, after = (curves.take(where, axis=1) for where in self._where)
        return np.asarray((before * self._weights[0] + after * self._weights[1]) * self._axes)

    def slope(self, of_rows: Array) -> Array:
        """The gradient by the numbers, from that by the rows."""
        where, size = self._where.ravel(), self.mask.size
        curves = [np.bincount(where, (self._weights * axis).ravel(), size) for axis in of_rows]
        return np.asarray(self._smoothing @ np.reshape(curves, of_rows.shape) * self._axes)
