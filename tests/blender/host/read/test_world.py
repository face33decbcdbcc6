"""Routes, obstacles, ground and steering with Blender's own objects."""

import bpy
import numpy as np
import pytest
from measures import close, matrices, spacing
from scenes import (
    assert_live,
    box,
    collection,
    curve,
    go,
    in_fresh_blender,
    key,
    linked,
    muster,
    new,
    problems,
    save,
    select,
    shown,
    tally,
)


def test_waypoints_from_the_console_and_the_panel(scene):
    formation = new("A", count=1)
    route = formation.set_route("waypoints", points=[(0, 0), (1, 1), (4, 4)], frames=[0, 10, 20])
    close(formation.sample([10]).positions, (1, 1, 0))
    select(formation.id_data)
    settings = formation.route_settings
    settings.active_waypoint = 1
    bpy.ops.muster.insert_waypoint()
    settings.waypoint_position, settings.waypoint_wait = (9, 9, 9), 2
    close(route.frames, [0, 10, 15, 20])
    close(formation.sample([15, 17]).positions, (9, 9, 9))
    bpy.ops.muster.remove_waypoint()
    bpy.ops.muster.place_waypoints(position=(5, 0, 0))
    close(route.points, [(0, 0, 0), (1, 1, 0), (4, 4, 0), (5, 0, 0)])
    assert_live(formation, 30)


def test_obstacles_count_with_their_modifiers_and_transforms_even_when_hidden():
    wall = box(size=(1, 0.1, 4), location=(-6, 0, 0), scale=(2, 1, 1), hide_viewport=True)
    wall.modifiers.new("Row", "ARRAY").count = 7
    formation = new("A", count=1)
    formation.id_data.location.y = 6
    formation.set(obstacles=collection("Walls", wall))
    formation.set_route("destination", goal=linked("Flag", location=(0, -6, 0)), speed=4)
    track = formation.sample(range(1, 200)).positions[:, 0]
    assert 7.25 <= np.abs(track[:, 0]).max() < 8
    close(track[-1], (0, -6, 0))
    assert_live(formation, 50)
    before = tally()
    bpy.data.objects["Flag"].location.x = 0.1
    assert_live(formation)
    assert tally()["path"] == before["path"]
    wall.location.x = 30
    assert_live(formation)
    assert abs(shown(formation)[0, 0, 3]) < 0.2


@pytest.mark.parametrize("by_nodes", [False, True])
def test_instances_are_obstacles_and_their_edits_count(by_nodes):
    wall = box(size=(6, 1, 4))
    if by_nodes:
        nodes, holder = muster("host.blender.nodes"), wall
        tree = wall.modifiers.new("Instance", "NODES").node_group = nodes.new_tree("Instance")
        build = nodes.Builder(tree)
        build.finish(build.out("GeometryNodeGeometryToInstance", build.geometry))
    else:
        kit = collection("Kit", wall)
        bpy.context.scene.collection.children.unlink(kit)
        holder = linked("Wall", instance_type="COLLECTION", instance_collection=kit)
    holder.location.y = -10
    formation = new("A", count=1)
    formation.set(obstacles=collection("Walls", holder))
    formation.set_route("destination", goal=(0, -20, 0), speed=4)
    for half_width in (3, 6):
        wall.scale.x = half_width / 3
        widest = np.abs(formation.sample(range(200)).positions[..., 0]).max()
        assert half_width + 0.25 < widest < half_width + 1
        assert_live(formation, 60)


def test_an_unreachable_goal_is_an_error_in_scripts_and_a_sentence_in_the_panel():
    formation = new("A", count=1)
    formation.set(obstacles=collection("Walls", box(size=(4, 4, 4), location=(9, 0, 0))))
    with pytest.raises(ValueError, match="unreachable"):
        formation.set_route("destination", goal=(9, 0, 0))
    formation.set_route("destination", goal=(20, 0, 0))
    formation.route_settings.destination.goal = (9, 0, 0)
    assert "unreachable" in problems(formation)


@pytest.mark.parametrize("kind", ["leader", "target"])
def test_following_a_hidden_object_that_is_parented_constrained_and_driven(kind):
    driver, carrier = linked("Driven", hide_viewport=True), linked("Carrier")
    driver.driver_add("location", 0).driver.expression = "min(frame, 100) / 10"
    carrier.constraints.new("COPY_LOCATION").target = driver
    leader = linked(
        "Leader", parent=carrier, location=(3, 0, 0), hide_viewport=True, hide_render=True
    )
    formation = new("A", count=1)
    formation.set_route(
        kind, distance=3, **{kind: leader}, **({"speed": 9} if kind == "target" else {})
    )
    close(formation.sample([50, 200]).positions[:, 0], [(5, 0, 0), (10, 0, 0)], 1e-3)
    assert_live(formation, 60, 20.5)


def test_a_formation_follows_another_and_notices_its_edits():
    van, rear = new("Van", count=1), new("Rear", count=1)
    route = van.set_route("path", curve=curve([(0, 0), (10, 0), (10, 10)]), start=1, end=21)
    rear.set_route("leader", leader=van, distance=4)
    go(14)
    close(shown(rear)[0, :3, 3], (9, 0, 0), 1e-4)
    route.set(end=41)
    go(15)
    close(shown(rear)[0, :3, 3], (3, 0, 0), 1e-4)
    with pytest.raises(ValueError, match="circle"):
        van.set_route("leader", leader=rear)


def test_marker_triggers_follow_their_marker_and_the_state_is_named(scene):
    formation = new("A")
    formation.set_route("waypoints", points=[(0, 0), (0, -4)], start=50)
    marker = scene.timeline_markers.new("Go", frame=10)
    cue = formation.add_cue("ring", marker="Go", duration=10)
    assert [formation.state(frame) for frame in (5, 15, 30, 60, 120)] == [
        "holding",
        "morphing",
        "holding",
        "moving",
        "arrived",
    ]
    go(15)
    marker.frame = 30
    assert cue.start_frame == 30
    assert_live(formation, 16)


def test_ground_with_a_modifier():
    bpy.ops.mesh.primitive_grid_add(size=20, rotation=(0.3, 0, 0))
    ground = bpy.context.object
    ground.modifiers.new("Lift", "DISPLACE").strength = 2 * np.cos(0.3)
    formation = new("A")
    formation.set(ground=ground, tilt=1)
    _, y, z = formation.sample([1]).positions[0].T
    close(z, np.tan(0.3) * y + 1)
    assert_live(formation)


def crossing():
    formation = new("A", spacing=2)
    bpy.ops.mesh.primitive_cylinder_add(radius=0.5)
    post = bpy.context.object
    key(post, "location", (1, (-9, 0, 0)), (90, (9, 0, 0)))
    formation.set(unit_radius=0.3, obstacles=collection("Posts", post))
    formation.set_steering(max_speed=4.0, turn_speed=8.0)
    bpy.context.scene.frame_end = 160
    return formation, post


def test_a_keyed_obstacle_pushes_units_aside_and_edits_are_never_stale():
    formation, post = crossing()
    frames = np.arange(1, 161)
    track = formation.sample(frames).positions
    centers = np.c_[np.interp(frames, (1, 90), (-9, 9)), 0 * frames, 0 * frames]
    assert np.linalg.norm(track - centers[:, None], axis=2).min() >= 0.8
    assert min(map(spacing, track)) >= 0.57
    close(track[-1], track[0])
    assert_live(formation, 60, 30.5)
    post.scale = (3, 3, 1)
    assert np.linalg.norm(formation.sample([45.5]).positions[0], axis=1).min() >= 1.75
    assert_live(formation, 45)


def test_units_go_round_a_keyed_obstacle_that_has_come_to_rest():
    wall = box(size=(6, 1, 3))
    key(wall, "location", (1, (0, -5.5, 8)), (10, (0, -5.5, 1.5)))
    formation = new("A", count=9)
    formation.add_cue("grid", 20, 100, offset=(0, -12, 0))
    formation.set(unit_radius=0.3, obstacles=collection("Walls", wall))
    formation.set_steering()
    close(np.sort(formation.sample([500]).positions[0, :, 1]), np.repeat((-13, -12, -11), 3), 0.01)


def test_the_simulation_is_saved_and_not_run_again(tmp_path):
    formation, _ = crossing()
    formation.set(facing="travel")
    go(160)
    program = """
        go(160), go(70.5)
        result = shown(bpy.data.objects["A"].muster), tally()["steering step"]
    """
    seen, steps = in_fresh_blender(save(tmp_path), program)
    close(seen, matrices(formation.sample([70.5])), 1e-4)
    assert steps == 0
