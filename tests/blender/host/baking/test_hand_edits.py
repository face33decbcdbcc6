"""Keys that the user has edited outlive baking again, and edits of the model are noticed."""

import bpy
import numpy as np
import pytest
from measures import close
from scenes import box, curves_of, go, linked, new, rigged_walker, save, world


@pytest.fixture
def army(scene):
    scene.frame_end = 12
    formation = new("Army", count=4, unit=box("Soldier"))
    formation.add_cue("ring", 2, 8)
    return formation


def way(obj):
    return np.array([go(frame) or world([obj])[0] for frame in np.arange(1, 12, 0.5)])


def named(formation, code):
    return [each for each in formation.check().findings if each.code == code]


def key_far(obj, curve):
    go(6)
    setattr(obj, curve.data_path, np.add(getattr(obj, curve.data_path), (0, 0, 50)))
    obj.keyframe_insert(curve.data_path, frame=6)


def lift_key(obj, curve):
    curve.keyframe_points[5].co.y += 0.001


def delay_key(obj, curve):
    curve.keyframe_points[5].co.x += 0.3


def trade_values(obj, curve):
    first, second = curve.keyframe_points[3:5]
    first.co.y, second.co.y = second.co.y, first.co.y


def delete_key(obj, curve):
    curve.keyframe_points.remove(curve.keyframe_points[5])


def hold_key(obj, curve):
    curve.keyframe_points[5].interpolation = "CONSTANT"


def mute_curve(obj, curve):
    curve.mute = True


EDITS = [key_far, lift_key, delay_key, trade_values, delete_key, hold_key, mute_curve]


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("units", ["copies", "another model", "adopted"])
def test_an_edited_unit_keeps_its_keys_until_they_are_overwritten(army, scene, edit, units):
    if units == "adopted":
        bpy.data.objects.remove(army.id_data)
        army = scene.muster.adopt("Army", [box(f"Army {n}", location=(n, 0, 0)) for n in range(4)])
        army.add_cue("ring", 2, 8, radius=3, rotation=(0, 0, 0.3))
    unit = army.bake()[2]
    assert not named(army, "edited_keys")
    edit(unit, next(each for each in curves_of(unit) if "location" in each.data_path))
    edited = way(unit)
    army.cues[1].radius = 7
    if units == "another model":
        army.set(unit=box("Knight"))
    for _ in range(2):
        baked = army.bake()
        close(way(baked[2])[:, :3, 3], edited[:, :3, 3], 1e-5)
        [finding] = named(army, "edited_keys")
        assert finding.units == (2,) and "Army 2" in finding.message
    wanted = army.sample(np.arange(1, 12, 0.5)).positions
    close(way(baked[1])[::2, :3, 3], wanted[::2, 1], 1e-4)
    close(way(army.bake(overwrite=True)[2])[::2, :3, 3], wanted[::2, 2], 1e-4)
    assert not named(army, "edited_keys") and not named(army, "stale_bake")


@pytest.mark.parametrize("edit", EDITS)
def test_with_another_model_no_other_unit_gets_the_edited_keys(army, edit):
    unit = army.bake()[0]
    edit(unit, next(each for each in curves_of(unit) if "location" in each.data_path))
    baked = army.set(unit=box("Knight")).bake()
    assert [each.units for each in named(army, "edited_keys")] == [(0,)]
    wanted = army.sample(np.arange(1, 12)).positions
    for at in (1, 2, 3):
        close(way(baked[at])[::2, :3, 3], wanted[:, at], 1e-4)


def test_a_unit_that_was_moved_is_not_given_keys_that_take_that_back(army):
    army.cues[1].remove()
    unit = army.bake()[0]
    unit.location.x = 40
    army.add_cue("ring", 2, 8, radius=5)
    assert army.bake()[0] == unit
    close(way(unit)[:, 0, 3], 40)
    army.bake(overwrite=True)
    close(way(unit)[-1, :3, 3], army.sample([11.5]).positions[0, 0], 1e-4)


@pytest.mark.parametrize("options", [{}, {"step": 0.01, "end": 3}, {"tolerance": 0.1}, {"step": 5}])
def test_a_bake_takes_none_of_its_own_keys_for_the_users(army, tmp_path, options):
    army.add_cue("line", 10, 2, count=2, color=(1, 0, 0))
    army.cues[0].count = 3
    army.cues[1].set(count=4, start=1)
    army.bake(**options)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    assert not named(bpy.data.objects["Army"].muster, "edited_keys")


def subdivide(model):
    model.modifiers["Smooth"].render_levels = 4


def move_mirror(model):
    bpy.data.objects["Middle"].location.x = 2


def weaken_constraint(model):
    model.children[0].constraints[0].influence = 0.5


def hide_shadow(model):
    model.children[0].visible_shadow = False


@pytest.mark.parametrize("edit", [subdivide, move_mirror, weaken_constraint, hide_shadow])
def test_an_edit_of_the_model_that_its_copies_miss_makes_a_bake_stale(army, edit):
    model = army.unit_object
    model.modifiers.new("Smooth", "SUBSURF")
    model.modifiers.new("Mirror", "MIRROR").mirror_object = linked("Middle")
    model.modifiers.new("Wave", "WAVE").driver_add("height").driver.expression = "frame / 50"
    box("Hand", parent=model).constraints.new("LIMIT_SCALE")
    army.bake()
    go(7)
    assert not named(army, "stale_bake")
    edit(model)
    [finding] = named(army, "stale_bake")
    army.fix(finding)
    assert not named(army, "stale_bake")
    unit = bpy.data.objects["Army 0"]
    assert unit.modifiers["Smooth"].render_levels == model.modifiers["Smooth"].render_levels


def test_a_cache_is_stale_only_where_it_has_copies_of_the_model(army):
    walker = rigged_walker()
    walkers = new("Walkers", count=2, unit=walker.rig, offset=(9, 0, 0))
    walkers.set(walk_action=walker.walk, frozen_poses=2)
    models = (army.unit_object, walker.rig.children[0])
    stacks = [model.modifiers.new("Smooth", "SUBSURF") for model in models]
    for formation in (army, walkers):
        formation.bake(mode="cache")
    for modifier in stacks:
        modifier.levels = 2
    assert not named(army, "stale_bake") and named(walkers, "stale_bake")
    walkers.bake(mode="cache")
    frozen = [each for each in walkers.pose_collection.all_objects if "Smooth" in each.modifiers]
    assert {each.modifiers["Smooth"].levels for each in frozen} == {2}
