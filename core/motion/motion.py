"""Units that move, as checks and files see them: live, baked, or in a collection instance."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work
from .world_poses import WorldPoses


class Motion:
    """The poses of `count` units on any frame."""

    count: int
    # Whether units go straight from one key to the next, so that nothing more lies between frames.
    is_keyed = False
    # Whether units are used again and again, as an emitter's are.
    is_pooled = False
    # How many times as large as in their formation the units are shown.
    scale = 1.0

    @cached_property
    def unit_numbers(self) -> Array:
        """(n,): each unit's number in its formation. The same array on every frame."""
        return np.arange(self.count)

    def unit_names(self, prefix: str) -> list[str]:
        """Each unit's name. `prefix` is that of the formation."""
        raise NotImplementedError

    def frame_at(self, frame: float) -> WorldPoses:
        raise NotImplementedError

    def prepare(self, frame: float) -> Work[None]:
        """Do the slow part of `frame_at`, in steps."""
        yield from ()

    def state(self, frame: float) -> object:
        """A value that is equal on two frames only if their poses are, and far cheaper."""
        return frame

    def lives_on(self, frame: float) -> Array | None:
        """As `WorldPoses.lives`."""
        return None

    def departure(self, unit: int) -> str:
        """Why a unit may not be where the live formation has it, as a sentence, or nothing."""
        return ""

    def play(
        self, frames: Array, watch: Callable[[int, WorldPoses], None], label: str
    ) -> Work[None]:
        """Hand each frame and its index to `watch`. In time order, so that history runs once."""
        for done, at in enumerate(np.argsort(frames, kind="stable").tolist()):
            yield from self.prepare(float(frames[at]))
            watch(at, self.frame_at(float(frames[at])))
            yield Progress(label, done / len(frames))
