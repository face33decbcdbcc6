"""What a layout returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array, lengths, take
from ..base.cache import Identified
from ..base.digest import digest
from ..geometry.partition import shape_of


@dataclass(frozen=True)
class Shape:
    """The (n, 3) positions of some slots, about the origin and at a standard size."""

    positions: Array
    strands: Array | None
    key: str


@dataclass(frozen=True)
class Slots(Identified):
    """Places in the formation's own space, in the layout's order."""

    positions: Array
    # RGBA, linear.
    colors: Array | None = None
    # The normal or tangent that Slot facing follows.
    directions: Array | None = None
    # The way up for a unit that stands on the slot.
    ups: Array | None = None
    names: Array | None = None
    # For each slot, the run of consecutive slots that it is part of: a ring, a row, a stroke.
    strands: Array | None = None
    # The source's vertex indices and weights, both (n, 3), that make up each slot.
    binding: tuple[Array, Array] | None = None
    # In a text: the (n, 3) numbers of each slot's letter, word and line.
    letters: Array | None = None
    # In a cue of several parts: each slot's, and a mask of those whose colors are the roles'.
    parts: Array | None = None
    uncolored: Array | None = None
    # Where the cue has put the layout's origin.
    pivot: Array = field(default_factory=lambda: np.zeros(3))

    def __post_init__(self) -> None:
        object.__setattr__(self, "positions", np.asfortranarray(self.positions, float))

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def middle(self) -> Array:
        """(3,): the mean of the slots."""
        return self.positions.mean(0) if len(self) else self.pivot

    @cached_property
    def radius(self) -> float:
        """The distance from the middle to the farthest slot."""
        return float(lengths(self.positions - self.middle).max(initial=0.0))

    @cached_property
    def extents(self) -> Array:
        """(3,): the size of their bounding box."""
        return np.ptp(self.positions, axis=0) if len(self) else np.zeros(3)

    @cached_property
    def shape(self) -> Shape:
        """The slots without their place and size, for what is worked out once for all sizes."""
        positions = np.asfortranarray(shape_of(self.positions))
        return Shape(positions, self.strands, digest(positions, self.strands))

    def arrays(self) -> dict[str, Array]:
        """The slots as named arrays, to store."""
        parts = {name: getattr(self, name) for name in self.__dataclass_fields__}
        parts["corners"], parts["shares"] = parts.pop("binding") or (None, None)
        return {name: rows for name, rows in parts.items() if rows is not None}

    @staticmethod
    def from_arrays(arrays: Mapping[str, Array]) -> "Slots":
        """The slots that `arrays` gave."""
        parts: dict[str, Any] = dict(arrays)
        binding = (parts.pop("corners"), parts.pop("shares")) if "corners" in parts else None
        return Slots(**parts, binding=binding)

    def subset(self, index: Array) -> "Slots":
        """The slots at these indices, in that order."""

        def pick(rows: Array | None) -> Array | None:
            return None if rows is None else rows[index]

        return Slots(
            take(self.positions, index) if len(self) > 1 else self.positions[index],
            self.colors
            if self.colors is None or len(self.colors) == 1 < len(self)
            else self.colors[index],
            pick(self.directions),
            pick(self.ups),
            pick(self.names),
            pick(self.strands),
            self.binding and (self.binding[0][index], self.binding[1][index]),
            pick(self.letters),
            pick(self.parts),
            pick(self.uncolored),
        )
