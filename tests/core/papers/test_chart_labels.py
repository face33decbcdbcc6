import numpy as np
import pytest
from sweeps import seeds

from muster.core.papers import labels


@pytest.mark.parametrize("seed", seeds(4))
def test_no_label_covers_another_or_a_dot(seed):
    dice = np.random.default_rng(seed)
    dots = dice.uniform(200, 200 + dice.uniform(250, 350), (250, 2))
    sizes = np.c_[dice.uniform(6, 14, len(dots)), np.full(len(dots), 5)]
    low = labels.placed(dots, 1, sizes, np.array([(0, 0), (600, 600)]))
    lows, highs = np.r_[low, dots - 1], np.r_[low + sizes, dots + 1]
    covers = (np.minimum((low + sizes)[:, None], highs) > np.maximum(low[:, None], lows)).all(2)
    assert (covers == np.eye(*covers.shape)).all()
