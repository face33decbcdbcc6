"""A formation's units as its settings move them: those of a player, or of an emitter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.limits import refuse_too_many_poses
from ..base.work import Work
from ..geometry import quaternions
from ..model.snapshot import Snapshot
from .appearance import Appearance
from .motion import Motion
from .world_poses import Sample, WorldPoses


class Live(Motion):
    """What the preview, the bakes and the exports play."""

    snapshot: Snapshot
    appearance: Appearance

    @property
    def loop(self) -> float:
        """The frames after which it repeats, or 0."""
        return self.snapshot.settings.loop

    def is_ready(self, frame: float) -> bool:
        """Whether `prepare` is known to have nothing to do."""
        raise NotImplementedError

    def fates(self, frames: Array) -> tuple[Array, Array]:
        """Two (f, n) masks, of those who are down and of those who face an opponent."""
        raise NotImplementedError

    def timed(self, frame: float, walking: Array) -> Array:
        """For characters: (n, 1 + 2 clips), the idle's cycles and each clip's frames and weight."""
        raise NotImplementedError

    def sample(self, frames: Sequence[float] | Array, dtype: Any = np.float64) -> Work[Sample]:
        """The poses on some frames, in any order."""
        frames = np.asarray(frames, float)
        shape = (len(frames), self.count)
        refuse_too_many_poses(*shape)
        positions, rotations, scales, colors = (
            np.empty((*shape, width), dtype) for width in (3, 4, 3, 4)
        )
        visible = np.empty(shape, bool)
        strides = np.empty((6, *shape)) if self.snapshot.models.gaits else None
        lives = np.zeros(shape, np.int64) if self.is_pooled else None

        def keep(at: int, now: WorldPoses) -> None:
            positions[at], rotations[at], scales[at] = now.positions, now.rotations, now.scales
            colors[at], visible[at] = now.colors, now.scales.any(1)
            if strides is not None and now.stride:
                strides[:, at] = now.stride.paces.T
            if lives is not None and now.lives is not None:
                lives[at] = now.lives

        yield from self.play(frames, keep, "Computing poses")
        found = Sample(
            frames,
            positions,
            quaternions.continuous(rotations, in_place=True),
            scales,
            colors,
            visible,
            *self.fates(frames),
            *(() if strides is None else (*strides[:3], np.moveaxis(strides[3:], 0, 2))),
        )
        return replace(found, lives=lives)
