"""Spares count at their size, saved detours go on as unsaved ones, and a heap is refused."""

import tracemalloc

import numpy as np
import pytest
from building import behavior, cue, order, sample, show, snapshot, steering, together
from sweeps import seeds

from muster.core.base.cache import SOLUTIONS
from muster.core.base.work import finish
from muster.core.model.saved import SavedResults, flattened
from muster.core.motion.player import Player

LAYOUTS = ("grid", "ring", "wedge", "circle", "line", "hex")


@pytest.mark.parametrize("seed", seeds(10))
def test_spares_keep_apart_at_the_size_that_they_have(seed):
    random = np.random.default_rng(seed)
    counts, duration = random.integers(4, 50, 3), int(random.integers(24, 72))
    cues = [
        cue(
            str(random.choice(LAYOUTS[:5])),
            at * (duration + 4) - duration,
            duration,
            count=int(count),
            spacing=random.uniform(0.8, 1.6),
            stagger=random.choice([0, 0, 8]),
        )
        for at, count in enumerate(counts)
    ]
    more = {"steering": steering()} if seed % 5 == 4 else {}
    poses = sample(show(*cues, keep_apart="on", **more), np.arange(0, 2 * duration + 12, 0.25))
    first, second = np.triu_indices(counts.max(), 1)
    radii = 0.25 * poses.scales[..., 0]
    gaps = np.linalg.norm(poses.positions[:, first] - poses.positions[:, second], axis=2)
    needed = (radii[:, first] + radii[:, second]) * (radii[:, first] * radii[:, second] > 0)
    assert ((radii > 0.05) & (radii < 0.2)).any()
    assert (gaps >= 0.9999 * needed).all()


def mingling(gap):
    """Two blocks that face each other, and end with their ranks among each other's."""
    goals = ((0.5, gap / 2 + 0.5, 0), (0, gap / 2, 0))
    return [
        snapshot(cue("grid", count=16), at=(0, y), orders=(order("move", to=to, speed=0.4),))
        for y, to in zip((0, gap), goals, strict=True)
    ]


def parting(_):
    """Twins that begin on top of each other, part, and meet again."""
    orders = (order("move", to=(7, 0, 0), speed=0.9), order("move", to=(0.3, 0.2, 0), speed=0.9))
    return [snapshot(cue("grid", count=9), orders=own, keep_apart="on") for own in ((), orders)]


def looping(_):
    noise = behavior("noise", amplitude=0.5, size=0.7)
    return [snapshot(cue("grid", count=16), behaviors=(noise,), loop=72, keep_apart="on")]


@pytest.mark.parametrize("scene", [mingling, parting, looping])
@pytest.mark.parametrize("saved_on", [2, 300])
def test_detours_that_were_saved_half_solved_go_on_as_in_one_run(scene, saved_on):
    def played(saved):
        SOLUTIONS.clear()
        return together(*(Player(each, own) for each, own in zip(scene(8), saved, strict=False)))

    frames, nothing = np.arange(0, 700, 7), [SavedResults()] * 2
    whole = [sample(each, frames).positions for each in played(nothing)]
    begun = played(nothing)
    sample(begun[0], saved_on)
    stored = [SavedResults(flattened(finish(each.results(700, True)))) for each in begun]
    assert stored[0].detours()
    for player, wanted in zip(played(stored), whole, strict=True):
        assert np.array_equal(sample(player, frames).positions, wanted)


@pytest.mark.parametrize("spacing", [0.001, 0.02, 0.05, 0.1])
@pytest.mark.parametrize("count", [400, 8000])
def test_a_heap_is_refused_and_a_tight_layout_takes_no_more_memory_than_another(count, spacing):
    formation = show(cue("grid", count=count, spacing=spacing), keep_apart="on")
    tracemalloc.start()
    try:
        if count > 500 and spacing < 0.03:
            with pytest.raises(ValueError, match=r"grid: its slots are a heap.*unit_radius"):
                sample(formation, 5)
        else:
            assert sample(formation, 5).positions.shape == (1, count, 3)
        assert tracemalloc.get_traced_memory()[1] < 30_000 * count
    finally:
        tracemalloc.stop()
