"""Small characters with the traits of downloaded ones, and what can be seen of them."""

import math

import bpy
import numpy as np
from mathutils import Matrix
from scenes import box, go, make_linear, rigged_walker


def action_of(rig, name, frames, pose):
    """`pose` gives each bone's location at a share of the action."""
    for frame in range(frames + 1):
        for bone, offset in pose(frame / frames).items():
            rig.pose.bones[bone].location = offset
            rig.pose.bones[bone].keyframe_insert("location", frame=frame)
    make_linear(rig)
    action, rig.animation_data.action = rig.animation_data.action, None
    action.name = name
    for bone in rig.pose.bones:
        bone.location = (0, 0, 0)
    return action


def gait(rig, name, stride, frames, travels=False, late=0):
    """Each foot is planted for half the cycle. One that `travels` has root motion."""

    def pose(share):
        way = -stride * share * travels

        def foot(phase):
            y = np.interp(phase % 1, (0, 0.5, 1), (-stride / 4, stride / 4, -stride / 4))
            return 0, y + way, 0.16 * max(-math.sin(math.tau * phase), 0)

        return {
            "Foot.L": foot(share + late),
            "Foot.R": foot(share + late + 0.5),
            "Body": (0, way, 0),
        }

    return action_of(rig, name, frames, pose)


def jump(rig, frames=20):
    """The whole figure rises by a metre."""
    return action_of(rig, "Jump", frames, lambda t: dict.fromkeys(rig.pose.bones.keys(), (0, 0, t)))


def downloaded(quarter_turns=0):
    """A walker as importers leave it: turned, with tails far too long, and a hidden prop."""
    walker = rigged_walker()
    rig = walker.rig
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.length *= 100
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.matrix_basis = Matrix.Rotation(quarter_turns * math.pi / 2, 4, "Z")
    for name in ("Sword", "Spare Sword"):
        box(name, parent=rig, location=(0, 0, 3))
    bpy.data.objects["Spare Sword"].hide_set(True)
    return walker


def bird():
    """A box whose top rises and falls by a shape key, and that action."""
    body = box("Bird")
    body.shape_key_add()
    wings = body.shape_key_add(name="Up")
    for point in wings.data:
        point.co.z += point.co.z > 0
    for frame, value in ((0, 0), (8, 1), (16, 0)):
        wings.value = value
        wings.keyframe_insert("value", frame=frame)
    return body, body.data.shape_keys.animation_data.action


def bodies(frames, size=48, away=20):
    """(f, n, size, 3): the vertices of each body that is `away` along X, in the order of Y."""
    found = []
    for frame in frames:
        go(frame)
        rows = [
            np.array([each.matrix_world @ vertex.co for vertex in each.object.data.vertices])
            for each in bpy.context.evaluated_depsgraph_get().object_instances
            if each.object.type == "MESH" and len(each.object.data.vertices) == size
        ]
        rows = [each for each in rows if each[:, 0].mean() > away]
        found.append(sorted(rows, key=lambda each: each[:, 1].mean()))
    return np.array(found)


def foot_slide(shapes, fps=24):
    """The speed of the stiller foot, as the median over the frames of (f, n, 48, 3) bodies."""
    speeds = np.linalg.norm(np.diff(shapes[:, :, (24, 40), :2], axis=0), axis=3) * fps
    return float(np.median(speeds.min(2)))
