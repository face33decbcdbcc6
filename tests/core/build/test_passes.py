"""A plan is whole once it is built, whoever plays it."""

import random
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from building import behavior, casualties, cue, sample, snapshot
from sweeps import seeds

from muster.core.base.work import finish
from muster.core.build.passes import build_plan
from muster.core.motion.player import Player


@pytest.mark.parametrize("seed", seeds(4))
def test_a_plan_seats_its_units_as_a_players_plan_does(seed):
    dice = random.Random(seed)
    spin = behavior("rotate", speed=dice.uniform(1, 3))
    whole = snapshot(
        cue("line", count=dice.randint(8, 30), behaviors=(spin,)),
        cue("wedge", 20, 30, speed=dice.choice((0, 3))),
        cue("arc", 300, 30, behaviors=(spin,)),
        casualties=(casualties(150, count=3),) * (seed % 2),
    )
    plan, player = build_plan(whole), Player(whole)
    finish(plan.timeline.seat(plan.timeline.cues[-1]))
    sample(player, [400])
    for own, played in zip(plan.timeline.cues, player.plan.timeline.cues, strict=True):
        assert np.array_equal(own.seating.slot, played.seating.slot) and own.end == played.end
    for thing, name in ((plan, "falls"), (plan.timeline.cues[1], "start")):
        with pytest.raises(FrozenInstanceError):
            setattr(thing, name, None)
