"""A terrain to stand on."""

import numpy as np

from ..base.arrays import Array, columns, normalized
from ..base.cache import SHAPES
from ..geometry.triangles import TriangleGrid
from ..model.sources import MeshShape
from .walls import Walls


class Ground:
    def __init__(self, mesh: MeshShape) -> None:
        self._mesh = mesh
        self._grid, self._low, self._high = SHAPES.get(("ground", mesh.key), self._binned)

    def _binned(self) -> tuple[TriangleGrid, Array, Array]:
        corners = self._mesh.vertices[self._mesh.triangles]
        flat = corners[..., :2].reshape(-1, 2) if len(corners) else np.zeros((1, 2))
        return TriangleGrid(corners), flat.min(0), flat.max(0)

    def _rim(self) -> Walls | None:
        """The outline of the faces that look up, or of all where the mesh is inside out."""
        mesh = self._mesh
        rise = mesh.face_normals(mesh.triangles)[:, 2]
        faces = mesh.triangles[rise > 1e-6 if (rise > 1e-6).any() else rise < -1e-6]
        edges = np.sort(np.stack((faces, np.roll(faces, 1, axis=1)), axis=2).reshape(-1, 2))
        edges, uses = np.unique(edges, axis=0, return_counts=True)
        return Walls(mesh.vertices[edges[uses == 1], :2], 1.0) if (uses == 1).any() else None

    def heights(self, points: Array, otherwise: Array | float) -> Array:
        """The highest surface at each point's x and y, and off the terrain that of its edge.

        `otherwise` is for a mesh with no surface to stand on.
        """
        places = np.clip(points[:, :2], self._low, self._high)
        triangle, heights = self._grid.top(places)
        off = np.flatnonzero(triangle < 0)
        if len(off) and (rim := SHAPES.get(("rim", self._mesh.key), self._rim)):
            edge = rim.nearest_anywhere(places[off])
            triangle[off], heights[off] = self._grid.top(edge)
        return np.where(triangle < 0, otherwise, heights)

    def normals(self, points: Array, reach: float) -> Array:
        """The slope over `reach` around each point, which does not jump from face to face."""
        here = self.heights(points, points[:, 2])
        falls = [
            self.heights(points - step, here) - self.heights(points + step, here)
            for step in np.eye(3)[:2] * reach
        ]
        return normalized(columns(*falls, 2 * reach))
