import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from sweeps import seeds

from muster.core.assignment.uneven import match_some
from muster.core.base.work import finish


@pytest.mark.parametrize("seed", seeds(8))
def test_any_two_counts_are_matched_by_the_least_travel(seed):
    dice = np.random.default_rng(seed)
    sources, targets = (dice.normal(size=(dice.integers(0, 90), 3)).round(seed % 3) for _ in "ab")
    match, costs = finish(match_some(sources, targets)), ((sources[:, None] - targets) ** 2).sum(2)
    used = np.flatnonzero(match >= 0)
    assert len(set(match[used])) == len(used) == min(costs.shape)
    assert costs[used, match[used]].sum() <= costs[linear_sum_assignment(costs)].sum() * 1.001


def test_large_sets_are_matched_to_an_even_share():
    sources, targets = np.random.default_rng(0).random((2, 3000, 3))
    match = finish(match_some(sources[:700], targets))
    assert len(set(match)) == 700 and np.abs(targets[match] - sources[:700]).mean() < 0.06
