"""Edit a cue's slots with Blender's own tools, and make cues from the selection."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, StringProperty

from ..api import editor, slots
from ..core.base.errors import MusterError
from ..core.geometry.transform import Transform
from ..host.blender import shapes
from ..host.live import runtime
from ..host.stored.active import active_formation, active_object, edited_slots, select_only
from ..host.stored.references import is_formation
from .base import Action, FormationAction
from .items import selected_cue


class MUSTER_OT_edit_slots(FormationAction):
    """Move, add and delete the selected cue's slots in Edit Mode. It becomes a Custom layout"""

    bl_idname = "muster.edit_slots"
    bl_label = "Edit Slots"

    def run(self, context: Any) -> None:
        obj = active_object(context)
        select_only(context, slots.begin_editing(selected_cue(context)))
        # Its units would stand in the old slots, among those on the vertices.
        obj.hide_set(True)
        context.tool_settings.mesh_select_mode = (True, False, False)
        bpy.ops.object.mode_set(mode="EDIT")


class MUSTER_OT_finish_slots(Action):
    """Go back to the formation"""

    bl_idname = "muster.finish_slots"
    bl_label = "Finish Editing Slots"

    keep: BoolProperty(
        name="Keep", description="Use the edited slots", default=True, options={"SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("No slots are being edited")
        return edited_slots(context) is not None

    def run(self, context: Any) -> None:
        bpy.ops.object.mode_set(mode="OBJECT")
        if context.view_layer.objects.get((obj := edited_slots(context)).name) == obj:
            obj.hide_set(False)
        select_only(context, slots.finish_editing(context.object, self.keep))


class MUSTER_OT_restore_layout(FormationAction):
    """Go back to the layout that the selected cue had before its slots were edited"""

    bl_idname = "muster.restore_layout"
    bl_label = "Back to the Layout"

    def run(self, context: Any) -> None:
        selected_cue(context).restore_layout()


def _formation_names(_self: Any, context: Any, _text: str = "") -> list[str]:
    return [
        preview.obj.name
        for preview in runtime.previews()
        if preview.obj.name in context.scene.objects
    ]


class MUSTER_OT_cue_from_selection(Action):
    """Add a cue with a slot at each selected object, or in Edit Mode at each selected vertex"""

    bl_idname = "muster.cue_from_selection"
    bl_label = "Cue from Selection"

    formation: StringProperty(
        name="Formation",
        description="The formation to add it to",
        search=_formation_names,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Any) -> None:
        selected = [obj.name for obj in context.selected_objects if is_formation(obj)]
        active = active_formation(context)
        likely = [active.id_data.name] if active else selected or _formation_names(self, context)
        obj = context.scene.objects.get(self.formation or next(iter(likely), ""))
        if not is_formation(obj):
            raise MusterError("Add a formation first")
        self.formation, sources = obj.name, _selection(context)
        if not len(sources):
            raise MusterError("Select some objects, or some vertices in Edit Mode")
        obj.muster.add_cue_from(sources, *editor.next_morph(obj.muster))


def _selection(context: Any) -> Any:
    if context.mode != "EDIT_MESH":
        return sorted(
            (o for o in context.selected_objects if not is_formation(o)), key=lambda o: o.name
        )
    found = []
    for obj in context.objects_in_mode:
        obj.update_from_editmode()
        chosen = shapes.rows(obj.data.vertices, "select", 1, bool)[:, 0]
        found.append(
            Transform(np.array(obj.matrix_world)).apply(
                shapes.rows(obj.data.vertices, "co", 3)[chosen]
            )
        )
    return np.concatenate(found)


CLASSES = (
    MUSTER_OT_edit_slots,
    MUSTER_OT_finish_slots,
    MUSTER_OT_restore_layout,
    MUSTER_OT_cue_from_selection,
)
