"""Find near points with a grid of cells."""

import itertools
from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array, dots, expand_runs, lengths, take

# Candidate pairs are expanded this many at a time, so memory stays bounded in a crush.
_BATCH = 2_000_000


def _cell_keys(points: Array, reach: float) -> tuple[Array, list[int]]:
    """A key for each point's cell, and the key step of each axis that has more than one cell."""
    keys = np.zeros(len(points), np.int64)
    steps: list[int] = []
    for values in points.T:
        cells = np.floor((values - values.min()) / reach)
        if cells.max() > 2 * len(points):
            # Close up empty stretches, or an outlier would overflow the key.
            occupied, which = np.unique(cells, return_inverse=True)
            cells = np.r_[0, np.cumsum(np.minimum(np.diff(occupied), 2))][which]
        width = int(cells.max()) + 2
        if width > 2:
            keys = keys * width + cells.astype(np.int64)
            steps = [step * width for step in steps] + [1]
    return keys, steps


def _run_shifts(steps: list[int]) -> list[int]:
    """Key offsets to the rows of cells around a cell. Three cells of a row are one run of keys."""
    moves = itertools.product((-1, 0, 1), repeat=max(len(steps) - 1, 0))
    return [sum(m * step for m, step in zip(move, steps, strict=False)) for move in moves]


def batches_within(points: Array, reach: float) -> Iterator[tuple[Array, Array]]:
    """Yield the index pairs of `pairs_within` in batches, so that memory stays bounded."""
    count = len(points)
    if count < 2:
        return
    keys, steps = _cell_keys(points, reach)
    order = np.argsort(keys, kind="stable")
    keys, ordered = keys[order], take(points, order)
    # Half of the runs are enough to see each pair.
    for shift in (shift for shift in _run_shifts(steps) if shift >= 0):
        starts = np.searchsorted(keys, keys + (shift - 1)) if shift else np.arange(1, count + 1)
        sizes = np.searchsorted(keys, keys + (shift + 2)) - starts
        ends = np.cumsum(sizes)
        cuts = [0, *np.searchsorted(ends, np.arange(_BATCH, ends[-1], _BATCH)), count]
        for low, high in itertools.pairwise(cuts):
            first, second = expand_runs(starts[low:high], sizes[low:high])
            first += low
            squares = sum((own.take(first) - own.take(second)) ** 2 for own in ordered.T)
            near = np.flatnonzero(squares <= reach * reach)
            yield order.take(first.take(near)), order.take(second.take(near))


def pairs_within(points: Array, reach: float) -> tuple[Array, Array]:
    """Two (pairs,) index arrays: the (n, d) points at most `reach` apart, each pair once."""
    found = [(np.empty(0, np.intp),) * 2, *batches_within(points, reach)]
    first, second = zip(*found, strict=True)
    return np.concatenate(first), np.concatenate(second)


def _z_order(points: Array) -> Array:
    """(n,) indices in an order in which most consecutive points are close."""
    keys = np.zeros(len(points), np.int64)
    span = max(float(np.ptp(points, axis=0).max()), 1e-30)
    for axis, values in enumerate(points.T):
        bits = ((values - values.min()) * (0x1FFFFF / span)).astype(np.int64)
        for shift, mask in _SPREAD:
            bits = (bits | bits << shift) & mask
        keys |= bits << axis
    return np.argsort(keys, kind="stable")


# Moves 21 bits to every third place.
_SPREAD = (
    (32, 0x1F00000000FFFF),
    (16, 0x1F0000FF0000FF),
    (8, 0x100F00F00F00F00F),
    (4, 0x10C30C30C30C30C3),
    (2, 0x1249249249249249),
)


def closest_pair(points: Array) -> tuple[float, int, int]:
    """The least distance among (n, d) points, and the two indices. (inf, -1, -1) if n < 2."""
    if len(points) < 2:
        return float("inf"), -1, -1
    order = _z_order(points)
    gaps = lengths(np.diff(take(points, order), axis=0))
    at = int(gaps.argmin())
    best = (float(gaps[at]), int(order[at]), int(order[at + 1]))
    if best[0] > 0:
        for first, second in batches_within(points, best[0]):
            if len(first):
                gaps = lengths(take(points, first) - take(points, second))
                at = int(gaps.argmin())
                best = min(best, (float(gaps[at]), int(first[at]), int(second[at])))
    return best


def typical_spacing(points: Array) -> float:
    """The median distance to the nearest distinct point, from a sample. 1 if there is none."""
    sample = points[
        (np.arange(31 * bool(len(points))) * 0.618034 % 1 * len(points)).astype(np.int64)
    ]
    nearest = []
    for point in sample:
        squares = dots(points - point, points - point)
        nearest.append(np.min(squares, where=squares > 1e-20, initial=np.inf))
    spacing = float(np.sqrt(np.median(nearest))) if nearest else np.inf
    return spacing if np.isfinite(spacing) else 1.0


def nearest_within(queries: Array, sites: Array, reach: float) -> Array:
    """(q,) indices: for each (q, d) query the nearest (s, d) site within `reach`, or -1."""
    keys, steps = _cell_keys(np.concatenate((sites, queries)), reach)
    order = np.argsort(keys[: len(sites)], kind="stable")
    site_keys, sites = keys[order], take(sites, order)
    cells, cell_of = np.unique(keys[len(order) :], return_inverse=True)
    best, least = np.full(len(queries), -1), np.full(len(queries), reach * reach)
    for shift in _run_shifts(steps):
        at, end = (np.searchsorted(site_keys, cells + (shift + side))[cell_of] for side in (-1, 2))
        rows = np.flatnonzero(at < end)
        at, end = at[rows], end[rows]
        while len(rows):
            gaps = take(sites, at) - np.take(queries.T, rows, axis=-1).T
            squares = dots(gaps, gaps)
            closer = np.flatnonzero(squares <= least[rows])
            best[rows[closer]], least[rows[closer]] = order[at[closer]], squares[closer]
            more = np.flatnonzero(at + 1 < end)
            rows, at, end = rows[more], at[more] + 1, end[more]
    return best
