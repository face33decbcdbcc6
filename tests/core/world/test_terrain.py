import random
from dataclasses import replace

import motion_rules as rules
import numpy as np
import pytest
from building import (
    behavior,
    block,
    casualties,
    cue,
    curve,
    moving,
    order,
    overpass,
    pillar,
    points3,
    positions,
    ramp,
    route,
    sample,
    show,
    steering,
    terrain,
    together,
)
from measures import close, ups
from sweeps import first_case, seeds

from muster.core.base.errors import MusterError
from muster.core.geometry.splines import Curve
from muster.core.model.sources import MeshShape, joined
from muster.core.world.terrain import terrain_of

FLAT = terrain(lambda x, _: 0 * x, 90, 2)
BLOCK = cue("grid", count=24, columns=6)


@pytest.fixture(params=seeds(2))
def dice(request):
    return random.Random(request.param)


def along(*points, **more):
    return route("waypoints", points=points3(points), start=0, speed=3, **more)


def played(formation):
    return sample(formation, np.arange(formation.plan.course.rests_from + 96)).positions


def assert_like_bodies(places, speed=9):
    assert rules.least_gap(places)[0] > 0.499
    assert rules.speeds(places, 24).max() < speed


@pytest.mark.parametrize("as_obstacle", [False, True])
@pytest.mark.parametrize("inside_out", [False, True])
@first_case
def test_one_group_goes_over_a_bridge_while_another_goes_under(dice, as_obstacle, inside_out):
    height = dice.uniform(2.5, 6)
    deck = overpass(dice.uniform(1.5, 4), height)
    deck = replace(deck, triangles=deck.triangles[:, ::-1]) if inside_out else deck
    world = {"ground": joined(FLAT, deck), "obstacles": [deck] * as_obstacle}
    pair = [
        show(BLOCK, route=along(*ends), **world)
        for ends in (((0, 32), (0, -32)), ((-32, 0), (32, 0)))
    ]
    alone = played(show(BLOCK, route=along((-32, 0), (32, 0)), keep_apart="on"))
    over, under = map(played, together(*pair))
    close(over[..., 2], np.interp(abs(over[..., 1]), (8, 22), (height, 0)))
    close(under, alone)
    assert_like_bodies(over)


@pytest.mark.parametrize(
    "more",
    [{}, {"steering": steering(max_speed=7)}, {"casualties": (casualties(230, 20, count=3),)}],
    ids=["plain", "steered", "fallen"],
)
@first_case
def test_one_route_leads_over_a_bridge_and_then_under_it(more):
    loop = along((0, 32), (0, -35), (25, -35), (25, 0), (-25, 0), rounding=8)
    places = played(show(BLOCK, route=loop, ground=joined(FLAT, overpass()), **more))
    assert_like_bodies(places)
    close(places[..., 2].max(0), 4)
    assert (places[-1, :, 2] > 1).sum() == 3 * ("casualties" in more)


def test_a_keyed_formation_keeps_its_level_too():
    ground = joined(FLAT, overpass(5))
    for ends, top in ((((0, 32), (0, -32)), 4), (((-32, 0), (32, 0)), 0)):
        formation = show(BLOCK, anchor=moving((0, ends[0]), (500, ends[1])), ground=ground)
        close(positions(formation, 250)[:, 2], top)


@pytest.mark.parametrize("height", [0, 4])
def test_a_goal_is_on_the_level_that_its_height_is_nearest_to(height):
    moves = (order("move", to=(0, 0, height + 0.5), speed=3),)
    places = played(show(BLOCK, at=(20, 30), orders=moves, ground=joined(FLAT, overpass(5))))
    close(places[-1].mean(0), (0, 0, height), 1e-3)
    assert_like_bodies(places)


def cliff(height, run=0.5):
    """A step along X, with a gentle way up past x = 15."""
    return terrain(
        lambda x, y: height * np.clip(-y / np.where(x > 15, 3 * height, run), 0, 1), 50, 200
    )


def test_a_move_goes_round_a_cliff(dice):
    height = dice.uniform(1, 8)
    moves = (order("move", to=(dice.uniform(-9, 0), -35, 0), speed=3),)
    places = played(show(BLOCK, at=(0, 12), orders=moves, ground=cliff(height)))
    close(places[-1, :, 2], height)
    assert rules.speeds(places[..., 2:], 24).max() < 3
    assert_like_bodies(places)


def test_the_steepest_slope_is_a_setting_and_a_wall_of_it_is_an_error():
    slope = terrain(lambda x, y: np.clip(-y, 0, 8) * 0.7, 40, 80)
    moves = (order("move", to=(0, -20, 0)),)
    close(played(show(BLOCK, at=(0, 9), orders=moves, ground=slope))[-1, :, 2], 5.6)
    for way in ({"orders": moves}, {"route": along((0, 9), (0, -20))}):
        with pytest.raises(MusterError, match=r"unreachable|a cliff"):
            show(BLOCK, at=(0, 9), ground=slope, max_slope=0.5, **way)


def test_stairs_and_a_hill_over_a_plane_are_climbed_and_a_sunken_rock_is_not():
    stairs = joined(
        FLAT, *(block((-30, -40, -1), (30, -0.3 * at, 0.17 * at)) for at in range(1, 21))
    )
    close(played(show(BLOCK, route=along((0, 6), (0, -14)), ground=stairs))[-1, :, 2], 3.4)
    hill = terrain(lambda x, y: 6 - (x * x + y * y) / 80, 24, 48)
    assert (
        played(show(BLOCK, route=along((0, 30), (0, 0)), ground=joined(FLAT, hill)))[-1, :, 2].min()
        > 5.8
    )
    rock = terrain(lambda x, y: 3 - 2.5 * np.maximum(abs(x), abs(y)), 2, 2)
    places = played(show(BLOCK, route=along((0.3, 12), (0.3, -12)), ground=joined(FLAT, rock)))
    close(places[..., 2], 0)
    assert_like_bodies(places)


@pytest.mark.parametrize("more", [{}, {"behaviors": (behavior("boids"),)}], ids=["slots", "boids"])
@first_case
def test_flyers_keep_their_height_and_clear_a_ridge(dice, more):
    top = dice.uniform(18, 30)

    def ridge(x, y):
        return top * np.exp(-(((y + 40) / 5) ** 2))

    way = route("waypoints", points=np.array([(0, 10, 20.0), (0, -90, 20)]), start=0, speed=3)
    places = played(
        show(cue("sphere", count=30), route=way, ground=terrain(ridge, 120, 240), **more)
    )
    assert (places[..., 2] - ridge(*places.T[:2]).T).min() > 0
    # Boids circle their place, so it is their height over some seconds that counts.
    close([places[:48, :, 2].mean(), places[-300:, :, 2].mean()], 20, 3 if more else 0.1)
    assert_like_bodies(places)


def test_flyers_climb_early_for_a_wall_however_thin(dice):
    y, half = dice.uniform(-45, -35), dice.choice((0.01, 0.05, 0.2))
    wall = block((-dice.uniform(3, 30), y - half, 0), (9, y + half, 26))
    way = route("waypoints", points=np.array([(0, 10, 20.0), (0, -90, 20)]), start=0, speed=3)
    ground = joined(terrain(lambda x, y: 0 * x, 300, 4), wall)
    places = played(show(cue("sphere", count=12), route=way, ground=ground))
    assert places[np.abs(places[..., 1] - y) < 0.5, 2].min() > 26
    assert rules.speeds(places, 24).max() < 6


def test_a_ledge_reaches_right_up_to_a_bridge(dice):
    x, half = dice.uniform(-3, 3), dice.uniform(1, 3)
    banks = (block((-30, a, -9), (30, b, 0)) for a, b in ((-30, -3), (3, 30)))
    deck = ramp((x - half, -4), (x + half, 4), (0.02, 0.02))
    ground = joined(*banks, block((-30, -30, -10), (30, 30, -4)), deck)
    land = terrain_of(ground, 1.8, np.pi / 4)
    cliffs = land.levels[
        int(land.levels_along(np.array([(x, 9, 0), (x, -9, 0)]), 1).numbers[-1])
    ].cliffs
    for side in (x - half, x + half):
        along = cliffs[(np.abs(cliffs[..., 0] - side) < 1e-3).all(1), :, 1]
        assert along.max() > 2.98 and along.min() < -2.98


def test_the_fallen_lie_along_the_slope(dice):
    angle, way = np.radians(dice.uniform(5, 30)), dice.uniform(0, 2 * np.pi)

    def slope(x, y):
        return np.tan(angle) * (x * np.cos(way) + y * np.sin(way))

    lot = casualties(5, 30, count=8)
    poses = sample(show(cue("grid"), ground=terrain(slope), casualties=(lot,)), np.arange(90))
    heads = poses.positions[-1] + 1.8 * ups(poses.rotations[-1])
    over = (heads[:, 2] - slope(*heads.T[:2]))[poses.fallen[-1]]
    assert len(over) == 8 and over.min() > 0 and over.max() < 0.2
    assert rules.is_upright(poses.rotations[:, ~poses.fallen[-1]])


@pytest.mark.parametrize("facing", ["formation", "travel"])
@pytest.mark.parametrize("reverse", [False, True])
def test_a_curves_tilt_banks_the_group(dice, facing, reverse):
    tilt, line = dice.uniform(-1, 1), curve([(0, 0), (0, -40)]).lines[0]
    banked = Curve((replace(line, tilts=np.array([0, 2 * tilt])),))
    path = route("path", curve=banked, start=0, end=200, reverse=reverse)
    result = sample(show(cue("line", count=3), route=path, facing=facing), 100)
    # Right-handed about the curve's own direction.
    close(ups(result.rotations[0]), (-np.sin(tilt), 0, np.cos(tilt)), 0.05)
    assert np.ptp(result.positions[0, :, 2]) == pytest.approx(2 * abs(np.sin(tilt)), abs=1e-3)


def winding_ramp(turns, pitch, side):
    """A strip from 7 to 13 m off the Z axis, and the points along its middle."""
    angles = np.linspace(0, turns * 2 * np.pi, int(48 * turns))

    def ring(radius):
        x, y = side * radius * np.cos(angles), radius * np.sin(angles)
        return np.c_[x, y, angles / 2 / np.pi * pitch]

    at, count = np.arange(len(angles) - 1), len(angles)
    faces = np.r_[np.c_[at, at + count, at + 1], np.c_[at + 1, at + count, at + count + 1]]
    return MeshShape(np.r_[ring(7), ring(13)], faces[:, ::side], faces[:, :2]), ring(10)


@pytest.mark.parametrize("seed", seeds(3))
def test_a_ramp_that_winds_over_itself_is_climbed_and_come_down(seed):
    dice = random.Random(seed)
    turns, pitch, side = (
        (1.5, 3.2, 2)[seed % 3] + dice.uniform(0, 0.2),
        dice.uniform(3, 6),
        dice.choice((-1, 1)),
    )
    helix, middle = winding_ramp(turns, pitch, side)
    line = np.r_[[(side * 10, -5, 0)], middle[:-4]][:: -1 if seed % 3 == 2 else 1]
    way = route("path", curve=curve(line), start=0, end=200 * turns, turn="snake")
    ground = joined(terrain(lambda x, _: 0 * x, 40, 2), helix)
    places = sample(
        show(cue("grid", count=4), route=way, ground=ground), np.arange(200 * turns + 9)
    ).positions
    assert np.abs(np.diff(places[..., 2], axis=0)).max() < 0.1
    close(places[[0, -1], :, 2].mean(1), line[[0, -1], 2], 0.1)


@pytest.mark.parametrize("seed", seeds(3))
def test_moves_and_destinations_find_their_way_up_and_down_a_winding_ramp(seed):
    dice = random.Random(seed)
    turns, pitch, side = dice.uniform(1.3, 2.4), dice.uniform(3, 6), dice.choice((-1, 1))
    helix, line = winding_ramp(turns, pitch, side)
    floor = terrain(lambda x, _: 0 * x, 40, 2)
    ground, top = joined(floor, helix) if seed % 3 else helix, tuple(line[-6])
    stops = [tuple(line[dice.randrange(15, 40)]), top, tuple(line[dice.randrange(6, 12)])]
    own = {"orders": tuple(order("move", to=each, speed=4) for each in stops)}
    if seed % 2:
        own, stops = {"route": route("destination", goal=top, start=0, speed=4)}, [top]
    post = [pillar(0.4, line[9, :2])] * (seed % 3 == 2)
    player = show(
        cue("grid", count=4), ground=ground, at=line[3], keep_apart="on", obstacles=post, **own
    )
    places = sample(player, np.arange(0, player.plan.course.rests_from + 99, 2)).positions
    assert np.abs(np.diff(places[..., 2], axis=0)).max() < 0.1
    assert np.abs(np.linalg.norm(places[..., :2], axis=2) - 10).max() < 3
    close(places[-1].mean(0), stops[-1], 0.7)
    close(places[..., 2].mean(1).max(), top[2], 0.2)
