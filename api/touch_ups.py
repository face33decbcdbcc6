"""Nudge and hide units in a cue."""

from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.work import finish
from ..core.geometry import quaternions
from ..core.model.touch_ups import TouchUps, rows_of
from ..core.schema import params as p
from ..core.schema import validation
from ..host.stored import store
from . import selections
from .handles import Listed, planned

_OFFSET = p.vector((0.0, 0.0, 0.0), "").named("offset")


def touch_up(
    edit: store.Edit,
    cue: Listed,
    units: Any,
    offset: Any = None,
    hidden: bool | None = None,
    clear: bool = False,
) -> None:
    """Add an offset in the formation's own space, or with `clear` drop it."""
    player, laid = planned(cue)
    chosen = selections.units_of(cue.id_data, player, units)
    finish(laid.seat())
    offsets, hides = laid.touch_ups.offsets.copy(), laid.touch_ups.hidden.copy()
    if clear:
        offsets[chosen] = 0
    if offset is not None:
        back = quaternions.conjugate(
            quaternions.from_euler(laid.settings.rotation(laid.rest_frame))
        )
        offsets[chosen] += quaternions.rotate(back, np.array([validation.checked(_OFFSET, offset)]))
    if laid.partners is not None and (clear or offset is not None):
        # They take the images of these.
        offsets[np.setdiff1d(laid.partners[chosen], [-1, *chosen])] = 0
    if hidden is not None:
        hides[chosen] = hidden
    # Those of units that a smaller count has left out wait for them.
    waiting = (old := rows_of(laid.settings.touch_ups))[old[:, 0] >= player.count]
    if laid.settings.touched_shape == laid.shape_key:
        waiting = waiting[waiting[:, 1] < 0]
    waiting[:, 1] = -1
    rows = np.r_[laid.as_stored(TouchUps(offsets, hides)), waiting.ravel()]
    values = {"touch_ups": rows, "touched_shape": laid.shape_key if len(rows) else ""}
    edit.set(cue.id_data.muster.cue_list[cue.index], values)


def settle(cue: Any) -> None:
    """Store who stands in each touched slot now, before the layout changes."""
    if len(cue.touch_ups):
        with store.editing(cue.id_data) as edit:
            touch_up(edit, cue, ())


def move_to_slots(cue: Any, origins: Array) -> None:
    """Keep touch-ups on their slots, after an edit that made slot `origins[i]` slot i."""
    if len(rows := rows_of(np.asarray(cue.touch_ups))):
        number = {-1: -1} | {old: new for new, old in enumerate(origins.tolist()) if old >= 0}
        rows = rows[np.isin(rows[:, 1], list(number))]
        rows[:, 1] = [number[slot] for slot in rows[:, 1]]
        cue.set(touch_ups=rows.ravel(), touched_shape=planned(cue)[1].shape_key)
