"""The units of an instanced export over time: what is sampled, and which rows are kept."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import FORWARD, Array, lengths, normalized, spread
from ..base.limits import refuse_too_many_poses
from ..base.work import Work
from ..geometry import quaternions
from ..motion.live import Live
from ..motion.motion import Motion
from ..motion.world_poses import WorldPoses

_STEPS = (48, 24, 12, 8, 6, 4, 3, 2)
_AT_A_TIME = 200_000


class Track(NamedTuple):
    """(rows, n or 1, 4) values, with a row for every so many frames."""

    every: int
    values: Array


def thinned(values: Array, error: float, steps: bool = False) -> Track:
    """As few rows of (f, n, 4) values as keep straight lines between them within an `error`.

    With `steps`, all are kept unless they are alike.
    """
    values = values[:, :1] if (values == values[:, :1]).all() else values
    if np.abs(values - values[:1]).max(initial=0) <= error / 4:
        return Track(1, values[:1])
    for every in () if steps else (each for each in _STEPS if each < len(values)):
        rows, left = values[::every], (len(values) - 1) % every
        if left:
            rows = np.concatenate((rows, rows[-1:] + (values[-1:] - rows[-1:]) * (every / left)))
        if _follows(rows, every, values, error):
            return Track(every, rows)
    return Track(1, values)


def _follows(rows: Array, every: int, values: Array, error: float) -> bool:
    for frames in np.array_split(np.arange(len(values)), values.size // _AT_A_TIME + 1):
        at, share = frames // every, (frames % every / every).astype(np.float32)[:, None, None]
        before, after = rows[at], rows[np.minimum(at + 1, len(rows) - 1)]
        if lengths(before + (after - before) * share - values[frames]).max(initial=0) > error:
            return False
    return True


class Recording:
    """All units on some frames, in Blender's own axes. Arrays are (f, n, ...)."""

    def __init__(self, live: Live, frames: Array) -> None:
        refuse_too_many_poses(len(frames), live.count)
        self._live, self._frames, shape = live, frames, (len(frames), live.count)
        self.positions, self.rotations, self.scales, self.colors = (
            np.empty((*shape, width), np.float32) for width in (3, 4, 3, 4)
        )
        # Its frozen pose among those of all models, how far forward that stands, and its life.
        self.poses, self.lives = np.zeros((2, *shape), np.int32)
        self.leads = np.zeros(shape, np.float32)
        # (n, 3): the way forward in each unit's model.
        self.forwards = np.zeros((live.count, 3))

    def _keep(self, at: int, now: WorldPoses) -> None:
        self.positions[at], self.rotations[at] = now.positions, now.rotations
        self.scales[at], self.colors[at], self.poses[at] = now.scales, now.colors, now.models
        if now.lives is not None:
            self.lives[at] = now.lives
        if now.stride:
            self.leads[at] = now.stride.leads
        if not at:
            ways = spread(quaternions.rotate(now.headings, FORWARD), self._live.count)
            self.forwards = normalized(quaternions.unrotate(now.rotations, ways))

    def run(self) -> Work[None]:
        yield from self._live.play(self._frames, self._keep, "Computing poses")
        if self._live.is_pooled:
            self.lives[1:] = np.cumsum(np.diff(self.lives, axis=0) != 0, axis=0) % 256
            self.lives[0] = 0

    def take_from(self, bake: Motion, units: Array) -> Work[None]:
        """Have some units move as a bake shows them. Those that it lacks are hidden."""
        rows = np.flatnonzero(np.isin(bake.unit_numbers, units))
        own = bake.unit_numbers[rows]

        def keep(at: int, now: WorldPoses) -> None:
            for name in ("positions", "rotations", "scales", "colors"):
                getattr(self, name)[at, own] = spread(getattr(now, name), bake.count)[rows]

        yield from bake.play(self._frames, keep, "Reading the bake")
        self.scales[:, np.setdiff1d(np.arange(self._live.count), bake.unit_numbers)] = 0
