"""Nudges and vias in a cue that is mirrored."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...geometry import quaternions
from ...model.slots import Slots
from ...model.touch_ups import TouchUps
from ...model.vias import Via
from ...schema.values import Vector
from ..seating.seater import Seating
from .folding import partners_of


@memoized()
def partners_in(slots: Slots, seating: Seating) -> Array:
    """(n,): the unit in the image of each one's slot, or -1. One on the axis is her own."""
    holder, partners = np.full(len(slots) + 1, -1), np.full(len(seating.slot), -1)
    holder[seating.slot[seating.holders]] = seating.holders
    partners[seating.holders] = holder[partners_of(slots)[seating.slot[seating.holders]]]
    return partners


@memoized()
def mirrored_touch_ups(own: TouchUps, partners: Array, places: Array, rotation: Vector) -> TouchUps:
    """One who has no nudge takes the image of her partner's. Of two, that at +X counts."""
    turn = quaternions.from_euler(rotation)
    offsets = quaternions.rotate(turn, own.offsets)
    is_nudged, theirs = np.asarray(offsets.any(1)), offsets[partners] * (-1, 1, 1)
    takes = (partners >= 0) & is_nudged[partners] & (~is_nudged | (places[:, 0] < 0))
    offsets = np.where(takes[:, None], theirs, offsets)
    offsets[partners == np.arange(len(partners)), 0] = 0
    return TouchUps(quaternions.rotate(quaternions.conjugate(turn), offsets), own.hidden)


def mirrored_vias(vias: Sequence[Via], partners: Array) -> list[Via]:
    """The vias, and their images for the partners who have none of their own."""
    led, images = [unit for via in vias for unit in via.units], []
    for via in vias:
        units = np.setdiff1d(partners[[e for e in via.units if e < len(partners)]], [-1, *led])
        x, y, z = via.point
        images += [Via(units.tolist(), (-x, y, z), via.at)] * bool(len(units))
    return [*vias, *images]
