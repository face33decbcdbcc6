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
    # By the chord, since a cosine that is rounded near 1 would count as a turn.
    chords = (np.linalg.norm(rotations[1:] + sign * rotations[:-1], axis=-1) for sign in (1, -1))
    return 4 * np.arcsin(np.minimum(*chords) / 2) * fps


def angles_from(rotations, direction):
    """The degrees by which units face away from a level direction."""
    direction = np.array([*direction[:2], 0]) / np.hypot(*direction[:2])
    return np.degrees(np.arccos((forwards(rotations) @ direction).clip(-1, 1)))


def is_upright(rotations):
    return bool((ups(rotations)[..., 2] > 0).all())


def sideways(positions, rotations, fps):
    """The level speed across each unit's heading, from one frame to the next."""
    ahead = forwards(rotations.reshape(-1, 4)).reshape(positions.shape)[..., :2]
    ahead = ahead[1:] + ahead[:-1]
    ahead /= np.linalg.norm(ahead, axis=-1, keepdims=True) + 1e-12
    moves = np.diff(positions, axis=0) * fps
    return np.abs(moves[..., 0] * ahead[..., 1] - moves[..., 1] * ahead[..., 0])


def in_long_moves(positions, fps, least=1.5):
    """Which moves between frames are part of one that is more than a step or two."""
    steps = speeds(positions, fps) / fps
    moves, long = steps * fps > 0.05, np.zeros(steps.shape, bool)
    for unit in range(steps.shape[1]):
        number = np.cumsum(~moves[:, unit])
        long[:, unit] = moves[:, unit] & (np.bincount(number, steps[:, unit])[number] > least)
    return long


def discs(positions, rotations, reaches, count=9):
    """(frames, units, count, 3) points along each unit's spine, which reaches so far each way."""
    ahead = forwards(rotations.reshape(-1, 4)).reshape(positions.shape)
    along = np.outer(reaches, np.linspace(-1, 1, count))
    return positions[:, :, None] + ahead[:, :, None] * along[..., None]


def least_gap_of_capsules(points, radii):
    """The least distance of two units' `discs`, as a share of their radii, and its frame."""
    first, second = np.triu_indices(points.shape[1], 1)
    middles, least = points.mean(2), np.full(len(points), np.inf)
    reaches = np.linalg.norm(points[0, :, 0] - middles[0], axis=1) + radii
    for at, (own, places) in enumerate(zip(points, middles, strict=True)):
        apart = np.linalg.norm(places[first] - places[second], axis=1)
        a, b = (each[apart < 1.1 * (reaches[first] + reaches[second])] for each in (first, second))
        gaps = np.linalg.norm(own[a, :, None] - own[b, None], axis=-1).min((1, 2), initial=np.inf)
        least[at] = (gaps / (radii[a] + radii[b])).min(initial=np.inf)
    return least.min(), int(least.argmin())


def broken_as_bodies(played, fps, speed, has_front, counted=True, turn_radius=0):
    """Rules 6 and 7, as names, values and limits. `counted` masks the frames with a given speed."""
    places = played.positions * (1, 1, 0)
    counted = np.broadcast_to(counted, len(places))[:, None]
    yield "acceleration", accelerations(places, fps) * counted[1:-1], 6
    yield "hurry", speeds(places, fps) * counted[1:], 2 * speed
    if has_front:
        standing = ~np.roll(played.fallen, -int(fps), 0)[1:] & ~played.fallen[1:]
        slides = sideways(places, played.rotations, fps) * in_long_moves(places, fps)
        yield "sideways", slides * standing, 0.35
    if turn_radius:
        spins = turn_rates(played.rotations, fps) * turn_radius - 1.15 * speeds(places, fps)
        yield "turn radius", spins, 0.2


def broken_as_capsules(players, samples, radii, obstacles):
    """Rule 8, as names, values and limits. `radii` has those of each formation's units."""
    halves = [
        np.maximum(p.snapshot.settings.unit_length / 2 - r, 0)
        for p, r in zip(players, radii, strict=True)
    ]
    if not np.concatenate(halves).any():
        return
    # The fallen lie as they fall.
    points = np.concatenate(
        [
            discs(s.positions * (1, 1, 0), s.rotations, h)
            for s, h in zip(samples, halves, strict=True)
        ],
        1,
    )
    radii, fallen = np.concatenate(radii), np.concatenate([each.fallen[-1] for each in samples])
    gap, at = least_gap_of_capsules(points[:, ~fallen], radii[~fallen])
    yield f"capsules overlap on frame {at}", 1 - gap, 1e-3
    for obstacle in obstacles:
        depths = (radii[:, None] - obstacle.room(points))[:, ~fallen].max((1, 2))
        yield f"a capsule in an obstacle on frame {depths.argmax()}", depths.max(), 2e-3
