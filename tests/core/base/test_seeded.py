import numpy as np
from scipy import stats

from muster.core.base import seeded


def splitmix(state):
    """The published generator, in Python's unbounded integers."""
    state = (state + 0x9E3779B97F4A7C15) % 2**64
    state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
    return state ^ state >> 31


def test_the_largest_seed_gives_what_exact_arithmetic_gives():
    salt = splitmix(splitmix(2147483647))
    expected = [(splitmix(index ^ salt) >> 11) / 2**53 for index in range(50)]
    assert seeded.hashed(2147483647, np.arange(50)).tolist() == expected


def test_values_are_uniform_and_seeds_independent():
    a, b = (seeded.uniform(seed, 5000)[:, 0] for seed in (0, 1))
    assert stats.kstest(a, "uniform").pvalue > 0.01
    assert abs(np.corrcoef(a, b)[0, 1]) < 0.05
