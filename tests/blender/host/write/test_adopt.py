import bpy
import numpy as np
import pytest
from measures import close, forwards, matrices
from scenes import (
    box,
    census,
    curves_of,
    go,
    in_fresh_blender,
    key,
    linked,
    make_linear,
    muster,
    problems,
    save,
    select,
    shown,
    world,
)


def fleet():
    dock = linked("Dock", location=(0, 0, 5), rotation_euler=(0, 0, 1), scale=(2, 2, 2))
    key(dock, "location", (1, (0, 0, 5)), (30, (3, 0, 5)))
    ships = [
        box(f"Ship {at}", location=(3 * at, at, 1), scale=(1, 2, 0.5), rotation_euler=(0.2, 0, at))
        for at in range(5)
    ]
    ships[1].parent, ships[2].rotation_mode, ships[3].rotation_mode = (
        dock,
        "QUATERNION",
        "AXIS_ANGLE",
    )
    ships[4].rotation_mode, ships[4].delta_location = "ZXY", (0, 0, 2)
    key(ships[0], "location", (1, (0, 0, 1)), (30, (0, 9, 1)))
    key(ships[0], "rotation_euler", (1, (0, 0, 0)), (30, (0, 1, 1)))
    key(ships[0], "color", (1, (1, 0, 0, 1)), (30, (0, 0, 1, 1)))
    bpy.context.scene.frame_end = 30
    go(1)
    return ships


def exact_state(ships):
    go(7)
    names = (
        "location",
        "rotation_euler",
        "rotation_quaternion",
        "rotation_axis_angle",
        "scale",
        "delta_location",
        "delta_rotation_euler",
        "delta_rotation_quaternion",
        "delta_scale",
    )
    return [
        (
            [
                ship.name,
                ship.parent,
                ship.rotation_mode,
                *(tuple(getattr(ship, name)) for name in names),
            ],
            ship.animation_data
            and (ship.animation_data.action, len(ship.animation_data.nla_tracks)),
            [(c.data_path, [tuple(k.co) for k in c.keyframe_points]) for c in curves_of(ship)],
        )
        for ship in ships
    ]


def adopted(ships):
    go(1)
    formation = bpy.context.scene.muster.adopt("Fleet", ships)
    formation.add_cue("ring", 5, 15, radius=9)
    formation.add_behavior("rotate", speed=7)
    return formation


@pytest.mark.parametrize("baked", [False, True])
def test_objects_start_where_they_stand_and_follow_the_poses(baked):
    ships = fleet()
    before = world(ships)
    formation = adopted(ships)
    if baked:
        assert formation.bake() == ships
    close(world(ships), before, 1e-4)
    for frame in (25, 12):
        go(frame)
        close(world(ships), matrices(formation.sample([frame])), 2e-4)
    close(ships[0].color[2], 11 / 29)
    assert len(shown(formation)) == 0 and formation.unit_names == [ship.name for ship in ships]


@pytest.mark.parametrize("baked", [False, True])
@pytest.mark.parametrize("how", ["release", "remove", "delete"])
def test_everything_is_given_back_exactly(how, baked):
    ships = fleet()
    before, actions = exact_state(ships), census()["actions"]
    formation = adopted(ships)
    if baked:
        formation.bake()
        formation.bake()
    go(20)
    if how == "release":
        formation.release()
    elif how == "remove":
        bpy.data.objects.remove(formation.id_data)
    else:
        select(formation.id_data)
        bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert exact_state(ships) == before
    assert (census()["actions"], census()["collections"]) == (actions, [])


def test_keys_added_after_a_bake_survive_clearing_it():
    ships = fleet()
    formation = adopted(ships)
    formation.bake()
    for ship in ships[:2]:
        ship.keyframe_insert("hide_render", frame=3)
    formation.clear_bake()
    assert [curve.data_path for curve in curves_of(ships[1])] == ["hide_render"]
    assert len(curves_of(ships[0])) == 11
    go(22)
    close(world(ships), matrices(formation.sample([22])), 2e-4)


def test_a_bake_plays_without_muster(tmp_path):
    formation = adopted(fleet())
    formation.bake()
    program = "go(18); result = world(bpy.data.objects[f'Ship {at}'] for at in range(5))"
    close(
        in_fresh_blender(save(tmp_path), program, with_muster=False),
        matrices(formation.sample([18])),
        2e-4,
    )


def test_objects_join_and_leave_without_reshuffling_the_rest():
    ships = [box(f"Ship {at}", location=(at, at * at, 0)) for at in (10, 2, 1, 3)]
    select(*ships[:3])
    bpy.ops.muster.adopt()
    formation = bpy.context.object.muster
    assert formation.unit_names == ["Ship 1", "Ship 2", "Ship 10"]
    formation.add_cue("line", 10, 5).pin("Ship 10", 0)
    before = world(ships)
    select(formation.id_data, ships[3])
    bpy.ops.muster.add_objects()
    close(world(ships), before)
    select(formation.id_data, ships[2])
    bpy.ops.muster.remove_objects()
    close(world(ships), before)
    go(20)
    assert formation.unit_names == ["Ship 2", "Ship 10", "Ship 3"] and formation.cues[1].pins == {
        1: 0
    }
    close(world(ships)[2], before[2])


def test_travel_facing_replaces_the_heading_that_they_were_placed_with():
    formation = bpy.context.scene.muster.adopt(
        "Fleet", [box(location=(at, 0, 0), rotation_euler=(0, 0, at)) for at in range(3)]
    )
    formation.set(facing="travel")
    formation.cues[0].key(10, offset=(0, 0, 0)).key(90, offset=(40, 0, 0))
    make_linear(formation.id_data)
    close(forwards(formation.sample([60]).rotations), (1, 0, 0), 1e-4)


def test_what_cannot_be_adopted_says_why_and_a_deleted_member_is_a_sentence(scene):
    ships = fleet()
    for objects, words in (
        ([], "one or more"),
        ([ships[0]] * 2, "twice"),
        ([ships[1], ships[1].parent], "moves with its parent"),
    ):
        with pytest.raises(ValueError, match=words):
            scene.muster.adopt("Fleet", objects)
    formation = adopted(ships)
    with pytest.raises(ValueError, match="unit of Fleet already"):
        scene.muster.adopt("Other", ships)
    go(3)
    bpy.data.objects.remove(ships[2])
    go(4)
    assert "unit 2 has been deleted" in problems(formation)
    assert np.isfinite(world(ships[:2])).all()


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("joins_later", [False, True])
def test_mirrored_sheared_and_constrained_objects_start_as_they_stand(scene, mode, joins_later):
    scales = [(1, 1, 1), (-1, 2, 1), (1, -1, -1), (-1, -1, -1), (1, 1, 1), (1, 1, 1)]
    ships = [
        box(location=(3 * at, 0, 0), scale=scale, rotation_euler=(0.3, 0, 1), rotation_mode=mode)
        for at, scale in enumerate(scales)
    ]
    ships[4].parent = linked("Stretched", scale=(2, 1, -1))
    hook = ships[5].constraints.new("CHILD_OF")
    hook.target = linked("Hook", location=(5, 5, 0), rotation_euler=(0, 0, 2))
    hook.set_inverse_pending = False
    before = world(ships)
    formation = scene.muster.adopt("A", ships[:1] if joins_later else ships)
    if joins_later:
        formation.add_objects(ships[1:])
    formation.add_role("Leads", count=2, place="center")
    formation.add_cue("ring", 5, 10)
    go(1)
    close(world(ships), before, 1e-4)
    go(20)
    close(world(ships)[:, :3, 3], formation.sample([20]).positions[0], 1e-4)


@pytest.mark.parametrize("constraint", ["COPY_LOCATION", "CHILD_OF"])
def test_an_object_that_a_constraint_moves_is_refused(scene, constraint):
    ship, tug = box("Ship"), linked("Tug")
    key(tug, "location", (1, (0, 0, 0)), (9, (9, 0, 0)))
    ship.constraints.new(constraint).target = tug
    with pytest.raises(ValueError, match=r"Ship (is placed by|hangs on Tug)"):
        scene.muster.adopt("A", [ship])


@pytest.mark.parametrize("how", ["arrow", "console", "duplicate"])
def test_objects_end_in_their_own_places_after_a_cue_that_goes_first(scene, how):
    places = np.random.default_rng(1).uniform(-9, 9, (64, 3))
    objects = [box(f"Piece {at}", location=place) for at, place in enumerate(places)]
    formation = scene.muster.adopt("Pieces", objects[:-1])
    formation.add_role("Few", count=5, place="front")
    cloud = formation.add_cue("sphere", 10, 20, spacing=3)
    if how == "arrow":
        muster("api.editor").shift(formation, "cue", -1)
    elif how == "console":
        cloud.move(0)
    else:
        formation.cues[0].duplicate()
    if how != "duplicate":
        formation.add_objects(objects[-1:])
    go(200)
    close(world(objects)[:, :3, 3], places, 1e-4)
