"""The actions that characters play for a while."""

from typing import Any

from ..host.live.preview import Preview
from ..host.stored.active import selected_item
from . import widgets


class MUSTER_UL_clips(widgets.ItemList):
    """The clips, each with its frames"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split = layout.split(factor=0.6)
        widgets.item_name(split, item, "ACTION")
        end = widgets.frame_text(item.end) if item.use_end else ""
        split.label(text=f"{widgets.frame_text(item.start)} \u2192 {end}")


class MUSTER_PT_clips(widgets.FormationPanel):
    """Actions that the characters play for a while"""

    bl_label = "Clips"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        add = widgets.item_list(layout, formation, "clip", "clip")
        add.operator("muster.add_clip", text="", icon="ADD")
        if clip := selected_item(formation, "clip"):
            widgets.rows(layout, clip)


CLASSES = (MUSTER_UL_clips, MUSTER_PT_clips)
