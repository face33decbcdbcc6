"""Whatever moves a formation or drives a setting, Muster reads what Blender shows."""

import random

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from measures import close
from scenes import assert_live, box, collection, curve, curves_of, go, key, linked, new, world
from sweeps import seeds


def point(dice, reach=5):
    return [dice.uniform(-reach, reach) for _ in range(3)]


def keyed(obj, dice, path="location"):
    key(obj, path, *((frame, point(dice, 2)) for frame in (2, 9, 17)), linear=False)
    for fcurve in curves_of(obj):
        fcurve.extrapolation = dice.choice(("CONSTANT", "LINEAR"))
        for each in fcurve.keyframe_points:
            each.interpolation = dice.choice(("BEZIER", "LINEAR", "BOUNCE", "BACK", "CONSTANT"))
    return obj


def turning(obj, dice):
    obj.rotation_mode = dice.choice(("XYZ", "ZXY", "YZX"))
    keyed(obj, dice, "rotation_euler")


def by_quaternion(obj, dice):
    obj.rotation_mode, path = dice.choice(
        (("QUATERNION", "rotation_quaternion"), ("AXIS_ANGLE", "rotation_axis_angle"))
    )
    key(obj, path, (1, (1, *point(dice, 1))), (15, (0.3, *point(dice, 1))))


def with_deltas(obj, dice):
    obj.delta_rotation_euler = point(dice, 1)
    keyed(obj, dice, "delta_location")


def with_modifier(obj, dice):
    curves_of(keyed(obj, dice))[0].modifiers.new(dice.choice(("NOISE", "CYCLES", "STEPPED")))


def muted(obj, dice):
    curves_of(keyed(obj, dice))[1].mute = True


def half_influence(obj, dice):
    keyed(obj, dice).animation_data.action_influence = 0.5


def in_a_strip(obj, dice):
    animation = keyed(obj, dice).animation_data
    animation.nla_tracks.new().strips.new("Strip", 4, animation.action).scale = 0.7
    animation.action = None


def driven(obj, dice):
    obj.driver_add("location", 2).driver.expression = f"sin(frame / {dice.uniform(2, 9)})"


def constrained(obj, dice):
    constraint = obj.constraints.new(dice.choice(("COPY_LOCATION", "CHILD_OF", "DAMPED_TRACK")))
    constraint.target = keyed(linked("Target"), dice)
    constraint.influence = dice.choice((1, 0.4))
    # Child Of takes its inverse from the frame on which it is first evaluated.
    bpy.context.view_layer.update()


def under_an_empty(obj, dice):
    obj.parent = keyed(linked("Parent", rotation_euler=point(dice), scale=(2, 2, 2)), dice)
    obj.matrix_parent_inverse = Matrix.Translation(point(dice))


def under_a_path(obj, dice):
    obj.parent = road = curve([point(dice, 20) for _ in range(3)], "BEZIER")
    road.data.use_path, road.data.use_path_follow = True, dice.random() < 0.5
    if dice.random() < 0.5:
        key(road.data, "eval_time", (1, 0), (20, 100))


def on_a_vertex(obj, dice):
    obj.parent = keyed(box(size=(3, 3, 3)), dice)
    obj.parent_type, obj.parent_vertices = dice.choice(("VERTEX", "VERTEX_3")), (1, 2, 5)


def new_bone():
    rig = linked("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("Bone").tail = (0, 1, 2)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig.pose.bones[0]


def on_a_bone(obj, dice):
    bone = new_bone()
    key(bone, "location", (1, point(dice)), (14, point(dice)))
    obj.parent, obj.parent_type, obj.parent_bone = bone.id_data, "BONE", "Bone"


RIGS = [
    *(keyed, turning, by_quaternion, with_deltas, with_modifier, muted, half_influence),
    *(in_a_strip, driven, constrained, under_an_empty, under_a_path, on_a_vertex, on_a_bone),
]


@pytest.mark.parametrize("seed", seeds(3 * len(RIGS)))
def test_units_are_where_blender_puts_the_object(seed):
    dice = random.Random(seed)
    formation = new("A", "custom", points=[(1, 2, 3)])
    obj = formation.id_data
    obj.location = point(dice)
    for rig in (RIGS[seed % len(RIGS)], *dice.sample(RIGS, seed // len(RIGS) % 3)):
        rig(dice.choice((obj, obj.parent or obj)), dice)
    frames = [dice.uniform(-2, 25), *dice.sample(range(25), 4)]
    ahead = formation.sample(frames).positions[:, 0]
    for frame, position in zip(frames, ahead, strict=True):
        assert_live(formation, frame)
        close(position, (world([obj])[0] @ (1, 2, 3, 1))[:3], 2e-3)


def falling(name, height, size=1):
    scene, body = bpy.context.scene, box(name, (size, size, size), location=(0, 0, height))
    bpy.context.view_layer.objects.active = body
    bpy.ops.rigidbody.object_add()
    scene.frame_end = scene.rigidbody_world.point_cache.frame_end = 30
    return body


def bake_physics():
    bpy.ops.ptcache.bake_all(bake=True)


@pytest.mark.parametrize("how", ["parent", "leader"])
def test_units_fall_with_a_rigid_body_once_it_is_baked(how):
    body, formation = falling("Body", 9), new("A", count=1)
    if how == "parent":
        formation.id_data.parent = body
    else:
        formation.set_route("leader", leader=body)
    with pytest.raises(ValueError, match=r"Body.*Rigid Body World"):
        formation.sample([9])
    assert "unbaked_physics" in [finding.code for finding in formation.check().findings]
    bake_physics()
    ahead = formation.sample([5, 25]).positions[:, 0]
    for frame, position in zip((5, 25), ahead, strict=True):
        assert_live(formation, frame)
        close(position, world([body])[0, :3, 3], 1e-3)
    assert ahead[1, 2] < 5
    # Reading every frame has left the bodies to their own scene, which simulates them again.
    formation.sample(range(-1, 9))
    bpy.ops.ptcache.free_bake_all()
    for frame in range(1, 9):
        go(frame)
    bake_physics()
    close(formation.sample([5, 25]).positions[:, 0], ahead, 1e-3)


def test_units_keep_out_of_a_rock_that_falls_among_them():
    rock = falling("Rock", 4.5, size=3)
    rocks = bpy.data.collections.new("Rocks")
    rocks.objects.link(rock)
    formation = new("A", count=25).set(obstacles=rocks)
    bake_physics()
    go(24)
    middle = world([rock])[0, :3, 3]
    assert abs(middle[2]) < 1
    assert (np.abs(formation.sample([24]).positions[0] - middle).max(1) > 1.5).all()


def scene_property(driver, scene):
    scene["size"] = 1.0
    for frame in (1, 9):
        scene["size"] = float(frame)
        scene.keyframe_insert('["size"]', frame=frame)
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, '["size"]'


def current_frame(driver, scene):
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, "frame_current"


def context_property(driver, _scene):
    variable = driver.variables.new()
    variable.type = "CONTEXT_PROP"
    variable.targets[0].data_path = "frame_current"


@pytest.mark.parametrize("through_an_empty", [False, True])
@pytest.mark.parametrize("source", [scene_property, current_frame, context_property])
def test_a_setting_that_the_scene_drives(scene, source, through_an_empty):
    formation = new("A", "ring", count=4, radius=1)
    driver = formation.id_data.driver_add(formation.cues[0].data_path("radius")).driver
    driver.type = "SUM"
    if through_an_empty:
        target = driver.variables.new().targets[0]
        target.id, target.data_path = linked("Control"), "location.x"
        driver = target.id.driver_add("location", 0).driver
        driver.type = "SUM"
    source(driver, scene)
    go(1)
    close(np.linalg.norm(formation.sample([9]).positions, axis=2), 9)
    assert_live(formation, 9, 4)
    objects = formation.bake(1, 9)
    go(9)
    close(np.linalg.norm(world(objects)[:, :3, 3], axis=1), 9)


def influence(formation):
    constraint = formation.id_data.constraints.new("COPY_LOCATION")
    constraint.target = linked("Target", location=(8, 0, 0))
    return lambda: setattr(constraint, "influence", 0.25)


def pose(formation):
    obj, bone = formation.id_data, new_bone()
    obj.parent, obj.parent_type, obj.parent_bone = bone.id_data, "BONE", "Bone"
    return lambda: setattr(bone, "location", (4, 0, 0))


def easing(formation):
    key(formation.id_data, "location", (1, (0, 0, 0)), (20, (9, 0, 0)))
    first = curves_of(formation.id_data)[0].keyframe_points[0]
    first.interpolation = "CUBIC"
    return lambda: setattr(first, "easing", "EASE_OUT")


def curve_modifier(formation):
    key(formation.id_data, "location", (1, (0, 0, 0)), (20, (9, 0, 0)))
    noise = curves_of(formation.id_data)[0].modifiers.new("NOISE")
    return lambda: setattr(noise, "strength", 30)


def texture(formation):
    ground, clouds = box(size=(30, 30, 1)), bpy.data.textures.new("Clouds", "CLOUDS")
    displace = ground.modifiers.new("Hills", "DISPLACE")
    displace.texture, displace.strength = clouds, 9
    formation.set(ground=ground)
    return lambda: setattr(clouds, "intensity", 1.6)


def obstacles(formation):
    formation.set(obstacles=(rocks := collection("Rocks", box(location=(20, 0, 0)))))
    rock = box(size=(1.5, 1.5, 3))
    return lambda: rocks.objects.link(rock)


def driver_and_move(formation):
    formation.id_data.driver_add("location", 2).driver.expression = "frame / 9"
    return lambda: setattr(formation.id_data.location, "x", 10)


@pytest.mark.parametrize("frame", [5, 6])
@pytest.mark.parametrize(
    "prepare", [influence, pose, easing, curve_modifier, texture, obstacles, driver_and_move]
)
def test_a_scripts_edit_shows_at_the_next_change_of_frame(prepare, frame):
    formation = new("A", count=9)
    edit = prepare(formation)
    assert_live(formation, 4, 5, 6, 5)
    before = formation.sample([frame]).positions
    edit()
    assert_live(formation, frame)
    assert np.abs(formation.sample([frame]).positions - before).max() > 0.1


def test_data_that_a_script_removes_before_a_change_of_frame():
    formation = new("A", "text", text="I")
    for _ in range(9):
        bystander, image = box(), bpy.data.images.new("Image", 4, 4)
        bystander["image"] = image
        bpy.context.view_layer.update()
        bystander.location.x = 1
        bpy.data.batch_remove([bystander, bystander.data, image])
        assert_live(formation, 2)


def test_keys_beside_a_driver_on_one_vector_are_never_a_frame_late():
    formation = new("line", count=1)
    obj = formation.id_data
    key(obj, "location", (1, (0, 0, 0)), (600, (90, 0, 60)))
    obj["idle"] = 1.0
    obj.driver_add('["idle"]').driver.expression = "frame"
    obj.driver_add("location", 1).driver.expression = "3 * sin(frame / 9)"
    x, _, z = curves_of(obj)
    frames = list(range(1, 600))
    wanted = [(x.evaluate(at), 3 * np.sin(at / 9), z.evaluate(at)) for at in frames]
    close(formation.sample(frames).positions[:, 0], wanted, 1e-4)
