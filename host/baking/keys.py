"""Write many keys at once."""

from typing import Any

import numpy as np

from ...core.arrays import Array

CONSTANT, LINEAR = 0, 1
# Less change than this is rounding.
_STILL = 1e-7


def changing(values: Array) -> Array:
    """For (frames, ...) values, which of them ever change."""
    return np.ptp(values, axis=0) > _STILL


def write_curve(
    curves: Any, path: str, index: int, frames: Array, values: Array, interpolation: int = LINEAR
) -> None:
    points = np.empty((len(frames), 2), np.float32)
    points[:, 0], points[:, 1] = frames, values
    curve = curves.new(path, index=index)
    keys = curve.keyframe_points
    keys.add(len(frames))
    keys.foreach_set("co", points.ravel())
    keys.foreach_set("interpolation", np.full(len(frames), interpolation, np.int32))
    curve.update()
