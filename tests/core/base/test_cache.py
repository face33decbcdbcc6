import numpy as np
import pytest

from muster.core.base.cache import Cache, memoized
from muster.core.base.signals import Constant
from muster.core.model.slots import Slots


def test_the_least_recently_used_value_goes_when_the_budget_is_spent():
    cache = Cache(2_500_000)
    for key in "ab":
        cache.put(key, np.zeros(125_000))
    cache.find("a")
    cache.put("c", (np.zeros(125_000),))
    assert [cache.find(key) is not None for key in "abc"] == [True, False, True]
    assert cache.nbytes <= cache.budget


@memoized()
def counted(*arguments):
    return object()


@pytest.mark.parametrize(
    ("first", "other"),
    [
        ((1, "a"), (1, "b")),
        ((np.zeros(3),), (np.zeros(4),)),
        ((np.zeros(3),), (np.array([0, 0, 1e-12]),)),
        (({"a": (1, 2)},), ({"a": (1, 3)},)),
        ((Slots(np.zeros((1, 3))),), (Slots(np.ones((1, 3))),)),
    ],
)
def test_a_memoized_function_runs_again_only_for_other_arguments(first, other):
    assert counted(*first) is counted(*first)
    assert counted(*first) is not counted(*other)


def test_what_could_hide_an_input_is_refused():
    def local():
        return 1

    for hidden in (lambda: 1, local, object(), Constant(1)):
        with pytest.raises(TypeError):
            counted(hidden)
    with pytest.raises(TypeError, match="more than its arguments"):
        memoized()(local)
