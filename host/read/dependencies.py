"""What an object's place and shape depend on, and until when they change."""

import math
from collections.abc import Iterator
from typing import Any

import bpy

from ..blender import compat, scatter
from ..blender.parts import (
    constraints_of,
    curves_on,
    drivers_of,
    pointers,
    strips_of,
)
from ..blender.scenes import camera_cuts
from ..stored.references import is_formation
from . import physics

CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_TIMED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE"),
    *("MESH_SEQUENCE_CACHE", "PARTICLE_INSTANCE", "SOFT_BODY", "WAVE"),
}
_TIMED_CONSTRAINTS = {"CAMERA_SOLVER", "FOLLOW_TRACK", "OBJECT_SOLVER", "TRANSFORM_CACHE"}
_DATA_SOCKETS = ("OBJECT", "COLLECTION", "IMAGE", "TEXTURE")
# What shapes a curve, a text or a texture.
_SHAPING = ("bevel_object", "taper_object", "follow_curve", "image")
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake"}


def _pointed_at(struct: Any) -> Iterator[Any]:
    yield from (value for _, value in pointers(struct))
    for target in getattr(struct, "targets", ()):
        yield target.target


def _direct(block: Any, geometry: bool, scene: Any) -> Iterator[Any]:
    for curve in drivers_of(block):
        for variable in curve.driver.variables:
            is_context = variable.type == "CONTEXT_PROP"
            yield from [scene] if is_context else (target.id for target in variable.targets)
            if scene and variable.targets[0].data_path.startswith("camera"):
                yield from (scene.camera, *(camera for _, camera in camera_cuts(scene)))
    yield from actions_of(block)
    yield getattr(block, "shape_keys", None)
    if isinstance(block, bpy.types.NodeTree):
        for node in block.nodes:
            yield getattr(node, "node_tree", None)
            sockets: Any = node.inputs
            yield from (s.default_value for s in sockets if s.type in _DATA_SOCKETS)
    elif isinstance(block, bpy.types.Collection) and geometry:
        yield from block.all_objects
    elif isinstance(block, bpy.types.Curve | bpy.types.Texture):
        yield from (getattr(block, name, None) for name in _SHAPING)
    elif isinstance(block, bpy.types.Object):
        yield from _direct_of_object(block, geometry, scene)


def _direct_of_object(obj: Any, geometry: bool, scene: Any) -> Iterator[Any]:
    yield obj.parent
    yield scene if obj.rigid_body else None
    for constraint in constraints_of(obj):
        yield from _pointed_at(constraint)
    if geometry:
        yield obj.data or obj.instance_collection
        yield from scatter.sources_of(obj)
        for modifier in obj.modifiers:
            yield from _pointed_at(modifier)
            yield from compat.modifier_inputs(modifier)


def actions_of(block: Any) -> list[Any]:
    """The actions that play on a data-block."""
    animation = getattr(block, "animation_data", None)
    users = [animation, *strips_of(block)] if animation else []
    return [user.action for user in users if user.action]


def has_plain_parent(obj: Any) -> bool:
    """Whether an object's parent, if it has one, hands it nothing but its own matrix."""
    parent = obj.parent
    return parent is None or (
        obj.parent_type == "OBJECT" and not (parent.type == "CURVE" and parent.data.use_path)
    )


def closure(obj: Any, scene: Any, geometry: bool = False) -> list[Any]:
    """The object and all that it depends on in a scene, which may be among it."""
    found, known = [obj], {obj, None}
    for block in found:
        # Another formation's instancer is no part of anything's shape.
        deep = geometry if block == obj else not is_formation(block)
        new = [each for each in dict.fromkeys(_direct(block, deep, scene)) if each not in known]
        found += new
        known.update(new)
    return found


def _runs_by_itself(block: Any) -> bool:
    """Whether a data-block changes with time in a way that no key shows."""
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in block.nodes)
    if isinstance(block, bpy.types.Image):
        return block.source in ("SEQUENCE", "MOVIE")
    return isinstance(block, bpy.types.Object) and (
        any(modifier.type in _TIMED_MODIFIERS for modifier in block.modifiers)
        or any(constraint.type in _TIMED_CONSTRAINTS for constraint in block.constraints)
    )


def curve_settles(curve: Any) -> float:
    """The frame from which an F-curve holds still, or infinity."""
    goes_on = curve.extrapolation != "CONSTANT" or len(curve.modifiers)
    return math.inf if goes_on else float(curve.range()[1])


def _settles(block: Any, scene: Any) -> float:
    if drivers_of(block) or _runs_by_itself(block):
        return math.inf
    ends = [*map(curve_settles, curves_on(block)), *(strip.frame_end for strip in strips_of(block))]
    if physics.is_simulated(block, scene):
        ends.append(scene.rigidbody_world.point_cache.frame_end)
    return max(ends, default=-math.inf)


def settles(obj: Any, blocks: list[Any], scene: Any, geometry: bool) -> float:
    """The frame from which an object's matrix, or its own shape, is sure to hold still.

    That is minus infinity if it never changes, and infinity if its end is not known.
    """
    if (
        geometry
        and obj.data
        and not obj.modifiers
        and obj.parent_type not in ("ARMATURE", "LATTICE")
    ):
        blocks = closure(obj.data, scene, geometry)
    return max(_settles(block, scene) for block in blocks)
