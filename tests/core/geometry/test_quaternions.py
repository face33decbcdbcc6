import numpy as np
from measures import close
from scipy.spatial.transform import Rotation

from muster.core.geometry import quaternions

A, B = (Rotation.random(50, random_state=seed) for seed in (1, 2))
VECTORS = np.random.default_rng(0).normal(size=(50, 3))


def wxyz(rotation):
    return np.roll(np.atleast_2d(rotation.as_quat()), 1, axis=1)


def assert_same(ours, theirs):
    close(np.abs((ours * wxyz(theirs)).sum(1)), 1)


def test_against_scipy():
    for first in (A, A[0]):
        assert_same(quaternions.multiply(wxyz(first), wxyz(B)), first * B)
        close(quaternions.rotate(wxyz(first), VECTORS), first.apply(VECTORS))
    assert_same(quaternions.from_matrices(A.as_matrix()), A)
    assert_same(quaternions.from_euler(A.as_euler("xyz")), A)


def test_between_turns_one_vector_onto_another_even_its_opposite():
    units = VECTORS / np.linalg.norm(VECTORS, axis=1)[:, None]
    for ends in (units[::-1], -units):
        close(quaternions.rotate(quaternions.between(units, ends), units), ends)
