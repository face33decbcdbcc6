"""Which unit a table's named row or a show's track belongs to, going by the earlier cues."""

import numpy as np

from ...base.arrays import Array
from ...base.digest import digest
from ..cues.planned_cue import PlannedCue


def _single(cue: PlannedCue) -> tuple[Array, Array]:
    """The names that occur once, in one letter case, and their slots. Tracks go by number."""
    names = cue.slots_at_rest.names
    assert names is not None
    if cue.root.spec.kind.plays:
        return np.arange(len(names)), np.arange(len(names))
    found, slots, counts = np.unique(np.char.lower(names), return_index=True, return_counts=True)
    usable = (counts == 1) & (found != "")
    return found[usable], slots[usable]


def namesakes(cue: PlannedCue) -> Array | None:
    """(2, k) units, and the slots of a cue that have their names. Earlier cues must be seated."""
    spec, names = cue.root.spec, cue.slots_at_rest.names
    keeps_names = spec.params.get("keep_names") or spec.kind.plays
    if names is None or cue.settings.assignment != "optimal" or not keeps_names:
        return None
    (wanted, slots), source = _single(cue), digest(spec.params["path"])
    units = np.full(len(slots), -1)
    for earlier in cue.cues[: cue.number]:
        own, had = earlier.root.spec, earlier.slots_at_rest.names
        if own.kind is spec.kind and had is not None and digest(own.params["path"]) == source:
            holder, known = np.full(len(had), -1), earlier.seating.holders
            holder[earlier.seating.slot[known]] = known
            before, places = _single(earlier)
            _, here, there = np.intersect1d(wanted, before, True, return_indices=True)
            # A unit that has since been given another name keeps the later one.
            units[np.isin(units, known)] = -1
            units[here] = holder[places[there]]
    return np.array([units, slots])[:, units >= 0]
