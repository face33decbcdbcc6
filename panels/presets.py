"""The preset menus in the panels' headers."""

from typing import Any

import bpy

from ..host.blender.paths import shipped_presets, user_presets
from ..operators.presets import TARGETS


class PresetMenu(bpy.types.Panel):
    """The popover that applies, saves and deletes the presets of one group of settings"""

    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_label = "Presets"
    bl_description = "Apply, save and delete presets"
    target = ""

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        column, paths = layout.column(align=True), user_presets(TARGETS[self.target])
        for path in shipped_presets(TARGETS[self.target]):
            if all(path.stem != own.stem for own in paths):
                button = column.operator("muster.apply_preset", text=path.stem)
                button.target, button.name = self.target, path.stem
        for path in paths:
            row = column.row(align=True)
            for button in (
                row.operator("muster.apply_preset", text=path.stem, translate=False),
                row.operator("muster.delete_preset", text="", icon="REMOVE"),
            ):
                button.target, button.name = self.target, path.stem
        column = layout.column(align=True)
        column.operator("muster.save_preset", icon="ADD").target = self.target
        column.operator("muster.open_preset", icon="FILEBROWSER").target = self.target
        if paths:
            folder = column.operator("wm.path_open", text="Open Folder", icon="FILE_FOLDER")
            folder.filepath = str(paths[0].parent)
        if self.target == "formation":
            layout.operator("muster.copy_to_selected", icon="COPYDOWN")


CLASSES = tuple(
    type(f"MUSTER_PT_presets_{target}", (PresetMenu,), {"target": target}) for target in TARGETS
)
