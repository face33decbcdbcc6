"""Live frames, with Blender's evaluation and without drawing."""

import bpy
import live_scenes
import report

FRAMES = range(20, 60)

bpy.ops.wm.read_homefile(use_empty=True)
scenes = [
    live_scenes.marching(100_000),
    live_scenes.bare(100_000),
    live_scenes.stock_nodes(100_000),
    live_scenes.marching(10_000),
    live_scenes.marching(100_000, turn="snake"),
]
large, bare, nodes, small, snake = report.interleaved(live_scenes.players(*scenes), FRAMES)
report.costs("Live frame of 100,000: morph, wave, path", large, "bare handler", bare, 3)
report.costs("The same", large, "stock nodes, index morph and wave", nodes)
report.costs("The same, snaking", snake, "bare handler", bare)
report.costs("Live frame, ten times the units", large, "10,000", small, 13)
bpy.ops.wm.read_homefile(use_empty=True)
scenes = [live_scenes.marching(100, formations=50), live_scenes.marching(100_000)]
many, one = report.interleaved(live_scenes.players(*scenes), FRAMES)
report.costs("Live frame of 50 formations of 100", many, "one of 100,000", one, 1)
