"""Timing moves as a whole, and a speed sets a duration."""

import random

import bpy
import numpy as np
import pytest
from measures import close
from scenes import curve, curves_of, go, key, muster, new, select
from sweeps import seeds


def shot(dice):
    formation = new("A", count=12)
    for at, layout in enumerate(("ring", "wedge", "line")):
        cue = formation.add_cue(
            layout, 20 + 60 * at, dice.uniform(10, 40), stagger=dice.uniform(0, 6)
        )
        cue.key(25 + 60 * at, scale=1, color=(1, 0, 0)).key(55 + 60 * at, scale=2, color=(0, 1, 0))
    formation.add_behavior(
        "transform", offset=(0, 0, 2), start=90, end=170, fade_in=dice.uniform(1, 20)
    )
    corners, way = [(0, 0), (0, -9), (9, -9)], dice.randrange(4)
    if way == 0:
        formation.set_route("path", curve=curve(corners), start=80, end=200)
    elif way == 1:
        formation.set_route("waypoints", points=corners, speed=4, waits=(0, 11, 0), start=80)
    elif way == 2:
        formation.set_route("waypoints", points=corners, frames=(80, 120, 190))
    else:
        key(
            formation.id_data,
            "location",
            (80, (0, 0, 0)),
            (120, (3, 0, 0)),
            (150, (9, 5, 0)),
            linear=False,
        )
    return formation


def same(a, b):
    close(a.positions, b.positions, 5e-3)
    close(a.colors, b.colors, 2e-3)


@pytest.mark.parametrize("seed", seeds(8))
def test_shifted_and_scaled_timing_plays_the_same_poses(seed):
    dice, frames = random.Random(seed), np.arange(1.0, 220, 7)
    formation, shift, factor = shot(dice), dice.uniform(-50, 50), dice.uniform(0.3, 3)
    before = formation.sample(frames)
    formation.shift_timing(30, after=75)
    same(formation.sample(frames + 30 * (frames > 75)), before)
    formation.shift_timing(-30, after=75)
    formation.shift_timing(shift)
    same(formation.sample(frames + shift), before)
    formation.scale_timing(factor)
    same(formation.sample(1 + shift + (frames - 1) * factor), before)


def test_a_shift_that_would_merge_keys_changes_nothing():
    formation = new("A")
    cue, wave = formation.add_cue("ring", 50), formation.add_behavior("wave")
    wave.key(10, weight=0).key(40, weight=1)
    for verb, arguments in ((formation.shift_timing, (-30, 20)), (formation.scale_timing, (0,))):
        with pytest.raises(ValueError, match=r"past another|factor must be"):
            verb(*arguments)
    assert cue.start == 50 and curves_of(formation.id_data)[0].range()[:] == (10, 40)


def test_a_duplicate_has_its_own_keys_and_behaviors():
    formation = new("A", count=9)
    ring = formation.add_cue("ring", 10, 20, name="Halo", count=7)
    ring.key(30, scale=1).key(40, scale=3).add_behavior("transform", offset=(0, 0, 1))
    ring.id_data.driver_add(ring.data_path("jitter")).driver.expression = "0.1"
    formation.add_cue("line", 60, 10, count=9)
    copy = ring.duplicate()
    assert (copy.name, copy.count, copy.start) == ("Halo", 7, 94) and copy != ring
    ring_places, copy_places = (formation.sample([at]) for at in (35, 119))
    close(
        *(np.sort(each.positions[each.visible], axis=0) for each in (ring_places, copy_places)),
        1e-4,
    )
    copy.remove()
    close(formation.sample([35]).positions, ring_places.positions)


def test_the_arrows_reorder_the_show_and_not_the_list():
    formation = new("A", count=9)
    ring, line = formation.add_cue("ring", 10, 20), formation.add_cue("line", 50, 40)
    ring.key(30, color=(1, 0, 0))
    select(formation.id_data)
    bpy.ops.muster.move_item(target="cue", by=-1)
    assert (line.start, ring.start, ring.index) == (10, 70, 1)
    assert curves_of(formation.id_data)[0].range()[0] == 90
    bpy.ops.muster.move_item(target="cue", by=-1)
    assert [cue.layout for cue in formation.cues] == ["line", "grid", "ring"]
    assert formation.count == 9 and formation.cues[1].start == 10


@pytest.mark.parametrize("seed", seeds(6))
def test_a_speed_is_the_peak_of_the_fastest_unit(scene, seed):
    dice = random.Random(seed)
    scene.render.fps, speed = dice.choice((24, 30, 60)), dice.uniform(0.5, 4)
    formation = new("A", "column", count=dice.randint(5, 40))
    formation.id_data.scale = [dice.choice((1, 2))] * 3
    shape = {
        "easing": dice.choice(("smooth", "linear", "smoother")),
        "stagger": dice.choice((0, 20)),
    }
    cue = formation.add_cue("line", 5, speed=speed, lift=dice.choice((0, 2)), **shape)
    for cue.spacing in (1, 2.5):
        moves = np.diff(formation.sample(np.arange(4, cue.duration + 7, 0.5)).positions, axis=0)
        assert np.linalg.norm(moves, axis=2).max() * 2 * scene.render.fps == pytest.approx(
            speed, rel=0.02
        )
    cue.duration = 30
    assert (cue.speed, cue.duration) == (0, 30)


def test_the_sidebar_adds_cues_within_the_scene_and_at_a_walk(scene):
    formation, scene.frame_end = new("A", "column", count=30), 20
    select(formation.id_data)
    bpy.ops.muster.add_cue(kind="ring")
    formation.set(movement="walk")
    bpy.ops.muster.add_cue(kind="line")
    ring, line = formation.cues[1:]
    assert scene.frame_end >= line.start + line.duration and not ring.speed
    assert formation.check(line.start).max_speed_xy == pytest.approx(2, rel=0.02)
    go(ring.start - 5)
    bpy.ops.muster.add_cue(kind="wedge", at_playhead=True)
    wedge = formation.cues[-1]
    assert wedge.start == scene.frame_current and wedge.start + wedge.duration < ring.start
    assert [each.code for each in formation.check().findings if each.code.startswith("cue")] == []


def test_jumping_from_cue_to_cue(scene):
    formation = new("A")
    formation.add_cue("ring", 100, 20), formation.add_cue("line", 10, 20)
    select(formation.id_data)
    for by, frame, layout in ((1, 30, "line"), (1, 120, "ring"), (-1, 30, "line"), (-1, 1, "grid")):
        bpy.ops.muster.go_to_cue(by=by)
        assert (scene.frame_current, formation.cues[formation.active_cue].layout) == (frame, layout)


def test_beat_markers_follow_a_new_tempo(scene):
    markers = scene.muster.add_beat_markers(132, first=10, every=4)
    assert [each.frame for each in markers] == [round(10 + 24 * 60 / 132 * 4 * n) for n in range(6)]
    cue = new("A").add_cue("ring", marker="Beat 5")
    scene.muster.add_beat_markers(120, first=10, every=4)
    assert cue.start_frame == 58 and len(scene.timeline_markers) == 6


def test_keyed_channels_have_their_items_name():
    formation = new("A")
    wave = formation.add_behavior("wave")
    item = formation.behavior_list[0]
    assert item.name == item.wave.name == "Wave"
    wave.set(kind="noise")
    assert item.name == item.noise.name == wave.name == "Noise"
    item.label = "Breeze"
    item.kind = "flow"
    assert item.name == item.flow.name == "Breeze"
    assert muster("host.edits.dump").Dump(formation.id_data, True).cue(0)["name"] == ""


@pytest.mark.parametrize("nudged", [0, 1])
def test_a_speed_counts_nudges(nudged):
    formation = new("A", count=16).set(keep_apart="off")
    cue = formation.add_cue("ring", 5, speed=2)
    formation.cues[nudged].nudge([0], (0, 0, 12))
    moves = np.diff(formation.sample(np.arange(cue.duration + 7)).positions, axis=0)
    close(np.linalg.norm(moves, axis=2).max() * 24, 2, 0.02)


def test_a_shift_that_would_turn_a_range_or_the_cues_round_is_refused():
    formation = new("A")
    wave, late = formation.add_behavior("wave", start=30, end=90), formation.add_cue("ring", 80)
    with pytest.raises(ValueError, match="before it starts"):
        formation.shift_timing(-70, after=60)
    formation.add_cue("line", 50, 5)
    with pytest.raises(ValueError, match="past another"):
        formation.shift_timing(-35, after=60)
    assert (wave.end, late.start) == (90, 80)


def test_moving_a_cue_with_a_speed_there_and_back_restores_the_timing():
    formation = new("A", count=16)
    ring, line = formation.add_cue("ring", 20, speed=0.5), formation.add_cue("line", 300)
    select(formation.id_data)
    for by in (-1, 1):
        bpy.ops.muster.move_item(target="cue", by=by)
    close((ring.start, line.start), (20, 300), 0.01)


def test_beat_markers_of_an_earlier_tempo_take_the_new_one(scene):
    scene.muster.add_beat_markers(120, first=1)
    scene.muster.add_beat_markers(60, first=3, every=4)
    assert [scene.timeline_markers[f"Beat {at + 1}"].frame for at in range(4)] == [1, 3, 27, 51]
