"""Pack long runs of steps without loss. Smooth motion differs little from its own continuation."""

import zlib
from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array
from ..base.blocks import each

_SMALLEST = 1 << 16
_MARK = "~"
# How often the steps are differenced: enough for a steady acceleration.
_ORDER = 3


def _deflated(rows: Array) -> Array:
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return np.frombuffer(packer.compress(rows.tobytes()) + packer.flush(), np.uint8)


def _planes(rows: Array) -> list[Array]:
    """The bytes of (steps, ...) values, in planes that each have runs of like ones."""
    if rows.dtype == bool:
        return [np.packbits(rows.T)]
    codes = np.ascontiguousarray(rows.reshape(len(rows), -1).T).view(np.int32).copy()
    for _ in range(_ORDER):
        codes[:, 1:] = np.diff(codes)
    # Small numbers of either sign get zeros for their high bytes.
    codes = (codes << 1) ^ (codes >> 31)
    return list(codes.astype("<i4", copy=False).view(np.uint8).reshape(-1, 4).T)


def _from_planes(planes: list[Array], shape: tuple[int, ...]) -> Array:
    if len(planes) == 1:
        return np.unpackbits(planes[0])[: np.prod(shape)].reshape(shape[::-1]).T.astype(bool, "C")
    codes = np.stack(planes, axis=1).view("<u4").reshape(-1, shape[0])
    codes = (codes >> 1).view(np.int32) ^ -(codes & 1).view(np.int32)
    for _ in range(_ORDER):
        np.cumsum(codes, axis=1, dtype=np.int32, out=codes)
    return np.ascontiguousarray(codes.T).view(np.float32).reshape(shape)


def packed(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays, with each large one of single floats or of flags as several small ones."""
    result = {}
    for name, rows in arrays.items():
        if rows.size < _SMALLEST or rows.dtype not in (np.float32, bool):
            result[name] = rows
            continue
        result[name + _MARK] = np.array(rows.shape, np.int64)
        for at, plane in enumerate(each(_deflated, _planes(rows))):
            result[f"{name}{_MARK}{at}"] = plane
    return result


def unpacked(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays that `packed` was given."""
    result = {name: rows for name, rows in arrays.items() if _MARK not in name}
    for name in (name for name in arrays if name.endswith(_MARK)):
        parts = (arrays[f"{name}{at}"] for at in range(4) if f"{name}{at}" in arrays)
        planes = [np.frombuffer(zlib.decompress(part.tobytes()), np.uint8) for part in parts]
        result[name.removesuffix(_MARK)] = _from_planes(planes, tuple(arrays[name].tolist()))
    return result
