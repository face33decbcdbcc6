"""Bake, and clear the bake."""

from typing import Any

from bpy.props import BoolProperty

from ..api import baking
from ..core.base.work import Work
from ..host.baking import records
from ..host.stored.active import active_formation
from .base import FormationAction, LongAction


class MUSTER_OT_bake(LongAction):
    """Make the animation permanent, so that it plays and renders without Muster"""

    bl_idname = "muster.bake"
    bl_label = "Bake"

    overwrite: BoolProperty(
        name="Overwrite", description=baking.OVERWRITE.tip, options={"SKIP_SAVE", "HIDDEN"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        formation = active_formation(context)
        is_decided = self.properties.is_property_set("overwrite") or formation.bake_mode == "cache"
        if is_decided or not (names := [*records.posed_by_hand(formation.id_data).values()]):
            return super().invoke(context, event)

        def ask(menu: Any, _context: Any) -> None:
            menu.layout.operator_context = "INVOKE_DEFAULT"
            for text, overwrite in (("Keep My Keys", False), ("Replace My Keys", True)):
                menu.layout.operator("muster.bake", text=text).overwrite = overwrite

        title = f"You Have Edited {names[0]}" + f" and {len(names) - 1} More" * (len(names) > 1)
        context.window_manager.popup_menu(ask, title=title, icon="QUESTION")
        return {"INTERFACE"}

    def work(self, context: Any) -> Work[Any]:
        return baking.bake_as_set(active_formation(context).id_data, self.overwrite)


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
