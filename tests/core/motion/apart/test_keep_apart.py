import random
from dataclasses import replace

import motion_rules as rules
import numpy as np
import pytest
from building import (
    behavior,
    block,
    cue,
    curve,
    doorway,
    moving,
    pillar,
    positions,
    role,
    route,
    sample,
    show,
    steering,
    terrain,
    together,
)
from marches import broken_rules, random_march
from measures import close, spacing
from motion_rules import Post, Wall
from sweeps import first_case, seeds

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY
from muster.core.base.signals import Signal
from muster.core.base.work import finish
from muster.core.model.limits import LIMIT_SETS, Limits
from muster.core.model.saved import SavedResults, flattened
from muster.core.motion.player import Player
from muster.core.plan.courses.course import Anchor


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def ways(formation, last, step=1.0):
    return sample(formation, np.arange(0, last + 1, step)).positions


def without(formation):
    snapshot = formation.snapshot
    return Player(replace(snapshot, settings=snapshot.settings.replace(keep_apart="off")))


def march(start, end, speed=2):
    return route(
        "waypoints",
        points=np.array([(*start, 0), (*end, 0)], float),
        speed=speed,
        start=0,
        easing="cruise",
    )


def forget():
    SHAPES.clear()
    SOLUTIONS.clear()


@pytest.mark.parametrize("seed", seeds(5))
@first_case
def test_an_ordinary_march_follows_the_rules_of_motion(seed):
    scene = random_march(seed)
    assert broken_rules(scene)[0] == [], scene.traits


@pytest.mark.parametrize(
    ("settings", "is_on"),
    [
        ({}, False),
        ({"keep_apart": "on"}, True),
        ({"obstacles": [pillar(1)]}, True),
        ({"obstacles": [pillar(1)], "keep_apart": "off"}, False),
        ({"ground": terrain(lambda x, _: x / 9)}, True),
        ({"steering": steering()}, True),
        ({"route": route("path", curve=curve([(0, 0), (9, 0)]), turn="snake")}, True),
        ({"limits": Limits(min_distance=1)}, True),
        ({"limits": Limits(max_speed_z=1)}, False),
    ],
)
def test_auto_is_on_for_bodies(settings, is_on):
    assert show(cue("grid"), **settings).plan.keeps_apart == is_on
    assert show(cue("grid", count=20_001), **settings).plan.keeps_apart == (
        settings == {"keep_apart": "on"}
    )


def test_a_tangled_morph_is_apart_and_exact_at_both_ends(dice):
    start, duration = dice.uniform(5, 40), dice.choice((12, 48, dice.uniform(60, 400)))
    how = dice.choice(
        ({"assignment": "random"}, {"stagger": 0.6 * duration}, {"assignment": "index"})
    )
    cues = cue("grid", count=dice.randint(20, 60)), cue("circle", start, duration, **how)
    formation = show(*cues, keep_apart="on", fps=dice.choice((24, 30, 60)))
    frames = [0, start, start + duration, start + duration + 9]
    close(sample(formation, frames).positions, sample(without(formation), frames).positions, 1e-9)
    assert rules.least_gap(ways(formation, start + duration, duration / 400))[0] > 0.4995


def test_drones_keep_every_limit(dice):
    limits, stagger = Limits(**LIMIT_SETS["outdoor_drones"]), dice.uniform(100, 400)
    wall = cue(
        "wall", count=dice.randint(40, 90), spacing=dice.uniform(3.2, 4.3), offset=(0, 0, 30)
    )
    ball = cue(
        "sphere", 24, 1300, spacing=3.3, offset=(0, 0, 30), assignment="random", stagger=stagger
    )
    formation = show(wall, ball, limits=limits)
    flown = ways(formation, 1340, 2)
    assert (
        rules.least_gap(ways(without(formation), 1340, 2))[0]
        < 2
        < 2.999
        < rules.least_gap(flown)[0]
    )
    assert rules.speeds(flown[..., 2:], 12).max() <= 2 and rules.accelerations(flown, 12).max() <= 4


def test_a_plain_morph_with_room_is_left_alone(dice):
    cues = (
        cue("grid", count=dice.randint(30, 99), spacing=4.25),
        cue("sphere", 9, 300, spacing=4.25),
    )
    formation = show(*cues, limits=Limits(min_distance=3))
    close(ways(formation, 320, 7), ways(without(formation), 320, 7), 0)


def test_a_tight_layout_is_never_spread(dice):
    gap = dice.uniform(0.2, 0.45)
    cues = cue("grid", spacing=gap), cue("ring", 48, 96, assignment="random")
    formation = show(*cues, keep_apart="on", behaviors=(behavior("rotate"),))
    close(ways(formation, 48), ways(without(formation), 48), 1e-9)
    assert rules.least_gap(ways(formation, 150, 0.5))[0] > 0.99 * gap / 2**0.5


def test_a_block_sidesteps_a_tree_and_only_those_near_it_move(dice):
    tree, speed = (
        Post(dice.choice((0, dice.uniform(-1, 1))), -8, dice.uniform(0.2, 0.8)),
        dice.uniform(0.5, 3),
    )
    formation = show(
        cue("grid", count=27, columns=9),
        route=march((0, 0), (0, -16), speed),
        obstacles=[pillar(tree.radius, tree[:2])],
    )
    walked = ways(formation, 24 * (16 / speed + 3))
    assert rules.least_room(walked, [tree]) > 0.249 and rules.least_gap(walked)[0] > 0.4995
    assert rules.speeds(walked, 24).max() < 2 * speed
    close(np.abs(walked[:, [0, 8, 18, 26], 0]), 4, 1e-12)
    close(walked[-1], walked[0] - (0, 16, 0), 1e-9)


def test_a_standing_grid_makes_room_for_a_pillar_and_stands_still(dice):
    post = Post(*dice.choice(((0, 0), (dice.random(), dice.random()))), dice.uniform(0.5, 2))
    stood = ways(show(cue("grid", count=49), obstacles=[pillar(post.radius, post[:2])]), 900, 30)
    assert spacing(stood[0]) > 0.4995 and post.room(stood).min() > 0.24
    close(stood, stood[0], 1e-9)


@pytest.mark.parametrize("as_obstacle", [True, False])
def test_a_standing_grid_lets_a_walker_through(dice, as_obstacle):
    y, frames = dice.choice((0, dice.uniform(-1, 1))), dice.uniform(60, 400)
    place, shape = moving((0, (-8, y)), (frames, (8, y))), pillar(0.5)
    walker = Signal(lambda frame: shape.transformed(place(frame)), place.describe, frames)
    grid = show(cue("grid"), keep_apart="on", obstacles=[walker] * as_obstacle)
    if not as_obstacle:
        together(
            grid,
            show(cue("grid", count=1), anchor=place, unit_radius=0.5, priority=1, keep_apart="on"),
        )
    stood = ways(grid, frames + 96)
    path = np.array([[place(frame)[:3, 3]] for frame in range(len(stood))])
    assert rules.least_gap(np.hstack((stood, path)), needs=np.r_[[0.25] * 25, 0.495])[0] > 0.999
    assert rules.speeds(stood, 24).max() < 1.5 * 16 * 24 / frames
    close(stood[[0, -1]], positions(show(cue("grid")), 0), 1e-9)


def test_flyers_go_round_a_thin_board(dice):
    board = Wall((-2, -10.01), (1.5, -10))
    formation = show(
        cue("sphere", count=20, offset=(0, 0, 9)),
        route=march((0, 0), (0, -20), dice.uniform(2, 9)),
        obstacles=[block((*board.low, 0), (*board.high, 20))],
    )
    assert rules.least_room(ways(formation, 280, 0.5), [board]) > 0.245


def test_walkers_stay_on_the_ground():
    formation = show(cue("grid"), ground=terrain(lambda x, y: x / 4 + y / 9), obstacles=[pillar(1)])
    x, y, z = positions(formation, 9).T
    close(z, x / 4 + y / 9)


def test_a_loop_closes(dice):
    lap, shaking = dice.randint(40, 300), behavior("noise", amplitude=0.7, axes=(1, 1, 0))
    formation = show(cue("grid"), behaviors=(shaking,), loop=lap, keep_apart="on")
    shaken = ways(formation, 3 * lap)
    assert rules.least_gap(ways(without(formation), lap))[0] < 0.49 < rules.least_gap(shaken)[0]
    close(shaken[lap:], shaken[:-lap], 1e-4)


def armies(gap=1.5, **other):
    block_of = cue("grid", count=30, spacing=gap)
    return together(
        show(block_of, route=march((0, 14), (0, -14)), keep_apart="on"),
        show(block_of, route=march((0, -14), (0, 14)), keep_apart="on", **other),
    )


@pytest.mark.parametrize("priority", [0, 1])
def test_equals_share_the_detour_and_a_higher_priority_has_none(dice, priority):
    both = armies(dice.uniform(1.2, 2), priority=priority)
    walked = [ways(each, 400) for each in both]
    assert rules.least_gap(np.hstack(walked))[0] > 0.4995
    first, second = (
        np.abs(w - ways(without(p), 400)).sum() for w, p in zip(walked, both, strict=True)
    )
    assert second == 0 < first if priority else 0.7 < first / second < 1.4


def test_twins_are_left_alone_until_they_have_parted():
    there_and_back = np.array([(0, 0, 0), (0, -20, 0), (0, 0, 0)], float)
    both = together(
        show(cue("grid", spacing=2), keep_apart="on"),
        show(
            cue("grid", spacing=2),
            keep_apart="on",
            route=route("waypoints", points=there_and_back, start=24, easing="linear"),
        ),
    )
    walked = np.hstack([ways(each, 600) for each in both])
    close(walked[:150], np.hstack([ways(without(each), 149) for each in both]), 0)
    assert rules.least_gap(walked[150:])[0] > 0.4995


@first_case
def test_a_block_goes_round_a_higher_priority_that_leaves_no_room(dice):
    both = armies(dice.choice((1, 0.8)), priority=1)
    assert rules.least_gap(np.hstack([ways(each, 480) for each in both]))[0] > 0.4999


def test_a_follower_waits_behind_its_leader_in_a_gate(dice):
    count, gate = dice.choice((24, 36, 48)), doorway(dice.uniform(1.3, 2.5), -30)
    block_of, settings = (
        cue("grid", count=count, columns=6),
        {"obstacles": gate, "keep_apart": "off"},
    )
    leader = show(block_of, route=march((0, 0), (0, -75), 3), **settings)
    anchor = Anchor(leader.plan.course, lambda frames: leader.plan.key(0, frames.max()))
    follower = show(
        block_of, route=route("leader", leader=anchor, distance=count / 6 + 2), **settings
    )
    first, second = (ways(each, 1500, 6)[..., 1] for each in (leader, follower))
    assert (second.min(1) > first.max(1)).all()
    close(second[-1] - first[-1], count / 6 + 2, 0.01)


def test_morphs_in_a_row_are_each_exact_when_they_end():
    lifted = (
        cue("grid", 0, 96, offset=(0, 0, 4), spacing=3),
        cue("ring", 96, 200, spacing=3, offset=(0, 0, 5)),
    )
    formation = show(
        cue("grid", count=16, spacing=3), *lifted, limits=Limits(min_distance=3, max_acceleration=4)
    )
    flown = ways(formation, 300)
    close(flown[:97], ways(without(formation), 96), 1e-9)
    assert rules.least_gap(flown)[0] > 2.999 and rules.accelerations(flown, 24).max() <= 4


def test_a_role_keeps_its_own_radius():
    roles = (role("Horse", count=4, unit_radius=0.7),)
    cues = cue("grid", spacing=1.6), cue("circle", 0, 200, spacing=1.6, assignment="random")
    needs = np.r_[[0.7] * 4, [0.25] * 21]
    assert (
        rules.least_gap(ways(show(*cues, roles=roles, keep_apart="on"), 200), needs=needs)[0]
        > 0.999
    )


def restless():
    return show(
        cue("grid"), behaviors=(behavior("noise", amplitude=0.7, axes=(1, 1, 0)),), keep_apart="on"
    )


def test_a_frame_is_the_same_whichever_is_asked_first():
    forget()
    alone = positions(restless(), 700)
    forget()
    played = ways(restless(), 700)
    close(played[-1], alone, 0)
    assert rules.least_gap(played)[0] > 0.4995 and rules.accelerations(played, 24).max() < 25


def test_saved_detours_are_not_solved_again_and_can_be_gone_on_from():
    forget()
    expected = ways(restless(), 700, 10)
    saved = SavedResults(flattened(finish(restless().results(300))))
    forget()
    before, again = TALLY["detour window"], Player(restless().snapshot, saved)
    close(ways(again, 300, 10), expected[:31], 0)
    assert TALLY["detour window"] == before
    close(ways(again, 700, 10), expected, 0)


def test_an_edit_late_in_a_show_solves_no_earlier_window_again():
    def tangled(radius):
        cues = (
            cue("grid"),
            cue("circle", 9, 96, assignment="random"),
            cue("ring", 900, 96, radius=radius),
        )
        return show(*cues, keep_apart="on")

    positions(tangled(8), 50)
    before = TALLY["detour window"]
    positions(tangled(9), 50)
    assert TALLY["detour window"] == before


def test_a_morph_that_is_too_fast_to_mend_still_ends_exactly():
    file = cue("ring", 120, 60, spacing=1.5, way="follow")
    formation = show(cue("poisson", count=40, spacing=1), file, keep_apart="on")
    close(sample(formation, 181).positions, sample(without(formation), 181).positions, 1e-9)
