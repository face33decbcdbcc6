"""Give each unit a value from 0 to 1, by its place or by its slot."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array, clamped, lerp
from ..base.cache import memoized
from ..model.poses import ONE
from ..plan.cues.ordering import ordering
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.seating.seater import Seating


def spanned(
    values: Array, seen: Array, length: float = 0, from_zero: bool = False, at_least: float = 0
) -> Array:
    """(n,) values, from 0 at the least to 1 at the most, or a `length` on.

    Units count toward those two by their (n or 1,) shares in `seen`. The span is `at_least` so
    long, or a flat figure would flip from end to end as it turns edge-on.
    """
    counted = values
    if seen is not ONE and len(values) > 1:
        counted = lerp(np.average(values, weights=seen + 1e-12)[None], values, seen)
    least = 0 if from_zero else counted.min()
    lacks = 0 if length else max(at_least - (counted.max() - least), 0)
    return np.asarray(
        (values - least + lacks / 2) / (length or max(counted.max() - least + lacks, 1e-6))
    )


@memoized()
def _slot_order(seating: Seating) -> Array:
    return np.asarray(np.minimum(seating.slot / max(seating.slot_count - 1, 1), 1))


def _in_cue(cue: PlannedCue, by: str) -> Array:
    if by == "index":
        return _slot_order(cue.seating)
    if (numbers := cue.text_parts(by)) is None:
        return ordering(cue.goals(), "x", 0)
    return np.asarray(numbers / max(numbers.max(), 1))


def along_slots(playing: Sequence[Playing], by: str) -> Array:
    """(n,) values by the "index" of each unit's slot, or by a part of a text. Morphs blend them."""
    values = _in_cue(playing[0].cue, by)
    for cue, share in playing[1:]:
        values = lerp(values, _in_cue(cue, by), clamped(share))
    return values
