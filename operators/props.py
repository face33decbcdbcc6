"""Pin the panels, and make what a formation needs where it is needed."""

from typing import Any

from bpy.props import BoolProperty, IntProperty

from ..api import editor, props
from ..core.base.errors import MusterError
from ..host.live import runtime
from ..host.stored import active, lists, store
from ..host.stored.active import active_formation, active_object, select_only, selected_item
from ..overlays.status import status_of
from .base import FormationAction, redraw


def _hand_over(context: Any, made: Any) -> None:
    """Select what was made, to place it, while the panels stay on the formation."""
    active.pin(active_object(context))
    context.view_layer.update()
    select_only(context, made)


class OfPanels(FormationAction):
    """An operator that edits nothing, and so serves a linked formation too"""

    bl_options = {"INTERNAL"}

    @classmethod
    def refusal(cls, formation: Any) -> str:
        return ""


class MUSTER_OT_pin_panel(OfPanels):
    """Keep the panels on this formation while other objects are selected"""

    bl_idname = "muster.pin_panel"
    bl_label = "Pin Formation"

    def run(self, context: Any) -> None:
        active.pin(None if active.pinned() == active_object(context) else active_object(context))
        redraw(context)


class MUSTER_OT_status(OfPanels):
    """Say in full what state the formation is in"""

    bl_idname = "muster.status"
    bl_label = "Status"

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        obj = active_object(context)
        return status_of(obj, runtime.peek(obj, context.scene)).text

    def run(self, context: Any) -> None:
        self.report({"INFO"}, self.description(context, None))


class OfBehavior(FormationAction):
    """An operator on the selected behavior, or on one of its further falloffs"""

    on_cue: BoolProperty(
        name="On Cue", description="For a behavior of the selected cue", options={"SKIP_SAVE"}
    )
    index: IntProperty(
        name="Falloff", description="That of a further falloff", default=-1, options={"SKIP_SAVE"}
    )

    def behavior(self, context: Any) -> Any:
        formation = active_formation(context)
        owner = selected_item(formation, "cue") if self.on_cue else formation
        if (behavior := owner and selected_item(owner, "behavior")) is None:
            raise MusterError("No behavior is selected")
        if self.index >= len(behavior.falloff_list):
            raise MusterError("There is no such falloff")
        return behavior


class MUSTER_OT_add_falloff_object(OfBehavior):
    """Add an empty in the middle of the units, as this behavior's falloff"""

    bl_idname = "muster.add_falloff_object"
    bl_label = "New Falloff Object"

    def run(self, context: Any) -> None:
        behavior = self.behavior(context)
        own = behavior if self.index < 0 else behavior.falloff_list[self.index]
        _hand_over(context, props.add_falloff_object(own))


class MUSTER_OT_add_falloff(OfBehavior):
    """Join one more falloff to those of this behavior"""

    bl_idname = "muster.add_falloff"
    bl_label = "Add Falloff"

    def run(self, context: Any) -> None:
        editor.add_unfinished(self.behavior(context), "falloff", falloff="noise")


class MUSTER_OT_remove_falloff(OfBehavior):
    """Remove this falloff, with its keys"""

    bl_idname = "muster.remove_falloff"
    bl_label = "Remove Falloff"

    def run(self, context: Any) -> None:
        if not (count := len((behavior := self.behavior(context)).falloff_list)):
            raise MusterError("There is no such falloff")
        with store.editing(behavior.id_data):
            lists.remove(behavior, "falloff", self.index % count)


class MUSTER_OT_add_path(FormationAction):
    """Add a curve that leads forward from the formation, as its route"""

    bl_idname = "muster.add_path"
    bl_label = "New Path"

    def run(self, context: Any) -> None:
        _hand_over(context, props.add_path(active_object(context)))


class MUSTER_OT_show_unit_colors(FormationAction):
    """Have the model take each unit's color in renders. Its own materials are copied for that"""

    bl_idname = "muster.show_unit_colors"
    bl_label = "Use Unit Colors"

    def run(self, context: Any) -> None:
        active_formation(context).show_unit_colors()


CLASSES = (
    MUSTER_OT_pin_panel,
    MUSTER_OT_status,
    MUSTER_OT_add_falloff_object,
    MUSTER_OT_add_falloff,
    MUSTER_OT_remove_falloff,
    MUSTER_OT_add_path,
    MUSTER_OT_show_unit_colors,
)
