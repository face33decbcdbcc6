import numpy as np
import pytest
from sweeps import seeds

from muster.core.checks.approach import closest_approaches


@pytest.mark.parametrize("seed", seeds(9))
def test_the_closest_approach_of_many_fast_units_is_that_of_all_pairs(seed):
    random = np.random.default_rng(seed)
    count, samples = int(random.integers(40, 400)), int(random.integers(2, 12))
    start = random.random((3, count)) * np.array([[30], [30], [seed % 2 * 9]])
    end = start[[1, 0, 2]] * random.uniform(0.02, 4) + random.normal(0, seed % 3 * 4, start.shape)
    positions, counted = np.linspace(start, end, samples), random.random((samples - 1, count)) < 0.9
    first, second = np.triu_indices(count, 1)
    gaps = positions[..., first] - positions[..., second]
    change = np.diff(gaps, axis=0)
    when = (-(gaps[:-1] * change).sum(1) / (change**2).sum(1)).clip(0, 1)
    least = np.linalg.norm(gaps[:-1] + change * when[:, None], axis=1)
    least[~(counted[:, first] & counted[:, second])] = np.inf
    np.testing.assert_allclose(closest_approaches(positions, counted).distance, least.min(1))
