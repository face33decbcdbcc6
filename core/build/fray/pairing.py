"""Who fights whom, and where each pair stands."""

from collections.abc import Sequence

import numpy as np

from ...assignment.solve import optimal_assignment
from ...base import seeded
from ...base.arrays import TAU, Array, columns, dots, lengths, normalized
from ...base.streams import Stream
from ...geometry.neighbors import nearest_within
from ...world.clearance_grid import ClearanceGrid
from .crowd import IN_RANKS, Fighters, directions, yaws_of
from .moving import ROOM, lying

# In metres: how far a unit goes for another opponent, and the largest obstacle that it sees past.
_FARTHEST, SMALL = 40.0, 2.5
# How much more a melee spreads to the sides than in depth, and the most that a pair is turned.
_BREADTH, _ASKEW = 1.5, 0.6
_MOST_FAILURES = 2


class Field:
    """The still obstacles of all sides."""

    def __init__(self, grids: Sequence[tuple[ClearanceGrid, ClearanceGrid]]) -> None:
        """Each has a grid of all its obstacles, and one without the small ones."""
        self._grids = grids

    def has_room(self, places: Array, room: float) -> Array:
        fits = np.ones(len(places), bool)
        for grid, _ in self._grids:
            fits &= grid.room_at(places) >= min(room, 0.95 * grid.wanted)
        return fits

    def sees(self, starts: Array, ends: Array) -> Array:
        clear = np.ones(len(ends), bool)
        for _, grid in self._grids:
            clear &= grid.in_sight(np.broadcast_to(starts, ends.shape), ends, 0.5 * grid.least)
        return clear

    def reaches(self, start: Array, ends: Array) -> Array:
        """Which of some (k, 2) places there is any way to."""
        found = np.ones(len(ends), bool)
        for _, grid in self._grids:
            if not (seen := self.sees(start, ends)).all():
                cells = grid.open_cell(ends)
                onward = grid.flood(grid.open_cell(start[None])[0], cells[~seen], grid.least, 0)
                found &= seen | (onward[cells] >= 0)
        return found


def taken(crowd: Fighters, but: Array) -> Array:
    """(k, 2): where others stand or mean to, and where the fallen lie."""
    others = crowd.solid & ~np.isin(np.arange(len(crowd.solid)), but)
    places = np.where((crowd.doing == IN_RANKS)[:, None], crowd.places, crowd.goals)
    return np.concatenate((places[others], lying(crowd)[0]))


def _are_clear(places: Array, others: Array, room: float) -> Array:
    if not (len(others) and len(places)):
        return np.ones(len(places), bool)
    return np.asarray(nearest_within(places, others, room) < 0)


def lattice(middle: Array, reach: float, spacing: float) -> Array:
    """(k, 2) shaken points of a honeycomb round a place."""
    rows = int(reach / spacing / 0.86) + 2
    i, j = np.indices((2 * rows + 1,) * 2).reshape(2, -1) - rows
    shake = seeded.hashed(0, np.ravel([2 * (i * 65_536 + j) + k for k in (0, 1)]), Stream.FRAY)
    points = columns(i + j % 2 / 2, 0.866 * j) + 0.3 * (shake.reshape(2, -1).T - 0.5)
    return np.asarray(middle + spacing * points)


def claimed(wishes: Array, sites: Array, is_free: Array) -> Array:
    """For each of some wishes in turn, the nearest free site, as long as there is one."""
    found, costs = [], np.where(is_free, 0, np.inf)
    for wish in wishes[: is_free.sum()]:
        found.append(at := int((dots(gaps := sites - wish, gaps) + costs).argmin()))
        costs[at], is_free[at] = np.inf, False
    return np.array(found, np.intp)


def _matched(sources: Array, targets: Array) -> Array:
    return optimal_assignment(*(np.c_[each, 0 * each[:, 0]] for each in (sources, targets)))


def open_out(crowd: Fighters, both: Sequence[Array], distance: float, field: Field) -> None:
    """Pair two sides that meet. Each spreads over the same spots by the least travel."""
    radius = float(crowd.radii[everyone := np.concatenate(both)].max())
    ours, theirs = (crowd.places[units] for units in both)
    way = normalized((theirs.mean(0) - ours.mean(0) + 1e-9)[None])[0]
    # They meet between the two who are nearest to each other's army.
    depth = ((ours @ way).max() + (theirs @ way).min()) / 2
    middle = (ours.mean(0) + theirs.mean(0)) / 2
    middle += way * (depth - middle @ way)
    spacing, most = 0.75 * distance + 4 * radius + 5 * ROOM, max(map(len, both))
    reach = float(lengths(crowd.places[everyone] - middle).max()) + 1.2 * spacing * most**0.5
    sites = lattice(middle, reach + 2 * spacing, spacing)
    sites = sites[field.has_room(sites, distance / 2 + 1.5 * radius)]
    sites = sites[_are_clear(sites, taken(crowd, everyone), distance / 2 + 2 * radius)]
    if len(sites):
        middle = sites[lengths(sites - middle).argmin()]
        sites = sites[field.sees(middle, sites)]
    both = [units[field.reaches(middle, crowd.places[units])] for units in both]
    both = [
        units[np.argsort(lengths(crowd.places[units] - middle))][: len(sites)] for units in both
    ]
    if not (pairs := min(map(len, both))):
        return
    # A long front stays as long, and a deep one widens.
    fronts = np.concatenate([crowd.places[units[:pairs]] for units in both]) - middle
    across, side = sites - middle, way[::-1] * (1, -1)
    stretch = np.clip(np.std(fronts @ side) / (0.3 * spacing * pairs**0.5), 1, 4) * _BREADTH
    spots = np.argsort(np.hypot(across @ way, across @ side / stretch), kind="stable")[:pairs]
    is_free = ~np.isin(np.arange(len(sites)), spots)
    yaws = yaws_of(way[None]) + _ASKEW * (2 * seeded.hashed(0, spots, Stream.FRAY) - 1)
    halves, seated = directions(yaws) * (distance / 2), []
    for units, sign in zip(both, (-1, 1), strict=True):
        rest = sites[claimed(crowd.places[units[pairs:]], sites, is_free)]
        goals = np.r_[sites[spots] + sign * halves, rest]
        match = _matched(goals, crowd.places[units := units[: len(goals)]])
        crowd.send(units[match], goals)
        seated.append(units[match[:pairs]])
    crowd.partners[seated[0]], crowd.partners[seated[1]] = seated[1], seated[0]


def next_opponents(crowd: Fighters, both: Sequence[Array], distance: float, field: Field) -> bool:
    """Pair those who have nobody, the nearest first. One stays, and the other comes to it."""
    ours, theirs = both
    nearest = nearest_within(crowd.goals[ours], crowd.goals[theirs], _FARTHEST)
    pairs = np.c_[ours, theirs[nearest]][nearest >= 0]
    pairs = pairs[np.argsort(lengths(np.subtract(*crowd.goals[pairs.T])), kind="stable")]
    ring, has_paired = directions(TAU * np.arange(16) / 16), False
    for pair in pairs[np.sort(np.unique(pairs[:, 1], return_index=True)[1])]:
        keenness = crowd.luck[pair] - crowd.stands[pair] - 2 * crowd.failures[pair]
        stays, comes = pair[np.argsort(keenness)]
        if crowd.failures[comes] >= _MOST_FAILURES:
            continue
        spots, room = crowd.goals[stays] + distance * ring, 2 * crowd.radii[comes] + ROOM
        others = taken(crowd, pair)
        others = others[lengths(others - crowd.goals[stays]) < distance + room]
        fits = (lengths(spots[:, None] - others) > room).all(1) & field.has_room(spots, 0.7 * room)
        if len(spots := spots[fits & field.sees(crowd.places[comes], spots)]):
            crowd.send(comes[None], spots[lengths(spots - crowd.places[comes]).argmin()][None])
            crowd.partners[pair], has_paired = pair[::-1], True
    return has_paired
