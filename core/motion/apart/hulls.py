"""Formations that do not give way, as solids to go round when there is no way through."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import TAU, Array
from ...model.sources import MeshShape
from ...world.obstacles import Mover, Obstacles
from .window import PassingObstacles, Window

_SIDES = 16
_TURNS = TAU * np.arange(_SIDES) / _SIDES
_NORMALS = np.array([np.cos(_TURNS), np.sin(_TURNS)]).T
# In distances: how much a hull may change before it is made anew.
_STEADY = 0.4


def _prism(reaches: Array, low: float, high: float) -> MeshShape:
    """The upright solid whose sides are (sides,) reaches from the Z axis."""
    side = np.arange(_SIDES)
    following = (side + 1) % _SIDES
    lines = np.stack((_NORMALS, _NORMALS[following]), axis=1)
    ring = np.linalg.solve(lines, np.c_[reaches, reaches[following]][..., None])[..., 0]
    fan = np.c_[0 * side, side, side + 1][1:-1]
    walls = np.r_[
        np.c_[side, following, side + _SIDES], np.c_[following, following + _SIDES, side + _SIDES]
    ]
    corners = np.r_[np.c_[ring, 0 * side + low], np.c_[ring, 0 * side + high]]
    return MeshShape(corners, np.r_[walls, fan, fan + _SIDES], walls[:, :2])


def _hulls(window: Window, other: int, member: int) -> Iterator[PassingObstacles]:
    table = window.table
    theirs, own = (
        np.flatnonzero(table.formation == other),
        np.flatnonzero(table.formation == member),
    )
    ways, flies, radius = (
        window.ways[..., theirs],
        bool(table.flies[own[0]]),
        table.berth[own].max(),
    )
    padding = max(table.distance - table.berth[own].min(), 0.1 * table.distance)
    if window.spines:
        padding += window.spines.reach[..., theirs].max()
    centers = ways.mean(2) * np.array([1, 1, flies])[:, None]
    shapes = ways - centers[..., None]
    reaches = np.einsum("sa,apn->psn", _NORMALS, shapes[:2]).max(2) + padding
    heights = (shapes[2].min() - padding, shapes[2].max() + padding) if flies else (-9.0, 9.0)
    meets = (window.shares[window.interval, other, member] > 0) & window.counted[:, theirs].any(1)
    first = 0
    while first < len(meets):
        last = first + 1
        while (
            last < len(meets)
            and meets[last] == meets[first]
            and np.ptp(reaches[2 * first : 2 * last + 3], axis=0).max() < _STEADY * table.distance
        ):
            last += 1
        if meets[first]:
            points = slice(2 * first, 2 * last + 1)
            mesh = _prism(reaches[points].max(0), *heights)
            obstacles = Obstacles([mesh], Mover(radius, 1.8, flies, 0.0, None), 2.75 * radius)
            moves = bool(np.ptp(ways[:, points], axis=1).any())
            yield PassingObstacles(obstacles, member, range(first, last), centers[:, points], moves)
        first = last


def with_hulls(window: Window) -> Window:
    """The window with a solid around each formation that does not give way."""
    table = window.table
    members, unyielding = (
        np.unique(table.formation[each]).tolist() for each in (table.gives_way, ~table.gives_way)
    )
    hulls = (
        solid
        for other in unyielding
        for member in members
        for solid in _hulls(window, other, member)
    )
    return replace(window, solids=(*window.solids, *hulls))
