import bpy
import numpy as np
import pytest
from measures import close
from scenes import (
    assert_live,
    box,
    covered_x,
    go,
    key,
    linked,
    muster,
    new,
    render,
    rigged_walker,
    shown,
    top_camera,
    world,
)

MusterError = muster("core.base.errors").MusterError


def shots(every=10, lifetime=10):
    """One unit flies 8 m along X, again and again."""
    bpy.context.scene.frame_end = 32
    group = new("A", count=1, unit=box(), offset=(-4, 0, 0))
    group.add_cue("grid", 1, 10, offset=(4, 0, 0), easing="linear")
    return group.set_emitter(every, lifetime)


def test_the_viewport_shows_the_pool_and_follows_the_object_and_the_aim():
    group, target = new("A", "ring", count=5), linked("Target", location=(9, 0, 0))
    group.add_cue("ring", 1, 30, radius=8, offset=(0, -9, 0))
    key(group.id_data, "location", (1, (0, 0, 0)), (50, (0, 9, 0)))
    group.set_emitter(bpy.context.scene.muster.beats(0.5), 30, turn=0.1, aim=target)
    assert group.count == len(set(group.unit_names)) == 25 and "emitter" in group.panels
    assert_live(group, 1, 14, 44.5, 200)
    target.location.x = -9
    assert_live(group, 29)
    assert shown(group)[:5, 0, 3].mean() < -8
    group.remove_panel("emitter")
    assert group.count == 5


@pytest.mark.parametrize("mode", ["live", "keyframes", "cache"])
def test_a_birth_is_a_step_with_no_streak_in_motion_blur(mode):
    group, scene = shots(), bpy.context.scene
    top_camera()
    bpy.data.objects["Box"].hide_render = scene.render.use_motion_blur = True
    if mode != "live":
        group.bake(mode=mode)
        assert not [each for each in group.check().findings if each.severity == "error"]
    for frame, x in ((10, 3.2), (11, -4), (21, -4)):
        go(frame)
        middle, width = covered_x(render())
        assert abs(middle - x) < 0.2 and width < 1.1


@pytest.mark.parametrize("mode", ["keyframes", "cache"])
def test_between_frames_a_bake_has_each_unit_whole_at_one_end_or_gone(mode):
    group = shots(12, 10)
    made = group.bake(mode=mode, tolerance=0.01)
    for frame in np.arange(9.1, 14, 0.2):
        go(frame)
        seen = world(made) if mode == "keyframes" else shown(made.muster)
        seen = seen[np.abs(seen[:, 0, 0]) > 1e-6]
        assert len(seen) == (not 10.5 < frame < 12.5) or np.isclose(frame % 1, 0.5)
        assert np.allclose(seen[:, 0, 0], 1) and (np.abs(seen[:, 0, 3]) > 2.4).all()


@pytest.mark.parametrize("ending", ["glb", "fbx"])
def test_an_export_has_no_streak(ending, tmp_path):
    shots().export(path := tmp_path / f"a.{ending}")
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.import_scene.gltf if ending == "glb" else bpy.ops.import_scene.fbx)(filepath=str(path))
    units, ways = [each for each in bpy.data.objects if each.type == "MESH"], []
    for frame in np.arange(2.05, 30, 0.1):
        go(frame)
        ways.append([(each[0, 3], np.linalg.norm(each[:3, 0])) for each in world(units)])
    places, sizes = np.array(ways).T
    backward = (np.diff(places) < -0.01) & (sizes[:, 1:] > 0.01) & (sizes[:, :-1] > 0.01)
    assert (np.diff(places)[backward] < -7).all() and sizes.sum(0).min() > 0.9


def test_waves_of_walkers_are_baked_with_their_walks_and_checked():
    walker, scene = rigged_walker(), bpy.context.scene
    scene.frame_end = 60
    wave = new("Wave", "line", count=2, unit=walker.rig, spacing=2).set(walk_action=walker.walk)
    wave.add_order("move", to=(0, -9, 0), speed=1.3)
    assert wave.set_emitter(40, 80).check().ok and len(wave.bake()) == 4
    wave.clear_bake()
    assert "overlap" in {each.code for each in wave.set_emitter(6, 80).check().findings}


def test_a_bake_knows_of_the_emitter_and_of_its_object():
    group = shots()
    for edit in (
        lambda: group.set(emit_turn=1),
        lambda: key(group.id_data, "location", (1, (0, 0, 0)), (9, (3, 0, 0))),
    ):
        group.bake(mode="cache")
        edit()
        assert "stale_bake" in {each.code for each in group.check().findings}


def test_bad_input_is_refused_and_changes_nothing(tmp_path):
    group = shots()
    for arguments, words in (
        ((0, 5), "every"),
        ((5, -1), "lifetime"),
        ((5, 5, -1), "bursts"),
        ((0.01, 1e6), "alive at once"),
    ):
        with pytest.raises(MusterError, match=words):
            group.set_emitter(*arguments)
    for act, words in (
        (lambda: group.freeze(5), "emitter"),
        (lambda: group.set_limits("outdoor_drones"), "cannot be an emitter"),
        (lambda: group.export_trajectories(tmp_path / "a.zip"), "appear and vanish"),
    ):
        with pytest.raises(MusterError, match=words):
            act()
    assert_live(group, 14)
    close(group.sample(14).positions, [[(-1.6, 0, 0)]], 1e-6)
