import numpy as np
import pytest
from building import cue, positions, show
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sweeps import seeds, share_of

from muster.core.model.vias import Via, as_numbers
from muster.core.schema.registry import LAYOUTS

FLIP = np.array([-1, 1, 1])
KINDS = [name for name, kind in LAYOUTS.items() if not kind.needs_source and not kind.script]


def partners(points):
    gaps, found = KDTree(points).query(points * FLIP)
    assert gaps.max() < 1e-4
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_a_mirrored_layout_is_symmetric_at_any_count_and_keeps_its_spacing(kind):
    for count in {1, 16, *share_of(range(2, 90), 13)}:
        plain, own = (positions(show(cue(kind, count=count, mirror=e)), 0) for e in (False, True))
        assert len(own) == count == len({*partners(own)})
        assert count < 2 or pdist(own).min() > 0.7 * min(pdist(plain).min(), 1), count
        assert count < 9 or np.ptp(own, axis=0).max() < 1.6 * np.ptp(plain, axis=0).max(), count


def test_a_shape_that_lies_to_one_side_gets_its_image():
    own = positions(show(cue("ring", count=16, radius=2, offset=(6, 0, 0), mirror=True)), 0)
    assert np.allclose(np.hypot(np.abs(own[:, 0]) - 6, own[:, 1]), 2) and len(partners(own)) == 16


@pytest.mark.parametrize("seed", seeds(15))
def test_ways_between_symmetric_shapes_are_mirrored_and_keep_clear(seed):
    random = np.random.default_rng(seed)
    files = 2 * random.integers(1, 6, 2) if seed else (4, 8)
    count = int(np.lcm(*files) * random.integers(1, 4)) if seed else 16
    second = {"offset": (0, random.uniform(-5, 5), 0), "spacing": random.uniform(1, 2)}
    band = show(
        cue("grid", count=count, columns=int(files[0])),
        cue("grid", columns=int(files[1]), **second),
    )
    partner = partners(positions(band, 0))
    for frame in range(11):
        now = positions(band, frame)
        assert np.allclose(now[partner], now * FLIP, atol=1e-4) and pdist(now).min() > 0.7


def test_nudges_and_vias_are_mirrored():
    vias = as_numbers([Via([0], (-7, -3, 0), 0.5)])
    own = cue(
        "line", mirror=True, offset=(0, -6, 0), vias=vias, touch_ups=np.array([1, -1, 0.2, 1, 0, 0])
    )
    band = show(cue("line", count=6), own)
    middle, end = positions(band, 5), positions(band, 10)
    assert np.allclose(middle[[0, 5]], [(-7, -3, 0), (7, -3, 0)], atol=1e-4)
    assert np.allclose(end[[1, 4]], [(-1.3, -5, 0), (1.3, -5, 0)], atol=1e-4)
