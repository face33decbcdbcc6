"""Single units: picking them, touch-ups, and stored selections."""

from typing import Any

import bpy

from ..host.live.preview import Preview
from ..host.stored import store
from ..overlays import highlights
from ..overlays.highlights import is_picking
from . import widgets


class MUSTER_UL_selections(widgets.ItemRows):
    """The stored selections, each with its number of units"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split = layout.split(factor=0.6)
        split.label(text=item.name, icon="GROUP_VERTEX", translate=False)
        size = len(store.read(item, item.PARAMS["slots" if item.cue else "units"]))
        letters = len(store.read(item, item.PARAMS["letters"]))
        split.label(text=f"{letters} letter{'s' * (letters > 1)}" if letters else f"{size:,}")


class MUSTER_PT_units(widgets.FormationPanel):
    """Touch up single units, and store selections of them"""

    bl_label = "Units"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        context = bpy.context
        count = (
            len(highlights.picked(formation.id_data, preview.player.count))
            if preview and preview.player
            else 0
        )
        text = f"Edit Units ({count:,} picked)" if is_picking(context) else "Edit Units"
        layout.operator(
            "muster.edit_units", text=text, icon="RESTRICT_SELECT_OFF", depress=is_picking(context)
        )
        layout.use_property_split = False
        layout.row().prop(context.window_manager, "muster_pick_by", expand=True)
        row = layout.row(align=True)
        row.operator("muster.nudge")
        row.operator("muster.hide_units")
        row.operator_menu_enum("muster.clear_touch_ups", "which", text="Clear")
        row = layout.row(align=True)
        row.operator("muster.color_units")
        swatch = row.row(align=True)
        swatch.ui_units_x = 2
        swatch.prop(context.window_manager, "muster_color", text="")
        row = layout.row(align=True)
        for operator, text in (
            ("add_units", "Add"),
            ("remove_units", "Remove"),
            ("rename_unit", "Rename"),
        ):
            row.operator(f"muster.{operator}", text=text)
        if not formation.selection_list:
            layout.operator("muster.add_selection", icon="ADD")
            return
        row = layout.row()
        row.template_list(
            "MUSTER_UL_selections",
            "",
            formation,
            "selection_list",
            formation,
            "active_selection",
            rows=3,
        )
        buttons = row.column(align=True)
        buttons.operator("muster.add_selection", text="", icon="ADD")
        buttons.operator("muster.remove_selection", text="", icon="REMOVE")
        buttons.operator("muster.pick_all", text="", icon="RESTRICT_SELECT_OFF").which = "stored"


CLASSES = (MUSTER_UL_selections, MUSTER_PT_units)
