"""A panel for each plain list, such as the clips and the casualties."""

from typing import Any

from ..core.model.lists import PLAIN_LISTS, ItemList
from ..core.schema.settings import ShareSettings
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored.active import selected_item
from ..overlays.lanes import span_of
from . import widgets


def _classes(declared: ItemList) -> tuple[type, type]:
    def row(_self: Any, context: Any, layout: Any, item: Any, _index: int) -> None:
        split = layout.split(factor=0.45)
        widgets.item_name(split, item, declared.icon)
        split.label(
            text=widgets.span_text(*span_of(item, runtime.peek(item.id_data, context.scene)))
        )

    def show(_self: Any, layout: Any, formation: Any, _preview: Preview | None) -> None:
        add = widgets.item_list(layout, formation, declared.noun, declared.noun)
        add.operator(f"muster.add_{declared.label.lower()}", text="", icon="ADD")
        if item := selected_item(formation, declared.noun):
            names = [n for n in item.PARAMS if n not in ShareSettings.PARAMS]
            shown = widgets.actions(item, "action") if "action" in names else []
            widgets.rows(layout, item, [n for n in names if n in shown or n[:6] != "action"])
            if "roles" in item.PARAMS:
                widgets.who(layout, item)

    plural = declared.plural
    listed = {"__doc__": f"The {plural}, each with its frames", "show": row}
    return (
        type(f"MUSTER_UL_{plural}", (widgets.ItemRows,), listed),
        type(f"MUSTER_PT_{plural}", (widgets.AddedPanel,), {"feature": plural, "show": show}),
    )


CLASSES = tuple(cls for each in PLAIN_LISTS for cls in _classes(each))
