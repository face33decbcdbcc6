import motion_rules as rules
import numpy as np
import pytest
from building import behavior, block, casualties, cue, moving, points3, route, sample, show, terrain
from measures import close, same_places, ups
from sweeps import seeds

from muster.core.base.cache import SOLUTIONS
from muster.core.model.snapshot import Gait, Models

BIRDS = Models(gaits=(Gait(0, 4, False, 16, 8, 2.0, run_stride=1, climb_effort=0.5),))


def at_the_tower(seed):
    dice = np.random.default_rng(seed)
    speed, radius, count = (
        (7, 3, 60)
        if not seed
        else (dice.uniform(3, 10), dice.uniform(1, 5), int(dice.integers(10, 90)))
    )
    tower = block((-radius, -radius, -20), (radius, radius, 40))
    start = (dice.uniform(-2, 2), 4 * speed + radius, 10)
    goal = moving((0, (0, -30, start[2])), (240, (0, -20 * speed, start[2])))
    birds = show(
        cue("sphere", count=count, filled=True, spacing=1.2),
        at=start,
        behaviors=(behavior("boids", speed=speed, target=goal),),
        obstacles=[tower],
        facing="travel",
        bank=0.6,
    )
    return sample(birds, np.arange(240)), radius, speed


@pytest.mark.parametrize("seed", seeds(3))
def test_boids_part_early_for_a_tower_and_stay_upright(seed):
    played, radius, _ = at_the_tower(seed)
    tower, places = rules.Wall((-radius,) * 2, (radius,) * 2), played.positions
    assert rules.least_room(places, [tower]) > 0.25 and (places[-1, :, 1] < -radius).all()
    assert -np.diff(rules.speeds(places, 24), axis=0).min() < 0.5
    assert rules.is_upright(played.rotations) and rules.least_gap(places)[0] > 0.499


@pytest.mark.parametrize("seed", seeds(3))
def test_flyers_perch_in_the_world_whatever_their_route_does(seed):
    dice = np.random.default_rng(seed)
    wire = points3([(x, 0, 0) for x in range(12)]) * 0.7 + dice.uniform((-20, -20, 0), (20, 20, 5))
    birds = show(
        cue("sphere", count=12, spacing=1.5),
        cue("custom", 60, duration=140, points=wire, space="world"),
        cue("sphere", 330, duration=120, count=12, spacing=1.5),
        route=route("waypoints", points=points3([(0, 0, 20), (30, -25, 22)]), speed=2, start=0),
        behaviors=(behavior("boids", speed=7),)[: seed % 2],
        facing="travel",
        bank=0.6,
        models=BIRDS,
        **({"ground": terrain(lambda x, _: 0 * x, 90, 2)} if seed % 3 == 2 else {}),
    )
    played = sample(birds, np.arange(460))
    assert same_places(played.positions[325], wire, 1e-3) and rules.is_upright(played.rotations)
    close(ups(played.rotations[325]), (0, 0, 1)), close(played.walking[325], 0)
    assert played.walking[[100, 380]].min() == 1 and played.positions[-1, :, 2].min() > 12
    assert rules.turn_rates(played.rotations, 24).max() < 8.1
    assert rules.accelerations(played.positions[20:], 24).max() < 20
    # They glide down, and beat faster on the way up.
    assert played.running[100:180].max(0).min() == 1
    assert (played.phases[414] - played.phases[366]).min() > 2 * 4 * 1.1


def test_one_that_begins_in_the_world_goes_home_there():
    group = show(
        cue("line", count=4, space="world"),
        cue("ring", 10, duration=10),
        cue("grid", 40, duration=10, reuse="home"),
        at=(30, 5),
        route=route("waypoints", points=points3([(30, 5), (30, 60)]), speed=9, start=0),
    )
    first, along, last = sample(group, [0, 30, 90]).positions
    close(first.mean(0), 0), close(last, first), close(along.mean(0)[0], 30)


@pytest.mark.parametrize("flocks", [False, True])
def test_flyers_that_are_hit_drop_to_the_ground(flocks):
    birds = show(
        cue("sphere", count=20, spacing=2),
        at=(0, 0, 25),
        behaviors=(behavior("boids"),)[:flocks],
        casualties=(casualties(20, 30, count=5),),
    )
    played = sample(birds, np.arange(220))
    down = played.fallen[-1]
    assert down.sum() == 5 and played.positions[-1, ~down, 2].min() > 10
    close(played.positions[played.fallen][:, 2], 0)
    assert (rules.speeds(played.positions, 24) * played.fallen[:-1]).max() < 1e-4


def perching(**more):
    return show(
        cue("sphere", count=20, filled=True, spacing=1.5),
        cue("line", 48, 144, offset=(5, 0, 6), spacing=0.6, space="world"),
        cue("sphere", 300, 120, filled=True, spacing=1.5),
        at=(-30, 0, 12),
        behaviors=(behavior("boids", speed=7),),
        **more,
    )


def test_casualties_on_a_perch_leave_the_flight_there_alone_and_stay_where_they_fell():
    whole = sample(perching(), range(60))
    SOLUTIONS.clear()
    hit = sample(perching(casualties=(casualties(250, 12, count=4),)), [*range(60), 295, 340])
    close(hit.positions[:60], whole.positions)
    close(*hit.positions[-2:, hit.fallen[-1]], 0.01)
