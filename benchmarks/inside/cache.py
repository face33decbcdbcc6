"""Playing a cache of 10,000 units, beside as many keyed objects."""

import bpy
import live_scenes
import report

bpy.ops.wm.read_homefile(use_empty=True)
scenes = [live_scenes.marching(10_000) for _ in range(2)]
for scene, mode in zip(scenes, ("cache", "keyframes"), strict=True):
    next(obj for obj in scene.objects if obj.type == "MESH").muster.bake(1, 40, mode=mode)
cache, keyed = report.interleaved(live_scenes.players(*scenes), range(5, 30))
report.faster("Play a cache of 10,000", cache, "keyed objects", keyed, 50)
