"""Copies of some data, whose drivers read a scratch scene in place of the real one.

Blender evaluates a scene's keys and its current frame only while that scene itself plays.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import bpy

from . import compat
from .parts import constraints_of, driver_targets, drivers_of, pointers

_SHAPES = (bpy.types.Mesh, bpy.types.Curve, bpy.types.Lattice, bpy.types.Armature)


def reads_scene(blocks: Sequence[Any], scene: Any) -> bool:
    """Whether a driver on any of these names the scene."""
    return any(
        target.id == scene for block in blocks if block != scene for target in driver_targets(block)
    )


def _needs_copy(block: Any) -> bool:
    if isinstance(block, bpy.types.Object):
        # A copy would not be in the physics cache.
        return not block.rigid_body
    if isinstance(block, _SHAPES):
        return bool(drivers_of(block) or drivers_of(getattr(block, "shape_keys", None)))
    return isinstance(block, bpy.types.NodeTree | bpy.types.Texture)


def make(blocks: Sequence[Any], scene: Any, scratch_scene: Any, owned: list[Any]) -> dict[Any, Any]:
    """For each of `blocks` that may depend on the scene, its stand-in. New data joins `owned`."""
    copies = {block: block.copy() for block in blocks if _needs_copy(block)}
    owned += copies.values()
    for block, copy in list(copies.items()):
        if getattr(block, "shape_keys", None):
            copies[block.shape_keys] = copy.shape_keys
        if isinstance(copy, bpy.types.Object):
            _disown(copy, owned)
    for copy in copies.values():
        rewire(copy, copies | {scene: scratch_scene})
    return copies


def _disown(copy: Any, owned: list[Any]) -> None:
    """A copy of a formation must not pass for one, or share its points."""
    if copy.is_property_set("muster") and copy.muster.version:
        copy.muster.version = 0
        copy.modifiers.clear()
        owned.append(mesh := bpy.data.meshes.new(copy.name))
        copy.data = mesh


def rewire(copy: Any, copies: Mapping[Any, Any]) -> None:
    """Point a copy at its fellow copies, not at the originals."""
    for target in driver_targets(copy):
        if target.id in copies:
            target.id = copies[target.id]
    for user in _users_of_pointers(copy):
        for name, target in list(pointers(user)):
            if target in copies and not user.is_property_readonly(name):
                setattr(user, name, copies[target])
    if not isinstance(copy, bpy.types.Object):
        return
    for modifier in copy.modifiers:
        compat.remap_modifier_inputs(modifier, copies)
    if copy.data in copies:
        copy.data = copies[copy.data]
    if copy.parent in copies:
        inverse, kind = copy.matrix_parent_inverse.copy(), copy.parent_type
        copy.parent = copies[copy.parent]
        copy.parent_type, copy.matrix_parent_inverse = kind, inverse


def _users_of_pointers(block: Any) -> Iterator[Any]:
    if isinstance(block, bpy.types.NodeTree):
        for node in block.nodes:
            yield node
            yield from node.inputs
    if isinstance(block, bpy.types.Object):
        yield from block.modifiers
        for constraint in constraints_of(block):
            yield constraint
            yield from getattr(constraint, "targets", ())
