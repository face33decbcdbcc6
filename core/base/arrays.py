"""Array types, and helpers for rows of vectors.

Per-frame arrays are shaped (n, k) but stored column by column, where numpy is several times faster
on them. An array with one row stands for the same value on every unit.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

TAU = 2 * np.pi
GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
AXES = {"x": 0, "y": 1, "z": 2}
FORWARD = np.array([[0.0, -1.0, 0.0]])
UP = np.array([[0.0, 0.0, 1.0]])


def columns(*parts: Any) -> Array:
    """An (n, k) array from k columns, each an (n,) array or a number."""
    stacked = np.empty((len(parts), np.broadcast(*parts, np.empty(1)).size))
    for row, part in zip(stacked, parts, strict=True):
        row[:] = part
    return stacked.T


def take(rows: Array, index: Array) -> Array:
    """`rows[index]`, stored column by column. A single shared row stays single."""
    return rows if len(rows) == 1 else np.take(rows.T, index, axis=-1).T


def spread(rows: Array, count: int) -> Array:
    """A read-only (count, ...) view of `rows`, which may be a single shared row."""
    return np.broadcast_to(rows, (count, *rows.shape[1:]))


def dots(a: Array, b: Array) -> Array:
    """The (...) dot products of two (..., k) arrays, row by row."""
    total = a[..., 0] * b[..., 0]
    for axis in range(1, a.shape[-1]):
        total += a[..., axis] * b[..., axis]
    return total


def lengths(vectors: Array) -> Array:
    """The (...) lengths of (..., k) vectors."""
    return np.sqrt(dots(vectors, vectors))


def normalized(vectors: Array) -> Array:
    """The (..., k) vectors scaled to length 1. Zero stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-30)[..., None]


def limited(vectors: Array, most: Array | float) -> Array:
    """The (n, axes) vectors, shortened to a length of `most` where they are longer."""
    return (vectors.T * (most / np.maximum(lengths(vectors), np.maximum(most, 1e-30)))).T


def cross(a: Array, b: Array) -> Array:
    """The (n, 3) cross products of two arrays of vectors, row by row."""
    (ax, ay, az), (bx, by, bz) = a.T, b.T
    return columns(ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx)


def lerp(a: Array, b: Array, share: Any) -> Array:
    """The linear blend from `a` to `b`, by one share or by (n,) shares, one for each row."""
    if a is b:
        return a
    if isinstance(share, np.ndarray) and a.ndim == 2:
        # Transposed, so that the result is column-major even from two shared rows.
        return (a.T + (b.T - a.T) * share).T
    return a + (b - a) * share


def clamped(t: Any) -> Any:
    """`t` limited to 0 to 1. One number skips numpy, which would take ten times as long."""
    return np.clip(t, 0.0, 1.0) if isinstance(t, np.ndarray) else min(max(t, 0.0), 1.0)


def smoothstep(t: Any) -> Any:
    """An S-curve of a number or array: 0 up to `t` = 0, 1 from `t` = 1, and flat at both."""
    t = clamped(t)
    return t * t * (3 - 2 * t)


def sine(turns: Array) -> Array:
    """sin(2 pi turns), good to 1e-6. numpy vectorizes only the single-precision sine."""
    return np.sin(((turns - np.rint(turns)) * TAU).astype(np.float32))


def expand_runs(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Two (sum of sizes,) arrays for the ranges `start .. start + size`: range number, value."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) + (starts - (np.cumsum(sizes) - sizes))[run]


def inverse(permutation: Array) -> Array:
    """The (n,) permutation that undoes `permutation`."""
    result = np.empty(len(permutation), np.intp)
    result[permutation] = np.arange(len(permutation))
    return result


def apportion(total: int, weights: Array) -> Array:
    """(k,) whole numbers in proportion to the (k,) weights, that add up to `total`."""
    exact = total * weights / weights.sum()
    counts = np.floor(exact + 1e-9).astype(np.int64)
    neediest = np.argsort(np.round(counts - exact, 9), kind="stable")
    counts[neediest[: total - counts.sum()]] += 1
    return counts


def places_in_runs(sizes: Array) -> tuple[Array, Array]:
    """Two (sum of sizes,) arrays for runs laid end to end: each element's run and place in it."""
    run = np.repeat(np.arange(len(sizes)), sizes)
    return run, np.arange(len(run)) - (np.cumsum(sizes) - sizes)[run]
