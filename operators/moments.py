"""Pick what a start or an end follows."""

from typing import Any

from bpy.props import EnumProperty, StringProperty

from ..api import following
from ..core.base.errors import MusterError
from ..host.stored.active import active_object
from .base import FormationAction

# Blender does not copy the texts, so they must be kept.
_items: list[tuple[str, str, str]] = []


def _choices(operator: Any, context: Any) -> list[tuple[str, str, str]]:
    try:
        labels = following.moments_for(active_object(context), operator.path)
    except MusterError:
        labels = {}
    _items[:] = [(label, label, "") for label in labels]
    return _items


class MUSTER_OT_follow(FormationAction):
    """Follow a marker, or the start or end of something else, in place of a frame"""

    bl_idname = "muster.follow"
    bl_label = "Follow"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "choice"

    path: StringProperty(options={"HIDDEN"})
    choice: EnumProperty(name="Moment", description="What to follow", items=_choices)

    def invoke(self, context: Any, _event: Any) -> Any:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def run(self, context: Any) -> None:
        following.follow(active_object(context), self.path, self.choice)


CLASSES = (MUSTER_OT_follow,)
