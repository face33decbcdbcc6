"""Between two shapes that are symmetric across X, a match whose ways are symmetric too."""

import numpy as np

from ..base.arrays import Array, dots
from ..base.work import Work
from ..geometry.neighbors import closest_pair, nearest_within
from ..geometry.partition import shape_of
from .solve import solve

# For points that have been through `shape_of`.
_SAME = 1e-5


def _images(points: Array) -> tuple[Array, Array] | None:
    """Each point's image and its side, -1, 0 or 1, if they are symmetric."""
    x = points[:, 0] - (points[:, 0].min() + points[:, 0].max()) / 2
    ordered = np.sort(x)
    if ordered[-1] < _SAME or np.abs(ordered + ordered[::-1]).max() > _SAME:
        return None
    centered = np.c_[x, points[:, 1:]]
    image, own = nearest_within(np.c_[-x, points[:, 1:]], centered, 4 * _SAME), np.arange(len(x))
    is_whole = image.min() >= 0 and np.array_equal(image[image], own)
    return (image, np.sign(x) * (image != own)) if is_whole else None


def _among(sources: Array, targets: Array, rows: Array, columns: Array) -> Work[Array]:
    return columns[(yield from solve(shape_of(sources[rows]), shape_of(targets[columns])))]


def _pass_clear(old: Array, new: Array, axis: Array, side: Array) -> bool:
    """Whether those on the axis keep as far from the others as the optimal match promises."""
    old, new = (each / max(closest_pair(each)[0], 1e-12) for each in (old, new))
    for unit in axis.tolist():
        before, after = old[side] - old[unit], new[side] - new[unit]
        a, b, c = dots(before, before) - 1, dots(after, after) - 1, dots(before, after)
        if ((c < -1e-6) & (c * c > a * b + 1e-6)).any():
            return False
    return True


def mirrored_match(sources: Array, targets: Array) -> Work[Array]:
    """As `solve`, but one half is matched and mirrored where the shapes allow that."""
    old = _images(sources) if len(sources) > 2 and sources.shape == targets.shape else None
    if not (old and (new := _images(targets))):
        return (yield from solve(sources, targets))
    match, right, axis = np.full(len(sources), -1), *(np.flatnonzero(old[1] == e) for e in (1, 0))
    if len(axis) == (new[1] == 0).sum():
        match[right] = yield from _among(sources, targets, right, np.flatnonzero(new[1] == 1))
        match[old[0][right]] = new[0][match[right]]
        match[axis] = yield from _among(sources, targets, axis, np.flatnonzero(new[1] == 0))
        if _pass_clear(sources, targets[match], axis, right):
            return match
    # Some must join or leave the axis. The others are mirrored where that costs nothing.
    free, match = (yield from solve(sources, targets)), np.full(len(sources), -1)
    right = right[new[1][free[right]] == 1]
    match[right], match[old[0][right]] = free[right], new[0][free[right]]
    rest = np.flatnonzero(match < 0)
    match[rest] = yield from _among(sources, targets, rest, np.setdiff1d(free, match))
    gain, best = (dots(sources, targets[each]).sum() for each in (match, free))
    return match if gain >= best - 1e-6 else free
