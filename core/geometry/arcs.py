"""The ways from one place and heading to another by an arc, a straight line and an arc.

A pose is an x, a y, and the angle from the X axis that it points along.
"""

from typing import NamedTuple

import numpy as np

from ..base.arrays import TAU, Array, columns

# The sides that the two arcs turn to. Left is 1.
_SIDES = np.array([(1, 1), (-1, -1), (1, -1), (-1, 1)])


def _turned(x: Array, y: Array, angle: Array, by: Array, radius: Array) -> tuple[Array, ...]:
    """A pose after an arc. The angle `by` and the radius are negative for one to the right."""
    after = angle + by
    return (
        x + radius * (np.sin(after) - np.sin(angle)),
        y - radius * (np.cos(after) - np.cos(angle)),
        after,
    )


class Arcs(NamedTuple):
    """Some such ways, with one radius."""

    # (m, 3) poses, (m, 2) sides, and the (m, 3) lengths of the parts. Infinite where there is none.
    starts: Array
    sides: Array
    parts: Array
    radius: float

    @staticmethod
    def between(starts: Array, ends: Array, radius: float) -> "Arcs":
        """Four for each of (m, 3) pairs of poses, one pair after another."""
        starts, ends = starts.repeat(4, axis=0), ends.repeat(4, axis=0)
        sides = np.tile(_SIDES, (len(starts) // 4, 1))
        first, last = (
            poses[:, :2] + radius * columns(-side * np.sin(poses[:, 2]), side * np.cos(poses[:, 2]))
            for poses, side in zip((starts, ends), sides.T, strict=True)
        )
        (x, y), aside = (last - first).T, radius * (sides[:, 0] - sides[:, 1])
        squares = x * x + y * y - aside * aside
        straight = np.sqrt(squares.clip(0))
        along = np.arctan2(y, x) + np.arctan2(aside, straight)
        along = np.where(x * x + y * y < 1e-12 * radius**2, ends[:, 2], along)
        # A turn that is a hair under none is not a whole one.
        turns = (sides * columns(along - starts[:, 2], ends[:, 2] - along) + 1e-6) % TAU - 1e-6
        parts = columns(radius * turns[:, 0], straight, radius * turns[:, 1]).clip(0)
        parts[squares < -1e-9 * radius**2] = np.inf
        return Arcs(starts, sides, parts, radius)

    @property
    def lengths(self) -> Array:
        return np.asarray(self.parts.sum(1))

    @property
    def turns(self) -> Array:
        """(m,): the radians that each turns by, to either side."""
        return np.asarray((self.parts[:, 0] + self.parts[:, 2]) / self.radius)

    def only(self, which: Array) -> "Arcs":
        return Arcs(self.starts[which], self.sides[which], self.parts[which], self.radius)

    def shortest(self) -> "Arcs":
        """The best of each four."""
        best = self.lengths.reshape(-1, 4).argmin(1)
        return self.only(4 * np.arange(len(best)) + best)

    def poses(self, which: Array, distances: Array) -> Array:
        """The (n, 3) poses at (n,) distances along (n,) of the ways."""
        (first, straight, _), radii = self.parts[which].T, self.sides[which].T * self.radius
        x, y, angle = self.starts[which].T
        x, y, angle = _turned(x, y, angle, np.minimum(distances, first) / radii[0], radii[0])
        ahead, rest = (distances - first).clip(0, straight), (distances - first - straight).clip(0)
        x, y = x + ahead * np.cos(angle), y + ahead * np.sin(angle)
        return columns(*_turned(x, y, angle, rest / radii[1], radii[1]))
