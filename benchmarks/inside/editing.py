"""One step of a drag on 10,000 units with twelve cues, and what an idle formation costs."""

import bpy
import live_scenes
import report
from drone_show import SHAPES

bpy.ops.wm.read_homefile(use_empty=True)
scene = bpy.context.scene
formation = scene.muster.new("Show", count=10_000)
for at, name in enumerate(SHAPES[1:], 1):
    formation.add_cue(name, 20 * at, 15)
scene.frame_set(230)


def dragging(holder, name):
    def step(value):
        setattr(holder, name, value if name != "offset" else (value, 0, 0))
        bpy.context.view_layer.update()

    return step


first = formation.cue_list[0]
seconds = report.interleaved(
    [dragging(first.grid, "spacing"), dragging(formation.cue_list[11], "offset")],
    [1 + at / 50 for at in range(20)],
)
for what, step in zip(("the first cue's spacing", "the last cue's offset"), seconds, strict=True):
    report.costs(f"Drag {what}, 10,000 x 12 cues", step, "a frame at 24 fps", 1 / 24, 2)

bpy.ops.wm.read_homefile(use_empty=True)
scenes = [bpy.data.scenes.new(name) for name in ("With", "Without")]
for each in scenes:
    for _ in range(500):
        obj = bpy.data.objects.new("Keyed", None)
        each.collection.objects.link(obj)
        obj.keyframe_insert("location", frame=1)
scenes[0].muster.new("Idle", count=100_000)
with_idle, without = report.interleaved(live_scenes.players(*scenes), range(5, 200))
report.costs("500 keyed objects and an unkeyed 100,000", with_idle, "without it", without, 1.1)
