"""Turn units toward where they go or what they watch, one step at a time and never with a flip."""

import numpy as np

from ..base.arrays import (
    FORWARD,
    TAU,
    UP,
    Array,
    columns,
    dots,
    lengths,
    lerp,
    normalized,
    smoothstep,
    spread,
    take,
)
from ..frame.fallen import GRAVITY
from ..geometry import quaternions

# In radians: the steepest that a unit on a way of its own climbs or dives.
_STEEPEST = 1.1
# How far up the top of a bird always points.
_LEAST_UP = 0.2
# From so many units on, it pays to tell apart those who need no limit.
_MANY = 3000


def sky_when_banking(accelerations: Array, bank: float) -> Array:
    """(n, 3) world directions that feel like up to flyers that lean into a turn by `bank`."""
    return normalized(columns(bank * accelerations[:, 0], bank * accelerations[:, 1], GRAVITY))


def turned_toward(headings: Array, directions: Array, sky: Array, most: float) -> Array:
    """The (n, 4) headings after a turn toward (n, 3) directions, with their tops toward `sky`.

    Yaw and pitch together are at most `most` radians, and roll half of that. A zero direction keeps
    the heading. Working in the unit's own frame carries it through the vertical, where a yaw about
    the world's axis would flip.
    """
    if sky is not UP or len(directions) < _MANY or len(headings) != len(directions):
        return _turned_in_own_frame(headings, directions, sky, most)
    turned, is_there = _upright_at_once(headings, directions, most)
    if 2 * len(rest := np.flatnonzero(~is_there)) > len(headings):
        return _turned_in_own_frame(headings, directions, sky, most)
    if len(rest):
        turned[rest] = _turned_in_own_frame(take(headings, rest), take(directions, rest), sky, most)
    return turned


def _upright_at_once(headings: Array, directions: Array, most: float) -> tuple[Array, Array]:
    """(n, 4) upright rotations along the directions, and an (n,) mask of who is there in a step."""
    x, y, z = directions.T
    level = np.sqrt(squared := x * x + y * y)
    # Half of each angle, as the sides of a triangle.
    yaw = level - y + np.abs(x), x + np.copysign(level + y, x)
    pitch = np.sqrt(squared + z * z) + level, -z
    rows = np.empty((4, len(x)))
    for row, (a, b) in zip(rows, ((0, 0), (0, 1), (1, 1), (1, 0)), strict=True):
        np.multiply(yaw[a], pitch[b], out=row)
    sizes, agreement = lengths(rows.T) + 1e-300, dots(rows.T, headings)
    rows /= np.copysign(sizes, agreement)
    return rows.T, (np.abs(agreement) > sizes * np.cos(min(most, 1) / 4.4)) & (np.abs(z) < level)


def _turned_in_own_frame(headings: Array, directions: Array, sky: Array, most: float) -> Array:
    x, y, z = quaternions.unrotate(headings, normalized(directions)).T
    level = np.sqrt(x * x + y * y)
    # Straight above the unit, yaw means nothing.
    yaw = np.arctan2(np.where(np.abs(x) < 1e-9, 0.0, x), -y) * np.minimum(2 * level, 1)
    pitch = np.arctan2(z, level)
    allowed = np.minimum(most / np.maximum(np.sqrt(yaw * yaw + pitch * pitch), 1e-12), 1)
    headings = quaternions.then_about(headings, 2, yaw * allowed)
    headings = quaternions.then_about(headings, 0, -pitch * allowed)
    if sky is UP:
        w, a, b, c = headings.T
        x, z = 2 * (a * c - w * b), 1 - 2 * (a * a + b * b)
    else:
        x, _, z = quaternions.unrotate(headings, sky).T
    # Upside down and still pitching is the top of a loop: leave it be.
    looping = (z < 0) & (np.abs(pitch) > 1e-3)
    roll = np.where(looping, 0.0, np.arctan2(x, z) * np.minimum(2 * (x * x + z * z), 1))
    return normalized(quaternions.then_about(headings, 1, np.clip(roll, -most / 2, most / 2)))


def within(before: Array, headings: Array, most: float) -> Array:
    """The (n, 4) headings, held back where they are over `most` radians from those before."""
    if (fast := np.abs(dots(before, headings)) < np.cos(1.001 * most / 2)).any():
        headings[fast] = turned_back(spread(before, len(fast))[fast], headings[fast], most)
    return headings


def towed(leashes: Array, moves: Array, velocities: Array) -> tuple[Array, Array]:
    """(n, 3) leashes of length 1 at most after some moves, and the ways that the units really go.

    A unit tows a point. While the leash is slack, it only shuffles about, and goes no way.
    """
    leashes = leashes + moves
    size = lengths(leashes)
    leashes = (leashes.T / np.maximum(size, 1)).T
    speeds = lengths(velocities)
    agreement = smoothstep((dots(leashes, velocities) / (speeds + 1e-12) - 0.6) / 0.25)
    return leashes, (lerp((leashes.T * speeds).T, velocities, agreement).T * (size > 1)).T


def upright_way(headings: Array, directions: Array, most: float) -> Array:
    """(n, 3) directions one step toward others, by a turn about Z and never over the top."""
    now = quaternions.rotate(headings, FORWARD)
    (yaw, pitch), (new_yaw, new_pitch) = (
        (np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))) for x, y, z in (now.T, directions.T)
    )
    # Round Z, a steep unit must roll as well, which is slower.
    turn = most * np.minimum(0.45 / (np.abs(np.sin(pitch)) + 1e-9), 1)
    yaw += ((new_yaw - yaw + np.pi) % TAU - np.pi).clip(-turn, turn)
    pitch = new_pitch.clip(-_STEEPEST, _STEEPEST)
    way = columns(np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch))
    return (way.T * (lengths(directions) > 0)).T


def righted(headings: Array) -> Array:
    """The (n, 4) headings, with any that are about to turn over held short of that."""
    ups = quaternions.rotate(headings, UP)
    if (over := ups[:, 2] < _LEAST_UP).any():
        level = normalized(ups[over] * (1, 1, 0)) * np.sqrt(1 - _LEAST_UP**2)
        turns = quaternions.between(ups[over], level + _LEAST_UP * UP)
        headings[over] = quaternions.multiply(turns, headings[over])
    return headings


def facing_at_once(directions: Array, otherwise: Array) -> Array:
    """(n, 4) rotations along (n, 3) directions, and `otherwise` where a direction is zero."""
    return quaternions.blend(
        otherwise, quaternions.looking(directions), (lengths(directions) > 0) * 1.0
    )


def turned_back(headings: Array, goals: Array, most: float | Array) -> Array:
    """The (n, 4) headings after a turn of at most `most` radians toward the rotations `goals`."""
    whole = np.maximum(quaternions.angles_between(headings, goals), 1e-9) / 2
    part = np.minimum(most / 2, whole)
    # The share of the chord that covers that much of the arc.
    share = np.sin(part) / (np.sin(part) + np.sin(whole - part))
    return quaternions.blend(headings, goals, share)
