import itertools

import numpy as np
import pytest
from building import behavior, cue, part, positions, role, sample, show
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sweeps import seeds

from muster.core.plan.cues.overlaps import overlaps

SIZED = {
    "ring": "radius",
    "circle": "radius",
    "line": "length",
    "star": "radius",
    "poisson": "size",
}


def least_travel(old, new):
    costs = cdist(old, new, "sqeuclidean")
    return costs[linear_sum_assignment(costs)].sum()


def spacing(points):
    return KDTree(points).query(points, 2)[0][:, 1].mean()


def shapes_of(band, at=1):
    view = band.view.listed[at]
    return [view.units_of_part(n) for n in range(len(band.snapshot.cues[at].shapes))]


@pytest.mark.parametrize("seed", seeds(12))
def test_parts_are_matched_together_and_have_equal_spacing(seed):
    random = np.random.default_rng(seed)
    count, kinds = int(random.integers(120, 400)), random.choice(list(SIZED), random.integers(2, 5))
    own = [
        {SIZED[kind]: random.uniform(6, 12), "offset": (30 * at - 30, random.uniform(-9, 9), 0)}
        for at, kind in enumerate(kinds)
    ]
    parts = [
        part(k, f"P{at}", **e) for at, (k, e) in enumerate(zip(kinds[1:], own[1:], strict=True))
    ]
    band = show(cue("poisson", count=count, seed=seed), cue(kinds[0], parts=parts, **own[0]))
    old, new = positions(band, 0), positions(band, 10)
    assert len(new) == count and ((new - old) ** 2).sum() < 1.001 * least_travel(old, new)
    gaps = [spacing(new[units]) for units in shapes_of(band)]
    assert max(gaps) < 1.2 * min(gaps) and not list(overlaps(band.plan.timeline.cues[1]))


def test_counts_go_by_names_then_counts_and_shares_and_then_evenly():
    parts = [
        part("line", "A", roles="Flags", offset=(0, 20, 0)),
        part("ring", "B", count=7, offset=(0, -20, 0)),
        part("ring", "C", use_share=True, share=0.25, offset=(20, 0, 0)),
        part("wedge", "D", offset=(-20, 0, 0)),
    ]
    band = show(cue("grid", count=60), cue("grid", parts=parts), roles=(role("Flags", count=6),))
    units = shapes_of(band)
    assert list(map(len, units)) == [16, 6, 7, 15, 16] and units[1] == list(range(6))
    with pytest.raises(ValueError, match="parts ask for 70"):
        positions(show(cue("grid", count=60, parts=[part("ring", count=70)])), 0)


def test_a_part_has_its_own_color_facing_delay_and_behaviors():
    look = {
        "coloring": "color",
        "color": (1, 0, 0, 1),
        "facing": "angle",
        "facing_angle": np.pi / 2,
    }
    spin = behavior("rotate", part="Part 2", use_range=True, start=30, end=900, fade_in=0)
    tint = behavior("tint", color=(0, 0, 1, 1), falloff="part", falloff_part="Part 1")
    own = cue(
        "line",
        parts=[part("ring", offset=(20, 0, 0), delay=12, **look)],
        offset=(-20, 0, 0),
        behaviors=[spin, tint],
    )
    band = show(cue("grid", count=24), own)
    line, ring = shapes_of(band)
    start, early, late, spun = (positions(band, frame) for frame in (0, 11, 22, 60))
    assert band.view.listed[1].end == 22 and np.allclose(early[ring], start[ring])
    assert np.allclose(early[line], spun[line]) and np.abs(late[ring] - spun[ring]).max() > 1
    assert np.allclose(spun[ring].mean(0), (20, 0, 0), atol=1e-5)
    poses = sample(band, 25)
    assert np.allclose(poses.colors[0, ring, :3], (1, 0, 0))
    assert np.allclose(poses.colors[0, line, :3], (0, 0, 1))
    assert np.allclose(np.abs(poses.rotations[0, ring]), (0.5**0.5, 0, 0, 0.5**0.5))
    assert np.allclose(poses.rotations[0, line], (1, 0, 0, 0))


@pytest.mark.parametrize("way", ["turn", "follow"])
def test_a_part_goes_its_own_way_and_keeps_its_neighbors_at_their_distance(way):
    own = part("line", offset=(14, -6, 0), rotation=(0, 0, np.pi / 2), way=way)
    band = show(cue("line", count=20), cue("line", parts=[own], offset=(-9, 0, 0)))
    straight, bent = shapes_of(band)
    start, middle, end = (positions(band, frame) for frame in (0, 5, 10))
    assert np.allclose(middle[straight], (start + end)[straight] / 2, atol=1e-5)
    assert bent == list(range(10, 20)) and spacing(middle[bent]) > 0.95


@pytest.mark.parametrize("seed", seeds(8))
def test_sections_take_their_runs_in_the_order_of_least_travel(seed):
    random = np.random.default_rng(seed)
    sizes = random.integers(4, 16, random.integers(2, 6)).tolist()
    roles = tuple(role(f"S{at}", count=n, place="section") for at, n in enumerate(sizes))
    first, second = random.choice(["line", "ring", "arc", "grid", "column"], 2)
    turn = (0, 0, random.uniform(0, 6.28))
    band, listed = (
        show(
            cue(first, count=sum(sizes)), cue(second, rotation=turn, sort_sections=on), roles=roles
        )
        for on in (True, False)
    )
    old, slots = positions(band, 0), band.view.listed[1].slots_at_rest.positions
    groups = np.split(old, np.cumsum(sizes)[:-1])

    def travel(order):
        runs = np.split(slots, np.cumsum([sizes[at] for at in order])[:-1])
        return sum(least_travel(groups[at], run) for at, run in zip(order, runs, strict=True))

    best = min(map(travel, itertools.permutations(range(len(sizes)))))
    assert ((positions(band, 10) - old) ** 2).sum() == pytest.approx(best, rel=2e-3)
    in_list_order = ((positions(listed, 10) - old) ** 2).sum()
    assert in_list_order == pytest.approx(travel(range(len(sizes))), rel=2e-3)


@pytest.mark.parametrize("mirror", [False, True])
def test_spares_leave_to_their_place_stay_there_and_come_back(mirror):
    away = cue("line", count=8, spare="leave", spare_place=(15, 4, 0), mirror=mirror)
    band = show(cue("grid", count=16), away, cue("ring", 20), cue("grid", 40, count=16))
    gone, later = positions(band, 10), positions(band, 30)
    spares = np.abs(gone[:, 0]) > 10
    assert spares.sum() == 8 and (gone[spares, 0] < 0).sum() == 4 * mirror
    assert np.abs(np.abs(gone[spares]) - (15, 4, 0)).max() <= 1 and np.allclose(
        gone[spares], later[spares]
    )
    assert np.abs(positions(band, 50)).max() < 2 and (sample(band, [10, 45]).scales > 0.99).all()
