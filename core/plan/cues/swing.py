"""A morph that swings about a pivot, so that ranks keep their length."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import UP, Array, columns, lengths, lerp, normalized
from ...geometry import quaternions

# A shape has a direction if its second moments differ by this share of their sum.
_ELONGATED = 0.15


def turned(points: Array, turn: Array, share: Any = 1.0) -> Array:
    """(n, 3) points, turned about the origin by one or (n,) shares of a (3,) rotation vector."""
    half = np.atleast_1d(share) * (float(lengths(turn)) / 2)
    rotations = columns(np.cos(half), *np.outer(normalized(turn), np.sin(half)))
    return quaternions.rotate(rotations, points)


def turn_between(before: Array, after: Array) -> Array:
    """The (3,) rotation vector between two Euler rotations. About Z it can pass a half turn."""
    if np.allclose(before[:2], after[:2], atol=1e-6):
        return np.asarray(UP[0] * (after[2] - before[2]))
    inverse = quaternions.conjugate(quaternions.from_euler(before))
    whole = quaternions.multiply(quaternions.from_euler(after), inverse)[0]
    whole = whole * math.copysign(1, whole[0])
    return np.asarray(normalized(whole[1:]) * 2 * math.acos(min(whole[0], 1)))


def _flat(points: Array) -> Array:
    return np.asarray(points[:, 0] + 1j * points[:, 1])


def turn_of_pairs(old: Array, new: Array) -> Array:
    """The (3,) turn about Z that best takes each of (n, 3) points to its partner."""
    a, b = (_flat(each - each.mean(0)) for each in (old, new))
    return np.asarray(UP[0] * cmath.phase(np.vdot(a, b)))


def turn_of_shapes(old: Array, new: Array) -> Array:
    """The (3,) turn about Z from one long shape to another, or none if they are not long."""
    a, b = (_flat(each - each.mean(0)) for each in (old, new))
    if any(abs((z * z).sum()) <= _ELONGATED * np.vdot(z, z).real for z in (a, b)):
        return np.zeros(3)
    least = cmath.phase((b * b).sum() / (a * a).sum()) / 2
    shift = complex(_flat(new).mean() - _flat(old).mean())

    def remoteness(angle: float) -> float:
        """How far the pivot is from the old shape, and a little for the angle."""
        pivot = shift / (1 - cmath.exp(1j * angle) or 1e-9)
        return float(np.abs(a - pivot).min() + 0.3 * abs(angle) * np.abs(a).max())

    other = least - math.copysign(math.pi, least)
    return np.asarray(UP[0] * (min(least, other, key=remoteness) if abs(least) > 0.5 else least))


def turn_for(given: Array, old: Array, new: Array) -> Array:
    """The (3,) turn that settings have given, or else that between two shapes."""
    return given if given.any() or not (len(old) and len(new)) else turn_of_shapes(old, new)


class Swing(NamedTuple):
    """A rotation vector, and the middles of the two shapes. All are (3,)."""

    turn: Array
    before: Array
    after: Array

    def __call__(self, old: Array, new: Array, share: Any, units: Any = slice(None)) -> Array:
        """(n, 3) positions at one share of the way, or at (n,) shares."""
        shape = lerp(old - self.before, turned(new - self.after, self.turn, -1.0), share)
        angle, axis, shift = (
            float(lengths(self.turn)),
            normalized(self.turn),
            self.after - self.before,
        )
        share = np.atleast_1d(share)
        along, whole = axis * (shift @ axis), cmath.exp(1j * angle) - 1
        # Near no turn or a full one, the pivot would be far off.
        arc = (
            (np.exp(1j * angle * share) - 1) / whole
            if angle < 5.5 and abs(whole) > 1e-6
            else share + 0j
        )
        middle = np.outer(share, along) + np.outer(arc.real, shift - along)
        middle += np.outer(arc.imag, np.cross(axis, shift))
        return np.asarray(self.before + middle + turned(shape, self.turn, share))
