"""Pin and swap units by clicking on them."""

from typing import Any

import numpy as np
from bpy.props import IntProperty

from ..core.base.arrays import Array, lengths
from ..host.blender.scenes import playback_of
from ..host.live import runtime
from ..host.stored.active import active_formation, active_object
from ..overlays import highlights
from ..overlays.drawing import on_screen
from .base import FormationAction, ViewportTool, show_frame
from .items import selected_cue

_REACH = 40


class TwoClicks(ViewportTool, FormationAction):
    """Takes a unit, and then a second unit or a slot."""

    prompts: tuple[str, str]
    second_is_slot = False

    first: IntProperty(name="Unit", description="The unit's number", min=0)

    def start(self, context: Any) -> None:
        cue = selected_cue(context)
        # Go to where the units stand in this cue's slots.
        start = cue.start_frame
        first = playback_of(context.scene).first
        show_frame(context.scene, first if start is None else np.ceil(start + cue.duration))
        self._has_first = False
        self.prompt(context, self.prompts[0])

    def _candidates(self, context: Any) -> Array:
        formation = active_formation(context)
        preview = runtime.peek(formation.id_data, context.scene)
        if not (preview and preview.shown and preview.poses):
            return np.empty((0, 3))
        if self._has_first and self.second_is_slot:
            cue, now = (
                preview.shown.view.listed[formation.active_cue],
                context.scene.frame_current_final,
            )
            return cue.in_world(cue.slots(now).positions, now)
        # Spares that have shrunk away hide in their neighbors' slots.
        return np.where(preview.poses.presence[:, None] > 0, preview.poses.positions, np.nan)

    def clicked(self, context: Any, event: Any, mouse: Any) -> Any:
        seen, pixels = on_screen(context, self._candidates(context))
        gaps = lengths(pixels - mouse)
        if not len(seen) or gaps.min() > _REACH * context.preferences.system.ui_scale:
            return {"RUNNING_MODAL"}
        if self._has_first:
            self.second = int(seen[gaps.argmin()])
            return self.execute(context)
        self.first, self._has_first = int(seen[gaps.argmin()]), True
        highlights.show(active_object(context), [self.first])
        self.prompt(context, self.prompts[1])
        return {"RUNNING_MODAL"}

    def stop(self, context: Any) -> None:
        highlights.clear()


class MUSTER_OT_pin(TwoClicks):
    """Click a unit, then a slot. The unit takes that slot in the selected cue"""

    bl_idname = "muster.pin"
    bl_label = "Pin Unit"
    prompts = ("Click the unit to pin", "Click its slot")
    second_is_slot = True

    second: IntProperty(name="Slot", description="The slot's number", min=0)

    def run(self, context: Any) -> None:
        selected_cue(context).pin(self.first, self.second)


class MUSTER_OT_swap(TwoClicks):
    """Click two units. They trade their slots in the selected cue"""

    bl_idname = "muster.swap"
    bl_label = "Swap Units"
    prompts = ("Click the first unit", "Click the unit to swap it with")

    second: IntProperty(name="Other Unit", description="The other unit's number", min=0)

    def run(self, context: Any) -> None:
        selected_cue(context).swap(self.first, self.second)


class MUSTER_OT_clear_pins(FormationAction):
    """Drop the selected cue's pins and swaps"""

    bl_idname = "muster.clear_pins"
    bl_label = "Clear Pins and Swaps"

    def run(self, context: Any) -> None:
        selected_cue(context).clear_pins()


CLASSES = (MUSTER_OT_pin, MUSTER_OT_swap, MUSTER_OT_clear_pins)
