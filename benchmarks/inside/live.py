"""Live frames, with Blender's evaluation and without drawing."""

import bpy
import live_scenes
import report

FRAMES = range(4, 60)

bpy.ops.wm.read_homefile(use_empty=True)
GOALS = {
    "Live frame of 100,000: morph, wave, path": ({}, 1.8),
    "The same, snaking": ({"turn": "snake"}, 3),
    "The same with noise for the wave": ({"behavior": "noise"}, 3.5),
    "The same with travel facing": ({"facing": "travel"}, 3.5),
    "The same with a model of your own": (
        {"unit": bpy.data.objects.new("Unit", bpy.data.meshes.new("Unit"))},
        None,
    ),
}
scenes = [live_scenes.marching(100_000, **settings) for settings, _ in GOALS.values()]
scenes += [live_scenes.bare(100_000), live_scenes.stock_nodes(100_000)]
*ours, bare, nodes = report.interleaved(live_scenes.players(*scenes), FRAMES)
for (work, (_, goal)), seconds in zip(GOALS.items(), ours, strict=True):
    report.costs(work, seconds, "bare handler", bare, goal)
report.costs("The first of those", ours[0], "stock nodes, index morph and wave", nodes)
bpy.ops.wm.read_homefile(use_empty=True)
scenes = [live_scenes.marching(count) for count in (1_000_000, 100_000)]
million, large = report.interleaved(live_scenes.players(*scenes), FRAMES)
report.costs("Live frame of 1,000,000", million, "100,000", large, 11)
bpy.ops.wm.read_homefile(use_empty=True)
scenes = [live_scenes.marching(100, formations=50), live_scenes.marching(100_000)]
many, one = report.interleaved(live_scenes.players(*scenes), FRAMES)
report.costs("Live frame of 50 formations of 100", many, "one of 100,000", one)
