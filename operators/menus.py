"""Menu entries, which also let F3 find the operators."""

from typing import Any

import bpy

from ..host.context import edited_slots


class MUSTER_MT_object(bpy.types.Menu):
    """Edit the active formation"""

    bl_label = "Formation"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_menu_enum("muster.add_cue", "kind")
        layout.operator_menu_enum("muster.add_behavior", "kind")
        layout.operator("muster.add_role")
        layout.operator_menu_enum("muster.remove_item", "target")
        for group in _OBJECT_MENU:
            layout.separator()
            for name in group:
                layout.operator(f"muster.{name}")


_OBJECT_MENU = (
    ("edit_slots", "cue_from_selection", "reload", "upright"),
    ("pin", "swap", "clear_pins"),
    ("bake", "clear_bake"),
)


def _add_entry(menu: Any, context: Any) -> None:
    menu.layout.operator("muster.add_formation", icon="OUTLINER_OB_POINTCLOUD")


def _object_entry(menu: Any, context: Any) -> None:
    menu.layout.menu("MUSTER_MT_object")


def _vertex_entry(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator(
        "muster.finish_slots" if edited_slots(context) else "muster.cue_from_selection"
    )


CLASSES = (MUSTER_MT_object,)
ENTRIES = (
    ("VIEW3D_MT_add", _add_entry),
    ("VIEW3D_MT_object", _object_entry),
    ("VIEW3D_MT_edit_mesh_vertices", _vertex_entry),
)
