"""Where each unit is on every count, and the straight legs that tell that."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import FORWARD, Array, spread
from ..base.limits import refuse_too_many_poses
from ..base.tempo import Tempo
from ..base.work import Work
from ..geometry import quaternions
from ..motion.motion import Motion
from ..motion.world_poses import WorldPoses
from .sets import DrillSet

# In metres a count: less than this is a hold.
STILL = 1e-3


class MarchedLeg(NamedTuple):
    """Some counts of one unit, with an even stride. They are rows of a `Move`."""

    first: int
    last: int
    # In metres. 0 is a hold.
    stride: float


class Move(NamedTuple):
    """The way into one set. Row 0 is the set before, and the last row is the set itself."""

    into: DrillSet
    # (c,) frames and counts, and (c, n, 3) places in real metres.
    frames: Array
    counts: Array
    places: Array
    # (c, n): each one's turn from the front, counterclockwise, and whether it is seen.
    turns: Array
    is_seen: Array

    @property
    def strides(self) -> Array:
        """(c - 1, n): the level metres that a whole count would cover."""
        steps = np.linalg.norm(np.diff(self.places[..., :2], axis=0), axis=2)
        return np.asarray(steps / np.diff(self.counts).clip(1e-9)[:, None])

    def legs(self, unit: int, tolerance: float) -> list[MarchedLeg]:
        """Few legs, which are within so many metres of the unit on every count."""
        way, counts = self.places[:, unit, :2], self.counts
        steps = np.linalg.norm(np.diff(way, axis=0), axis=1)
        changes = np.flatnonzero(np.diff(steps < STILL)) + 1
        waiting, legs = list(itertools.pairwise([0, *changes.tolist(), len(steps)])), []
        while waiting:
            first, last = waiting.pop()
            span = max(counts[last] - counts[first], 1e-9)
            shares = (counts[first : last + 1, None] - counts[first]) / span
            even = way[first] + shares * (way[last] - way[first])
            misses = np.linalg.norm(way[first : last + 1] - even, axis=1)
            if last - first > 1 and misses.max() > tolerance:
                corner = first + int(misses.round(6).argmax())
                waiting += [(first, corner), (corner, last)]
            else:
                stride = steps[first:last].sum() / span * (steps[first] >= STILL)
                legs.append(MarchedLeg(first, last, float(stride)))
        return sorted(legs)


def move_into(
    motion: Motion, into: DrillSet, tempo: Tempo, metres: float, each_count: bool = True
) -> Work[Move]:
    frames = into.count_frames(tempo) if each_count else np.array([into.since, into.frame])
    refuse_too_many_poses(len(frames), motion.count)
    shape = (len(frames), motion.count)
    places, turns, is_seen = np.empty((*shape, 3)), np.empty(shape), np.empty(shape, bool)

    def keep(at: int, now: WorldPoses) -> None:
        x, y, _ = quaternions.rotate(now.headings, FORWARD).T
        places[at], turns[at] = now.positions * metres, np.arctan2(x, -y)
        is_seen[at] = spread(now.presence, motion.count) > 0.5

    yield from motion.play(frames, keep, "Counting")
    counts = np.r_[np.arange(len(frames) - 1), into.counts]
    return Move(into, frames, counts, places, turns, is_seen)


def moves_of(
    motion: Motion, sets: Sequence[DrillSet], tempo: Tempo, metres: float, each_count: bool = True
) -> Work[list[Move]]:
    refuse_too_many_poses(sum(2 + round(e.counts) * each_count for e in sets), motion.count)
    moves = []
    for each in sets:
        moves.append((yield from move_into(motion, each, tempo, metres, each_count)))
    return moves
