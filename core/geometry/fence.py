"""The room that a geofence's shape encloses."""

from functools import cached_property

import numpy as np

from ..base.arrays import Array, lengths, normalized
from ..base.errors import MusterError
from .polygons import within
from .triangles import TriangleGrid, nearest_on

_ENDLESS = 1e4
_ON_GROUND = 1e-3
# Off the ground that a box stands on, and off an edge between faces, where a ray counts twice.
_ABOVE, _ASIDE = 2.3e-3, np.array([1.37e-4, 0.41e-4, 0])
_BATCH = 200_000


def _odd_ones(edges: Array) -> Array:
    """The (e, 2) edges that occur an odd number of times, in either direction."""
    edges, times = np.unique(np.sort(edges, axis=1), axis=0, return_counts=True)
    return np.asarray(edges[(times % 2 == 1) & (edges[:, 0] != edges[:, 1])])


def _welded(points: Array) -> tuple[Array, Array]:
    """The distinct points, and each one's index among them."""
    _, firsts, which = np.unique(
        np.round(points, 4) + 0.0, axis=0, return_index=True, return_inverse=True
    )
    return points[firsts], which.ravel()


def _loops(segments: Array) -> list[Array]:
    """Closed (k, 2) outlines, from (s, 2, 2) segments that may repeat."""
    points, which = _welded(segments.reshape(-1, 2))
    around: dict[int, set[int]] = {}
    for a, b in which.reshape(-1, 2).tolist():
        if a != b:
            around.setdefault(a, set()).add(b)
            around.setdefault(b, set()).add(a)
    if not around or any(len(each) % 2 for each in around.values()):
        raise MusterError("The geofence is open. Use a closed curve, a flat face or a closed mesh")
    loops = []
    for first in around:
        at, loop = first, []
        while around[at]:
            loop.append(at)
            around[at].remove(following := min(around[at]))
            around[following].remove(at)
            at = following
        loops += [points[loop]] if loop else []
    return loops


def _without_straight_corners(loop: Array) -> Array:
    (ax, ay), (bx, by) = (normalized(np.roll(loop, way, axis=0) - loop).T for way in (1, -1))
    return np.asarray(loop[np.abs(ax * by - ay * bx) > 1e-5])


def _section(corners: Array, height: float) -> list[Array]:
    """The outlines in which a level plane cuts (t, 3, 3) triangles."""
    following = np.roll(corners, -1, axis=1)
    cuts = (corners[..., 2] < height) != (following[..., 2] < height)
    a, b = corners[cuts], following[cuts]
    rises = a[:, 2:] < b[:, 2:]
    a, b = np.where(rises, a, b), np.where(rises, b, a)
    points = a + (b - a) * (height - a[:, 2:]) / (b[:, 2:] - a[:, 2:])
    return _loops(points[:, :2].reshape(-1, 2, 2))


def _walls(loops: list[Array]) -> Array:
    """(t, 3, 3) triangles that rise without end from some outlines."""
    starts = np.concatenate(loops)
    ends = np.concatenate([np.roll(loop, -1, axis=0) for loop in loops])
    a, b, c, d = (
        np.pad(points, ((0, 0), (0, 1)), constant_values=height)
        for points, height in zip(
            (starts, ends, ends, starts), _ENDLESS * np.array([-1, -1, 1, 1]), strict=True
        )
    )
    return np.concatenate((np.stack((a, b, c), 1), np.stack((a, c, d), 1)))


class Fence:
    """A closed mesh holds what is inside it. An outline or a flat face holds all above it."""

    def __init__(self, vertices: Array, triangles: Array, edges: Array, key: str) -> None:
        self.key = key
        points, which = _welded(vertices)
        sides = np.stack((triangles, np.roll(triangles, -1, axis=1)), 2).reshape(-1, 2)
        rim = points[_odd_ones(which[sides if len(triangles) else edges])]
        # The ground closes a dome.
        is_closed = len(triangles) and (rim[..., 2] <= _ON_GROUND).all()
        self._outlines: list[Array] | None = None
        if is_closed and points[:, 2].max() > _ON_GROUND and np.ptp(points[:, 2]) > _ON_GROUND:
            corners = vertices[triangles]
        else:
            self._outlines = _loops(rim[..., :2])
            corners = _walls(self._outlines)
        self._corners = corners[corners[..., 2].max(1) > _ON_GROUND]
        self._across = TriangleGrid(np.roll(self._corners, -1, axis=2))
        self.low, self.high = corners.min((0, 1)), corners.max((0, 1))
        self.top = np.inf if self._outlines else float(self.high[2])

    @cached_property
    def outlines(self) -> list[tuple[Array, bool]]:
        """Closed (k, 2) lines around it from above, each with False if it is that of a hole.

        A solid gives its widest level section.
        """
        loops = self._outlines
        if loops is None:
            low = max(self.low[2], 0)
            heights = low + (self.top - low) * np.linspace(0.0013, 0.9987, 17)
            sections = (_section(self._corners, height) for height in heights)
            loops = max(sections, key=lambda each: np.ptp(np.concatenate(each), axis=0).prod())
        depths = (
            sum(within(other, loop[:1])[0] for other in loops if other is not loop)
            for loop in loops
        )
        return [
            (_without_straight_corners(loop), depth % 2 == 0)
            for loop, depth in zip(loops, depths, strict=True)
        ]

    def holds(self, points: Array) -> Array:
        """An (m,) mask of the (m, 3) points that are inside. Those underground count as on it."""
        raised = np.roll(np.maximum(points, (-np.inf, -np.inf, _ABOVE)), -1, axis=1)
        inside = self._across.encloses(raised)
        for aside in (_ASIDE, -_ASIDE):
            inside[~inside] = self._across.encloses(raised[~inside] + aside)
        return inside

    def room(self, points: Array) -> tuple[Array, Array]:
        """The (m,) distances from its walls, negative outside, and the (m, 3) ways inward."""
        parts = np.array_split(points, len(points) * len(self._corners) // _BATCH + 1)
        walls = [nearest_on(self._corners, part) if len(part) else part for part in parts]
        away, sign = points - np.concatenate(walls), np.where(self.holds(points), 1.0, -1.0)
        return lengths(away) * sign, normalized(away) * sign[:, None]
