"""The top of the tab. Its rows never come or go, so nothing below shifts under the mouse."""

from typing import Any

from ..host.live import runtime
from ..host.stored.active import active_formation, edited_slots, pinned
from ..operators.base import LongAction
from ..overlays.status import status_of
from . import widgets


class MUSTER_PT_status(widgets.SidebarPanel):
    """The formation's name and state, with Add, Check and Bake"""

    # A panel without a header would move the tab to the top of the sidebar, and back.
    bl_label = ""
    bl_options = {"HEADER_LAYOUT_EXPAND"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_formation(context) is not None and not edited_slots(context)

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        obj = active_formation(context).id_data
        row, is_pinned = layout.row(align=True), pinned() == obj
        row.prop(obj, "name", text="", icon="OUTLINER_OB_POINTCLOUD")
        row.operator(
            "muster.pin_panel",
            text="",
            icon="PINNED" if is_pinned else "UNPINNED",
            depress=is_pinned,
        )
        row.menu("MUSTER_MT_add_formation", text="", icon="DUPLICATE")
        row.operator("muster.help", text="", icon="HELP")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        obj = active_formation(context).id_data
        preview = runtime.peek(obj, context.scene)
        row, status = layout.row(align=True), status_of(obj, preview)
        if LongAction.running:
            row.progress(text=LongAction.running[1], factor=LongAction.running[2])
        elif preview and preview.work and not preview.paused:
            row.progress(
                text=f"Solving: {preview.progress.label or 'a draft shows'}",
                factor=preview.progress.done,
            )
        else:
            row.alert = status.icon == "ERROR"
            action = "muster.resume" if preview and preview.work else "muster.status"
            row.operator(
                action,
                text=status.text,
                icon=status.icon,
                translate=False,
                emboss=status.needs_notice,
            )
        row = layout.row()
        row.menu("MUSTER_MT_add_panel", icon="ADD")
        for name in ("check", "bake"):
            part = row.row(align=True)
            part.operator(f"muster.{name}")
            part.popover(f"MUSTER_PT_{name}_popover", text="", icon="DOWNARROW_HLT")


CLASSES = (MUSTER_PT_status,)
