"""Add, pick and remove the parts of a cue."""

from typing import Any

from bpy.props import EnumProperty, IntProperty

from ..api import editor
from ..core.base.errors import MusterError
from ..core.schema.registry import LAYOUTS
from ..host.stored.active import active_formation, selected_item, selected_shape
from ..host.stored.fields import kind_menu
from .base import FormationAction, redraw
from .items import selected_cue


class MUSTER_OT_add_part(FormationAction):
    """Add another shape to this cue. The units are shared among all its shapes"""

    bl_idname = "muster.add_part"
    bl_label = "Add Part"

    kind: EnumProperty(
        name="Layout",
        description="The layout",
        items=kind_menu(LAYOUTS),
        default=LAYOUTS["ring"].number,
    )

    def run(self, context: Any) -> None:
        cue = active_formation(context).cue_list[selected_cue(context).index]
        editor.add_part(cue, self.kind)
        cue.shown_part = len(cue.part_list)


class MUSTER_OT_show_part(FormationAction):
    """Show this part's settings, and its handles in the viewport"""

    bl_idname = "muster.show_part"
    bl_label = "Show Part"

    number: IntProperty(name="Part", description="0 is the cue's own shape", min=0)

    def run(self, context: Any) -> None:
        if cue := selected_item(active_formation(context), "cue"):
            cue.shown_part = self.number
        redraw(context)


class MUSTER_OT_remove_part(FormationAction):
    """Remove this part, with its behaviors and keys"""

    bl_idname = "muster.remove_part"
    bl_label = "Remove Part"

    def run(self, context: Any) -> None:
        if not (number := selected_shape(formation := active_formation(context))[1]):
            raise MusterError("No part is selected. The cue's own shape stays")
        selected_cue(context).parts[number - 1].remove()
        selected_item(formation, "cue").shown_part = number - 1


CLASSES = (MUSTER_OT_add_part, MUSTER_OT_show_part, MUSTER_OT_remove_part)
