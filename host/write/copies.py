"""Real objects for a unit, which share its model's data."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import bpy
from mathutils import Matrix

from ...core.base.digest import digest, rounded
from ..blender import compat, modifiers
from ..blender.parts import curves_on, pointers
from ..blender.stand_ins import rewire
from ..read import dependencies
from ..read.models import Model
from ..read.reader import Reader


def copy_model(model: Model) -> list[Any]:
    """New objects that copy a model, in no collection. The first is the one to move."""
    if model.is_collection:
        holder = bpy.data.objects.new("Unit", None)
        holder.empty_display_size, holder.rotation_mode = 0.1, "QUATERNION"
        if model.is_instanced:
            holder.instance_type, holder.instance_collection = "COLLECTION", model.source
            return [holder]
    copies = {part: part.copy() for part in model.parts}
    for copy in copies.values():
        copy.hide_viewport = copy.hide_render = copy.hide_select = False
        if len(copies) > 1:
            rewire(copy, copies)
        if model.material:
            _paint(copy, model.material)
    if not model.is_collection:
        _free(copies[model.source])
        return list(copies.values())
    for original, copy in copies.items():
        if original.parent not in copies:
            copy.parent = holder
            copy.matrix_parent_inverse = Matrix.Translation(-model.source.instance_offset)
    return [holder, *copies.values()]


def _paint(part: Any, material: Any) -> None:
    """Its data is shared with the model, which keeps its own materials."""
    if not part.material_slots and hasattr(part.data, "materials") and part.data.is_editable:
        part.data.materials.append(None)
    for slot in part.material_slots:
        slot.link = "OBJECT"
        slot.material = material


def _helpers_of(model: Model, reader: Reader, frame: float) -> dict[Any, Any]:
    """The outside objects that the model's modifiers use, such as a mirror's or a lattice.

    Each maps to the matrix from its parent's space to the model's.
    """
    if model.is_instanced:
        return {}
    named = (
        target
        for part in model.parts
        for modifier in part.modifiers
        for _, target in pointers(modifier)
    )
    if model.is_collection:
        into_model = Matrix.Translation(-model.source.instance_offset)
    else:
        into_model = Matrix(reader.matrix(model.source)(frame)).inverted_safe()
    return {
        each: into_model @ Matrix(reader.matrix(each.parent)(frame)) @ each.matrix_parent_inverse
        if each.parent
        else into_model
        for each in named
        if isinstance(each, bpy.types.Object) and each not in model.parts
    }


def _copy_helpers(helpers: dict[Any, Any], parts: list[Any]) -> list[Any]:
    """Hidden copies that move with a copy of the model, so that its modifiers give its shape."""
    copies = {helper: helper.copy() for helper in helpers}
    for helper, copy in copies.items():
        copy.parent, copy.matrix_parent_inverse = parts[0], helpers[helper]
        copy.hide_viewport = copy.hide_render = True
        copy.constraints.clear()
    if copies:
        for part in parts:
            rewire(part, copies)
    return list(copies.values())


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


class Copier:
    """Makes the objects of one model's units: those that show, and then the hidden helpers."""

    def __init__(self, model: Model, reader: Reader, frame: float) -> None:
        """The helpers are placed as they are on `frame`."""
        self.model, self._helpers = model, _helpers_of(model, reader, frame)
        # What each object is a copy of, but for the empty that holds a collection.
        self.originals = [*(() if model.is_instanced else model.parts), *self._helpers]
        self.shown = len(self.originals) - len(self._helpers) + model.is_collection

    @cached_property
    def key(self) -> str:
        """Equal for two copiers whose copies are alike, with the settings of their modifiers."""
        stacks = [
            [
                modifiers.described(each, {c.data_path for c in curves_on(part)})
                for each in part.modifiers
            ]
            for part in self.originals
        ]
        return digest(
            self.model.fingerprint(), stacks, [rounded(each) for each in self._helpers.values()]
        )

    def copy(self) -> list[Any]:
        parts = copy_model(self.model)
        if self.model.gait:
            silence(parts, self.model)
            own_shapes(parts, self.model)
        return [*parts, *_copy_helpers(self._helpers, parts)]

    def names(self, name: str) -> list[str]:
        """The names of a unit's objects."""
        others = self.originals[0 if self.model.is_collection else 1 :]
        return [name, *(f"{name} {each.name}" for each in others)]


def own_shapes(parts: Sequence[Any], model: Model) -> None:
    """Shape keys are a mesh's, so a copy whose keys play needs a mesh of its own."""
    for at in model.shaped:
        part = parts[at + model.is_collection]
        part.data = part.data.copy()
        part.data["muster_baked"] = True
        _mute(part.data.shape_keys)


def silence(parts: Sequence[Any], model: Model) -> None:
    """Take their own actions off the copies of rigs, and of props that act. Drivers stay."""
    props = {share.part for act in model.acts if act for share in act.props}
    for prop in (parts[at + model.is_collection] for at in props):
        if not prop.pose and (animation := prop.animation_data):
            animation.action = None
            for track in list(animation.nla_tracks):
                animation.nla_tracks.remove(track)
    for rig in (part for part in parts if part.type == "ARMATURE"):
        _mute(rig)


def _mute(block: Any) -> None:
    """What its own action has moved goes back to rest, whichever frame it was copied on."""
    if animation := block.animation_data:
        strips = [each for track in animation.nla_tracks if not track.mute for each in track.strips]
        curves = (each for user in (animation, *strips) for each in compat.curves_in_use(user))
        names = {each.data_path.partition('["')[2].rpartition('"]')[0] for each in curves}
        is_rig = hasattr(block, "pose")
        for each in block.pose.bones if is_rig else block.key_blocks:
            if each.name in names and is_rig:
                each.matrix_basis = Matrix()
            elif each.name in names:
                each.value = 0
        animation.action = None
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)
