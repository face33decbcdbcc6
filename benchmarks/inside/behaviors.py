"""A live frame of 100,000 units with each behavior."""

import bpy
import live_scenes
import report

COUNT, FRAMES = 100_000, range(20, 35)
EFFECTS = ("ramp", "rainbow", "wipe", "sparkle", "strobe", "project", "random", "step", "spring")


def with_behavior(kind):
    scene = bpy.data.scenes.new(kind)
    formation = scene.muster.new(kind, count=COUNT)
    formation.set_route("path", curve=live_scenes.road(scene))
    needs = {"target": bpy.data.objects.new("Magnet", None)} if kind == "attract" else {}
    formation.add_behavior(kind, **needs)
    return scene


bpy.ops.wm.read_homefile(use_empty=True)
# Boids are simulated, and are measured with steering.
kinds = [kind for kind in bpy.context.scene.muster.kinds("behavior") if kind != "boids"]
bare, *frames = report.interleaved(
    live_scenes.players(live_scenes.bare(COUNT), *map(with_behavior, kinds)), FRAMES
)
seconds = dict(zip(kinds, frames, strict=True))
noise = seconds.pop("noise")
report.costs("Live frame of 100,000 with noise", noise, "bare handler", bare, 3.5)
for kind in EFFECTS:
    report.costs(f"The same with {kind}", seconds.pop(kind), "noise", noise, 1)
for kind in sorted(seconds, key=seconds.get)[:-4:-1]:
    report.costs(f"The same, dearest other behaviors: {kind}", seconds[kind], "noise", noise, 2)
