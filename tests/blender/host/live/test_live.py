"""The viewport gives the one answer, whatever moves the formation."""

import itertools

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from measures import close, forwards, matrices
from scenes import (
    assert_live,
    box,
    census,
    collection,
    curve,
    curves_of,
    go,
    instances,
    key,
    linked,
    make_linear,
    muster,
    new,
    problems,
    select,
    shown,
    tally,
    world,
)


def keyed_anchor(obj):
    key(obj, "location", (1, (0, 0, 0)), (21, (20, 4, 1)), linear=False)
    key(obj, "rotation_euler", (1, (0, 0, 0)), (21, (0.3, 0.2, 2)), linear=False)
    obj.delta_rotation_euler, obj.delta_location, obj.scale = (0.1, 0, 0.4), (1, 2, 3), (2, 2, 2)


def parented(obj):
    obj.parent = linked("Parent")
    obj.matrix_parent_inverse = Matrix.Translation((1, 0, 2))
    keyed_anchor(obj.parent)


def constrained(obj):
    leader = linked("Leader", hide_viewport=True, hide_render=True)
    keyed_anchor(leader)
    obj.constraints.new("COPY_TRANSFORMS").target = leader


def driven(obj):
    obj.driver_add("location", 1).driver.expression = "frame * frame / 10"


def in_nla(obj):
    keyed_anchor(obj)
    animation = obj.animation_data
    animation.nla_tracks.new().strips.new("Walk", 5, animation.action)
    animation.action = None


@pytest.mark.parametrize("animate", [keyed_anchor, parented, constrained, driven, in_nla])
def test_the_objects_own_transform_is_the_anchor(animate):
    formation = new("A", "custom", points=[(0, 0, 0), (1, 2, 3)])
    animate(formation.id_data)
    before = census()
    for frame in (15, 3, 12.5):
        sample = formation.sample([frame])
        assert_live(formation, frame)
        anchor = world([formation.id_data])[0]
        close(matrices(sample)[0], anchor, 1e-4)
        close(sample.positions[0, 1], (anchor @ (1, 2, 3, 1))[:3], 1e-4)
    assert census() == before


def test_a_route_replaces_the_objects_transform():
    formation = new("A", count=1)
    formation.id_data.location, formation.id_data.scale = (5, 5, 5), (1, 3, 2)
    formation.set_route("path", curve=curve([(0, 0), (100, 0)]), start=0, end=100)
    assert_live(formation, 50, 10, 50.5, 10.5)
    close(shown(formation)[0, :3, 3], (10.5, 0, 0), 1e-4)


def test_keyed_and_driven_settings():
    formation = new("A", "line", count=2)
    formation.cues[0].key(1, spacing=1).key(11, spacing=3)
    make_linear(formation.id_data)
    knob = linked("Knob", hide_viewport=True)
    key(knob, "location", (1, (0, 0, 0)), (11, (0, 0, 10)))
    driver = formation.id_data.driver_add(formation.cues[0].data_path("offset"), 2).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = knob, "location[2]"
    close(formation.sample([6, 3.5]).positions[:, 1], [(1, 0, 5), (0.75, 0, 2.5)])
    assert_live(formation, 6, 3.5, 11)
    # A script may edit keys and set the frame, with no update in between.
    for obj in (knob, formation.id_data):
        curves_of(obj)[-1].keyframe_points[1].co.y = 7
    go(11)
    close(shown(formation)[1, :3, 3], (3.5, 0, 7))


def test_an_edit_that_is_not_keyed_yet_shows_until_the_frame_changes():
    formation = new("A", "line", count=2)
    formation.cues[0].key(1, spacing=2)
    key(formation.id_data, "location", (1, (0, 0, 0)))
    go(5)
    formation.cue_list[0].line.spacing = 8
    formation.id_data.location.y = 3
    close(shown(formation)[1, :3, 3], (4, 3, 0))
    go(6)
    close(shown(formation)[1, :3, 3], (1, 0, 0))


@pytest.mark.parametrize("hide", ["shown", "hide_viewport", "excluded"])
def test_a_curve_can_be_hidden_edited_and_animated(hide):
    road = curve([(0, 0), (10, 0)])
    collection("Guides", road)
    road.hide_viewport = hide == "hide_viewport"
    bpy.context.view_layer.layer_collection.children["Guides"].exclude = hide == "excluded"
    formation = new("A", count=1)
    formation.set_route("path", curve=road, start=0, end=10)
    go(5)
    road.data.splines[0].points[1].co.x = 20
    close(shown(formation)[0, :3, 3], (10, 0, 0))
    road.data.splines[0].points[1].co.x = 40
    go(4)
    close(shown(formation)[0, :3, 3], (16, 0, 0))
    key(road, "location", (0, (0, 0, 0)), (10, (0, 10, 0)))
    assert_live(formation, 2.5)
    close(shown(formation)[0, :3, 3], (10, 2.5, 0))


def test_a_hooked_curve_is_followed_as_it_deforms():
    road, hand = curve([(0, 0), (10, 0)]), linked("Hand")
    key(hand, "location", (0, (0, 0, 0)), (10, (0, 6, 0)))
    hook = road.modifiers.new("Hook", "HOOK")
    hook.object = hand
    hook.vertex_indices_set([1])
    hook.matrix_inverse = Matrix()
    formation = new("A", count=1)
    formation.set_route("path", curve=road, start=0, end=10)
    close(formation.sample([5, 10]).positions[:, 0], [(5, 1.5, 0), (10, 6, 0)], 1e-4)
    assert_live(formation, 5, 10)


@pytest.mark.parametrize(
    ("kind", "closed", "endpoint", "as_bezier", "order"),
    [("BEZIER", False, 0, 0, 4), ("BEZIER", True, 0, 0, 4), ("POLY", True, 0, 0, 4)]
    + [("NURBS", *flags) for flags in itertools.product((False, True), (0, 1), (0, 1), (3, 4))],
)
def test_every_curve_is_followed_as_blender_draws_it_at_even_speed(
    kind, closed, endpoint, as_bezier, order
):
    road = curve(
        [(0, 0, 0), (4, 1, 0), (9, 8, 1), (10, 15, 0), (2, 18, 2), (-6, 9, 0)], kind, closed
    )
    spline = road.data.splines[0]
    spline.order_u, spline.use_endpoint_u, spline.use_bezier_u, spline.resolution_u = (
        order,
        endpoint,
        as_bezier,
        64,
    )
    if kind == "NURBS":
        spline.points[2].co.w = 2
    road.location, road.scale = (1, 2, 3), (2, 1, 1)
    drawn = np.array(
        [v.co for v in road.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh().vertices]
    )
    drawn = np.concatenate((drawn, drawn[: int(closed)])) * (2, 1, 1) + (1, 2, 3)
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(drawn, axis=0), axis=1))]
    formation = new("A", count=1)
    formation.set_route("path", curve=road, start=0, end=20)
    expected = np.stack(
        [np.interp(np.linspace(0, along[-1], 21), along, axis) for axis in drawn.T], axis=1
    )
    close(formation.sample(range(21)).positions[:, 0], expected, 0.08)


def test_a_model_keeps_its_rotation_scale_and_children():
    body = box(
        "Body",
        location=(9, 9, 9),
        rotation_euler=(1.2, 0, 0),
        scale=(0.5, 0.5, 0.5),
        hide_viewport=True,
    )
    box("Hat", parent=body, location=(0, 2, 0))
    formation = new("A", "custom", points=[(1, 0, 0)], unit=body)
    found = dict(instances(formation.id_data))
    expected = np.array(Matrix.LocRotScale((1, 0, 0), body.rotation_euler, body.scale))
    # A model that is disabled in viewports is instanced as plain geometry.
    close(found["A"], expected)
    close(found["Hat"], expected @ np.array(Matrix.Translation((0, 2, 0))))


def test_travel_facing_follows_a_keyed_anchor_and_holds_when_it_stops():
    formation = new("A", count=4)
    formation.set(facing="travel")
    key(formation.id_data, "location", (1, (0, 0, 0)), (21, (10, 0, 0)), (41, (10, 10, 0)))
    close(
        forwards(formation.sample([1, 10, 35, 90]).rotations[:, 0]),
        [(1, 0, 0)] * 2 + [(0, 1, 0)] * 2,
        1e-4,
    )
    assert_live(formation, 90, 23.5, 2)


@pytest.mark.parametrize(("fps", "base"), [(60, 1), (30, 1.001), (12, 1)])
def test_speeds_are_per_second_at_any_frame_rate(scene, fps, base):
    formation = new("A")
    formation.add_behavior("rotate", speed=1)
    formation.add_behavior("noise")
    formation.set(facing="travel")
    expected = formation.sample([1 + 24 * 1.5])
    scene.render.fps, scene.render.fps_base = fps, base
    close(matrices(formation.sample([1 + fps / base * 1.5])), matrices(expected), 1e-4)
    assert_live(formation, 17)


@pytest.mark.parametrize("in_viewport", [False, True])
@pytest.mark.parametrize("name", ["Soldier", "Road"])
def test_a_deleted_unit_or_curve_is_a_sentence(name, in_viewport):
    formation = new("A", unit=box("Soldier"))
    formation.set_route("path", curve=curve([(0, 0), (9, 0)]))
    go(3)
    if in_viewport:
        select(bpy.data.objects[name])
        bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(bpy.data.objects[name])
    go(4)
    assert f"{name!r} has been deleted" in problems(formation)
    assert len(shown(formation)) == 25
    for call in (formation.bake, lambda: formation.sample([1])):
        with pytest.raises(ValueError, match=f"{name!r} has been deleted"):
            call()
    formation.set(unit=None)
    formation.set_route(None)
    assert problems(formation) == ""
    assert_live(formation)


def test_a_frame_on_which_nothing_changes_does_no_work():
    formation = new("A")
    formation.add_cue("ring", 10, 10)
    formation.set_route("path", curve=curve([(0, 0), (9, 0)]), start=1, end=30)
    other = box()
    go(40)
    bpy.context.view_layer.update()
    before = tally()
    go(41)
    other.location.x = 3
    bpy.context.view_layer.update()
    go(90)
    assert tally() == before
    go(15)
    assert tally() - before == {"mesh write": 1}


def test_a_formation_in_edit_mode_is_left_alone_and_then_restored():
    formation = new("A")
    formation.add_behavior("wave")
    select(formation.id_data)
    bpy.ops.object.mode_set(mode="EDIT")
    go(9)
    bpy.ops.object.mode_set(mode="OBJECT")
    assert_live(formation)


def test_a_background_set_and_a_collection_instance_play(scene):
    formation = new("A", count=3)
    formation.add_behavior("wave").key(1, amplitude=0).key(9, amplitude=3)
    group = collection("Group", formation.id_data)
    scene.collection.children.unlink(group)
    holder = linked("Holder", instance_type="COLLECTION", instance_collection=group)
    go(7)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    seen = [
        e.matrix_world.translation.copy()
        for e in depsgraph.object_instances
        if e.is_instance and e.object.type == "MESH" and len(e.object.data.polygons)
    ]
    close(seen, formation.sample([7]).positions[0])
    bpy.data.objects.remove(holder)
    scene.background_set = bpy.data.scenes.new("Set")
    scene.background_set.collection.children.link(group)
    assert_live(formation, 5)


def test_viewport_share_and_points_thin_only_the_viewport():
    formation = new("A", count=1000)
    formation.set(viewport_share=0.25)
    assert 200 < len(shown(formation)) < 300
    assert formation.sample([1]).visible.all()
    formation.set(as_points=True)
    assert not any("Marker" in name for name, _ in instances(formation.id_data))
    assert muster("host.write.instancer").damage(formation.id_data) == ""
