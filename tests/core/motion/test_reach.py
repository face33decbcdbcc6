"""A formation's sampled reach holds all that it does."""

import random

import motion_rules as rules
import numpy as np
import pytest
from building import behavior, cue, keyed, order, route, sample, show, together
from sweeps import seeds

from muster.core.motion.reach import whole_reach


@pytest.mark.parametrize("seed", seeds(3))
def test_a_wave_that_carries_one_formation_through_another_keeps_them_apart(seed):
    dice = random.Random(seed)
    away, frequency = dice.uniform(25, 60), dice.uniform(0.02, 0.06)
    wave = behavior("wave", amplitude=1.3 * away, axis="x", along="y", frequency=frequency)
    both = together(
        show(cue("grid", count=9), behaviors=(wave,), keep_apart="on"),
        show(cue("grid", count=9), at=(away, 0), keep_apart="on"),
    )
    frames = np.arange(0, 24 / frequency, 0.25)
    passing, standing = (sample(each, frames).positions for each in both)
    assert passing[..., 0].max() > away + 2
    assert rules.least_gap(np.hstack((passing, standing)))[0] > 0.499


def random_behavior(dice):
    far, rate = dice.choice((1, 8, 50)), dice.choice((0.01, 0.3, 1, 3, 24 / 7))
    kind, own = dice.choice(
        (
            ("wave", {"amplitude": far, "frequency": rate, "axis": dice.choice("xyz")}),
            ("wave", {"amplitude": keyed((90, 0), (93, far), (96, 0))}),
            ("noise", {"amplitude": far, "frequency": rate}),
            ("flow", {"amplitude": far, "frequency": rate}),
            ("pulse", {"amount": dice.uniform(0, 4), "frequency": rate}),
            ("rotate", {"speed": rate, "axis": dice.choice("xyz")}),
            ("split", {"amount": far / 5, "frequency": rate}),
        )
    )
    start = dice.uniform(0, 900)
    brief = {"use_range": True, "start": start, "end": start + dice.uniform(30, 99)}
    return behavior(kind, **own, **dice.choice(({}, {}, brief, {"during": "morph"})))


@pytest.mark.parametrize("seed", seeds(12))
def test_no_unit_leaves_it(seed):
    dice = random.Random(seed)
    goal = (dice.uniform(-90, 90), dice.uniform(-90, 90), 0)
    moves = dice.choice(
        (
            {},
            {"route": route("destination", goal=goal, speed=9)},
            {"orders": (order("move", to=goal, speed=9), order("wheel", angle=5, speed=9))},
        )
    )
    arch = {"lift": dice.choice((0, 30)), "bow": dice.choice((0, 1)), "offset": goal}
    own = tuple(random_behavior(dice) for _ in range(dice.randint(0, 2)))
    second = cue("line", dice.uniform(0, 500), dice.uniform(5, 200), behaviors=own[1:], **arch)
    formation = show(cue("grid", count=dice.randint(1, 30)), second, behaviors=own[:1], **moves)
    low, high = whole_reach(formation.plan, 0)
    places = sample(
        formation, np.r_[np.arange(0, 1100, 0.9), np.arange(1100, 5000, 13.7)]
    ).positions
    assert (places > low).all() and (places < high).all()


def test_formations_that_stay_far_apart_are_not_one_group():
    swaying = {"behaviors": (behavior("wave"),), "keep_apart": "on"}
    one, other = together(show(cue("grid"), **swaying), show(cue("grid"), at=(40, 0), **swaying))
    assert one.group.formations == [one.apart] and other.group.formations == [other.apart]
