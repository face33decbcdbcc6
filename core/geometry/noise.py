"""A smooth random field that swings in time."""

import itertools

import numpy as np

from ..base import seeded
from ..base.arrays import Array, sine
from ..base.cache import memoized
from . import quaternions

_PERIOD = 32
# Tilted against the formation's axes, so that ranks do not line up with the lattice.
_TILT = quaternions.to_matrix(quaternions.from_euler((0.61, 0.43, 0.27)))
# Lattice nodes swing at these multiples of the frequency, so the pattern does not visibly repeat.
PACES = np.array([0.62, 0.79, 1.0, 1.17, 1.41])


def lattice_noise(positions: Array, cycles: Array, seed: int) -> Array:
    """(3, n) values in [-1, 1] at (n, 3) positions: swinging lattice nodes, smoothly blended."""
    places = _TILT @ positions.T
    corner = np.floor(places)
    within = (places - corner).astype(np.float32)
    within *= within * (3 - 2 * within)
    low = corner.min(1, keepdims=True)
    cell = (corner - low).astype(np.int64) & (_PERIOD - 1)
    # Only the part of the lattice that the units cover is worked out.
    shape = cell.max(1) + 2
    nodes = _nodes(low[:, 0].astype(np.int64), shape, cycles, seed)
    first = (cell[0] * shape[1] + cell[1]) * shape[2] + cell[2]
    values = [
        nodes.take(first + ((x * shape[1] + y) * shape[2] + z), axis=1)
        for x, y, z in itertools.product((0, 1), repeat=3)
    ]
    for share in within[::-1]:
        values = [a + (b - a) * share for a, b in zip(values[::2], values[1::2], strict=True)]
    return values[0]


@memoized()
def _swings(seed: int) -> tuple[Array, Array]:
    """(3, nodes) phases, and indices into the paces, for one period of the lattice."""
    random = seeded.uniform(seed, 2, 3 * _PERIOD**3).reshape(2, 3, -1)
    return random[0], (random[1] * len(PACES)).astype(np.uint8)


def _nodes(low: Array, shape: Array, cycles: Array, seed: int) -> Array:
    phases, paces = _swings(seed)
    x, y, z = ((start + np.arange(size)) % _PERIOD for start, size in zip(low, shape, strict=True))
    index = ((x[:, None, None] * _PERIOD + y[:, None]) * _PERIOD + z).ravel()
    return sine(phases.take(index, axis=1) + cycles.take(paces.take(index, axis=1)))
