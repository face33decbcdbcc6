import random

import motion_rules as rules
import numpy as np
import pytest
from building import cue, points3, sample, show
from measures import close, same_places
from sweeps import seeds


@pytest.fixture(params=seeds(4))
def dice(request):
    return random.Random(request.param)


def distances(positions):
    return np.linalg.norm(positions[..., None, :] - positions[..., None, :, :], axis=-1)


@pytest.mark.parametrize("layout", ["line", "grid", "wedge"])
@pytest.mark.parametrize("axis", [0, 2])
def test_a_turn_keeps_every_distance(dice, layout, axis):
    rotation, offset = (
        np.eye(3)[axis] * dice.uniform(-4, 4),
        (dice.uniform(-9, 9), dice.uniform(-9, 9), 0),
    )
    first, placing = (
        cue(layout, count=dice.randint(3, 40)),
        {"rotation": tuple(rotation), "offset": offset},
    )
    places = sample(show(first, cue(layout, way="turn", **placing)), np.arange(11)).positions
    close(distances(places), distances(places[0]))
    assert same_places(
        places[-1], sample(show(first, cue(layout, **placing)), 10).positions[0], 1e-6
    )


@pytest.mark.parametrize("by_points", [False, True])
def test_a_gate_turn_swings_about_its_end(dice, by_points):
    count, angle = (
        dice.randint(3, 15),
        dice.choice((-1, 1)) * dice.choice((np.pi / 2, dice.uniform(0.3, 2))),
    )
    half, way = (count - 1) / 2, np.array([np.cos(angle), np.sin(angle), 0])
    gate = cue("line", way="turn", rotation=(0, 0, angle), offset=tuple((half, 0, 0) - half * way))
    if by_points:
        gate = cue("custom", way="turn", points=(half, 0, 0) - np.outer(np.arange(count), way))
    places = sample(show(cue("line", count=count), gate), np.arange(11)).positions
    arms = np.linalg.norm(places - (half, 0, 0), axis=2)
    close(arms, arms[0])


def test_all_walk_in_the_leaders_steps(dice):
    count = dice.randint(4, 24)
    offset = (dice.choice((-1, 1)) * (count + 4), dice.uniform(-9, 9), 0)
    new = cue(
        dice.choice(("ring", "column", "grid")),
        0,
        2000,
        way="follow",
        offset=offset,
        easing="linear",
    )
    places = sample(
        show(cue("line", count=count), new, keep_apart="off"), np.arange(2001)
    ).positions
    rank = np.argsort(places[0, :, 0] * -np.sign(offset[0]))
    track = np.r_[places[:, rank[0]], places[0, rank[0]] * np.linspace(-1, 1, 900)[:, None]]
    assert np.linalg.norm(places[::50, :, None] - track, axis=3).min(2).max() < 0.15
    walked = np.linalg.norm(np.diff(places, axis=0), axis=2).sum(0)
    assert np.ptp(walked) < 0.25 * count


def test_a_file_goes_on_round_a_corner_that_it_shares_with_the_new_shape():
    corner = points3([(x, 0) for x in (1.5, 2.5, 3.5)] + [(3.5, -y) for y in range(1, 6)])
    result = sample(
        show(cue("line", count=8), cue("custom", 0, 96, points=corner, way="follow")), np.arange(97)
    )
    assert same_places(result.positions[-1], corner, 1e-6)
    close(rules.speeds(result.positions, 1).sum(0), 5, 0.2)


@pytest.mark.parametrize("way", ["turn", "follow"])
@pytest.mark.parametrize("count", [7, 12, 20])
def test_a_speed_holds_on_any_way_and_with_any_count(dice, way, count):
    speed = dice.uniform(0.5, 3)
    later = cue("line", count=count, way=way, speed=speed, rotation=(0, 0, 2), offset=(14, 3, 0))
    formation = show(cue("line", count=12), later, keep_apart="off")
    result = sample(formation, np.arange(formation.plan.timeline.cues[1].end + 1))
    assert result.visible[-1].sum() == count
    assert 0.9 * speed < rules.speeds(result.positions, 24).max() < 1.02 * speed
