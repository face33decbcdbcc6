"""The room that a cue's figure takes up as it moves."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array, lengths
from ...model.slots import Slots
from ...model.snapshot import BehaviorSpec
from ...schema.params import Affects

# Of a figure's radius: how far behaviors that do not turn it are taken to push its slots.
_SWING = 0.25


def swept_box(poses: Sequence[Slots], behaviors: Sequence[BehaviorSpec]) -> Array:
    """(2, 3) corners of a box around some poses of a figure, and what behaviors may make of it."""
    first = poses[0]
    points = np.concatenate([each.positions for each in poses]) if len(first) else first.pivot[None]
    moving = [each.kind for each in behaviors if each.kind.affects == Affects.PLACES]
    if any(kind.turns for kind in moving):
        reaches = [(at, lengths(points - at).max()) for at in (first.pivot, first.middle)]
        points = np.array([at + way * reach for at, reach in reaches for way in (-1, 1)])
    swing = _SWING * first.radius * any(not kind.turns for kind in moving)
    return np.round([points.min(0) - swing, points.max(0) + swing], 3)
