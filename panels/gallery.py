"""The demo gallery, and the sequence generator."""

from typing import Any

from ..core.kinds.generator import GENERATOR
from ..gallery import DEMOS
from ..host.live.preview import Preview
from ..host.stored.active import active_formation
from . import widgets


class MUSTER_PT_gallery(widgets.SidebarPanel):
    """Ready-made demos to add to the scene"""

    bl_label = "Gallery"

    def draw(self, context: Any) -> None:
        layout, manager = self.layout, context.window_manager
        layout.template_icon_view(
            manager, "muster_demo", show_labels=True, scale=7, scale_popup=6.5
        )
        button = layout.operator(
            "muster.add_demo", text=f"Add {DEMOS[manager.muster_demo].label}", icon="ADD"
        )
        button.demo, button.camera = manager.muster_demo, manager.muster_demo_camera
        layout.prop(manager, "muster_demo_camera")
        if active_formation(context):
            layout.operator("muster.frame_camera", text="Frame This Formation", icon="CAMERA_DATA")
        if (shading := context.space_data.shading).type == "SOLID":
            layout.prop_enum(shading, "type", "MATERIAL", text="Show Unit Colors")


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


CLASSES = (MUSTER_PT_generator, MUSTER_PT_gallery)
