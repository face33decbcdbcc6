"""A terrain to stand on."""

import numpy as np

from ..base.arrays import Array, columns, lengths, lerp, normalized, places_in_runs
from ..base.cache import memoized
from ..base.digest import digest
from ..geometry.triangles import TriangleGrid
from ..model.sources import MeshShape
from .walls import Walls


@memoized()
def _binned(mesh: MeshShape) -> tuple[TriangleGrid, Array, Array]:
    """The triangles in a grid, and the lowest and highest (2,) corner of their extent."""
    corners = mesh.vertices[mesh.triangles]
    flat = corners[..., :2].reshape(-1, 2) if len(corners) else np.zeros((1, 2))
    return TriangleGrid(corners), flat.min(0), flat.max(0)


@memoized()
def _rim(mesh: MeshShape) -> Walls | None:
    """The outline of the faces that look up, or of all where the mesh is inside out."""
    rise = mesh.face_normals(mesh.triangles)[:, 2]
    faces = mesh.triangles[rise > 1e-6 if (rise > 1e-6).any() else rise < -1e-6]
    edges = np.sort(np.stack((faces, np.roll(faces, 1, axis=1)), axis=2).reshape(-1, 2))
    edges, uses = np.unique(edges, axis=0, return_counts=True)
    return Walls(mesh.vertices[edges[uses == 1], :2], 1.0) if (uses == 1).any() else None


class Ground:
    """A mesh in the world, as heights over the XY plane."""

    def __init__(self, mesh: MeshShape, overhead: Array | None = None) -> None:
        """Nobody stands on the triangles in the (t,) mask `overhead`, if there are others."""
        self._mesh, self._overhead = mesh, overhead
        self.grid, self.low, self.high = _binned(mesh)

    @property
    def key(self) -> str:
        return digest(self._mesh.key, self._overhead)

    def under(self, points: Array) -> tuple[Array, Array]:
        """The (n,) triangle that is stood on at each point or -1, and its height."""
        return self.grid.top(points, self._overhead)

    def heights(self, points: Array, otherwise: Array | float) -> Array:
        """(n,) heights of the highest surface at points' x and y, and off the terrain of its edge.

        `otherwise` is for a mesh with no surface to stand on.
        """
        places = np.clip(points[:, :2], self.low, self.high)
        triangle, heights = self.under(places)
        off = np.flatnonzero(triangle < 0)
        if len(off) and (rim := _rim(self._mesh)):
            edge = rim.nearest_anywhere(places[off])
            triangle[off], heights[off] = self.under(edge)
        return np.where(triangle < 0, otherwise, heights)

    def edge_points(self, step: float) -> Array:
        """(p, 3) points on the edges of its steep faces, at most a step apart on the level."""
        corners = self._mesh.vertices[self._mesh.triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        is_steep = np.abs(normals[:, 2]) < lengths(normals[:, :2])
        corners = corners[is_steep if self._overhead is None else is_steep & ~self._overhead]
        starts, ends = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
        counts = np.ceil(lengths((ends - starts)[:, :2]) / step).astype(np.intp) + 1
        edge, place = places_in_runs(counts)
        return lerp(starts[edge], ends[edge], place / np.maximum(counts[edge] - 1, 1))

    def normals(self, points: Array, reach: float) -> Array:
        """(n, 3) normals of the slope within `reach`, which do not jump from face to face."""
        here = self.heights(points, points[:, 2])
        falls = [
            self.heights(points - step, here) - self.heights(points + step, here)
            for step in np.eye(3)[:2] * reach
        ]
        return normalized(columns(*falls, 2 * reach))
