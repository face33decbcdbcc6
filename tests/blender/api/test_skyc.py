"""Skybrush's show file, out and in."""

import csv
import random

import bpy
import numpy as np
import pytest
from drone_shows import land, launched
from flight_judge import lights, show_json
from measures import close
from scenes import box, curve, curves_of, key, new
from sweeps import seeds


@pytest.mark.parametrize("metres", [1, 0.01])
def test_a_show_comes_back_whole(scene, tmp_path, metres):
    scene.unit_settings.scale_length, path = metres, tmp_path / "Gala #1.skyc"
    show, aloft = launched(9, spacing=1.5 / metres)
    corners = np.array([(-40, -30), (40, -30), (0, 50)])
    show.set_limits(max_speed_up=3, geofence=curve((corners / metres).tolist(), closed=True))
    figure = {"spacing": 4 / metres, "offset": (0, 0, 20 / metres), "color": (1, 0.5, 0)}
    show.add_cue("ring", aloft, 300, name="Halo", **figure)
    scene.timeline_markers.new("Drop", frame=49)
    land(show).export_trajectories(path)
    described = show_json(path)
    settings, homes = (
        described["settings"],
        [d["settings"]["home"] for d in described["swarm"]["drones"]],
    )
    close(homes, show.sample([1]).positions[0] * metres, 1e-4)
    assert {"name": "Drop", "time": 2} in settings["cues"]["items"]
    assert [settings["validation"][name] for name in ("maxVelocityZ", "maxVelocityZUp")] == [2, 3]
    (polygon,) = settings["geofence"]["polygons"]
    assert polygon["isInclusion"] and sorted(at[:2] for at in polygon["points"]) == sorted(
        corners.tolist()
    )
    other = bpy.data.scenes.new("Other")
    other.unit_settings.scale_length = metres
    again, frames = other.muster.import_trajectories(path), range(1, scene.frame_end, 6)
    ours, theirs = show.sample(frames), again.sample(frames)
    close(theirs.positions * metres, ours.positions * metres, 0.02)
    close(theirs.colors, ours.colors, 0.012)
    assert again.unit_names == show.unit_names and again.check().ok
    assert again.limits | {"geofence": None} == show.limits | {"geofence": None}
    assert {m.name: m.frame for m in other.timeline_markers}["Halo"] == aloft
    again.save_preset(tmp_path / "a.json")
    close(other.muster.from_preset(tmp_path / "a.json").sample(frames).colors, theirs.colors)
    again.id_data.location.x = 45 / metres
    assert "geofence" in {finding.code for finding in again.check().errors}


@pytest.mark.parametrize("seed", seeds(8))
def test_a_flash_of_a_few_frames_survives(scene, tmp_path, seed):
    dice, show = random.Random(seed), new("A", count=3, color=(0, 0, 0.2))
    scene.render.fps, first, length = (
        dice.choice((24, 25)),
        dice.randint(5, 200),
        dice.randint(1, 4),
    )
    if seed % 4 == 0:
        for frame, color in ((1, (0, 0, 0.2)), (first, (1, 1, 1)), (first + length, (0, 0, 0.2))):
            show.cues[0].key(frame, color=color)
        for point in (point for each in curves_of(show.id_data) for point in each.keyframe_points):
            point.interpolation = "CONSTANT"
    elif seed % 4 == 1:
        show.add_behavior(
            "tint", color=(1, 1, 1), start=first, end=first + length, fade_in=0, fade_out=0
        )
    elif seed % 4 == 2:
        show.add_cue("grid", first, 1, color=(1, 1, 1))
        show.add_cue("grid", first + length, dice.randint(1, 200), color=(0, 0, 0.2))
    else:
        own = box(color=(0, 0, 0.2, 1))
        key(
            own,
            "color",
            (first - 1, own.color[:]),
            (first, (1, 1, 1, 1)),
            (first + length, (1, 0, 0, 1)),
        )
        show = scene.muster.adopt("Own", [own])
    show.export_trajectories(tmp_path / "a.skyc")
    ticks = np.arange(450)
    frames = 1 + (ticks / 50 + 1e-5) * scene.render.fps
    wanted = show.sample(frames).colors[:, 0, :3]
    if seed % 4 == 3:
        wanted = np.array([[each.evaluate(at) for each in curves_of(own)][:3] for at in frames])
    assert wanted[:, 1].max() > 0.8
    close(lights(tmp_path / "a.skyc", 0, ticks) / 255, wanted, 0.012)


def test_equal_names_are_numbered_and_own_colors_are_written(scene, tmp_path):
    twins = new("A", "custom", points=[(0, 0), (5, 0), (9, 0)], names="Bee\nBee\nbee")
    twins.cues[0].export(tmp_path / "a.csv")
    twins.export_trajectories(tmp_path / "a.skyc")
    names = [row["Name"] for row in csv.DictReader((tmp_path / "a.csv").open())]
    drones = show_json(tmp_path / "a.skyc")["swarm"]["drones"]
    assert names == [each["settings"]["name"] for each in drones] == ["Bee", "Bee (2)", "bee (3)"]
    own = scene.muster.adopt("Own", [box(color=(1, 0, 0.2, 1))])
    own.cues[0].export(tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text().strip().endswith("255,0,51")


@pytest.mark.parametrize("rate", [4, 10, 24, 30, 60])
def test_rounded_rows_read_as_the_motion_that_they_are(scene, tmp_path, rate):
    times = np.arange(12 * rate + 1) / rate
    share = ((times - 1) / 10).clip(0, 1)
    rows = "".join(
        f"a,{t:.3f},{30 * s * s * (3 - 2 * s):.3f},0\n" for t, s in zip(times, share, strict=True)
    )
    (tmp_path / "a.csv").write_text(f"id,t,x,y\n{rows}")
    report = scene.muster.import_trajectories(tmp_path / "a.csv").check()
    close((report.max_acceleration, report.max_speed_xy), (1.8, 4.5), 0.1)
