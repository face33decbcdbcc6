"""The keyframe bake, beside the loops that a script would write."""

import sys
from functools import partial

import bpy
import numpy as np
import report

UNITS, FRAMES = 1000, 250


def busy_formation(travels=False):
    bpy.ops.wm.read_homefile(use_empty=True)
    formation = bpy.context.scene.muster.new("Army", count=UNITS)
    formation.add_cue("ring", 20, 150)
    if travels:
        formation.add_behavior("noise")
        formation.add_behavior("rotate")
        return formation.set(facing="travel")
    formation.add_behavior("wave")
    # About two axes, so that all seven channels change and none can be dropped.
    formation.add_behavior("rotate")
    formation.add_behavior("rotate", axis="x")
    return formation


def keyframe_insert_loop(sample):
    for unit in range(UNITS):
        obj = bpy.data.objects.new(f"Unit {unit}", None)
        obj.rotation_mode = "QUATERNION"
        bpy.context.scene.collection.objects.link(obj)
        poses = zip(
            sample.positions[:, unit].tolist(), sample.rotations[:, unit].tolist(), strict=True
        )
        for frame, (obj.location, obj.rotation_quaternion) in enumerate(poses, 1):
            obj.keyframe_insert("location", frame=frame)
            obj.keyframe_insert("rotation_quaternion", frame=frame)


def foreach_set_script(sample):
    """One action for each object, with linear keys."""
    new_action = sys.modules["bl_ext.user_default.muster.host.blender.compat"].new_action
    points, linear = np.empty((FRAMES, 2), np.float32), np.ones(FRAMES, np.int32)
    points[:, 0] = sample.frames
    for unit in range(UNITS):
        obj = bpy.data.objects.new(f"Unit {unit}", None)
        obj.rotation_mode = "QUATERNION"
        bpy.context.scene.collection.objects.link(obj)
        action, curves = new_action(obj.name)
        for path, rows in (
            ("location", sample.positions),
            ("rotation_quaternion", sample.rotations),
        ):
            for index in range(rows.shape[2]):
                curve, points[:, 1] = curves.new(path, index=index), rows[:, unit, index]
                curve.keyframe_points.add(FRAMES)
                curve.keyframe_points.foreach_set("co", points.ravel())
                curve.keyframe_points.foreach_set("interpolation", linear)
                curve.update()
        obj.animation_data_create().action = action


def seconds(write, travels, runs):
    """The least time of a bake, or of a script that is given ready poses."""
    times = []
    for _ in range(runs):
        formation = busy_formation(travels)
        job = partial(write, formation.sample(range(1, FRAMES + 1))) if write else formation.bake
        times.append(report.timed(job)[0])
    return min(times)


plain, travelling = seconds(None, False, 3), seconds(None, True, 3)
inserting, setting = seconds(keyframe_insert_loop, True, 1), seconds(foreach_set_script, False, 3)
work = "Bake 1,000 x 250, with matching and poses"
report.faster(work, plain, "`keyframe_insert` of ready poses", inserting, 12)
report.faster(
    "The same with noise, rotate and travel facing", travelling, "`keyframe_insert`", inserting, 14
)
report.costs(work, plain, "`foreach_set` of ready poses", setting, 1.6)
