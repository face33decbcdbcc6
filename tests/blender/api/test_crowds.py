import bpy
import numpy as np
import pytest
from characters import gait, jump
from measures import close
from scenes import assert_live, curve, go, muster, new, rigged_walker, save, shown


def fighters(name, count, walker, y=0):
    army = new(name, count=count, spacing=1.5, unit=walker.rig)
    army.id_data.location.y = y
    return army.set(walk_action=walker.walk, idle_action=walker.idle)


def weights_of(formation, frames, clip=0):
    acting, played = (
        muster("host.read.reading").player_of(formation.id_data).acting,
        formation.sample(frames),
    )
    return np.array(
        [acting.clip_play(clip, *each)[1] for each in zip(frames, played.walking, strict=True)]
    )


def test_one_that_is_engaged_fights_back_live_saved_and_baked(scene, tmp_path):
    walker, scene.frame_end = rigged_walker(), 220
    red, blue = fighters("Red", 4, walker), fighters("Blue", 6, walker, -12)
    blue.add_clip(jump(walker.rig), 1, during="engaged", loop=True)
    go(200)
    standing = shown(blue)
    red.add_order("engage", target=blue, speed=3)
    assert_live(blue, 200)
    assert np.abs(np.array(shown(blue)) - standing).max() > 0.3
    played = blue.sample(frames := np.arange(1, 221))
    weights = weights_of(blue, frames.tolist())
    assert played.engaged[-1].sum() == 4 and (weights[-1] == played.engaged[-1]).all()
    assert not weights[~np.maximum.accumulate(played.engaged)].any()
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    blue = bpy.data.objects["Blue"].muster
    close(blue.sample(frames).positions, played.positions, 1e-4)
    blue.bake(190, 200)
    assert "stale_bake" not in [each.code for each in blue.check(190, 191).findings]
    bpy.data.objects["Red"].muster.orders[0].speed = 2
    assert "stale_bake" in [each.code for each in blue.check(190, 191).findings]


def test_a_clip_that_is_not_made_for_moving_does_not_glide():
    army = fighters("Army", 2, walker := rigged_walker())
    army.add_order("move", 20, to=(0, -4, 0))
    army.add_clip(gait(walker.rig, "Stomp", 0, 20), 1, loop=True)
    army.add_clip(gait(walker.rig, "Charge", 2, 20), 1, loop=True)
    assert weights_of(army, [15, 55, 150]).T.tolist() == [[1, 0, 1]] * 2
    close(weights_of(army, [15, 55, 150], 1), 1)


def test_each_unit_gets_one_of_several_actions_and_keeps_it():
    army = fighters("Army", 60, walker := rigged_walker())
    army.set(walk_action=[walker.walk, gait(walker.rig, "Short", 0.7, 20)], keep_apart="off")
    army.add_order("move", to=(0, -14, 0))
    phases = army.sample([240]).phases[0]
    assert 15 < (phases > 15).sum() < 45
    close(np.where(phases > 15, phases / 2, phases), 10, 0.6)
    army.add_casualties(400, count=9, action=[jump(walker.rig, 9 + at) for at in range(3)])
    close(army.sample([240]).phases[0], phases)
    assert army.set(walk_action=walker.walk).walk_action_2 is None
    with pytest.raises(ValueError, match="at most 4 actions"):
        army.set(idle_action=[walker.idle] * 5)


def test_a_cue_in_the_world_stays_on_its_source():
    birds = new("Birds", "sphere", count=8)
    birds.id_data.location, birds.id_data.rotation_euler.z = (40, 30, 9), 1
    birds.set_route("waypoints", points=[(40, 30, 9), (90, 0, 9)], speed=3)
    birds.add_cue("path", 10, 40, source=curve([(0, 2, 5), (7, 2, 5)]), space="world")
    close(birds.sample([50, 200]).positions[..., 1:], (2, 5))
    assert_live(birds, 30)


def test_casualties_that_find_too_few_say_so():
    army = new("Army", count=9)
    army.add_casualties(1, count=6), army.add_casualties(60, count=6)
    army.add_casualties(60, count=1, during="engaged")
    found = {each.code: each.message for each in army.check(1, 2).findings}
    assert "only 3 of their 6" in found["few_casualties"] and "opponent" in found["no_casualties"]
