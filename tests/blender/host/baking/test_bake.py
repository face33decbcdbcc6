import bpy
import numpy as np
import pytest
from measures import close, largest_turn, matrices
from scenes import (
    assert_live,
    box,
    census,
    collection,
    curve,
    curves_of,
    go,
    in_fresh_blender,
    instances,
    linked,
    muster,
    new,
    render,
    save,
    select,
    shown,
    top_camera,
    world,
)


def marching(unit=None):
    formation = new("Army", count=12, unit=unit)
    formation.add_cue("ring", 3, 12)
    formation.add_behavior("rotate", speed=9)
    formation.set_route("path", curve=curve([(0, 0), (9, 3), (12, 12)], "BEZIER"), end=30)
    bpy.context.scene.frame_end = 30
    return formation


def test_the_bake_equals_the_preview_and_replaces_it():
    unit = box(
        "Soldier",
        rotation_euler=(0.5, 0, 0),
        scale=(1, 2, 3),
        hide_render=True,
        parent=linked("Rack"),
    )
    formation = marching(unit)
    objects = formation.bake()
    assert [obj.name for obj in objects] == [f"Army {index}" for index in range(12)]
    assert all(obj.data == unit.data and not obj.hide_render for obj in objects)
    assert set(bpy.data.collections["Army Bake"].objects) == set(objects)
    for frame in (1, 9, 30):
        go(frame)
        close(world(objects), matrices(formation.sample([frame])), 1e-4)
        assert len(shown(formation)) == 0


def test_rotations_turn_the_short_way_between_keys():
    first = marching().bake(step=4)[0]
    turns = []
    for frame in np.arange(1, 30, 0.25):
        go(frame)
        turns.append(first.matrix_world.to_quaternion())
    assert largest_turn(np.array(turns)) < 0.14
    assert [point.co.x for point in curves_of(first)[0].keyframe_points] == [*range(1, 30, 4), 30]


def test_it_plays_without_muster(tmp_path):
    formation = marching()
    formation.bake()
    program = """
        go(17)
        units = [bpy.data.objects[f"Army {i}"] for i in range(12)]
        result = world(units), len(instances(bpy.data.objects["Army"]))
    """
    poses, live = in_fresh_blender(save(tmp_path), program, with_muster=False)
    close(poses, matrices(formation.sample([17])), 1e-4)
    assert live == 0


def test_baking_again_makes_no_copies_and_clearing_leaves_nothing():
    formation = marching()
    go(5)
    clean = census()
    formation.bake()
    baked = census()
    formation.bake(step=2)
    assert census() == baked
    select(formation.id_data)
    bpy.ops.muster.clear_bake()
    assert census() == clean
    assert_live(formation)


def test_the_users_own_work_survives_baking_again_and_clearing():
    formation = marching()
    objects = formation.bake()
    follower = linked("Follower")
    follower.constraints.new("COPY_LOCATION").target = objects[3]
    guest = linked("Guest", collection=bpy.data.collections["Army Bake"])
    objects = formation.bake()
    assert follower.constraints[0].target == objects[3]
    assert len(bpy.data.collections["Army Bake"].objects) == 13
    formation.clear_bake()
    assert list(bpy.data.collections["Army Bake"].objects) == [guest]


def test_a_duplicate_does_not_own_the_bake():
    formation = marching()
    objects = formation.bake()
    select(formation.id_data)
    bpy.ops.object.duplicate()
    twin = bpy.context.object.muster
    assert_live(twin)
    twin.bake(1, 2)
    twin.clear_bake()
    assert all(obj.users_collection for obj in objects)
    assert len(shown(formation)) == 0


def test_deleting_the_bake_brings_the_preview_back():
    formation = marching()
    objects = formation.bake()
    go(2)
    bpy.data.batch_remove([*objects, bpy.data.collections["Army Bake"]])
    assert_live(formation)


@pytest.mark.parametrize("steps", [3, 36])
def test_a_cancelled_bake_keeps_the_previous_one(steps):
    formation = marching()
    objects = formation.bake()
    before = census()
    work = muster("api.baking").bake_as_set(formation.id_data)
    for _ in range(steps):
        next(work)
    work.close()
    assert census() == before
    assert all(obj.animation_data.action for obj in objects)


def test_models_of_a_collection_are_the_same_live_and_baked():
    tall = box("Tall", scale=(1, 1, 3))
    formation = new("A", count=40, unit=collection("Kit", box("Short"), tall, box("Wide")))
    live = instances(formation.id_data)
    objects = formation.bake(1, 1)
    assert [obj.data.name for obj in objects] == [name for name, _ in live]
    assert {name for name, _ in live} == {"Short", "Tall", "Wide"}
    close(world(objects), [matrix for _, matrix in live])
    assert not any(obj.animation_data for obj in objects)


def test_children_come_along():
    body = box("Body")
    box("Hat", parent=body, location=(0, 0, 2))
    first = marching(body).bake()[0]
    go(9)
    assert [child.name for child in first.children] == ["Army 0 Hat"]
    close(world(first.children)[0, :3, 3], np.add(first.location, (0, 0, 2)))


def colorful():
    formation = marching(collection("Kit", box("Short"), box("Tall", scale=(1, 1, 3))))
    formation.cues[1].set(count=7, color=(1, 0, 0), color_end=(0, 0, 1))
    return formation


def test_keys_carry_scale_color_and_visibility_and_skip_what_holds_still():
    formation = colorful()
    objects = formation.bake()
    for frame in (1, 9, 30):
        go(frame)
        poses = formation.sample([frame])
        close([obj.scale for obj in objects], poses.scales[0])
        close([obj.color for obj in objects], poses.colors[0])
        assert [not obj.hide_render for obj in objects] == poses.visible[0].tolist()
    assert not [
        c
        for obj in objects
        for c in curves_of(obj)
        if (c.data_path, c.array_index) == ("location", 2)
    ]


def test_fewer_keys_within_the_stated_error():
    formation = marching()
    formation.behaviors[0].set(speed=0.5)
    bpy.context.scene.frame_end = 120

    def key_count(objects):
        return sum(len(curve.keyframe_points) for obj in objects for curve in curves_of(obj))

    full = key_count(formation.bake())
    objects = formation.bake(tolerance=0.02, angle_tolerance=0.02)
    assert key_count(objects) < full / 3
    poses = formation.sample(range(1, 121))
    for at in range(120):
        go(at + 1)
        assert np.linalg.norm(world(objects)[:, :3, 3] - poses.positions[at], axis=1).max() <= 0.02
        turns = np.array([obj.matrix_world.to_quaternion() for obj in objects])
        assert largest_turn(np.array([turns, poses.rotations[at]])) <= 0.02


@pytest.mark.parametrize("step", [1, 0.5])
def test_a_cache_plays_frames_subframes_and_variety_and_clears(step):
    formation = colorful()
    live = {frame: go(frame) or instances(formation.id_data) for frame in (1, 9, 30, 9 + step / 2)}
    clean = census()
    formation.bake()
    cache = formation.bake(mode="cache", step=step)
    assert list(bpy.data.collections["Army Bake"].objects) == [cache] and len(shown(formation)) == 0
    for frame, expected in live.items():
        go(frame)
        assert [name for name, _ in instances(cache)] == [name for name, _ in expected]
        close(
            [m for _, m in instances(cache)], [m for _, m in expected], 0.15 if frame % 1 else 1e-4
        )
    formation.clear_bake()
    assert census() == clean


def test_a_cache_renders_the_same_without_muster(tmp_path):
    formation = colorful()
    formation.set(unit=None, unit_scale=3)
    top_camera(width=40, pixels=(64, 64))
    go(9)
    live = render()
    formation.bake(mode="cache")
    go(1)
    baked = in_fresh_blender(save(tmp_path), "go(9); result = render()", with_muster=False)
    assert live[..., 3].sum() > 10
    close(baked, live, 0.03)


def test_a_cache_is_exact_past_sixteen_million_points():
    formation = new("A", count=100_000)
    formation.set_route("path", curve=curve([(0, 0), (0, -100)]))
    cache = formation.bake(1, 171, mode="cache")
    go(171)
    close(
        np.array([m for _, m in instances(cache)])[:, :3, 3],
        formation.sample([171]).positions[0],
        1e-4,
    )


def test_the_panel_knows_when_a_bake_is_out_of_date():
    formation = marching()

    def is_stale():
        bpy.context.view_layer.update()
        return muster("host.live.runtime").peek(formation.id_data, bpy.context.scene).bake_is_stale

    formation.bake()
    go(8)
    formation.id_data.name = "Renamed"
    formation.set(show_numbers=True)
    assert not is_stale()
    bpy.data.objects["Road"].location.z = 1
    assert is_stale()


def test_a_cache_in_which_all_wear_the_first_of_several_models():
    formation = new("A", count=4, unit=box("Private"))
    formation.add_role("Nobody", count=0, unit=box("Officer"))
    assert [name for name, _ in instances(formation.bake(1, 5, mode="cache"))] == ["Private"] * 4


@pytest.mark.parametrize("mirror_is_a_part", [True, False])
def test_modifiers_that_go_by_other_objects_give_the_models_shape(mirror_is_a_part):
    body = box("Body", location=(30, 0, 0), rotation_euler=(0, 0, 1))
    arm = box("Arm", location=(1, 0, 0), parent=body)
    plane = linked("Plane", location=(1, 1, 0), parent=linked("Rack", location=(30, 0, 0)))
    arm.modifiers.new("Mirror", "MIRROR").mirror_object = body if mirror_is_a_part else plane
    formation = marching(body)
    before = census()
    units = formation.bake()
    go(20)
    arms = [part for unit in units for part in unit.children if part.type == "MESH"]
    close([part.dimensions for part in arms], arm.dimensions, 1e-4)
    assert len(arms) == 12 and max(arm.dimensions) > 1
    formation.clear_bake()
    assert census() == before


def test_a_formation_that_is_hidden_from_renders_bakes_so():
    formation = marching()
    formation.id_data.hide_render = True
    formation.bake()
    top_camera()
    assert not render()[..., 3].any()
