"""One level of a ground, and what on it cannot be walked: steep slopes, ledges and low decks."""

import math
from functools import cached_property

import numpy as np

from ..base.arrays import Array, lengths, lerp, normalized, places_in_runs
from ..base.digest import digest
from ..geometry.components import free_edges
from ..geometry.triangles import OFF_EDGE, halved
from ..model.sources import MeshShape
from .ground import Ground

# In heights of a unit: a slope is measured from so far behind to so far ahead, which lets it take
# stairs and curbs. Edges are judged in lengths of the second.
_FOOTING, _PIECE = 0.11, 0.3
_MOST_PIECES, _FINER = 200_000, 32


class Level:
    """A mesh without the triangles in the (t,) mask `overhead`. Its `normals` point outward."""

    def __init__(
        self,
        mesh: MeshShape,
        welded: Array,
        normals: Array,
        overhead: Array,
        height: float,
        max_slope: float,
    ) -> None:
        self._mesh, self._welded, self._normals = mesh, welded, normals
        self._height, self._max_slope = height, max_slope
        self._is_surface = (normals[:, 2] > 1e-3) & ~overhead
        self.ground = Ground(mesh, ~self._is_surface if overhead.any() else None)
        self.key = digest(mesh.key, np.flatnonzero(overhead), height, max_slope)

    def _is_too_steep(self, points: Array, ways: Array) -> Array:
        """An (n,) mask of the (n, 3) points where the ground is, along (n, 3) level ways."""
        reach = _FOOTING * self._height
        ahead, behind = (self.ground.heights(points + ways * r, 0.0) for r in (reach, -reach))
        return np.asarray(
            np.abs(ahead - behind) > 2 * reach * math.tan(min(self._max_slope, 1.5707))
        )

    @cached_property
    def _steep(self) -> Array:
        """(t + 1,): the slopes that are too steep. The last stands for no triangle."""
        steep = self._is_surface & (self._normals[:, 2] < math.cos(self._max_slope) - 1e-6)
        middles = self._mesh.vertices[self._mesh.triangles[steep]].mean(1)
        downhill = normalized(self._normals[steep] * (1, 1, 0))
        is_hidden = self.ground.under(middles)[1] > middles[:, 2] + 1e-4
        steep[steep] = is_hidden | self._is_too_steep(middles, downhill)
        return np.r_[steep, False]

    def is_steep(self, points: Array) -> Array:
        """An (n,) mask of the points that are on too steep a slope."""
        if not self._steep.any():
            return np.zeros(len(points), bool)
        return np.asarray(self._steep[self.ground.under(points[:, :2] + OFF_EDGE[:2])[0]])

    @cached_property
    def solids(self) -> MeshShape:
        """The faces that are not stood on. They are in the way as any obstacle is."""
        rest = self._mesh.triangles[~self._is_surface]
        return MeshShape(self._mesh.vertices, rest, np.empty((0, 2), int))

    def _outline(self, faces: Array) -> tuple[Array, Array]:
        """The (s, 2, 3) short pieces of the rim of some faces, and the (s, 3) ways out of them."""
        triangle, corner = free_edges(self._welded[faces])
        corners = self._mesh.vertices[self._mesh.triangles[faces][triangle]]
        return self._in_pieces(corners, corner)

    def _in_pieces(self, corners: Array, corner: Array) -> tuple[Array, Array]:
        start, end, third = (corners[np.arange(len(corner)), (corner + at) % 3] for at in range(3))
        out = normalized(np.cross(end - start, (0, 0, 1)))
        out *= np.where((out * (third - start)).sum(1) > 0, -1, 1)[:, None]
        sizes = lengths((end - start)[:, :2])
        counts = np.ceil(sizes / max(_PIECE * self._height, sizes.sum() / _MOST_PIECES)).astype(
            np.intp
        )
        edge, place = places_in_runs(counts)
        shares = (place[:, None] + (0, 1)) / counts[edge, None]
        return start[edge, None] + (end - start)[edge, None] * shares[..., None], out[edge]

    def _is_ledge(self, points: Array, out: Array) -> Array:
        """An (s,) mask of the (s, 3) points on the rim of a surface that have a drop or a rise."""
        inside = self.ground.under(points - 1e-4 * out)[1]
        is_seen = np.abs(inside - points[:, 2]) < 0.02 * self._height
        is_seen &= self.ground.under(points + _FOOTING * self._height * out)[0] >= 0
        is_seen[is_seen] = self._is_too_steep(points[is_seen], out[is_seen])
        return np.asarray(is_seen)

    def _ledges(self) -> Array:
        """(s, 2, 3): where a surface ends, and the ground goes on much higher or lower."""
        pieces, out = self._outline(self._is_surface)
        first, middle, last = (
            self._is_ledge(lerp(pieces[:, 0], pieces[:, 1], share), out)
            for share in (0.02, 0.5, 0.98)
        )
        # One that ends within a piece, as beside a bridge, is followed more closely.
        ends = ~middle & (first | last)
        shares = (np.arange(_FINER)[:, None] + (0, 1)) / _FINER
        start, way = pieces[ends, 0], pieces[ends, 1] - pieces[ends, 0]
        fine = (start[:, None, None] + way[:, None, None] * shares[..., None]).reshape(-1, 2, 3)
        is_ledge = self._is_ledge(fine.mean(1), out[ends].repeat(_FINER, axis=0))
        return np.concatenate((pieces[middle], fine[is_ledge]))

    def _slope_rims(self) -> Array:
        """(s, 2, 3): the outline of the steep slopes, also where they sink into other ground."""
        steep = self._steep[:-1]
        pieces, out = self._outline(steep)
        middles = pieces.mean(1)
        rims = pieces[self.is_steep(middles - 1e-3 * out) & ~self.is_steep(middles + 1e-3 * out)]

        def is_seen(corners: Array) -> Array:
            spots = (0.98 * corners + 0.02 * corners.mean(1, keepdims=True)).reshape(-1, 3)
            return np.asarray(self.is_steep(spots).reshape(-1, 3))

        corners = self._mesh.vertices[self._mesh.triangles[steep]]
        corners = halved(corners[~is_seen(corners).all(1)], _PIECE * self._height)
        seen = is_seen(corners)
        crosses = seen != np.roll(seen, -1, axis=1)
        cuts = ((corners + np.roll(corners, -1, axis=1)) / 2)[crosses].reshape(-1, 2, 3)
        return np.concatenate((rims, cuts))

    @cached_property
    def cliffs(self) -> Array:
        """(s, 2, 2) segments that nobody crosses."""
        return np.concatenate((self._ledges(), self._slope_rims()))[..., :2]

    @property
    def is_open(self) -> bool:
        """Whether nothing on it can be in the way."""
        return not len(self.cliffs) and not len(self.solids.triangles)
