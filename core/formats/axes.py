"""Blender's axes as game engines have them."""

import numpy as np

from ..base.arrays import Array


def y_up(vectors: Array) -> Array:
    """(..., 3) places or directions. Forward becomes +Z."""
    return np.asarray(vectors[..., [0, 2, 1]] * np.array((1, 1, -1), vectors.dtype))


def y_up_sizes(scales: Array) -> Array:
    return scales[..., [0, 2, 1]]


def xyzw(rotations: Array, is_y_up: bool = True) -> Array:
    """(..., 4) quaternions with their w last."""
    axes = y_up(rotations[..., 1:]) if is_y_up else rotations[..., 1:]
    return np.concatenate((axes, rotations[..., :1]), axis=-1)
