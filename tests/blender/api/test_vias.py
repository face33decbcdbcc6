"""Units pass their vias, and the others give way."""

import random

import motion_rules as rules
import numpy as np
import pytest
from measures import close
from scenes import new
from sweeps import seeds


@pytest.mark.parametrize("seed", seeds(6))
def test_units_pass_each_via_on_time_and_as_a_group(seed, scene, tmp_path):
    dice, show = random.Random(seed), new(count=20)
    how = dice.choice(({}, {"stagger": 20}, {"way": "turn"}, {"way": "follow"}, {"bow": 0.4}))
    easing = dice.choice(("smooth", "linear", "ease_in"))
    cue = show.set(keep_apart="off").add_cue("ring", 10, 80, easing=easing, **how)
    frames, units = np.arange(1, 100, 0.5), dice.sample(range(20), dice.randint(1, 4))
    plain = show.sample(frames).positions
    vias = [((dice.uniform(-9, 9), dice.uniform(-9, 9), 1), at) for at in (0.7, 0.3)]
    for point, at in vias:
        cue.add_via(units, point, at)
    show.save_preset(tmp_path / "show.json")
    show = scene.muster.from_preset(tmp_path / "show.json")
    led = show.sample(frames).positions
    for point, at in vias:
        there, index = show.sample([10 + 80 * at]).positions[0, units], int(18 + 160 * at)
        close(there.mean(0), point, 1e-5)
        if "stagger" not in how:
            close(there - there[0], plain[index, units] - plain[index, units[0]], 1e-5)
    close(np.delete(led, units, 1), np.delete(plain, units, 1))
    close(led[[0, 18, 178, -1]], plain[[0, 18, 178, -1]], 1e-6)
    if "way" not in how:
        assert np.abs(np.diff(led[19:178], 2, axis=0)).max() < 0.05
    show.cues[1].clear_vias(units)
    assert show.cues[1].vias == []


def test_without_a_time_a_unit_keeps_an_even_speed():
    show = new(count=4)
    cue = show.add_cue("line", 0, 200, easing="linear", offset=(10, 0, 0))
    for point in ((1, 6, 0), (9, -3, 0)):
        cue.add_via(2, point, at=None)
    # Between whole frames, a chord would cut a tight bend short.
    way = show.sample(np.linspace(0, 200, 1001)).positions[:, 2]
    steps = np.linalg.norm(np.diff(way, axis=0), axis=1)
    assert np.ptp(steps) < 0.02 * steps.mean()
    passed = [np.linalg.norm(way - via.point, axis=1) for via in cue.vias]
    assert max(map(min, passed)) < steps.mean() and passed[0].argmin() < passed[1].argmin()


def test_a_cues_speed_counts_the_way_through_a_via():
    show = new(count=4)
    show.add_cue("ring", 1, speed=2).add_via(0, (12, 0, 0))
    assert 1.95 < rules.speeds(show.sample(range(900)).positions, 24).max() < 2.01


@pytest.mark.parametrize("seed", seeds(3))
def test_the_others_give_way(seed):
    dice, show = random.Random(seed), new(count=25, spacing=1.3)
    cue = show.add_cue("grid", 10, 240, spacing=1.3, offset=(3, 0, 0))
    cue.add_via(
        unit := dice.choice((0, 4, 20, 24)), (dice.uniform(0.5, 2.5), dice.uniform(-1, 1), 0)
    )
    planned = show.sample(range(280)).positions
    apart = show.set(keep_apart="on").sample(range(280)).positions
    assert (
        rules.least_gap(planned, needs=0.5)[0] < 0.9 < 0.999 < rules.least_gap(apart, needs=0.5)[0]
    )
    close(apart[:, unit], planned[:, unit], 1e-6)


def test_what_cannot_be_led_is_refused():
    show = new(count=6)
    show.add_role("Few", count=2)
    cue = show.add_cue("ring", 5, roles="Few")
    for bad, words in (
        (lambda: show.cues[0].add_via(0, (0, 0, 0)), "first cue"),
        (lambda: cue.add_via(5, (0, 0, 0)), "that Cue 2"),
        (lambda: cue.add_via(0, (0, 0, 0), at=1), "at must"),
        (lambda: cue.add_via(0, "here"), "point must"),
        (lambda: cue.set(vias=[9, 9]), "damaged"),
    ):
        with pytest.raises(ValueError, match=words):
            bad()
    assert cue.vias == []
