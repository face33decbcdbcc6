"""Bake, and clear the bake."""

from typing import Any

from ..api import baking
from ..core.base.work import Work
from ..host.baking import records
from ..host.stored.active import active_formation
from .base import FormationAction, LongAction


class MUSTER_OT_bake(LongAction):
    """Make the animation permanent, so that it plays and renders without Muster"""

    bl_idname = "muster.bake"
    bl_label = "Bake"

    def work(self, context: Any) -> Work[Any]:
        return baking.bake_as_set(active_formation(context).id_data)


class MUSTER_OT_clear_bake(FormationAction):
    """Remove the bake and go back to the live preview"""

    bl_idname = "muster.clear_bake"
    bl_label = "Clear Bake"

    @classmethod
    def refusal(cls, formation: Any) -> str:
        baked = records.bake_of(formation.id_data)
        return super().refusal(formation) or ("" if baked else "The formation is not baked")

    def invoke(self, context: Any, event: Any) -> Any:
        edited = records.edited_count(records.bake_of(active_formation(context).id_data))
        if not edited:
            return self.execute(context)
        message = (
            f"You have edited {edited} baked unit{'s' * (edited > 1)}. "
            "To keep one, move it out of the bake's collection first"
        )
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="Remove Edited Units?",
            message=message,
            confirm_text="Clear Bake",
            icon="WARNING",
        )

    def run(self, context: Any) -> None:
        active_formation(context).clear_bake()


CLASSES = (MUSTER_OT_bake, MUSTER_OT_clear_bake)
