"""What holds for every layout."""

import numpy as np
import pytest
from building import SOURCES, cue, positions, show
from hypothesis import given, settings
from hypothesis import strategies as st
from measures import nearest_distances, spacing

from muster.core.schema.registry import LAYOUTS

PROCEDURAL = [name for name in LAYOUTS if not LAYOUTS[name].needs_source]


@pytest.mark.parametrize("count", [0, 1, 2, 7, 1000])
@pytest.mark.parametrize("name", [*PROCEDURAL, *SOURCES])
def test_exactly_that_many_finite_and_distinct_slots(name, count):
    slots = positions(show(cue(name, count=count, **SOURCES.get(name, {}))), 0)
    assert slots.shape == (count, 3)
    assert np.isfinite(slots).all()
    assert spacing(slots) > 1e-3


VARIANTS = [
    (name, values)
    for name in PROCEDURAL
    for values in (
        [{"filled": True}, {"filled": False}] if "filled" in LAYOUTS[name].params else [{}]
    )
] + [
    ("tunnel", {"sides": 3}),
    ("spiral", {"arms": 5}),
    ("helix", {"strands": 2}),
    ("arc", {"rows": 3}),
    ("ring", {"rings": 4}),
]


@pytest.mark.parametrize(("name", "values"), VARIANTS, ids=str)
@settings(max_examples=12)
@given(count=st.integers(1, 400))
def test_neighbors_are_about_one_spacing_apart(name, values, count):
    slots = LAYOUTS[name].function(count, spacing=2.0, **values).positions
    assert len(slots) == count and spacing(slots) > 0.5
    if count >= 10:
        gaps = nearest_distances(slots) / 2
        assert 0.7 <= np.median(gaps) <= 1.3
        assert gaps.min() >= 0.45


@pytest.mark.parametrize("name", PROCEDURAL)
def test_a_dimension_sizes_every_layout(name):
    kind = LAYOUTS[name]
    dimensions = [key for key in ("radius", "width", "length", "size") if key in kind.params]
    assert dimensions, "A layout needs a radius, width, length or size"
    dimension = dimensions[0]
    small, large = (kind.function(60, **{dimension: size}).positions for size in (10, 30))
    np.testing.assert_allclose(large, 3 * small, atol=1e-5)
    assert 7 <= np.ptp(small, axis=0).max() <= 45
