"""The points that some units pass in a morph, as a cue stores them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.errors import MusterError


class Via(NamedTuple):
    """Some units, whose middle passes a point in the formation's own space."""

    units: list[int]
    point: tuple[float, ...]
    # The share of the morph's time. None is for an even speed along the whole way.
    at: float | None


def as_numbers(vias: Iterable[Via]) -> Array:
    rows = (
        [len(e.units), -1 if e.at is None else e.at, *e.point, *e.units] for e in vias if e.units
    )
    return np.array([number for row in rows for number in row], float)


def vias_in(numbers: Array) -> list[Via]:
    vias, rest = [], np.asarray(numbers)
    while len(rest):
        end = 5 + int(rest[0])
        if not (
            5 < end <= len(rest) and (rest[1] == -1 or 0 < rest[1] < 1) and rest[5:end].min() >= 0
        ):
            raise MusterError("its vias are damaged. Clear them")
        at = None if rest[1] < 0 else float(rest[1])
        vias.append(Via(rest[5:end].astype(int).tolist(), tuple(rest[2:5].tolist()), at))
        rest = rest[end:]
    return vias
