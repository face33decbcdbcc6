"""Pick the name of a marker, role, selection or shape. Blender 5's own field makes no undo step."""

from typing import Any

from bpy.props import EnumProperty, StringProperty

from ..core.base.errors import MusterError
from ..host.stored import names
from ..host.stored.active import active_object
from .base import FormationAction

# Blender does not copy the texts, so they must be kept.
_items: list[tuple[str, str, str]] = []


def _setting(context: Any, path: str) -> tuple[Any, Any]:
    owner, _, name = path.rpartition(".")
    try:
        return (holder := active_object(context).path_resolve(owner)), holder.PARAMS[name]
    except (ValueError, LookupError, AttributeError):
        raise MusterError(f"There is no setting {path!r}") from None


def _choices(operator: Any, context: Any) -> list[tuple[str, str, str]]:
    try:
        known = names.choices(*_setting(context, operator.path))
    except (MusterError, KeyError):
        known = []
    _items[:] = [(f"={name}", name or "(None)", "") for name in dict.fromkeys([*known, ""])]
    return _items


class MUSTER_OT_pick_name(FormationAction):
    """Pick one from a list"""

    bl_idname = "muster.pick_name"
    bl_label = "Pick"
    bl_options = {"UNDO", "INTERNAL"}
    bl_property = "choice"

    path: StringProperty(options={"HIDDEN"})
    choice: EnumProperty(name="Name", description="The name to set", items=_choices)

    def invoke(self, context: Any, _event: Any) -> Any:
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def run(self, context: Any) -> None:
        holder, param = _setting(context, self.path)
        setattr(holder, param.name, self.choice[1:])


CLASSES = (MUSTER_OT_pick_name,)
