"""A formation as the scene shows it where that is not live: its bake, and collection instances."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..base.signals import Signal
from ..base.work import Work
from ..geometry.transform import Transform
from ..model.poses import ONE
from .motion import Motion
from .ways import AtHand
from .world_poses import WorldPoses

# The instances of one formation share as many frames as a check takes at a time.
_POSES_AT_HAND, _FRAMES_AT_HAND = 32_000, (20, 260)


class BakedPoses(NamedTuple):
    """The units of a bake on one frame, in the world. Each array has n rows."""

    positions: Array
    rotations: Array
    scales: Array
    colors: Array


class Baked(Motion):
    """The units that a bake still has, with all that the user has done to them."""

    is_keyed = True

    def __init__(
        self,
        names: Mapping[int, str],
        poses: Callable[[float], BakedPoses],
        full_sizes: Array,
        departure: Callable[[int], str],
        live: Motion,
    ) -> None:
        """`names` are by unit number. (n,) `full_sizes` has the length of the scale of each spare
        that is whole, and 0 for a unit that never shrinks away.
        """
        self.count, self.unit_numbers = len(names), np.array(list(names), np.intp)
        self._names, self._poses, self._full_sizes = names, poses, full_sizes
        self._departure, self._live, self.is_pooled = departure, live, live.is_pooled

    def unit_names(self, prefix: str) -> list[str]:
        return list(self._names.values())

    def departure(self, unit: int) -> str:
        return self._departure(unit)

    def frame_at(self, frame: float) -> WorldPoses:
        positions, rotations, scales, colors = self._poses(frame)
        sizes, presence = lengths(scales), ONE
        if self._full_sizes.any() or not sizes.all():
            presence = np.minimum(sizes / np.maximum(self._full_sizes, 1e-30), 1)
        models, lives = np.zeros(1, np.intp), self._live.lives_on(frame)
        lives = None if lives is None else lives.take(self.unit_numbers, mode="clip")
        return WorldPoses(
            positions,
            rotations,
            scales,
            colors,
            presence,
            rotations,
            positions,
            models,
            None,
            lives,
        )


class Instanced(Motion):
    """Another motion, where a collection instance shows it."""

    def __init__(self, source: Motion, matrix: Signal[Array], shared: AtHand[WorldPoses]) -> None:
        self._source, self._matrix, self._shared = source, matrix, shared
        self.count, self.unit_numbers = source.count, source.unit_numbers
        self.is_keyed, self.is_pooled = source.is_keyed, source.is_pooled
        self.scale = float(np.abs(Transform(matrix(0)).scale).min())

    def unit_names(self, prefix: str) -> list[str]:
        return self._source.unit_names(prefix)

    def departure(self, unit: int) -> str:
        return self._source.departure(unit)

    def prepare(self, frame: float) -> Work[None]:
        return self._source.prepare(frame)

    def state(self, frame: float) -> object:
        return self._source.state(frame) if self._matrix.static else frame

    def frame_at(self, frame: float) -> WorldPoses:
        now = self._shared.get(frame) or self._shared.keep(frame, self._source.frame_at(frame))
        return now.transformed(Transform(self._matrix(frame)))


def instanced(source: Motion, matrices: Sequence[Signal[Array]]) -> list[Instanced]:
    """A motion under each of some (4, 4) matrices."""
    size = int(np.clip(_POSES_AT_HAND // max(source.count, 1) + 4, *_FRAMES_AT_HAND))
    shared = AtHand[WorldPoses](size)
    return [Instanced(source, matrix, shared) for matrix in matrices]
