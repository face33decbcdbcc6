"""Esc pauses the solving that goes on behind the preview, and a button resumes it."""

from typing import Any

import bpy

from ..host.live import runtime
from ..host.stored.active import active_formation
from .base import FormationAction


class MUSTER_OT_watch(bpy.types.Operator):
    """Let Esc pause the solving that is under way"""

    bl_idname = "muster.watch"
    bl_label = "Watch Solving"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == "ESC":
            for preview in runtime.pending():
                preview.paused = True
        return {"PASS_THROUGH"} if runtime.pending() else {"CANCELLED", "PASS_THROUGH"}


class MUSTER_OT_resume(FormationAction):
    """Go on solving. Until then the viewport shows a draft"""

    bl_idname = "muster.resume"
    bl_label = "Resume"
    bl_options = {"INTERNAL"}

    def run(self, context: Any) -> None:
        if preview := runtime.peek(active_formation(context).id_data, context.scene):
            preview.paused = False
            runtime.start_background_work()


def _watch() -> None:
    for window in bpy.context.window_manager.windows[:1]:
        # Any modal operator that is running is this one, or a drag that needs Esc itself.
        if not (window.modal_operators or bpy.app.background):
            with bpy.context.temp_override(window=window):
                operators: Any = bpy.ops
                operators.muster.watch("INVOKE_DEFAULT")


def register() -> None:
    runtime.while_working.append(_watch)


def unregister() -> None:
    runtime.while_working.remove(_watch)


CLASSES = (MUSTER_OT_watch, MUSTER_OT_resume)
