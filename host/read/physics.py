"""Simulations of Blender's, whose result on a frame is known only once they are baked."""

from typing import Any

import bpy

from ..blender.parts import curves_on

_CACHED_MODIFIERS = {"CLOTH": "cloth", "SOFT_BODY": "soft body"}


def is_simulated(block: Any, scene: Any) -> bool:
    """Whether the scene's rigid body world moves an object."""
    world = scene.rigidbody_world
    if not (isinstance(block, bpy.types.Object) and block.rigid_body and world and world.enabled):
        return False
    if not world.collection or world.collection.all_objects.get(block.name) != block:
        return False
    body = block.rigid_body
    switched = any(curve.data_path.startswith("rigid_body.") for curve in curves_on(block))
    return bool(body.type == "ACTIVE" and (switched or (body.enabled and not body.kinematic)))


def unbaked(block: Any, scene: Any, geometry: bool) -> str:
    """What must be baked before an object's place, or its shape, is known ahead. Or nothing."""
    if is_simulated(block, scene) and not scene.rigidbody_world.point_cache.is_baked:
        return "is a rigid body that is not baked. Bake it under Scene > Rigid Body World > Cache"
    if not (geometry and isinstance(block, bpy.types.Object)):
        return ""
    modifiers: Any = block.modifiers
    for modifier in (each for each in modifiers if each.show_viewport):
        if modifier.type in _CACHED_MODIFIERS and not modifier.point_cache.is_baked:
            return (
                f"has {_CACHED_MODIFIERS[modifier.type]} that is not baked. Bake it under Physics"
            )
    return ""


def has_simulation_zone(block: Any) -> bool:
    """Whether a node tree simulates. Blender does not tell whether that has been baked."""
    return isinstance(block, bpy.types.NodeTree) and any(
        node.bl_idname == "GeometryNodeSimulationOutput" for node in block.nodes
    )
