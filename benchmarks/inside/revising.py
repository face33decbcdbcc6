"""Edits and Check of a long march, a far goal, casualties, and Make Safe run again.

MUSTER_ONLY picks one of march, far, falling and safe.
"""

import math
import os

import bpy
import numpy as np
import report


def installed(name):
    return __import__(f"bl_ext.user_default.muster.{name}", fromlist=["_"])


def fresh():
    bpy.ops.wm.read_homefile(use_empty=True)
    for each in ("SHAPES", "SOLUTIONS"):
        getattr(installed("core.base.cache"), each).clear()
    return bpy.context.scene, installed("gallery").Stage(bpy.context.scene, "Set")


def army():
    scene, stage = fresh()
    scene.frame_end, gray = 4500, (0.4, 0.4, 0.4)
    ground = stage.terrain("Hills", (140, 300), installed("gallery.games").hills, gray)
    walls = stage.boxes("Gate", [((side * 38, 0, 1), (70, 2, 9)) for side in (-1, 1)], gray)
    spots = np.random.default_rng(0).uniform((-20, -55), (20, -25), (12, 2))
    trees = stage.boxes("Trees", [((x, y, 2), (0.6, 0.6, 12)) for x, y in spots], gray)
    soldier = installed("gallery.walker").make(stage, "Soldier", armed=True)
    made = stage.formation(
        "Army", "grid", (0, 60), count=180, columns=12, spacing=1.4, unit=soldier.rig
    )
    made.set(ground=ground, obstacles=stage.group("Walls", walls, trees))
    made.set(walk_action=soldier.walk, idle_action=soldier.idle)
    for goal in ((4, 30), (0, -70), (25, -85)):
        made.add_order("move", to=goal, speed=1.4)
    made.add_order("wait", duration=48)
    last = made.add_order("wheel", angle=0.4)
    return (
        scene,
        made,
        last,
        made.add_clip(installed("gallery.walker").blows(soldier.rig), 100, 200),
    )


def march():
    scene, made, last, clip = army()
    late = min(math.ceil(last.frames[1]), 4500)
    first = report.timed(lambda: scene.frame_set(late))[0]

    def edited(item, **settings):
        return report.timed(lambda: (item.set(**settings), scene.frame_set(late)))[0]

    work = f"March of 180 over {late:,} frames"
    report.costs(
        f"{work}: change the last order", edited(last, angle=0.3), "first solve", first, 0.1
    )
    (frame,) = report.interleaved([scene.frame_set], range(late - 40, late))
    report.costs(f"{work}: retime a clip", edited(clip, start=150, end=250), "a frame", frame, 3)
    report.costs(f"{work}: Check", report.timed(made.check)[0], "first solve", first, 1)


def far():
    seconds = []
    for by_order in (True, False):
        scene, stage = fresh()
        made = scene.muster.new("Army", count=25)
        made.set(obstacles=stage.boxes("Wall", [((0, -20, 1), (20, 1, 4))], (0.4, 0.4, 0.4)))

        def send(made=made, by_order=by_order):
            goal = (0, -100_000, 0)
            made.add_order("move", to=goal) if by_order else made.set_route(
                "destination", goal=goal
            )
            made.sample(100)

        seconds.append(report.timed(send)[0])
    report.costs("A move to 100 km away, past a wall", seconds[0], "`destination`", seconds[1], 2)


def falling():
    seconds = []
    for count in (2000, 200):
        made = fresh()[0].muster.new("Army", count=count)
        made.add_order("move", to=(0, -20), speed=1.4)
        made.add_casualties(100, 100, share=0.2)
        seconds.append(report.timed(lambda made=made: made.sample(400))[0])
    report.costs("A move of 2,000 with a fifth falling", seconds[0], "200", seconds[1], 13)


def safe():
    show = fresh()[0].muster.new("Drone", "grid", count=2000, spacing=1.5)
    show.set_limits("outdoor_drones", max_altitude=0)
    aloft = 1 + show.add_takeoff(1).duration
    sky = {"offset": (0, 0, 150), "rotation": (math.pi / 2, 0, 0)}
    for at, layout in enumerate(("circle", "sphere", "torus", "text", "star")):
        own = {"text": {"text": "HELLO", "size": 300}, "star": {"filled": True}}.get(layout, {})
        show.add_cue(layout, aloft + 900 * at, 600, **sky, **own)
    show.add_landing(aloft + 4500)
    first = report.timed(show.make_safe)[0]
    word = next(cue for cue in show.cues if cue.layout == "text")
    for text, name in (("HALLO", "again"), ("HOLLA", "once approved")):
        word.set(text=text)
        again, result = report.timed(show.make_safe)
        assert result.ok, result.findings
        work = f"Make Safe of 2,000 {name}, after a word has changed"
        report.costs(work, again, "first run", first, 0.333)
        show.approve()


if __name__ == "__main__":
    for each in (march, far, falling, safe):
        if os.environ.get("MUSTER_ONLY", "") in each.__name__:
            each()
