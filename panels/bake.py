"""Baking and export."""

from typing import Any

from ..api import baking
from ..core.base.errors import MusterError
from ..core.motion.emitter import live_of
from ..host.baking import records
from ..host.blender.scenes import playback_of, scene_of
from ..host.live.preview import Preview
from ..host.stored import options
from ..host.stored.references import own_bake
from . import widgets


class MUSTER_PT_bake(widgets.AddedPanel):
    feature = "bake"
    is_for_all = True

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        unused = () if formation.bake_tolerance else ("bake_angle_tolerance",)
        widgets.rows(layout, formation, [name for name in options.BAKE if name not in unused])
        if preview and preview.player:
            _estimate(layout, formation, live_of(preview.player).count)
        if preview and preview.baked:
            _frames(layout, formation.id_data)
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


def _frames(layout: Any, obj: Any) -> None:
    bake, playback = own_bake(obj), playback_of(scene_of(obj))
    if bake and not records.covers(bake, playback.first, playback.last):
        first, last = map(widgets.frame_text, bake.muster.frames)
        widgets.message(layout, f"The bake has only frames {first} to {last}")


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


CLASSES = (MUSTER_PT_bake, widgets.popover_of(MUSTER_PT_bake, "MUSTER_PT_bake_popover", 13))
