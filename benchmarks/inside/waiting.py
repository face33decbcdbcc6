"""What a user waits for: a solve in the real window, an edit of a long scene, and saving it."""

import subprocess
import tempfile
from pathlib import Path

import bpy
import report

IN_THE_WINDOW = """
import os, sys, time, bpy

def steps():
    runtime = sys.modules["bl_ext.user_default.muster.host.live.runtime"]
    formation = bpy.context.scene.muster.new("Word", count=3000)
    formation.add_cue("text", 1, 10, text="First", size=90)
    bpy.context.scene.frame_set(5)
    for word in ("Second", "Thirdly"):
        yield 3
        began = time.perf_counter()
        formation.cue_list[1].text.text = word
        bpy.context.view_layer.update()
        while runtime.pending():
            yield 0.01
        shown = time.perf_counter() - began
        yield 3
        sys.modules["bl_ext.user_default.muster.host.live.handlers"]._closing()
        began = time.perf_counter()
        formation.sample([5])
        print("SECONDS", shown, time.perf_counter() - began, flush=True)
        bpy.context.scene.frame_set(5)
    os._exit(0)

bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(steps().__next__, first_interval=1)
"""


def long_scene(frames):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = frames
    return bpy.context.scene.muster.new("Show", count=1000, spacing=1.2).set(keep_apart="off")


def edit(frames):
    formation = long_scene(frames)
    path = formation.add_behavior("wave").data_path("amplitude")
    formation.id_data.driver_add(path).driver.expression = "frame / 1000"

    def step(spacing):
        formation.cue_list[0].grid.spacing = spacing
        bpy.context.view_layer.update()

    return report.interleaved([step], [1 + at / 50 for at in range(20)])[0]


command = [
    bpy.app.binary_path,
    "--window-geometry",
    "0",
    "0",
    "1000",
    "700",
    "--python-expr",
    IN_THE_WINDOW,
]
output = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
shown, scripted = map(float, output.split("SECONDS")[-1].split()[:2])
report.costs("Change a word at 3,000 units in the window", shown, "in a script", scripted, 1.5)
report.costs("Edit a driven formation, 15,000 frames", edit(15_000), "250 frames", edit(250), 1.3)
formation = long_scene(15_000)
for at, layout in enumerate(("ring", "wedge", "circle", "grid") * 3):
    formation.add_cue(layout, 100 + 1200 * at, 900, spacing=1.2)
formation.set_steering()
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "show.blend")
    for state, frame in (("before it has played", 1), ("after it has played", 15_000)):
        formation.sample([frame])
        seconds, _ = report.timed(
            lambda: bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False)
        )
        size = path.stat().st_size / 2**20
        took = f"{report.duration(seconds)}, {report.megabytes(size)}"
        report.row(f"Save 1,000 x 15,000 steered, {state}", took, "", "", "under 27 MB", size < 27)
