"""Brute-force geometry, as oracles for both halves of the tests."""

from pathlib import Path
from unittest import SkipTest

import numpy as np

PROJECT = Path(__file__).resolve().parent.parent


def shared_file(name):
    path = PROJECT.parent / "shared" / "data" / name
    if not path.exists():
        raise SkipTest(f"{name} is other people's data, and is not beside this checkout")
    return path


def nearest_distances(points):
    points = np.asarray(points, float)
    nearest = np.empty(len(points))
    for at in range(0, len(points), 500):
        squares = ((points[at : at + 500, None] - points) ** 2).sum(2)
        squares[np.arange(len(squares)), at + np.arange(len(squares))] = np.inf
        nearest[at : at + 500] = squares.min(1)
    return np.sqrt(nearest)


def spacing(points):
    return nearest_distances(points).min(initial=np.inf)


def closest_approach(starts, ends):
    """The least distance of any two units that move in step along straight lines."""
    first, second = np.triu_indices(len(starts), 1)
    gap = starts[first] - starts[second]
    change = ends[first] - ends[second] - gap
    when = np.clip(-(gap * change).sum(1) / np.maximum((change**2).sum(1), 1e-300), 0, 1)
    return np.linalg.norm(gap + change * when[:, None], axis=1).min(initial=np.inf)


def same_places(a, b, tolerance=1e-5):
    """Whether two sets of points are equal, in any order."""
    distances = np.linalg.norm(np.asarray(a)[:, None] - np.asarray(b), axis=2)
    return len(a) == len(b) and max(distances.min(0).max(), distances.min(1).max()) < tolerance


def largest_step(positions):
    return np.linalg.norm(np.diff(positions, axis=0), axis=-1).max()


def turned(rotations, vector):
    """A vector rotated by each wxyz quaternion."""
    w, axis = rotations[..., :1], rotations[..., 1:]
    twice = 2 * np.cross(axis, vector)
    return vector + w * twice + np.cross(axis, twice)


def forwards(rotations):
    return turned(rotations, np.array([0.0, -1.0, 0.0]))


def ups(rotations):
    return turned(rotations, np.array([0.0, 0.0, 1.0]))


def largest_turn(rotations):
    agreement = np.abs((rotations[1:] * rotations[:-1]).sum(-1))
    return 2 * np.arccos(np.minimum(agreement, 1)).max()


def matrices(sample, at=0):
    """The (n, 4, 4) world matrices of one frame of a sample."""
    result = np.tile(np.eye(4), (sample.positions.shape[1], 1, 1))
    for axis in range(3):
        column = turned(sample.rotations[at], np.eye(3)[axis])
        result[:, :3, axis] = column * sample.scales[at][:, axis, None]
    result[:, :3, 3] = sample.positions[at]
    return result


def close(actual, expected, tolerance=1e-5):
    actual = np.asarray(actual, float)
    assert actual.size, "nothing to compare"
    np.testing.assert_allclose(
        actual, np.broadcast_to(expected, actual.shape), rtol=0, atol=tolerance
    )


def descendants(base):
    return [each for child in base.__subclasses__() for each in (child, *descendants(child))]
