"""Which things hang together."""

import numpy as np

from ..base.arrays import Array


def components(count: int, first: Array, second: Array) -> Array:
    """(count,) component numbers from 0, equal for nodes that edges `first`-`second` connect."""
    root = np.arange(count)
    while len(first):
        low, high = np.minimum(root[first], root[second]), np.maximum(root[first], root[second])
        apart = low != high
        first, second = first[apart], second[apart]
        root[high[apart]] = low[apart]
        while not np.array_equal(root, higher := root[root]):
            root = higher
    return np.unique(root, return_inverse=True)[1]
