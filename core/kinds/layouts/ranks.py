"""Layouts of straight ranks and files."""

import math

import numpy as np

from ...base.arrays import Array, places_in_runs
from ...base.arrays import columns as xyz
from ...model.slots import Slots
from ...schema import params as p
from ...schema.registry import LAYOUTS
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
    rank, file = places_in_runs(sizes)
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


def _staggered(count: int, width: int, shift: float) -> tuple[Array, Array]:
    """Ranks of which every other one is shifted. A short last rank stays on that lattice."""
    rank, file = np.divmod(np.arange(count), width)
    file += (width - np.minimum(count - rank * width, width)) // 2
    across = file + shift * (rank % 2)
    return rank, across - (across.min() + across.max()) / 2


@LAYOUTS(9, group=_GROUP)
def hex_grid(
    count: int,
    *,
    columns: int = p.whole(0, "Units in a rank. 0 makes the grid about square", soft=(0, 200)),
    spacing: float = common.spacing_unless("width"),
    pivot: str = common.pivot(),
    width: float = common.extent("Distance across"),
) -> Slots:
    """A honeycomb: every unit has six neighbors."""
    rank, across = _staggered(count, columns or math.ceil(math.sqrt(0.866 * count)), 0.5)
    positions = xyz(across, rank * math.sqrt(0.75), 0) * spacing
    return Slots(common.pivoted(common.stretched(positions, (width, 0, 0)), pivot))


@LAYOUTS(10, group=_GROUP)
def wall(
    count: int,
    *,
    columns: int = p.whole(0, "Units in a row. 0 makes it twice as wide as high", soft=(0, 200)),
    spacing: float = common.spacing(),
    brick_offset: float = p.factor(0.5, "How far every other row is shifted"),
    width: float = common.extent("Distance across"),
    height: float = common.extent("Distance from bottom to top"),
) -> Slots:
    """An upright grid that stands on the anchor."""
    row, across = _staggered(count, columns or math.ceil(math.sqrt(2 * count)), brick_offset)
    return Slots(common.stretched(xyz(across, 0, row) * spacing, (width, 0, height)))


@LAYOUTS(11, "V Shape", group=_GROUP)
def v_shape(
    count: int,
    *,
    spacing: float = common.spacing_unless("width"),
    angle: float = p.angle(math.radians(70), "Opening at the tip", low=0.05, high=math.pi),
    pivot: str = common.pivot(),
    width: float = common.extent("Distance across"),
) -> Slots:
    """Two arms behind a leader, as geese fly."""
    index = np.arange(count)
    out, side = (index + 1) // 2, np.where(index % 2, -1, 1)
    # In a narrow V, the first pair must start far enough back to clear each other.
    out = out + (out > 0) * max(0.0, 0.5 / math.sin(angle / 2) - 1)
    positions = xyz(side * out * math.sin(angle / 2), out * math.cos(angle / 2), 0) * spacing
    return Slots(common.pivoted(common.stretched(positions, (width, 0, 0)), pivot))


@LAYOUTS(12, group=_GROUP)
def echelon(
    count: int,
    *,
    spacing: float = common.spacing_unless("length"),
    angle: float = p.angle(
        math.pi / 4, "Slant from straight behind. Negative slants the other way"
    ),
    pivot: str = common.pivot(),
    length: float = common.extent("Distance from end to end"),
) -> Slots:
    """A slanting line: each unit is behind and beside the one before."""
    back = np.arange(count) - (0 if pivot == "front" else (count - 1) / 2)
    step = length / max(count - 1, 1) if length else spacing
    return Slots(xyz(math.sin(angle), math.cos(angle), 0) * (back * step)[:, None])
