"""The first panel: a formation's unit and its facing."""

from typing import Any

from ..api import props
from ..api.checking import NEW_RULES
from ..api.templates import TEMPLATES
from ..host.live import runtime
from ..host.live.preview import Preview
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
        if is_cut := bool(preview and preview.models and preview.models[0].cut):
            row = layout.row(align=True)
            row.operator("muster.assemble", icon="FULLSCREEN_EXIT")
            row.operator("muster.scatter", icon="FULLSCREEN_ENTER")
            unit_colors(layout, formation, preview)
        elif preview and preview.members:
            _members(layout, len(preview.members))
        else:
            widgets.rows(layout, formation, ("unit_type", "unit_object", "unit_collection"))
            unit_colors(layout, formation, preview)
        widgets.rows(
            layout,
            formation,
            ("unit_scale", *["fit_units"] * (not is_cut), "facing", "facing_angle"),
        )
        shapes = (each for cue in formation.cue_list for each in (cue, *cue.part_list))
        facings = {formation.facing, *(each.facing for each in shapes)}
        if "target" in facings:
            widgets.rows(layout, formation, ("facing_target",))
        if facings & {"target", "travel"} and (body := widgets.section(layout, "Turning")):
            travel = ("least_move", "halt_facing") * ("travel" in facings)
            widgets.rows(body, formation, ("turn_speed", *travel, "pitch", "bank"))
        if body := widgets.section(layout, "Model"):
            _model(body, formation)


def unit_colors(layout: Any, formation: Any, preview: Preview | None) -> None:
    """A button, while a render would not show the units' colors."""
    if preview and not preview.members and props.lack_unit_colors(preview.models):
        layout.operator("muster.show_unit_colors", icon="COLOR")


def _model(layout: Any, formation: Any) -> None:
    if material := formation.id_data.active_material:
        widgets.figure(layout, "Material", material.name)
    holders = (formation, *formation.role_list)
    has_variants = any(each.unit_type == "collection" for each in holders)
    has_seed = has_variants or formation.vary_scale or formation.vary_turn
    names = [
        "forward",
        "unit_radius",
        "unit_length",
        *["whole_collection", "member_order"] * has_variants,
    ]
    if formation.own_acceleration or formation.turn_radius:
        names += ["unit_acceleration", "turn_radius"]
    names += ["discipline"] * (formation.discipline < 1 or bool(formation.walk_action))
    widgets.rows(layout, formation, [*names, "vary_scale", "vary_turn", *["seed"] * bool(has_seed)])


def _members(layout: Any, count: int) -> None:
    widgets.figure(layout, "Units", f"{count} of your objects")
    row = layout.row(align=True)
    row.operator("muster.add_objects", text="Add")
    row.operator("muster.remove_objects", text="Remove")
    row.operator("muster.release")


def _start_page(layout: Any, context: Any) -> None:
    starts = layout.column(align=True)
    starts.scale_y = 1.2
    for name, template in TEMPLATES.items():
        starts.operator(
            "muster.add_formation", text=template.label, icon=template.icon
        ).template = name
    layout.operator("muster.adopt", icon="RESTRICT_SELECT_OFF")
    layout.operator_menu_enum("muster.split", "by", icon="MOD_EXPLODE")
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
