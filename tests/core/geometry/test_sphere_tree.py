import numpy as np
import pytest
from sweeps import seeds

from muster.core.world.walls import Walls, closest_on


@pytest.mark.parametrize("seed", seeds(6))
def test_crowded_walls_give_the_nearest_of_all(seed):
    random, axes = np.random.default_rng(seed), 2 + seed % 2
    count = int(random.integers(1, 3000))
    shapes = random.normal(size=(count, 1, axes)) + random.normal(0, 0.1, (count, axes, axes))
    points, walls = random.normal(0, 2, (60, axes)), Walls(shapes, 0.7)
    every = closest_on(points.repeat(count, 0), np.tile(shapes, (60, 1, 1))).reshape(60, count, -1)
    least = np.linalg.norm(every - points[:, None], axis=2).min(1)
    near, _, distances = walls.nearest(points)
    assert near.tolist() == np.flatnonzero(least <= 0.7).tolist()
    np.testing.assert_allclose(distances, least[near])
    np.testing.assert_allclose(
        np.linalg.norm(walls.nearest_anywhere(points) - points, axis=1), least
    )
