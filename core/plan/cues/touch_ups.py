"""Whom a cue's stored touch-ups are for.

A touch-up belongs to a slot while the layout keeps its shape, whoever comes to stand there. In
another shape the slots mean nothing, and it stays with its unit.
"""

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...model.touch_ups import TouchUps, rows_of
from ..seating.seater import Seating


def as_stored(touch_ups: TouchUps, seating: Seating) -> Array:
    offsets, hidden = touch_ups.offsets, touch_ups.hidden
    units = np.flatnonzero(offsets.any(1) | hidden)
    slots = np.where(np.isin(units, seating.holders), seating.slot[units], -1)
    return np.c_[units, slots, offsets[units], hidden[units]].ravel()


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
