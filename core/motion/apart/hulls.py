"""Formations that do not give way, as solids to go round when there is no way through."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import TAU, Array
from ...model.sources import MeshShape
from ...world.obstacles import Body, Obstacles
from .window import Solid, Window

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


def _hulls(window: Window, body: int, member: int) -> Iterator[Solid]:
    cast = window.cast
    theirs, own = np.flatnonzero(cast.party == body), np.flatnonzero(cast.party == member)
    ways, flies, radius = window.ways[..., theirs], bool(cast.flies[own[0]]), cast.berth[own].max()
    padding = max(cast.distance - cast.berth[own].min(), 0.1 * cast.distance)
    centers = ways.mean(2) * np.array([1, 1, flies])[:, None]
    shapes = ways - centers[..., None]
    reaches = np.einsum("sa,apn->psn", _NORMALS, shapes[:2]).max(2) + padding
    heights = (shapes[2].min() - padding, shapes[2].max() + padding) if flies else (-9.0, 9.0)
    meets = (window.shares[window.interval, body, member] > 0) & window.counted[:, theirs].any(1)
    first = 0
    while first < len(meets):
        last = first + 1
        while (
            last < len(meets)
            and meets[last] == meets[first]
            and np.ptp(reaches[2 * first : 2 * last + 3], axis=0).max() < _STEADY * cast.distance
        ):
            last += 1
        if meets[first]:
            points = slice(2 * first, 2 * last + 1)
            mesh = _prism(reaches[points].max(0), *heights)
            obstacles = Obstacles([mesh], Body(radius, 1.8, flies, 0.0, None), 2.75 * radius)
            moves = bool(np.ptp(ways[:, points], axis=1).any())
            yield Solid(obstacles, member, range(first, last), centers[:, points], moves)
        first = last


def with_hulls(window: Window) -> Window:
    """The window with a solid around each party that does not give way."""
    cast = window.cast
    members, bodies = (
        np.unique(cast.party[each]).tolist() for each in (cast.gives_way, ~cast.gives_way)
    )
    hulls = (
        solid for body in bodies for member in members for solid in _hulls(window, body, member)
    )
    return replace(window, solids=(*window.solids, *hulls))
