"""Bodies start, slow for bends and brake by themselves."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import (
    block,
    cue,
    curve,
    doorway,
    findings,
    keyed,
    moving,
    order,
    points3,
    route,
    sample,
    show,
    steering,
)
from measures import close
from sweeps import seeds

from muster.core.model.limits import LIMIT_SETS, Limits


def played(player, fps=24, seconds=None):
    end = seconds * fps if seconds else player.plan.course.rests_from + 3 * fps
    return sample(player, np.arange(-3, end)).positions


def squad(way, count=9, layout="grid", **more):
    return show(cue(layout, count=count, spacing=1.3), route=way, **{"keep_apart": "on"} | more)


def along(*points, **more):
    return route("waypoints", points=points3(points), start=0, **more)


def cases(dice, fps, speed):
    x, y = dice.uniform(6, 14), dice.uniform(15, 25)
    bend, turn = ((0, 0), (0, -y), (x, -y + dice.uniform(-8, 8))), dice.choice(("rigid", "snake"))
    goal = route("destination", goal=(x, -2 * y, 0), start=0, speed=speed)
    runner = moving((0, (x, -9)), (4 * fps, (x, -y)), (8 * fps, (-x, -y)))
    return {
        "gate": (goal, {"count": 30, "obstacles": doorway(dice.uniform(2.5, 4), -y)}),
        "box": (
            goal,
            {"count": 25, "obstacles": [block((x / 2 - 2.5, -y - 5), (x / 2 + 2.5, -y))]},
        ),
        "round corner": (along(*bend, speed=speed, rounding=5, turn=turn), {"layout": "wedge"}),
        "sharp corner": (along(*bend, speed=speed, turn=turn), {}),
        "wait": (along(*bend, speed=speed, waits=[0, 9]), {}),
        "loop": (along(*bend, speed=speed, repeat="loop"), {}),
        "ping pong": (along(*bend, speed=speed, repeat="ping_pong"), {}),
        "keyed": (
            along(*bend, speed=keyed((0, 0), (9, speed), (40, speed), (41, 0), (70, speed))),
            {},
        ),
        "chase": (route("target", target=runner, start=0, speed=speed), {}),
    }


@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("name", cases(random.Random(0), 24, 1))
def test_no_unit_has_more_than_its_acceleration_on_a_route_with_a_speed(seed, name):
    dice = random.Random(f"{seed} {name}")
    fps, speed, push = dice.choice((24, 30, 60)), dice.uniform(2, 7), dice.uniform(2, 6)
    way, more = cases(dice, fps, speed)[name]
    player = squad(way, fps=fps, unit_acceleration=push, **more)
    places = played(player, fps, 25 if name in ("loop", "ping pong") else None)
    assert rules.accelerations(places, fps).max() < 1.5 * push
    assert 0.6 * speed < rules.speeds(places, fps).max() < 2 * speed
    if name == "loop":
        assert rules.speeds(places[2 * fps :], fps).mean(1).min() > 0.1
    elif name == "wait":
        reached = player.plan.course.waypoint_frame(1)
        close(player.plan.course.anchor(reached + 4).position, way.params["points"][1], 1e-3)


def test_ranks_do_not_buckle_round_a_lone_box():
    way = route("destination", goal=(0, -40, 0), start=0, speed=1.4)
    places = played(squad(way, 25, obstacles=[block((-2.5, -22), (2.5, -17))]))
    assert rules.least_gap(places)[0] > 0.75 * 1.3


@pytest.mark.parametrize("kind", ["path", "waypoints"])
def test_frames_are_kept_and_check_warns_where_they_are_too_few(kind):
    points = points3([(0, 0), (0, -12), (0, -30), (20, -30)])

    def timed(last):
        own = {"curve": curve(points), "start": 0, "end": last}
        if kind == "waypoints":
            own = {
                "points": points,
                "timing": "frames",
                "frames": np.array([0, 0.25, 0.6, 1]) * last,
            }
        return squad(route(kind, **own))

    easy, hurried = timed(480), timed(70)
    close(
        [each.plan.course.anchor(at).position for each, at in ((easy, 480), (hurried, 70))],
        points[3],
    )
    speeds = rules.speeds(places := played(easy), 24).mean(1)
    assert speeds[24:-100].min() > 0.3 and rules.accelerations(places, 24).max() < 6
    assert kind == "path" or easy.plan.course.waypoint_frame(1) == pytest.approx(120)
    assert not findings(easy, 500)
    assert {(e.code, e.severity) for e in findings(hurried, 90)} == {("momentum", "warning")}


@pytest.mark.parametrize(
    ("settings", "cruises"),
    [
        ({}, True),
        ({"keep_apart": "auto"}, False),
        ({"movement": "fly"}, False),
        ({"movement": "fly", "own_acceleration": True}, True),
        ({"limits": Limits(**LIMIT_SETS["marching"])}, False),
    ],
)
def test_only_bodies_cruise_by_default(settings, cruises):
    arrival = squad(along((0, 0), (0, -20), speed=2), **settings).plan.course.arrival
    close(arrival / 24, 10.5 if cruises else 10)


@pytest.mark.parametrize("speed", [1.5, 6, 14])
def test_orders_and_morphs_with_a_speed_keep_the_rule(speed):
    orders = (order("move", to=(0, -90, 0), speed=speed), order("wheel", 70, speed=speed))
    cues = (cue("grid", count=9), cue("ring", trigger="order_end", order=1, speed=speed))
    places = played(show(*cues, orders=orders), seconds=22)
    assert rules.accelerations(places, 24).max() < 6 and not rules.speeds(places[-9:], 24).any()


@pytest.mark.parametrize("seed", seeds(3))
def test_steering_brakes_in_time_for_slots_that_halt_at_once(seed):
    dice = random.Random(seed)
    speed, movement = (3, 9, 25)[seed % 3] * dice.uniform(0.8, 1.2), dice.choice(("walk", "fly"))
    length = speed * speed / 2 + 20
    way, limits = (
        along((0, 0), (0, -length), speed=speed, easing="linear"),
        steering(max_speed=1.5 * speed),
    )
    player = squad(way, 4, steering=limits, facing="travel", movement=movement)
    played = sample(player, np.arange(player.plan.course.arrival + 24 * (3 + speed / 3)))
    assert (played.positions[-1, :, 1] - played.positions[:, :, 1]).max() < 0.1
    assert rules.angles_from(played.rotations.reshape(-1, 4), (0, -1)).max() < 5
    close(played.positions[-1].mean(0), (0, -length, 0), 1e-3)
