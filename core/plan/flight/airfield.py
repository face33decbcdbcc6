"""Aircraft on a ground: their pads lie on it, and all heights count from the pads' mean."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...base.digest import rounded
from ...base.signals import Signal
from ...geometry.transform import Transform
from ...model.limits import floor_of
from ...model.slots import Slots
from ...model.snapshot import Snapshot
from ...model.sources import MeshShape
from ...world.ground import Ground


def levelled(snapshot: Snapshot, pads: Array) -> Snapshot:
    """The snapshot with its anchor at the mean height of the ground under (p, 3) pads."""
    assert snapshot.airfield is not None
    anchor = snapshot.anchor
    place, rise = Transform(anchor(snapshot.clock.origin)), np.zeros((4, 4))
    level = float(place.position[2])
    rise[2, 3] = rounded(Ground(snapshot.airfield).heights(place.apply(pads), level).mean()) - level
    # The ground and the pads are in every key already.
    raised = Signal(lambda frame: anchor(frame) + rise, anchor.describe, anchor.settles)
    raised.static, raised.keyed_span = anchor.static, anchor.keyed_span
    return replace(snapshot, anchor=raised)


def are_pads(snapshot: Snapshot, slots: Slots) -> bool:
    """Whether the slots of a cue are all below the floor, and so meant to be on the ground."""
    heights = slots.positions[:, 2] * Transform(snapshot.anchor(snapshot.clock.origin)).scale[0, 2]
    return bool(len(slots) and np.abs(heights).max() < max(floor_of(snapshot.limits), 1e-3))


@memoized()
def laid_on(ground: MeshShape, anchor: Array, slots: Slots) -> Slots:
    """The slots, each raised by the ground under it. `anchor` is a (4, 4) matrix."""
    place = Transform(anchor)
    level, positions = float(place.position[2]), slots.positions
    rise = rounded(Ground(ground).heights(place.apply(positions), level)) - level
    return replace(slots, positions=positions + rise[:, None] * place.inverted.matrix[:3, 2])
