from pathlib import Path

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector
from measures import close, spacing, ups
from scenes import assert_live, box, census, muster, new
from sweeps import first_case, long, long_ones

NAMES = bpy.context.scene.muster.kinds("preset")


def test_each_demo_has_a_thumbnail():
    folder = Path(muster("gallery").__file__).parent / "thumbnails"
    assert len(NAMES) >= 12
    assert sorted(path.stem for path in folder.iterdir()) == sorted(NAMES)


@pytest.mark.parametrize("name", NAMES)
@first_case
def test_a_demo_moves_at_once_beside_what_is_there_and_is_not_broken(scene, name):
    scene.render.fps, scene.frame_start = 30, 101
    mine = box("Mine", (10, 10, 10), location=(7, 0, 0))
    formation = scene.muster.from_preset(name)
    sample = formation.sample([101, 131, 250])
    assert np.linalg.norm(sample.positions - sample.positions[0], axis=2).max() > 0.5
    assert sample.positions[..., 0].min() > 12 and tuple(mine.location) == (7, 0, 0)
    # A piece's instance also has its place in the whole. Their own tests go by vertices.
    if formation.cues[0].layout != "pieces":
        assert_live(formation, 120)
    assert [f.message for f in formation.check(101, 102).findings if f.frame is None] == []


@pytest.mark.parametrize(
    "name", long_ones(sorted(set(NAMES) - {"army"}), "tunnel_flight", "battle")
)
def test_a_demo_passes_check(scene, name):
    scene.frame_end = 2
    formation = scene.muster.from_preset(name)
    found = formation.check(end=30 if name == "galaxy" else None).findings
    # Whether somebody must step over the fallen of a melee differs from machine to machine.
    assert [f.message for f in found if (name, f.code) != ("battle", "fallen")] == []
    assert name != "drone_show" or formation.limits["min_distance"] == 3


@long
def test_the_army_job(scene):
    army = scene.muster.from_preset("army")
    report = army.check()
    assert report.findings == [] and report.min_distance >= 0.95 * 0.6
    sample = army.sample(range(1, scene.frame_end + 1, 24))
    close(ups(sample.rotations), (0, 0, 1), 1e-3)
    x, y, z = np.moveaxis(sample.positions, 2, 0)
    close(z, muster("gallery.games").hills(x, y), 0.1)
    assert y[0].min() > 5 and y[-1].max() < -5 and np.abs(x[np.abs(y) < 1.5]).max() <= 2.72
    # Re-formed: twenty files again, with the officers in front.
    last = sample.positions[-1, :, :2]
    assert spacing(last) > 1 and np.ptp(last[:20], axis=0).max() > 19
    goal = np.array([22, -80])
    assert (last[:20] @ goal).mean() > np.quantile(last @ goal, 0.97)


@long
def test_the_battle(scene):
    red = scene.muster.from_preset("battle")
    blue = bpy.data.objects["Blue Army"].muster
    assert {each.code for each in blue.check().findings} <= {"fallen"}
    sample = red.sample(range(1, scene.frame_end + 1, 12))
    x, y, z = np.moveaxis(sample.positions, 2, 0)
    is_up = ~sample.fallen[-1]
    assert y[0].min() > 9 and y[-1, is_up].max() < -7 and np.abs(x[np.abs(y) < 6]).max() < 2.6
    close(z[np.abs(y) < 6], 0.06, 1e-3)
    ends = [each.sample([scene.frame_end]) for each in (red, blue)]
    assert [each.fallen.sum() for each in ends] == [12, 16]
    assert sample.engaged.sum(1).max() > 40 and not sample.engaged[-1].any()
    assert np.median(ends[1].positions[0, :, 1]) < np.median(y[-1]) - 12


def test_the_button_is_one_undo_step_and_frames_a_camera(scene):
    new("Mine")
    bpy.ops.ed.undo_push(message="Before")
    before = census()
    bpy.ops.muster.add_demo("EXEC_DEFAULT", True, demo="marching_band", camera=True)
    bpy.context.view_layer.update()
    points = bpy.context.object.muster.sample(range(1, scene.frame_end, 60)).positions
    seen = [world_to_camera_view(scene, scene.camera, Vector(p)) for p in points.reshape(-1, 3)]
    x, y, depth = np.transpose(seen)
    assert min(x.min(), y.min(), depth.min()) > 0 and max(x.max(), y.max()) < 1
    assert max(np.ptp(x), np.ptp(y)) > 0.6
    bpy.ops.ed.undo()
    assert census() == before


def test_an_unknown_preset_lists_the_known(scene):
    with pytest.raises(ValueError, match="Did you mean 'galaxy'"):
        scene.muster.from_preset("galaxi")
