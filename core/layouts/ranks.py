"""Layouts of straight ranks and files."""

import math

import numpy as np

from .. import params as p
from ..arrays import Array
from ..arrays import columns as xyz
from ..registry import LAYOUTS
from ..slots import Slots
from . import common

_GROUP = "Ranks"


def _rows(count: int, width: int, center_last_row: bool) -> tuple[Array, Array]:
    """Each slot's rank, and its place across in spacings from the middle."""
    rank, file = np.divmod(np.arange(count), width)
    in_rank = np.minimum(count - rank * width, width) if center_last_row else width
    return rank, file - (in_rank - 1) / 2


@LAYOUTS(1, group=_GROUP)
def grid(
    count: int,
    *,
    columns: int = p.whole(0, "Units in a rank. 0 makes the grid about square", soft=(0, 200)),
    spacing: float = common.spacing(),
    pivot: str = common.pivot(),
    center_last_row: bool = p.toggle(True, "Center a last rank that is not full"),
    width: float = common.extent("Distance across"),
    depth: float = common.extent("Distance from front to back"),
) -> Slots:
    """Ranks and files."""
    rank, across = _rows(count, columns or math.ceil(math.sqrt(count)), center_last_row)
    positions = common.stretched(xyz(across, rank, 0) * spacing, (width, depth, 0))
    return Slots(common.pivoted(positions, pivot))


@LAYOUTS(2, group=_GROUP)
def line(
    count: int,
    *,
    spacing: float = common.spacing(),
    length: float = common.extent("Distance from end to end"),
) -> Slots:
    """One rank, side by side along X."""
    positions = xyz(np.arange(count) - (count - 1) / 2, 0, 0) * spacing
    return Slots(common.stretched(positions, (length, 0, 0)))


@LAYOUTS(3, group=_GROUP)
def column(
    count: int,
    *,
    spacing: float = common.spacing(),
    pivot: str = common.pivot(),
    files: int = p.whole(1, "Units side by side", low=1, soft=(1, 20)),
    length: float = common.extent("Distance from front to back"),
) -> Slots:
    """One behind the other along Y."""
    rank, across = _rows(count, files, True)
    positions = common.stretched(xyz(across, rank, 0) * spacing, (0, length, 0))
    return Slots(common.pivoted(positions, pivot))


@LAYOUTS(4, group=_GROUP)
def wedge(
    count: int,
    *,
    spacing: float = common.spacing(),
    angle: float = p.angle(math.pi / 3, "Opening at the tip", low=0.05, high=3.0),
    pivot: str = common.pivot(),
    width: float = common.extent("Distance across"),
) -> Slots:
    """A filled triangle with one unit at its tip."""
    sizes = np.arange(1, math.ceil((math.sqrt(8 * count + 1) - 1) / 2) + 1)
    # A short last rank keeps the lattice: it sits in the gaps of the rank before, or behind it.
    sizes[-1] -= sizes.sum() - count
    rank, file = common.places_in_runs(sizes)
    across = file - (sizes[rank] - 1) / 2
    half = angle / 2
    # The nearer of side by side and diagonal neighbors is one spacing apart.
    step_across = max(1.0, 2 * math.sin(half))
    step_back = step_across / (2 * math.tan(half))
    if step_back < 0.5:
        step_across, step_back = step_across * 0.5 / step_back, 0.5
    back = rank * step_back
    if len(sizes) > 1 and (len(sizes) - sizes[-1]) % 2:
        back[rank == rank[-1]] += max(0.0, 1 - step_back)
    positions = common.stretched(xyz(across * step_across, back, 0) * spacing, (width, 0, 0))
    return Slots(common.pivoted(positions, pivot))
