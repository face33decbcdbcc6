import numpy as np

from muster.core.base.cache import Cache


def test_the_least_recently_used_value_goes_when_the_budget_is_spent():
    cache = Cache(2_500_000)
    for key in "ab":
        cache.put(key, np.zeros(125_000))
    cache.find("a")
    cache.put("c", (np.zeros(125_000),))
    assert [cache.find(key) is not None for key in "abc"] == [True, False, True]
    assert cache.nbytes <= cache.budget
