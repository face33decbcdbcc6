"""Drone shows that release 0.2.0 saved keep their drones, and get today's safety rules."""

import shutil

import bpy
import numpy as np
from measures import close
from schema import FIXTURES

FOLDER = FIXTURES / "format-2"


def assert_flies_as_it_did(show, name):
    stored = np.load(FOLDER / "shows.npz")
    places = show.sample(stored["frames"]).positions
    holds = np.array([show.state(int(frame)) == "holding" for frame in stored["frames"]])
    close(places[holds], stored[name][holds], 2e-4)
    # Detours are planned anew. Each drone is still far nearer to its old way than to another's.
    close(places, stored[name], show.limits["min_distance"] / 4)
    assert show.cues[0].count == show.count and show.limits["fence_margin"] == 3


def test_a_file_gets_the_pads_that_it_flew_and_a_margin(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(FOLDER / "shows.blend", tmp_path))
    found = {r.formation: {f.code for f in r.findings} for r in bpy.context.scene.muster.check()}
    assert found == {"Short of Pads": set(), "Listed": set(), "Fenced": {"geofence"}}
    for name in ("Short of Pads", "Listed"):
        assert_flies_as_it_did(bpy.data.objects[name].muster, name)


def test_so_does_a_preset(scene):
    scene.render.fps = 6
    assert_flies_as_it_did(scene.muster.from_preset(FOLDER / "short-of-pads.json"), "Preset")
