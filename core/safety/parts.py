"""Give each part of a cue its spacing, and move those apart that overlap."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.arrays import Array, lengths, normalized
from ..geometry.neighbors import closest_pair
from ..model.snapshot import ItemSpec
from ..plan.cues.overlaps import least_gap, meet, overlaps
from ..plan.cues.planned_cue import PlannedCue
from .editable import Changes, Editable

# In their least gaps: what is left between parts that were moved, and between a part's slots.
_CLEAR, _ROOMY = 1.4, 1.05


def items_of(cue: PlannedCue) -> list[ItemSpec[Any]]:
    """Each that has a placement of its own."""
    return [cue.spec, *cue.spec.parts]


def grow_parts(show: Editable, cue: PlannedCue, changes: Changes, distance: float) -> bool:
    """Enlarge each part whose own slots are nearer than a distance. Returns whether any was."""
    has_grown = False
    for at, item in enumerate(items_of(cue)):
        gap = closest_pair(cue.slots.of_part(at, cue.rest_frame).positions)[0]
        if 1e-3 * distance < gap < 0.999 * distance:
            for name in ("scale", "min_spacing"):
                show.adjust(item, name, _ROOMY * distance / gap)
            total, has_grown = changes.times(("scale", item.uid, at), _ROOMY * distance / gap), True
            note = f"In {cue.label}, {cue.spec.part_names[at]} is now {total:.3g} times as large"
            changes.notes["scale", item.uid, at] = note
    return has_grown


def _way_out(own: Array, others: Array, gap: float, has_room: Callable[[Array], bool]) -> Array:
    """A short (3,) shift that takes slots clear of others, within the plane of them all."""
    every = np.r_[own, others]
    spans, axes = np.linalg.eigh(np.cov(every.T))
    plane = (
        axes[:, spans > 1e-6 * spans.max()].T if spans[1] > 1e-6 * spans.max() else np.eye(3)[:2]
    )
    away = own.mean(0) - others.mean(0)
    ways = [*[normalized(away)] * bool(lengths(away) > 1e-3 * gap), *plane[::-1], *-plane[::-1]]
    farthest = float(lengths(np.ptp(every, axis=0))) + 2 * gap
    for length in np.geomspace(gap / 4, farthest, 48).tolist():
        for shift in (way * length for way in ways):
            # Wholly past them, and not just between their slots.
            is_past = (own + shift).dot(shift).min() > others.dot(shift).max() + 0.5 * gap * length
            if is_past and not meet(own + shift, others, gap) and has_room(own + shift):
                return np.asarray(shift)
    return np.asarray(ways[0] * farthest)


def part_the_parts(show: Editable, cue: PlannedCue, changes: Changes) -> bool:
    """Move each part clear of the earlier ones that it overlaps. Returns whether any did."""
    later, airspace = sorted({second for _, second in overlaps(cue)}), cue.flight.airspace
    if not later:
        return False
    parts = [cue.slots.of_part(at, cue.rest_frame).positions for at in range(len(cue.spec.shapes))]

    def has_room(points: Array) -> bool:
        return not cue.snapshot.limits.aircraft or bool(
            airspace.has_room(airspace.in_world(points), 0).all()
        )

    for at in later:
        gap = _CLEAR * max(least_gap(cue, each, parts[at]) for each in parts[:at])
        if near := [each for each in parts[:at] if meet(parts[at], each, gap)]:
            shift = _way_out(parts[at], np.concatenate(near), gap, has_room)
            parts[at] = parts[at] + shift
            part, turn = cue.spec.parts[at - 1], (-1, -1, 1) if cue.is_reversed else 1
            show.adjust(part, "offset", shift=shift * turn)
            note = f"In {cue.label}, {part.name} is moved clear of the other parts"
            changes.notes["offset", part.uid, at] = note
    return True
