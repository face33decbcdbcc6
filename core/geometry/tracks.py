"""Timed samples of many units, played through cubic curves.

Straight lines between samples would put all acceleration in the instants of the samples. A cubic
spline has the least acceleration of any curve through them.
"""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array, lengths, lerp
from .trail import interpolate

# Samples this many seconds apart are waypoints, which are left and reached at rest.
_SPARSE = 1.0


class _Times:
    """Rising times of one unit after another, `sizes` of them each."""

    def __init__(self, times: Array, sizes: Array) -> None:
        self.times, self.lasts = times, np.cumsum(sizes) - 1
        self.firsts = self.lasts - sizes + 1
        # With the units laid end to end in time, one search finds everyone's place.
        self._offsets = np.arange(len(sizes)) * (np.ptp(times) + 1)
        self._line = times + np.repeat(self._offsets, sizes)

    def around(self, seconds: float | Array) -> tuple[Array, Array, Array]:
        """Each unit's (n,) rows before and after a time, and its (n,) share of the way between.

        For (k, 1) times they are (k, n).
        """
        now = np.clip(seconds, self.times[self.firsts], self.times[self.lasts])
        a = np.searchsorted(self._line, now + self._offsets + 1e-7) - 1
        b = np.minimum(a + 1, self.lasts)
        share = (now - self.times[a]) / np.maximum(self.times[b] - self.times[a], 1e-12)
        return a, b, share.clip(0, 1)


def _velocities(rows: _Times, positions: Array) -> Array:
    """The spline's (samples, 3) velocities, in metres a second."""
    firsts, lasts = rows.firsts, rows.lasts
    spans = np.r_[np.diff(rows.times), 1.0]
    spans[lasts] = 1
    slopes = np.r_[np.diff(positions, axis=0), [[0, 0, 0]]] / spans[:, None]
    slopes[lasts] = 0
    before, earlier = (spans / (spans + np.roll(spans, 1)))[:, None], np.roll(slopes, 1, axis=0)
    parabola = before * earlier + (1 - before) * slopes
    ends = np.r_[firsts, lasts]
    segment = np.r_[firsts, np.maximum(lasts - 1, firsts)]
    inner = np.r_[np.minimum(firsts + 1, lasts), segment[len(firsts) :]]
    at_ends = np.where(
        np.isin(inner, ends)[:, None], slopes[segment], 2 * slopes[segment] - parabola[inner]
    )
    at_ends[(spans[segment] >= _SPARSE) | (lengths(at_ends) < 0.25 * lengths(slopes[segment]))] = 0
    # Within three times the slopes on both sides, a cubic stays between its samples.
    earlier[ends], slopes[ends] = (slopes[segment],) * 2
    low, high = 3 * np.maximum(earlier, slopes).clip(max=0), 3 * np.minimum(earlier, slopes).clip(0)
    # Each velocity weighs twice its neighbors' together, so every pass halves the error.
    velocities = parabola.copy()
    for done in range(25):
        if done:
            previous, following = (np.roll(velocities, way, axis=0) for way in (1, -1))
            velocities = (3 * parabola - (before * previous + (1 - before) * following)) / 2
        velocities[ends] = at_ends
        np.clip(velocities, low, high, out=velocities)
    return np.asarray(velocities)


class Tracks:
    """The trajectories of n units, which give their positions and colors at any time."""

    def __init__(self, content: Mapping[str, Array], is_straight: bool = False) -> None:
        """`times`, `positions` and `colors` hold one unit after another, `sizes` rows each.

        `controls` are the two inner points of the cubic that ends on each row, where the file has
        them. Colors have their own rows if there are `light_times` and `light_sizes`.
        """
        self._rows = self._lights = rows = _Times(content["times"], content["sizes"])
        if "light_times" in content:
            self._lights = _Times(content["light_times"], content["light_sizes"])
        self._positions, self._colors = content["positions"].astype(float), content.get("colors")
        self._controls, self._is_straight = content.get("controls"), is_straight
        if self._controls is None and not is_straight:
            self._velocities = _velocities(rows, self._positions)

    def places(self, seconds: float | Array) -> Array:
        """(n, 3) positions in metres, or for (k, 1) times (k, n, 3). Outside its rows one holds."""
        a, b, share = self._rows.around(seconds)
        start, end, t = self._positions[a], self._positions[b], share[..., None]
        if self._is_straight:
            return np.asarray(start + (end - start) * t)
        if self._controls is None:
            span = (self._rows.times[b] - self._rows.times[a])[..., None]
            leaving, arriving = self._velocities[a] * span, self._velocities[b] * span
        else:
            leaving, arriving = 3 * (self._controls[b, 0] - start), 3 * (end - self._controls[b, 1])
        bend = (leaving * (1 - t) - arriving * t) * (t * (1 - t))
        return np.asarray(start + (end - start) * (t * t * (3 - 2 * t)) + bend)

    def at(self, seconds: float) -> tuple[Array, Array]:
        """The `places`, and the (n, 4) RGBA colors."""
        assert self._colors is not None
        a, b, share = self._lights.around(seconds)
        colors = lerp(self._colors[a] / 255, self._colors[b] / 255, share)
        return self.places(seconds), np.c_[colors, np.ones(len(colors))]


def step_between(before: Array, after: Array) -> Array:
    """Where a value steps between two frames: out of reach of the shutter on either."""
    return np.asarray((before + after) / 2 + 0.02)


def with_steps(frames: Array, values: Array, before: Array, after: Array) -> tuple[Array, Array]:
    """Keys with (k, c) values, that step from each frame `before` to the one `after`."""
    if len(frames) < 2 or not len(before):
        return frames, values
    steps = step_between(before, after)
    old, new = (interpolate(frames, values, each) for each in (before, after))
    frames, rows = np.unique(np.r_[frames, before, steps - 0.015, steps, after].round(4), True)
    return frames, np.concatenate((values, old, old, new, new))[rows]
