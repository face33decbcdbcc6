"""Random values from integer hashing, so that a seed means the same in every numpy version."""

from typing import Any

import numpy as np

from .arrays import Array


def _scramble(state: Array) -> Array:
    """The SplitMix64 mixing function."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


def hashed(seed: int, index: Any, stream: int = 0) -> Array:
    """(n,) values in [0, 1), one for each whole number in `index`. Streams are independent."""
    salt = _scramble(_scramble(np.array([seed], np.int64).view(np.uint64)) + np.uint64(stream))
    bits = _scramble(np.atleast_1d(index).astype(np.int64).view(np.uint64) ^ salt)
    return (bits >> np.uint64(11)) / float(1 << 53)


def uniform(seed: int, count: int, width: int = 1, stream: int = 0) -> Array:
    """(count, width) values in [0, 1). Raising `count` keeps the earlier rows."""
    return hashed(seed, np.arange(count * width), stream).reshape(count, width)


def shuffled(seed: int, count: int, stream: int = 0) -> Array:
    """The (count,) numbers from 0 to `count` - 1 in a random order."""
    return np.argsort(hashed(seed, np.arange(count), stream), kind="stable")
