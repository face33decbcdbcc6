"""A show as the rows of a file, and the names that its units have there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array

MAX_SAMPLES = 5_000_000
# In seconds: rounding hides the acceleration between rows that are nearer than this.
LEAST_STRIDE = 0.2


class Rows(NamedTuple):
    """(t,) whole milliseconds as seconds, (t, 3, n) places in metres, and (t, n, 3) byte colors."""

    seconds: Array
    positions: Array
    colors: Array
    # The decimals of the places.
    digits: int


def within_white(colors: Array) -> Array:
    """(..., 3) colors from 0 to 1. A brighter one is dimmed as a whole, which keeps its hue."""
    rgb = np.maximum(colors[..., :3], 0)
    # Many times as fast as a maximum along so short an axis.
    brightest = np.maximum(np.maximum(rgb[..., 0], rgb[..., 1]), np.maximum(rgb[..., 2], 1))
    return np.asarray(rgb / brightest[..., None])


def as_bytes(colors: Array) -> Array:
    """(..., 3) linear red, green and blue from 0 to 255."""
    return np.rint(within_white(colors) * 255).astype(np.uint8)


def numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that repeats an earlier one, even ignoring case."""
    taken: set[str] = set()
    result: list[str] = []
    for name in names:
        unique, copy = name, 1
        while unique.casefold() in taken:
            copy = max(copy, len(result)) + 1 if copy > 9 else copy + 1
            unique = f"{name} ({copy})"
        taken.add(unique.casefold())
        result.append(unique)
    return result
