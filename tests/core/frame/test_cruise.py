"""The easing that speeds up, holds one speed and brakes."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import cue, curve, route, sample, show
from measures import close
from sweeps import seeds


def seconds_for(way, speed, push):
    return way / speed + speed / push if way > speed**2 / push else 2 * (way / push) ** 0.5


def assert_cruises(places, fps, way, speed, push):
    close(np.linalg.norm(places[-1] - places[0], axis=1).max(), way, 1e-6)
    top = min(speed, (way * push) ** 0.5)
    assert top - push / fps < rules.speeds(places, fps).max() < 1.005 * top
    assert 0.9 * push < rules.accelerations(places, fps).max() < 1.03 * push


@pytest.mark.parametrize("seed", seeds(4))
@pytest.mark.parametrize("kind", ["waypoints", "destination", "path", "cue", "timed cue"])
def test_it_holds_its_speed_and_keeps_to_the_units_acceleration(seed, kind):
    dice = random.Random(f"{seed} {kind}")
    fps, way = dice.choice((24, 30, 60)), dice.choice((dice.uniform(1, 3), dice.uniform(20, 60)))
    speed, push = dice.uniform(2, 7), dice.uniform(1, 5)
    frames, points = fps * seconds_for(way, speed, push), np.array([(0, 0, 0), (0, -way, 0)])
    own = {
        "waypoints": {"points": points, "speed": speed},
        "destination": {"goal": tuple(points[1]), "speed": speed},
        "path": {"curve": curve(points), "end": frames},
    }
    cues, more = [cue("grid", count=4)], {"fps": fps, "unit_acceleration": push}
    if kind in own:
        more["route"] = route(kind, start=0, easing="cruise", **own[kind])
    else:
        pace = {"speed": speed} if kind == "cue" else {"duration": frames}
        cues.append(cue("grid", 0, offset=(0, -way, 0), easing="cruise", **pace))
    player = show(*cues, **more)
    ends = player.plan.course.arrival if kind in own else player.plan.timeline.cues[1].end
    close(ends, frames, 0.3)
    assert_cruises(sample(player, np.arange(-2, frames + 4)).positions, fps, way, speed, push)


def test_it_brakes_for_a_wait_and_keeps_frames_that_are_too_few():
    points = np.array([(0, 0, 0), (0, -9, 0), (0, -30, 0)])
    halting = route("waypoints", points=points, waits=[0, 10], start=0, speed=4, easing="cruise")
    places = sample(show(cue("grid", count=1), route=halting), np.arange(-2, 260)).positions
    assert_cruises(places, 24, 30, 4, 4)
    hurried = show(cue("grid", count=1), cue("grid", 0, 10, offset=(30, 0, 0), easing="cruise"))
    close(sample(hurried, [5, 10]).positions[:, 0, 0], (15, 30))
