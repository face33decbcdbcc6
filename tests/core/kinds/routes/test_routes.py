"""Waypoints, destinations, targets, leaders and triggers."""

import numpy as np
import pytest
from building import (
    block,
    cue,
    doorway,
    keyed,
    moving,
    pillar,
    placed,
    positions,
    route,
    sample,
    show,
)
from measures import close, forwards, largest_step

from muster.core.base.cache import SOLUTIONS, TALLY
from muster.core.base.errors import MusterError

ONE = cue("line", count=1)
SQUARE = [(0, 0), (10, 0), (10, 10), (0, 10)]


def track(kind, frames, /, *, formation=None, **values):
    return sample(show(ONE, route=route(kind, **values), **(formation or {})), frames).positions[
        :, 0
    ]


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def test_waypoints_on_frames_or_at_constant_speed():
    points = [(0, 0), (1, 1), (4, 4)]
    close(track("waypoints", 10, points=points, timing="frames", frames=[0, 10, 20]), (1, 1, 0))
    close(
        track("waypoints", [10, 20], points=points, start=0, speed=np.sqrt(32) * 24 / 20),
        [(2, 2, 0), (4, 4, 0)],
    )


def test_waits_loops_and_ping_pong():
    common = {"points": SQUARE, "start": 0, "speed": 24}
    close(
        track("waypoints", [10, 14, 20, 99], waits=[0, 5], **common)[:, :2],
        [(10, 0), (10, 0), (10, 5), (0, 10)],
    )
    close(
        track("waypoints", [35, 45, 4005], repeat="loop", **common)[:, :2], [(0, 5), (5, 0), (5, 0)]
    )
    close(
        track("waypoints", [35, 55, 65], repeat="ping_pong", **common)[:, :2],
        [(5, 10), (5, 0), (5, 0)],
    )
    timed = {"points": SQUARE, "timing": "frames", "frames": [0, 10, 30, 40], "waits": [0, 10]}
    close(
        track("waypoints", [15, 25, 45, 55, 65], repeat="ping_pong", **timed)[:, :2],
        [(10, 0), (10, 5), (5, 10), (10, 5), (10, 0)],
    )
    close(track("waypoints", [45, 55], repeat="loop", **timed)[:, :2], [(0, 5), (5, 0)])


def test_rounded_corners_are_arcs_taken_at_even_speed():
    points = track(
        "waypoints", np.arange(0, 18.5, 0.25), points=SQUARE[:3], start=0, speed=24, rounding=3
    )
    on_arc = (points[:, 0] > 7) & (points[:, 1] < 3)
    close(np.linalg.norm(points[on_arc] - (7, 3, 0), axis=1), 3, 1e-3)
    close(np.linalg.norm(np.diff(points, axis=0), axis=1), 0.25, 1e-3)


def test_a_keyed_speed_is_integrated_and_easing_starts_gently():
    line = {"points": [(0, 0), (100, 0)], "start": 0}
    close(track("waypoints", [24, 48], speed=keyed((0, 0), (24, 10)), **line)[:, 0], [5, 15])
    close(track("waypoints", [25, 50], speed=24, easing="smooth", **line)[:, 0], [15.625, 50])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({}, "no waypoints"),
        ({"points": SQUARE, "timing": "frames", "frames": [1, 2]}, "4 points, but 2 frames"),
        ({"points": SQUARE, "timing": "frames", "frames": [1, 5, 5, 9]}, "waypoint 2 is not after"),
    ],
)
def test_wrong_waypoints_say_why(values, words):
    with pytest.raises(MusterError, match=words):
        track("waypoints", 0, **values)


def test_the_way_round_a_disc_is_nearly_the_shortest():
    formation = {"obstacles": [pillar(2)], "at": (-10, 0), "unit_radius": 0.25}
    points = track(
        "destination", np.arange(0, 300, 0.25), goal=(10, 0, 0), start=0, formation=formation
    )
    close(points[[0, -1]], [(-10, 0, 0), (10, 0, 0)])
    assert np.linalg.norm(points, axis=1).min() >= 2.25
    assert 20.508 <= length(points) < 20.508 * 1.01


def test_a_gap_that_fits_is_preferred_to_a_nearer_one_that_does_not():
    walls = [
        block((-60, -0.2), (-1, 0.2)),
        block((1, -0.2), (10, 0.2)),
        block((22, -0.2), (60, 0.2)),
    ]
    for count, through in ((1, 0), (8, 16)):
        formation = show(
            cue("line", count=count),
            obstacles=walls,
            at=(0, 15),
            route=route("destination", goal=(0, -15, 0), speed=8),
        )
        middles = sample(formation, np.arange(200)).positions.mean(1)
        close(middles[np.abs(middles[:, 1]).argmin(), 0], through, 2.5)


def test_walkers_pass_under_an_arch_and_round_a_thin_wall():
    def detour(obstacle, **values):
        formation = {"obstacles": [obstacle], "at": (0, 5), **values}
        return (
            length(track("destination", np.arange(250), goal=(0, -5, 0), formation=formation)) - 10
        )

    close(detour(block((-5, -1, 2.2), (5, 1, 3))), 0)
    assert detour(block((-5, -1, 2.2), (5, 1, 3)), unit_height=2.5) > 4
    assert detour(block((-5, 0, 0), (5, 0, 3))) > 4
    assert 0.3 < detour(block((-9, -1, -9), (9, 1, 1)), movement="fly") < 2


@pytest.mark.parametrize(("gap", "goal"), [(0.4, (0, 0, 0)), (0, (0, 0, 0)), (3, (5, 5, 0))])
def test_an_unreachable_goal_says_so(gap, goal):
    yard = [
        *doorway(gap, y=5, length=6),
        block((-6, -6), (-5, 5)),
        block((5, -6), (6, 6)),
        block((-6, -6), (6, -5)),
        block((4, 4), (6, 6)),
    ]
    with pytest.raises(MusterError, match="unreachable"):
        track("destination", 0, goal=goal, formation={"obstacles": yard, "at": (0, 15)})


def test_the_way_is_planned_again_only_when_it_must_be():
    def searches(goal, radius=2):
        before = TALLY["path"]
        end = track(
            "destination", 900, goal=goal, formation={"obstacles": [pillar(radius)], "at": (-10, 0)}
        )
        close(end, goal)
        return TALLY["path"] - before

    SOLUTIONS.clear()
    assert [
        searches((10, 0, 0)),
        searches((10.1, 0.2, 0)),
        searches((12, 0, 0)),
        searches((12, 0, 0), 3),
    ] == [1, 0, 1, 1]


def test_a_destination_starts_from_the_objects_own_facing_and_wheels():
    formation = show(cue("grid", count=9), route=route("destination", goal=(30, 0, 0), start=0))
    poses = sample(formation, np.arange(100))
    close(poses.positions[0], positions(show(cue("grid", count=9)), 0))
    close(forwards(poses.rotations[-1]), (1, 0, 0))
    assert largest_step(poses.positions) < 0.25


def test_a_target_is_chased_at_limited_speed_to_a_distance():
    prey = moving((0, (5, 0)), (48, (5, 20)))
    points = track("target", np.arange(251), target=prey, speed=4, distance=3, start=0)
    assert largest_step(points) <= 4 / 24 + 1e-9
    close(np.linalg.norm(points[-1] - (5, 20, 0)), 3)
    around = track(
        "target",
        np.arange(251),
        target=moving((0, (10, 0)), (48, (10, 1))),
        speed=4,
        formation={"obstacles": [pillar(2, (5, 0))]},
    )
    assert (
        np.linalg.norm(around - (5, 0, 0), axis=1).min() > 2.25
        and np.linalg.norm(around[-1] - (10, 1, 0)) < 2.1
    )


def test_a_column_follows_its_leaders_trail():
    leader = moving((0, (0, 0)), (10, (10, 0)), (20, (10, 10)))
    formation = show(
        cue("column", count=3, spacing=2, pivot="front"),
        route=route("leader", leader=leader, distance=1, turn="snake", easing="linear"),
    )
    close(positions(formation, 14)[:, :2], [(10, 3), (10, 1), (9, 0)])
    close(track("leader", 5, leader=placed((1, 2, 3)), distance=2), (1, 4, 3))


@pytest.mark.parametrize(
    ("trigger", "frame"),
    [
        ({"trigger": "marker", "marker": "Go"}, 33),
        ({"trigger": "marker", "marker": "Gone"}, np.inf),
        ({"trigger": "waypoint", "waypoint": 2}, 25),
        ({"trigger": "waypoint", "waypoint": 9}, np.inf),
        ({"trigger": "arrival"}, 35),
        (
            {"trigger": "proximity", "trigger_object": placed((8, 0, 0)), "trigger_distance": 0.25},
            7.75,
        ),
        ({"trigger": "proximity", "trigger_object": placed((80, 0, 0))}, np.inf),
    ],
)
def test_triggers_resolve_to_a_frame(trigger, frame):
    way = route("waypoints", points=SQUARE, start=0, speed=24, waits=[0, 5])
    formation = show(
        ONE,
        cue("line", offset=(0, 0, 1), easing="linear", **trigger),
        route=way,
        markers={"Go": 33},
    )
    frames = np.arange(60.0)
    close(sample(formation, frames).positions[:, 0, 2], np.clip((frames - frame) / 10, 0, 1))
