"""A smooth random field that swings in time."""

import itertools

import numpy as np

from ..base import seeded
from ..base.arrays import Array, sine
from ..base.blocks import by_rows
from ..base.cache import memoized
from . import quaternions
from .transform import Transform

_PERIOD = 32
_CORNERS = np.array(list(itertools.product((0, 1), repeat=3))).T
# Tilted against the formation's axes, so that ranks do not line up with the lattice.
_TILT = Transform.of((0, 0, 0), quaternions.from_euler((0.61, 0.43, 0.27))[0].tolist())
# Lattice nodes swing at these multiples of the frequency, so the pattern does not visibly repeat.
PACES = np.array([0.62, 0.79, 1.0, 1.17, 1.41])


def lattice_noise(positions: Array, cycles: Array, seed: int) -> Array:
    """(3, n) values in [-1, 1] at (n, 3) positions: swinging lattice nodes, smoothly blended."""
    places = _TILT.apply(positions)
    low = np.floor(places.min(0))
    # Only the part of the lattice that the units cover is worked out.
    shape = np.minimum(np.floor(places.max(0)) - low, _PERIOD - 1).astype(np.int64) + 2
    steps = [(x * shape[1] + y) * shape[2] + z for x, y, z in _CORNERS.T.tolist()]
    # Few units that are far apart need only their own cells' corners.
    is_sparse = shape.prod() > 12 * len(places)
    nodes = None if is_sparse else _nodes(_all_nodes(low.astype(np.int64), shape), cycles, seed)

    def blended(places: Array) -> tuple[Array]:
        corner = np.floor(places.T)
        within = (places.T - corner).astype(np.float32)
        within *= within * (3 - 2 * within)
        if nodes is None:
            x, y, z = (corner.astype(np.int64)[:, None] + _CORNERS[:, :, None]) & (_PERIOD - 1)
            values = list(
                _nodes(((x * _PERIOD + y) * _PERIOD + z).ravel(), cycles, seed).reshape(8, -1)
            )
        else:
            cell = (corner - low[:, None]).astype(np.int64) & (_PERIOD - 1)
            first = (cell[0] * shape[1] + cell[1]) * shape[2] + cell[2]
            values = [nodes[step:].take(first, axis=0).ravel() for step in steps]
        for share in within[::-1]:
            share = share.repeat(4)
            for a, b in zip(values[::2], values[1::2], strict=True):
                b -= a
                b *= share
                a += b
            values = values[::2]
        return (values[0].reshape(-1, 4)[:, :3],)

    return np.asarray(by_rows(blended, places)[0].T)


@memoized()
def _swings(seed: int) -> tuple[Array, Array]:
    """(nodes, 4) phases, and indices into the paces, for one period of the lattice.

    In rows of four, numpy fetches a node's three values as fast as one.
    """
    random = np.zeros((2, _PERIOD**3, 4))
    random[..., :3] = seeded.uniform(seed, 2, 3 * _PERIOD**3).reshape(2, 3, -1).swapaxes(1, 2)
    return random[0], (random[1] * len(PACES)).astype(np.intp)


def _all_nodes(low: Array, shape: Array) -> Array:
    x, y, z = ((start + np.arange(size)) % _PERIOD for start, size in zip(low, shape, strict=True))
    return np.ravel((x[:, None, None] * _PERIOD + y[:, None]) * _PERIOD + z)


def _nodes(index: Array, cycles: Array, seed: int) -> Array:
    """The (k, 4) values of (k,) nodes."""
    phases, paces = _swings(seed)
    turns = phases.take(index, axis=0) + cycles.take(paces.take(index, axis=0))
    return sine(turns)
