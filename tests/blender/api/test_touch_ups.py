"""Selections, nudges and hidden units outlive revisions of the layout."""

import random

import bmesh
import bpy
import numpy as np
import pytest
from measures import close, forwards, nearest_distances
from scenes import assert_live, box, instances, linked, new, save, select
from sweeps import seeds


def test_a_selection_is_a_falloff_and_a_roles_members(scene, tmp_path):
    formation = new("A", "line", count=8)
    formation.add_selection("Odd", [1, "A 3", 5])
    formation.add_selection("More", ["Odd", 7])
    formation.add_behavior("transform", offset=(0, 0, 1), falloff_selection="More")
    formation.add_role("Rest", count=2, color=(0, 0, 1))
    formation.add_role("Red", selection="Odd", color=(1, 0, 0))
    formation.save_preset(tmp_path / "a.json")
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    for each in (
        bpy.data.objects["A"].muster,
        bpy.context.scene.muster.from_preset(tmp_path / "a.json"),
    ):
        poses = each.sample([1])
        assert np.flatnonzero(poses.positions[0, :, 2]).tolist() == [1, 3, 5, 7]
        assert np.flatnonzero(poses.colors[0, :, 2] == 0).tolist() == [1, 3, 5]
        assert np.flatnonzero(poses.colors[0, :, 0] == 0).tolist() == [0, 2]
    each.add_selection("More", 0)
    assert np.flatnonzero(each.sample([1]).positions[0, :, 2]).tolist() == [0]
    assert_live(each, 1)
    with pytest.raises(ValueError, match="in use"):
        each.remove_selection("Odd")
    with pytest.raises(ValueError, match="no selection named 'Even'"):
        each.add_role("Green", selection="Even")
    for wrong in (8, -1, 1.5, "Nobody", None):
        with pytest.raises(ValueError, match="units must be"):
            each.add_selection("Bad", wrong)
    assert each.selections == {"Odd": [1, 3, 5], "More": [0]}


@pytest.mark.parametrize("seed", seeds(4))
def test_touch_ups_outlive_revisions(seed):
    dice, count = random.Random(seed), 20 + 13 * seed
    plain, formation = pair = [new(name, "poisson", count=count) for name in "AB"]
    words = [each.add_cue("text", 10, 10, text="HI", rotation=(seed, 0, 0)) for each in pair]
    for each in pair:
        each.add_cue("ring", 40, 10)
    moved, gone = dice.sample(range(count), 2)
    words[1].nudge(moved, (0, 0, 1)), words[1].nudge([moved], (2, 0, 0)), words[1].hide_units(gone)

    def touched():
        """Where the nudged and the hidden unit would have stood, once all else is as it was."""
        before, after = (each.sample([30, 60]) for each in (plain, formation))
        close(after.positions[1], before.positions[1])
        shifts = after.positions[0] - before.positions[0]
        (nudged,), (hidden,) = np.flatnonzero(shifts.any(1)), np.flatnonzero(~after.visible[0])
        close(shifts[nudged], (2, 0, 1), 1e-5)
        assert after.visible[1].all() and formation.count == count
        return before.positions[0, [nudged, hidden]], (nudged, hidden)

    places, units = touched()
    assert units == (moved, gone)
    for each in pair:
        each.cues[0].set(seed=5)
    close(touched()[0], places)
    for word in words:
        word.set(text="HO", size=20)
    assert touched()[1] == units
    words[1].clear_touch_ups(moved), words[1].hide_units([gone], False)
    close(formation.sample([30]).scales, 1)
    close(formation.sample([30]).positions, plain.sample([30]).positions)


def test_a_hidden_drone_is_only_dark():
    show = new("A", count=4, spacing=4)
    show.set_limits("outdoor_drones")
    show.cues[0].hide_units(2)
    poses = show.sample([1])
    assert poses.visible.all() and poses.colors[0, :, 0].tolist() == [1, 1, 0, 1]


def test_edit_slots_shows_units_keeps_later_counts_and_can_go_back():
    formation = new("A", "text", count=30, unit=box())
    ring, before = formation.add_cue("ring", 10, 10), formation.sample([1]).positions
    formation.active_cue = 0
    select(formation.id_data)
    bpy.ops.muster.edit_slots()
    helper = bpy.context.object
    mesh = bmesh.from_edit_mesh(helper.data)
    for vertex in mesh.verts[:7]:
        mesh.verts.remove(vertex)
    bmesh.update_edit_mesh(helper.data)
    assert len([name for name, _ in instances(helper) if name == "Box"]) == 23
    bpy.ops.muster.finish_slots()
    assert (formation.cues[0].count, ring.count) == (23, 30) and formation.id_data.visible_get()
    bpy.ops.muster.restore_layout()
    close(formation.sample([1]).positions, before)


def test_picking_a_model_fits_what_the_user_has_not_set():
    formation = new("A")
    ring = formation.add_cue("ring", 10, spacing=7)
    select(formation.id_data)
    for width in (2, 0.4):
        formation.unit_object = box(size=(width, width / 2, 9))
        close(
            (formation.cues[0].spacing, formation.unit_radius, ring.spacing),
            (1.5 * width, width / 2, 7),
        )
    bpy.ops.muster.add_cue(kind="wedge")
    close(formation.cues[2].spacing, 0.6)
    bpy.ops.muster.add_cue(kind="text")
    word = formation.sample([formation.cues[3].start + 100]).positions[0]
    assert nearest_distances(word).min() > 0.439


def test_unit_colors_in_one_click_keep_the_users_material():
    bare, painted = box(), box()
    painted.data.materials.append(paint := bpy.data.materials.new("Paint"))
    for model in (bare, painted):
        new("A", unit=model).show_unit_colors()
        links = model.material_slots[0].material.node_tree.links
        assert ("ATTRIBUTE", "Base Color") in {(k.from_node.type, k.to_socket.name) for k in links}
    assert paint.use_fake_user and painted.material_slots[0].material != paint


def test_a_falloff_and_a_path_are_made_in_place_and_the_panel_stays():
    formation = new("A", count=49)
    formation.id_data.location = (30, 0, 0)
    formation.add_behavior("transform", offset=(0, 0, 1))
    select(formation.id_data)
    bpy.ops.muster.add_falloff_object()
    lifts = formation.sample([1]).positions[0, :, 2]
    assert bpy.context.object.type == "EMPTY" and lifts[24] > 0.9 and lifts[0] == 0
    bpy.ops.muster.add_path()
    start, end = formation.sample([1, 250]).positions.mean(1)
    assert bpy.context.object.type == "CURVE" and abs(start[0] - 30) < 0.1 and end[1] < -10
    bpy.ops.muster.pin_panel()
    assert not bpy.ops.muster.add_cue.poll()


@pytest.mark.parametrize("deleted", [0, 2])
def test_edit_slots_keeps_touch_ups_and_facing_on_their_slots(deleted):
    formation = new("A", count=25).set(facing="slot")
    ring = formation.add_cue("ring", 10, 20)
    ring.nudge([3], (0, 0, 5))
    ring.hide_units([7])
    ring.set(rotation=(0, 0, 1))

    def seen():
        poses = formation.sample([40])
        rows = np.c_[poses.positions[0], forwards(poses.rotations[0])][poses.visible[0]]
        return {tuple(row) for row in rows.round(2).tolist()}

    before = seen()
    select(formation.id_data)
    bpy.ops.muster.edit_slots()
    mesh = bmesh.from_edit_mesh(bpy.context.object.data)
    for vertex in mesh.verts[:deleted]:
        mesh.verts.remove(vertex)
    bpy.ops.muster.finish_slots()
    assert seen() <= before and len(seen()) == 24 - deleted


def test_touch_ups_and_selections_stay_with_objects_when_others_leave(scene):
    objects = [box(f"o{at}", location=(2 * at, 0, 0)) for at in range(6)]
    formation = scene.muster.adopt("A", objects)
    formation.add_cue("ring", 10, 10).nudge("o3", (0, 0, 5))
    formation.add_selection("S", ["o0", "o4"])
    formation.remove_objects(objects[:1])
    close(formation.sample([30]).positions[0, :, 2], (0, 0, 5, 0, 0))
    assert formation.selections == {"S": [3]}


def test_a_touch_up_waits_for_a_unit_that_is_left_out():
    cue = (formation := new("A", count=25)).cues[0]
    cue.nudge(24, (0, 0, 1))
    cue.set(count=10).nudge(2, (0, 0, 1))
    cue.set(count=25)
    assert np.flatnonzero(formation.sample([1]).positions[0, :, 2]).tolist() == [2, 24]


def test_a_preset_of_behaviors_says_that_it_has_no_selection(tmp_path):
    formation = new("A")
    formation.add_selection("S", [1])
    formation.add_behavior("wave", falloff="selection", falloff_selection="S")
    assert "'S'" in formation.save_preset(tmp_path / "b.json", behaviors_only=True)[0]
    (other := new("B")).apply_preset(tmp_path / "b.json")
    assert other.behaviors[0].mute


@pytest.mark.parametrize("is_painted", [False, True])
def test_unit_colors_leave_other_users_of_the_mesh_alone(is_painted):
    model, paint = box(), bpy.data.materials.new("Paint") if is_painted else None
    model.data.materials.append(paint)
    other, formation = linked("Other", model.data), new("A", count=1, unit=model)
    formation.show_unit_colors()
    assert other.material_slots[0].material == paint != model.material_slots[0].material
    assert formation.bake(1, 2)[0].material_slots[0].material == model.material_slots[0].material
