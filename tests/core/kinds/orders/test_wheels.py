"""A formation on the march turns as people do."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import block, cue, moving, order, peer, pillar, placed, sample, show, snapshot
from measures import close
from sweeps import seeds, share_of

from muster.core.base.signals import Constant, Signal
from muster.core.geometry import quaternions


def move(x, y, **more):
    return order("move", to=(x, y, 0), **more)


def marched(*orders, count=25, layout="grid", **more):
    player = show(cue(layout, count=count, spacing=1.2), orders=orders, **more)
    return player, sample(player, np.arange(-2, min(player.plan.course.rests_from, 2000) + 30))


@pytest.mark.parametrize("seed", seeds(4))
def test_a_turn_on_the_march_is_a_wheel_in_which_nobody_slides_or_goes_back(seed):
    dice = random.Random(seed)
    count, angle = dice.choice((4, 12, 25, 49)), dice.choice((-1, 1)) * dice.uniform(0.4, 1.9)
    goal = dice.uniform(35, 60) * np.array([np.sin(angle), -np.cos(angle)])
    _, played = marched(move(*goal, speed=dice.uniform(1, 4)), count=count)
    places = played.positions
    assert rules.sideways(places, played.rotations, 24).max() < 0.2
    ahead = rules.forwards(played.rotations[1:].reshape(-1, 4)).reshape(-1, count, 3)
    assert (np.diff(places, axis=0) * ahead).sum(2).min() > -1e-9
    assert rules.angles_from(played.rotations[-1], goal).max() < 0.01
    turn = quaternions.about(2, angle)
    close(places[-1], quaternions.rotate(turn, places[0]) + np.r_[goal, 0], 1e-4)


def test_the_ranks_of_a_deep_block_turn_where_the_first_one_did():
    _, played = marched(move(60, -10), count=24, layout="column")
    front, rear = (
        played.positions[:, end(played.positions[0, :, 1] + 1e-3 * played.positions[0, :, 0])]
        for end in (np.argmin, np.argmax)
    )
    on_the_way = rear[rear[:, 1] < front[0, 1]]
    assert np.linalg.norm(on_the_way[:, None] - front, axis=2).min(1).max() < 1.3
    turned = rules.angles_from(played.rotations[len(played.frames) // 8], (0, -1))
    assert turned.min() < 1 and turned.max() > 30


@pytest.mark.parametrize("seed", seeds(3))
def test_moves_in_a_row_flow_through_their_points_and_a_wait_makes_a_halt(seed):
    dice = random.Random(seed)
    points = np.cumsum([(dice.uniform(-15, 15), -dice.uniform(15, 25)) for _ in range(3)], axis=0)
    moves = [move(*point, speed=dice.uniform(1.5, 4)) for point in points]
    player, played = marched(*moves, count=9)
    assert rules.speeds(played.positions, 24)[48:-80].mean(1).min() > 1
    assert rules.accelerations(played.positions, 24).max() < 6
    course = player.plan.course
    for at, point in enumerate(points):
        close(course.anchor(course.order_frames(at)[1]).position[:2], point, 0.35)
    assert course.order_frames(0)[1] == course.order_frames(1)[0]
    _, halting = marched(moves[0], order("wait", duration=2), moves[1], count=9)
    assert not rules.speeds(halting.positions, 24)[48:-80].mean(1).min()


def test_a_move_goes_round_a_door_that_has_shut():
    walls = [block((-14, -21), (-3, -20)), block((3, -21), (14, -20))]
    door = Signal(
        lambda frame: block((-3, -21, 9 - min(frame, 9)), (3, -20, 12 - min(frame, 9))),
        lambda _: "door",
        9,
    )
    _, played = marched(move(0, -40), count=9, obstacles=[*walls, door])
    assert rules.least_room(played.positions, [rules.Wall((-14, -21), (14, -20))]) > 0.25
    close(played.positions[-1].mean(0), (0, -40, 0), 1e-4)


@pytest.mark.parametrize("seed", seeds(2))
def test_a_move_goes_through_an_open_wood(seed):
    dice = random.Random(seed)
    spots = [
        (x + dice.uniform(-0.8, 0.8), y + dice.uniform(-0.8, 0.8))
        for x in range(-16, 17, 4)
        for y in (-24, -20, -16)
    ]
    trees = [rules.Post(*spot, dice.uniform(0.15, 0.5)) for spot in spots]
    _, played = marched(move(0, -36), obstacles=[pillar(each.radius, each[:2]) for each in trees])
    assert np.abs(played.positions[..., 0]).max() < 5
    assert (
        rules.least_room(played.positions, trees) > 0.249
        and rules.least_gap(played.positions)[0] > 0.499
    )


@pytest.mark.parametrize("seed", seeds(3))
def test_a_follow_stops_at_its_distance_from_a_line_at_any_angle(seed):
    dice = random.Random(seed)
    angle, distance, place = dice.uniform(0.3, 2.8), dice.uniform(1, 4), placed((0, -30, 0))
    place[:3, :3] = quaternions.to_matrix(quaternions.about(2, angle)[0])
    line = snapshot(cue("line", count=40, spacing=0.6), anchor=Constant(place))
    _, played = marched(order("follow", target=peer(line), distance=distance), count=9)
    theirs = np.outer(np.linspace(-11.7, 11.7, 400), place[:3, 0]) + place[:3, 3]
    close(np.linalg.norm(played.positions[-1, :, None] - theirs, axis=2).min(), distance, 0.2)


def test_a_ring_stays_on_its_target_near_a_wall_and_does_not_revolve():
    target = moving((0, (0, 0)), (160, (0, -10)), (400, (15, -10)), (560, (15, 0)))
    follow = order("follow", target=target, surround=True, speed=3)
    player = show(
        cue("ring", count=10, radius=3),
        orders=(follow,),
        obstacles=[block((-30, -14), (30, -12.6))],
    )
    for frame in range(24, 600, 12):
        anchor = player.plan.course.anchor(frame)
        close(anchor.position, target(frame)[:3, 3], 1.0)
        close(anchor.rotation[0], (1, 0, 0, 0))
    assert sample(player, np.arange(600)).positions[..., 1].min() > -12.6 + 0.249


@pytest.mark.parametrize("goal", share_of([22, 20, 21, 23, 25], 5))
def test_a_goal_just_behind_a_wall_is_reached_without_a_crawl(goal):
    wall, march = block((-3.5, -13.3), (3.5, -12.7)), order("move", to=(0, -goal, 0), speed=2)
    player = show(cue("grid", count=64, spacing=1.2), obstacles=[wall], orders=(march,))
    assert player.plan.course.rests_from < 24 * 30
