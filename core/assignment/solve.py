"""Bring two point sets into a well-conditioned form, and solve from coarse to fine."""

import numpy as np

from ..base.arrays import Array, dots, inverse, lengths
from ..base.errors import MusterError
from ..base.work import Work, finish
from ..geometry.partition import kd_order, shape_of
from .auction import multiscale_auction
from .repair import repair_by_scan

# Points this many times farther out than 95% of the rest would stall the auction.
_OUTLIER = 10.0


def optimal_assignment(sources: Array, targets: Array) -> Array:
    """The (n,) index of each source's target, for two sets of (n, d) points.

    The sum of squared distances is within 0.1% of the least possible.
    """
    return finish(solve(shape_of(sources), shape_of(targets)))


def solve(sources: Array, targets: Array) -> Work[Array]:
    """`optimal_assignment` as long work, for points that have been through `shape_of`."""
    if sources.shape != targets.shape:
        raise MusterError(f"Cannot match {len(sources)} points to {len(targets)}")
    if len(sources) < 2 or np.array_equal(sources, targets):
        return np.arange(len(sources))
    (near_sources, far_sources), (near_targets, far_targets) = map(_drawn_in, (sources, targets))
    match = yield from _solve_compact(near_sources, near_targets)
    far = np.flatnonzero(far_sources | far_targets[match])
    if len(far):
        among_far = yield from solve(shape_of(sources[far]), shape_of(targets[match[far]]))
        match[far] = match[far][among_far]
        yield from repair_by_scan(sources, targets, match, far)
    return match


def _drawn_in(points: Array) -> tuple[Array, Array]:
    """The (n, d) points with outliers pulled toward the rest, and an (n,) mask of the outliers."""
    radii = lengths(points)
    limit = _OUTLIER * np.quantile(radii, 0.95, method="lower")
    far = radii > limit if limit else np.zeros(len(points), bool)
    return points * np.where(far, limit / np.maximum(radii, 1e-300), 1.0)[:, None], far


def _standardized(points: Array) -> Array:
    centered = points - points.mean(0)
    return centered / max(float(np.sqrt(dots(centered, centered).mean())), 1e-300)


def _along_main_axis(points: Array) -> Array:
    return points @ np.linalg.eigh(points.T @ points)[1][:, -1]


def _solve_compact(sources: Array, targets: Array) -> Work[Array]:
    """The (n,) index of each source's target, for sets without outliers."""
    count = len(sources)
    sources, targets = _standardized(sources), _standardized(targets)
    # Only dot products between the sets matter. Keeping just the directions that carry them, with
    # the same spread on both sides, turns a flat-to-upright morph into a mere sort.
    source_basis, source_mix = np.linalg.qr(sources)
    target_basis, target_mix = np.linalg.qr(targets)
    left, strengths, right = np.linalg.svd(source_mix @ target_mix.T / count)
    rank = int((strengths > 1e-7).sum())
    spread = np.sqrt(strengths[:rank] * count)
    units = source_basis @ left[:, :rank] * spread
    slots = target_basis @ right[:rank].T * spread
    if rank < 2:
        lines = (units[:, 0], slots[:, 0]) if rank else map(_along_main_axis, (sources, targets))
        unit_order, slot_order = (np.argsort(line, kind="stable") for line in lines)
        return slot_order[inverse(unit_order)]
    unit_order, slot_order = kd_order(units), kd_order(slots)
    match = yield from multiscale_auction(units[unit_order], slots[slot_order])
    return slot_order[match][inverse(unit_order)]
