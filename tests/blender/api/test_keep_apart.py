"""Formations that keep apart in a scene: live, baked, saved and checked."""

import bpy
import motion_rules as rules
import numpy as np
import pytest
from measures import close
from scenes import assert_live, collection, in_fresh_blender, new, save, shown

FRAMES = range(1, 140)


def army(name, y, **settings):
    formation = new(name, count=9, spacing=1.5).set(**{"keep_apart": "on", **settings})
    formation.set_route("waypoints", points=[(0, y, 0), (0, -y, 0)])
    return formation


@pytest.fixture
def red(scene):
    scene.frame_end = 140
    return army("Red", 5)


def gap(*formations):
    return rules.least_gap(np.hstack([each.sample(FRAMES).positions for each in formations]))[0]


def test_the_viewport_follows_what_happens_to_the_other(red):
    assert_live(red, 60)
    alone, blue = shown(red), army("Blue", -5)
    home = collection("Enemies", blue.id_data)
    for edit, is_in_the_way in (
        (lambda: None, True),
        (lambda: blue.set(priority=-1), False),
        (lambda: blue.set(priority=1), True),
        (lambda: setattr(blue.id_data, "hide_render", True), False),
        (lambda: setattr(blue.id_data, "hide_render", False), True),
        (lambda: setattr(home, "hide_render", True), False),
        (lambda: setattr(home, "hide_render", False), True),
        (lambda: bpy.data.objects.remove(blue.id_data), False),
    ):
        edit()
        assert_live(red, 60)
        assert np.allclose(shown(red), alone) != is_in_the_way and red.check().ok


def test_baking_and_saving_change_no_pose_and_solve_nothing_again(red, tmp_path):
    blue = army("Blue", -5)
    poses = red.sample(FRAMES).positions
    blue.bake()
    close(red.sample(FRAMES).positions, poses, 0)
    assert gap(red, blue) > 0.5 and blue.check(require_baked=True).ok
    program = """
        poses = bpy.data.objects["Red"].muster.sample(range(1, 140)).positions
        result = [poses, tally()["detour window"]]
    """
    again, solved = in_fresh_blender(save(tmp_path), program)
    close(again, poses, 0)
    assert solved == 0
    red.cues[0].spacing = 1.7
    assert not blue.check(require_baked=True).ok


def test_a_linked_formation_does_not_give_way(red, tmp_path):
    collection("Set", red.id_data)
    poses = red.sample(FRAMES).positions
    red.bake()
    path = save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Set"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    red, blue = bpy.data.objects["Red"].muster, army("Blue", -5, priority=9)
    close(red.sample(FRAMES).positions, poses, 0)
    assert gap(red, blue) > 0.5 and red.check(require_baked=True).ok


def test_one_fix_turns_it_on_for_both(red):
    red.set(keep_apart="off")
    blue = army("Blue", -5, keep_apart="auto")
    red.fix(next(each for each in red.check().findings if each.code == "overlap"))
    assert red.check().ok and gap(red, blue) > 0.5
