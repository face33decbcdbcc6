"""The speeds, accelerations and heights that detours keep within."""

from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array
from .window import GroupUnits, Window, inner

# From a step's three points: its velocity at both ends, and its acceleration.
_VELOCITIES = np.array([[-3.0, 4, -1], [1, -4, 3]])
# Steering goes straight from one of its own steps to the next.
_CHORDS = np.array([[-2.0, 2, 0], [0, -2, 2]])
_ACCELERATION = np.array([[4.0, -8, 4]])
# With no limit of its own, a unit goes at most this much faster than the fastest thing planned.
_HURRY = 1.3
# Of a body's acceleration: the most that it has on a detour, and the detour's own share of that
# where it steers.
_STRAIN, _STEERED = 1.2, 0.36
# The times that much which a planned way may have, and be left as it is.
_SLACK = 1.15
# Of the speed that it was given: the most that it has. And the excess that no detour can mend.
_RUSH, _HOPELESS = 1.92, 3.0
# A long body goes aside by so many m/s, and by so much for each metre ahead.
_SHUFFLE, _SLANT = 0.22, 0.5
# The intervals before its fall in which a unit stumbles.
_STUMBLING = 3
# The push aims this far within a bound.
_AIM, _MARGIN = 0.94, 1.04
# In distances: what a detour leaves of the room to the floor, the ceiling and the fence.
_HEADROOM = 0.05


class _Bound(NamedTuple):
    """The most length of some sums of a step's points, on some axes."""

    axes: slice
    stencil: Array
    # (axes, sums, steps, a), and the (sums, steps, a) most that their length may become.
    planned: Array
    most: Array
    weight: Array
    # The (axes, 1, steps, a) directions along which alone it counts, if any.
    along: Array | None


def _sums(stencil: Array, ways: Array) -> Array:
    """(axes, sums, steps, a) from (axes, points, a) ways."""
    steps = np.lib.stride_tricks.sliding_window_view(ways, 3, axis=1)[:, ::2]
    return np.asarray(stencil @ steps.swapaxes(2, 3)).swapaxes(1, 2)


def _projected(sums: Array, along: Array | None) -> Array:
    return sums if along is None else np.asarray(along * (along * sums).sum(0))


def _sizes(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors * vectors).sum(0)))


def _top_speed(window: Window) -> float:
    """The speed of the fastest unit or obstacle."""
    speeds = [(window.strides * window.counted).max(1) / window.seconds]
    for solid in window.solids:
        halves = _sizes(np.diff(solid.shifts))
        speeds.append((halves[::2] + halves[1::2]) / window.seconds[solid.steps])
    return float(np.concatenate(speeds).max())


def _most_rise(table: GroupUnits, units: Array, ways: Array, seconds: Array) -> Array:
    """The most that units may rise or sink in each step. A detour can turn a slow one round."""
    up, down = (
        0.99 * np.where(limit > 0, limit, np.inf)[units] * seconds
        for limit in (table.max_speed_up, table.max_speed_down)
    )
    planned, slower = _sums(_VELOCITIES, ways[2:])[0], np.minimum(up, down)
    most = np.where(np.abs(planned) < slower / 2, slower, np.where(planned > 0, up, down))
    return np.where(most < np.inf, most, 0)


def strained(window: Window) -> Array:
    """(steps, n): the bodies whose planned ways ask too much, where they were given a speed."""
    table, seconds = window.table, window.seconds[:, None]
    given = window.speeds[window.interval][:, table.formation] * table.gives_way
    if not given.any():
        return np.zeros(given.shape, bool)
    speeds = _sizes(_sums(_VELOCITIES, window.ways[:2])).max(0) / (_RUSH * given * seconds + 1e-30)
    pushes = _sizes(_sums(_ACCELERATION, window.ways[:2]))[0]
    excess = np.maximum(
        speeds, pushes / (_SLACK * _STRAIN * table.acceleration * seconds**2 + 1e-30)
    )
    is_up = window.interval[:, None] + _STUMBLING < window.down
    return np.asarray((excess > 1) & (excess < _HOPELESS) & (given > 0) & window.counted & is_up)


class Bounds:
    """The squared excess over some units' limits, as a function of their offsets.

    What the planned ways break already, detours need not mend.
    """

    def __init__(self, window: Window, units: Array, offsets: Array) -> None:
        """`offsets` are those that they have so far."""
        table, ways, seconds = window.table, window.ways[..., units], window.seconds[:, None]
        self._distance, self._bounds = table.distance, list[_Bound]()
        usual = max(_HURRY * _top_speed(window), 0.5 * table.distance)
        xy = np.where(table.max_speed_xy > 0, 0.99 * table.max_speed_xy, usual)[units]
        self._add(ways, slice(0, 2), _VELOCITIES, xy * seconds)
        given = window.speeds[window.interval][:, table.formation[units]]
        given = given * (window.interval[:, None] + _STUMBLING < window.down[units])
        self._add(ways, slice(0, 2), _VELOCITIES, _RUSH * given * seconds, mends=True)
        self._add(ways, slice(2, 3), _VELOCITIES, _most_rise(table, units, ways, seconds))
        self._add(ways, slice(0, 3), _CHORDS, table.max_speed[units] * seconds)
        # A step's mean acceleration falls short of its peak.
        self._add(
            ways, slice(0, 3), _ACCELERATION, 0.9 * table.max_acceleration[units] * seconds**2
        )
        most = _STRAIN * table.acceleration[units] * seconds**2
        self._add(
            ways,
            slice(0, 2 + table.flies[units].any()),
            _ACCELERATION,
            most,
            mends=given > 0,
            slack=_SLACK,
        )
        pushes = _sums(_ACCELERATION, ways[:2]) / seconds**2
        for side in (-1, 1):
            # A step's mean hides it too where the planned acceleration changes within the step.
            beside = np.take(pushes, np.arange(len(seconds)) + side, axis=2, mode="clip")
            changes = (_sizes(beside - pushes)[0] > table.acceleration[units] / 2) & (given > 0)
            self._limit(beside * seconds**2, slice(0, 2), _ACCELERATION, _SLACK * most * changes)
        # Steering may have all of the acceleration at any moment, which a step's mean hides.
        self._add(
            0 * ways,
            slice(0, 2),
            _ACCELERATION,
            _STEERED * most * table.steers[units] * (given > 0),
        )
        if window.spines and window.spines.swerves[:, units].any():
            self._keep_from_sliding(window, units, offsets)
        self._heights: tuple[Array, Array] | None = None
        if table.flies[units].any():
            floor, top, z = table.floor[units], table.max_altitude[units], ways[2]
            z = z if window.ground is None else z - window.ground[:, units]
            floor = np.where(np.isfinite(floor) | (z < 0), floor, 0.0)
            if window.lowest is not None:
                floor = np.maximum(floor, window.lowest[:, units])
            top = np.where(top > 0, top, np.inf)
            self._heights = (np.minimum(floor - z, 0), np.maximum(top - z, 0))
        self._fenced = window.fenced and [each[..., units] for each in window.fenced]

    def _keep_from_sliding(self, window: Window, units: Array, offsets: Array) -> None:
        """A long body gets aside only by going ahead."""
        assert window.spines is not None
        spines, ways, seconds = (
            window.spines.only(units),
            window.ways[..., units],
            window.seconds[:, None],
        )
        (x, y, _), swerves = spines.forward[:, 1::2], spines.swerves[1::2]
        moves = np.diff((ways + offsets)[:2, ::2], axis=1)
        ahead, radius = np.abs(x * moves[0] + y * moves[1]), window.table.turn_radius[units]
        ahead = np.minimum(ahead, window.strides[:, units] + ahead / 2)
        side, creeps = np.array([y, -x])[:, None], np.where(radius > 0, 0.02, _SHUFFLE) * seconds
        self._add(ways, slice(0, 2), _VELOCITIES, (creeps + _SLANT * ahead) * swerves, along=side)
        turning = 0.9 * ahead**2 / np.maximum(radius, 1e-9) + creeps * seconds
        self._add(ways, slice(0, 2), _ACCELERATION, turning * (swerves & (radius > 0)), along=side)

    def _add(self, ways: Array, axes: slice, stencil: Array, most: Array, **how: Any) -> None:
        if most.any():
            self._limit(_sums(stencil, ways[axes]), axes, stencil, most, **how)

    def _limit(
        self,
        planned: Array,
        axes: slice,
        stencil: Array,
        most: Array,
        along: Array | None = None,
        mends: Any = False,
        slack: float = 1.0,
    ) -> None:
        """Where it `mends`, a detour takes back what the planned way has over a `slack`."""
        if most.any():
            planned, most = _projected(planned, along), np.where(most > 0, most, np.inf)
            sizes = _sizes(planned)
            left = np.where(sizes > 1.12 * most, 1.15 * sizes, np.maximum(most, 1.0001 * sizes))
            most = np.where(
                mends & (sizes < _HOPELESS * most), np.minimum(left, slack * most), left
            )
            weight = 0.3 * (self._distance / most) ** 2
            self._bounds.append(_Bound(axes, stencil, planned, most, weight, along))

    def far_over(self, offsets: Array, margin: float = _MARGIN) -> Array:
        """(steps, a): who is over some bound by more than a margin."""
        found = np.zeros((offsets.shape[1] // 2, offsets.shape[2]), bool)
        for axes, stencil, planned, most, _, along in self._bounds:
            sizes = _sizes(planned + _projected(_sums(stencil, offsets[axes]), along))
            found |= (sizes > margin * most).any(0)
        return found

    def __call__(self, offsets: Array, slope: Array, firmness: float) -> tuple[float, bool]:
        """The energy, and whether all bounds hold. Adds its gradient to `slope`."""
        energy, holds = 0.0, True
        for axes, stencil, planned, most, weight, along in self._bounds:
            sums = planned + _projected(_sums(stencil, offsets[axes]), along)
            squares = (sums * sums).sum(0)
            which, step, unit = over = np.nonzero(squares > (_AIM * most) ** 2)
            sizes, weights = np.sqrt(squares[over]), firmness * np.minimum(weight[over], 3)
            excess = sizes - _AIM * most[over]
            energy += float(weights @ excess**2) / 2
            holds &= bool((sizes <= most[over]).all())
            pull = sums[:, which, step, unit] * (weights * excess / sizes)
            for axis, part in zip(slope[axes], pull, strict=True):
                np.add.at(axis, (2 * step + np.arange(3)[:, None], unit), stencil[which].T * part)
        if self._heights:
            (low, high), rise, spare = self._heights, offsets[2], _HEADROOM * self._distance
            excess = np.maximum(rise - high + spare, 0) - np.maximum(low + spare - rise, 0)
            slope[2] += 3 * excess
            energy += 1.5 * float(np.vdot(excess, excess))
            holds &= bool(((rise >= low - 1e-6) & (rise <= high + 1e-6)).all())
        if self._fenced:
            room, inward = self._fenced
            left = room.clip(0) + inner(inward, offsets)
            excess = np.maximum(_HEADROOM * self._distance - left, 0)
            slope -= 3 * excess * inward
            energy += 1.5 * float(np.vdot(excess, excess))
            holds &= bool((left >= -1e-6).all())
        return energy, holds
