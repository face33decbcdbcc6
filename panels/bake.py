"""Baking."""

from typing import Any

from ..host import options
from ..host.live import Live
from ..operators.base import LongAction
from . import widgets


class MUSTER_PT_bake(widgets.FormationPanel):
    bl_label = "Bake"

    def show(self, layout: Any, formation: Any, live: Live | None) -> None:
        widgets.rows(layout, formation, options.BAKE)
        if LongAction.running:
            _, label, done = LongAction.running
            layout.progress(text=label, factor=done)
            return
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator(
            "muster.bake", text="Bake Again" if live and live.baked else "Bake", icon="REC"
        )
        row.operator("muster.clear_bake", icon="X")


CLASSES = (MUSTER_PT_bake,)
