"""Units are as large as their models, and stand on their feet."""

import random

import bpy
import numpy as np
import pytest
from measures import close
from scenes import assert_live, box, collection, instances, new, rigged_walker, save
from sweeps import seeds


def sizes(holder):
    return holder.unit_radius, holder.unit_height


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("from_the_sidebar", [False, True])
def test_a_model_is_measured_as_it_stands_and_faces(seed, from_the_sidebar):
    dice = random.Random(seed)
    x, y, z = (dice.uniform(0.3, 4) for _ in range(3))
    model, formation = box(size=(x, y, z), scale=(2, 2, 2)), new("A")

    def change(name, value):
        setattr(formation, name, value) if from_the_sidebar else formation.set(**{name: value})

    change("unit_object", model)
    close(sizes(formation), (x, 2 * z), 1e-3)
    change("forward", "x"), change("unit_scale", 0.5)
    close(sizes(formation), (y / 2, z), 1e-3)
    change("unit_radius", 0.25), change("unit_scale", 1)
    close(sizes(formation), (0.25, 2 * z), 1e-3)
    change("unit_object", None)
    close(sizes(formation), (0.25, 1.8))


def test_roles_and_members_have_their_sizes_and_overlaps_are_found():
    kit = collection("Kit", box("Small"), box("Large", size=(1.2, 1, 2)))
    formation = new("A", count=6, unit=kit)
    giants = formation.add_role("Giants", count=1, unit_scale=2)
    horse = formation.add_role("Horse", count=1, unit=box("Horse", size=(0.7, 2.4, 2.6)))
    plain = formation.add_role("Foot", share=1)
    close(
        [sizes(e) for e in (formation, giants, horse, plain)],
        [(0.6, 2), (1.2, 4), (0.35, 2.6), (0, 0)],
    )
    assert "overlap" in {each.code for each in formation.check().errors}
    formation.cues[0].spacing = 1.81
    assert formation.check().ok


def test_a_character_is_measured_as_it_walks_without_its_props():
    walker = rigged_walker()
    plain = new("A", unit=walker.rig).set(walk_action=walker.walk)
    pike = box("Pike", size=(6, 0.1, 9), parent=walker.rig)
    armed = new("B", unit=walker.rig).set(walk_action=walker.walk)
    close(sizes(armed), sizes(plain))
    skins = [each for each in walker.rig.children if each != pike]
    points = np.array([each.matrix_world @ v.co for each in skins for v in each.data.vertices])
    close(sizes(armed), np.ptp(points, axis=0)[[0, 2]] / (2, 1), 0.08)
    assert armed.facing == "travel"
    assert (
        new("C", unit=walker.rig).set(facing="formation").set(walk_action=walker.walk).facing
        == "formation"
    )


@pytest.mark.parametrize("origin", [-0.7, 0, 1.17])
def test_a_model_stands_on_the_ground_wherever_its_origin_is(tmp_path, origin):
    model = box(size=(0.5, 0.5, 2))
    for vertex in model.data.vertices:
        vertex.co.z += 1 - origin
    ground = box("Ground", size=(40, 40, 6))
    new("A", count=4, unit=model).set(ground=ground, vary_scale=0.3)
    model.scale = (0.5,) * 3
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    poses = (formation := bpy.data.objects["A"].muster).sample([1])
    close(poses.positions[0, :, 2] - origin * poses.scales[0, :, 2], 3, 1e-4)
    assert formation.check().ok
    assert_live(formation, 1)


def test_a_long_model_has_a_length_and_each_member_its_own_size():
    kit = collection("Kit", box("Car", size=(2, 4, 1.5)), box("Bike", size=(0.6, 2, 1.2)))
    formation = new("A", "line", count=2, spacing=1.4, unit=kit)
    close((*sizes(formation), formation.unit_length), (1, 1.5, 4))
    models = set()
    for seed in range(8):
        formation.set(seed=seed).id_data.update_tag()
        cars = [name for name, _ in instances(formation.id_data)].count("Car")
        assert formation.check().ok == (cars < 2)
        models.add(cars)
    assert models == {0, 1, 2}
    cube = new("B", unit=box(size=(2, 2, 2)))
    close(cube.unit_length, 2)
    close(cube.set(unit_radius=0.25).unit_length, 0.5)


def test_sizes_follow_a_model_that_is_scaled_and_a_member_that_is_added():
    kit = collection("Kit", small := box("Small"))
    formation = new("A", unit=kit)
    small.scale = (2, 2, 3)
    formation.sample([1])
    close(sizes(formation), (0.5, 1.5))
    kit.objects.link(box("Horse", size=(1.2, 3, 2)))
    formation.sample([1])
    close((*sizes(formation), formation.unit_length), (0.6, 2, 3))


def test_a_long_body_faces_its_way_unless_it_is_no_body_or_its_facing_was_set():
    def turn(**settings):
        formation = new("A", count=1, unit=box(size=(1, 3, 1))).set(**settings)
        formation.add_cue("grid", start=1, duration=90, offset=(9, 0, 0))
        return abs(formation.sample([45]).rotations[0, 0, 3])

    close(
        [turn(), turn(keep_apart="on"), turn(keep_apart="on", facing="formation")],
        (0, 0.7071, 0),
        1e-3,
    )


def test_flyers_cruise_once_their_acceleration_is_set_and_scaled_timing_scales_it():
    flock = new("A", count=4).set(movement="fly", keep_apart="on")
    flock.set_route("destination", goal=(0, -20, 0), speed=2, start=1)
    flock.scale_timing(2)
    steps = np.diff(flock.sample([1, 2, 200, 201]).positions[:, 0, 1])[::2]
    close(steps, -1 / 24)
    close(flock.unit_acceleration, 1)
    flock.unit_acceleration = 1
    assert abs(np.diff(flock.sample([1, 2]).positions[:, 0, 1])[0]) < 0.002
