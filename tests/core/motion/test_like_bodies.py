"""Headings, speeds and spacings that bodies could have, with Keep Apart on and off."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import (
    behavior,
    block,
    cue,
    curve,
    doorway,
    keyed,
    moving,
    pillar,
    placed,
    positions,
    route,
    sample,
    show,
    steering,
)
from measures import close, spacing
from motion_rules import Post, Wall
from sweeps import seeds

from muster.core.base.signals import Signal
from muster.core.schema.registry import LAYOUTS

BOTH = pytest.mark.parametrize("keep_apart", ["on", "off"])


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def direction(dice):
    angle = dice.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle), 0])


def played(formation, seconds):
    return sample(formation, np.arange(seconds * formation.snapshot.fps))


def top_speed(result, fps=24):
    return (rules.speeds(result.positions, fps) * result.visible[1:] * result.visible[:-1]).max()


@BOTH
def test_steered_units_keep_their_heading_when_they_halt(dice, keep_apart):
    way, speed, fps = direction(dice), dice.uniform(1, 3.5), dice.choice((24, 30, 60))
    march = route("waypoints", points=np.array([0 * way, 10 * way]), speed=speed, start=0)
    settings = {"steering": steering(), "facing": "travel", "keep_apart": keep_apart}
    formation = show(cue("grid", count=dice.randint(4, 30)), route=march, fps=fps, **settings)
    assert rules.angles_from(played(formation, 10 / speed + 4).rotations, way).max() < 5


def test_a_unit_does_not_turn_for_a_tremble(dice):
    tremble = behavior(
        "noise", amplitude=0.05, frequency=dice.uniform(0.5, 3), seed=dice.randrange(99)
    )
    formation = show(cue("grid", count=9), behaviors=(tremble,), facing="travel", pitch=False)
    assert rules.turn_rates(played(formation, 12).rotations[96:], 24).mean() < 0.1


def test_a_formation_does_not_turn_for_its_leaders_tremble(dice):
    way = direction(dice)

    def leader(frame):
        return placed(way * min(frame / 12, 8) + 0.04 * np.sin(frame * np.array([0.9, 1.3, 0])))

    follows = route("leader", leader=Signal(leader, lambda _: way))
    result = played(show(cue("grid"), route=follows), 10)
    assert rules.angles_from(result.rotations, way).max() < 30 and top_speed(result) < 7


def test_a_leader_that_comes_back_turns_the_group_as_waypoints_do(dice):
    way, aside, count = direction(dice), dice.uniform(0, 1.5), dice.randint(9, 49)
    points = np.array([0 * way, 10 * way, aside * np.cross(way, (0, 0, 1))])
    routes = (
        route("leader", leader=moving(*zip((0, 120, 240), points, strict=True))),
        route("waypoints", points=points, timing="frames", frames=[0, 120, 240]),
    )
    led, sent = (played(show(cue("grid", count=count), route=each), 11) for each in routes)
    assert top_speed(led) < 1.2 * top_speed(sent)
    assert rules.turn_rates(led.rotations, 24).max() < 8


def test_a_ring_travels_with_the_target_that_it_surrounds(dice):
    first, second = direction(dice), direction(dice)
    target = moving((0, 0 * first), (120, 8 * first), (240, 8 * (first + second)))
    chase = route("target", target=target, distance=0, speed=dice.uniform(2, 6), start=0)
    result = played(show(cue("ring", count=16, radius=dice.uniform(2, 6)), route=chase), 11)
    close(result.positions[200].mean(0), target(200)[:3, 3], 0.1)
    assert top_speed(result) < 2.6 * 1.6


@pytest.mark.parametrize("turn", ["rigid", "snake"])
def test_a_line_halts_at_a_waypoint_as_it_came_and_then_turns(dice, turn):
    first, second = direction(dice), direction(dice)
    points = np.cumsum([0 * first, 12 * first, 12 * second], axis=0)
    march = route("waypoints", points=points, waits=[0, 48], start=0, turn=turn)
    result = played(show(cue("line", count=dice.randint(3, 9)), route=march, keep_apart="off"), 15)
    assert rules.angles_from(result.rotations[:192], first).max() < 0.1
    assert rules.angles_from(result.rotations[-1], second).max() < 0.1


@BOTH
@pytest.mark.parametrize("turn", ["rigid", "snake"])
def test_a_wheel_long_after_a_gate_is_as_with_no_gate(dice, turn, keep_apart):
    corner = -20 - dice.uniform(31, 36)
    points = np.array([(0, 0, 0), (0, corner, 0), (dice.choice((-25, 25)), corner, 0)])
    march = route(
        "waypoints", points=points, start=0, turn=turn, speed=3, rounding=dice.choice((0, 5))
    )
    column = cue("column", count=dice.randint(20, 40), files=4)
    gated, free = (
        show(column, route=march, obstacles=walls, keep_apart=keep_apart)
        for walls in (doorway(dice.uniform(2.2, 3.4), -20), ())
    )
    late = gated.plan.course.arrival - free.plan.course.arrival
    frames = free.plan.course.waypoint_frame(1) + np.arange(-30, 200, 10)
    assert late < 72
    ways = (sample(gated, frames + late).positions, sample(free, frames).positions)
    close(*ways, 0.02 if keep_apart == "off" or turn == "rigid" else 0.6)


@BOTH
def test_one_unit_goes_round_a_lone_pillar(dice, keep_apart):
    post, way = Post(0, dice.uniform(-0.3, 0.3), dice.uniform(1, 6)), direction(dice)
    march = route("waypoints", points=np.array([-way, way]) * (7 + post.radius), start=0)
    walls = [pillar(post.radius, post[:2])]
    result = played(
        show(cue("grid", count=1), route=march, obstacles=walls, keep_apart=keep_apart), 25
    )
    assert rules.least_room(result.positions, [post]) > 0.22
    assert top_speed(result) < 6 or keep_apart == "off"
    close(result.positions[-1, 0], way * (7 + post.radius), 1e-4)


def test_a_route_goes_round_what_has_moved_into_its_way(dice):
    wall = Wall((-dice.uniform(3, 6), -16), (dice.uniform(3, 6), -15))
    place, shape = moving((0, (30, 0)), (dice.uniform(20, 90), (0, 0))), block(*wall)
    cart = Signal(lambda frame: shape.transformed(place(frame)), place.describe, place.settles)
    march = route("destination", goal=(0, -30, 0), start=0)
    formation = show(cue("grid", count=9), route=march, obstacles=[cart], keep_apart="off")
    result = played(formation, 25)
    assert rules.least_room(result.positions, [wall]) > 0.24 and top_speed(result) < 6


@BOTH
def test_boids_stay_upright_and_within_their_top_speed(dice, keep_apart):
    top, flock = dice.uniform(1, 3), behavior("boids", seed=dice.randrange(99))
    settings = {"steering": steering(max_speed=top), "facing": "travel", "keep_apart": keep_apart}
    result = played(show(cue("sphere", count=60), behaviors=(flock,), **settings), 9)
    assert rules.is_upright(result.rotations[24:]) and top_speed(result) < 1.02 * top
    assert rules.turn_rates(result.rotations, 24).max() < 8.05


def test_a_conveyor_keeps_to_its_circle_and_to_straight_sides(dice):
    shift, count = behavior("phase_shift", speed=dice.uniform(0.3, 4)), dice.randint(3, 9)
    result = played(show(cue("ring", count=count, radius=10), behaviors=(shift,)), 3)
    close(np.linalg.norm(result.positions, axis=2), 10)
    result = played(show(cue("box", count=24, width=8, depth=8), behaviors=(shift,)), 3)
    close(np.abs(result.positions).max(2), 4, 1e-3)


def test_nobody_is_seen_to_fly_back_on_an_open_conveyor(dice):
    speed, count = dice.uniform(0.5, 4), dice.randint(4, 12)
    line = cue("path", source=curve([(0, 0), (9, 2), (18, 0)]), count=count)
    result = played(show(line, behaviors=(behavior("phase_shift", speed=speed),)), 4)
    assert top_speed(result) < 1.1 * speed * 18.5 / (count - 1)


def test_a_cue_that_turns_is_matched_to_where_its_slots_then_are(dice):
    turning = behavior("rotate", speed=dice.uniform(0.3, 0.8))
    start, count = dice.uniform(30, 200), dice.randint(16, 64)
    cues = (
        cue("grid", count=count),
        cue("phyllotaxis", start, 48, behaviors=[turning]),
        cue("grid", start + dice.uniform(60, 200), 48),
    )
    assert rules.least_gap(played(show(*cues), 19).positions)[0] > 0.5


@pytest.mark.parametrize(
    "name", [n for n, k in LAYOUTS.items() if "spacing" in k.params and not k.needs_source]
)
def test_no_two_slots_are_nearer_than_the_spacing(dice, name):
    filled = {"filled": dice.random() < 0.5} if "filled" in LAYOUTS[name].params else {}
    gap = dice.choice((4.25, keyed((0, 4.25), (9, 5))))
    layout = cue(name, count=dice.randint(2, 150), spacing=gap, **filled)
    assert spacing(positions(show(layout), 0)) > 4.249


def test_a_chase_that_has_caught_up_beside_a_rock_stays_there(dice):
    place = (dice.uniform(0.9, 1.6), dice.uniform(-1, 1))
    chase = route("target", target=moving((0, (6, 0)), (24, place)), distance=0, speed=9, start=0)
    formation = show(
        cue("grid", count=4), route=chase, at=(5, 0), obstacles=[block((-1, -1), (1, 1))]
    )
    assert np.linalg.norm(positions(formation, 200).mean(0)[:2] - place) < 0.7
