"""Named groups of units, and how units walk."""

from typing import Any

from ..host.live.preview import Preview
from ..host.stored.active import selected_item
from ..host.stored.options import UNIT
from . import widgets


class MUSTER_UL_roles(widgets.ItemRows):
    """The list of roles, each with its count or share"""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split = layout.split(factor=0.7)
        widgets.item_name(split, item, "COMMUNITY")
        split.label(text=f"{item.share:.0%}" if item.use_share else str(item.count))


class MUSTER_PT_roles(widgets.AddedPanel):
    feature = "roles"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        widgets.item_list(layout, formation, "role", "role").operator(
            "muster.add_role", text="", icon="ADD"
        )
        if role := selected_item(formation, "role"):
            has_selection = role.selection or formation.selection_list
            first = ("count", "use_share", "share", *["selection"] * bool(has_selection), "place")
            widgets.rows(layout, role, (*first, "color", *UNIT, "unit_scale"))
            has_model = bool(role.unit_object or role.unit_collection)
            if body := widgets.section(layout, "Size"):
                sizes = ("unit_radius", "unit_length", "unit_height")
                widgets.rows(body, role, (*sizes, *["forward"] * has_model))
            if has_model and (body := widgets.section(layout, "Walk Cycle")):
                widgets.gait(body, role, of_role=True)


class MUSTER_PT_walk_cycle(widgets.AddedPanel):
    feature = "walk_cycle"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        widgets.gait(layout, formation)


CLASSES = (MUSTER_UL_roles, MUSTER_PT_roles, MUSTER_PT_walk_cycle)
