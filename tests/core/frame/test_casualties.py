import random

import motion_rules as rules
import numpy as np
import pytest
from building import (
    behavior,
    block,
    casualties,
    cue,
    doorway,
    order,
    pillar,
    points3,
    positions,
    role,
    route,
    sample,
    show,
    steering,
)
from measures import close, same_places, ups
from sweeps import first_case, long, seeds

from muster.core.base.errors import MusterError

MARCH = (order("move", to=(0, -30, 0)),)


@pytest.fixture(params=seeds(2))
def dice(request):
    return random.Random(request.param)


def army(*lots, cues=(), **more):
    return show(cue("grid", count=48, columns=8, spacing=1.2), *cues, casualties=lots, **more)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"steering": steering()},
        {"facing": "travel"},
        {"behaviors": (behavior("noise", weight=0.2),)},
    ],
    ids=lambda more: "".join(more),
)
@first_case
def test_the_fallen_stay_where_they_fell_and_nobody_treads_on_them(dice, more):
    start, duration, count = dice.randint(10, 90), dice.randint(20, 120), dice.randint(3, 20)
    orders = (*MARCH, order("about_face"), order("move", to=(0, 6, 0)))
    result = sample(
        army(casualties(start, duration, count=count), orders=orders, **more), np.arange(1000)
    )
    assert not result.fallen[start].any()
    assert (result.fallen[start + duration :].sum(1) == count).all()
    for unit in np.flatnonzero(result.fallen[-1]):
        down = result.fallen[:, unit].argmax()
        close(result.positions[down:, unit], result.positions[down, unit])
        close(result.rotations[down + 2 :, unit], result.rotations[-1, unit])
    assert rules.least_gap(result.positions)[0] > 0.499
    assert (ups(result.rotations[-1])[:, 2] < 0.1).tolist() == result.fallen[-1].tolist()


@pytest.mark.parametrize("turned_about", [False, True])
def test_ranks_close_from_behind(dice, turned_about):
    sign = 1 if turned_about else -1
    orders = (order("about_face"),) * turned_about + (order("move", to=(0, 30 * sign, 0)),)
    lot = {"count": dice.randint(3, 14), "seed": dice.randint(0, 99)}
    closed, left = (
        sample(army(casualties(40, close_ranks=each, **lot), orders=orders), 600)
        for each in (True, False)
    )
    whole, stands = positions(army(orders=orders), 600), ~closed.fallen[0]
    close(left.positions[0, stands], whole[stands])
    for x in np.unique(whole[:, 0].round(4)):
        file = np.isclose(whole[:, 0], x, atol=1e-3)
        fronts = whole[file][np.argsort(whole[file, 1] * -sign)][: (file & stands).sum()]
        assert not len(fronts) or same_places(closed.positions[0, file & stands], fronts, 1e-4)


def test_who_falls_goes_by_the_plan_alone():
    lot = casualties(100, inside=block((0, -9, 0), (9, -7, 3)))
    way = route("waypoints", points=points3([(0, 0), (0, -30)]), start=0)
    planned = positions(army(route=way), 100)
    inside = (planned[:, 0] > 0) & (np.abs(planned[:, 1] + 8) < 1)
    assert inside.any()
    for more in ({}, {"steering": steering(max_speed=1)}, {"obstacles": [pillar(0.5, (1, -8))]}):
        assert sample(army(lot, route=way, **more), 200).fallen[0].tolist() == inside.tolist()


def test_lots_pick_among_those_who_stand_by_role_and_selection():
    lots = (casualties(9, roles="Few"), casualties(5, selection="Some"), casualties(20, count=40))
    formation = army(
        *lots,
        roles=(role("Few", count=3),),
        selections={"Some": np.array([2, 7])},
        keep_apart="off",
    )
    assert np.bincount(formation.plan.falls.event + 1).tolist() == [4, 2, 2, 40]
    assert np.flatnonzero(formation.plan.falls.event == 0).tolist() == [0, 1]


def test_a_later_cue_is_laid_out_for_those_who_are_left(dice):
    count, ring = dice.randint(1, 20), {"offset": (30, 0, 0)}
    result = sample(army(casualties(5, count=count), cues=[cue("ring", 200, 400, **ring)]), 700)
    wanted = positions(show(cue("ring", count=48 - count, **ring)), 0)
    assert same_places(result.positions[0, ~result.fallen[0]], wanted, 1e-4)
    assert result.visible.all()


@pytest.mark.parametrize(
    ("values", "words"), [({}, "say who falls"), ({"count": 49}, "has 48 units")]
)
def test_wrong_casualties_are_named(values, words):
    with pytest.raises(MusterError, match=f"^Casualties: .*{words}"):
        army(casualties(5, **values))


@long
def test_those_who_stand_among_the_fallen_come_to_rest(dice):
    half, speed = dice.uniform(1, 2), dice.uniform(1, 2)
    lot = casualties(10, inside=block((-half, -half, -1), (half, half, 2)))
    again = cue("grid", 120, speed=speed, spacing=dice.choice((1, 1.2)))
    formation = show(cue("grid", count=49), again, casualties=(lot,))
    result = sample(formation, np.arange(1100))
    assert rules.least_gap(result.positions)[0] > 0.499
    assert rules.speeds(result.positions, 24).max() < 3 * speed
    assert rules.speeds(result.positions[500:], 24).max() < 1e-6
    down = result.fallen[-1]
    close(result.positions[-1, down], formation.targets.at(200).poses.positions[down], 0.5)


@pytest.mark.parametrize(
    "later",
    [
        {"layout": "ring", "count": 100},
        {"layout": "ring", "count": 95, "spare": "park"},
        {"layout": "ring", "count": 100, "way": "follow"},
        {"layout": "ring", "count": 100, "assignment": "index"},
        {"layout": "ring", "count": 100, "roles": "All"},
        {"layout": "custom", "points": [(n % 10 * 2, n // 10 * 2) for n in range(100)]},
        {"layout": "grid", "reuse": "first"},
        {"layout": "grid", "reuse": "previous"},
    ],
    ids=str,
)
@pytest.mark.parametrize("place", ["any", "front"])
def test_a_cue_with_more_slots_than_units_are_left_seats_them_all(later, place):
    formation = show(
        cue("grid", count=100),
        cue(start=80, **later),
        casualties=(casualties(5, 10, count=10),),
        roles=(role("All", count=100, place=place),),
        keep_apart="off",
    )
    poses = sample(formation, 200)
    left = poses.positions[0, ~poses.fallen[0]]
    assert len(left) == 90 and poses.visible.all()
    gaps = np.sort(np.linalg.norm(left[:, None] - left, axis=2), axis=1)[:, 1:3]
    assert gaps.min() > 0.99
    if later["layout"] == "ring":
        close(gaps, gaps.min(), 1e-6)


@pytest.mark.parametrize(("radius", "steps_up"), [(0.25, True), (0.4, False)])
def test_only_a_unit_of_the_same_size_takes_a_fallen_ones_place(radius, steps_up):
    roles = (role("Chief", unit_radius=radius), role("Rest", count=3))
    file = cue("custom", points=points3([(0, y) for y in range(4)]))
    formation = show(file, roles=roles, casualties=(casualties(5, 20, roles="Chief"),))
    before, after = positions(formation, 0), formation.targets.at(300).poses.positions
    close(after[1:], before[:-1] if steps_up else before[1:])


def test_spares_that_are_out_of_sight_do_not_fall(dice):
    seen = dice.randint(5, 9)
    lot = casualties(30, count=seen - 1, seed=dice.randrange(99))
    formation = show(cue("grid", count=40), cue("ring", count=seen), casualties=(lot,))
    result = sample(formation, [20, 99])
    assert result.fallen[1].sum() == seen - 1 and result.visible[0, result.fallen[1]].all()


def test_those_who_have_left_a_cue_take_no_part_in_closing_its_ranks(dice):
    roles = (role("Horse", count=12, place="rear"), role("Foot", count=18))
    cues = cue("grid", count=30, columns=6), cue("ring", 10, 40, roles="Horse", offset=(20, 0, 0))
    lot = casualties(400, count=dice.randint(3, 9), roles="Foot", seed=dice.randrange(99))
    before, after = (show(*cues, roles=roles, casualties=e, keep_apart="on") for e in ((), (lot,)))
    was, now = (sample(each, [30, 200, 600]).positions for each in (before, after))
    assert np.array_equal(was[:2], now[:2]) and np.array_equal(was[:, :12], now[:, :12])


def test_ranks_close_gently_on_the_way_into_a_gate():
    marching = show(
        cue("grid", count=48, columns=12, spacing=1.2),
        orders=(order("move", to=(0, -30, 0), speed=2.2),),
        obstacles=doorway(5, y=-14),
        casualties=(casualties(49, 120, count=6),),
        keep_apart="off",
    )
    played = sample(marching, range(60, 260))
    pushes = np.linalg.norm(np.diff(played.positions, 2, axis=0), axis=2) * 24**2
    assert pushes[:, ~played.fallen[-1]].max() < 6
