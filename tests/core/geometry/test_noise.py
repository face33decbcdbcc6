import numpy as np
import pytest
from measures import close

from muster.core.geometry.noise import PACES, lattice_noise


@pytest.mark.parametrize("seed", range(3))
def test_a_point_has_one_value_alone_among_few_and_among_many(seed):
    points = np.random.default_rng(seed).uniform(-70, 70, (20_000, 3))
    whole = lattice_noise(points, 3.7 * PACES, seed)
    assert whole.std() > 0.1
    for count in (1, 50):
        close(lattice_noise(points[:count], 3.7 * PACES, seed), whole[:, :count], 1e-6)
