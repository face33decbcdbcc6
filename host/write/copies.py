"""Real objects for a unit, which share its model's data."""

from typing import Any

import bpy
from mathutils import Matrix

from ..blender import compat
from ..read import dependencies
from ..read.models import Model
from ..read.reader import Reader


def copy_model(model: Model) -> list[Any]:
    """New objects that copy a model, in no collection. The first is the one to move."""
    if model.is_collection:
        holder = bpy.data.objects.new("Unit", None)
        holder.empty_display_size, holder.rotation_mode = 0.1, "QUATERNION"
        # A rig must be real for each unit to be at its own point of the walk.
        if not model.gait:
            holder.instance_type, holder.instance_collection = "COLLECTION", model.source
            return [holder]
    copies = {part: part.copy() for part in model.parts}
    for copy in copies.values():
        copy.hide_viewport = copy.hide_render = copy.hide_select = False
        if len(copies) > 1:
            _rewire(copy, copies)
    if not model.is_collection:
        _free(copies[model.source])
        return list(copies.values())
    for original, copy in copies.items():
        if original.parent not in copies:
            copy.parent = holder
            copy.matrix_parent_inverse = Matrix.Translation(-model.source.instance_offset)
    return [holder, *copies.values()]


def helpers_of(model: Model, reader: Reader) -> dict[Any, Any]:
    """The outside objects that the model's modifiers use, such as a mirror's or a lattice.

    Each maps to the matrix from its parent's space to the model's.
    """
    if model.is_collection and not model.gait:
        return {}
    named = (
        target
        for part in model.parts
        for modifier in part.modifiers
        for _, target in dependencies.pointers(modifier)
    )
    if model.is_collection:
        into_model = Matrix.Translation(-model.source.instance_offset)
    else:
        into_model = Matrix(reader.rest_matrix(model.source)).inverted_safe()
    return {
        each: into_model @ Matrix(reader.rest_matrix(each.parent)) @ each.matrix_parent_inverse
        if each.parent
        else into_model
        for each in named
        if isinstance(each, bpy.types.Object) and each not in model.parts
    }


def copy_helpers(helpers: dict[Any, Any], parts: list[Any]) -> list[Any]:
    """Hidden copies that move with a copy of the model, so that its modifiers give its shape."""
    copies = {helper: helper.copy() for helper in helpers}
    for helper, copy in copies.items():
        copy.parent, copy.matrix_parent_inverse = parts[0], helpers[helper]
        copy.hide_viewport = copy.hide_render = True
        copy.constraints.clear()
    if copies:
        for part in parts:
            _rewire(part, copies)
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
        for name, target in list(dependencies.pointers(user)):
            if target in copies:
                setattr(user, name, copies[target])
    if copy.animation_data:
        for curve in copy.animation_data.drivers:
            for target in (
                target for variable in curve.driver.variables for target in variable.targets
            ):
                if target.id in copies:
                    target.id = copies[target.id]


def _free(root: Any) -> None:
    """Remove all that would move the copy, so that only the bake does."""
    root.parent = None
    # A rig keeps its drivers, and the action that poses its bones.
    if root.animation_data:
        drivers, moves = root.animation_data.drivers, (*dependencies.CHANNELS, *dependencies.DELTAS)
        for driver in [driver for driver in drivers if driver.data_path in moves]:
            drivers.remove(driver)
        curves = compat.curves_in_use(root.animation_data)
        if root.type != "ARMATURE" or any(curve.data_path in moves for curve in curves):
            root.animation_data.action = None
        if root.type != "ARMATURE":
            for track in list(root.animation_data.nla_tracks):
                root.animation_data.nla_tracks.remove(track)
    root.constraints.clear()
    root.rotation_mode = "QUATERNION"
    root.delta_location, root.delta_scale = (0, 0, 0), (1, 1, 1)
    root.delta_rotation_quaternion = (1, 0, 0, 0)
