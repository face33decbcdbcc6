"""What the user is working on."""

from typing import Any

from .references import is_formation


def active_formation(context: Any) -> Any:
    """The settings of the active formation, or None."""
    obj = getattr(context, "object", None)
    return obj.muster if is_formation(obj) else None


def selected_item(owner: Any, noun: str) -> Any:
    """The selected cue, behavior or role, or None."""
    items, index = getattr(owner, f"{noun}_list"), getattr(owner, f"active_{noun}")
    return items[index] if index < len(items) else None


def select_only(context: Any, obj: Any) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    if context.view_layer.objects.get(obj.name) == obj:
        obj.select_set(True)
        context.view_layer.objects.active = obj


def edited_slots(context: Any) -> Any:
    """The formation object whose slots the active mesh stands for, or None."""
    obj = getattr(context, "object", None)
    return obj.muster.slots_of if obj and obj.is_property_set("muster") else None
