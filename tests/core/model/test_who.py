"""Cues, clips and casualties pick their units in one way."""

import random
from dataclasses import replace

import numpy as np
import pytest
from building import block, casualties, cue, moving, positions, role, route, sample, snapshot
from measures import close
from sweeps import seeds

from muster.core.base.errors import MusterError
from muster.core.model.snapshot import Gait, Models
from muster.core.motion.player import Player
from muster.core.schema.settings import ClipSettings

ROLES = (role("Horse", count=9, place="flanks"), role("Foot", count=20))
ACTOR = Models(gaits=(Gait(0, 1, True, 2, 0, 1, clip_frames=(10,)),))


def army(*later, **more):
    selections = {"Odd": np.arange(1, 36, 2)}
    first = cue("grid", count=36)
    return snapshot(first, *later, roles=ROLES, selections=selections, keep_apart="off", **more)


def random_who(dice, places):
    """Settings, and the mask that they mean for units at some places."""
    units, own, mask = np.arange(36), {}, np.ones(36, bool)
    for name in dice.sample(("roles", "selection", "inside"), dice.randint(1, 3)):
        if name == "roles":
            own[name] = dice.choice(("Horse", "Foot", "Horse, Foot"))
            mask &= (units < 9) & ("Horse" in own[name]) | (units >= 9) & (units < 29) & (
                "Foot" in own[name]
            )
        elif name == "selection":
            own[name], mask = "Odd", mask & (units % 2 == 1)
        else:
            edge = np.median(places[:, 0]) + dice.uniform(-1, 1)
            own[name], mask = block((edge, -99), (99, 99)), mask & (places[:, 0] > edge)
    return own, mask


@pytest.mark.parametrize("seed", seeds(10))
def test_all_three_pick_the_same_units(seed):
    dice = random.Random(seed)
    start, goal = dice.uniform(1, 90), (dice.uniform(-9, 9), dice.uniform(-9, 9), 0)
    moves = dice.choice(({}, {"anchor": moving((0, (0, 0, 0)), (99, goal))}))
    plain = Player(army(**moves))
    own, mask = random_who(dice, positions(plain, start))
    raised = Player(army(cue("line", start, 10, offset=(0, 0, 5), **own), **moves))
    assert np.array_equal(positions(raised, 200)[:, 2] > 4, mask)
    close(sample(raised, [0, start]).positions, sample(plain, [0, start]).positions, 1e-9)
    part = dice.choice(({}, {"count": 3}, {"use_share": True, "share": 0.5}))
    wanted = min(3, mask.sum()) if "count" in part else round(mask.sum() * part.get("share", 1))
    fallen = sample(
        Player(army(casualties=(casualties(start, **own, **part),), **moves)), 300
    ).fallen[0]
    clip = ClipSettings(start=start, **own, **part)
    playing = (
        Player(replace(army(**moves), clips=(clip,), models=ACTOR)).acting.clip_times(0, 300) > 0
    )
    for picked in (fallen, playing):
        assert picked.sum() == wanted and not (picked & ~mask).any()


def test_those_inside_can_leave_on_a_route_and_the_fallen_stay():
    away = route("destination", goal=(30, 0, 0), speed=9, start=60)
    right = block((0, -9), (9, 9))
    lot = casualties(5, 20, count=4, inside=right, close_ranks=False)
    formation = Player(army(cue("line", 50, inside=right, route=away), casualties=(lot,)))
    result = sample(formation, [0, 300])
    left = (result.positions[0, :, 0] > 0) & ~result.fallen[1]
    assert left.sum() == 14 and np.array_equal(result.positions[1, :, 0] > 20, left)


@pytest.mark.parametrize("own", [{"roles": "Cook"}, {"selection": "Even"}, {"count": 37}])
def test_what_is_not_there_is_an_error(own):
    with pytest.raises(MusterError, match=r"Cook|Even|37"):
        Player(replace(army(), clips=(ClipSettings(**own),))).plan.verify()
