"""The size of units that are fitted to a cue's spacing."""

import numpy as np

from ...base.arrays import Array, lengths
from ...base.cache import memoized
from ...geometry.neighbors import batches_within, typical_spacing
from ...model.slots import Shape, Slots
from .planned_cue import PlannedCue

# Of the distance to its neighbor: however they are turned in a plane, two such squares stay apart.
_FILL = 0.7


def _gaps(points: Array) -> Array:
    """(s,): the usual distance between neighbors, or for a crowded slot its own."""
    gaps = np.full(len(points), usual := typical_spacing(points))
    for first, second in batches_within(points, usual):
        own = lengths(points[first] - points[second])
        for ends in (first, second):
            np.minimum.at(gaps, ends, np.where(own > 1e-6 * usual, own, usual))
    return gaps


@memoized()
def _of_shape(shape: Shape, parts: Array | None) -> Array:
    """(s,) widths, as shares of the slots' radius. Each part has a spacing of its own."""
    points, widths = shape.positions, np.zeros(len(shape.positions))
    parts = np.zeros(len(points)) if parts is None else parts
    for own in (parts == number for number in np.unique(parts)):
        widths[own] = _FILL * _gaps(points[own] if own.sum() > 1 else points)[: own.sum()]
    return np.asarray(widths / max(Slots(points).radius, 1e-9))


def fitted_scales(cue: PlannedCue, frame: float) -> tuple[Slots, float] | None:
    """What `scales_in` needs. None where its units keep their own size."""
    snapshot = cue.snapshot
    if not snapshot.settings.fit_units or cue.count < 2 or cue.root.spec.kind.cuts:
        return None
    rest = cue.slots.uncolored(cue.rest_frame)
    # A mesh that moves keeps the size that it has at rest.
    radius = (cue.slots.uncolored(frame) if rest.binding is None else rest).radius
    return rest, radius / (snapshot.models.width or 1)


def scales_in(rest: Slots, factor: float, slot: Array) -> Array:
    """The (n, 3) scales of the units in some (n,) slots."""
    widths = _of_shape(rest.shape, rest.parts)
    return np.tile(widths[np.minimum(slot, len(widths) - 1)] * factor, (3, 1)).T
