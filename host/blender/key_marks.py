"""Checksums by which a bake tells its own keys from those that the user has edited."""

import zlib
from typing import Any

import numpy as np

from ...core.base.arrays import Array


def mark_for(frames: Array, values: Array, interpolation: int) -> int:
    """The mark of an F-curve that is given (k,) values on (k,) frames."""
    rows = np.empty((2, len(frames)), np.float32)
    rows[0], rows[1] = frames, values
    return zlib.crc32(rows.data, interpolation)


def keys_of(curve: Any) -> tuple[Array, Array, int]:
    """An F-curve's (k,) frames and values, and its keys' interpolation, or -1 if they differ."""
    keys = curve.keyframe_points
    points, modes = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
    keys.foreach_get("co", points)
    keys.foreach_get("interpolation", modes)
    is_one = len(keys) and (modes == modes[0]).all() and curve.extrapolation == "CONSTANT"
    return points[::2], points[1::2], int(modes[0]) if is_one else -1


def mark_of(curve: Any) -> int:
    return mark_for(*keys_of(curve))
