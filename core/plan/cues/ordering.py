"""The order in which stagger and gradients run over some slots."""

import numpy as np

from ...base import seeded
from ...base.arrays import AXES, Array, lengths
from ...base.streams import Stream


def ordering(positions: Array, order: str, seed: int) -> Array:
    """(n,) values from 0 to 1 for (n, 3) points: along an axis, outward, by index or at random."""
    if order in AXES:
        values = positions[:, AXES[order]]
    elif order == "center":
        values = lengths(positions - positions.mean(0))
    elif order == "index":
        values = np.arange(len(positions), dtype=float)
    else:
        values = seeded.uniform(seed, len(positions), stream=Stream.ORDER)[:, 0]
    span = np.ptp(values)
    return (values - values.min()) / span if span > 1e-9 else np.zeros(len(values))
