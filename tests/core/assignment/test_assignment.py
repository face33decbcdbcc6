import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from measures import closest_approach, spacing
from scipy.optimize import linear_sum_assignment
from sweeps import first_case

from muster.core.assignment import optimal_assignment
from muster.core.base.errors import MusterError
from muster.core.geometry.partition import shape_of
from muster.core.schema.registry import LAYOUTS


def assert_optimal(a, b):
    match = optimal_assignment(a, b)
    assert sorted(match) == list(range(len(a)))
    # Centered, or the distance between the sets would hide a poor match.
    a, b = a - a.mean(0), b - b.mean(0)
    costs = ((a[:, None] - b) ** 2).sum(2)
    assert (
        costs[np.arange(len(a)), match].sum()
        <= 1.001 * costs[linear_sum_assignment(costs)].sum() + 1e-9
    )
    assert closest_approach(a, b[match]) >= min(spacing(a), spacing(b)) / np.sqrt(2) * (1 - 1e-5)


@given(
    st.integers(1, 130),
    st.integers(0, 2**31),
    st.sampled_from([1, 2, 3]),
    st.sampled_from([1, 2, 3]),
)
def test_random_sets_of_any_rank(count, seed, rank_a, rank_b):
    random = np.random.default_rng(seed)
    a, b = (
        random.normal(size=(count, rank)) @ random.normal(size=(rank, 3))
        for rank in (rank_a, rank_b)
    )
    assert_optimal(a, b)


@given(st.integers(2, 90), st.integers(0, 2**31), st.sampled_from([1e-3, 0.1, 0.6]))
def test_nearly_equal_sets(count, seed, jitter):
    random = np.random.default_rng(seed)
    a = LAYOUTS["grid"].function(count).positions
    assert_optimal(a, random.permutation(a + random.normal(size=a.shape) * jitter))


@pytest.mark.parametrize("target", ["ring", "circle", "wedge", "line", "column"])
@pytest.mark.parametrize("count", [450, 1700])
@first_case
def test_layouts_large_enough_for_shortlists_and_pruning(target, count):
    assert_optimal(
        LAYOUTS["grid"].function(count).positions, LAYOUTS[target].function(count).positions
    )


def test_solid_shapes_large_enough_for_pruning():
    random = np.random.default_rng(1)
    shell = random.normal(size=(1700, 3))
    assert_optimal(shell / np.linalg.norm(shell, axis=1)[:, None], random.random((1700, 3)))


def degenerate_cases():
    random = np.random.default_rng(2)
    cloud, other = random.random((2, 300, 3)) * (17, 17, 0)
    line = np.arange(300.0)[:, None] * (1, 0, 0)
    yield "coincident", np.zeros((300, 3)), cloud
    yield "both coincident", np.zeros((300, 3)), np.ones((300, 3))
    yield "perpendicular lines", line, line[:, [1, 0, 2]]
    yield "nearly collinear", line + random.normal(size=line.shape) * 0.01, cloud
    yield "stacks", np.repeat(cloud[:3], 100, axis=0), other
    yield "outlier", np.r_[cloud[:-1], [[1e6, 0, 0]]], other
    yield "far cluster", np.r_[cloud[:-9], other[:9] + 1e3], np.r_[other[:-9], cloud[:9] + 1e3]
    yield "far from the origin", cloud + 1e6, other + 1e6


@pytest.mark.parametrize("case", list(degenerate_cases()), ids=lambda case: case[0])
def test_degenerate_input(case):
    assert_optimal(*case[1:])


def test_no_points():
    assert len(optimal_assignment(np.empty((0, 3)), np.empty((0, 3)))) == 0


def test_bad_input_is_refused():
    with pytest.raises(MusterError, match="finite"):
        optimal_assignment(np.full((3, 3), np.nan), np.zeros((3, 3)))
    with pytest.raises(MusterError, match="3 points to 4"):
        optimal_assignment(np.eye(3), np.ones((4, 3)))


@given(st.floats(0.01, 100), st.floats(-1000, 1000))
def test_a_shape_is_the_same_when_moved_and_scaled(scale, shift):
    points = LAYOUTS["wedge"].function(50).positions
    assert np.array_equal(shape_of(points * scale + shift), shape_of(points))
