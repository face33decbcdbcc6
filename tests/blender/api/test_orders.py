import math

import bpy
import numpy as np
import pytest
from measures import close, forwards, ups
from scenes import (
    assert_live,
    box,
    census,
    collection,
    curve,
    go,
    in_fresh_blender,
    instances,
    linked,
    muster,
    new,
    rigged_walker,
    save,
    select,
    world,
)
from sweeps import first_case, long


def middle(formation, frame):
    return formation.sample([frame]).positions[0].mean(0)


def drilled(name="Army"):
    army = new(name, "grid", count=24, columns=6)
    army.add_role("Horse", count=6, place="rear", unit_scale=2, forward="x")
    army.add_order("move", to=(0, -6), speed=3)
    wheel = army.add_order("wheel", angle=1, speed=3)
    army.add_order("about_face", start=200)
    army.add_cue("line", roles="Horse", order=wheel, offset=(0, 2, 0)).set_route(
        "destination", goal=(-12, 0, 0), speed=4
    )
    army.add_casualties(20, 30, count=4)
    return army


@long
def test_orders_become_the_route_and_play_live():
    army = drilled()
    assert (army.route.kind, [order.kind for order in army.orders]) == (
        "orders",
        ["move", "wheel", "about_face"],
    )
    assert army.orders[0].frames == (1, 73) and army.cues[1].start_frame == 73
    assert army.sample([19, 50]).fallen.sum(1).tolist() == [0, 4]
    assert np.flatnonzero(army.sample([60]).fallen[0]).tolist() == army.casualties[0].units
    assert_live(army, 40, 230, 100)
    # The horse have too few frames to form their line in. Ranks so close step over the fallen.
    assert {each.code for each in army.check().findings} - {"fallen"} == {"momentum"}
    army.cues[1].speed = 2
    assert {each.code for each in army.check().findings} <= {"fallen"}


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("charge", {}, r"Order 2 \(charge\): Unknown order"),
        ("move", {"too": (1, 1)}, r"Order 2 \(move\): .*Did you mean 'to'"),
        ("wheel", {"speed": 0}, r"Order 2 \(wheel\): speed must be"),
        ("follow", {}, r"Order 2 \(Follow\): pick an object"),
        ("wait", {"start": 3}, r"Order 2 \(Wait\): it starts on frame 3, before Order 1"),
        ("move", {"to": (20, 0)}, r"Order 2 \(Move\): The goal is unreachable"),
    ],
)
def test_a_wrong_order_is_named_and_changes_nothing(kind, settings, words):
    army = new("Army", count=4).set(
        obstacles=collection("Walls", box(size=(4, 4, 4), location=(20, 0, 0)))
    )
    army.add_order("wait", 9)
    with pytest.raises(ValueError, match=words):
        army.add_order(kind, **settings)
    assert len(army.orders) == 1


def test_a_goal_without_a_height_keeps_the_formations():
    flight = new("Flight", count=4)
    flight.id_data.location.z = 7
    flight.add_order("move", to=(0, -4))
    flight.add_order("move", to=(0, -8, 9))
    flight.add_order("move", to=(0, -12))
    assert [order.to[2] for order in flight.orders] == [7, 9, 9]


@long
def test_two_formations_charge_watch_and_wait_for_each_other(scene):
    red, blue = new("Red", count=16), new("Blue", count=16)
    blue.id_data.location.y = -30
    turn = blue.add_order("face", toward=red)
    red.add_order("wait", order=turn)
    for one, other in ((red, blue), (blue, red)):
        one.add_order("follow", target=other, speed=4, distance=1)
        one.set(facing="target", facing_target=other)
    blue.add_cue("line", trigger_object=red, trigger_distance=1)
    assert red.orders[1].frames[0] == turn.frames[1]
    fronts = [each.sample([600]).positions[0, :, 1] for each in (red, blue)]
    assert fronts[0].min() - fronts[1].max() == pytest.approx(1, abs=0.1)
    assert_live(red, 350)
    blue.orders[1].speed = 1
    assert_live(red, 380)
    assert middle(red, 700)[1] < -18


def test_cues_and_waits_stay_with_their_order_when_the_list_changes():
    army, other = new("Army", count=4), new("Other", count=4)
    first, second = (army.add_order("wait", duration=frames) for frames in (10, 30))
    cue, wait = (
        army.add_cue("ring", trigger="order_end", order=second),
        other.add_order("wait", order=second),
    )
    second.move(0)
    assert cue.start_frame == wait.frames[1] == 31
    second.remove()
    assert (cue.start_frame, wait.frames[1], first.frames) == (None, None, (1, 11))
    assert "order_never_ends" in [finding.code for finding in other.check().findings]


@long
def test_presets_copies_files_and_bakes_keep_it_all(scene, tmp_path):
    army, frames = drilled(), [30, 90, 160, 215]
    wanted = army.sample(frames)
    assert army.save_preset(tmp_path / "drill.json") == []
    baked = army.bake()
    for frame, places in zip(frames, wanted.positions, strict=True):
        go(frame)
        close(world(baked)[:, :3, 3], places, 1e-4)
    there = in_fresh_blender(
        save(tmp_path), f"result = bpy.data.objects['Army'].muster.sample({frames}).positions"
    )
    close(there, wanted.positions)
    army.id_data.hide_render = True
    for make in (lambda f: f.apply_preset(tmp_path / "drill.json"), lambda f: army.copy_to([f])):
        make(copy := new("Copy"))
        close(copy.sample(frames).positions, wanted.positions)
        bpy.data.objects.remove(copy.id_data)


def test_retiming_takes_orders_detachments_and_casualties_along():
    army = drilled().set(keep_apart="off")
    frames = np.array([30.0, 90, 160, 215, 400])
    before = army.sample(frames).positions
    army.shift_timing(50)
    close(army.sample(frames + 50).positions, before, 1e-3)
    army.scale_timing(2)
    assert army.orders[2].frames == (449, 497) and army.orders[0].speed == 1.5
    assert (army.casualties[0].start, army.casualties[0].duration) == (89, 60)
    assert army.cues[1].route.speed == 2


@pytest.mark.parametrize("shape", ["MESH", "CUBE", "SPHERE"])
def test_casualties_inside_an_object(shape):
    army = new("Army", count=49)
    zone = box(size=(2, 2, 2)) if shape == "MESH" else linked("Zone", empty_display_type=shape)
    zone.location, zone.scale = (1, 1, 0), (1.2, 1.2, 1.2)
    assert len(army.add_casualties(5, inside=zone).units) == (5 if shape == "SPHERE" else 9)


def test_the_fallen_play_their_clip_from_their_own_moment():
    walker = rigged_walker()
    army = new("Army", count=9, unit=walker.rig).set(walk_action=walker.walk)
    lot = army.add_casualties(10, 40, count=3, action=walker.idle)
    close(ups(army.sample([90]).rotations), (0, 0, 1))
    fallen = army.sample(range(1, 60)).fallen
    with muster("host.blender.probe").session():
        since = muster("host.read.reading").player_of(army.id_data).acting.clip_times(0, 100)
    assert np.flatnonzero(since > 0).tolist() == lot.units
    close(100 - since[lot.units] + 12, fallen[:, lot.units].argmax(0) + 1, 1)
    assert_live(army, 30, 70)
    assert len(army.bake(1, 60)) == 9


def forest(how):
    """A grid of trunks, and the object that scatters them."""
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=3, y_subdivisions=3, size=7, location=(0.3, -10, 0)
    )
    land, trunk = bpy.context.object, box("Trunk", (0.4, 0.4, 6))
    if how in ("VERTS", "FACES"):
        trunk.parent, land.instance_type = land, how
        return land, trunk
    settings = land.modifiers.new("Trees", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.particle_size, settings.use_advanced_hair = (
        how,
        9,
        1,
        True,
    )
    settings.render_type, settings.instance_object, trunk.location.x = "OBJECT", trunk, 50
    settings.hair_length, settings.use_rotations, settings.rotation_mode = 1, True, "NONE"
    if how == "EMITTER":
        settings.physics_type, settings.frame_start, settings.frame_end = "NO", 1, 1
    return land, trunk


@pytest.mark.parametrize("how", ["HAIR", "EMITTER", "VERTS", "FACES"])
@pytest.mark.parametrize("is_ground", [False, True])
@first_case
def test_scattered_trees_are_obstacles(how, is_ground):
    land, trunk = forest(how)
    go(2)
    trees = [matrix for _, matrix in instances(land)]
    assert len(trees) >= 9
    army = new("Army", count=21, columns=7)
    army.set(obstacles=collection("Forest", land, trunk), ground=land if is_ground else None)
    army.set_route("waypoints", points=[(0, 0), (0, -20)], speed=2)
    before = census()
    places = army.sample(range(1, 250)).positions + np.array([0, 0, 0.2])
    assert census() == before
    for matrix in trees:
        own = (places - matrix[:3, 3]) @ np.linalg.inv(matrix[:3, :3]).T
        assert np.linalg.norm((np.abs(own) - (0.2, 0.2, 3)).clip(0), axis=-1).min() > 0.2
    assert army.check().findings == []


def test_a_collection_is_a_ground_with_levels():
    land, deck = (
        box("Land", (80, 80, 2), location=(0, 0, -1)),
        box("Deck", (60, 6, 0.4), location=(0, -10, 3.8)),
    )
    below, above = (
        new(name, count=9).set(
            ground=bpy.data.collections.get("Field") or collection("Field", land, deck)
        )
        for name in "AB"
    )
    above.id_data.location = (-8, -10, 4)
    below.add_order("move", to=(0, -20), speed=3)
    above.add_order("move", to=(12, -10, 4))
    for formation, height in ((below, 0), (above, 4)):
        close(formation.sample(range(1, 250, 5)).positions[..., 2], height)
        assert [
            finding.code
            for finding in formation.check(1, 200).findings
            if finding.severity == "error"
        ] == []


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
@pytest.mark.parametrize("interpolation", ["LINEAR", "EASE", "CARDINAL", "BSPLINE"])
def test_a_curves_tilt_banks_as_follow_path_does(kind, interpolation):
    road = curve([(0, 0), (2, -10), (9, -20), (10, -30), (4, -40)], kind)
    spline, road.data.twist_mode, road.data.resolution_u = road.data.splines[0], "Z_UP", 64
    spline.tilt_interpolation, spline.use_endpoint_u = interpolation, True
    for point, tilt in zip(
        spline.bezier_points or spline.points, (0, 0.8, -0.3, 0.5, 0.2), strict=True
    ):
        point.tilt = tilt
    flight, rider = new("Flight", count=1), linked("Rider")
    flight.set_route("path", curve=road, start=0, end=100)
    follow = rider.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location, follow.use_curve_follow = road, True, True
    follow.forward_axis = "TRACK_NEGATIVE_Y"
    for frame in (12, 37, 60, 88):
        follow.offset_factor = frame / 100
        # Between the points of a poly line, Blender rounds the tilt off.
        close(
            ups(flight.sample([frame]).rotations)[0],
            world([rider])[0, :3, 2],
            0.15 if kind == "POLY" else 0.02,
        )


def test_the_sidebars_orders_do_something_as_they_are(scene):
    select((army := new("Army", count=9)).id_data)
    for kind in ("move", "face", "wheel", "about_face", "move", "wait"):
        bpy.ops.muster.add_order(kind=kind)
    bpy.ops.muster.add_casualties()
    assert all(end - start > 20 for start, end in (order.frames for order in army.orders))
    assert scene.frame_end >= math.floor(army.orders[-1].frames[1])
    for target in ("order", "casualty"):
        bpy.ops.muster.remove_item(target=target)
    assert (len(army.orders), army.casualties) == (5, [])
    close(forwards(army.sample([army.orders[1].frames[1]]).rotations), (1, 0, 0), 1e-3)
