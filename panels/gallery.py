"""The demo gallery, and the sequence generator."""

from typing import Any

from ..core.kinds.generator import GENERATOR
from ..host.live.preview import Preview
from ..host.stored.active import active_formation
from ..operators import demos
from . import widgets


class MUSTER_PT_gallery(widgets.SidebarPanel):
    """Ready-made demos to add to the scene"""

    bl_label = "Gallery"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_formation(context) is None

    def draw(self, context: Any) -> None:
        demos.draw_gallery(self.layout, context)


class MUSTER_PT_generator(widgets.AddedPanel):
    feature = "generator"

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


CLASSES = (MUSTER_PT_generator, MUSTER_PT_gallery)
