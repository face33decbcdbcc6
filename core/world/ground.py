"""A terrain to stand on."""

import numpy as np

from ..arrays import Array, columns, normalized
from ..art import MeshShape
from ..cache import SHAPES
from ..geometry.triangles import TriangleGrid


class Ground:
    def __init__(self, mesh: MeshShape) -> None:
        self._grid = SHAPES.get(
            ("ground", mesh.key), lambda: TriangleGrid(mesh.vertices[mesh.triangles])
        )

    def heights(self, points: Array, otherwise: Array | float) -> Array:
        """The highest surface at each point's x and y. Off the terrain, `otherwise`."""
        triangle, heights = self._grid.top(points)
        return np.where(triangle < 0, otherwise, heights)

    def normals(self, points: Array, reach: float) -> Array:
        """The slope over `reach` around each point, which does not jump from face to face."""
        here = self.heights(points, points[:, 2])
        falls = [
            self.heights(points - step, here) - self.heights(points + step, here)
            for step in np.eye(3)[:2] * reach
        ]
        return normalized(columns(*falls, 2 * reach))
