"""Split points into compact groups by halving along the longest axis."""

import numpy as np

from ..base.arrays import Array, dots, inverse, lengths
from ..base.errors import MusterError

_GRAIN = 2.0**24


def shape_of(points: Array) -> Array:
    """The (n, d) points centered, scaled to a median radius of 1, and rounded.

    Position and size affect no match or split, and rounding noise would break ties by machine.
    """
    points = np.ascontiguousarray(points, float)
    if not np.isfinite(points).all():
        raise MusterError("Slot positions must be finite numbers")
    if not len(points):
        return points
    centered = points - np.median(points, axis=0)
    radii = lengths(centered)
    radius = np.median(radii) or radii.max() or 1.0
    # Adding zero turns -0.0 into 0.0, which digests would tell apart.
    return np.rint(centered * (_GRAIN / radius)) / _GRAIN + 0.0


def _ranks(points: Array) -> Array:
    """(n, d) ranks along each axis. Whole numbers sort faster, and settle ties once."""
    return np.stack([inverse(np.argsort(values, kind="stable")) for values in points.T], axis=1)


def _extents(ordered: Array, starts: Array) -> Array:
    return np.maximum.reduceat(ordered, starts) - np.minimum.reduceat(ordered, starts)


def _sort_blocks(order: Array, ranks: Array, starts: Array, axes: Array) -> Array:
    block = np.repeat(np.arange(len(starts), dtype=np.int64), np.diff(starts, append=len(order)))
    return order[np.argsort(block * len(order) + ranks[order, axes[block]])]


def kd_order(points: Array) -> Array:
    """(n,) indices in an order in which every aligned power-of-two block is a compact cell."""
    count = len(points)
    order, ranks = np.arange(count), _ranks(points)
    block = 1 << max(count - 1, 1).bit_length()
    while block > 2:
        starts = np.arange(0, count, block)
        order = _sort_blocks(order, ranks, starts, _extents(points[order], starts).argmax(1))
        block //= 2
    return order


def even_groups(points: Array, groups: int) -> Array:
    """(n,) group numbers, for `groups` compact groups whose sizes differ by at most one."""
    count, points = len(points), shape_of(points)
    order, ranks = np.arange(count), _ranks(points)
    bounds = np.array([0, groups], np.int64)
    while len(bounds) <= groups:
        starts = bounds[:-1] * count // groups
        order = _sort_blocks(order, ranks, starts, _extents(points[order], starts).argmax(1))
        bounds = np.union1d(bounds, (bounds[:-1] + bounds[1:]) // 2)
    return np.repeat(np.arange(groups), np.diff(bounds * count // groups))[inverse(order)]


def group_centers(points: Array, group: Array) -> Array:
    """The (groups, d) mean of each group, from (n, d) points and their (n,) group numbers."""
    sizes = np.bincount(group)
    return np.stack([np.bincount(group, values) / sizes for values in points.T], axis=1)


def even_subset(points: Array, count: int) -> tuple[Array, Array]:
    """(count,) indices of evenly spread points, and (n,) the index of the one near each point."""
    if count in (0, len(points)):
        return np.arange(count), np.arange(len(points))
    group, points = even_groups(points, count), shape_of(points)
    offsets = points - group_centers(points, group)[group]
    by_centrality = np.lexsort((dots(offsets, offsets), group))
    chosen = by_centrality[np.searchsorted(group[by_centrality], np.arange(count))]
    return np.sort(chosen), chosen[group]


def split_match(sources: Array, targets: Array) -> Array:
    """(n,) indices of each source's target: a quick, rough match of two (n, d) sets.

    Both sets are halved again and again along the same axes.
    """
    count, sources, targets = len(sources), shape_of(sources), shape_of(targets)
    orders = [np.arange(count), np.arange(count)]
    ranks = [_ranks(sources), _ranks(targets)]
    bounds = np.array([0, count])
    while len(bounds) <= count:
        starts = bounds[:-1]
        extents = _extents(sources[orders[0]], starts) + _extents(targets[orders[1]], starts)
        axes = extents.argmax(1)
        orders = [_sort_blocks(o, r, starts, axes) for o, r in zip(orders, ranks, strict=True)]
        bounds = np.union1d(bounds, (starts + bounds[1:]) // 2)
    return orders[1][inverse(orders[0])]
