"""Roles, pins, variety and slots placed by hand."""

import bmesh
import bpy
import numpy as np
from measures import close, same_places
from scenes import assert_live, box, census, collection, instances, key, linked, new, save, select


def test_pins_and_swaps_survive_edits_and_reloading(tmp_path):
    formation = new("A", count=12)
    cue = formation.add_cue("line", 1, 5)
    cue.pin("A 0", 9)
    select(formation.id_data)
    plain = formation.sample([9]).positions[0, :, 0]
    bpy.ops.muster.swap(first=2, second=7)
    cue.set(spacing=2)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    x = bpy.data.objects["A"].muster.sample([9]).positions[0, :, 0] / 2
    close([x[0], x[2], x[7]], [9 - 5.5, plain[7], plain[2]])
    close(np.sort(x), np.arange(12) - 5.5)


def test_each_role_wears_its_own_model_with_seeded_variety():
    formation = new("A", count=60, unit=collection("Men", box("Thin"), box("Fat")))
    formation.add_role("Officers", count=3, unit=box("Horse"), place="front")
    formation.set(vary_scale=0.2, vary_turn=0.5)
    names = [name for name, _ in instances(formation.id_data)]
    assert names[:3] == ["Horse"] * 3 and set(names[3:]) == {"Thin", "Fat"}
    poses = formation.sample([1])
    assert 0.8 <= poses.scales.min() < 0.85 and 1.15 < poses.scales.max() <= 1.2
    assert 0.4 < 2 * np.arccos(poses.rotations[..., 0].min()) <= 0.5
    assert_live(formation)
    formation.set(seed=1)
    assert [name for name, _ in instances(formation.id_data)] != names


def test_edit_slots_round_trip_keeps_names_colors_and_placement(tmp_path):
    (tmp_path / "p.csv").write_text("name,x,y,color\nF1,0,0,#f00\nF2,1,0,#0f0\nB1,2,0,#00f\n")
    formation = new("A", "table", path=tmp_path / "p.csv", offset=(0, 5, 0), scale=2)
    formation.id_data.location.z = 1
    select(formation.id_data)
    before, data = formation.sample([1]).positions[0], census()
    bpy.ops.muster.edit_slots()
    helper = bpy.context.object
    mesh = bmesh.from_edit_mesh(helper.data)
    first, second, third = mesh.verts
    close([helper.matrix_world @ vertex.co for vertex in mesh.verts], before)
    third.co.y = 1
    mesh.verts.new((7, 7, 0), first)
    mesh.verts.remove(second)
    bpy.ops.muster.finish_slots()
    poses = formation.sample([1])
    close(poses.positions[0], [(0, 5, 1), (4, 7, 1), (14, 19, 1)])
    close(poses.colors[0, :2, :3], [(1, 0, 0), (0, 0, 1)])
    assert formation.unit_names == ["F1", "B1", "A 2"]
    assert bpy.context.object == formation.id_data and census() == data


def test_cancelling_edit_slots_keeps_the_layout():
    formation = new("A", "ring")
    select(formation.id_data)
    bpy.ops.muster.edit_slots()
    bpy.ops.muster.finish_slots(keep=False)
    bpy.ops.muster.upright()
    assert formation.cues[0].layout == "ring"
    close(formation.sample([1]).positions[0, :, 1], 0)


def test_cues_from_objects_and_vertices_land_on_them():
    formation = new("A", count=2)
    formation.id_data.location, formation.id_data.rotation_euler = (3, 0, 0), (0, 0, 1)
    select(formation.id_data, linked("P", location=(1, 2, 3)), linked("Q", location=(4, 5, 6)))
    bpy.ops.muster.cue_from_selection()
    assert same_places(formation.sample([80]).positions[0], [(1, 2, 3), (4, 5, 6)])
    select(box(size=(2, 2, 2), location=(0, 0, 9)))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.muster.cue_from_selection()
    bpy.ops.object.mode_set(mode="OBJECT")
    formation.add_cue("home", 200)
    close(np.abs(formation.sample([190]).positions - (0, 0, 9)), 1)
    home = formation.sample([1, 250])
    close(home.positions[1, :2], home.positions[0, :2])


def test_a_hidden_animated_object_drives_a_falloff_and_a_facing():
    ghost = linked("Ghost", hide_viewport=True, hide_render=True)
    key(ghost, "location", (1, (-2, 0, 0)), (5, (2, 0, 0)))
    formation = new("A", "line", count=5)
    formation.add_behavior("transform", falloff_object=ghost)
    formation.set(facing="target", facing_target=ghost)
    close(formation.sample(range(1, 6)).positions[..., 2], np.eye(5))
    assert_live(formation, 4, 2.5)


def test_swapping_two_behaviors_changes_the_result_and_keeps_their_keys():
    formation = new("A")
    lift, spin = formation.add_behavior("transform"), formation.add_behavior("rotate", speed=np.pi)
    lift.key(1, offset=(0, 0, 0)).key(25, offset=(3, 0, 0))
    close(formation.sample([25]).positions.mean(1), (-3, 0, 0))
    spin.move(0)
    close(formation.sample([25]).positions.mean(1), (3, 0, 0))
    assert_live(formation, 9)
