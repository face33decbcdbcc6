"""A .skyc file fits into its drones, and has all that Skybrush's programs ask of it."""

import base64
import json
import random
import zipfile
from math import pi

import bpy
import numpy as np
import pytest
from drone_shows import land, launched
from flight_judge import (
    INDOOR,
    drones,
    faults,
    lights,
    places_at,
    programs,
    show_json,
    trajectories,
    trajectory_bytes,
)
from mathutils import Quaternion, Vector
from measures import close
from scenes import new
from sweeps import first_case, long, seeds


def warnings(report):
    return {each.code for each in report.findings} - {"unchecked", "early_takeoff"}


@long
def test_ten_minutes_of_rainbow_fit_and_endless_flicker_is_refused(scene, tmp_path):
    scene.render.fps, scene.frame_end, path = 30, 18_000, tmp_path / "a.skyc"
    show = new("A", count=2)
    rainbow = show.add_behavior("rainbow")
    show.export_trajectories(path)
    assert max(map(len, programs(path))) < 30_000
    ticks = np.arange(0, 29_990, 37)
    close(lights(path, 1, ticks), 255 * show.sample(1 + ticks * 0.6).colors[:, 1, :3], 2.1)
    rainbow.set(frequency=7)
    scene.frame_end = 9000
    with pytest.raises(ValueError, match=r"lights of A \d would not fit.*65,535"):
        show.export_trajectories(tmp_path / "b.skyc", force=True)
    assert not (tmp_path / "b.skyc").exists()


@pytest.mark.parametrize("seed", seeds(8))
def test_every_flash_is_kept_and_a_zip_that_loses_some_warns(scene, tmp_path, seed):
    dice, show = random.Random(seed), new("A", count=2)
    scene.render.fps, rate = (24, 25, 30, 60)[seed % 4], dice.choice((4, 10, dice.uniform(5, 20)))
    scene.frame_end = 10 * scene.render.fps + 1
    strobe = show.add_behavior("strobe", frequency=rate, share=dice.uniform(0.0201 * rate, 0.5))
    if seed % 3 == 2:
        show.bake()
    show.export_trajectories(tmp_path / "a.skyc")
    is_lit = lights(tmp_path / "a.skyc", 0, np.arange(500))[:, 0] > 250
    assert (np.diff(np.r_[0, is_lit]) > 0).sum() in (np.ceil(9.98 * rate), np.ceil(10 * rate))
    assert warnings(show.export_trajectories(tmp_path / "a.zip")) == {"lost_flashes"}
    strobe.set(frequency=1, share=0.5)
    show.clear_bake()
    assert warnings(show.export_trajectories(tmp_path / "a.zip")) == set()


@pytest.mark.parametrize("easing", ["linear", "smooth", "bounce"])
@pytest.mark.parametrize("fps", [24, 60])
def test_curves_follow_any_motion_within_two_centimetres(scene, tmp_path, easing, fps):
    scene.render.fps, show = fps, new("A", count=12)
    show.add_cue(
        "ring", 20.5, 48, offset=(2 if easing == "bounce" else 20, 0, 2), easing=easing, stagger=9
    )
    show.cues[1].add_behavior("noise")
    show.export_trajectories(tmp_path / "a.skyc")
    frames = np.arange(1, 251)
    misses = places_at(tmp_path / "a.skyc", (frames - 1) / fps) - show.sample(frames).positions
    assert np.linalg.norm(misses, axis=2).max() < 0.02


def test_a_turning_ring_fits_a_crazyflie_and_a_restless_one_warns(scene, tmp_path):
    show, aloft = launched(10, "indoor_drones", 0.6)
    ring = show.add_cue("ring", aloft, 150, spacing=0.6, offset=(0, 0, 2))
    ring.add_behavior("rotate", speed=0.6)
    assert land(show, 180 * 24).make_safe().ok
    path = tmp_path / "a.skyc"
    assert warnings(show.export_trajectories(path)) == set()
    assert max(map(trajectory_bytes, trajectories(path))) < 4096 and faults(path, INDOOR) == {}
    ring.add_behavior("wave", amplitude=0.05, frequency=0.6, during="hold")
    assert warnings(show.export_trajectories(path, force=True)) >= {"too_long"}
    assert max(map(trajectory_bytes, trajectories(path))) > 4096


def add_sound(scene, path, frame):
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    strip = strips.new_sound(path.stem, str(path), len(strips) + 1, frame)
    strip.frame_final_end = scene.frame_end
    return strip


def silence(path):
    """An MP3 file: 400 frames of layer III that have a header and nothing else."""
    path.write_bytes((bytes.fromhex("fffb9000") + bytes(413)) * 400)
    return path


@pytest.fixture
def gala(scene):
    show, aloft = launched(9, spacing=4)
    show.add_cue("ring", aloft, 600, spacing=6, offset=(30, 0, 30), rotation=(pi / 2, 0, 0))
    assert land(show).make_safe().ok
    return show


def test_the_file_has_segments_a_camera_a_site_and_music(scene, gala, tmp_path):
    scene.muster.set_site(47.4979123, -119.0402456, pi / 2, 120.5)
    add_sound(scene, music := silence(tmp_path / "Waltz.MP3"), 49)
    path = tmp_path / "a.skyc"
    assert warnings(gala.export_trajectories(path)) == set()
    show, (takeoff, ring, back, _) = show_json(path), gala.cues[1:]
    ends = np.array([1, takeoff.start + takeoff.duration, back.start, scene.frame_end]) - 1
    close(list(show["meta"]["segments"].values()), np.c_[ends[:-1], ends[1:]] / 24, 1e-3)
    close(
        [own["landAt"] for own in drones(path)], gala.sample([scene.frame_end]).positions[0], 1e-5
    )
    location = {"origin": [474979123, -1190402456, 120500], "orientation": 90}
    assert show["environment"]["location"] == location
    (camera,) = show["environment"]["cameras"]
    turn, eye = Quaternion(camera["orientation"]).inverted(), camera["position"]
    held = gala.sample([ring.start + ring.duration]).positions[0]
    x, y, z = np.array([turn @ Vector(place - eye) for place in held]).T
    assert camera["default"] and eye[1] < held[:, 1].min() - 20 and z.max() < 0
    assert np.abs([x / z, y / z]).max() * camera["focalLength"] < 10
    audio = show["media"]["audio"]
    assert (audio["startTime"], audio["filename"]) == (2, "Waltz.MP3")
    assert zipfile.ZipFile(path).read(audio["data"]["$ref"][2:]) == music.read_bytes()
    scene.sequence_editor_clear()
    add_sound(scene, music.rename(tmp_path / "Waltz.ogg"), 1)
    assert "left out" in gala.export_trajectories(path).notes[-1] and "media" not in show_json(path)
    with pytest.raises(ValueError, match="latitude"):
        scene.muster.set_site(119, 47, 0)


def with_extras(source, path):
    """A copy of a show, with all that Muster does not play."""
    show = show_json(source)
    show["environment"] |= {"location": {"origin": [1, 2], "orientation": 33.5}}
    show["environment"]["cameras"] = [{"name": "Roof", "position": [-50, 0, 20]}]
    show["media"] = {"audio": {"data": {"$ref": "./song.mp3"}, "mediaType": "audio/mpeg"}}
    for at, own in enumerate(each["settings"] for each in show["swarm"]["drones"]):
        own["yawControl"] = {"version": 1, "setpoints": [[0, at], [20.5, 90]]}
        own["pyro"] = {"version": 1, "events": [[9 + at, 0, "a"]], "payloads": {"a": {"name": "A"}}}
        own["lights"]["data"] = base64.b64encode(bytes.fromhex("0c00 0719 0619 0d")).decode()
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as archive:
        for name in set(old.namelist()) - {"show.json"}:
            archive.writestr(name, old.read(name))
        archive.writestr("show.json", json.dumps(show))
        archive.writestr("song.mp3", b"la la")
    return path


@pytest.mark.parametrize("metres", [1, 0.01])
@first_case
def test_import_then_export_loses_nothing(gala, tmp_path, metres):
    gala.export_trajectories(tmp_path / "a.skyc")
    given, path = with_extras(tmp_path / "a.skyc", tmp_path / "b.skyc"), tmp_path / "c.skyc"
    scene = bpy.data.scenes.new("Other")
    scene.unit_settings.scale_length = metres
    again = scene.muster.import_trajectories(given)
    assert warnings(again.export_trajectories(path)) == set()
    old, new_file = show_json(given), show_json(path)
    assert old["environment"] == new_file["environment"]
    assert (old["meta"], old["settings"]) == (new_file["meta"], new_file["settings"])
    assert zipfile.ZipFile(path).read(new_file["media"]["audio"]["data"]["$ref"][2:]) == b"la la"
    for part in ("name", "yawControl", "pyro", "lights"):
        assert [own[part] for own in drones(given)] == [own[part] for own in drones(path)]
    seconds = np.linspace(0, scene.frame_end / 24, 300)
    close(places_at(path, seconds), places_at(given, seconds), 1e-4)
    again.time_origin, scene.frame_end = 49, scene.frame_end + 48
    assert warnings(again.export_trajectories(path)) == set()
    assert show_json(path)["settings"]["cues"]["items"][0]["time"] == 2
    assert drones(path)[1]["pyro"]["events"] == [[12, 0, "a"]]
    assert show_json(path)["media"]["audio"]["startTime"] == 2
    again.id_data.location.x = 5 / metres
    assert "yaw, pyro, cameras" in again.export_trajectories(path).notes[-1]
    close(show_json(path)["meta"]["segments"]["show"], np.add(old["meta"]["segments"]["show"], 2))
    close(places_at(path, seconds + 2), places_at(given, seconds) + np.array([5, 0, 0]), 0.02)
