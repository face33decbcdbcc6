"""Real objects for a unit, which share its model's data."""

from typing import Any

import bpy

from ..models import Model


def copy_model(model: Model) -> list[Any]:
    """New objects in no collection. The first is the one to move."""
    if model.is_collection:
        holder = bpy.data.objects.new("Unit", None)
        holder.instance_type, holder.instance_collection = "COLLECTION", model.source
        holder.empty_display_size = 0.1
        return [holder]
    copies = {part: part.copy() for part in model.parts}
    for copy in copies.values():
        copy.hide_viewport = copy.hide_render = copy.hide_select = False
        if len(copies) > 1:
            _rewire(copy, copies)
    root = copies[model.source]
    _free(root)
    return list(copies.values())


def _rewire(copy: Any, copies: dict[Any, Any]) -> None:
    """Point a copy at its fellow copies, not at the originals."""
    if copy.parent in copies:
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.matrix_parent_inverse = inverse
    bones = copy.pose.bones if copy.pose else ()
    for user in (
        *copy.modifiers,
        *copy.constraints,
        *(c for bone in bones for c in bone.constraints),
    ):
        for name in ("object", "target", "pole_target"):
            if getattr(user, name, None) in copies:
                setattr(user, name, copies[getattr(user, name)])


def _free(root: Any) -> None:
    """Take away all that would move the copy, so that only the bake does."""
    root.parent = None
    root.animation_data_clear()
    root.constraints.clear()
    root.rotation_mode = "QUATERNION"
    root.delta_location, root.delta_scale = (0, 0, 0), (1, 1, 1)
    root.delta_rotation_quaternion = (1, 0, 0, 0)
