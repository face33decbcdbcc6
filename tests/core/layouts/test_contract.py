"""What holds for every layout."""

import numpy as np
import pytest
from building import cue, positions, show
from hypothesis import given
from hypothesis import strategies as st
from measures import spacing

from muster.core.registry import LAYOUTS

POINTS = np.random.default_rng(0).random((1000, 3)) * 30
SOURCES = {"custom": {"points": POINTS}, "table": {"path": {"positions": POINTS}}}
PROCEDURAL = [name for name in LAYOUTS if name not in SOURCES]


@pytest.mark.parametrize("count", [0, 1, 2, 7, 1000])
@pytest.mark.parametrize("name", LAYOUTS)
def test_exactly_that_many_finite_and_distinct_slots(name, count):
    slots = positions(show(cue(name, count=count, **SOURCES.get(name, {}))), 0)
    assert slots.shape == (count, 3)
    assert np.isfinite(slots).all()
    assert spacing(slots) > 1e-3


@pytest.mark.parametrize("name", PROCEDURAL)
@given(count=st.integers(2, 300))
def test_neighbors_are_about_one_spacing_apart(name, count):
    slots = LAYOUTS[name].function(count, spacing=2.0).positions
    assert len(slots) == count
    assert 2 * 0.55 <= spacing(slots) <= 2 * 1.45
