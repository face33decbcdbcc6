"""What the points of a body tell about its walk. Points are (t, p, 3) over one whole cycle."""

import numpy as np

from ..base.arrays import Array, lengths

# In heights of the body: how near the ground a point is on it, and the shortest stride.
_TOUCHING, _SHORTEST = 0.02, 0.1
# Of a cycle: the least for which feet must push back at a steady speed.
_STEADY = 0.2


def stride_of(points: Array) -> Array | None:
    """The (2,) way over the ground in one cycle, or None if no feet push back."""
    steps, height = len(points) - 1, float(np.ptp(points[..., 2]))
    heights = (points[1:, :, 2] + points[:-1, :, 2]) / 2
    lowest = heights.argmin(1)
    lows = heights[np.arange(steps), lowest]
    pushes = -np.diff(points[..., :2], axis=0)[np.arange(steps), lowest] * steps
    ground = np.quantile(lows, 0.2)
    pushes = pushes[(lows < ground + _TOUCHING * height) & (lengths(pushes) > _SHORTEST * height)]
    if not len(pushes):
        return None
    # A planted foot keeps its speed, and one that drags or rolls does not.
    gaps = np.linalg.norm(pushes[:, None] - pushes, axis=2) / lengths(pushes)[:, None]
    steady = pushes[gaps[np.exp(-np.square(gaps / 0.25)).sum(1).argmax()] < 0.5]
    if len(steady) < _STEADY * steps:
        return None
    # The median of all that go the same way leaves the least sliding.
    return np.asarray(np.median(pushes[pushes @ steady.mean(0) > 0], axis=0))


def offset_between(walk: Array, run: Array, forward: Array) -> float:
    """The share of a run at which the body is most as it is at the start of a walk."""
    a, b = (along - along.mean(0) for along in (each[:-1, :, :2] @ forward for each in (walk, run)))
    likeness = [np.vdot(a, np.roll(b, -shift, axis=0)) for shift in range(len(b))]
    return int(np.argmax(likeness)) / len(b)
