"""Rows of unit quaternions, wxyz. A single row stands for every unit."""

from typing import Any

import numpy as np

from ..base.arrays import Array, columns, cross, dots, lengths, lerp, normalized, sine, smoothstep

IDENTITY = np.array([[1.0, 0.0, 0.0, 0.0]])
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


def multiply(a: Array, b: Array) -> Array:
    """The (n, 4) rotations that apply `b`, then `a`."""
    if a is IDENTITY or b is IDENTITY:
        return b if a is IDENTITY else a
    if len(a) == 1:
        w, x, y, z = a[0].tolist()
        product = np.array([[w, -x, -y, -z], [x, w, -z, y], [y, z, w, -x], [z, -y, x, w]])
        return (product @ b.T).T
    (aw, ax, ay, az), (bw, bx, by, bz) = a.T, b.T
    return columns(
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def conjugate(rotations: Array) -> Array:
    """The (n, 4) inverse rotations."""
    return rotations * _CONJUGATE


def matrix_rows(w: float, x: float, y: float, z: float) -> tuple[tuple[float, float, float], ...]:
    """The three rows of one quaternion's rotation matrix, in plain floats."""
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    )


def to_matrix(rotation: Array) -> Array:
    """The (3, 3) matrix of a single rotation."""
    return np.array(matrix_rows(*rotation.reshape(4).tolist()))


def rotate(rotations: Array, vectors: Array) -> Array:
    """The (n, 3) vectors, each turned by its row of the (n, 4) rotations."""
    if rotations is IDENTITY:
        return vectors
    if len(rotations) == 1:
        return (to_matrix(rotations) @ vectors.T).T
    twice = 2 * cross(rotations[:, 1:], vectors)
    return vectors + rotations[:, :1] * twice + cross(rotations[:, 1:], twice)


def unrotate(rotations: Array, vectors: Array) -> Array:
    """The (n, 3) vectors as seen from within the (n, 4) rotations."""
    (w, x, y, z), (a, b, c) = rotations.T, vectors.T
    tx, ty, tz = 2 * (z * b - y * c), 2 * (x * c - z * a), 2 * (y * a - x * b)
    return columns(
        a + w * tx + (z * ty - y * tz),
        b + w * ty + (x * tz - z * tx),
        c + w * tz + (y * tx - x * ty),
    )


def then_about(rotations: Array, axis: int, angles: Array) -> Array:
    """`multiply(rotations, about(axis, angles))` for (n,) angles, in half the time."""
    turn = about(axis, angles)
    cos, sin, own = turn[:, 0], turn[:, axis + 1], rotations.T
    first, second, third = (1 + (axis + step) % 3 for step in range(3))
    result = np.multiply(own, cos, order="C")
    result[0] -= own[first] * sin
    result[first] += own[0] * sin
    result[second] += own[third] * sin
    result[third] -= own[second] * sin
    return np.asarray(result.T)


def about(axis: int, angles: Any) -> Array:
    """(n, 4) rotations by `angles` radians about axis 0, 1 or 2 (X, Y or Z)."""
    half = np.atleast_1d(angles) / 2
    result = np.zeros((4, len(half)))
    if len(half) == 1:
        result[0], result[axis + 1] = np.cos(half), np.sin(half)
    else:
        turns = half / (2 * np.pi)
        result[0], result[axis + 1] = sine(turns + 0.25), sine(turns)
    return result.T


def from_euler(angles: Any) -> Array:
    """(n, 4) rotations from (3,) or (n, 3) XYZ Euler angles in radians. `IDENTITY` if all 0."""
    x, y, z = np.atleast_2d(angles).T
    if not (x.any() or y.any() or z.any()):
        return IDENTITY
    return multiply(about(2, z), multiply(about(1, y), about(0, x)))


def from_matrices(matrices: Array) -> Array:
    """(n, 4) rotations from (n, 3, 3) rotation matrices."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrices.transpose(1, 2, 0)
    # Each row is the quaternion times one of its components. The largest is the best conditioned.
    multiples = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    )
    best = multiples.diagonal().argmax(1)
    return normalized(multiples[best, :, np.arange(len(best))])


def looking(directions: Array) -> Array:
    """(n, 4) upright rotations that point forward (-Y) along (n, 3) directions. 0 is no turn."""
    x, y, z = directions.T
    level = np.hypot(x, y)
    yaw = np.where(level > 1e-9, np.arctan2(x, -y), 0.0)
    pitch = np.where(np.abs(z) > 1e-9, np.arctan2(z, level), 0.0)
    return normalized(multiply(about(2, yaw), about(0, -pitch)))


def between(starts: Array, ends: Array) -> Array:
    """(n, 4) least turns between two sets of (n, 3) unit vectors. Reversals turn about up."""
    turns = columns(1 + dots(starts, ends), *cross(starts, ends).T)
    reversed_ = turns[:, 0] < 1e-12
    if reversed_.any():
        start = np.broadcast_to(starts, (len(turns), 3))[reversed_]
        upright = np.where(np.abs(start[:, 2:]) < 0.99, [0.0, 0.0, 1.0], [1.0, 0.0, 0.0])
        turns[reversed_, 1:] = upright - start * dots(start, upright)[:, None]
    return normalized(turns)


def nearest_sign(rotations: Array, reference: Array) -> Array:
    """The same (n, 4) rotations, signed so that a blend from `reference` turns the short way."""
    return (rotations.T * np.where(dots(rotations, reference) < 0, -1.0, 1.0)).T


def blend(a: Array, b: Array, share: Any) -> Array:
    """(n, 4) rotations a `share` of the way from `a` to `b`, turning the short way."""
    return a if a is b else normalized(lerp(a, nearest_sign(b, a), share))


def blend_directions(a: Array, b: Array, share: Array) -> Array:
    """(n, 4) rotations from `a` to `b` by (n,) shares, turning as their forward vectors blend.

    While `b` goes round and round, `blend` flips at every half turn. This turns fast only near one
    share, as any blend must, which is put where round numbers do not land.
    """
    share = smoothstep(share**0.8)
    nearer_b = share > 0.5
    start, end = (np.where(nearer_b[:, None], x, y) for x, y in ((b, a), (a, b)))
    share = np.minimum(share, 1 - share)
    turn = multiply(end, conjugate(start))
    w = turn[:, 0]
    cosine, sines = 1 - 2 * share * (1 - w * w), turn[:, 1:].T * (2 * share * w)
    half = columns(np.hypot(cosine, lengths(sines.T)) + cosine + 1e-12, *sines)
    return multiply(normalized(half), start)


def angles_between(a: Array, b: Array) -> Array:
    """The (n,) angles between two sets of rotations, in radians from 0 to pi."""
    return 2 * np.arccos(np.minimum(np.abs(dots(a, b)), 1.0))


def continuous(rotations: Array, in_place: bool = False) -> Array:
    """The same (frames, ..., 4) rotations, signed so that each step turns the short way."""
    flips = np.logical_xor.accumulate(dots(rotations[1:], rotations[:-1]) < 0)
    signed = rotations if in_place else rotations.copy()
    np.negative(signed[1:], out=signed[1:], where=flips[..., None])
    return signed


def accumulate(steps: Array) -> Array:
    """(n, 4) running products: row i is steps 0 to i, applied in turn."""
    total = steps.copy()
    reach = 1
    while reach < len(total):
        total[reach:] = multiply(total[reach:], total[:-reach])
        reach *= 2
    return normalized(total)
