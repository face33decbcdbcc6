"""An edit changes no pose long before the edited item, and nothing there is solved again."""

from dataclasses import replace

import numpy as np
import pytest
import signed_off
from building import casualties, cue, order, peer, pillar, route, sample, snapshot, steering
from late_edits import ARRAYS, judged, played
from sweeps import first_case, long_ones, seeds

from muster.core.base.cache import SHAPES, SOLUTIONS, TALLY


@pytest.mark.parametrize("seed", seeds(1))
def test_a_random_late_edit_leaves_the_earlier_frames_as_they_were(seed):
    assert judged(seed)[0] == []


def first_change(before, after, last):
    frames = np.arange(0, last, 2.0)
    old, new = ([sample(each, frames) for each in played(scene)] for scene in (before, after))
    differ = (
        (getattr(a, name) != getattr(b, name)).reshape(len(frames), -1).any(1)
        for a, b in zip(old, new, strict=True)
        for name in ARRAYS
    )
    return frames[np.any(list(differ), axis=0)][0]


def with_more(own, **items):
    return replace(own, **{name: (*getattr(own, name), item) for name, item in items.items()})


def fight(**more):
    charge = (order("follow", target=peer(), speed=3, distance=0.3),)
    lot = (casualties(160, 120, count=6),)
    return [
        snapshot(cue("grid", count=24, columns=6), at=(0, y), orders=charge, casualties=lot, **more)
        for y in (0, -30)
    ]


@pytest.mark.parametrize("priority", long_ones([0, 1], 1))
@pytest.mark.parametrize(
    "edit",
    [{"orders": order("move", 400, to=(0, 20, 0))}, {"cues": cue("line", 400, 90, spacing=1.4)}],
    ids=["retreat", "wider"],
)
@first_case
def test_a_retreat_or_a_wider_cue_leaves_the_fight(edit, priority):
    red, blue = fight(facing="travel")
    red = replace(red, settings=red.settings.replace(priority=priority))
    assert 280 <= first_change([red, blue], [with_more(red, **edit), blue], 440) <= 402


def among_trees(x, **more):
    trees = [pillar(0.4, (x + at - 1.3, -6 - 3 * at)) for at in range(3)]
    march = (order("move", to=(x, -20, 0)),)
    return snapshot(cue("grid", count=12), at=(x, 0), orders=march, obstacles=trees, **more)


def test_two_that_never_met_have_their_own_detours_until_one_is_sent_over():
    east, west = among_trees(0), among_trees(-70, time_origin=7)
    west = with_more(west, cues=cue("wedge", 40, 55))
    sent = with_more(east, orders=order("move", 300, to=(-70, -20, 0), speed=6))
    assert first_change([east, west], [sent, west], 340) >= 180
    places = np.hstack(
        [sample(each, range(300, 800, 2)).positions for each in played([sent, west])]
    )
    gaps = np.linalg.norm(places[:, :12, None] - places[:, None, 12:], axis=3)
    assert 0.4995 < gaps.min() < 0.6


def test_an_item_that_switches_keep_apart_on_does_so_only_from_its_own_time():
    crossing = cue("grid", 10, 60, assignment="random")
    plain = snapshot(
        cue("grid", count=16),
        crossing,
        replace(crossing, settings=crossing.settings.replace(start=420, cue_seed=3)),
    )
    lossy = with_more(plain, casualties=casualties(400, 5, count=1))
    assert first_change([plain], [lossy], 440) >= 280
    places = sample(played([lossy])[0], range(400, 500)).positions
    assert (np.linalg.norm(places[:, :, None] - places[:, None], axis=3) + np.eye(16)).min() > 0.499


def test_a_wider_cue_slows_a_wheel_from_its_own_start():
    narrow = snapshot(cue("grid", count=36), orders=(order("wheel", angle=6, speed=2),))
    wide = with_more(narrow, cues=cue("line", 200, 400))
    assert first_change([narrow], [wide], 240) >= 200
    places = sample(played([wide])[0], range(600, 700)).positions
    assert 1.5 < np.linalg.norm(np.diff(places, axis=0), axis=2).max() * 24 < 2.01


def test_a_formation_that_has_widened_takes_a_later_corner_as_a_wide_one():
    way = route("waypoints", points=np.array([(0, 0, 0), (0, -60, 0), (60, -60, 0.0)]), start=0)
    narrow, line = snapshot(cue("grid", count=25), route=way), cue("line", 200, 100)
    wide = with_more(narrow, cues=line)
    assert first_change([narrow], [wide], 240) >= 200
    always = snapshot(
        cue("grid", count=25), replace(line, settings=line.settings.replace(start=0)), route=way
    )
    later, all_along = (sample(played([each])[0], range(500, 900, 9)) for each in (wide, always))
    assert np.abs(later.positions - all_along.positions).max() < 1e-9


@pytest.mark.parametrize("steers", [False, True])
@first_case
def test_what_lies_before_an_edit_is_not_worked_out_again(steers):
    own = among_trees(0, facing="travel", **({"steering": steering()} if steers else {}))
    own = with_more(own, orders=order("move", to=(0, 20, 0)))
    sample(played([own])[0], [900])
    edited = with_more(own, cues=cue("ring", 860, 30))
    SHAPES.clear()
    before = TALLY.copy()
    resumed, again = sample(played([edited])[0], [900]), TALLY - before
    SOLUTIONS.clear(), SHAPES.clear()
    before = TALLY.copy()
    assert np.array_equal(sample(played([edited])[0], [900]).positions, resumed.positions)
    for work, whole in (TALLY - before).items():
        assert again[work] < 0.33 * whole or not work.endswith(("step", "window")), work


@pytest.mark.parametrize("seed", seeds(2))
def test_a_random_edit_moves_nothing_that_was_signed_off_and_breaks_no_rule(seed):
    assert signed_off.judged(seed)[0] == []
