"""A small rigged figure with a walk whose feet stay planted, and an idle."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np

from .stage import Stage

STRIDE = 1.4
_CYCLE = 24
_HIP, _ANKLE = 0.85, 0.05


class Walker(NamedTuple):
    """A figure's armature object, and its walk and idle actions."""

    rig: Any
    walk: Any
    idle: Any


def _rig(stage: Stage, name: str) -> Any:
    """A new armature. Each leg stretches from its hip to its foot, so only the feet need keys."""
    rig: Any = stage.object(name, bpy.data.armatures.new(name))
    layer = bpy.context.view_layer
    active, selected = layer.objects.active, list(layer.objects.selected)
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, x, z in (("Body", 0, _HIP), ("Foot.L", 0.11, _ANKLE), ("Foot.R", -0.11, _ANKLE)):
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail = (x, 0, z), (x, 0.1, z)
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.select_set(rig in selected)
    layer.objects.active = active
    return rig


def _skin(stage: Stage, rig: Any) -> None:
    parts: list[Any] = [((0, 0, 1.15), (0.42, 0.24, 0.62)), ((0, -0.02, 1.62), (0.22, 0.24, 0.26))]
    for x in (0.11, -0.11):
        parts += [((x, 0, 0.47), (0.15, 0.15, 0.76)), ((x, -0.04, 0.045), (0.15, 0.28, 0.09))]
    body = stage.boxes(f"{rig.name} Body", parts)
    body.parent, body.location = rig, (0, 0, 0)
    body.modifiers.new("Rig", "ARMATURE").object = rig
    groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in rig.data.bones}
    for vertex in body.data.vertices:
        bone = "Body" if vertex.co.z > 0.3 else "Foot.L" if vertex.co.x > 0 else "Foot.R"
        groups[bone].add([vertex.index], 1, "REPLACE")


def _action(rig: Any, name: str, pose: Any) -> Any:
    """A new action of one cycle. `pose` gives each bone's offset at a share of the cycle."""
    for frame in range(_CYCLE + 1):
        for bone, offset in pose(frame / _CYCLE).items():
            rig.pose.bones[bone].location = offset
            rig.pose.bones[bone].keyframe_insert("location", frame=frame + 1)
    action, rig.animation_data.action = rig.animation_data.action, None
    action.name = name
    for bone in rig.pose.bones:
        bone.location = (0, 0, 0)
    return action


def _foot(phase: float) -> tuple[float, float, float]:
    """A foot's offset: moving back with the ground for half the cycle, then swinging forward."""
    y = np.interp(phase % 1, (0, 0.5, 1), (-STRIDE / 4, STRIDE / 4, -STRIDE / 4))
    return 0, float(y), 0.16 * max(-math.sin(math.tau * phase), 0)


def make(stage: Stage, name: str = "Walker") -> Walker:
    """A new figure on the stage, with its actions."""
    rig = _rig(stage, name)
    _skin(stage, rig)

    def walking(t: float) -> dict[str, Any]:
        return {
            "Foot.L": _foot(t),
            "Foot.R": _foot(t + 0.5),
            "Body": (0, 0, -0.025 * math.cos(2 * math.tau * t)),
        }

    def standing(t: float) -> dict[str, Any]:
        return {
            "Foot.L": (0, 0, 0),
            "Foot.R": (0, 0, 0),
            "Body": (0.015 * math.sin(math.tau * t), 0, 0),
        }

    return Walker(
        rig, _action(rig, f"{name} Walk", walking), _action(rig, f"{name} Idle", standing)
    )
