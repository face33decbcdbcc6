"""An object's or the anchor's place in the world."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.blocks import blocks_of, each
from . import quaternions

UNSCALED = np.ones((1, 3))


def decompose(matrices: Array) -> tuple[Array, Array, Array]:
    """(n, 3) positions, (n, 4) rotations and (n, 3) scales of (n, 4, 4) matrices.

    A mirror is a negative scale.
    """
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]
    axes = linear / np.where(scales == 0, 1, scales)[:, None]
    return matrices[:, :3, 3], quaternions.from_matrices(axes), scales


@dataclass(frozen=True)
class Transform:
    """A (4, 4) matrix from an object's or the anchor's own space to the world."""

    matrix: Array

    @staticmethod
    def of(position: Sequence[float], rotation: Sequence[float]) -> "Transform":
        """The unscaled transform with this position and wxyz rotation."""
        (a, b, c), (x, y, z) = quaternions.matrix_rows(*rotation), position
        transform = Transform(np.array((*a, x, *b, y, *c, z, 0.0, 0.0, 0.0, 1.0)).reshape(4, 4))
        vars(transform)["_parts"] = (np.array([rotation]), UNSCALED)
        return transform

    @cached_property
    def _parts(self) -> tuple[Array, Array]:
        _, rotation, scale = decompose(self.matrix[None])
        return rotation, scale

    @property
    def position(self) -> Array:
        """The (3,) translation."""
        return self.matrix[:3, 3]

    @property
    def rotation(self) -> Array:
        """The (1, 4) quaternion, wxyz."""
        return self._parts[0]

    @property
    def scale(self) -> Array:
        """The (1, 3) scale along its own axes."""
        return self._parts[1]

    @cached_property
    def inverted(self) -> "Transform":
        # The pseudo-inverse, because users key scales to zero.
        matrix = np.eye(4)
        matrix[:3, :3] = np.linalg.pinv(self.matrix[:3, :3])
        matrix[:3, 3] = -matrix[:3, :3] @ self.position
        return Transform(matrix)

    def apply(self, points: Array) -> Array:
        """The (n, 3) points, taken from the transform's own space to the world."""
        moved = np.empty((3, len(points)))

        def move(part: slice) -> None:
            np.matmul(self.matrix[:3, :3], points[part].T, out=moved[:, part])
            moved[:, part] += self.matrix[:3, 3:]

        each(move, blocks_of(len(points)))
        return moved.T
