"""The keys of each unit's properties, without those that a tolerance lets go."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.formats.clips import keys_by_axis
from ...core.geometry.simplify import keys_to_keep
from ...core.geometry.tracks import with_steps
from ..write import keys
from ..write.keys import Keys


class Tolerance(NamedTuple):
    """How far units may stray when keys are dropped. A distance of 0 keeps every key."""

    distance: float = 0.0
    angle: float = 0.01

    def of(self, path: str) -> float:
        """For one component, so that all of them together stay within bounds."""
        return self.angle / 4 if "rotation" in path else min(self.distance, 0.002)


def _keys_of_ways(frames: Array, places: Array, distance: float) -> Array:
    """A (units, 3, frames) mask."""
    parts = np.array_split(places.transpose(1, 0, 2), places.size // 500_000 + 1)
    # A little is left for the rounding of an export.
    return np.concatenate(
        [keys_by_axis(frames, part, 0.998 * distance) for part in parts]
    ).swapaxes(1, 2)


def stepped(curve: Keys, before: Array, after: Array) -> Keys:
    frames, values = with_steps(curve.frames, curve.values[:, None], before, after)
    return curve._replace(frames=frames, values=values[:, 0])


class Channel:
    """One property of every unit, from (frames, units, components) values."""

    def __init__(self, path: str, frames: Array, values: Array, tolerance: Tolerance) -> None:
        self.path, self.first, self._frames = path, values[0], frames
        self.moving = keys.changing(values)
        # Each curve in one piece of memory.
        self._curves = np.ascontiguousarray(values[:, self.moving].T)
        self._row = np.cumsum(self.moving).reshape(self.moving.shape) - 1
        self._keep: Array | None = None
        if tolerance.distance and "location" in path:
            self._keep = _keys_of_ways(frames, values, tolerance.distance)[self.moving]
        elif tolerance.distance:
            self._keep = keys_to_keep(frames, self._curves, tolerance.of(path))
        self.key_count = self._curves.size if self._keep is None else int(self._keep.sum())

    def curves(self, unit: int, even_still: bool = False) -> Iterator[Keys]:
        for index, moves in enumerate(self.moving[unit].tolist()):
            if moves:
                row = self._row[unit, index]
                kept = slice(None) if self._keep is None else self._keep[row]
                yield Keys(self.path, index, self._frames[kept], self._curves[row][kept])
            elif even_still:
                yield Keys(self.path, index, self._frames[:1], self.first[unit, index : index + 1])
