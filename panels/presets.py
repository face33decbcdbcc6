"""The preset menus in the panels' headers."""

from typing import Any

import bpy

from ..api import presets


class PresetMenu(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_label = "Presets"
    bl_description = "Apply, save and delete presets"
    type = ""

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        column = layout.column(align=True)
        for path in presets.user_presets(self.type):
            row = column.row(align=True)
            for button in (
                row.operator("muster.apply_preset", text=path.stem, translate=False),
                row.operator("muster.delete_preset", text="", icon="REMOVE"),
            ):
                button.type, button.name = self.type, path.stem
        layout.operator("muster.save_preset", icon="ADD").type = self.type
        if self.type == "formation":
            layout.operator("muster.copy_to_selected", icon="COPYDOWN")


class MUSTER_PT_presets_formation(PresetMenu):
    type = "formation"


class MUSTER_PT_presets_cue(PresetMenu):
    type = "cue"


class MUSTER_PT_presets_behaviors(PresetMenu):
    type = "behaviors"


CLASSES = (MUSTER_PT_presets_formation, MUSTER_PT_presets_cue, MUSTER_PT_presets_behaviors)
