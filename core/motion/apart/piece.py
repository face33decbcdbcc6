"""The detours of one window."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from ...base.arrays import Array


@dataclass(frozen=True)
class Piece:
    """The spline of the units that leave their way, and what the next window must know.

    It runs on past the intervals that it decides, as that window's first guess.
    """

    # (a,) units, and their (3, rows, a) spline.
    units: Array
    rows: Array
    # (2, intervals past the decided ones, a): the two masks of `Needs`, and its (a,) factors.
    needs: Array
    leisure: Array

    def arrays(self) -> dict[str, Array]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @staticmethod
    def of(arrays: Mapping[str, Array]) -> "Piece":
        return Piece(*(arrays[each.name] for each in fields(Piece)))


NO_DETOURS = Piece(
    np.empty(0, np.int32), np.empty((3, 0, 0), np.float32), np.empty((2, 0, 0), bool), np.empty(0)
)
