"""What the user is working on."""

from typing import Any

import bpy

from ..blender.scratch import is_removed
from .references import is_formation

# The session_uid and the object, or nothing. It is no part of the file.
_pin: list[Any] = []


def pinned() -> Any:
    """The formation object that the panels stay on, or None."""
    if _pin and is_removed(_pin[1]):
        # Undo makes every object anew.
        found = [obj for obj in bpy.data.objects if obj.session_uid == _pin[0]]
        _pin[:] = [_pin[0], *found] if found else []
    return _pin[1] if _pin else None


def pin(obj: Any) -> None:
    """Keep the panels on a formation object, whatever is selected. None lets go."""
    _pin[:] = [obj.session_uid, obj] if obj else []


def active_formation(context: Any) -> Any:
    """The settings of the pinned formation, or else of the active one, or None."""
    obj = pinned()
    if not (obj and context.scene.objects.get(obj.name) == obj):
        obj = getattr(context, "object", None)
    return obj.muster if is_formation(obj) else None


def active_object(context: Any) -> Any:
    return active_formation(context).id_data


def selected_item(owner: Any, noun: str) -> Any:
    """The selected cue, behavior or role, or None."""
    items, index = getattr(owner, f"{noun}_list"), getattr(owner, f"active_{noun}")
    return items[index] if index < len(items) else None


def selected_shape(formation: Any) -> tuple[Any, int]:
    """The selected cue or its selected part, or None, and its number there. The cue's own is 0."""
    cue = selected_item(formation, "cue")
    has_parts = cue and (cue.reuse == "none" or not formation.active_cue)
    number = cue.shown_part if has_parts and cue.shown_part <= len(cue.part_list) else 0
    return cue.part_list[number - 1] if number else cue, number


def select_only(context: Any, obj: Any) -> None:
    if is_formation(obj) and pinned():
        pin(obj)
    for other in context.selected_objects:
        other.select_set(False)
    if context.view_layer.objects.get(obj.name) == obj:
        obj.select_set(True)
        context.view_layer.objects.active = obj


def edited_slots(context: Any) -> Any:
    """The formation object whose slots the active mesh stands for, or None."""
    obj = getattr(context, "object", None)
    return obj.muster.slots_of if obj and obj.is_property_set("muster") else None


def route_at_hand(formation: Any) -> Any:
    """The selected cue's own route if that has waypoints to edit, and else the formation's."""
    cue = selected_item(formation, "cue")
    is_detached = cue and formation.active_cue and cue.route_settings.kind == "waypoints"
    return (cue if is_detached else formation).route_settings
