"""How every verb grows with ten times the units, frames, cues, formations or obstacle triangles.

MUSTER_ONLY picks the rows whose names have a pattern, such as "check.*units".
"""

import os
import re
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import bpy
import live_scenes
import numpy as np
import report

FOLDER = tempfile.TemporaryDirectory()


class Size(NamedTuple):
    units: int = 200
    frames: int = 100
    cues: int = 2
    formations: int = 1
    triangles: int = 0


# The smaller job of each pair. It is large enough that fixed costs do not hide its growth.
SMALL = {
    "units": Size(units=1000, frames=30),
    "frames": Size(frames=400),
    "cues": Size(units=100, cues=20),
    "formations": Size(units=50, frames=30, formations=8),
    "triangles": Size(triangles=20_000),
}
LAYOUTS = ("circle", "grid", "wedge")


def file(name):
    return Path(FOLDER.name, name)


@cache
def ball(side):
    """Blender's own sphere takes longer than the verbs that are timed."""
    up, around = np.meshgrid(np.linspace(0, np.pi, side + 1), np.linspace(0, 2 * np.pi, side + 1))
    ways = np.dstack((np.sin(up) * np.cos(around), np.sin(up) * np.sin(around), np.cos(up)))
    corners = np.arange(ways.size // 3).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    faces = np.add(corners, (0, 1, side + 2, side + 1))
    return (4 * ways.reshape(-1, 3) + (40, 0, 0)).tolist(), [], faces.tolist()


def rock(triangles):
    mesh, rocks = bpy.data.meshes.new("Rock"), bpy.data.collections.new("Rocks")
    mesh.from_pydata(*ball(round((triangles / 2) ** 0.5)))
    rocks.objects.link(obj := bpy.data.objects.new("Rock", mesh))
    bpy.context.scene.collection.objects.link(obj)
    return rocks


def add_cues(formation, size):
    """Matched by index: the assignment has rows of its own."""
    pace = size.frames / size.cues
    for at in range(1, size.cues):
        formation.add_cue(
            LAYOUTS[at % 3], at * pace, pace, assignment="index", offset=(0, 0, at % 2)
        )


def show(size, with_cues=True):
    scene, formations = bpy.context.scene, []
    scene.frame_end = size.frames
    for at in range(size.formations):
        formation = scene.muster.new("Army", count=size.units)
        formation.id_data.location.y = 100 * at
        if with_cues:
            add_cues(formation, size)
        formation.add_behavior("wave")
        if size.triangles:
            formation.set(obstacles=rock(size.triangles))
            formation.set_route("path", curve=live_scenes.road(scene), end=2500)
        formations.append(formation)
    return formations


def for_each(verb, before=lambda formation: None, only=None):
    """A job that does `before` untimed, and then a verb, to every formation of a show.

    Where Blender walks the whole file for each, the verb is done to `only` the first.
    """

    def prepare(size):
        formations = show(size)
        for formation in formations:
            before(formation)
        return lambda: [verb(formation) for formation in formations[:only]]

    return prepare


def frames():
    return range(1, bpy.context.scene.frame_end + 1)


def once(action):
    def prepare(size):
        show(size)
        return action

    return prepare


def adding_cues(size):
    (formation,) = show(size, with_cues=False)
    return partial(add_cues, formation, size)


def checking(layout, **settings):
    def prepare(size):
        formation = bpy.context.scene.muster.new("Show", count=2 * size.units)
        formation.add_cue(layout, 10, 48, **settings)
        formation.sample([1, 99])
        return partial(formation.check, min_distance=0.1)

    return prepare


def checking_a_word(size):
    formation = bpy.context.scene.muster.new("Show", count=size.units * 3 // 2)
    formation.add_cue("text", 10, 48, text="Go")
    formation.sample([1, 99])
    return formation.check


def adding_cues_on_waypoints(size):
    formation = bpy.context.scene.muster.new("Army", count=size.units)
    formation.set_route("waypoints", points=[(5 * at, at % 2) for at in range(size.cues)], speed=3)
    return lambda: [
        formation.add_cue(LAYOUTS[at % 3], waypoint=at, duration=10) for at in range(1, size.cues)
    ]


def splitting(size):
    title = bpy.data.objects.new("Title", bpy.data.curves.new("Title", "FONT"))
    title.data.body = "ten pieces!\n" * (size.units // 25)
    bpy.context.scene.collection.objects.link(title)
    return lambda: bpy.context.scene.muster.split(title).assemble(1, 20)


def one_spot(size):
    points = np.zeros((size.units, 3))
    return partial(
        bpy.context.scene.muster.new("Heap", "custom", points=points).check, min_distance=1
    )


def fly(formation):
    formation.export_trajectories(file("show.zip"), force=True)


def bake(formation):
    formation.bake()


def approve(formation):
    formation.approve()


def plan(formation):
    formation.export_flight_plan(file("plan.pdf"))


def drill(formation):
    bpy.context.scene.muster.set_venue("college")
    formation.export_sheet(file("drill.csv"))


def played(edit):
    """A job that plays every frame, after an untimed edit."""
    return for_each(lambda f: [bpy.context.scene.frame_set(at) for at in frames()], edit, only=1)


def keep(formation):
    formation.save_preset(file("preset.json"))


VERBS = {
    "build": lambda size: partial(show, size),
    "sample": for_each(lambda f: f.sample(frames())),
    "play": once(lambda: [bpy.context.scene.frame_set(frame) for frame in frames()]),
    "edit": for_each(lambda f: f.cues[0].set(spacing=2), lambda f: f.sample([1])),
    "check": once(lambda: bpy.context.scene.muster.check()),
    "bake": for_each(bake),
    "bake again": for_each(bake, bake),
    "clear the bake": for_each(lambda f: f.clear_bake(), bake, only=1),
    "bake a cache": for_each(lambda f: f.bake(mode="cache")),
    "export glTF": for_each(lambda f: f.export(file("show.glb")), only=1),
    "export trajectories": for_each(fly),
    "import trajectories": for_each(
        lambda _: bpy.context.scene.muster.import_trajectories(file("show.zip")), fly
    ),
    "export a sheet": for_each(lambda f: f.export_sheet(file("sheet.csv"))),
    "save a preset": for_each(keep),
    "apply a preset": for_each(lambda f: f.apply_preset(file("preset.json")), keep),
    "shift the timing": for_each(lambda f: f.shift_timing(5)),
    "frame a camera": for_each(lambda f: f.frame_camera()),
    "save the file": once(lambda: bpy.ops.wm.save_as_mainfile(filepath=str(file("a.blend")))),
}
# These do not go by obstacles, or by the other formations.
OF_ONE_FORMATION = {
    "approve": for_each(approve),
    "list the changes": for_each(lambda f: f.changes(), approve),
    "freeze": for_each(lambda f: f.freeze(bpy.context.scene.frame_end)),
    "remove a unit": for_each(lambda f: f.remove_units([3]), approve),
    "add a unit": for_each(lambda f: f.add_units(["New"]), approve),
    "add a via": for_each(lambda f: f.cues[-1].add_via([0, 1], (0, 0, 5))),
    "add a part": for_each(lambda f: f.cues[-1].add_part("ring", offset=(0, 0, 9))),
    "insert a cue": for_each(lambda f: f.insert_cue("ring", 2, assignment="index")),
    "add pyro": for_each(lambda f: f.add_pyro(5, share=0.5).units),
    "change the frame rate": once(lambda: bpy.context.scene.muster.set_frame_rate(30)),
    "change the tempo": once(lambda: bpy.context.scene.muster.set_tempo(90)),
    "print sheets": for_each(lambda f: f.export_sheet(file("sheets.pdf"))),
    "print charts": for_each(lambda f: f.export_charts(file("charts.pdf"))),
    "print a flight plan": lambda size: for_each(plan)(size._replace(units=size.units // 2)),
    "import a drill": for_each(
        lambda _: bpy.context.scene.muster.import_drill(file("drill.csv")), drill
    ),
    "export instanced": for_each(lambda f: f.export_instanced(file("instanced"))),
    "play trails": played(lambda f: f.set_trails(12)),
    "play links": played(lambda f: f.set_links(1.5)),
    "play an emitter": played(lambda f: f.set_emitter(5, 20)),
    "play a mob": played(lambda f: f.set(discipline=0.3)),
}
JOBS = {
    **{(verb, more): job for verb, job in VERBS.items() for more in SMALL},
    **{
        (v, more): job
        for v, job in OF_ONE_FORMATION.items()
        for more in ("units", "frames", "cues")
    },
    # It matches every two cues.
    ("export layouts", "units"): for_each(lambda f: f.export_layouts(file("layouts.json"))),
    ("split a text", "units"): splitting,
    ("add cues on waypoints", "cues"): adding_cues_on_waypoints,
    ("check a morph into a tight word", "units"): checking_a_word,
    ("add cues", "cues"): adding_cues,
    ("generate cues", "cues"): lambda size: partial(show(size, False)[0].generate, size.cues),
    ("check a morph into text", "units"): checking("text", size=60),
    ("check a morph into a sphere", "units"): checking("sphere"),
    ("check slots on one spot", "units"): one_spot,
}


def fresh(job, size):
    bpy.ops.wm.read_homefile(use_empty=True)
    return job(size)


for (verb, more), job in JOBS.items():
    if re.search(os.environ.get("MUSTER_ONLY", ""), name := f"To {verb}, ten times the {more}"):
        small = SMALL[more]
        large = small._replace(**{more: 10 * getattr(small, more)})
        report.growth(name, partial(fresh, job, large), partial(fresh, job, small))
