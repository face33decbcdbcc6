"""What the formation is told to do."""

from typing import Any

from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored.active import selected_item
from . import widgets


class MUSTER_UL_orders(widgets.ItemRows):
    """The orders, each with its frames"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split, preview = layout.split(factor=0.55), runtime.peek(item.id_data, context.scene)
        row = split.row(align=True)
        row.label(text=str(index))
        row.prop(item, "label", text="", emboss=False)
        right, known = split.row(), preview.orders[index : index + 1] if preview else []
        right.alignment = "RIGHT"
        right.label(text=widgets.span_text(known[0].start, known[0].end) if known else "")


class MUSTER_PT_orders(widgets.AddedPanel):
    feature = "orders"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        layout.operator("muster.give_orders", icon="CURSOR")
        add = widgets.item_list(layout, formation, "order", "order")
        add.operator_menu_enum("muster.add_order", "kind", text="", icon="ADD")
        if order := selected_item(formation, "order"):
            if formation.route_settings.kind != "orders":
                widgets.message(layout, "These play only while the route is Orders", "INFO")
            layout.prop(order, "kind")
            widgets.kind_rows(layout, order)
            widgets.rows(layout, order)
        widgets.rows(layout, formation, ("discipline",))
        if formation.route_settings.kind == "orders" and (body := widgets.section(layout, "March")):
            widgets.rows(body, formation.route_settings, ("turn",))
            widgets.rows(body, formation, ("unit_acceleration", "turn_radius", "time_scale"))


CLASSES = (MUSTER_UL_orders, MUSTER_PT_orders)
