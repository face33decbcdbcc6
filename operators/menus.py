"""Menu entries, which also let F3 find the operators."""

from typing import Any

import bpy

from ..host.stored.active import edited_slots


class MUSTER_MT_object(bpy.types.Menu):
    """Edit the active formation"""

    bl_label = "Formation"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.menu("MUSTER_MT_add_panel", text="Add Panel")
        layout.operator_menu_enum("muster.add_cue", "kind")
        layout.operator_menu_enum("muster.add_behavior", "kind")
        layout.menu("MUSTER_MT_timing")
        layout.operator("muster.add_role")
        layout.operator_menu_enum("muster.use_limits", "limits")
        layout.operator_menu_enum("muster.remove_item", "target")
        for group in _OBJECT_MENU:
            layout.separator()
            for name in group:
                layout.operator(f"muster.{name}")


class MUSTER_MT_export(bpy.types.Menu):
    """Write the active formation to a file"""

    bl_label = "Export"

    def draw(self, context: Any) -> None:
        for name, text in _EXPORTS.items():
            self.layout.operator(f"muster.{name}", text=text)


_EXPORTS = {
    "export": "Formation Animation (.glb, .fbx, ...)",
    "export_instanced": "Formation Instanced, for Godot and three.js (folder)",
    "export_layouts": "Formation Layouts (.json)",
    "export_trajectories": "Formation Trajectories for Skybrush (.skyc, .zip)",
    "export_cue": "Formation Cue for Skybrush (.csv)",
    "export_sheet": "Formation Coordinate Sheet (.pdf, .csv)",
    "export_charts": "Formation Charts or Storyboard (.pdf)",
    "export_flight_plan": "Formation Flight Plan (.pdf, .kmz)",
}
_OBJECT_MENU = (
    ("edit_units", "add_selection", "clear_touch_ups"),
    ("split", "assemble", "scatter"),
    ("add_falloff", "add_falloff_object", "add_path", "show_unit_colors"),
    ("edit_slots", "restore_layout", "cue_from_selection", "reload", "upright"),
    ("pin", "swap", "clear_pins"),
    ("place_waypoints", "insert_waypoint", "remove_waypoint"),
    ("adopt", "add_objects", "remove_objects", "release", "measure_stride"),
    ("add_takeoff", "add_landing", "set_site", "check", "make_safe", "save_report"),
    ("set_venue", "add_venue_mesh", "add_name_labels", "place_unit", "step_off"),
    ("generate", "copy_to_selected", "frame_camera"),
    ("bake", "clear_bake"),
)


def _add_entry(menu: Any, context: Any) -> None:
    menu.layout.menu("MUSTER_MT_add_formation", icon="OUTLINER_OB_POINTCLOUD")
    menu.layout.menu("MUSTER_MT_gallery", icon="ASSET_MANAGER")


def _object_entry(menu: Any, context: Any) -> None:
    menu.layout.menu("MUSTER_MT_object")


def _vertex_entry(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator(
        "muster.finish_slots" if edited_slots(context) else "muster.cue_from_selection"
    )


def _import_entry(menu: Any, context: Any) -> None:
    menu.layout.operator("muster.import_drill", text="Formation Drill (.dots, .shw, .csv)")
    menu.layout.operator(
        "muster.import_trajectories", text="Formation Trajectories (.skyc, .zip, .csv)"
    )


def _export_entry(menu: Any, context: Any) -> None:
    menu.layout.menu_contents("MUSTER_MT_export")


CLASSES = (MUSTER_MT_object, MUSTER_MT_export)
_ENTRIES = (
    ("VIEW3D_MT_add", _add_entry),
    ("VIEW3D_MT_object", _object_entry),
    ("VIEW3D_MT_edit_mesh_vertices", _vertex_entry),
    ("TOPBAR_MT_file_import", _import_entry),
    ("TOPBAR_MT_file_export", _export_entry),
)


def register() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).append(entry)


def unregister() -> None:
    for menu, entry in _ENTRIES:
        getattr(bpy.types, menu).remove(entry)
