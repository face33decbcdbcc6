"""Whether something overrides a setting now."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy

from ..core.base.errors import MusterError
from ..core.motion.view import PlanView
from ..core.schema.overrides import Override
from ..core.schema.params import Param
from ..host.live import runtime

# Each takes the group that has the setting, its formation, and the plan of that.
_TESTS: dict[Override, Callable[[Any, Any, PlanView], Any]] = {
    Override.MIN_SPACING: lambda _, own, view: view.listed[own.active_cue].is_sized_by_min_spacing,
    Override.GROUND: lambda _, own, view: view.stands_on_ground,
    Override.FLYING: lambda _, own, view: view.flies,
    Override.AIRCRAFT: lambda _, own, view: own.limits_settings.aircraft,
    Override.MARCHING: lambda _, own, view: own.limits_settings.drill and not own.own_acceleration,
    Override.CUES_FACE: lambda _, own, view: all(cue.facing != "inherit" for cue in own.cue_list),
    Override.NOT_APART: lambda _, own, view: not view.keeps_apart[0],
    Override.SNAKES: lambda _, own, view: own.turn_radius and not view.flies,
    Override.SELECTION: lambda role, own, view: role.selection,
}


def is_overridden(holder: Any, param: Param) -> bool:
    preview = param.overridden_by and runtime.peek(holder.id_data, bpy.context.scene)
    if preview and preview.player and param.overridden_by:
        # Drawing may not probe.
        with suppress(MusterError, IndexError):
            test = _TESTS[param.overridden_by]
            return bool(test(holder, holder.id_data.muster, preview.player.view))
    return False
