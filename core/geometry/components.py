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


def welded(vertices: Array, triangles: Array) -> Array:
    """(t, 3) triangles with one number for each place. Other programs often split faces apart."""
    return np.asarray(np.unique(vertices, axis=0, return_inverse=True)[1].ravel()[triangles])


def pieces_of(triangles: Array) -> Array:
    """(t,) numbers from 0, equal for (t, 3) triangles that hang together."""
    found = components(
        triangles.max(initial=0) + 1, triangles[:, :2].ravel(), triangles[:, 1:].ravel()
    )
    return np.unique(found[triangles[:, 0]], return_inverse=True)[1]


def free_edges(triangles: Array) -> tuple[Array, Array]:
    """The (e,) triangle and the (e,) first corner of each edge that only one triangle has."""
    ends = np.sort(np.stack((triangles, np.roll(triangles, -1, axis=1)), axis=2).reshape(-1, 2))
    keys = ends[:, 0].astype(np.int64) * (int(ends.max(initial=0)) + 1) + ends[:, 1]
    _, first, uses = np.unique(keys, return_index=True, return_counts=True)
    triangle, corner = np.divmod(first[uses == 1], 3)
    return triangle, corner
