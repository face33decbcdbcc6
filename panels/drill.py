"""The venue, the picked unit's place in it, and papers."""

from typing import Any

import bpy

from ..core.drill.venue import Venue
from ..host.blender.scenes import metres_of
from ..host.live.preview import Preview
from ..host.stored.venues import venue_of
from ..operators.drill import KINDS
from ..overlays import highlights
from . import widgets


def _picked(layout: Any, formation: Any, venue: Venue | None, preview: Preview | None) -> None:
    if not (preview and preview.shown and preview.poses):
        return
    units = highlights.picked(formation.id_data, preview.shown.count)
    if not len(units):
        layout.operator("muster.edit_units", text="Pick a Unit", icon="RESTRICT_SELECT_OFF")
        return
    if len(units) == 1 and venue:
        point = preview.poses.positions[units[0], :2] * metres_of(bpy.context.scene)
        place, column = venue.place(*point.tolist()), layout.box().column(align=True)
        name = preview.shown.unit_names(formation.id_data.name)[units[0]]
        for line in (name, *place.across.split(": "), place.along):
            column.label(text=line, translate=False)
    row = layout.row(align=True)
    if len(units) == 1 and venue:
        row.operator("muster.place_unit")
    row.operator("muster.step_off")


def _lines(layout: Any, venue: Venue) -> None:
    column = layout.column(align=True)
    for name, _ in (*venue.depth_lines, *venue.side_lines):
        column.operator("muster.edit_venue_line", text=name, translate=False).old = name
    column.operator("muster.edit_venue_line", text="Add Line", icon="ADD")


class MUSTER_PT_drill(widgets.AddedPanel):
    feature = "drill"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        venue, row = venue_of(bpy.context.scene), layout.row(align=True)
        row.operator_menu_enum(
            "muster.set_venue", "kind", text=KINDS[venue.kind] if venue else "Set Venue"
        )
        if venue:
            row.operator("muster.edit_venue", text="", icon="PREFERENCES")
        _picked(layout, formation, venue, preview)
        row = layout.row(align=True)
        row.operator("muster.export_sheet", text="Sheets", icon="FILE_TEXT")
        row.operator("muster.export_charts", text="Charts", icon="FILE_IMAGE")
        if venue and (body := widgets.section(layout, "Lines")):
            _lines(body, venue)
        if body := widgets.section(layout, "In Renders"):
            body.operator("muster.add_venue_mesh")
            body.operator("muster.add_name_labels")
        if formation.import_text and (body := widgets.section(layout, "Not Imported")):
            for note in formation.import_notes:
                widgets.message(body, note, "INFO")


CLASSES = (MUSTER_PT_drill,)
