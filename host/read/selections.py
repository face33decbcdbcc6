"""A formation's stored selections, and the names that its units were given."""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from ...core.model.selections import Selection, SlotSelection
from ..stored import store


def selection_of(item: Any, cue_uids: list[int]) -> Selection:
    """`cue_uids` are those of the cues that were read. Without its cue, it is just its units."""
    units, slots, letters = (
        store.read(item, item.PARAMS[name]).astype(np.int64)
        for name in ("units", "slots", "letters")
    )
    if item.cue not in cue_uids:
        return store.read(item, item.PARAMS["units"])
    return SlotSelection(cue_uids.index(item.cue), slots, letters, units)


def names_of(formation: Any) -> dict[int, str]:
    """By the units' lasting numbers. A preset may have brought any text."""
    with suppress(ValueError, TypeError, AttributeError):
        return {int(key): str(name) for key, name in json.loads(formation.given_names).items()}
    return {}
