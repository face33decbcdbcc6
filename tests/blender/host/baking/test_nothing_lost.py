"""Baking again and clearing keep the user's work, and a bake shows what the preview did."""

import json

import bpy
import numpy as np
import pytest
from measures import close
from scenes import (
    box,
    census,
    collection,
    curves_of,
    go,
    in_fresh_blender,
    instances,
    key,
    linked,
    muster,
    new,
    save,
    shown,
    world,
)
from sweeps import first_case

MODES = pytest.mark.parametrize("mode", ["keyframes", "cache"])


@pytest.fixture
def army(scene):
    scene.frame_end = 12
    soldier = box("Soldier")
    soldier.data.materials.append(bpy.data.materials.new("Cloth"))
    box("Hand", parent=soldier, location=(0.3, 0, 1))
    formation = new("Army", count=4, unit=soldier)
    formation.add_cue("ring", 2, 8)
    return formation


def codes(formation, *arguments, **options):
    return [finding.code for finding in formation.check(*arguments, **options).findings]


def dress(obj):
    """Edit a baked object in every way. Returns a function that asserts that the edits stand."""
    gold, stand, heroes = bpy.data.materials.new("Gold"), linked("Stand"), collection("Heroes")
    obj.name, obj["rank"], obj.parent = "Captain", 3, stand
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = gold
    obj.modifiers.new("Round", "BEVEL").width = 0.07
    obj.constraints.new("LIMIT_SCALE")
    heroes.objects.link(obj)
    obj.keyframe_insert('["rank"]', frame=4)
    obj.driver_add("delta_scale", 2).driver.expression = "1"
    wave = bpy.data.actions.new("Wave")
    obj.animation_data.nla_tracks.new().strips.new("Wave", 5, wave)

    def verify():
        now = bpy.data.objects["Captain"]
        assert (now["rank"], now.parent, heroes.objects[:]) == (3, stand, [now])
        assert now.material_slots[0].material == gold
        assert [each.type for each in now.constraints] == ["LIMIT_SCALE"]
        [rank] = (each for each in curves_of(now) if each.data_path == '["rank"]')
        close([point.co for point in rank.keyframe_points], [(4, 3)])
        [driver], [track] = now.animation_data.drivers, now.animation_data.nla_tracks
        assert (driver.data_path, driver.driver.expression) == ("delta_scale", "1")
        assert [(strip.action, strip.frame_start) for strip in track.strips] == [(wave, 5)]
        close([each.width for each in now.modifiers], 0.07)

    return verify


def rebake(formation):
    formation.cues[1].radius = 7
    formation.bake()


def fix(formation):
    formation.cues[1].radius = 7
    formation.fix(next(each for each in formation.check().findings if each.code == "stale_bake"))


def with_more_units(formation):
    formation.cues[0].count = 7
    formation.bake()


def with_fewer_units_and_back(formation):
    for count in (1, 4):
        formation.cues[0].count = count
        formation.bake()


def by_way_of_a_cache(formation):
    formation.bake(mode="cache")
    formation.bake()


def with_another_model(formation):
    knight = box("Knight")
    knight.data.materials.append(None)
    box("Gauntlet", parent=knight, location=(0.3, 0, 1))
    formation.set(unit=knight).bake()


@pytest.mark.parametrize(
    "again",
    [
        *(rebake, fix, with_more_units, with_fewer_units_and_back),
        *(by_way_of_a_cache, with_another_model),
    ],
)
def test_baking_again_keeps_edits_and_props(army, again):
    unit = army.bake()[2]
    verify = dress(unit)
    sword = box("Sword", parent=unit.children[0], location=(0, 0, 1))
    again(army)
    verify()
    go(12)
    captain = bpy.data.objects["Captain"]
    assert not captain.hide_render and "stale_bake" not in codes(army)
    close(world([captain])[0, :3, 3], army.sample([12]).positions[0, 2], 1e-4)
    close(world([sword])[0, :3, 3], (world([captain])[0] @ (0.3, 0, 2, 1))[:3], 1e-4)


def test_baking_again_keeps_other_keys_and_follows_the_formation(army):
    unit = army.bake()[0]
    key(unit, "pass_index", (1, 0), (9, 8))
    army.cues[1].remove()
    assert army.bake()[0] == unit
    assert [curve.data_path for curve in curves_of(unit)] == ["pass_index"]
    close(world([unit])[0, :3, 3], army.sample([1]).positions[0, 0])


def test_an_edited_part_outlives_other_parts_of_the_model_and_its_own(army):
    army.bake()[1].children[0].name = "Hook"
    box("Foot", parent=army.unit_object)
    unit = army.bake()[1]
    assert sorted(child.name for child in unit.children) == ["Army 1 Foot", "Hook"]
    assert not bpy.data.objects["Hook"].hide_render
    unit = army.set(unit=box("Plain")).bake()[1]
    assert [(child.name, child.hide_render) for child in unit.children] == [("Hook", True)]


def test_clearing_leaves_what_was_moved_out(army):
    before = census()["objects"]
    units = army.bake()
    collection("Mine", units[1])
    go(6)
    place = world([units[1]])
    army.clear_bake()
    assert set(census()["objects"]) - set(before) == {units[1].name, units[1].children[0].name}
    go(1)
    go(6)
    close(world([units[1]]), place)


def test_only_the_users_edits_count_as_edits(army):
    records, units = muster("host.baking.records"), army.bake()
    rebake(army)
    go(5)
    assert records.edited_count(army.bake_collection) == 0
    units[0].name = "Captain"
    curves_of(units[1])[0].keyframe_points[0].co.y += 1
    units[2].children[0].modifiers.new("Round", "BEVEL")
    assert records.edited_count(army.bake_collection) == 3


def lift(obj, height):
    nodes = muster("host.blender.nodes")
    tree = bpy.data.node_groups.new("Lift", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    build = nodes.Builder(tree)
    source = tree.nodes.new("NodeGroupInput").outputs[0]
    build.finish(
        build.node("GeometryNodeTransform", {0: source, "Translation": (0, 0, height)}).outputs[0]
    )
    obj.modifiers.new("Lift", "NODES").node_group = tree


def places(obj):
    return sorted(matrix[:3, 3].round(3).tolist() for _, matrix in instances(obj))


def test_the_formations_modifiers_follow_a_cache_and_stop_keyframes(army):
    lift(army.id_data, 5)
    army.id_data.rotation_euler.x = 0.4
    go(7)
    live = places(army.id_data)
    with pytest.raises(ValueError, match=r"Lift.*[Cc]ache"):
        army.bake()
    cache = army.bake(mode="cache")
    go(7)
    close(places(cache), live, 2e-3)
    army.id_data.modifiers.remove(army.id_data.modifiers["Lift"])
    assert "stale_bake" in codes(army)


@MODES
def test_render_settings_carry_over(army, mode):
    obj = army.id_data
    obj.is_holdout, obj.visible_shadow, obj.pass_index = True, False, 7
    key(obj, "hide_render", (1, False), (4, True), (8, False), linear=False)
    army.bake(mode=mode)
    for frame in range(1, 13):
        go(frame)
        for part in army.bake_collection.objects:
            assert (part.is_holdout, part.visible_shadow, part.pass_index) == (True, False, 7)
            assert part.hide_render == (4 <= frame < 8)
    obj.pass_index = 2
    assert "stale_bake" in codes(army)


@MODES
def test_a_bake_is_good_only_for_its_frames(army, mode):
    army.bake(3, 7, mode=mode)
    assert army.check(3, 7, require_baked=True).ok
    for first, last in ((2, 7), (3, 8), (None, None)):
        assert "stale_bake" in codes(army, first, last, require_baked=True)
    army.fix(army.check(require_baked=True).findings[0])
    assert army.check(require_baked=True).ok


def test_an_export_never_lacks_frames(army, tmp_path):
    army.bake(1, 1)
    army.export(str(tmp_path / "army.gltf"))
    content = json.loads((tmp_path / "army.gltf").read_text())
    times = content["accessors"][content["animations"][0]["samplers"][0]["input"]]
    close(times["max"][0] - times["min"][0], 11 / 24)


@MODES
@pytest.mark.parametrize("instanced", [False, True])
def test_a_linked_bake_is_fresh(army, scene, tmp_path, mode, instanced):
    army.add_behavior("rotate")
    scene.render.fps = 30
    collection("Set", army.id_data)
    army.bake(mode=mode)
    path = save(tmp_path)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Set"]
    if instanced:
        linked("Set", instance_type="COLLECTION", instance_collection=wanted.collections[0])
    else:
        bpy.context.scene.collection.children.link(wanted.collections[0])
    [report] = bpy.context.scene.muster.check(require_baked=True)
    assert report.ok and "stale_bake" not in [finding.code for finding in report.findings]


@MODES
@pytest.mark.parametrize("role", ["obstacles", "unit"])
def test_a_formation_does_not_read_its_own_bake(scene, mode, role):
    scene.frame_end = 6
    formation = new("Army", count=9)
    formation.set(**{role: collection("Set", box(location=(0.2, 0.1, 0)), formation.id_data)})
    live = formation.sample([6]).positions
    formation.bake(mode=mode)
    count = len(bpy.data.objects)
    formation.bake(mode=mode)
    assert len(bpy.data.objects) == count and "stale_bake" not in codes(formation)
    close(formation.sample([6]).positions, live)


@MODES
def test_a_formation_that_only_an_instance_shows(scene, mode):
    scene.frame_end = 6
    formation = new("Army", count=4)
    kit = collection("Kit", formation.id_data)
    scene.collection.children.unlink(kit)
    empty = linked("Kit", instance_type="COLLECTION", instance_collection=kit, location=(9, 0, 0))
    for _ in range(2):
        formation.bake(mode=mode)
        go(3)
        graph = bpy.context.evaluated_depsgraph_get()
        seen = [
            each.matrix_world.translation.x
            for each in graph.object_instances
            if each.object.type == "MESH" and each.object.data.polygons
            if each.parent and each.parent.original == empty
        ]
        close(sorted(seen), np.sort(formation.sample([3]).positions[0, :, 0]) + 9, 1e-4)


@MODES
@first_case
def test_no_live_copy_is_left_when_muster_goes_right_after_a_bake(army, tmp_path, mode):
    program = f"""
        obj = bpy.data.objects["Army"]
        obj.muster.bake(mode={mode!r})
        bpy.ops.preferences.addon_disable(module=MODULE)
        go(4)
        result = len(instances(obj))
    """
    assert len(shown(army)) and in_fresh_blender(save(tmp_path), program) == 0


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("removed", ["model", "part", "collection"])
def test_removing_what_a_cache_shows_does_not_crash(scene, removed, whole):
    scene.frame_end = 4
    model, part = box("Model"), box("Part")
    part.parent, kit = model, collection("Kit")
    kit.objects.link(model)
    formation = new("A", count=3, unit=kit if removed == "collection" else model)
    cache = formation.set(whole_collection=whole).bake(mode="cache")
    go(2)
    doomed = {"model": model, "part": part, "collection": kit}[removed]
    left = {"Model", "Part"} - {doomed.name}
    bpy.data.batch_remove([doomed])
    bpy.context.view_layer.update()
    assert {name for name, _ in instances(cache)} <= left | {cache.name}
