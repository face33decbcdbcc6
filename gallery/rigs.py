"""Rigs and actions for the demos' own figures."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bpy

from .stage import Stage

_CYCLE = 24


def rig_of(stage: Stage, name: str, heads: Mapping[str, Sequence[float]]) -> Any:
    """A new armature. Its bones point along Y, so their axes are the world's."""
    rig: Any = stage.object(name, bpy.data.armatures.new(name))
    layer = bpy.context.view_layer
    active, selected = layer.objects.active, list(layer.objects.selected)
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (x, y, z) in heads.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail = (x, y, z), (x, y + 0.1, z)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.select_set(rig in selected)
    layer.objects.active = active
    return rig


def skin(stage: Stage, rig: Any, boxes: list[Any], bone_of: Callable[[Any], str]) -> None:
    """`bone_of` names the one bone that moves a vertex."""
    body = stage.boxes(f"{rig.name} Body", boxes)
    body.parent, body.location = rig, (0, 0, 0)
    body.modifiers.new("Rig", "ARMATURE").object = rig
    groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in rig.data.bones}
    for vertex in body.data.vertices:
        groups[bone_of(vertex)].add([vertex.index], 1, "REPLACE")


def action_of(rig: Any, name: str, pose: Callable[[float], Mapping[str, Any]]) -> Any:
    """A new action of one cycle. `pose` gives each bone's offset at a share of the cycle."""
    for frame in range(_CYCLE + 1):
        for bone, offset in pose(frame / _CYCLE).items():
            rig.pose.bones[bone].location = offset
            rig.pose.bones[bone].keyframe_insert("location", frame=frame + 1)
    action, rig.animation_data.action = rig.animation_data.action, None
    action.name = f"{rig.name} {name}"
    for bone in rig.pose.bones:
        bone.location = (0, 0, 0)
    return action
