"""Baking and export."""

from typing import Any

from ..api import baking
from ..core.base.errors import MusterError
from ..host.live.preview import Preview
from ..host.stored import options
from . import widgets


class MUSTER_PT_bake(widgets.FormationPanel):
    """Make the animation permanent"""

    bl_label = "Bake"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        unused = () if formation.bake_tolerance else ("bake_angle_tolerance",)
        widgets.rows(layout, formation, [name for name in options.BAKE if name not in unused])
        if preview and preview.player:
            _estimate(layout, formation, preview.player.count)
        if preview and preview.bake_is_stale:
            widgets.message(layout, "The bake is out of date")
        if not widgets.progress_of(layout, "MUSTER_OT_bake"):
            row = layout.row(align=True)
            row.scale_y = 1.3
            row.operator(
                "muster.bake",
                text="Bake Again" if preview and preview.baked else "Bake",
                icon="REC",
            )
            row.operator("muster.clear_bake", icon="X")
        layout.menu("MUSTER_MT_export", icon="EXPORT")


def _estimate(layout: Any, formation: Any, count: int) -> None:
    try:
        keys, size, is_heavy = baking.estimate(formation.id_data, count)
    except MusterError as error:
        widgets.message(layout, str(error))
        return
    column = layout.column(align=True)
    if keys is not None:
        widgets.figure(column, "Keys", f"About {keys:,}")
    widgets.figure(column, "Size", f"About {size / 1e6:,.1f} MB")
    if is_heavy:
        widgets.message(
            layout, "This many objects will not play in real time. A Cache will", "INFO"
        )


CLASSES = (MUSTER_PT_bake,)
