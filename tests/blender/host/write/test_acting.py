"""Characters as they are downloaded: measured walks, planted feet, runs and clips."""

import random

import bpy
import numpy as np
import pytest
from characters import action_of, bird, bodies, downloaded, foot_slide, gait, jump
from measures import close
from scenes import census, collection, go, instances, muster, new, rigged_walker
from sweeps import seeds

MODES = ["live", "keyframes", "cache"]


def marching(rig, speed=1.4, length=7, count=2, **settings):
    """Along X from 50 on, clear of the model."""
    formation = new("A", "line", count=count, spacing=3, unit=rig).set(keep_apart="off", **settings)
    formation.set_route("waypoints", points=[(50, 0), (50 + length, 0)], speed=speed)
    return formation


def as_mode(formation, mode, last=170):
    if mode != "live":
        formation.bake(1, last, mode=mode)


@pytest.mark.parametrize("seed", seeds(4))
def test_picking_a_walk_measures_it_and_feet_stay_planted_at_any_speed(seed):
    dice = random.Random(seed)
    rig, stride = downloaded(seed % 4).rig, dice.uniform(0.8, 1.8)
    walk = gait(rig, "Walk", stride, 2 * dice.randint(8, 20), travels=seed % 4 > 1)
    formation = marching(rig, dice.uniform(0.6, 2.2), 20, walk_action=walk)
    close(formation.stride, stride, 0.02)
    assert formation.forward == ("-y", "x", "y", "-x")[seed % 4]
    before, frames = census()["actions"], range(10, 50)
    for mode in MODES:
        as_mode(formation, mode, 50)
        shapes = bodies(frames)
        assert shapes.shape[1] == 2 and foot_slide(shapes) < 0.1
        # Root motion that was left in would snap back.
        assert np.abs(np.diff(shapes[:, :, 0, 0], axis=0)).max() < 0.25
    formation.clear_bake()
    assert census()["actions"] == before


def test_what_the_user_has_set_stays_and_the_sidebar_measures_too():
    walker = downloaded(1)
    own = new("A", unit=walker.rig).set(stride=1.4, forward="-y")
    own.set(walk_action=(walk := gait(walker.rig, "Short", 0.9, 24)))
    assert (round(own.stride, 3), own.forward) == (1.4, "-y")
    picked = new("B", unit=walker.rig)
    picked.walk_action = walk
    assert (round(picked.stride, 2), picked.forward) == (0.9, "x")


@pytest.mark.parametrize("walks", [False, True])
def test_a_hidden_prop_stays_hidden(walks):
    walker = downloaded()
    formation = new("A", count=1, unit=walker.rig).set(walk_action=walker.walk if walks else None)
    go(2)
    props = (each for each in instances(formation.id_data) if each[1][2, 3] > 2)
    assert len(list(props)) == 1
    assert sorted(
        part.name for part in formation.bake(1, 2)[0].children if "Sword" in part.name
    ) == ["A 0 Sword"]


@pytest.mark.parametrize("mode", MODES)
def test_stopping_blends_into_the_idle(mode):
    walker = rigged_walker()
    as_mode(marching(walker.rig, walk_action=walker.walk, idle_action=walker.idle), mode)
    toes = bodies(range(120, 140))[:, 0, 24, 0]
    assert np.ptp(toes) > 0.3 and np.abs(np.diff(toes)).max() < 0.12


@pytest.mark.parametrize("mode", MODES)
def test_backing_up_runs_the_cycle_backward(mode):
    walker = rigged_walker()
    formation = new("A", count=1, unit=walker.rig, offset=(50, 0, 0))
    formation.set(walk_action=walker.walk, facing="formation")
    formation.add_cue("grid", 1, 96, offset=(50, 5.2, 0), easing="linear")
    as_mode(formation, mode, 97)
    assert formation.sample([97]).phases[0, 0] < -3.5 and foot_slide(bodies(range(20, 70))) < 0.1


@pytest.mark.parametrize("speed", [1.2, 2.2, 3.2, 5])
def test_a_run_takes_over_by_speed_and_in_phase(speed):
    walker = rigged_walker()
    run = gait(walker.rig, "Run", 2.8, 16, late=0.25)
    formation = marching(walker.rig, speed, 40, walk_action=walker.walk, run_action=run)
    close(formation.sample([30]).running, speed > 2.8, 0.02)
    live = bodies(frames := range(20, 60))
    as_mode(formation, "keyframes", 60)
    baked = bodies(frames)
    assert foot_slide(baked) < 0.1
    close(live, baked, 0.2)


@pytest.mark.parametrize("mode", MODES)
def test_wings_by_shape_keys_loop_out_of_step(mode):
    body, flap = bird()
    formation = new("A", "column", count=6, unit=body, offset=(50, 0, 0)).set(walk_action=flap)
    go(2)
    before = census()
    as_mode(formation, mode, 60)
    tops = bodies([10, 14, 42], size=8)[..., 2].max(2)
    assert np.ptp(tops[0]) > 0.3 and np.abs(tops[1] - tops[0]).max() > 0.3
    close(tops[2], tops[0], 1e-3)
    formation.clear_bake()
    go(3)
    assert census() == before


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("loop", [False, True])
def test_a_clip_plays_for_a_selection_one_after_another(mode, loop):
    walker = rigged_walker()
    formation = new("A", "column", count=4, spacing=3, unit=walker.rig, offset=(50, 0, 0))
    formation.set(walk_action=walker.walk, idle_action=walker.idle)
    front_first = np.argsort(formation.sample([1]).positions[0, :, 1])
    formation.add_selection("Front", front_first[:3])
    formation.add_clip(jump(walker.rig), 10, 55, loop, 8, delay=6, order="y", selection="Front")
    as_mode(formation, mode, 80)
    frames = np.array([9, 14, 24, 41, 53, 59, 75])
    since = frames[:, None] - (10, 13, 16, 1000)
    played = np.maximum(since, 0) / 20
    weights = np.clip(np.minimum(since, 53 - since) / 8, 0, 1)
    wanted = weights * (played % 1 if loop else np.minimum(played, 1))
    close(bodies(frames)[..., 2].min(2), wanted, 0.01 if mode == "keyframes" else 0.13)


def test_clips_need_no_walk_move_with_the_timing_and_say_what_does_not_fit():
    walker = rigged_walker()
    formation = new("A", count=1, unit=walker.rig, offset=(50, 0, 0))
    clip = formation.add_clip(jump(walker.rig), 10, blend=0)
    formation.shift_timing(20)
    close(bodies([29, 40, 200])[:, 0, :, 2].min(1), (0, 0.5, 1), 0.01)
    assert (clip.start, clip.name) == (30, "Jump")
    for wrong, words in (({"action": bird()[1]}, "shape keys"), ({"roles": "Nobody"}, "Nobody")):
        with pytest.raises(ValueError, match=words):
            clip.set(**wrong)
    formation.copy_to([other := new("B")])
    assert other.clips[0].action == clip.action


def test_members_of_a_collection_play_their_own_track_of_that_name():
    walkers, heights = [rigged_walker() for _ in range(2)], (1, 0.5)
    for walker, height in zip(walkers, heights, strict=True):
        action = jump(walker.rig)
        for curve in muster("host.blender.compat").curves_of(action):
            for point in curve.keyframe_points:
                point.co.y *= height
        track = walker.rig.animation_data.nla_tracks.new()
        track.name, track.mute = "Jump", True
        track.strips.new("Jump", 0, action)
    parts = (part for each in walkers for part in (each.rig, *each.rig.children))
    formation = new("A", "column", count=12, unit=collection("Kit", *parts), offset=(50, 0, 0))
    formation.add_clip(action, 1)
    assert set(bodies([60])[0, ..., 2].min(1).round(2)) == set(heights)


def test_an_edit_to_an_action_shows_and_outdates_a_cache():
    walker = rigged_walker()
    formation = new("A", count=1, unit=walker.rig, offset=(50, 0, 0))
    formation.add_clip(action := jump(walker.rig), 1)
    formation.bake(mode="cache")
    for curve in muster("host.blender.compat").curves_of(action):
        curve.keyframe_points[-1].co.y *= 2
    assert "stale_bake" in [each.code for each in formation.check().findings]
    formation.clear_bake()
    close(bodies([60])[0, 0, :, 2].min(), 2, 0.01)


def test_cycles_close_a_loop():
    walker = rigged_walker()
    formation = new("A", "ring", count=5, radius=3.3, unit=walker.rig)
    formation.set(walk_action=walker.walk, facing="travel", loop=240)
    formation.add_behavior("rotate")
    laps = np.diff(formation.sample([1, 241]).phases, axis=0)
    assert laps.min() > 5
    close(laps, laps.round(), 1e-3)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have slots from Blender 4.4 on")
@pytest.mark.parametrize("mode", MODES)
def test_a_walk_whose_first_slot_is_anothers(mode):
    walker, action = rigged_walker(), bpy.data.actions.new("Mixed")
    action.slots.new("KEY", "Face"), action.slots.new("OBJECT", "Prop")
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    curves = strip.channelbags.new(action.slots.new("OBJECT", "Rig")).fcurves
    for curve in muster("host.blender.compat").curves_of(walker.walk):
        copy = curves.new(curve.data_path, index=curve.array_index)
        muster("host.write.keys").copy_curve(curve, copy)
    as_mode(marching(walker.rig, walk_action=action), mode, 50)
    assert foot_slide(bodies(range(10, 50))) < 0.1


@pytest.mark.parametrize("mode", MODES)
def test_bones_that_an_action_has_no_keys_for(mode):
    """A clip leaves them to the walk. Neither the idle nor the model's own action moves them."""
    rig = rigged_walker().rig
    walk = gait(rig, "Feet", 1.4, 24)
    curves = muster("host.blender.compat").curves_of(walk)
    for curve in [each for each in curves if "Body" in each.data_path]:
        curves.remove(curve)
    rise = action_of(rig, "Rise", 16, lambda share: {"Body": (0, 0, share)})
    muster("host.blender.compat").assign_action(rig.animation_data, rise)
    go(9)
    formation = marching(rig, walk_action=walk, idle_action=rise)
    formation.add_clip(rise, 30, blend=0)
    as_mode(formation, mode, 80)
    shapes = bodies(range(10, 80))
    close(shapes[:15, :, :, 2].max(2), 1.75, 0.01)
    close(shapes[40:, :, :, 2].max(2), 2.75, 0.01)
    assert foot_slide(shapes[25:]) < 0.1 and shapes[40:, 0, 24, 2].max() > 0.1


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("as_role", [False, True])
def test_characters_of_other_sizes_and_axes_walk_together(mode, as_role):
    small, large = rigged_walker(), rigged_walker()
    large.rig.scale, large.rig.rotation_euler.z = (1.7, 1.7, 1.7), np.pi / 2
    parts = (part for each in (small, large) for part in (each.rig, *each.rig.children))
    unit = small.rig if as_role else collection("Kit", *parts)
    formation = marching(unit, 1.1, count=8, walk_action=small.walk)
    if as_role:
        formation.add_role("Giants", count=4, unit=large.rig, walk_action=large.walk)
    as_mode(formation, mode, 60)
    shapes = bodies(range(10, 60))
    assert np.ptp(shapes[0, ..., 2].max(1)) > 1
    assert max(foot_slide(shapes[:, [at]]) for at in range(8)) < 0.1


def test_a_looping_clip_closes_the_formations_loop():
    rig = rigged_walker().rig
    formation = new("A", count=1, unit=rig, offset=(50, 0, 0)).set(loop=70)
    formation.add_clip(jump(rig), -30, loop=True)
    first, between, last = bodies([6, 15, 76])
    close(first, last, 1e-4)
    assert np.abs(between - first).max() > 0.3


@pytest.mark.parametrize("ending", [".glb", ".fbx"])
def test_blends_and_clips_survive_an_export(scene, tmp_path, ending):
    walker, scene.frame_end = rigged_walker(), 70
    formation = marching(walker.rig, 1.1, 1.5, 1, walk_action=walker.walk, idle_action=walker.idle)
    formation.add_clip(jump(walker.rig), 50)
    formation.bake()
    baked = bodies(frames := (9, 20, 38, 53, 68))
    formation.export(path := str(tmp_path / f"out{ending}"))
    bpy.data.batch_remove(list(bpy.data.objects))
    if ending == ".glb":
        bpy.ops.import_scene.gltf(filepath=path, merge_vertices=True)
    else:
        bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    body = next(obj for obj in scene.objects if obj.type == "MESH" and obj.modifiers)
    back = bodies([frame - 1 for frame in frames], len(body.data.vertices))
    close([back.min(2), back.max(2)], [baked.min(2), baked.max(2)], 0.02)


@pytest.mark.parametrize("scale", [0.6, 1.9])
def test_a_measured_stride_follows_a_model_that_is_scaled_and_renamed(scale):
    walker = rigged_walker()
    marching(walker.rig, 1.1, walk_action=walker.walk)
    walker.rig.scale, walker.rig.name = (scale,) * 3, "Other"
    assert foot_slide(bodies(range(10, 60))) < 0.1


def coherence(formation, frame):
    return abs(np.exp(2j * np.pi * formation.sample([frame]).phases[0]).mean())


@pytest.mark.parametrize(("idles", "pause", "within"), [(True, 24, 24), (False, 0, 400)])
def test_in_step_lasts_through_a_wheel(idles, pause, within):
    walker = rigged_walker()
    guard = new("Guard", count=12, columns=6, unit=walker.rig)
    guard.set(walk_action=walker.walk, idle_action=walker.idle if idles else None)
    wheel = guard.add_order("wheel", angle=np.pi / 2, speed=1.5)
    guard.add_order("wait", duration=pause + 0.1)
    march = guard.add_order("move", to=(40, 0), speed=1.4, keep_facing=True)
    assert coherence(guard, wheel.frames[1] - 24) < 0.8
    assert coherence(guard, march.frames[0] + within) > 0.97
