"""Overshoot, keyed progress, swept morphs, stagger by letter, and a cue's unit size."""

import random

import numpy as np
import pytest
from building import Blocks, cue, keyed, moving, placed, positions, sample, show
from measures import close, largest_step
from sweeps import seeds


@pytest.fixture(params=seeds(3))
def dice(request):
    return random.Random(request.param)


def rising(count=9, **values):
    """A line whose height is its progress."""
    second = cue("line", values.pop("start", 10), 40, offset=(0, 0, 1), **values)
    return show(cue("line", count=count), second)


def heights(formation, frames):
    return sample(formation, frames).positions[..., 2]


@pytest.mark.parametrize("amount", [0, 0.02, 0.11, 0.4, 1])
def test_overshoot_passes_the_goal_by_its_amount(amount):
    risen = heights(rising(easing="overshoot", overshoot=amount), np.arange(0, 60, 0.1))
    assert risen.max() == pytest.approx(1 + amount, abs=0.004)
    close(risen[[0, -1], 0], [0, 1])


def test_keys_shape_and_time_a_morph(dice):
    first = dice.uniform(0, 30)
    keys = [(first, 0), (first + 9, 0.8), (first + 20, -0.2), (first + dice.uniform(25, 90), 1)]
    formation, frames = rising(easing="keyed", progress=keyed(*keys)), np.arange(0, 130, 0.7)
    close(heights(formation, frames)[:, 3], np.interp(frames, *zip(*keys, strict=True)))
    morph = formation.plan.timeline.cues[1]
    close([morph.start, morph.end], [keys[0][0], keys[-1][0]])


def test_keys_may_leave_a_morph_halfway_and_the_next_goes_on_from_there():
    halfway = cue("line", offset=(0, 0, 1), easing="keyed", progress=keyed((5, 0), (15, 0.5)))
    formation = show(cue("line", count=4), halfway, cue("line", 50, offset=(0, 0, 2)))
    close(heights(formation, [15, 40, 55, 70])[:, 0], [0.5, 0.5, 1.25, 2])


def test_keyed_progress_is_staggered_and_without_keys_is_smooth():
    keys = keyed((10, 0), (20, 0.9), (50, 1))
    risen = heights(rising(easing="keyed", progress=keys, stagger=20), [10, 15, 35, 50])
    close(risen[:, [0, -1]].T, [[0, 0.9, 1, 1], [0, 0, 0.9, 1]])
    close(heights(rising(easing="keyed"), range(60)), heights(rising(), range(60)))


@pytest.mark.parametrize("shape", ["sphere", "box", "linear"])
def test_a_shape_sets_units_off_as_it_passes(dice, shape):
    pace, shift = dice.choice((0.05, 0.4, 6)), dice.uniform(-3, 3)
    wand = moving((10, (-12, 0, 1)), (10 + 24 / pace, (12, 0, 1)))
    second = cue(
        "line", 10, 8, offset=(0, 0, 1), easing="linear", falloff=shape, falloff_object=wand
    )
    formation = show(cue("line", count=9), second, at=(shift, 0))
    reached = 10 + (positions(formation, 0)[:, 0] + 12 - (shape != "linear")) / pace
    frames = np.arange(0, reached.max() + 20, 0.9)
    close(heights(formation, frames), ((frames[:, None] - reached) / 8).clip(0, 1), 1e-3)
    assert formation.plan.timeline.cues[1].end == pytest.approx(reached.max() + 8, abs=0.01)


def test_units_that_the_shape_never_reaches_stay_and_a_formation_may_move_through_it():
    second = {"falloff": "sphere", "falloff_object": placed((3, 0, 1), 1.5)}
    close(heights(rising(**second), 999)[0], [0] * 6 + [1] * 3)
    cues = [each.spec for each in rising(**second).plan.timeline.cues]
    risen = heights(show(*cues, anchor=moving((50, (0, 0)), (150, (20, 0)))), range(250))
    assert (risen[-1] == 1).all() and largest_step(risen[..., None]) < 0.05


class Strokes(Blocks):
    """Its two triangles are two letters of one word."""

    key = "strokes"

    def draw(self, *more):
        return super().draw(*more) | {"triangle_letters": np.array([(0, 0, 0), (1, 0, 0)])}


@pytest.mark.parametrize("leaving", [False, True])
@pytest.mark.parametrize(("order", "groups"), [("letter", 2), ("word", 1), ("line", 1)])
def test_stagger_goes_by_the_parts_of_a_text(order, groups, leaving):
    word, later = {"font": Strokes()}, {"offset": (0, 0, 1), "stagger": 5, "stagger_order": order}
    formation = (
        show(cue("text", count=40, **word), cue("grid", **later))
        if leaving
        else show(cue("grid", count=40), cue("text", **word, **later))
    )
    risen, text = heights(formation, 4)[0], positions(formation, 0 if leaving else 20)
    assert len(np.unique(risen.round(9))) == groups
    if groups == 2:
        across = text[:, 0] + text[:, 1]
        assert across[risen == risen.max()].max() < across[risen < risen.max()].min() + 1e-6


def test_a_cue_has_its_own_unit_size():
    small = cue("line", 10, 10, unit_scale=keyed((20, 0.5), (30, 2)), easing="linear")
    formation = show(cue("line", count=3, unit_scale=1.5), small, unit_scale=2)
    close(sample(formation, [0, 15, 20, 25, 40]).scales[:, 0, 0], [3, 2, 1, 2.5, 4])
    assert formation.state(22) != formation.state(23)


@pytest.mark.parametrize("stagger", [0, 10, 500])
def test_a_speed_is_that_of_the_fastest_unit_whatever_the_stagger(dice, stagger):
    speed = dice.uniform(0.3, 2)
    risen = heights(rising(speed=speed, stagger=stagger), np.arange(0, 700, 0.5))
    assert np.diff(risen, axis=0).max() * 48 == pytest.approx(speed, rel=0.01)
    close(risen[-1], 1)
