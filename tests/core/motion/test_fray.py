from dataclasses import replace

import motion_rules as rules
import numpy as np
import pytest
from building import block, casualties, cue, keyed, order, peer, sample, show, snapshot, with_foes
from measures import close, forwards
from sweeps import first_case, seeds

from muster.core.base.cache import SOLUTIONS
from muster.core.base.errors import MusterError


def armies(counts, later=(), answers=True, apart=25, speed=3, lots=(), how=(), **own):
    """Red engages Blue, and then has some later orders."""
    red, blue = peer(), peer()
    how = {"speed": speed, **dict(how)}
    orders = (order("engage", target=blue, **how), *(each(blue) for each in later))
    grids = [cue("grid", count=count, spacing=1.2) for count in counts]
    red.snapshot = snapshot(grids[0], uid=1, at=(0, apart), orders=orders, casualties=lots, **own)
    answer = (order("engage", target=red, **how),)[:answers]
    blue.snapshot = snapshot(grids[1], uid=2, at=(3, 0), orders=answer, **own)
    return red.snapshot, blue.snapshot


def planned(player, frames):
    return np.array([player.targets.at(frame).poses.positions for frame in frames])


def test_most_of_two_armies_are_in_pairs_ten_seconds_after_they_meet():
    red, blue = with_foes(*armies((150, 150), apart=40, keep_apart="off"))
    frame = red.plan.breaks_from + 12 * 24
    ours, theirs = (planned(each, [frame])[0] for each in (red, blue))
    gaps = np.linalg.norm(ours[:, None] - theirs, axis=2).min(1)
    assert (np.abs(gaps - 1.2) < 0.3).mean() > 0.75
    # They stand over an area, and not along a line.
    assert np.std(ours[:, 1]) > 4 and abs(ours[:, 1].mean() - theirs[:, 1].mean()) < 2


@pytest.mark.parametrize("seed", seeds(3))
def test_pairs_stand_face_to_face_and_the_bereft_find_the_next(seed):
    dice = np.random.default_rng(seed)
    few, distance = int(dice.integers(3, 12)), dice.uniform(0.9, 2)
    lots = (casualties(300, 72, count=3, during="engaged"),)
    players = with_foes(
        *armies((few + 5, few), answers=seed % 2, lots=lots, how={"distance": distance})
    )
    red, blue = (sample(each, np.arange(700)) for each in players)
    assert red.fallen[-1].sum() == 3 and red.engaged[299:373, red.fallen[-1]].any(0).all()
    assert red.engaged[-1].sum() == blue.engaged[-1].sum() == few
    ours, theirs = (each.positions[-1, each.engaged[-1]] for each in (red, blue))
    looks = ours + distance * forwards(red.rotations[-1, red.engaged[-1]])
    assert np.linalg.norm(looks[:, None] - theirs, axis=2).min(1).max() < 0.45
    assert rules.least_gap(np.concatenate([red.positions, blue.positions], 1))[0] > 0.499
    assert not rules.speeds(red.positions[-24:], 24).any()


@pytest.mark.parametrize("by", ["order", "cue"])
@first_case
def test_they_form_up_again_and_the_past_stays(by):
    red, blue = armies((12, 12))
    later = armies((12, 12), later=[lambda _: order("move", 300, to=(20, 20, 0))])
    if by == "cue":
        later = replace(red, cues=(*red.cues, cue("line", 300, spacing=1.2))), blue
    before, after = (with_foes(*each)[0] for each in ((red, blue), later))
    close(*(planned(each, np.arange(0, 300, 1.7)) for each in (before, after)), 1e-9)
    end = sample(after, [900])
    alone = replace(after.plan, fray=None)
    close(end.positions[0], type(after.targets)(alone).at(900).poses.positions)
    assert not end.engaged.any()


def test_a_frame_is_the_same_in_any_order_and_from_either_side():
    both = armies((9, 14), lots=(casualties(150, count=2, during="engaged"),))
    first = planned(with_foes(*both)[1], [400, 130.5])
    SOLUTIONS.clear()
    red, blue = with_foes(*both)
    planned(red, [20, 500])
    close(planned(blue, [130.5, 400])[::-1], first, 0)


@pytest.mark.parametrize("seed", seeds(2))
def test_a_rout_fans_out_round_a_wall_and_not_through_the_enemy(seed):
    dice, red, blue = np.random.default_rng(seed), peer(), peer()
    wall = rules.Wall((dice.uniform(-9, -3), 20), (dice.uniform(3, 9), 21))
    flee = order("scatter", 10, away_from_object=blue, speed=dice.uniform(2, 4))
    grid = cue("grid", count=int(dice.integers(9, 30)), spacing=1.2)
    red.snapshot = snapshot(grid, uid=1, at=(0, 10), orders=(flee,), obstacles=[block(*wall)])
    blue.snapshot = snapshot(grid, uid=2)
    places = sample(with_foes(red.snapshot, blue.snapshot)[0], np.arange(700)).positions
    assert rules.least_room(places, [wall]) > 0.249 and rules.least_gap(places)[0] > 0.499
    assert places[..., 1].min() > 5 and np.linalg.norm(places[-1] - places[0], axis=1).min() > 18
    assert np.ptp(places[-1, :, 0]) > 25 and rules.accelerations(places, 24).max() < 6


def test_what_cannot_break_ranks_is_refused():
    with pytest.raises(MusterError, match="turn radius cannot break ranks"):
        with_foes(*armies((4, 4), turn_radius=3))


@pytest.mark.parametrize("seed", seeds(3))
def test_a_loose_charge_arrives_over_a_second_and_keeps_its_shape(seed):
    dice = np.random.default_rng(seed)
    fps, speed, turn = (24, 30, 60)[seed % 3], dice.uniform(2, 5), dice.uniform(-1, 1)
    charge = order("move", fps, to=(30 * np.sin(turn), -30 * np.cos(turn), 0), speed=speed)
    grid, frames = cue("grid", count=int(dice.integers(20, 70)), spacing=1.4), np.arange(25 * fps)
    parade, mob = (
        sample(show(grid, orders=(charge,), fps=fps, seed=seed, discipline=each), frames).positions
        for each in (1, 0.3)
    )
    halts = len(frames) - (rules.speeds(mob, fps) > 0.1)[::-1].argmax(0)
    assert np.ptp(halts) >= fps and rules.least_gap(mob)[0] > 0.499
    assert 0.05 < np.linalg.norm(mob[-1] - parade[-1], axis=1).max() < 0.35
    errors = (mob - mob.mean(1, keepdims=True)) - (parade - parade.mean(1, keepdims=True))
    assert np.linalg.norm(errors, axis=2).mean(1).max() < 0.4 * speed
    assert rules.accelerations(mob, fps).max() < 6 and not rules.speeds(mob[-fps:], fps).any()


def test_keys_on_discipline_leave_the_past_and_nobody_goes_back():
    march = {"orders": (order("move", to=(0, -99, 0), speed=3),), "keep_apart": "off"}
    slack = keyed((100, 1), (101, 0), (250, 0), (251, 1))
    parade, loose = (
        planned(show(cue("grid", count=30), discipline=each, **march), range(740))
        for each in (1, slack)
    )
    close(loose[:101], parade[:101], 1e-9), close(loose[695:], parade[695:], 1e-9)
    speeds = -np.diff(loose[60:700, :, 1], axis=0) * 24
    assert speeds.min() > 0.5 and 3.3 < speeds.max() < 3.9


@pytest.mark.parametrize("seed", seeds(2))
def test_a_loose_charge_has_no_jolt_of_its_own(seed):
    charge = (order("move", to=(0, -40, 0), speed=3),)
    parade, loose = (
        planned(show(cue("grid", count=60), orders=charge, seed=seed, discipline=each), range(130))
        for each in (1, 0.3)
    )
    pushes = [np.abs(np.diff(each, 2, axis=0)).max() for each in (parade, loose)]
    assert pushes[1] < 1.25 * pushes[0]
