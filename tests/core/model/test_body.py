"""Steering, obstacles, Keep Apart and Check all go by each unit's own body."""

import random

import numpy as np
import pytest
from building import cue, pillar, role, route, sample, show, steering
from sweeps import seeds


@pytest.fixture(params=seeds(2))
def dice(request):
    return random.Random(request.param)


def mixed(dice):
    """Roles of two sizes, and each unit's radius."""
    large, small = dice.uniform(0.6, 0.9), dice.uniform(0.1, 0.2)
    roles = role("Horse", count=4, unit_radius=large), role("Dog", count=4, unit_radius=small)
    return roles, np.repeat((large, small, 0.25), 4)


def test_steered_units_keep_the_sum_of_their_radii(dice):
    roles, radii = mixed(dice)
    ring = {"radius": 5, "assignment": "index"}
    cues = cue("ring", count=12, **ring), cue("ring", 5, 60, rotation=(0, 0, np.pi), **ring)
    formation = show(*cues, roles=roles, steering=steering(trade=False), keep_apart="off")
    places = sample(formation, range(400)).positions
    first, second = np.triu_indices(12, 1)
    gaps = np.linalg.norm(places[:, first] - places[:, second], axis=2).min(0)
    shares = gaps / (radii[first] + radii[second])
    assert 0.97 < shares.min() < 1.1 and np.abs(places[-1] + places[0]).max() < 0.01


@pytest.mark.parametrize(
    "how", [{"keep_apart": "off"}, {"keep_apart": "off", "steering": steering()}, {}]
)
def test_each_passes_a_post_by_its_own_radius(dice, how):
    roles, radii = mixed(dice)
    way = route("waypoints", points=np.array([(0, 20, 0), (0, -20, 0.0)]), speed=1.5, start=0)
    file = cue("column", count=12, files=1, spacing=2.5)
    formation = show(file, roles=roles, route=way, obstacles=[pillar(0.2, (0.1, 0))], **how)
    places = sample(formation, range(700)).positions[..., :2]
    room = np.linalg.norm(places - (0.1, 0), axis=2).min(0) - 0.2
    assert (room > 0.98 * radii).all() and room[4:8].min() < radii[0] / 2
