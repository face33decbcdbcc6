"""The counts that some units wait before they set off in a morph, as a cue stores them."""

from collections.abc import Mapping

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError


def as_pairs(step_offs: Mapping[int, float]) -> Array:
    """A 0 keeps a unit from waiting as its mirror image does."""
    return np.array(sorted(step_offs.items()), float).ravel()


def step_offs_in(numbers: Array) -> dict[int, float]:
    if len(numbers) % 2 or np.min(numbers, initial=0) < 0:
        raise MusterError("its step-offs are damaged. Clear them")
    return {int(unit): counts for unit, counts in np.reshape(numbers, (-1, 2)).tolist()}
