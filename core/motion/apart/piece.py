"""The detours of one window."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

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

    @property
    def ahead(self) -> int:
        """The intervals that it has past those that it decides."""
        return int(self.needs.shape[1])

    @property
    def can_go_on(self) -> bool:
        return bool(self.ahead or not len(self.units))

    def looking_ahead(self, intervals: int) -> "Piece":
        """With no more of its guess than that."""
        rows = self.rows.shape[1] - max(self.ahead - intervals, 0)
        return replace(self, rows=self.rows[:, :rows], needs=self.needs[:, :intervals])

    def arrays(self) -> dict[str, Array]:
        return {each.name: getattr(self, each.name) for each in fields(self)}


NO_DETOURS = Piece(
    np.empty(0, np.int32), np.empty((3, 0, 0), np.float32), np.empty((2, 0, 0), bool), np.empty(0)
)


def flattened(pieces: Sequence[Piece]) -> dict[str, Array]:
    """Some pieces as a few named arrays, to store."""
    sizes = [(len(each.units), each.rows.shape[1], each.ahead) for each in pieces]
    return {"sizes": np.array(sizes, np.int32).reshape(-1, 3)} | {
        name: np.concatenate([getattr(each, name).ravel() for each in (NO_DETOURS, *pieces)])
        for name in NO_DETOURS.arrays()
    }


def unflattened(arrays: Mapping[str, Array]) -> list[Piece]:
    shapes = [[(a,), (3, rows, a), (2, ahead, a), (a,)] for a, rows, ahead in arrays["sizes"]]
    columns = (
        map(np.reshape, np.split(arrays[name], np.cumsum(list(map(np.prod, own)))[:-1]), own)
        for name, own in zip(NO_DETOURS.arrays(), zip(*shapes, strict=True), strict=False)
    )
    return [Piece(*parts) for parts in zip(*columns, strict=True)]
