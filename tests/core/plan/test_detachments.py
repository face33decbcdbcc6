import random

import motion_rules as rules
import numpy as np
import pytest
from building import (
    behavior,
    cue,
    curve,
    moving,
    order,
    points3,
    positions,
    role,
    route,
    sample,
    show,
)
from measures import close, forwards, same_places
from sweeps import first_case, seeds

from muster.core.base.errors import MusterError

ROLES = (role("Horse", count=6, place="rear"), role("Foot", count=18))
MARCH = (order("move", to=(0, -60, 0)),)
AWAY = (30, 10, 0)


def army(*cues, **more):
    return show(cue("grid", count=24, columns=6), *cues, roles=ROLES, orders=MARCH, **more)


def sent(way, start=50, **more):
    return cue("line", start, 60, roles="Horse", route=way, **more)


@pytest.mark.parametrize("seed", seeds(2))
@pytest.mark.parametrize("kind", ["path", "waypoints", "destination", "target", "leader"])
@first_case
def test_roles_go_their_own_way_until_a_later_cue_takes_them_back(seed, kind):
    start, points = random.Random(seed).uniform(10, 90), points3([(0, 0), AWAY[:2]])
    own = {
        "path": {"curve": curve(points), "start": 0, "end": 300},
        "waypoints": {"points": points, "speed": 3},
        "destination": {"goal": AWAY, "speed": 3},
        "target": {"target": moving((0, AWAY)), "distance": 0, "speed": 3},
        "leader": {"leader": moving((90, (0, 0, 0)), (400, AWAY))},
    }[kind]
    formation = army(
        sent(route(kind, with_cue=True, **own), start), cue("grid", 800, columns=6, speed=3)
    )
    close(positions(formation, start - 1), positions(army(), start - 1), 0.02)
    away, plain = positions(formation, 790), positions(army(), 790)
    close(away[:6].mean(0), AWAY, 1e-3)
    close(away[6:], plain[6:])
    result = sample(formation, np.arange(formation.plan.timeline.cues[-1].end + 200))
    assert same_places(result.positions[-1], plain, 1e-4)
    assert rules.least_gap(result.positions)[0] > 0.499
    assert rules.speeds(result.positions[800:], 24).max() < 3.3


def test_the_rest_can_change_shape_meanwhile_and_behaviors_reach_both():
    way = route("destination", goal=AWAY, with_cue=True)
    lifted = (behavior("transform", offset=(0, 0, 2)),)
    ends = positions(army(sent(way), cue("ring", 200, 96, roles="Foot"), behaviors=lifted), 900)
    close(ends[:6].mean(0), np.add(AWAY, (0, 0, 2)), 1e-3)
    radii = np.linalg.norm(ends[6:] - (0, -60, 2), axis=1)
    close(radii, radii[0])


def test_a_detachment_needs_roles():
    formation = army(cue("line", 5, route=route("destination")))
    with pytest.raises(MusterError, match=r"^line, route: a cue needs roles"):
        formation.plan.verify()


def test_each_role_has_its_own_size_and_forward():
    roles = (role("Horse", count=2, unit_scale=2, forward="x"),)
    result = sample(show(cue("line", count=4), roles=roles, unit_scale=1.5), 0)
    close(result.scales[0, :, 0], (3, 3, 1.5, 1.5))
    # A model that faces +X must be turned until that is -Y, which takes its own -Y to -X.
    close(forwards(result.rotations[0]), [(-1, 0, 0)] * 2 + [(0, -1, 0)] * 2)
