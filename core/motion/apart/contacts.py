"""Where ways touch obstacles, as planes to stay in front of."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, places_in_runs
from ...world.obstacles import Obstacles
from .window import PassingObstacles, Window, inner, norms, parabola

# In radii: the length of way between two tests; the room that a moving unit must have at each of
# them; what the push aims for; and the room under which a way may pass through a thin wall.
_SPACING, _ENOUGH, AIM, _DEEP = 0.5, 1.05, 1.16, 0.35
# In radii: how far a unit may move before its planes are found again.
_TRUSTED = 0.15
_MOST_TESTS = 64
# In radii: the way from one disc of a long body to the next.
_DISCS, _MOST_DISCS = 0.6, 8
# In radii: the distances at which a way round is looked for.
_LOOKS = np.cumsum(0.6 * 1.17 ** np.arange(20))


class Contacts(NamedTuple):
    """For some points of units' ways, the room before a plane: `room` + `normal` . offset."""

    # (m,) each
    step: Array
    unit: Array
    share: Array
    room: Array
    needed: Array
    # (3, m)
    normal: Array

    def only(self, which: Array) -> "Contacts":
        return Contacts(*(rows[..., which] for rows in self))

    def offsets_at(self, offsets: Array) -> Array:
        """The (3, m) values of (3, points, n) offsets."""
        points = (2 * self.step + np.arange(3)[:, None]) * offsets.shape[2] + self.unit
        return np.asarray(
            (offsets.reshape(3, -1).take(points, axis=1) * parabola(self.share)).sum(1)
        )

    def lack(self, offsets: Array) -> Array:
        """(m,): how much room each point lacks, with these offsets."""
        return np.asarray(self.needed - self.room - inner(self.normal, self.offsets_at(offsets)))


_NONE = Contacts._make([*np.empty((2, 0), np.intp), *np.empty((3, 0)), np.empty((3, 0))])


def _joined(parts: list[Contacts]) -> Contacts:
    return Contacts(*(np.concatenate(rows, axis=-1) for rows in zip(_NONE, *parts, strict=True)))


class Touches:
    """The contacts of a window's units with its solids, found anew for units that have moved."""

    def __init__(self, window: Window, ends: Array | None) -> None:
        """`ends` has the (2, 3, points, n) ends of the units' spines, if they have any."""
        self._window, self._found_at, self._ends = window, np.zeros_like(window.ways), ends
        self.contacts = self._find(self._found_at, np.flatnonzero(window.table.gives_way))

    def follow(self, offsets: Array, ends: Array | None) -> None:
        if not self._window.solids:
            return
        moved = norms(offsets - self._found_at).max(0) > _TRUSTED * self._window.table.berth
        if ends is not None and self._ends is not None:
            swung = norms(ends[1] - self._ends[1]).max(0)
            moved |= swung > _TRUSTED / 4 * self._window.table.berth
            self._ends = np.where(moved, ends, self._ends)
        if len(units := np.flatnonzero(moved)):
            self._found_at[..., units] = offsets[..., units]
            kept = self.contacts.only(~moved[self.contacts.unit])
            self.contacts = _joined([kept, self._find(offsets, units)])

    def _find(self, offsets: Array, units: Array) -> Contacts:
        formation = self._window.table.formation[units]
        return _joined(
            [
                self._with(solid, offsets, some, along)
                for solid in self._window.solids
                if len(own := units[formation == solid.formation])
                for some in np.array_split(own, len(own) * len(solid.steps) // 100_000 + 1)
                for along in self._discs(some)
            ]
        )

    def _discs(self, units: Array) -> list[float]:
        """Places along some units' spines, from -1 to 1, that leave next to nothing between."""
        table = self._window.table
        radii = (table.half_spine[units] / table.berth[units]).max(initial=0)
        count = min(math.ceil(radii / _DISCS), _MOST_DISCS) * (self._ends is not None)
        return [0.0] if not count else np.linspace(-1, 1, 2 * count + 1).tolist()

    def _with(
        self, solid: PassingObstacles, offsets: Array, units: Array, along: float
    ) -> Contacts:
        window, obstacles, first = self._window, solid.obstacles, solid.steps[0]
        assert obstacles.walls is not None
        points = slice(2 * first, 2 * solid.steps[-1] + 3)
        axes, radii = obstacles.mover.axes, window.table.berth[units]
        ways = window.ways[:, points, units] + offsets[:, points, units] - solid.shifts[..., None]
        if along and self._ends is not None:
            ways += along * self._ends[1][:, points, units] * (window.table.half_spine[units] > 0)
        ways[axes:] = 0
        halves = norms(np.diff(ways, axis=1))
        strides = halves[::2] + halves[1::2]
        near = obstacles.may_touch(ways[:axes, 1::2].reshape(axes, -1).T, strides.ravel())
        if solid.met is not None:
            near &= solid.met[
                :, units - np.searchsorted(window.table.formation, solid.formation)
            ].ravel()
        column, step = np.nonzero(
            (near.reshape(strides.shape) & window.counted[first:][: len(strides), units]).T
        )
        tests = np.ceil(strides[step, column] / (_SPACING * radii[column])).clip(1, _MOST_TESTS)
        which, place = places_in_runs(tests.astype(np.intp))
        column, step, share = column[which], step[which], (place + 0.5) / tests[which]
        share[(step + first == 0) & (place == 0)] = 0
        radius, moves = radii[column], strides[step, column] > 1e-6
        tested = Contacts(step, column, share, share, share, share)
        places = tested.offsets_at(ways)
        room, normal = _room(obstacles, places)
        follows = (np.diff(column) == 0) & (np.diff(step) <= 1)
        _lead_round(obstacles, places, radius, follows, moves, room, normal)
        found = Contacts(
            step + first,
            units[column],
            share,
            room,
            radius * np.where(moves, _ENOUGH, 0.999),
            normal,
        ).only(np.isfinite(room))
        return found._replace(room=found.room - inner(found.normal, found.offsets_at(offsets)))


def _room(obstacles: Obstacles, places: Array) -> tuple[Array, Array]:
    """The (m,) distance of (3, m) places from the walls, and the (3, m) way from the nearest.

    It is infinite for those that are far, and 0 with no way for those inside.
    """
    assert obstacles.walls is not None
    axes, room, normal = (
        obstacles.mover.axes,
        np.full(places.shape[1], np.inf),
        np.zeros_like(places),
    )
    points = places[:axes].T
    near, walls, room_near = obstacles.walls.nearest(points)
    room[near], normal[:axes, near] = room_near, (points[near] - walls).T / (room_near + 1e-12)
    inside = obstacles.contain(points)
    room[inside], normal[:, inside] = 0, 0
    return room, normal


def _lead_round(
    obstacles: Obstacles,
    places: Array,
    radius: Array,
    follows: Array,
    moves: Array,
    room: Array,
    normal: Array,
) -> None:
    """Where a way runs through an obstacle, turn its planes to the side with less to go round.

    The nearest wall would push the way in and the way out apart, and never aside.
    """
    touching = room < AIM * radius
    run = np.cumsum(np.r_[True, ~(follows & touching[:-1] & touching[1:])][: len(room)])
    points = np.flatnonzero(np.isin(run, run[room < _DEEP * radius]))
    if not len(points):
        return
    _, firsts, run = np.unique(run[points], return_index=True, return_inverse=True)
    ends = points[np.r_[firsts[1:], len(points)] - 1]
    chords = places[:, ends] - places[:, points[firsts]]
    sides = _sides(chords, obstacles.mover.flies)
    halts = np.flatnonzero(~moves[ends] | (norms(chords) < 0.3 * radius[ends]))
    sides[..., halts] = _ways_out(obstacles, places[:, ends[halts]], radius[ends[halts]])
    reaches = np.array(
        [_reach(obstacles, places[:, points], side[:, run], radius[points]) for side in sides]
    )
    # Of two equal sides, the right one.
    widest = (
        np.maximum.reduceat(reaches, firsts, axis=1) * (1 + 0.01 * np.arange(len(sides)))[:, None]
    )
    best = widest.argmin(0)[run]
    room[points] = AIM * radius[points] - reaches[best, np.arange(len(points))]
    room[points[np.isinf(widest.min(0))[run]]] = np.inf
    normal[:, points] = sides[best, :, run].T


def _sides(chords: Array, flies: bool) -> Array:
    """(2 or 4, 3, r) directions across (3, r) chords: right, left, and for flyers up and down."""
    x, y, _ = chords
    right = np.array([y + 1e-9, -x, 0 * x])
    right /= norms(right)
    up = np.cross(right, chords + 1e-12, axis=0)
    up /= np.maximum(norms(up), 1e-30)
    return np.array([right, -right, up, -up][: 4 if flies else 2])


def _ways_out(obstacles: Obstacles, places: Array, radius: Array) -> Array:
    """(3, m) directions from (3, m) places to the nearest free ones."""
    axes, way = obstacles.mover.axes, np.zeros_like(places)
    way[:axes] = obstacles.freed(places[:axes].T, AIM * radius.max(initial=0)).T - places[:axes]
    return np.asarray(way / np.maximum(norms(way), 1e-12))


def _reach(obstacles: Obstacles, places: Array, directions: Array, radius: Array) -> Array:
    """(m,) distances along (3, m) directions to where a unit fits. Infinite if it is too far."""
    reach, left = np.full(len(radius), np.inf), np.arange(len(radius))
    for look in _LOOKS:
        ahead = look * radius[left]
        room = _room(obstacles, places[:, left] + directions[:, left] * ahead)[0]
        fits = room >= radius[left]
        spare = np.minimum(room, obstacles.reach) - AIM * radius[left]
        reach[left[fits]] = np.maximum(ahead - spare, 0)[fits]
        if not len(left := left[~fits]):
            break
    return reach


class Presses:
    """The squared depth of some contacts within their aim, as a function of the active offsets."""

    def __init__(self, contacts: Contacts, window: Window, column: Array, count: int) -> None:
        self._radius, self._count = window.table.berth[contacts.unit], count
        self._contacts = contacts._replace(unit=column[contacts.unit], needed=AIM * self._radius)
        self._allowed = AIM * self._radius - contacts.needed - 0.02 * self._radius

    def __call__(self, offsets: Array, slope: Array) -> tuple[float, bool]:
        """The energy, and whether all have room. Adds its gradient to `slope`."""
        depth = self._contacts.lack(offsets)
        near, is_clear = self._contacts.only(depth > 0), bool((depth <= self._allowed).all())
        depth = depth[depth > 0]
        where = ((2 * near.step + np.arange(3)[:, None]) * self._count + near.unit).ravel()
        weights = parabola(near.share) * -depth
        for axis, part in zip(slope, near.normal, strict=True):
            axis += np.bincount(where, (weights * part).ravel(), axis.size).reshape(axis.shape)
        return float(depth @ depth) / 2, is_clear
