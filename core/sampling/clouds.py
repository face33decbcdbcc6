"""Dense, even clouds of candidates on triangles and segments."""

import numpy as np

from ..base.arrays import Array, columns
from .blue_noise import even_sequence


def strata(weights: Array, size: int, parts: Array | None = None) -> Array:
    """About (size,) indices, each as often as its weight says, and one at least from each part."""
    total = np.cumsum(weights)
    drawn = np.searchsorted(total, (np.arange(size) + 0.5) * (total[-1] / size))
    if parts is None:
        return drawn
    order = np.argsort(weights, kind="stable")
    heaviest = np.zeros(parts.max() + 1, np.intp)
    heaviest[parts[order]] = order
    missed = heaviest[np.setdiff1d(parts, parts[drawn])]
    return np.r_[drawn, missed[weights[missed] > 0]]


def triangle_shares(size: int, seed: int) -> Array:
    """(size, 3) weights of a triangle's corners. Any run of them covers the triangle evenly."""
    u, v = even_sequence(size, 2, seed).T
    root = np.sqrt(u)
    return columns(1 - root, root * (1 - v), root * v)


def mixed(corners: Array, shares: Array) -> Array:
    """The (n, width) weighted sums of (n, k, width) values, by their (n, k) weights."""
    return (corners * shares[..., None]).sum(1)
