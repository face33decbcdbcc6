import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from measures import close, spacing
from scipy.spatial import cKDTree

from muster.core.geometry.neighbors import closest_pair, pairs_within
from muster.core.geometry.partition import even_groups, split_match


@st.composite
def clouds(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**31)))
    extent = draw(
        st.sampled_from([(9, 9, 9), (20, 20, 0), (0, 40, 0), (0, 0, 0), (1, 30, 1.5), (0, 9, 9)])
    )
    points = random.random((draw(st.integers(2, 200)), 3)) * extent
    points[0] += draw(st.sampled_from([0, 1e9]))
    return points


@given(clouds(), st.floats(0.1, 5))
def test_pairs_match_a_kd_tree(points, reach):
    found = sorted(map(tuple, np.sort(pairs_within(points, reach), axis=0).T))
    assert found == sorted(cKDTree(points).query_pairs(reach))


@given(clouds())
def test_closest_pair_matches_brute_force(points):
    distance, first, second = closest_pair(points)
    assert first != second
    close([distance, np.linalg.norm(points[first] - points[second])], spacing(points))


@given(clouds(), st.floats(0, 1))
def test_even_groups_differ_by_one_at_most(points, share):
    groups = max(1, int(share * len(points)))
    sizes = np.bincount(even_groups(points, groups))
    assert len(sizes) == groups and np.ptp(sizes) <= 1


@given(st.integers(1, 200))
def test_a_split_match_finds_a_shifted_copy(count):
    points = np.random.default_rng(count).random((count, 3))
    shifted = points[::-1] + 3
    close(shifted[split_match(points, shifted)], points + 3)
