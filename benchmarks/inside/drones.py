"""Make Safe and the exports, for 500 drones and 12 staggered figures."""

import math
import tempfile
from pathlib import Path

import bpy
import report

FIGURES = ("sphere", "cube", "hex_grid", "torus", "diamond", "phyllotaxis")

bpy.ops.wm.read_homefile(use_empty=True)
bpy.context.scene.render.fps = 25
show = bpy.context.scene.muster.new("Drone", "grid", count=500, spacing=1.5)
show.set_limits("outdoor_drones")
aloft = 1 + show.add_takeoff(1).duration
sky = {"stagger": 100, "spacing": 2.5, "offset": (0, 0, 70), "rotation": (math.pi / 2, 0, 0)}
for at, layout in enumerate(FIGURES * 2):
    show.add_cue(layout, aloft + 400 * at, 200, color=(at % 2, at % 3 / 2, 1), **sky)
show.add_landing(aloft + 4800)
mending, result = report.timed(show.make_safe)
assert result.ok
checking = report.timed(show.check)[0]
report.costs("Make Safe, 500 drones and 12 figures", mending, "Check after it", checking, 20)
with tempfile.TemporaryDirectory() as folder:
    exports = [
        lambda _, ending=ending: show.export_trajectories(Path(folder, f"show{ending}"))
        for ending in (".skyc", ".zip")
    ]
    skyc, plain = report.interleaved(exports, range(3), run=1)
report.costs("Export that as `.skyc`", skyc, "Check, which it includes", checking, 3)
report.costs("Export that as a ZIP", plain, "Check", checking, 1)
