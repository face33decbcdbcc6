"""The first panel: a formation's unit and its facing."""

from typing import Any

from ..api import props
from ..api.checking import NEW_RULES
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.active import active_formation, edited_slots
from . import widgets


class MUSTER_PT_formation(widgets.SidebarPanel):
    """Add a formation, and set up its units"""

    bl_label = "Formation"
    presets = "formation"

    def draw(self, context: Any) -> None:
        layout, formation = self.body(), active_formation(context)
        if edited_slots(context):
            widgets.message(
                layout, "Each vertex is a slot. Move, duplicate and delete them", "INFO"
            )
            row = layout.row(align=True)
            row.operator("muster.finish_slots", text="Done", icon="CHECKMARK")
            row.operator("muster.finish_slots", text="Cancel", icon="X").keep = False
            return
        if formation is None:
            _start_page(layout, context)
            return
        obj = formation.id_data
        preview = runtime.peek(obj, context.scene)
        if reason := store.why_read_only(obj):
            widgets.message(layout, f"It {reason}", "LINKED")
            if obj.is_editable:
                layout.operator("muster.make_local")
            layout = layout.column()
            layout.enabled = False
        if formation.has_new_rules:
            widgets.message(layout, NEW_RULES, "INFO")
            layout.operator("muster.dismiss", icon="X")
        if preview and preview.members:
            _members(layout, len(preview.members))
        else:
            widgets.rows(layout, formation, ("unit_type", "unit_object", "unit_collection"))
            if formation.unit_object or formation.unit_collection:
                row = layout.row()
                row.active = not preview or bool(props.colorless_parts(preview.models))
                row.operator("muster.show_unit_colors", icon="COLOR")
        widgets.rows(layout, formation, ("unit_scale", "facing"))
        facings = {formation.facing, *(cue.facing for cue in formation.cue_list)}
        if "target" in facings:
            widgets.rows(layout, formation, ("facing_target",))
        if facings & {"target", "travel"}:
            widgets.rows(
                layout, formation, ("turn_speed", "least_move", "halt_facing", "pitch", "bank")
            )
        if body := widgets.section(layout, "Model"):
            whole = ("whole_collection",) if formation.unit_type == "collection" else ()
            widgets.rows(
                body,
                formation,
                (
                    "forward",
                    "unit_radius",
                    "unit_length",
                    *whole,
                    "vary_scale",
                    "vary_turn",
                    "seed",
                ),
            )
        if not (preview and preview.members) and (body := widgets.section(layout, "Walk Cycle")):
            widgets.gait(body, formation)


def _members(layout: Any, count: int) -> None:
    widgets.figure(layout, "Units", f"{count} of your objects")
    row = layout.row(align=True)
    row.operator("muster.add_objects", text="Add")
    row.operator("muster.remove_objects", text="Remove")
    row.operator("muster.release")


def _start_page(layout: Any, context: Any) -> None:
    layout.operator("muster.add_formation", text="Add Formation", icon="ADD")
    layout.operator("muster.adopt", icon="RESTRICT_SELECT_OFF")
    layout.operator("muster.import_trajectories", icon="IMPORT")
    layout.operator("muster.help", icon="HELP")
    if runtime.previews():
        layout.operator("muster.cue_from_selection", icon="KEYFRAME")
    column = layout.column(align=True)
    for preview in reversed(runtime.previews()):
        if context.scene.objects.get(preview.obj.name) == preview.obj:
            button = column.operator(
                "muster.select_formation", text=preview.obj.name, icon="OUTLINER_OB_POINTCLOUD"
            )
            button.uid = preview.obj.session_uid


CLASSES = (MUSTER_PT_formation,)
