"""Where two straight segments are nearest to each other."""

import numpy as np

from ..base.arrays import Array, dots


def least_gaps(start: Array, along: Array, other_along: Array) -> Array:
    """The (m, d) least ways to some segments from others, which begin at the origin.

    The first ones begin at (m, d) `start`. Each goes its (m, d) `along`, which may be 0.
    """
    own, other = dots(along, along) + 1e-18, dots(other_along, other_along) + 1e-18
    both, off, other_off = dots(along, other_along), dots(along, start), dots(other_along, start)
    skew = own * other - both * both
    share = (both * other_off - off * other) / np.where(skew > 1e-9 * own * other, skew, np.inf)
    other_share = ((both * share.clip(0, 1) + other_off) / other).clip(0, 1)
    share = ((both * other_share - off) / own).clip(0, 1)
    other_share = ((both * share + other_off) / other).clip(0, 1)
    return np.asarray(start + along * share[:, None] - other_along * other_share[:, None])


def capsule_gaps(between: Array, ends: Array, other_ends: Array) -> Array:
    """The (m, d) least ways to some spines from others, whose units are (m, d) ways apart.

    Each spine has its (2, m, d) ends, counted from its unit.
    """
    start = between + ends[0] - other_ends[0]
    return least_gaps(start, ends[1] - ends[0], other_ends[1] - other_ends[0])
