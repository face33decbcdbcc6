"""Units that the user has nudged or hidden in a cue, whose layout stays as it is.

A touch-up belongs to a slot while the layout keeps its shape, whoever comes to stand there. In
another shape the slots mean nothing, and it stays with its unit.
"""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.cache import Identified, memoized
from ..seating.seater import Seating

# A row has the unit, its slot, the offset, and whether it is hidden.
_WIDTH = 6


@dataclass(frozen=True)
class TouchUps(Identified):
    """(n, 3) offsets, before the cue's own rotation, and an (n,) mask of who is hidden."""

    offsets: Array
    hidden: Array

    def stored(self, seating: Seating) -> Array:
        units = np.flatnonzero(self.offsets.any(1) | self.hidden)
        slots = np.where(np.isin(units, seating.holders), seating.slot[units], -1)
        return np.c_[units, slots, self.offsets[units], self.hidden[units]].ravel()


def rows_of(stored: Array) -> Array:
    return np.resize(stored, (len(stored) // _WIDTH, _WIDTH))


@memoized()
def touch_ups_of(stored: Array, seating: Seating, is_same_shape: bool) -> TouchUps:
    count, rows = len(seating.slot), rows_of(stored)
    units, slots = rows[:, :2].astype(np.intp).T
    if is_same_shape:
        holder = np.full(seating.slot_count + 1, -1)
        holder[seating.slot[seating.holders]] = seating.holders
        units = np.where(slots < 0, units, holder[slots.clip(0, seating.slot_count)])
    known = (units >= 0) & (units < count)
    offsets, hidden = np.zeros((count, 3)), np.zeros(count, bool)
    offsets[units[known]], hidden[units[known]] = rows[known, 2:5], rows[known, 5] > 0
    return TouchUps(offsets, hidden)
