"""Overlays, viewport load and statistics."""

from typing import Any

from ..core.base.cache import SHAPES, SOLUTIONS
from ..host.live.preview import Preview
from ..host.stored import options
from . import widgets


class MUSTER_PT_display(widgets.FormationPanel):
    """Overlays, viewport detail and statistics"""

    bl_label = "Display"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        column = layout.column(heading="Overlays")
        for name in options.DISPLAY:
            if name.startswith("show_"):
                column.prop(formation, name)
        widgets.rows(layout, formation, ("viewport_share", "as_points", "all_attributes"))
        layout.operator("muster.frame_camera", icon="CAMERA_DATA")
        if body := widgets.section(layout, "Statistics"):
            column = body.column(align=True)
            if preview and preview.player:
                widgets.figure(column, "Units", f"{preview.player.count:,}")
                for stage, milliseconds in preview.timings.items():
                    widgets.figure(column, stage, f"{milliseconds:.2f} ms")
            widgets.figure(column, "Caches", f"{(SHAPES.nbytes + SOLUTIONS.nbytes) / 2**20:.1f} MB")


CLASSES = (MUSTER_PT_display,)
