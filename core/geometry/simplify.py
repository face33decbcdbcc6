"""Drop the keys that straight lines between the others would give anyway."""

import numpy as np

from ..base.arrays import Array

_BATCH = 500_000


def keys_to_keep(frames: Array, curves: Array, tolerance: float) -> Array:
    """A (curves, frames) mask of keys whose linear interpolation stays within `tolerance`."""
    size = max(1, _BATCH // len(frames))
    parts = [_keep(frames, curves[at : at + size], tolerance) for at in range(0, len(curves), size)]
    return np.concatenate(parts) if parts else np.empty(curves.shape, bool)


def _keep(frames: Array, curves: Array, tolerance: float) -> Array:
    """The mask of keys, by Douglas and Peucker's method on all stretches of all curves at once."""
    keep: Array = np.zeros(curves.shape, bool)
    keep[:, [0, -1]] = True
    keep, values, times = keep.ravel(), curves.ravel().astype(float), np.tile(frames, len(curves))
    while True:
        kept = np.flatnonzero(keep)
        stretch = np.cumsum(keep) - 1
        a, b = kept[stretch], kept[np.minimum(stretch + 1, len(kept) - 1)]
        share = (times - times[a]) / np.where(keep, 1, times[b] - times[a])
        errors = np.abs(values[a] + (values[b] - values[a]) * share - values)
        worst = np.flatnonzero(
            (errors > tolerance) & (errors == np.maximum.reduceat(errors, kept)[stretch])
        )
        if not len(worst):
            return keep.reshape(curves.shape)
        keep[worst] = True
