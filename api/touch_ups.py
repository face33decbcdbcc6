"""Nudge and hide units in a cue."""

from typing import Any

import numpy as np

from ..core.base.work import finish
from ..core.geometry import quaternions
from ..core.plan.touch_ups import TouchUps
from ..core.schema import params as p
from ..core.schema import validation
from ..host.stored import store
from .handles import Listed, planned
from .selections import units_of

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
    chosen = units_of(cue.id_data, player, units)
    finish(player.plan.timeline.seat(laid))
    offsets, hides = laid.touch_ups.offsets.copy(), laid.touch_ups.hidden.copy()
    if clear:
        offsets[chosen] = 0
    if offset is not None:
        back = quaternions.conjugate(
            quaternions.from_euler(laid.settings.rotation(laid.rest_frame))
        )
        offsets[chosen] += quaternions.rotate(back, np.array([validation.checked(_OFFSET, offset)]))
    if hidden is not None:
        hides[chosen] = hidden
    rows = TouchUps(offsets, hides).stored(laid.seating)
    values = {"touch_ups": rows, "touched_shape": laid.shape_key if len(rows) else ""}
    edit.set(cue.id_data.muster.cue_list[cue.index], values)
