"""Named groups of units."""

from typing import Any

from ..core.schema.settings import RoleSettings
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


class MUSTER_PT_roles(widgets.FormationPanel):
    """Named groups of units with their own settings"""

    bl_label = "Roles"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        widgets.item_list(layout, formation, "role", "role").operator(
            "muster.add_role", text="", icon="ADD"
        )
        if role := selected_item(formation, "role"):
            widgets.rows(layout, role, (*RoleSettings.PARAMS, *UNIT))
            if role.unit_object or role.unit_collection:
                widgets.gait(layout, role, of_role=True)


CLASSES = (MUSTER_UL_roles, MUSTER_PT_roles)
