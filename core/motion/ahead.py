"""Bodies have a front: they turn before they set off, and go the way that they face."""

import numpy as np

from ..base.arrays import FORWARD, Array, dots, lengths, normalized
from ..geometry import quaternions
from . import reversing

# In m/s: what counts as sliding sideways, and what a body keeps to so that it does not.
SLIDING, SIDEWAYS = 0.35, 0.23
# In m/s: the speed under which it may turn to where it goes next.
_SLOW = 0.8
# In radians: a way that is farther off the heading that it means to have is one back.
_BACK = 2.1
# The seconds that it looks ahead for that.
FORESIGHT = 1.0
# In seconds: how long before a halt it begins to turn back, and how early a slow one turns.
_HALTING, _EARLY = 0.25, 0.08
# In m/s: under this speed a detour hardly turns a long body.
_CREEPING = 0.25


def is_slow(velocities: Array) -> Array:
    return np.asarray(lengths(velocities) < _SLOW)


def about_to_turn(velocities: Array, pushes: Array, soon: Array, least_move: float) -> Array:
    """(n,): who stands or brakes to turn back, and will have gone their ways `soon`.

    All are (n, 3), and `pushes` are accelerations.
    """
    stands = lengths(velocities) < SIDEWAYS
    halts = is_slow(velocities) & (dots(velocities, velocities + _HALTING * pushes) < 0)
    turns_back = halts & (dots(velocities, soon) < 0)
    return np.asarray((stands | turns_back) & (lengths(soon) > max(least_move, 0.05)))


def foreseen(velocities: Array, pushes: Array) -> Array:
    """(n, 3) velocities, with those of slow units as they are about to be."""
    speeds, early = lengths(velocities), velocities + _EARLY * pushes
    sizes = np.maximum(lengths(early), speeds + _EARLY / 2 * lengths(pushes))
    # One that only brakes has no new way.
    turns = (speeds < SLIDING) & (dots(early, velocities) >= 0)
    return np.where(turns[:, None], (normalized(early).T * sizes).T, velocities)


def yaws(rotations: Array) -> Array:
    """(n,): the angle of each one's front from the X axis."""
    x, y, _ = quaternions.rotate(rotations, FORWARD).T
    return np.asarray(np.arctan2(y, x))


def _short_way(angles: Array, whole: float = 2 * np.pi) -> Array:
    return np.asarray((angles + whole / 2) % whole - whole / 2)


def twists(
    before: Array,
    meant: Array,
    velocities: Array,
    pushes: Array,
    most: float,
    coming: Array | None,
    least_move: float,
) -> Array:
    """(n,) turns about Z from the headings that are `meant`, which keep units from sliding.

    With them, no heading is more than `most` radians from those `before`. Both are (n, 4).
    `coming` is as for `reversing.in_time`.
    """
    x, y, _ = velocities.T
    speeds, way, was, goal = np.hypot(x, y), np.arctan2(y, x), yaws(before), yaws(meant)
    wanted = _short_way(goal - was)
    turn = wanted.clip(-most, most)
    # It walks backward only while it faces so, and means to or is slowing down.
    slows = (speeds > SLIDING) & (speeds < _SLOW) & (dots(velocities, pushes) < -0.1 * speeds)
    means_to = np.abs(_short_way(goal - way)) > _BACK
    backs_up = (np.abs(_short_way(was - way)) > np.pi / 2) & (means_to | slows)
    off = _short_way(was - way + np.pi * backs_up)
    allowed = np.where(
        speeds > SIDEWAYS, np.arcsin(SIDEWAYS / np.maximum(speeds, SIDEWAYS)), np.inf
    )
    turn = ((off + turn).clip(-allowed, allowed) - off).clip(-most, most)
    if coming is not None:
        turn = reversing.in_time(was, turn, coming, most, least_move)
    return np.where(np.abs(turn - wanted) < 1e-9, 0, turn - wanted)


def driven(before: Array, moves: Array, turn_radius: float) -> Array:
    """(n, 4) headings along (n, 3) moves, ahead or in reverse, as far as a turn radius allows."""
    x, y, _ = moves.T
    # Its way has been laid for that radius, and need only be followed.
    most = 1.5 * np.hypot(x, y) / turn_radius
    turn = _short_way(np.arctan2(y, x) - yaws(before), np.pi).clip(-most, most)
    return quaternions.multiply(quaternions.about(2, turn), before)


def swerves(forward: Array, velocities: Array, detours: Array) -> Array:
    """The angles by which detours turn long bodies from their planned way `forward`.

    `detours` is their part in the `velocities`. All three are (2 or 3, ...).
    """
    ahead = forward[0] * velocities[0] + forward[1] * velocities[1]
    aside = forward[0] * detours[1] - forward[1] * detours[0]
    return np.asarray(np.arctan(aside * ahead / (ahead * ahead + _CREEPING**2)))
