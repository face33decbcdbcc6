"""Lay a way anew where it bends tighter than a group can turn."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import TAU, Array, columns, lengths, lerp, places_in_runs
from ..base.cache import SOLUTIONS, memoized
from ..geometry.arcs import Arcs
from ..geometry.smoothing import between, covering
from ..geometry.trail import arc_lengths, interpolate, without_repeats
from .clearance_grid import ClearanceGrid
from .pathfinding import PENALTY

# The most places at which it may leave or join the old way, and how many of them it may skip.
_MOST_STOPS, _SKIPPED = 600, 20
# The most looks along one stretch, and the radians from one point of an arc to the next.
_MOST_LOOKS, _ARC_STEP = 600, 0.02
# In metres of way: what a radian of a turn costs for each metre of radius, one that is too tight,
# and a metre of way that is a radius off a way that the user drew.
_TURN, _TOO_TIGHT, _ASTRAY = 0.3, 5.0, 4.0
_END_TURNS = np.array([0, *(side * TAU * n / 16 for n in range(1, 7) for side in (1, -1))])


class Turning(NamedTuple):
    """How a group takes its bends. Lengths are in metres, and angles count from the X axis."""

    radius: float
    # A kink counts as a bend that is spread over this.
    window: float
    # The ways that it must point as it sets off and as it arrives, if any.
    start: float | None = None
    end: float | None = None
    # How far it goes straight at first and at last, for its outer ranks to be straight.
    lead: float = 0.0
    tail: float = 0.0
    # Whether a tighter bend is ruled out, and how far off the old way it may point as it arrives.
    is_strict: bool = True
    leeway: float = 0.0


class Turned(NamedTuple):
    """(p, 3) points, and the (p,) distance along the old way that each stands for."""

    points: Array
    sources: Array
    # The radians that its new stretches turn by, and how much more it costs than the old way.
    turns: float = 0.0
    detour: float = 0.0


class _Old:
    """The way as it was."""

    def __init__(self, points: Array, turning: Turning) -> None:
        self.points, self.marks, self._turning = points, arc_lengths(points), turning
        self.length, half = float(self.marks[-1]), turning.window / 2
        inner = self.marks[1:-1]
        turns = self.angles(inner + half) - self.angles(inner - half)
        # For each inner point, the radians by which it turns too much.
        self.excess = np.abs((turns + np.pi) % TAU - np.pi) - 1.05 * turning.window / turning.radius
        self.tight = inner[self.excess > 0]

    def at(self, distances: Array) -> Array:
        return np.asarray(
            columns(*(np.interp(distances, self.marks, axis) for axis in self.points.T))
        )

    def angles(self, distances: Array) -> Array:
        reach, distances = self._turning.window / 4, distances.clip(0, self.length)
        x, y, _ = (self.at(distances + reach) - self.at(distances - reach)).T
        return np.asarray(np.arctan2(y, x))

    def poses(self, distances: Array) -> Array:
        return np.c_[self.at(distances)[:, :2], self.angles(distances)]

    def tightness(self, stops: Array) -> Array:
        """(stops - 1,): the most radians too much from each stop to the next."""
        found, inner = np.zeros(len(stops) + 1), self.marks[1:-1]
        for shift in (-0.5, 0, 0.5):
            near = np.searchsorted(stops, inner + shift * self._turning.window)
            np.maximum.at(found, near, self.excess)
        return found[1:-1]


def _stops(old: _Old, turning: Turning, last: float, is_open: bool) -> Array:
    """Rising distances at which the new way may leave the old one, and join it again."""
    step = turning.radius / 2
    while len(near := covering(old.tight, 3 * turning.radius, step)) > _MOST_STOPS:
        step *= 1.2
    if turning.start is not None and (len(near) or not is_open):
        near = np.union1d(near, turning.radius * 1.3 ** np.arange(_SKIPPED - 2))
    stops = between(0.0, near, last, step / 4)
    return np.asarray(stops[np.r_[True, np.diff(stops)[:-1] > step / 4, True]])


def _tolls(grid: ClearanceGrid | None, places: Array) -> Array:
    if grid is None:
        return np.ones(len(places))
    room = grid.room[grid.cells(places[:, :2])]
    return np.where(room < grid.least, np.inf, grid.tolls(room, grid.wanted, PENALTY))


def _prices(
    arcs: Arcs, old: _Old, spans: Array, grid: ClearanceGrid | None, is_drawn: bool
) -> Array:
    """(m,): what each way costs that takes the place of one of (m, 2) stretches of the old."""
    sizes = arcs.lengths
    looks = (
        np.ceil(sizes / (1.5 * grid.least)) + 1 if grid else np.full(len(sizes), 1 + 15 * is_drawn)
    )
    counts = np.where(looks > _MOST_LOOKS, 1, looks).astype(np.intp)
    which, place = places_in_runs(counts)
    shares = (place + 0.5) / counts[which]
    places = arcs.poses(which, shares * sizes[which])
    tolls = _tolls(grid, places)
    if is_drawn:
        off = places[:, :2] - old.at(lerp(spans[which, 0], spans[which, 1], shares))[:, :2]
        tolls = tolls + _ASTRAY * lengths(off) / arcs.radius
        sizes = np.maximum(sizes, spans[:, 1] - spans[:, 0])
    prices = np.bincount(which, tolls) / counts * (sizes + 1e-9) + _TURN * arcs.radius * arcs.turns
    return np.where(looks > _MOST_LOOKS, np.inf, prices)


def _own_prices(old: _Old, stops: Array, grid: ClearanceGrid | None) -> Array:
    """(stops - 1,): what the old way costs from each stop to the next."""
    shares = (np.arange(16) + 0.5) / 16
    places = old.at((stops[:-1, None] + np.outer(np.diff(stops), shares)).ravel())
    tolls = np.minimum(_tolls(grid, places), 1 + PENALTY).reshape(-1, len(shares)).mean(1)
    return np.asarray(np.diff(stops) * tolls)


def _ends(old: _Old, turning: Turning) -> tuple[Array, Array]:
    """The (e, 3) poses from which it may go straight to the goal, and what each costs."""
    if turning.end is None and not turning.leeway:
        return old.poses(np.array([old.length - turning.tail])), np.zeros(1)
    turns = _END_TURNS[np.abs(_END_TURNS) <= turning.leeway * (turning.end is None)]
    angles = turns + (old.angles(old.marks[-1:]) if turning.end is None else turning.end)
    places = old.points[-1, :2] - turning.tail * columns(np.cos(angles), np.sin(angles))
    return np.c_[places, angles], np.abs(turns) * turning.radius


def _along(arcs: Arcs, at: int) -> tuple[Array, Array]:
    """(p, 2) points along one way, and the (p,) share of it that each is at."""
    first, straight, last = arcs.parts[at].tolist()
    marks = np.concatenate(
        [
            begins + np.linspace(0, size, math.ceil(size / arcs.radius / _ARC_STEP) + 1)
            for begins, size in ((0, first), (first + straight, last))
        ]
    )
    return arcs.poses(np.full(len(marks), at), marks)[:, :2], marks / max(marks[-1], 1e-9)


@memoized(SOLUTIONS)
def turned(
    points: Array, turning: Turning, grid: ClearanceGrid | None = None, is_drawn: bool = False
) -> Turned | None:
    """A way like (p, 3) points that a group can take, or None if it finds none.

    It keeps the room of a `grid`, or stays near points that the user has drawn.
    """
    old, radius = _Old(without_repeats(points), turning), turning.radius
    error = 0.0 if turning.start is None else turning.start - float(old.angles(np.zeros(1))[0])
    is_lined_up = abs(math.remainder(error, TAU)) < 1e-4
    if is_lined_up and not len(old.tight) and turning.end is None:
        return Turned(old.points, old.marks)
    if old.length <= turning.tail and not turning.leeway and turning.end is None:
        return None
    stops = _stops(old, turning, max(old.length - turning.tail, 1e-6), grid is None)
    poses, (ends, end_prices), last = old.poses(stops), _ends(old, turning), len(stops) - 1
    if turning.start is not None:
        poses[0] += (
            turning.lead * math.cos(turning.start),
            turning.lead * math.sin(turning.start),
            0,
        )
        poses[0, 2] = turning.start
    first, skip = np.divmod(np.arange(last * _SKIPPED), _SKIPPED)
    pairs = np.array([first, first + skip + 1])[:, first + skip + 1 < last]
    late = np.union1d(0, np.arange(max(last - _SKIPPED, 0), last))
    pairs = np.c_[pairs, [late.repeat(len(ends)), last + np.tile(np.arange(len(ends)), len(late))]]
    poses = np.r_[poses[:-1], ends]
    arcs = Arcs.between(poses[pairs[0]], poses[pairs[1]], radius)
    sizes, pairs = arcs.lengths, pairs.repeat(4, axis=1)
    # Only as it sets off may the longer way round be the one with room.
    usable = (sizes < np.inf) & ((pairs[0] == 0) | (sizes == sizes.reshape(-1, 4).min(1).repeat(4)))
    arcs, pairs = arcs.only(usable), pairs[:, usable]
    spans = stops[np.minimum(pairs, last)].T
    prices = _prices(arcs, old, spans, grid, is_drawn) + np.r_[np.zeros(last), end_prices][pairs[1]]
    own, tightness = _own_prices(old, stops, grid), old.tightness(stops)
    kept = own + np.where(
        tightness > 0, np.inf if turning.is_strict else _TOO_TIGHT * radius, 0
    ) * (tightness + 0.2)
    kept[0] = kept[0] if is_lined_up else np.inf
    kept[-1] = kept[-1] if np.allclose(ends[0], old.poses(stops[-1:])[0], atol=1e-4) else np.inf
    chosen, price = _cheapest(np.minimum(pairs, last), prices, kept)
    if price == np.inf:
        return None
    return _joined(old, arcs, spans, chosen)._replace(detour=price - float(own.sum()))


def _cheapest(pairs: Array, prices: Array, kept: Array) -> tuple[list[int], float]:
    """The new stretches of the cheapest way, and its price. `kept` has those of the old ones."""
    order = np.argsort(pairs[1], kind="stable")
    bounds = np.searchsorted(pairs[1, order], np.arange(len(kept) + 2))
    costs, came = np.zeros(len(kept) + 1), [-1]
    for stop in range(1, len(costs)):
        options = order[bounds[stop] : bounds[stop + 1]]
        offers = np.r_[
            costs[stop - 1] + kept[stop - 1] - 1e-6, costs[pairs[0, options]] + prices[options]
        ]
        costs[stop] = offers.min()
        came.append(int(np.r_[-1, options][offers.argmin()]))
    chosen, stop = [], len(kept)
    while stop:
        chosen += [came[stop]] * (came[stop] >= 0)
        stop = pairs[0, came[stop]] if came[stop] >= 0 else stop - 1
    return chosen[::-1], float(costs[-1])


def _joined(old: _Old, arcs: Arcs, spans: Array, chosen: list[int]) -> Turned:
    places, sources, done = [old.points[:1, :2]], [np.zeros(1)], 0.0
    for at in chosen:
        first, last = spans[at].tolist()
        between_them = (old.marks > done) & (old.marks < first)
        points, shares = _along(arcs, at)
        places += [old.points[between_them, :2], points]
        sources += [old.marks[between_them], lerp(spans[at, 0], spans[at, 1], shares)]
        done = last
    is_left = (old.marks > done) | (old.marks == old.length)
    flat = np.concatenate([*places, old.points[is_left, :2]])
    marks = np.concatenate([*sources, old.marks[is_left]])
    # Points that all but repeat would point any way.
    is_new = np.r_[True, lengths(np.diff(flat, axis=0)) > 1e-5 * arcs.radius]
    flat[np.flatnonzero(is_new)[-1]], marks[np.flatnonzero(is_new)[-1]] = flat[-1], marks[-1]
    heights = (
        interpolate(old.marks, old.points[:, 2:], marks[is_new])
        if old.length
        else old.points[:1, 2:]
    )
    points = columns(*flat[is_new].T, heights[:, 0])
    return Turned(points, marks[is_new], float(arcs.turns[chosen].sum()))
