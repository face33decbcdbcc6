"""No pose depends on the scene's range, and what leaves Muster is in real seconds and metres."""

import csv
import json
import random
import subprocess
import zipfile

import bpy
import numpy as np
import pytest
from measures import close
from scenes import (
    assert_live,
    box,
    collection,
    curve,
    go,
    instances,
    key,
    linked,
    new,
    read_picture,
    save,
    top_camera,
    world,
)
from sweeps import long, seeds, share_of


def wanderer(dice):
    empty = linked("Wanderer")
    places = [(dice.uniform(-9, 9), dice.uniform(-9, 9), 0) for _ in range(4)]
    key(empty, "location", *zip((1, 20, 45, 90), places, strict=True))
    return empty


SET_UPS = {
    "rotate": lambda f, _: f.add_behavior("rotate"),
    "boids": lambda f, _: f.add_behavior("boids"),
    "shuffle": lambda f, _: f.add_behavior("shuffle"),
    "loop": lambda f, _: f.set(loop=30).add_behavior("wave"),
    "chase": lambda f, dice: f.set_route("target", target=wanderer(dice), speed=dice.uniform(1, 9)),
    "leader": lambda f, dice: f.set_route("leader", leader=wanderer(dice), distance=2),
    "snake": lambda f, dice: f.set_route("target", target=wanderer(dice), turn="snake"),
    "approach": lambda f, dice: f.add_cue("ring", trigger_object=wanderer(dice)),
    "arrival": lambda f, dice: (
        f.set_route("destination", goal=(0, -dice.uniform(2, 9), 0), speed=4),
        f.add_cue("ring", trigger="arrival"),
    ),
    "steering": lambda f, _: (
        f.set(obstacles=collection("Rocks", box(size=(2, 2, 3), location=(0.3, -5, 0)))),
        f.set_route("path", curve=curve([(0, 0), (0, -12)]), end=70),
        f.set_steering(),
    ),
}


@pytest.mark.parametrize("seed", seeds(len(SET_UPS)))
def test_poses_do_not_depend_on_the_range(scene, seed):
    dice, formation = random.Random(seed), new("A", count=6)
    list(SET_UPS.values())[seed % len(SET_UPS)](formation, dice)
    frames = sorted(dice.sample(range(1, 100), 5))
    whole = formation.sample(frames)
    assert np.ptp(formation.sample(range(1, 250, 9)).positions, axis=0).max() > 0.1
    for at, frame in enumerate(frames):
        scene.frame_start = scene.frame_end = frame
        part = formation.sample([frame])
        close(part.positions[0], whole.positions[at])
        close(np.abs((part.rotations[0] * whole.rotations[at]).sum(1)), 1)
        assert_live(formation, frame)


def test_time_begins_where_the_scene_did(scene):
    scene.frame_start = 101
    formation = new("A", "custom", points=[(2, 0, 0), (-2, 0, 0)])
    formation.add_behavior("rotate", speed=np.pi / 2)
    scene.frame_start = 1
    assert formation.time_origin == 101
    close(formation.sample([101, 125]).positions[:, 0], [(2, 0, 0), (0, 2, 0)])


@pytest.mark.parametrize("mode", share_of([None, "keyframes", "cache"], 3))
@long
def test_a_render_in_chunks_equals_one_in_a_piece(scene, tmp_path, mode):
    formation = new("A", count=6, unit=box(size=(1, 1, 1), hide_render=True))
    formation.add_behavior("rotate", speed=4)
    formation.add_behavior("boids")
    formation.set_route("target", target=wanderer(random.Random(1)))
    top_camera(pixels=(48, 48))
    scene.frame_end, scene.frame_step, scene.cycles.samples = 31, 10, 2
    if mode:
        formation.bake(mode=mode)
    path = save(tmp_path)
    runs = {"whole": [("-a",)], "chunks": [("-s", "21", "-a"), ("-e", "11", "-a")]}
    for name, options in ((name, each) for name, some in runs.items() for each in some):
        command = [bpy.app.binary_path, "-b", path, "-o", f"{tmp_path}/{name}", *options]
        subprocess.run(command, check=True, capture_output=True, timeout=200)
    whole, chunks = (
        np.array([read_picture(tmp_path / f"{name}{frame:04}.png") for frame in (1, 11, 21, 31)])
        for name in runs
    )
    close(chunks, whole, 0.01)
    assert (np.abs(np.diff(whole[..., 3], axis=0)).max((1, 2)) > 0.9).all()


def pair(metres):
    """Two units a metre apart, that rise a metre in each 24 frames of keys."""
    formation = new("A", "line", count=2, spacing=1 / metres)
    key(formation.id_data, "location", (0, (0, 0, 0)), (48, (0, 0, 2 / metres)))
    return formation


def flight(formation, folder):
    """The first drone's rows of milliseconds, x, y and z."""
    formation.export_trajectories(str(folder / "show.zip"))
    with zipfile.ZipFile(folder / "show.zip") as archive:
        rows = csv.reader(archive.read(archive.namelist()[0]).decode().splitlines()[1:])
    return np.array([row[:4] for row in rows], float)


def imported(scene, path):
    """The meshes of a file, as Blender reads it."""
    before = set(scene.objects)
    getattr(bpy.ops.import_scene, "fbx" if path.suffix == ".fbx" else "gltf")(filepath=str(path))
    return [obj for obj in set(scene.objects) - before if obj.type == "MESH"]


@pytest.mark.parametrize("metres", [0.01, 0.3048, 10])
def test_limits_and_files_are_in_real_metres(scene, tmp_path, metres):
    scene.unit_settings.scale_length, scene.frame_start, scene.frame_end = metres, 0, 48
    formation = pair(metres)
    report = formation.check(min_distance=1.1, max_speed_z=1.1)
    close((report.min_distance, report.max_speed_z, report.max_altitude), (1, 1, 2), 1e-3)
    assert not report.ok and formation.check(min_distance=0.9, max_speed_z=1.1).ok
    close(flight(formation, tmp_path)[-1], (2000, -0.5, 0, 2), 1e-3)
    again = scene.muster.import_trajectories(str(tmp_path / "show.zip"))
    close(again.sample([48]).positions * metres, formation.sample([48]).positions * metres, 2e-3)
    close(new("B").add_takeoff(1).offset[2] * metres, 6)
    formation.export(str(tmp_path / "show.glb"))
    formation.export(str(tmp_path / "show.fbx"))
    scene.unit_settings.scale_length = 1
    for units in (imported(scene, tmp_path / "show.glb"), imported(scene, tmp_path / "show.fbx")):
        go(60)
        close(np.abs(world(units)[:, :3, 3]), (0.5, 0, 2), 1e-3)


@pytest.mark.parametrize(("old", "now"), [(100, 200), (100, 50), (90, 120)])
@pytest.mark.parametrize("mode", ["keyframes", "cache"])
def test_stretched_time_is_checked_baked_and_exported_as_it_plays(scene, tmp_path, old, now, mode):
    slowed = now / old
    scene.render.frame_map_old, scene.render.frame_map_new = old, now
    scene.frame_start, scene.frame_end = 0, round(48 * slowed)
    formation = pair(1)
    close(formation.check().max_speed_z, 1 / slowed, 1e-3)
    rows = flight(formation, tmp_path)
    close(rows[:, 3], np.minimum(rows[:, 0] / 1000 / slowed, 2), 1e-3)
    assert rows[-1, 0] >= 2000 * slowed - 1
    again = scene.muster.import_trajectories(str(tmp_path / "show.zip"))
    close(again.sample([24]).positions, formation.sample([24]).positions, 2e-3)
    bpy.data.objects.remove(again.id_data)
    scene.frame_end = round(48 * slowed)
    formation.export(str(tmp_path / "show.gltf"))
    content = json.loads((tmp_path / "show.gltf").read_text())
    times = content["accessors"][content["animations"][0]["samplers"][0]["input"]]
    close(times["max"][0] - times["min"][0], 2 * slowed, 1e-3)
    baked = formation.bake(mode=mode)
    assert formation.check(require_baked=True).ok
    for frame in (5, scene.frame_end):
        go(frame)
        seen = world(baked) if mode == "keyframes" else [m for _, m in instances(baked)]
        close(np.array(seen)[:, 2, 3], frame / slowed / 24, 1e-3)
