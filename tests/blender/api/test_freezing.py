"""Frozen frames play as they did, and units go on from them."""

import os

import bpy
import motion_rules as rules
import numpy as np
import pytest
from measures import close
from scenes import assert_live, new, rigged_walker, save
from sweeps import first_case

ARRAYS = ("positions", "rotations", "scales", "colors", "visible", "fallen")


def army(**settings):
    made = new("Army", count=16, **settings).set(facing="travel")
    made.add_order("move", to=(0, -14))
    made.add_casualties(30, 60, count=4)
    return made


def findings(formation):
    return {each.code for each in formation.check().findings}


EDITS = {
    "goal": lambda f, scene: f.orders[0].set(to=(9, -9, 0)),
    "layout": lambda f, scene: f.cues[0].set(layout="ring", color=(0, 1, 0)),
    "fewer": lambda f, scene: f.cues[0].set(count=9),
    "more": lambda f, scene: f.cues[0].set(count=20),
    "no casualties": lambda f, scene: f.casualties[0].remove(),
    "other casualties": lambda f, scene: f.casualties[0].set(seed=5, start=50),
    "moved": lambda f, scene: setattr(f.id_data, "location", (3, 2, 0)),
    "size": lambda f, scene: f.set(unit_scale=0.8, facing="formation"),
    "timing": lambda f, scene: f.scale_timing(1.3),
}


@pytest.mark.parametrize("edit", EDITS)
@first_case
def test_frozen_frames_stay_and_units_go_on_from_them(scene, tmp_path, edit):
    formation, frames = army(), np.arange(1, 400)
    live = formation.sample(frames)
    formation.freeze(70)
    before = formation.sample(frames)
    for name in ARRAYS:
        close(getattr(before, name) * 1.0, getattr(live, name), 2e-6)
    assert formation.frozen_until == 70 and not findings(formation)
    EDITS[edit](formation, scene)
    bpy.ops.wm.open_mainfile(filepath=save(tmp_path))
    after = (formation := bpy.data.objects["Army"].muster).sample(frames)
    for name in ARRAYS:
        assert np.array_equal(getattr(after, name)[:70, :16], getattr(before, name)[:70])
    assert not after.visible[:70, 16:].any()
    whole, lies = after.scales.min(2) > 0.75, after.fallen[69]
    assert (rules.speeds(after.positions, 24) * whole[1:] * whole[:-1]).max() < 6
    assert (rules.accelerations(after.positions[66:73, :16], 24)).max() / 24 < 0.6
    assert rules.turn_rates(after.rotations[66:, :16], 24).max() < 8.1
    assert rules.least_gap(after.positions, whole, 0.5)[0] > 0.999
    assert lies.any() and np.ptp(after.positions[69:, lies], axis=0).max() < 1e-5
    assert after.fallen[69:, lies].all() and after.visible[69:, lies].all()
    assert "frozen_differs" in findings(formation)
    assert_live(formation, 40, 71)
    formation.unfreeze()
    assert formation.frozen_until is None and "frozen_differs" not in findings(formation)


@pytest.mark.parametrize("priority", [-1, 0, 1])
def test_others_give_way_to_the_frozen_stretch(priority):
    guard = new("Guard", count=9, spacing=1.6).set(keep_apart="on", priority=priority)
    crowd = new("Crowd", count=9, spacing=1.6)
    crowd.id_data.location = (9, 9, 0)
    march = crowd.add_order("move", to=(9, -9))
    guard.freeze(400)
    guard.id_data.location.x = -30
    crowd.id_data.location, march.to = (0, 9, 0), (0, -9, 0)
    places = np.hstack([each.sample(range(1, 300)).positions for each in (guard, crowd)])
    assert not np.ptp(places[:, :9], axis=0).any() and abs(places[0, :9, 0].mean()) < 1e-6
    assert 0.999 < rules.least_gap(places, needs=0.5)[0] < 1.5 and places[-1, 9:, 1].max() < -6


def test_a_shot_is_frozen_in_parts_and_a_walk_goes_on_in_step():
    walker = rigged_walker()
    formation = army(unit=walker.rig).set(walk_action=walker.walk)
    formation.freeze(40)
    formation.orders[0].speed = 1.2
    formation.freeze(formation.casualties[0].ends)
    before = formation.sample(range(1, 91))
    formation.orders[0].speed = 2.5
    after = formation.sample(range(1, 120))
    assert np.array_equal(after.phases[:90], before.phases)
    assert np.abs(np.diff(after.phases, axis=0)).max() < 0.25
    units = formation.bake(1, 100)
    bpy.context.scene.frame_set(60)
    close([unit.matrix_world.translation for unit in units], before.positions[59], 1e-5)


@pytest.mark.parametrize("busy", [False, True])
def test_it_takes_no_more_room_than_a_cache(tmp_path, busy):
    formation = new(count=400)
    formation.add_cue("sphere", 5, 80, color=(1, 0, 0) if busy else (1, 1, 1))
    for kind in ("noise", "random", "rainbow")[: 3 * busy]:
        formation.add_behavior(kind)

    def size():
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "a.blend")), compress=False)
        return os.path.getsize(path)

    plain = size()
    formation.freeze(100)
    frozen = size()
    formation.unfreeze(), formation.bake(1, 100, mode="cache")
    assert 0 < frozen - plain < size() - plain


def test_bad_frames_are_refused():
    for until in (-5, "a", None, float("nan")):
        with pytest.raises(ValueError, match="until"):
            new().freeze(until)


@pytest.mark.parametrize("until", [45, 60, 120])
@pytest.mark.parametrize("shift", [7, 100])
@first_case
def test_casualties_that_are_moved_past_frozen_frames_keep_their_number(until, shift):
    formation = army()
    formation.freeze(until)
    formation.shift_timing(shift)
    assert formation.sample([400]).fallen.sum() == len(formation.casualties[0].units) == 4


def test_one_who_joins_later_does_not_leap_to_her_place():
    formation = new("Band", count=9, spacing=3)
    formation.freeze(20), formation.add_units("Cy")
    ways = formation.sample(np.arange(1, 200))
    assert rules.speeds(ways.positions, 24).max() < 3 and not ways.visible[:20, 9].any()
    formation.set_limits("outdoor_drones")
    with pytest.raises(ValueError, match="Unfreeze"):
        formation.add_units("Di")


def test_make_safe_leaves_what_is_wrong_in_frozen_frames():
    formation = new("Band", count=9)
    ring = formation.add_cue("ring", 1, 10, radius=9)
    formation.freeze(30)
    report = formation.make_safe(max_speed_xy=2)
    assert ring.duration == 10 and all("frozen" in each.message for each in report.errors)
    assert report.errors
