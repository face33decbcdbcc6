"""A finding is one unbroken violation by one set of units."""

import re

import numpy as np
import pytest
from building import behavior, block, cue, findings, moving, sample, show
from measures import close
from scipy.spatial import cKDTree
from sweeps import seeds

from muster.core.base.signals import Constant
from muster.core.checks.near_pairs import telling_pairs


def straight(*shapes, duration=10, **values):
    """Units that go straight from each shape to the next."""
    later = (
        cue("custom", at * duration, duration, points=each, assignment="index", easing="linear")
        for at, each in enumerate(shapes[1:])
    )
    return show(cue("custom", points=shapes[0], **values), *later)


def swapping(misses):
    """Pairs, far from each other, whose units pass at these distances."""
    start = np.array([(x, 5 * at + y) for at, m in enumerate(misses) for x, y in ((-2, 0), (2, m))])
    return start, start * (-1, 1)


def test_separate_pairs_that_collide_at_one_moment_are_named_one_by_one():
    names, misses = [f"Dancer {chr(65 + at)}" for at in range(12)], np.arange(6) * 0.07
    found = findings(straight(*swapping(misses), names="\n".join(names)))
    assert sorted(each.units for each in found) == [(at, at + 1) for at in range(0, 12, 2)]
    for each in found:
        assert all(names[unit] in each.message for unit in each.units)
        close([each.frame, each.value], [5, misses[each.units[0] // 2]])


def test_a_pair_that_meets_twice_is_two_findings():
    start, end = swapping([0.1])
    close([each.frame for each in findings(straight(start, end, start, duration=6))], [3, 9])


@pytest.mark.parametrize("pairs", [100, 101, 450])
def test_past_a_hundred_the_worst_are_listed_and_the_rest_counted(pairs):
    misses = np.random.default_rng(pairs).permutation(pairs) / pairs * 0.4
    found = findings(straight(*swapping(misses)))
    close(sorted(each.value for each in found[:100]), np.sort(misses)[:100])
    counts = [int(re.match(r"(\d+) more", each.message)[1]) for each in found[100:]]
    assert counts == [pairs - 100] * (pairs > 100)


def test_a_tight_layout_is_one_finding():
    [finding] = findings(show(cue("grid", count=64, spacing=1)), 700, min_distance=1.2)
    assert sorted(finding.units) == list(range(64)) and "62 more units" in finding.message


@pytest.mark.parametrize("seed", seeds(12))
def test_the_units_of_all_findings_are_those_that_dense_samples_show_too_near(seed):
    random = np.random.default_rng(seed)
    count, kept = random.integers(12, 40), random.integers(3, 12)
    shapes = [
        cue("poisson", count=count, seed=seed),
        cue("ring", 1, 9, count=kept, stagger=seed % 4),
    ]
    shapes.append(cue("grid", 10, random.integers(3, 9), count=count, assignment="random"))
    formation = show(*shapes, behaviors=(behavior("rotate", speed=random.uniform(0, 4)),))
    poses = sample(formation, np.linspace(0, 20, 1601))
    first, second = np.triu_indices(count, 1)
    radii = 0.25 * poses.scales[..., 0]
    gaps = np.linalg.norm(poses.positions[:, first] - poses.positions[:, second], axis=2)
    depths = (radii[:, first] + radii[:, second] - gaps) * (radii[:, first] * radii[:, second] > 0)
    found = findings(formation)
    for each in found:
        assert each.units[0] != each.units[1]
        assert depths[:, (first == each.units[0]) & (second == each.units[1])].max() > -0.02
    deep = depths.max(0) > 0.02
    listed = (
        any({a, b} <= set(f.units) for f in found)
        for a, b in zip(first[deep], second[deep], strict=True)
    )
    assert deep.any() and (len(found) > 100 or all(listed))


@pytest.mark.parametrize("count", [1, 30, 900])
@pytest.mark.parametrize("moves", [False, True])
def test_a_figure_that_is_outside_the_fence_throughout_is_one_finding(count, moves):
    anchor = moving((0, (90, 0, 5)), (600, (90 + 30 * moves, 0, 5)))
    formation = show(cue("grid", count=count), anchor=anchor)
    fence = Constant(block((-50, -50, 0), (50, 50, 50)))
    [finding] = findings(formation, 600, geofence=fence)
    assert len(finding.units) == count and "from frame 0 to 600" in finding.message
    close(finding.value, sample(formation, 600).positions[0, :, 0].max() - 50)


def test_each_trip_over_the_fence_is_found_however_short():
    keys = [(at, (50.2 if at in (7, 9, 100) else 50.0001, 0, 5)) for at in range(120)]
    formation = show(cue("grid", count=1), anchor=moving(*keys))
    found = findings(formation, 119, geofence=Constant(block((-50, -50, 0), (50, 50, 50))))
    assert [each.frame for each in found if each.code == "geofence"] == [7, 9, 100]


def test_units_that_are_too_fast_together_are_one_finding_with_the_fastest_first():
    start = np.c_[np.zeros(5), np.arange(5) * 3]
    [finding] = findings(
        straight(start, start + np.outer([0.1, 2, 4, 3, 0.1], (1, 0))), max_speed_xy=1
    )
    assert finding.units == (2, 3, 1) and "of A 2 " in finding.message


@pytest.mark.parametrize("seed", seeds(3))
def test_a_heap_gives_few_pairs_with_its_closest_and_nearly_all_of_its_units(seed):
    random = np.random.default_rng(seed)
    count, side = random.integers(2500, 5000), random.uniform(2, 6)
    heap = random.uniform(0, side, (count, 3)) * (1, 1, seed % 2 * 0.3)
    points = np.r_[heap, [(50, 0, 0), (50.4, 0, 0), (60, 0, 0)]]
    pairs, is_heap = telling_pairs(
        np.array([points.T] * 2), np.full((2, count + 3), 0.25), np.r_[0, 1], None
    )
    gaps = cKDTree(points).query(points, 2)[0][:, 1]
    named = {*pairs.first, *pairs.second}
    assert is_heap and len(pairs.first) < 10 * count < len(cKDTree(points).query_pairs(0.5))
    close(pairs.distance.min(), gaps.min())
    assert {count, count + 1} <= named <= set(np.flatnonzero(gaps < 0.5))
    assert len(named) > 0.995 * count


def test_a_morph_into_a_heap_is_first_of_all_one_finding_with_its_units():
    start = np.indices((40, 30, 1)).reshape(3, -1).T * 1.0
    end = start / 9 + np.random.default_rng(0).uniform(0, 0.05, start.shape)
    first = min(findings(straight(start, end), 30), key=lambda each: each.value)
    assert len(set(first.units)) == len(first.units) == len(start)
    close(first.value, cKDTree(end).query(end, 2)[0][:, 1].min(), 1e-3)
