"""Solve formations that stay far apart each by itself, so that none changes another's detours."""

from dataclasses import fields, replace

import numpy as np

from ...base.arrays import Array
from ...base.work import Work
from ...geometry.components import components
from .piece import NO_DETOURS, Piece
from .solver import solve
from .window import GroupUnits, Window, norms

# In distances: farther than detours go, on open ground and round obstacles.
_FAR, _FAR_ROUND = 12, 40


def _clusters(window: Window, earlier: Piece | None) -> Array:
    """(formations,) labels, equal for formations that may meet in the window."""
    firsts = np.flatnonzero(np.diff(window.table.formation, prepend=-1))
    low, high = (each.reduceat(window.ways, firsts, axis=2) for each in (np.minimum, np.maximum))
    reach = window.table.distance * (_FAR_ROUND if window.solids else _FAR) + window.strides.max()
    reach += float(norms(earlier.rows).max(initial=0)) if earlier else 0
    reach += 2 * float(window.spines.reach.max()) if window.spines else 0
    near = (low[:, 1::2, :, None] < high[:, 1::2, None] + reach).all(0)
    meet = (near & near.swapaxes(1, 2) & (window.shares[window.interval] > 0)).any(0)
    return components(len(firsts), *np.nonzero(meet))


def _only(window: Window, formations: Array, units: Array) -> Window:
    table = GroupUnits(*(getattr(window.table, each.name)[units] for each in fields(GroupUnits)))
    number = {formation: at for at, formation in enumerate(formations.tolist())}
    return replace(
        window,
        table=replace(table, formation=np.searchsorted(formations, table.formation)),
        ways=np.ascontiguousarray(window.ways[..., units]),
        counted=window.counted[:, units],
        absent=window.absent[:, units],
        joining=window.joining[units],
        down=window.down[units],
        lowest=None if window.lowest is None else window.lowest[:, units],
        ground=None if window.ground is None else window.ground[:, units],
        sizes=None if window.sizes is None else window.sizes[:, units],
        led=None if window.led is None else window.led[:, units],
        spines=window.spines and window.spines.only(units),
        shares=window.shares[:, formations][..., formations],
        speeds=window.speeds[:, formations],
        morphing=window.morphing[:, formations],
        morph_left=window.morph_left[formations],
        fences=tuple(window.fences[formation] for formation in number),
        solids=tuple(
            replace(s, formation=number[s.formation])
            for s in window.solids
            if s.formation in number
        ),
    )


def _picked(piece: Piece, which: Array, units: Array) -> Piece:
    """Some columns of a piece, under other numbers."""
    return Piece(
        units.astype(np.int32),
        piece.rows[..., which],
        piece.needs[..., which],
        piece.leisure[which],
    )


def solve_apart(window: Window, earlier: Piece | None) -> Work[Piece]:
    """As `solve`, for one cluster of formations at a time."""
    labels = _clusters(window, earlier) if window.table.formation.any() else np.zeros(1)
    if not np.ptp(labels):
        return (yield from solve(window, earlier))
    pieces = []
    for label in np.unique(labels[window.table.formation[window.table.gives_way]]):
        units, before = np.flatnonzero(labels[window.table.formation] == label), earlier
        if earlier:
            own = np.isin(earlier.units, units)
            before = _picked(earlier, own, np.searchsorted(units, earlier.units[own]))
        piece = yield from solve(_only(window, np.flatnonzero(labels == label), units), before)
        if len(piece.units):
            pieces.append(replace(piece, units=units[piece.units]))
    if not pieces:
        return NO_DETOURS
    parts = zip(*(piece.arrays().values() for piece in pieces), strict=True)
    whole = Piece(*(np.concatenate(each, axis=-1) for each in parts))
    return _picked(whole, order := np.argsort(whole.units), whole.units[order])
