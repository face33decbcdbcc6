"""Parts of a cue that stand in each other."""

import itertools
import math
from collections.abc import Iterator

from ...base.arrays import Array
from ...geometry.neighbors import nearest_within, typical_spacing
from .planned_cue import PlannedCue

# Of their spacing. In two grids that lie in each other, some slots are nearer than this.
_OVERLAP = 0.75


def least_gap(cue: PlannedCue, first: Array, second: Array) -> float:
    """What the (s, 3) slots of two parts must keep from each other."""
    spacings = [typical_spacing(each) for each in (first, second) if len(each) > 1]
    usual = _OVERLAP * math.prod(spacings) ** (1 / len(spacings)) if spacings else 1e-3
    return float(max(usual, 0.999 * cue.snapshot.limits.min_distance / cue.flight.airspace.scale))


def meet(first: Array, second: Array, gap: float) -> bool:
    return bool(len(first) and len(second) and nearest_within(first, second, gap).max() >= 0)


def overlaps(cue: PlannedCue) -> Iterator[tuple[int, int]]:
    """The numbers of each two parts that overlap, the earlier first."""
    count = len(cue.spec.shapes) * bool(cue.spec.parts)
    parts = [cue.slots.of_part(at, cue.rest_frame).positions for at in range(count)]
    for (a, first), (b, second) in itertools.combinations(enumerate(parts), 2):
        if meet(first, second, least_gap(cue, first, second)):
            yield a, b
