"""Few cubic segments that follow dense ways closely, and keep their limits on speed."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, lengths, places_in_runs

# A unit stands once it has not moved over so many knots.
_STILL = 5
_SHARES = np.linspace(0, 1, 33)


class SegmentEnds(NamedTuple):
    """The places where a segment may end: (k,) seconds, and (k, n, 3) places and velocities."""

    times: Array
    places: Array
    velocities: Array
    # Whether the way from one to the next is straight. Otherwise it is their cubic.
    are_corners: bool


class Paces(NamedTuple):
    """The top speeds and acceleration, each infinite where there is none."""

    across: float
    up: float
    down: float
    acceleration: float

    def of_speeds(self, velocities: Array) -> Array:
        """The greatest share of a top speed that (..., 3) velocities take."""
        x, y, z = np.moveaxis(velocities, -1, 0)
        return np.maximum(np.hypot(x, y) / self.across, np.maximum(z / self.up, -z / self.down))


def _stops(knots: SegmentEnds) -> Array:
    """A (k, n) mask of the knots on which a unit begins or ends a stand, across or in height.

    With segments that end there, a takeoff is exactly upright and a hold exactly still.
    """
    stops = np.zeros(knots.places.shape[:2], bool)
    moves = np.abs(np.diff(knots.places, axis=0)) + np.abs(knots.velocities[1:])
    moves += np.abs(knots.velocities[:-1])
    for axes in (slice(0, 2), slice(2, 3)):
        is_still = np.pad(moves[..., axes].max(2) < 1e-7, ((_STILL, _STILL), (0, 0)), "edge")
        windows = np.lib.stride_tricks.sliding_window_view(is_still, _STILL, axis=0).all(2)
        stands: Array = np.lib.stride_tricks.sliding_window_view(windows, _STILL, axis=0)
        stands = np.asarray(stands.any(2))[1:-1]
        stops[1:-1] |= stands[1:] != stands[:-1]
    stops[[0, -1]] = True
    return stops


class _Cubics(NamedTuple):
    """(m, 3) factors of a share of the way, of its square and of its cube, and (m,) seconds."""

    linear: Array
    square: Array
    cube: Array
    seconds: Array

    def top_pace(self, paces: Paces) -> Array:
        """(m,): the greatest share of a limit that each takes."""
        linear, square, cube = (each[:, None] / self.seconds[:, None, None] for each in self[:3])

        def speeds(shares: Array) -> Array:
            at = shares[..., None]
            return paces.of_speeds(linear + at * (2 * square + 3 * at * cube))

        peak = _SHARES[speeds(_SHARES).argmax(1)]
        fastest = speeds((peak[:, None] + (_SHARES[::4] - 0.5) / 16).clip(0, 1)).max(1)
        hardest = np.maximum(lengths(self.square), lengths(self.square + 3 * self.cube)) * 2
        return np.maximum(fastest, hardest / self.seconds**2 / paces.acceleration)


def fitted(
    knots: SegmentEnds, allowed: Array, paces: Paces, slack: float
) -> tuple[Array, Array, Array, Array]:
    """The units, end times, ends and (m, 2, 3) controls of segments through some of the knots.

    They miss no knot by more than its (k, n) `allowed` distance, and pass a limit by no more
    than a share `slack`, unless the knots do.
    """
    length, count = allowed.shape
    changes = lengths(np.diff(knots.velocities, axis=0)) / np.diff(knots.times)[:, None]
    own = np.maximum(
        paces.of_speeds(knots.velocities), np.pad(changes, ((0, 1), (0, 0))) / paces.acceleration
    )
    is_over, allowed, times = (
        (own > 1 + 2 * slack).T.ravel(),
        allowed.T.ravel(),
        np.tile(knots.times, count),
    )
    places, velocities = (each.swapaxes(0, 1).reshape(-1, 3) for each in knots[1:3])
    stops = np.flatnonzero(_stops(knots).T)
    is_start = stops % length < length - 1
    first, last, done = stops[is_start], stops[np.roll(is_start, 1)], []
    while len(first):
        seconds, move = times[last] - times[first], places[last] - places[first]
        leaving, arriving = (velocities[end] * seconds[:, None] for end in (first, last))
        is_shortest = last - first == 1
        if knots.are_corners:
            leaving[is_shortest] = arriving[is_shortest] = move[is_shortest]
        cubics = _Cubics(
            leaving, 3 * move - 2 * leaving - arriving, leaving + arriving - 2 * move, seconds
        )
        run, place = places_in_runs(last - first)
        at, starts = first[run] + place, np.flatnonzero(place == 0)
        share = ((times[at] - times[first][run]) / seconds[run])[:, None]
        way = share * (cubics.linear[run] + share * (cubics.square[run] + share * cubics.cube[run]))
        misses = lengths(places[first][run] + way - places[at]) / allowed[at]
        worst = np.maximum.reduceat(misses, starts)
        fits = (worst <= 1) & _survives_encoding(seconds)
        judged = fits & ~np.logical_or.reduceat(is_over[at], starts)
        fits[judged] = _Cubics(*(each[judged] for each in cubics)).top_pace(paces) <= 1 + slack
        fits |= is_shortest
        controls = np.stack((places[first] + leaving / 3, places[last] - arriving / 3), axis=1)
        done.append((first[fits] // length, times[last[fits]], places[last[fits]], controls[fits]))
        size = last - first
        cut = np.where(
            worst > 1, np.maximum.reduceat(place * (misses == worst[run]), starts), size // 2
        )
        cut = (first + cut.clip(size // 8 + 1, size - size // 8 - 1))[~fits]
        first, last = np.r_[first[~fits], cut], np.r_[cut, last[~fits]]
    units, ends, positions, controls = map(np.concatenate, zip(*done, strict=True))
    return units, ends, positions, controls


def _survives_encoding(seconds: Array) -> Array:
    """Skybrush's server rounds a duration down, and so takes a millisecond off 1.001 s."""
    return np.asarray(np.floor(seconds.round(3) * 1000) == np.rint(seconds * 1000))
