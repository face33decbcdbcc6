"""What an object's place and shape depend on, and a quick way to tell that it was edited."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ..blender import artwork, compat
from ..blender.drivers import driver_targets
from ..stored.references import adopter_of, is_formation
from ..stored.revisions import revision

CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale")
_KEY_NUMBERS = ("co", "handle_left", "handle_right")
# The interpolations past this one have settings of their own.
_BEZIER = 2
_TIMED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE"),
    *("MESH_SEQUENCE_CACHE", "PARTICLE_INSTANCE", "SOFT_BODY", "WAVE"),
}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput", "GeometryNodeBake"}


def pointers(struct: Any) -> Iterator[tuple[str, Any]]:
    """The settings of a modifier or constraint that name a data-block, and what they name."""
    for prop in struct.bl_rna.properties:
        if prop.type == "POINTER" and isinstance(
            value := getattr(struct, prop.identifier), bpy.types.ID
        ):
            yield prop.identifier, value


def _pointed_at(struct: Any) -> Iterator[Any]:
    yield from (value for _, value in pointers(struct))
    for target in getattr(struct, "targets", ()):
        yield target.target


def _direct(block: Any, geometry: bool) -> Iterator[Any]:
    yield from (target.id for target in driver_targets(block))
    yield getattr(block, "shape_keys", None)
    if isinstance(block, bpy.types.NodeTree):
        for node in block.nodes:
            yield getattr(node, "node_tree", None)
            sockets: Any = node.inputs
            yield from (s.default_value for s in sockets if s.type in ("OBJECT", "COLLECTION"))
    if isinstance(block, bpy.types.Collection) and geometry:
        yield from block.all_objects
    if not isinstance(block, bpy.types.Object):
        return
    yield block.parent
    bones = block.pose.bones if block.pose else ()
    for constraint in (*block.constraints, *(c for bone in bones for c in bone.constraints)):
        yield from _pointed_at(constraint)
    if geometry:
        yield block.data or block.instance_collection
        for modifier in block.modifiers:
            yield from _pointed_at(modifier)
            yield from compat.modifier_inputs(modifier)


def closure(obj: Any, geometry: bool = False) -> list[Any]:
    """The object and all that it depends on."""
    found = [obj]
    for block in found:
        # Another formation's instancer is no part of anything's shape.
        deep = geometry if block == obj else not is_formation(block)
        found += [
            b for b in dict.fromkeys(_direct(block, deep)) if b is not None and b not in found
        ]
    return found


def _changes_with_time(block: Any) -> bool:
    animation = getattr(block, "animation_data", None)
    if animation and (animation.action or animation.drivers or animation.nla_tracks):
        return True
    if isinstance(block, bpy.types.NodeTree):
        return any(node.bl_idname in _TIMED_NODES for node in block.nodes)
    if isinstance(block, bpy.types.Object):
        return bool(
            block.rigid_body
            or any(modifier.type in _TIMED_MODIFIERS for modifier in block.modifiers)
            or any(c.type in ("TRANSFORM_CACHE", "FOLLOW_TRACK") for c in block.constraints)
        )
    return False


def key_values(curve: Any) -> Array:
    """All the numbers that make up an F-curve's keys, in one flat array."""
    keys = curve.keyframe_points
    values = np.empty((len(_KEY_NUMBERS), 2 * len(keys)), np.float32)
    modes = np.empty((2, len(keys)), np.int32)
    for row, name in zip(values, _KEY_NUMBERS, strict=True):
        keys.foreach_get(name, row)
    keys.foreach_get("interpolation", modes[0])
    keys.foreach_get("easing", modes[1])
    dynamic = np.empty((3, len(keys) * (modes[0].max(initial=0) > _BEZIER)), np.float32)
    if dynamic.size:
        for row, name in zip(dynamic, ("back", "amplitude", "period"), strict=True):
            keys.foreach_get(name, row)
    return np.concatenate((values.ravel(), modes.ravel(), dynamic.ravel()))


def described_keys(curve: Any) -> list[Any]:
    """What decides an F-curve's value on any frame, if it has no modifiers."""
    return [curve.array_index, curve.extrapolation, key_values(curve)]


def _curve_stamp(curve: Any) -> tuple[Any, ...]:
    return (
        curve.as_pointer(),
        (curve.data_path, curve.array_index),
        (curve.mute, curve.extrapolation, len(curve.modifiers)),
        key_values(curve).tobytes(),
    )


def stamp(block: Any) -> list[Any]:
    """A value that differs after most edits, but not from one frame to the next.

    A script that edits data and then sets the frame sends no update event, so this is compared on
    every frame. It also proves that F-curves which signals hold still exist.
    """
    animation = getattr(block, "animation_data", None)
    parts: list[Any] = [block.users]
    if animation:
        curves = [_curve_stamp(curve) for curve in compat.curves_in_use(animation)]
        drivers = [(d.data_path, d.mute, d.driver.expression) for d in animation.drivers]
        parts += [curves, drivers, len(animation.nla_tracks)]
    if isinstance(block, bpy.types.Image):
        return [*parts, artwork.reading_of(block)]
    if not isinstance(block, bpy.types.Object):
        is_collection = isinstance(block, bpy.types.Collection)
        return [*parts, len(block.all_objects), len(block.children)] if is_collection else parts
    parent, edits = block.parent, revision(block)
    parts += (edits, parent, block.data, len(block.constraints), len(block.modifiers))
    if parent:
        parts.append(block.matrix_parent_inverse.copy())
    # An adopted object's delta transform is Muster's own doing. Only formations have edits.
    if not animation and (edits or not adopter_of(block)):
        parts.append(block.matrix_basis.copy())
    elif not animation or not (drivers or animation.nla_tracks):
        keyed = {curve[1] for curve in curves} if animation else set()
        parts += [
            value
            for name in CHANNELS
            for index, value in enumerate(getattr(block, name))
            if (name, index) not in keyed
        ]
    return parts


def moves(obj: Any, blocks: list[Any], geometry: bool) -> bool:
    """Whether an object's matrix, or its shape in its own space, may change with time."""
    if geometry and obj.data and not obj.modifiers:
        shape_keys = getattr(obj.data, "shape_keys", None)
        blocks = [obj.data, shape_keys] if shape_keys else [obj.data]
    return any(map(_changes_with_time, blocks))
