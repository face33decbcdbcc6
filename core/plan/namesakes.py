"""Which unit a named row of a table belongs to, where an earlier cue has another of its shapes."""

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest
from .planned_cue import PlannedCue


def _single(names: Array) -> tuple[Array, Array]:
    """The names that occur once, in one letter case, and their slots."""
    found, slots, counts = np.unique(np.char.lower(names), return_index=True, return_counts=True)
    usable = (counts == 1) & (found != "")
    return found[usable], slots[usable]


def namesakes(cue: PlannedCue) -> Array | None:
    """(2, k) units, and the slots of a cue that have their names. Earlier cues must be seated."""
    spec, names = cue.root.spec, cue.slots_at_rest.names
    is_wanted = spec.params.get("keep_names") and cue.settings.assignment == "optimal"
    if names is None or not is_wanted or cue.snapshot.settings.old_motion:
        return None
    (wanted, slots), source = _single(names), digest(spec.params["path"])
    units = np.full(len(slots), -1)
    for earlier in cue.cues[: cue.number]:
        own, had = earlier.root.spec, earlier.slots_at_rest.names
        if own.kind is spec.kind and had is not None and digest(own.params["path"]) == source:
            holder, known = np.full(len(had), -1), earlier.seating.holders
            holder[earlier.seating.slot[known]] = known
            before, places = _single(had)
            _, here, there = np.intersect1d(wanted, before, True, return_indices=True)
            # A unit that has since been given another name keeps the later one.
            units[np.isin(units, known)] = -1
            units[here] = holder[places[there]]
    return np.array([units, slots])[:, units >= 0]
