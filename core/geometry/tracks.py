"""Timed samples of many units, played through cubic splines.

Straight lines between samples would put all acceleration in the instants of the samples. A cubic
spline has the least acceleration of any curve through them.
"""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array, lengths, lerp

# Samples this many seconds apart are waypoints, which are left and reached at rest.
_SPARSE = 1.0


class Tracks:
    """The trajectories of n units, which give their positions and colors at any time."""

    def __init__(self, content: Mapping[str, Array]) -> None:
        """`times`, `positions` and `colors` hold one unit after another, `sizes` rows each."""
        self._times, self._positions = content["times"], content["positions"].astype(float)
        self._colors = content["colors"]
        self._lasts = np.cumsum(content["sizes"]) - 1
        self._firsts = self._lasts - content["sizes"] + 1
        # With the units laid end to end in time, one search finds everyone's place.
        self._offsets = np.arange(len(self._lasts)) * (np.ptp(self._times) + 1)
        self._line = self._times + np.repeat(self._offsets, content["sizes"])
        self._velocities = self._solve_velocities()

    def _solve_velocities(self) -> Array:
        """The spline's (samples, 3) velocities, in metres a second."""
        spans = np.r_[np.diff(self._times), 1.0]
        spans[self._lasts] = 1
        slopes = np.r_[np.diff(self._positions, axis=0), [[0, 0, 0]]] / spans[:, None]
        slopes[self._lasts] = 0
        before = (spans / (spans + np.roll(spans, 1)))[:, None]
        parabola = before * np.roll(slopes, 1, axis=0) + (1 - before) * slopes
        ends = np.r_[self._firsts, self._lasts]
        segment = np.r_[self._firsts, np.maximum(self._lasts - 1, self._firsts)]
        inner = np.r_[np.minimum(self._firsts + 1, self._lasts), segment[len(self._firsts) :]]
        at_ends = np.where(
            np.isin(inner, ends)[:, None], slopes[segment], 2 * slopes[segment] - parabola[inner]
        )
        at_ends[
            (spans[segment] >= _SPARSE) | (lengths(at_ends) < 0.25 * lengths(slopes[segment]))
        ] = 0
        # Each velocity weighs twice its neighbors' together, so every pass halves the error.
        velocities = parabola.copy()
        for _ in range(24):
            velocities[ends] = at_ends
            around = before * np.roll(velocities, 1, axis=0) + (1 - before) * np.roll(
                velocities, -1, axis=0
            )
            velocities = (3 * parabola - around) / 2
        velocities[ends] = at_ends
        return velocities

    def at(self, seconds: float) -> tuple[Array, Array]:
        """(n, 3) positions in metres and (n, 4) RGBA colors. Outside its samples a unit holds."""
        now = np.clip(seconds, self._times[self._firsts], self._times[self._lasts])
        a = np.clip(np.searchsorted(self._line, now + self._offsets) - 1, self._firsts, self._lasts)
        b = np.minimum(a + 1, self._lasts)
        span = (self._times[b] - self._times[a])[:, None]
        t = (now - self._times[a])[:, None] / np.maximum(span, 1e-12)
        bend = (self._velocities[a] * (1 - t) - self._velocities[b] * t) * (span * t * (1 - t))
        positions = (
            self._positions[a]
            + (self._positions[b] - self._positions[a]) * (t * t * (3 - 2 * t))
            + bend
        )
        colors = lerp(self._colors[a] / 255, self._colors[b] / 255, t[:, 0])
        return positions, np.c_[colors, np.ones(len(colors))]
