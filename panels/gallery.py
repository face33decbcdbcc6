"""The demo gallery, and the sequence generator."""

from typing import Any

import bpy

from ..core.kinds.generator import GENERATOR
from ..gallery import DEMOS
from ..host.live.preview import Preview
from ..operators import demos
from . import widgets

# A click counts only on a row of a list, so the rows are made as tall as a picture with its name.
_TALL = 5.6


class MUSTER_UL_demos(widgets.ItemRows):
    """One column of thumbnails. Its list's name has the column's number, and how many there are"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        _, label, _, icon, _ = demos.items()[index]
        column = layout.column(align=True)
        column.scale_y = 1 / _TALL
        column.template_icon(icon, scale=_TALL - 1)
        column.label(text=label)

    def filter_items(self, _context: Any, _data: Any, _property: Any) -> Any:
        column, columns = map(int, self.list_id.split("_"))
        return [self.bitflag_filter_item * (at % columns == column) for at in range(len(DEMOS))], []

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """There is nothing to search for."""


def _thumbnails(layout: Any, manager: Any, columns: int) -> None:
    layout.prop(manager, "muster_demo_camera")
    row, rows = layout.row(align=True), -(-len(DEMOS) // columns)
    row.scale_y = _TALL
    for at in range(columns):
        row.template_list(
            "MUSTER_UL_demos",
            f"{at}_{columns}",
            manager,
            "muster_demos",
            manager,
            "muster_demo",
            rows=rows,
            maxrows=rows,
        )


class MUSTER_PT_demos(bpy.types.Panel):
    """The gallery, as the Add menu opens it"""

    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"
    bl_label = "Formation Gallery"
    bl_ui_units_x = 28

    def draw(self, context: Any) -> None:
        _thumbnails(self.layout, context.window_manager, 4)


class MUSTER_PT_gallery(widgets.SidebarPanel):
    """Ready-made demos to add to the scene"""

    bl_label = "Gallery"

    def draw(self, context: Any) -> None:
        _thumbnails(self.layout, context.window_manager, 2)


class MUSTER_PT_generator(widgets.FormationPanel):
    """Add cues from a seeded sequence"""

    bl_label = "Generator"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        settings = formation.generator_settings
        layout.use_property_decorate = False
        layout.prop(settings, "batch")
        widgets.rows(layout, settings, [name for name in GENERATOR if not name.startswith("use_")])
        if body := widgets.section(layout, "Layouts"):
            body.use_property_split = False
            grid = body.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            for name in GENERATOR:
                if name.startswith("use_"):
                    grid.prop(settings, name, toggle=True)
        layout.operator("muster.generate", icon="SEQUENCE")


CLASSES = (MUSTER_UL_demos, MUSTER_PT_demos, MUSTER_PT_generator, MUSTER_PT_gallery)
