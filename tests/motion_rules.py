"""Judges of motion that bodies could make. They see only samples, and share no code with Muster."""

from typing import NamedTuple

import numpy as np
from measures import forwards, ups


class Post(NamedTuple):
    """A round obstacle."""

    x: float
    y: float
    radius: float

    def room(self, points):
        return np.hypot(points[..., 0] - self.x, points[..., 1] - self.y) - self.radius


class Wall(NamedTuple):
    low: tuple
    high: tuple

    def room(self, points):
        beyond = np.maximum(np.array(self.low) - points[..., :2], points[..., :2] - self.high)
        return np.linalg.norm(beyond.clip(0), axis=-1) + beyond.max(-1).clip(max=0)


def least_gap(positions, counted=None, needs=1.0):
    """The least distance of two units, which move straight between frames, as a share of `needs`.

    That is one distance, or each unit's half of it. Also gives the frame's index.
    """
    first, second = np.triu_indices(positions.shape[1], 1)
    needs = needs[first] + needs[second] if np.ndim(needs) else needs
    least = np.full(len(positions) - 1, np.inf)
    end = positions[0, first] - positions[0, second]
    for at in range(len(least) * bool(len(first))):
        start, end = end, positions[at + 1, first] - positions[at + 1, second]
        change = end - start
        when = -np.einsum("ij,ij->i", start, change) / (
            np.einsum("ij,ij->i", change, change) + 1e-30
        )
        gaps = start + change * when.clip(0, 1)[:, None]
        gaps = np.sqrt(np.einsum("ij,ij->i", gaps, gaps)) / needs
        if counted is not None:
            both = counted[at] & counted[at + 1]
            gaps = gaps[both[first] & both[second]]
        least[at] = gaps.min(initial=np.inf)
    return least.min(), int(least.argmin())


def least_room(positions, obstacles):
    """The least distance of any unit from any obstacle, between frames too."""
    shares = np.linspace(0, 1, 5)[:, None, None, None]
    points = positions[:-1] + np.diff(positions, axis=0) * shares
    return min((obstacle.room(points).min() for obstacle in obstacles), default=np.inf)


def speeds(positions, fps):
    return np.linalg.norm(np.diff(positions, axis=0), axis=-1) * fps


def accelerations(positions, fps):
    return np.linalg.norm(np.diff(positions, 2, axis=0), axis=-1) * fps**2


def turn_rates(rotations, fps):
    agreement = np.abs((rotations[1:] * rotations[:-1]).sum(-1))
    return 2 * np.arccos(np.minimum(agreement, 1)) * fps


def angles_from(rotations, direction):
    """The degrees by which units face away from a level direction."""
    direction = np.array([*direction[:2], 0]) / np.hypot(*direction[:2])
    return np.degrees(np.arccos((forwards(rotations) @ direction).clip(-1, 1)))


def is_upright(rotations):
    return bool((ups(rotations)[..., 2] > 0).all())
