"""How near points are to a curve, and how deep inside a mesh."""

from functools import cached_property

import numpy as np

from ..base.arrays import Array, dots, lengths, take
from ..base.cache import memoized
from .neighbors import nearest_within
from .splines import Curve
from .triangles import OFF_EDGE, TriangleGrid, areas, halved, nearest_on

_MOST_PIECES, _MOST_PATCHES, _FEW_TRIANGLES = 100_000, 2000, 40


@memoized()
def _pieces(curve: Curve, longest: float) -> tuple[Array, Array, float]:
    """Short pieces of a curve: their (p, 3) starts and ways, and the most that one is long."""
    lines = [np.r_[line.points, line.points[: int(line.closed)]] for line in curve.lines]
    runs = [np.r_[0, np.cumsum(lengths(np.diff(points, axis=0)))] for points in lines]
    longest = max(longest, sum(run[-1] for run in runs) / _MOST_PIECES)
    starts, ways = [], []
    for points, run in zip(lines, runs, strict=True):
        along = np.linspace(0, run[-1], int(run[-1] / longest) + 2)
        # The corners of a line with few points are kept.
        along = np.union1d(along, run) if len(run) < 4 * len(along) else along
        along = np.resize(along, max(len(along), 2))
        even = np.stack([np.interp(along, run, axis) for axis in points.T], axis=1)
        starts.append(even[:-1])
        ways.append(np.diff(even, axis=0))
    return np.concatenate(starts), np.concatenate(ways), longest


def distances_to(curve: Curve, points: Array, reach: float) -> Array:
    """The (n,) distances of (n, 3) points from a curve, or infinity well beyond `reach`."""
    distances = np.full(len(points), np.inf)
    if not curve.lines:
        return distances
    starts, ways, longest = _pieces(curve, reach / 4)
    nearest = nearest_within(points, starts + ways / 2, reach + longest)
    near = np.flatnonzero(nearest >= 0)
    for beside in (-1, 0, 1):
        piece = (nearest[near] + beside) % len(starts)
        way, gap = ways[piece], points[near] - starts[piece]
        share = (dots(gap, way) / np.maximum(dots(way, way), 1e-30)).clip(0, 1)
        distances[near] = np.minimum(distances[near], lengths(gap - way * share[:, None]))
    return distances


class Solid:
    """A closed surface of (t, 3, 3) corners."""

    def __init__(self, corners: Array, fade: float) -> None:
        """Depths count up to `fade`."""
        self._corners, self._grid, self._fade = corners, TriangleGrid(corners), fade

    def depths(self, points: Array) -> Array:
        """(n,) values: 0 outside and at the surface, and rising to 1 at about `fade` within."""
        depths = self._grid.winds_round(points + OFF_EDGE) * 1.0
        if self._fade and len(inside := np.flatnonzero(depths)):
            measure = self._exact if len(self._corners) <= _FEW_TRIANGLES else self._by_patches
            depths[inside] = measure(points[inside]).clip(0, 1)
        return depths

    def _exact(self, points: Array) -> Array:
        batches = np.array_split(points, len(points) // 2000 + 1)
        gaps = [lengths(each - nearest_on(self._corners, each)) for each in batches]
        return np.concatenate(gaps) / self._fade

    @cached_property
    def _patches(self) -> tuple[Array, float]:
        """(p, 3) points on the surface, and the farthest that any of it is from one of them."""
        longest = max(self._fade / 3, float(np.sqrt(areas(self._corners).sum() / _MOST_PATCHES)))
        middles = halved(self._corners, longest).mean(1)
        one_each = np.unique(np.floor(middles / (longest / 2)), axis=0, return_index=True)[1]
        return middles[one_each], longest

    def _by_patches(self, points: Array) -> Array:
        patches, slack = self._patches
        reach = max(self._fade, 1.5 * slack)
        nearest = nearest_within(points, patches, reach)
        shares = (lengths(points - take(patches, nearest)) - slack) / (reach - slack)
        return np.where(nearest < 0, 1, shares)
