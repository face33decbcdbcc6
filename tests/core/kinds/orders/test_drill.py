import random

import motion_rules as rules
import numpy as np
import pytest
from battles import broken_rules, random_battle
from building import (
    block,
    cue,
    doorway,
    keyed,
    moving,
    order,
    peer,
    positions,
    role,
    route,
    sample,
    show,
    snapshot,
    together,
)
from measures import close, forwards, spacing
from motion_rules import Wall
from sweeps import first_case, seeds

from muster.core.base.errors import MusterError
from muster.core.checks.cues import cue_findings
from muster.core.model.playback import Playback
from muster.core.model.sources import joined
from muster.core.motion.player import Player


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def block_of(dice, **more):
    columns = dice.randint(2, 9)
    return cue("grid", count=columns * dice.randint(2, 5), columns=columns, **more)


def point(dice, least=5):
    angle = dice.uniform(0, 2 * np.pi)
    return dice.uniform(least, 25) * np.array([np.cos(angle), np.sin(angle), 0])


def played(formation, more=1):
    fps = formation.snapshot.fps
    return sample(formation, np.arange(formation.plan.course.rests_from + more * fps))


@pytest.mark.parametrize("seed", seeds(2))
def test_a_random_battle_follows_the_rules_of_motion(seed):
    battle = random_battle(seed)
    assert broken_rules(battle)[0] == [], battle.traits


@pytest.mark.parametrize("facing", ["formation", "travel"])
def test_a_move_waits_for_its_start_and_halts_facing_as_it_came(dice, facing):
    goal, speed, fps, start = (
        point(dice),
        dice.uniform(1, 4),
        dice.choice((24, 30, 60)),
        dice.randint(5, 90),
    )
    moves = (order("move", start, to=tuple(goal), speed=speed),)
    result = played(show(block_of(dice), orders=moves, fps=fps, facing=facing))
    close(result.positions[: start + 1], result.positions[0])
    close(result.rotations[:start], result.rotations[0])
    close(result.positions[-1].mean(0), goal)
    assert rules.angles_from(result.rotations[-1], goal).max() < 0.1
    middles = result.positions.mean(1, keepdims=True)
    assert rules.speeds(middles, fps).max() == pytest.approx(speed, rel=0.01)
    assert rules.accelerations(middles, fps).max() < 1.01 * speed


@pytest.mark.parametrize("facing", ["formation", "travel"])
def test_for_a_goal_behind_it_the_block_faces_about_and_goes(dice, facing):
    there = (dice.uniform(-2, 2), dice.uniform(15, 25), 0)
    moves = (order("move", to=there), order("move", to=(there[0], -9, 0)))
    formation = show(block_of(dice), orders=moves, facing=facing)
    result, half = played(formation), int(formation.plan.course.order_frames(0)[1])
    close(result.positions[:24], result.positions[0])
    assert rules.angles_from(result.rotations[half], there).max() < 1
    assert rules.angles_from(result.rotations[-1], (0, -1)).max() < 0.1
    # Nobody runs past the old front, or much farther than the anchor.
    assert result.positions[:half, :, 1].min() > result.positions[0, :, 1].min() - 0.6
    walked = rules.speeds(result.positions[:half], 24).sum(0) / 24
    assert walked.max() < np.linalg.norm(there) + 1


def test_a_short_move_is_a_few_steps_back_or_aside(dice):
    angle = dice.uniform(0, np.pi)
    goal = dice.uniform(0.4, 1.9) * np.array([np.cos(angle), np.sin(angle), 0])
    result = played(show(cue("grid", count=40), orders=(order("move", to=tuple(goal)),)))
    assert rules.angles_from(result.rotations, (0, -1)).max() < 0.01
    close(result.positions[-1], result.positions[0] + goal)


@pytest.mark.parametrize("facing", ["formation", "travel"])
def test_a_sidestep_turns_nobody(dice, facing):
    goal = point(dice)
    result = played(
        show(
            block_of(dice), orders=(order("move", to=tuple(goal), keep_facing=True),), facing=facing
        )
    )
    assert rules.angles_from(result.rotations, (0, -1)).max() < 0.01
    close(result.positions[-1], result.positions[0] + goal)


def test_face_turns_on_the_spot(dice):
    toward, speed = point(dice), dice.uniform(0.5, 3)
    result = played(
        show(block_of(dice), orders=(order("face", toward=tuple(toward), speed=speed),))
    )
    close(result.positions.mean(1), 0)
    assert rules.angles_from(result.rotations[-1], toward).max() < 0.01
    assert rules.speeds(result.positions, 24).max() < 1.001 * speed


@pytest.mark.parametrize("turned_about", [False, True])
def test_in_a_wheel_the_inner_flank_marks_time_and_the_outer_keeps_the_speed(dice, turned_about):
    angle, speed = dice.choice((-1, 1)) * dice.uniform(1.2, 4), dice.uniform(0.8, 2)
    orders = (order("about_face"),) * turned_about + (order("wheel", angle=angle, speed=speed),)
    result = played(show(block_of(dice), orders=orders))
    places, fronts = (
        result.positions[30 * turned_about :],
        forwards(result.rotations)[30 * turned_about :],
    )
    pivot = np.ptp(places, axis=0).sum(1).argmin()
    close(places[:, pivot], places[0, pivot])
    left = np.cross((0, 0, 1), forwards(result.rotations)[24 * turned_about, 0])
    inward = result.positions[0] @ left * np.sign(angle)
    assert inward[pivot] == pytest.approx(inward.max())
    ahead = result.positions[0] @ np.cross(left, (0, 0, 1))
    assert ahead[pivot] == pytest.approx(ahead.max())
    assert rules.speeds(places, 24).max() == pytest.approx(speed, rel=0.005)
    assert (np.diff(places, axis=0) * (fronts[1:] + fronts[:-1])).sum(2).min() > -1e-6
    total = angle + np.pi * turned_about
    assert rules.angles_from(result.rotations[-1], (np.sin(total), -np.cos(total))).max() < 0.01


@pytest.mark.parametrize("about_faces", [0, 1, 2])
def test_face_turns_the_front_that_the_formation_then_has(dice, about_faces):
    place = point(dice)
    orders = (order("about_face"),) * about_faces + (order("face", toward=tuple(place)),)
    result = played(show(block_of(dice), orders=orders))
    assert rules.angles_from(result.rotations[-1], place[:2]).max() < 0.01


@pytest.mark.parametrize("facing", ["formation", "travel"])
def test_after_an_about_face_the_rear_leads(dice, facing):
    wedge = cue("wedge", trigger="order_end", order=1, duration=96)
    orders = (order("about_face"), order("move", to=(0, 9, 0)))
    formation = show(
        cue("grid", count=15),
        wedge,
        orders=orders,
        facing=facing,
        roles=(role("Chief", place="front"),),
    )
    result = played(formation, 7)
    close(result.positions[:25], result.positions[0])
    assert rules.angles_from(result.rotations[26], (0, 1)).max() < 0.01
    arrived = int(formation.plan.course.arrival)
    close(result.positions[arrived], result.positions[0] + (0, 9, 0), 1e-2)
    # The tip is ahead, and so is whoever has the front.
    assert result.positions[-1, :, 1].argmax() == 0
    assert rules.angles_from(result.rotations[-1], (0, 1)).max() < 0.01


def test_an_order_that_starts_early_takes_over_smoothly(dice):
    speed, goal = dice.uniform(1, 4), point(dice)
    starts = np.cumsum([dice.uniform(3, 40) for _ in range(6)])
    kinds = [
        order("wheel", starts[1], speed=speed),
        order("wait", starts[2]),
        order("about_face", starts[3]),
    ]
    moves = [
        order("move", at, to=tuple(point(dice, 20)), speed=speed)
        for at in (0, starts[0], starts[4])
    ]
    orders = (*moves[:2], *kinds, moves[2], order("move", starts[5], to=tuple(goal), speed=speed))
    formation = show(block_of(dice), orders=orders)
    result = played(formation)
    assert rules.accelerations(result.positions, 24).max() < 3 * speed + speed**2
    assert rules.speeds(result.positions, 24).max() < 3 * speed
    close(result.positions[-1].mean(0), goal)
    assert formation.plan.course.order_frames(1) == tuple(starts[:2])


def test_each_order_begins_when_the_one_before_ends_and_cues_go_with_them():
    orders = (
        order("wait", duration=10),
        order("wheel"),
        order("wait", until="marker", marker="Go"),
        order("about_face"),
    )
    cues = [cue("ring", trigger=trigger, order=1) for trigger in ("order", "order_end")]
    plan = show(cue("line", count=5), *cues, orders=orders, markers={"Go": 400}).plan
    frames = [plan.course.order_frames(at) for at in range(4)]
    assert [end for _, end in frames[:-1]] == [start for start, _ in frames[1:]]
    assert (frames[0], frames[3]) == ((0, 10), (400, 424))
    assert [each.start for each in plan.timeline.cues[1:]] == list(frames[1])


def test_two_formations_wait_for_each_other_in_turn():
    a, b = peer(), peer()
    step = order("move", to=(0, -5, 0))
    a.snapshot = snapshot(
        cue("line"),
        orders=(step, order("wait", until="order_end", formation=b, order=1), order("about_face")),
    )
    b.snapshot = snapshot(
        cue("line"), orders=(order("wait", until="order_end", formation=a, order=0), step)
    )
    first, second = (Player(each.snapshot).plan.course for each in (a, b))
    assert second.order_frames(1)[0] == first.order_frames(0)[1]
    assert first.order_frames(2)[0] == second.order_frames(1)[1] < np.inf


def test_a_wait_that_never_ends_is_a_finding():
    a, b = peer(), peer()
    for one, other in ((a, b), (b, a)):
        one.snapshot = snapshot(
            cue("line"), orders=(order("wait", until="order_end", formation=other), order("wheel"))
        )
    found = cue_findings(Player(a.snapshot), Playback(1, 250, 24, 1, 1))
    assert [each.code for each in found] == ["order_never_ends"]


def test_a_wrong_order_is_named():
    with pytest.raises(MusterError, match=r"^move: The goal is unreachable"):
        show(cue("line", count=3), orders=(order("move", to=(9, -9, 0)),), obstacles=doorway(3, -9))
    with pytest.raises(MusterError, match=r"^wheel: it starts on frame 5, before wait"):
        show(cue("line"), orders=(order("wait", 9), order("wheel", 5)))


def test_a_halt_in_a_gate_keeps_the_files_and_the_march_goes_on(dice):
    halt, width = dice.uniform(130, 220), dice.uniform(2, 3.5)
    through = {"to": (0, -32, 0)}
    orders = (order("move", **through), order("wait", halt), order("move", **through))
    result = played(
        show(cue("grid", count=40, columns=8), orders=orders, obstacles=doorway(width, -14)), 6
    )
    walls = [Wall((a, -14.25), (b, -13.75)) for a, b in ((-40, -width / 2), (width / 2, 40))]
    assert rules.least_room(result.positions, walls) > 0.249
    assert rules.least_gap(result.positions)[0] > 0.499
    assert rules.speeds(result.positions, 24).max() < 6
    assert spacing(result.positions[-1]) == pytest.approx(1)


@pytest.mark.parametrize(("halt_facing", "spread"), [("auto", True), ("front", False)])
def test_units_can_turn_to_the_front_after_a_deploy(halt_facing, spread):
    formation = show(
        cue("column", count=20), cue("line", 0, 96), facing="travel", halt_facing=halt_facing
    )
    assert (rules.angles_from(sample(formation, 130).rotations, (0, -1)).max() > 1) == spread


def test_a_follower_stops_at_its_distance_from_an_object(dice):
    distance, speed, end = dice.uniform(0, 6), dice.uniform(2, 5), point(dice, 15)
    target = moving((0, end * 0.6 + point(dice) / 9), (300, end))
    chase = order("follow", target=target, distance=distance, speed=speed)
    result = played(show(block_of(dice), orders=(chase,)))
    assert np.linalg.norm(result.positions[-1].mean(0) - end) == pytest.approx(distance, abs=0.01)
    assert rules.speeds(result.positions.mean(1, keepdims=True), 24).max() < 1.001 * speed


def test_a_ring_stays_round_what_it_surrounds_however_long_that_goes_on():
    def circling(frame):
        return moving((0, 9 * np.array([np.cos(frame / 200), np.sin(frame / 200)])))(0)

    target = type(keyed((0, 0)))(circling, lambda _: "circling")
    escorts = [
        show(cue("ring", count=9), orders=(order("follow", target=target, surround=True),))
        for _ in range(2)
    ]
    late = positions(escorts[0], 3000)
    close(late.mean(0), circling(3000)[:3, 3], 0.2)
    close(sample(escorts[1], [40, 900, 3000]).positions[-1], late, 1e-9)


def test_two_that_charge_each_other_stop_front_to_front(dice):
    a, b, gap, there = peer(), peer(), dice.uniform(0.6, 4), point(dice, 24)
    for one, other, at in ((a, b, (0, 0)), (b, a, there)):
        charge = order("follow", target=other, distance=gap, speed=dice.uniform(1.5, 5))
        one.snapshot = snapshot(block_of(dice), at=at, orders=(charge,))
    ends = [sample(each, 1500) for each in together(Player(a.snapshot), Player(b.snapshot))]
    along = [each.positions[0] @ there / np.linalg.norm(there) for each in ends]
    assert along[1].min() - along[0].max() == pytest.approx(gap, abs=0.1)
    assert rules.angles_from(ends[0].rotations, there).max() < 2
    assert rules.angles_from(ends[1].rotations, -there).max() < 2


@pytest.mark.parametrize("edge", ["wall", "cliff"])
@pytest.mark.parametrize("kind", ["face", "wheel", "move"])
@first_case
def test_a_turn_near_a_wall_or_a_cliff_first_makes_room(dice, edge, kind):
    side, y = dice.choice((-1, 1)), -dice.uniform(10, 15)
    world = {"obstacles": [block((-70, y - 0.3), (70, y))]}
    if edge == "cliff":
        world = {
            "ground": joined(block((-70, y, -9), (70, 70, 0)), block((-70, -70, -9), (70, 70, -6)))
        }
    turn = {
        "face": order("face", toward=(side * 90, dice.uniform(-60, 90), 0)),
        "wheel": order("wheel", angle=side * dice.uniform(1, 3.2)),
        "move": order("move", to=(side * 25, y + dice.uniform(1, 3), 0)),
    }[kind]
    orders = (order("move", to=(0, y + dice.uniform(0.5, 3), 0)), turn)
    result = played(show(block_of(dice), orders=orders, **world), 6)
    assert result.positions[..., 1].min() > y + 0.249
    assert rules.least_gap(result.positions)[0] > 0.499
    assert rules.speeds(result.positions, 24).max() < 6


def test_a_turn_with_no_room_is_an_error():
    lane = [block((side * 2.5 - 1, -40), (side * 2.5 + 1, 40)) for side in (-1, 1)]
    with pytest.raises(MusterError, match=r"^wheel: there is no room"):
        show(cue("column", count=20, files=2), orders=(order("wheel"),), obstacles=lane)


def test_without_orders_it_stands():
    close(positions(show(cue("line"), route=route("orders")), 50), positions(show(cue("line")), 0))
