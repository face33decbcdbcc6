"""No cache, and no bake, misses an edit to what the host reads."""

import bpy
import numpy as np
import pytest
from measures import close
from scenes import assert_live, box, collection, key, linked, muster, new, rigged_walker, tally


def assert_as_cold(formation, frames=(1, 9, 20)):
    warm = formation.sample(frames)
    cache = muster("core.base.cache")
    cache.SHAPES.clear(), cache.SOLUTIONS.clear()
    cold = formation.sample(frames)
    for name in ("positions", "rotations", "scales", "colors"):
        close(getattr(warm, name), getattr(cold, name), 0)
    return cold


def is_stale(formation):
    return "stale_bake" in [each.code for each in formation.check().findings]


def test_the_size_of_a_role_of_adopted_objects(scene):
    formation = scene.muster.adopt("Own", [box(location=(n, 0, 0)) for n in range(6)])
    red = formation.add_role("Red", count=2, color=(1, 0, 0))
    for count in (2, 5, 1):
        red.count = count
        assert (formation.sample([1]).colors[0, :, 1] == 0).sum() == count


@pytest.mark.parametrize(("name", "value"), [("alpha_mode", "NONE"), ("colorspace", "Non-Color")])
def test_how_a_packed_image_is_read(name, value, tmp_path):
    image = bpy.data.images.new("Art", 16, 16, alpha=True)
    pixels = np.zeros((16, 16, 4))
    pixels[2:6, 2:6, :3], pixels[3:14, 3:14, 3] = 0.5, 1
    image.pixels, image.filepath_raw = pixels.ravel(), str(tmp_path / "art.png")
    image.save()
    formation = new("Picture", "image", count=20, image=image.filepath_raw)
    assert_live(formation, 1)
    before, image = formation.sample([1]), formation.cues[0].image
    if name == "colorspace":
        image.colorspace_settings.name = value
    else:
        setattr(image, name, value)
    assert_live(formation, 2)
    after = assert_as_cold(formation)
    assert (
        np.abs(
            np.c_[after.positions[0] - before.positions[0], after.colors[0] - before.colors[0]]
        ).max()
        > 0.1
    )


@pytest.mark.parametrize(("name", "value"), [("easing", "EASE_IN"), ("back", 4.0)])
def test_the_shape_of_a_key_reaches_the_simulation(name, value):
    formation = new("Crowd", count=6)
    formation.set_steering()
    key(formation.id_data, "location", (1, (0, 0, 0)), (20, (0.5, 0, 0)))
    point = (
        muster("host.blender.compat")
        .curves_in_use(formation.id_data.animation_data)[0]
        .keyframe_points[0]
    )
    point.interpolation = "BACK"
    before = formation.sample([9]).positions
    setattr(point, name, value)
    assert np.abs(assert_as_cold(formation).positions[1] - before[0]).max() > 0.01


def test_a_driven_simulation_outlives_a_longer_scene(scene):
    formation = new("Crowd", count=6)
    formation.set_steering()
    formation.id_data.driver_add(
        formation.cues[0].data_path("scale")
    ).driver.expression = "1+frame/50"
    formation.sample([40])
    before = tally()
    scene.frame_end += 1000
    formation.set(unit_scale=2).sample([40])
    assert not (tally() - before)["steering step"]


def test_a_simulation_goes_on_after_the_curves_that_it_began_with_are_freed():
    rock = box("Rock", (1, 1, 1))
    key(rock, "location", (1, (6, 0, 0)), (60, (-6, 0, 0)))
    formation = new("Crowd", count=9).set(obstacles=collection("Rocks", rock), keep_apart="off")
    formation.set_steering()
    formation.sample([10])
    old, compat = rock.animation_data.action, muster("host.blender.compat")
    compat.assign_action(rock.animation_data, old.copy())
    bpy.data.actions.remove(old)
    before = tally()
    formation.sample([50])
    assert (tally() - before)["steering step"] == 40
    assert_as_cold(formation, [50])


def another_walk(formation):
    walker = rigged_walker()
    formation.set(unit=walker.rig, walk_action=walker.walk)
    return lambda: formation.set(walk_action=walker.walk.copy())


def another_idle(formation):
    walker = rigged_walker()
    formation.set(unit=walker.rig, walk_action=walker.walk, idle_action=walker.idle)
    return lambda: formation.set(idle_action=walker.idle.copy())


def instance_of(name):
    return linked(name, instance_type="COLLECTION", instance_collection=collection(name, box()))


def another_instance(formation):
    formation.set(unit=instance_of("Trees"))
    return lambda: formation.set(unit=instance_of("Rocks"))


def another_instanced_collection(formation):
    formation.set(unit=(empty := instance_of("Trees")))
    return lambda: setattr(empty, "instance_collection", collection("Rocks", box()))


def a_twin_with_another_modifier(formation):
    first = box()
    twin = linked("Twin", first.data)
    for obj, count in ((first, 2), (twin, 5)):
        obj.modifiers.new("Array", "ARRAY").count = count
    formation.set(unit=first)
    return lambda: formation.set(unit=twin)


def a_longer_scene(_formation):
    return lambda: setattr(bpy.context.scene, "frame_end", 9)


@pytest.mark.parametrize("mode", ["keyframes", "cache"])
@pytest.mark.parametrize(
    "prepare",
    [
        another_walk,
        another_idle,
        another_instance,
        another_instanced_collection,
        a_twin_with_another_modifier,
        a_longer_scene,
    ],
)
def test_a_bake_is_stale_after(prepare, mode, scene):
    scene.frame_end = 3
    formation = new("Army", count=2)
    edit = prepare(formation)
    formation.bake(mode=mode)
    assert not is_stale(formation)
    edit()
    assert is_stale(formation)
