"""Live frames of emitters."""

import bpy
import live_scenes
import report


def flying(count):
    scene = bpy.data.scenes.new("Bullets")
    formation = scene.muster.new("Bullets", "ring", count=count, radius=1)
    formation.add_cue("ring", 1, 200, radius=90, easing="linear", assignment="index")
    return formation


bpy.ops.wm.read_homefile(use_empty=True)
made = [flying(50_000)]
made += (flying(n).set(loop=200).set_emitter(n / 250, 200, turn=0.1) for n in (5000, 500, 10))
scenes = [each.id_data.users_scene[0] for each in made]
plain, *emitted = report.interleaved(live_scenes.players(*scenes), range(4, 60))
for count, seconds in zip((5000, 500, 10), emitted, strict=True):
    work = f"Live frame of 50,000 bullets, in bursts of {count:,}"
    report.costs(work, seconds, "50,000 plain units", plain, 2)
