"""Triangles as seen from above: which lie over a point, and at what height."""

import numpy as np

from ..base.arrays import Array, dots, expand_runs, lengths, normalized

_BATCH = 50_000
# Shifts a point off the edges that two faces share, where it would count as crossing both.
OFF_EDGE = np.array([3.1e-6, 1.7e-6, 0])


def areas(corners: Array) -> Array:
    """The (t,) areas of (t, 3, 3) triangles."""
    return lengths(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])) / 2


class TriangleGrid:
    """Triangles sorted into a grid in x and y, to find those above or below a point."""

    def __init__(self, corners: Array) -> None:
        """`corners` is (t, 3, 3). Upright triangles are over no point, and are left out."""
        # Single precision would swallow the margins below.
        corners = np.asarray(corners, float)
        sides = corners[:, 1:] - corners[:, :1]
        normals = np.cross(sides[:, 0], sides[:, 1])
        self._index = np.flatnonzero(np.abs(normals[:, 2]) > 1e-12 * lengths(normals))
        corners, sides, normals = corners[self._index], sides[self._index], normals[self._index]
        self.normals = np.zeros((self._index.max(initial=0) + 1, 3))
        self.normals[self._index] = normalized(normals * np.sign(normals[:, 2:]))
        self._facing = np.zeros(len(self.normals))
        self._facing[self._index] = np.sign(normals[:, 2])
        self._origin, self._rise = corners[:, 0].T.copy(), sides[..., 2].T.copy()
        (ux, uy), (vx, vy) = sides[..., :2].transpose(1, 2, 0)
        self._to_shares = np.array([vy, -vx, -uy, ux]) / normals[:, 2]
        self._bin(corners[..., :2].min(1), corners[..., :2].max(1))

    def _bin(self, lows: Array, highs: Array) -> None:
        """List each triangle in every cell that its bounding box touches."""
        self._low = lows.min(0) if len(lows) else np.zeros(2)
        span = np.maximum((highs.max(0) if len(highs) else self._low) - self._low, 1e-9)
        side = min(1024, int(2 * np.sqrt(len(lows))) + 1)
        while True:
            self._side, self._cell = side, span / side * (1 + 1e-9)
            first, last = (
                ((ends - self._low) / self._cell).astype(np.intp) for ends in (lows, highs)
            )
            sizes = last - first + 1
            # Long thin triangles would fill a fine grid many times over.
            if side == 1 or sizes.prod(1).sum() < 4_000_000 + 8 * len(lows):
                break
            side //= 2
        triangle, place = expand_runs(np.zeros(len(lows), np.intp), sizes.prod(1))
        x, y = np.divmod(place, sizes[triangle, 1])
        cells = (first[triangle, 0] + x) * side + first[triangle, 1] + y
        self._members = triangle[np.argsort(cells, kind="stable")]
        self._starts = np.r_[0, np.cumsum(np.bincount(cells, minlength=side * side))]

    def hits(self, points: Array) -> tuple[Array, Array, Array]:
        """Point index, triangle index and z, each (hits,), where verticals meet the triangles."""
        parts = [
            self._hits(points[at : at + _BATCH], at) for at in range(0, max(len(points), 1), _BATCH)
        ]
        point, triangle, height = map(np.concatenate, zip(*parts, strict=True))
        return point, triangle, height

    def _hits(self, points: Array, first: int) -> tuple[Array, Array, Array]:
        x, y = (
            np.clip((points[:, :2] - self._low) / self._cell, 0, self._side - 1).astype(np.intp).T
        )
        cells = x * self._side + y
        starts = self._starts[cells]
        point, member = expand_runs(starts, self._starts[cells + 1] - starts)
        triangle = self._members[member]
        dx, dy = (points[:, axis][point] - self._origin[axis][triangle] for axis in (0, 1))
        a, b, c, d = self._to_shares.take(triangle, axis=1)
        u, v = a * dx + b * dy, c * dx + d * dy
        inside = np.flatnonzero((u >= -1e-9) & (v >= -1e-9) & (u + v <= 1 + 1e-9))
        triangle = triangle[inside]
        height = (
            self._origin[2][triangle]
            + u[inside] * self._rise[0][triangle]
            + v[inside] * self._rise[1][triangle]
        )
        return point[inside] + first, self._index[triangle], height

    def top(self, points: Array, shunned: Array | None = None) -> tuple[Array, Array]:
        """The (n,) index of the highest triangle at each point's x and y or -1, and its z.

        Those in the (t,) mask `shunned` count only where there is no other.
        """
        point, triangle, height = self.hits(points)
        order = np.lexsort((height,) if shunned is None else (height, ~shunned[triangle]))
        found, heights = np.full(len(points), -1), np.zeros(len(points))
        found[point[order]], heights[point[order]] = triangle[order], height[order]
        return found, heights

    def winds_round(self, points: Array) -> Array:
        """As `encloses`, but also where parts of the surface overlap, if all face one way."""
        point, triangle, height = self.hits(points)
        signs, count = self._facing[triangle], len(points)
        above = np.bincount(point, signs * (height > points[point, 2]), count)
        # Where the faces' sides do not add up, some are flipped, and only crossings can count.
        adds_up = np.bincount(point, signs, count) == 0
        return np.where(adds_up, above != 0, self.encloses(points))

    def encloses(self, points: Array) -> Array:
        """An (n,) mask of the (n, 3) points inside the surface, found by counting crossings."""
        point, _, height = self.hits(points)
        above = np.bincount(point, height > points[point, 2], len(points))
        return (above % 2 == 1) & (np.bincount(point, minlength=len(points)) % 2 == 0)


def halved(corners: Array, longest: float) -> Array:
    """(t, 3, 3) triangles, cut until no side is longer than a length, seen from above."""

    done = []
    while len(corners) and len(corners) < 200_000:
        sides = lengths((np.roll(corners, -1, axis=1) - corners)[..., :2])
        long = sides.max(1) > longest
        done.append(corners[~long])
        a, b, c = (
            corners[long][np.arange(long.sum()), (sides[long].argmax(1) + k) % 3] for k in range(3)
        )
        middle = (a + b) / 2
        corners = np.concatenate(
            (np.stack((a, middle, c), axis=1), np.stack((middle, b, c), axis=1))
        )
    return np.concatenate([*done, corners])


def nearest_on(corners: Array, points: Array) -> Array:
    """(m, 3): the point of any of the (t, 3, 3) triangles that is nearest to each."""
    sides = np.roll(corners, -1, axis=1) - corners
    normals = normalized(np.cross(sides[:, 0], sides[:, 1]))
    gaps = points[:, None, None] - corners
    along = (dots(gaps, sides) / np.maximum(dots(sides, sides), 1e-30)).clip(0, 1)
    is_over = dots(gaps, np.cross(normals[:, None], sides)).min(2)[..., None, None] > 0
    to_plane = (normals * dots(gaps[:, :, 0], normals)[..., None])[:, :, None]
    gaps = np.where(is_over, to_plane, gaps - sides * along[..., None]).reshape(len(points), -1, 3)
    return np.asarray(points - gaps[np.arange(len(points)), dots(gaps, gaps).argmin(1)])
