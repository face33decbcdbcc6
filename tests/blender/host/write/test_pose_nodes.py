import random

import bpy
import characters
import numpy as np
import pytest
from measures import close
from scenes import box, go, in_fresh_blender, muster, new, save
from sweeps import seeds


def vertices(formation):
    """Those that it shows, in one order."""
    found = []
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if (
            each.is_instance
            and each.parent.original == formation.id_data
            and each.object.type == "MESH"
        ):
            found += (each.matrix_world @ own.co for own in each.object.data.vertices)
    return np.array(found)


def assert_same(found, wanted):
    assert len(found) == len(wanted)
    close(np.linalg.norm(found[:, None] - wanted, axis=2).min(0), 0, 2e-4)


def squad(seed=0):
    dice, walker = random.Random(seed), characters.downloaded(seed % 4)
    rig, body = walker.rig, bpy.data.objects["Walker Body"]
    rig.scale, body.location = (dice.uniform(0.5, 2),) * 3, (0, 0.1, 0)
    box("Helmet", parent=rig, parent_type="BONE", parent_bone=rig.pose.bones[0].name)
    body.vertex_groups.new(name="No Bone").add(range(20), 1, "REPLACE")
    for group in body.vertex_groups:
        group.add(dice.sample(range(48), 30), dice.random(), "REPLACE")
        group.remove([47])
    group = new("A", count=2, spacing=4, unit=rig).set(
        walk_action=walker.walk, idle_action=walker.idle
    )
    group.add_clip(characters.jump(rig), 10, 30)
    group.add_order("move", to=(0, -9, 0))
    return group, body


@pytest.mark.parametrize("seed", seeds(2))
def test_nodes_bend_a_character_as_its_armature_does(seed):
    group, body = squad(seed)
    frames, in_nodes = (3, 12, 20, 33, 50), []
    for frame in frames:
        go(frame)
        in_nodes.append(vertices(group))
    assert len(group.pose_collection.all_objects) == 4
    # It changes nothing, but only copies can have it.
    body.modifiers.new("Still", "DISPLACE").strength = 0
    for frame, found in zip(frames, in_nodes, strict=True):
        go(frame)
        assert_same(found, vertices(group))
    assert len(group.pose_collection.all_objects) > 100


def test_edits_of_the_mesh_its_weights_and_its_bones_show():
    group, body = squad()
    go(50)

    def move_a_bone():
        bpy.context.view_layer.objects.active = body.parent
        bpy.ops.object.mode_set(mode="EDIT")
        body.parent.data.edit_bones[-1].head.z += 0.3
        bpy.ops.object.mode_set(mode="OBJECT")

    for edit in (
        lambda: setattr(body.data.vertices[3], "co", (1, 1, 1)),
        lambda: body.vertex_groups[1].add(range(48), 1, "REPLACE"),
        lambda: setattr(bpy.data.objects["Helmet"], "location", (1, 0, 0)),
        move_a_bone,
    ):
        before = vertices(group)
        edit()
        body.data.update()
        assert np.abs(vertices(group) - before).max() > 0.001


def test_a_skin_keeps_its_objects_own_material():
    group, body = squad()
    body.material_slots[0].link = "OBJECT"
    body.material_slots[0].material = paint = bpy.data.materials.new("Paint")
    go(5)
    shown = (
        e.object.data
        for e in bpy.context.evaluated_depsgraph_get().object_instances
        if e.is_instance
    )
    used = [
        e.materials[e.polygons[0].material_index].original
        for e in shown
        if len(getattr(e, "vertices", ())) == 48
    ]
    assert used == [paint] * group.count


def test_a_texture_that_goes_by_the_shape_at_rest_gets_copies():
    group, body = squad()
    body.data.materials[0] = material = bpy.data.materials.new("Marble")
    muster("host.blender.compat").shader_tree(material).nodes.new("ShaderNodeTexNoise")
    go(5)
    assert len(group.pose_collection.all_objects) > 100


def test_a_cache_plays_its_poses_without_muster(tmp_path):
    group, _ = squad()
    bpy.context.scene.frame_end = 20
    go(15)
    live, name = vertices(group), group.bake(mode="cache").name
    program = f"""
        bpy.context.scene.frame_set(15)
        own = (e for e in bpy.context.evaluated_depsgraph_get().object_instances if e.is_instance)
        own = (e for e in own if e.parent.name == {name!r} and e.object.type == "MESH")
        result = [(e.matrix_world @ v.co)[:] for e in own for v in e.object.data.vertices]
    """
    assert_same(np.array(in_fresh_blender(save(tmp_path), program, with_muster=False)), live)
