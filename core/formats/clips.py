"""The one clip of an exported file, and the keys that its curves need."""

import itertools
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array

# Radians that a turn may take from one key to the next. A half turn could go either way round.
_WIDEST_TURN = 2.0


class ExportedClip(NamedTuple):
    """Its frames are the scene's own. A lap may end between two of them."""

    formation: str
    first: int
    length: float
    loops: bool = False
    # The distance and angle that the bake has strayed by, to drop keys. 0 has dropped none.
    tolerance: float = 0.0
    angle_tolerance: float = 0.0
    # The frame on which rigs are taken, if some have no size on the first.
    rest: int | None = None
    # By a unit's name: the frames, counted from the first, after which it is born or dies.
    steps: Mapping[str, Array] = MappingProxyType({})

    @property
    def name(self) -> str:
        # Godot plays a clip with this ending over and over.
        return f"{self.formation}-loop" if self.loops else self.formation

    @property
    def last(self) -> int:
        """The last whole frame that an exporter must sample."""
        return self.first + math.ceil(self.length - 1e-3)


def closed(values: Array, first: Array, slack: float) -> Array:
    """The (k, c) values of a lap's keys, ending on `first`: the same pose as they begin with.

    The last key may be a part of a frame late, or off by a bake's `slack`. One that is farther
    off was meant so, and stays.
    """
    step = np.abs(np.diff(values[:-1], axis=0)).max(initial=0)
    is_near = np.abs(values[-1] - first).max() <= 2 * (step + slack)
    return np.r_[values[:-1], first[None]] if is_near else values


def needed_keys(times: Array, curves: Array, error: float, are_turns: bool) -> Array:
    """An (n, k) mask of the keys of (n, k, c) curves that the others miss by more than `error`.

    Between keys, values go straight, and quaternions go the shortest way at an even speed.
    """
    keep: Array = np.zeros(curves.shape[:2], bool)
    keep[:, [0, -1]] = True
    keep, values = keep.ravel(), curves.reshape(-1, curves.shape[2]).astype(float)
    times = np.tile(times.astype(float), len(curves))
    # What single precision has rounded is no bend.
    allowed = np.maximum(error, 4e-7 * np.abs(curves).max((1, 2))).repeat(curves.shape[1])
    while True:
        kept, stretch = np.flatnonzero(keep), np.cumsum(keep) - 1
        a, b = kept[stretch], kept[np.minimum(stretch + 1, len(kept) - 1)]
        share = ((times - times[a]) / np.where(keep, 1, times[b] - times[a]))[:, None]
        misses = _turn_misses if are_turns else _straight_misses
        errors = np.where(keep, 0, misses(values[a], values[b], share, values))
        worst = (errors > allowed) & (errors == np.maximum.reduceat(errors, kept)[stretch])
        if not worst.any():
            return keep.reshape(curves.shape[:2])
        keep |= worst


def keys_by_axis(times: Array, ways: Array, error: float) -> Array:
    """An (n, k, 3) mask for (n, k, 3) ways: of their `needed_keys`, those that each axis needs.

    A glTF file has a key wherever any axis has one, so no axis gets keys of its own.
    """
    keep = np.tile(needed_keys(times, ways, error, False).ravel(), (3, 1))
    values, times = ways.reshape(-1, 3).T.astype(float), np.tile(times.astype(float), len(ways))
    line, is_end = np.arange(len(times)), (times == times[0]) | (times == times[-1])
    # The units are laid end to end in time.
    when = np.cumsum(np.abs(np.diff(times, prepend=0)))

    def misses(axis: int, kept: Array) -> Array:
        return np.asarray((np.interp(when, when[kept], values[axis, kept]) - values[axis]) ** 2)

    squares = np.array([misses(axis, line[keep[axis]]) for axis in range(3)])
    for turn, axis in itertools.product(range(4), range(3)):
        # Every other key is tried, so that no two trials share a stretch.
        fewer = keep[axis] & ((np.cumsum(keep[axis]) % 2 == turn % 2) | is_end)
        own, kept = misses(axis, line[fewer]), line[fewer]
        worst = np.maximum.reduceat(squares.sum(0) - squares[axis] + own, kept)
        fits = (worst <= error**2)[np.cumsum(fewer) - 1]
        keep[axis, fits], squares[axis, fits] = fewer[fits], own[fits]
    return np.asarray(keep.T.reshape(ways.shape))


def _straight_misses(start: Array, end: Array, share: Array, wanted: Array) -> Array:
    return np.linalg.norm(start + (end - start) * share - wanted, axis=1)


def _turn_misses(start: Array, end: Array, share: Array, wanted: Array) -> Array:
    """(n,) radians. A turn that is too wide misses most in its middle, so it is split there."""
    cosine = (start * end).sum(1, keepdims=True)
    half = np.arccos(np.abs(cosine).clip(max=1 - 1e-12))
    between = start * np.sin((1 - share) * half) + np.copysign(1, cosine) * end * np.sin(
        share * half
    )
    between /= np.sin(half)
    apart = np.minimum(*(np.linalg.norm(between + sign * wanted, axis=1) for sign in (1, -1)))
    return np.where(2 * half[:, 0] > _WIDEST_TURN, 1 - np.abs(share[:, 0] - 0.5), 2 * apart)
