"""Long bodies are capsules along their headings, and some have a turn radius."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import (
    block,
    casualties,
    cue,
    curve,
    doorway,
    findings,
    moving,
    order,
    pillar,
    points3,
    route,
    sample,
    show,
    steering,
    together,
    walker,
)
from measures import close, ups
from scipy.spatial import cKDTree
from sweeps import first_case, long, seeds, share_of

from muster.core.base.errors import MusterError
from muster.core.geometry.arcs import Arcs
from muster.core.geometry.segments import least_gaps

CAR = {"unit_radius": 1, "unit_length": 4}


def to(x, y, speed):
    return route("destination", goal=(x, y, 0), start=0, speed=speed)


def whole(player, more=4):
    ends = max(player.plan.course.rests_from, player.plan.timeline.cues[-1].end)
    return sample(player, np.arange(ends + 24 * more))


def assert_clear(players, samples, obstacles=()):
    radii = [np.full(each.count, each.snapshot.settings.unit_radius) for each in players]
    judged = list(rules.broken_as_capsules(players, samples, radii, obstacles))
    assert judged and not [each for each in judged if each[1] > each[2]]


def test_the_least_gap_of_two_segments_is_that_of_a_dense_search():
    start, along, other = np.random.default_rng(0).normal(size=(3, 300, 3))
    along[:40], other[20:60], along[60:90] = 0, 0, -2 * other[60:90]
    shares = np.linspace(0, 1, 101)
    tried = (
        start[:, None, None]
        + along[:, None, None] * shares[:, None, None]
        - other[:, None, None] * shares[:, None]
    )
    least, found = (
        np.linalg.norm(tried, axis=3).min((1, 2)),
        np.linalg.norm(least_gaps(start, along, other), axis=1),
    )
    assert (found <= least + 1e-9).all() and (found > least - 0.03).all()


def test_arcs_lead_from_one_pose_to_another():
    starts, ends = np.random.default_rng(1).uniform(-6, 6, (2, 200, 3))
    arcs = Arcs.between(starts, ends, 2.0)
    which = np.flatnonzero(arcs.lengths < np.inf)
    reached = arcs.poses(which, arcs.lengths[which]) - ends[which // 4]
    close(np.c_[reached[:, :2], np.sin(reached[:, 2] / 2)], 0, 1e-5)
    assert len(which) > 600


@pytest.mark.parametrize("seed", seeds(1))
def test_cars_go_through_a_gate_in_one_file_and_never_touch(seed):
    dice = random.Random(seed)
    x, more = dice.uniform(-6, 6), {"steering": steering(max_speed=12)} if seed % 2 else {}
    cars = cue("grid", count=8, spacing=dice.uniform(5, 6.5))
    player = show(
        cars,
        route=to(dice.uniform(-9, 9), -90, 5),
        obstacles=doorway(4, -45, x, 300),
        **CAR,
        **more,
    )
    played = whole(player)
    assert_clear(
        [player],
        [played],
        [rules.Wall((a, -45.25), (b, -44.75)) for a, b in ((-40, x - 2), (x + 2, 40))],
    )
    assert rules.sideways(played.positions, played.rotations, 24).max() < 0.35
    assert np.abs(played.positions[..., 0] - x)[np.abs(played.positions[..., 1] + 45) < 1].max() < 1
    assert not findings(player, played.frames[-1])


@pytest.mark.parametrize("seed", seeds(2))
def test_two_convoys_cross_without_touching(seed):
    dice = random.Random(seed)
    angle, files = dice.uniform(1.2, np.pi), cue("column", count=4, spacing=9)
    way = 40 * np.array([np.sin(angle), -np.cos(angle)])
    routes = (points3([(0, 40), (0, -40)]), points3([-way, way]))
    players = together(
        *(
            show(
                files, route=route("waypoints", points=e, speed=4, start=0), keep_apart="on", **CAR
            )
            for e in routes
        )
    )
    samples = [sample(each, np.arange(600)) for each in players]
    assert_clear(players, samples)
    assert any(each.detours(250) is not None for each in players)
    assert max(rules.sideways(e.positions, e.rotations, 24).max() for e in samples) < 0.35


def test_check_finds_noses_in_tails_and_in_walls():
    queue = cue("custom", points=points3([(0, 0), (0, 3.5), (2.5, 0)]))
    (found,) = findings(show(queue, **CAR), 2)
    assert (found.code, sorted(found.units)) == ("overlap", [0, 1]) and "0.5 m" in found.message
    assert not findings(show(queue, unit_radius=1, unit_length=3.4), 2)
    parked = show(
        cue("grid", count=1), obstacles=[block((-5, -3), (5, -1.5))], keep_apart="off", **CAR
    )
    assert [each.code for each in findings(parked, 2)] == ["obstacle"]


def voyages(dice):
    x, y, speed = dice.uniform(-60, 60), dice.uniform(120, 200), dice.uniform(5, 10)
    zigzag = points3([(0, 0), (0, -y), (30, -y), (x, 0)])
    return {
        "island": {"route": to(x / 4, -2 * y, speed), "obstacles": [pillar(35, (0, -y))]},
        "goal behind": {"route": to(x, y, speed)},
        "waypoints": {"route": route("waypoints", points=zigzag, speed=speed, start=0)},
        "path": {"route": route("path", curve=curve(zigzag), start=0, end=1500)},
        "chase": {
            "route": route(
                "target",
                target=moving((0, (x, 0)), (300, (y, y))),
                speed=speed,
                start=0,
                distance=20,
            )
        },
        "moves": {
            "orders": (
                order("move", to=(y, 0, 0), speed=speed),
                order("move", to=(y, 9, 0), speed=speed),
            )
        },
        "drill": {
            "orders": (
                order("wheel", speed=speed),
                order("face", toward=(x, y, 0), speed=speed),
                order("about_face"),
            )
        },
    }


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("name", share_of(voyages(random.Random(0)), 2))
@first_case
def test_ships_never_slide_or_turn_tighter_than_their_turn_radius(seed, name):
    dice = random.Random(f"{seed} {name}")
    radius, ships = dice.uniform(12, 30), cue("grid", count=dice.choice((1, 2, 4)), spacing=20)
    player = show(ships, unit_radius=2, unit_length=12, turn_radius=radius, **voyages(dice)[name])
    played = whole(player, 1)
    places, turns = played.positions, rules.turn_rates(played.rotations, 24)
    assert rules.sideways(places, played.rotations, 24).max() < 0.1
    assert (turns * radius - 1.02 * rules.speeds(places, 24)).max() < 0.02 < turns.max()
    assert rules.accelerations(places, 24).max() < 6
    assert_clear([player], [played], [rules.Post(0, -1e9, 1)] if name != "island" else [])


def test_ships_that_stand_drive_to_their_new_slots_and_cannot_sidestep():
    cues = (cue("line", count=2, spacing=30), cue("line", 10, spacing=40, speed=5))
    played = whole(show(*cues, unit_radius=2, unit_length=12, turn_radius=10))
    assert rules.sideways(played.positions, played.rotations, 24).max() < 0.1
    close(np.sort(played.positions[-1, :, 0]), (-20, 20))
    assert rules.angles_from(played.rotations[-1], (0, -1)).max() < 1
    with pytest.raises(MusterError, match="cannot step sideways"):
        show(cues[0], turn_radius=10, orders=(order("move", to=(9, 0, 0), keep_facing=True),))


@pytest.mark.parametrize("seed", seeds(2))
def test_others_go_round_the_length_of_the_fallen(seed):
    dice = random.Random(seed)
    own = {"models": walker(), "facing": "travel"} if seed % 2 else {}
    lots = (casualties(dice.uniform(30, 60), 40, count=5, seed=seed),)
    march = order("move", to=(dice.uniform(-5, 5), -25, 0), speed=dice.uniform(1.2, 2.5))
    player = show(cue("grid", count=36, spacing=1.3), orders=(march,), casualties=lots, **own)
    played = whole(player)
    fallen, late = played.fallen[-1], played.frames > lots[0].settings.start + 45
    along = np.linspace(0, 1.8 - 0.25, 12)[:, None, None]
    bodies = (played.positions[-1, fallen] + ups(played.rotations[-1, fallen]) * along).reshape(
        -1, 3
    )
    gaps = np.linalg.norm((played.positions[late][:, ~fallen, None] - bodies)[..., :2], axis=3)
    assert 0.499 < gaps.min() < 0.7 and not findings(player, played.frames[-1])


@pytest.mark.parametrize("seed", seeds(3))
def test_characters_turn_before_they_set_off_and_do_not_slide(seed):
    dice = random.Random(seed)
    cues = [
        cue(
            dice.choice(("grid", "ring", "wedge")),
            60 + 200 * at,
            count=12,
            spacing=1.3,
            offset=(dice.uniform(-6, 6), dice.uniform(-6, 6), 0),
            speed=dice.uniform(1.5, 3),
        )
        for at in range(4)
    ]
    played = whole(show(*cues, models=walker(), facing="travel"))
    slides = rules.sideways(played.positions, played.rotations, 24)
    assert (slides * rules.in_long_moves(played.positions, 24)).max() < 0.35
    assert rules.turn_rates(played.rotations, 24).max() < 8.08


@pytest.mark.parametrize("seed", seeds(4))
def test_characters_that_double_back_in_a_morph_turn_in_time(seed):
    dice = random.Random(seed + 9)
    angle, speed = dice.uniform(-0.2, 0.2), dice.uniform(1.5, 2.2)
    back = 9 * np.array([np.sin(angle), np.cos(angle), 0])
    cues = cue("line", count=3, spacing=2), cue("line", 90, 70, spacing=2, offset=tuple(back))
    played = whole(show(*cues, route=to(0, -20, speed), models=walker(), facing="travel"))
    assert (np.diff(played.positions[..., 1], axis=0) > 0.04).any()
    slides = rules.sideways(played.positions, played.rotations, 24)
    assert (slides * rules.in_long_moves(played.positions, 24)).max() < 0.35


def test_check_warns_of_a_long_body_that_slides():
    cues = (cue("line", count=2, spacing=9), cue("line", 40, 60, spacing=30))
    sliding = show(*cues, route=to(0, -60, 1), turn_radius=40, **CAR)
    assert "sideways" in {
        each.code for each in findings(sliding, 120) if each.severity == "warning"
    }


def assert_driven(player, played, radius):
    places = played.positions
    assert rules.sideways(places, played.rotations, 24).max() < 0.35
    spins = rules.turn_rates(played.rotations, 24) * radius - 1.15 * rules.speeds(places, 24)
    assert spins.max() < 0.2
    assert rules.accelerations(places, 24).max() < 6
    assert_clear([player], [played])


_BEND = points3([(0, 0), (0, -30), (30, -30)])
_TARGET = moving((0, (0, -20, 0)), (150, (0, -45, 0)), (300, (30, -45, 0)))
_DRIVES = {
    "face": {"orders": (order("face", toward=(40, 0, 0), speed=6),)},
    "wait": {"route": route("waypoints", points=_BEND, speed=6, waits=[0, 24], start=0)},
    "follow": {"orders": (order("follow", target=_TARGET, speed=6, distance=12),)},
    "gate": {"route": to(0, -85, 8), "obstacles": doorway(4, -40, length=100)},
}


@pytest.mark.parametrize("name", share_of(list(_DRIVES), 2))
@first_case
def test_cars_in_close_ranks_keep_their_turn_radius(name):
    cars = cue("grid", count=6, columns=2, spacing=6)
    player = show(cars, turn_radius=6, **CAR, **_DRIVES[name])
    played = sample(player, np.arange(860))
    assert_driven(player, played, 6)
    if name == "follow":
        assert played.positions[..., 1].min() > -70


@pytest.mark.parametrize("seed", seeds(1))
def test_cars_that_stand_change_their_layout_by_driving_out_and_backing_up(seed):
    dice = random.Random(seed)
    first, second = dice.sample(("grid", "line", "column", "wedge", "ring"), 2)
    ahead = (0, dice.choice((0, 0, -90)), 0)
    cues = (cue(first, count=6, spacing=6.5), cue(second, 10, spacing=6.5, speed=6, offset=ahead))
    player = show(*cues, turn_radius=(radius := dice.uniform(4, 8)), **CAR)
    assert_driven(player, played := whole(player), radius)
    assert rules.angles_from(played.rotations[-1], (0, -1)).max() < 3


def test_a_hairpin_in_a_lane_that_is_too_narrow_for_it_is_an_error():
    walls = [block((x, -100), (x + 1, 100)) for x in (-6.5, 5.5)]
    hairpin = route("waypoints", points=points3([(0, 0), (0, -20), (0, 20)]), speed=6)
    with pytest.raises(MusterError, match="turn radius needs"):
        _ = show(cue("grid", count=1), route=hairpin, obstacles=walls, turn_radius=10, **CAR).plan


@pytest.mark.parametrize("speed", (4, 9))
def test_those_who_are_hit_at_speed_brake_as_bodies(speed):
    march, lots = order("move", to=(0, -90, 0), speed=speed), (casualties(90, 24, count=2),)
    played = whole(show(cue("line", count=5, spacing=3), orders=(march,), casualties=lots))
    assert played.fallen[-1].sum() == 2
    assert rules.accelerations(played.positions, 24).max() < 6


@long
@pytest.mark.parametrize("seed", seeds(2))
def test_a_deep_block_gets_through_a_field_of_the_fallen(seed):
    dice = random.Random(seed)
    count, radius, room = ((400, 0.25, 2.2), (200, 0.6, 1.35))[seed % 2]
    spacing = 2 * radius * room * dice.uniform(0.9, 1.15)
    block = cue("grid", count=round(count * dice.uniform(0.7, 1.4)), spacing=spacing)
    lots = (
        casualties(
            60, dice.uniform(40, 100), use_share=True, share=dice.uniform(0.15, 0.3), seed=seed
        ),
    )
    march = order("move", to=(dice.uniform(-3, 3), -16, 0), speed=dice.uniform(1.2, 2))
    played = whole(player := show(block, orders=(march,), casualties=lots, unit_radius=radius))
    for places, fallen in zip(played.positions, played.fallen, strict=True):
        assert cKDTree(places).query(places[~fallen], 2)[0][:, 1].min() > 1.996 * radius
    assert {each.severity for each in findings(player, played.frames[-1])} <= {"warning"}
