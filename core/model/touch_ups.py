"""Units that the user has nudged or hidden in a cue, whose layout stays as it is."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.cache import Identified

# A row has the unit, its slot, the offset, and whether it is hidden.
_WIDTH = 6


@dataclass(frozen=True)
class TouchUps(Identified):
    """(n, 3) offsets, before the cue's own rotation, and an (n,) mask of who is hidden."""

    offsets: Array
    hidden: Array


def rows_of(stored: Array) -> Array:
    return np.resize(stored, (len(stored) // _WIDTH, _WIDTH))
