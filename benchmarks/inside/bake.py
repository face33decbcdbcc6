"""The keyframe bake, beside the loop that a script would write."""

import bpy
import report

UNITS, FRAMES = 1000, 250


def busy_formation():
    bpy.ops.wm.read_homefile(use_empty=True)
    formation = bpy.context.scene.muster.new("Army", count=UNITS)
    formation.add_cue("ring", 20, 150)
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


ours, _ = report.timed(busy_formation().bake)
ready = busy_formation().sample(range(1, FRAMES + 1))
theirs, _ = report.timed(lambda: keyframe_insert_loop(ready))
report.faster(
    "Bake 1,000 x 250, with matching and poses",
    ours,
    "`keyframe_insert` of ready poses",
    theirs,
    12,
)
