"""A ground with levels: its decks, and which of them a way leads over and which under.

A deck is a surface with room to walk beneath it. Once it is known which decks are overhead, the
ground is a plain field of heights again: a `Level`.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, columns, normalized
from ..base.cache import SOLUTIONS, memoized
from ..geometry.components import free_edges, pieces_of, welded
from ..geometry.trail import arc_lengths, interpolate
from ..geometry.triangles import OFF_EDGE
from ..model.sources import MeshShape
from .ground import Ground
from .level import Level

# In heights of a unit: how far apart a way is looked at, and how much it can rise in between.
_STRIDE, _CLIMB = 0.12, 0.35
_MOST_LOOKS = 40_000
# Where in a triangle to look for what is over and under it. A fine mesh needs only the first.
_SPOTS = np.array([[1 / 3] * 3, *(0.85 * np.eye(3) + 0.05), *(0.475 - 0.425 * np.eye(3))])
_FINE = 50_000
# The decks that a search for a way tries both over and under.
_MOST_TRIED, _PARTS_OF_A_TURN = 4, 3


class LevelsAlong(NamedTuple):
    """The number of the level on each stretch of a way, and the distances at which they change."""

    numbers: Array
    changes: Array = np.empty(0)

    def at(self, distances: Array) -> Array:
        """The (n,) levels at (n,) distances, or one for all."""
        return (
            self.numbers[np.searchsorted(self.changes, distances)]
            if len(self.changes)
            else self.numbers
        )


ONE_LEVEL = LevelsAlong(np.zeros(1, np.intp))


class _Hits(NamedTuple):
    """Where verticals meet the faces that look up: by point, and then from the bottom up."""

    point: Array
    triangle: Array
    height: Array
    has_room: Array


class Terrain:
    """A mesh that holds still, as units of some height meet it. Level 0 is the usual one."""

    def __init__(self, mesh: MeshShape, height: float, max_slope: float) -> None:
        self._mesh, self._height, self._max_slope = mesh, height, max_slope
        self._welded = welded(mesh.vertices, mesh.triangles)
        self._piece = pieces_of(self._welded)
        rise = mesh.face_normals(mesh.triangles, unit=False)[:, 2]
        heights = mesh.vertices[mesh.triangles, 2].mean(1) - mesh.vertices[:, 2].min(initial=0) + 1
        # What is under a piece has a negative volume if its faces are inside out.
        outward = np.where(np.bincount(self._piece, rise * heights) < 0, -1, 1)[self._piece]
        self._normals = mesh.face_normals(mesh.triangles) * outward[:, None]
        # For each part of a deck that winds over itself: the height under which it is overhead.
        self._wound: dict[int, float] = {}
        self._deck = self._find_decks()
        self.decks = int(self._deck.max(initial=-1)) + 1
        self._numbers: dict[frozenset[int], int] = {}
        self.levels: list[Level] = []
        self._usual = self._hanging()
        self.number_of(self._usual)

    def _hits(self, points: Array) -> _Hits:
        point, triangle, height = Ground(self._mesh).grid.hits(points[:, :2] + OFF_EDGE[:2])
        is_up = self._normals[triangle, 2] > 0
        order = np.lexsort((height + 1e-3 * is_up, point))
        point, triangle, height, is_up = (each[order] for each in (point, triangle, height, is_up))
        column = np.unique(
            point * np.int64(len(self._piece)) + self._piece[triangle], return_inverse=True
        )[1]
        bottoms = np.full(len(point), np.inf)
        np.minimum.at(bottoms, column[~is_up], height[~is_up])
        is_in_solid = (
            is_up[1:] & (bottoms[column[1:]] < height[:-1] + 1e-3) & (np.diff(column) != 0)
        )
        has_room = np.ones(len(point), bool)
        has_room[:-1] = (np.diff(point) > 0) | ((np.diff(height) >= self._height) & ~is_in_solid)
        return _Hits(point[is_up], triangle[is_up], height[is_up], has_room[is_up])

    def _find_decks(self) -> Array:
        """(t,): the number of the deck that each triangle is part of, or -1."""
        corners = self._mesh.vertices[self._mesh.triangles[self._normals[:, 2] > 1e-6]]
        hits = self._hits((_SPOTS[: 1 if len(corners) > _FINE else None] @ corners).reshape(-1, 3))
        rooms_below = np.cumsum(hits.has_room) - hits.has_room
        is_over = rooms_below > rooms_below[np.searchsorted(hits.point, hits.point)]
        deck, over = np.full(len(self._piece), -1), np.unique(hits.triangle[is_over])
        deck[over] = pieces_of(self._welded[over])
        # One that winds over itself is cut by height, so that each part is over or under a unit.
        own = deck[hits.triangle]
        is_twice = (np.diff(hits.point) == 0) & hits.has_room[:-1] & (own[1:] == own[:-1])
        is_twice &= own[1:] >= 0
        if is_twice.any():
            thickness = np.diff(hits.height)[is_twice].min() / _PARTS_OF_A_TURN
            heights = self._mesh.vertices[self._mesh.triangles[over], 2].mean(1)
            winds = np.isin(deck[over], own[1:][is_twice])
            bands = (heights - heights.min()) // thickness * winds
            corners = self._welded[over] + bands.astype(np.intp)[:, None] * len(self._mesh.vertices)
            deck[over] = pieces_of(np.unique(corners, return_inverse=True)[1].reshape(-1, 3))
            for part in np.unique(deck[over[winds]]).tolist():
                self._wound[part] = float(heights[deck[over] == part].min() - thickness)
        return deck

    def _hanging(self) -> frozenset[int]:
        """The decks with an edge in the air. The others are hills that lie over more ground."""
        faces = np.flatnonzero(self._deck >= 0)
        triangle, corner = free_edges(self._welded[faces])
        corners = self._mesh.vertices[self._mesh.triangles[faces[triangle]]]
        middles = (corners.sum(1) - corners[np.arange(len(corner)), corner - 1]) / 2
        beyond = middles + 0.1 * self._height * normalized((middles - corners.mean(1)) * (1, 1, 0))
        found, heights = Ground(self._mesh).under(beyond)
        drops = (found < 0) | (middles[:, 2] - heights > 0.5 * self._height)
        return frozenset(self._deck[faces[triangle[drops]]].tolist())

    def number_of(self, overhead: frozenset[int]) -> int:
        """The number of the level on which units pass under some decks, and over the others."""
        if overhead not in self._numbers:
            self._numbers[overhead] = len(self.levels)
            above = np.isin(self._deck, list(overhead))
            self.levels.append(
                Level(self._mesh, self._welded, self._normals, above, self._height, self._max_slope)
            )
        return self._numbers[overhead]

    @cached_property
    def lowest(self) -> Level:
        """The level that is under every deck."""
        return self.levels[self.number_of(frozenset(range(self.decks)))]

    @property
    def key(self) -> str:
        return self.levels[0].key

    @property
    def deck_corners(self) -> Array:
        return np.asarray(self._mesh.vertices[self._mesh.triangles[self._deck >= 0].ravel()])

    @property
    def footing(self) -> float:
        """The length over which a slope is judged."""
        return 2 * _STRIDE * self._height

    def most_rise(self, way: float) -> float:
        return way * float(np.tan(min(self._max_slope, 1.2)))

    def surfaces(self, points: Array) -> tuple[Array, Array]:
        """Each place to stand at some (n, 3) points: its point's index, and its rising height."""
        hits = self._hits(points)
        return hits.point[hits.has_room], hits.height[hits.has_room]

    def height_at(self, point: Array) -> float:
        """The height of the surface at a (3,) point that is nearest to the point's own."""
        hits = self._hits(point[None])
        heights = hits.height[hits.has_room]
        if not len(heights):
            return float(self.levels[0].ground.heights(point[None], point[2])[0])
        return float(heights[np.abs(heights - point[2]).argmin()])

    def _walked(self, line: Array) -> Iterator[tuple[float, int, bool]]:
        """A distance along a line, a deck that is met there, and whether it is overhead."""
        marks = arc_lengths(line)
        looks = np.linspace(
            0, marks[-1], min(int(marks[-1] / _STRIDE / self._height), _MOST_LOOKS) + 1
        )
        moves = np.r_[True, np.diff(marks) > 0]
        hits = self._hits(interpolate(marks[moves], line[moves], looks))
        decks, bounds = (
            self._deck[hits.triangle],
            np.searchsorted(hits.point, np.arange(len(looks) + 1)),
        )
        surface, last = self.height_at(line[0]), -1
        for at in np.unique(hits.point[decks >= 0]).tolist():
            if at > last + 1 and bounds[at]:
                surface = hits.height[bounds[at] - 1]
            here, last = slice(bounds[at], bounds[at + 1]), at
            heights = hits.height[here][hits.has_room[here]]
            surface = heights[heights < surface + _CLIMB * self._height].max(
                initial=heights.min(initial=np.inf)
            )
            for deck, height in zip(decks[here].tolist(), hits.height[here].tolist(), strict=True):
                if deck >= 0 and height >= surface and deck not in self._wound:
                    yield float(looks[at]), deck, height > surface
            for deck, low in self._wound.items():
                yield float(looks[at]), deck, surface < low

    def _met(self, line: Array) -> tuple[dict[int, bool], list[tuple[float, int]]]:
        """Whether each deck that a line meets is overhead at first, and where that changes."""
        first, last, changes = dict[int, bool](), dict[int, tuple[float, bool]](), []
        for distance, deck, is_overhead in self._walked(line):
            first.setdefault(deck, is_overhead)
            if deck in last and last[deck][1] != is_overhead:
                changes.append(((last[deck][0] + distance) / 2, deck))
            last[deck] = (distance, is_overhead)
        return first, sorted(changes)

    def _overhead(self, met: dict[int, bool]) -> frozenset[int]:
        return self._usual.difference(met).union(deck for deck in met if met[deck])

    def levels_along(self, line: Array, reach: float) -> LevelsAlong:
        """The levels along (p, 3) points, of which only the first one's height counts.

        Units stand up to `reach` from the line's ends, and so may be on a ramp that it is not on.
        """
        if not self.decks:
            return ONE_LEVEL
        met, changes = self._met(line)
        for end in (line[:1], line[-1:]):
            for turn in np.arange(8) * np.pi / 4:
                near, _ = self._met(
                    np.r_[end, end + reach * columns(np.cos(turn), np.sin(turn), 0)]
                )
                met = {deck: False for deck in near if not near[deck]} | met
        overhead = [self._overhead(met)]
        for _, deck in changes:
            overhead.append(overhead[-1] ^ {deck})
        numbers = np.array(list(map(self.number_of, overhead)))
        return LevelsAlong(numbers, np.array([distance for distance, _ in changes]))

    def must_climb(self, start: Array, goal: Array) -> bool:
        """Whether no one level may have the way from a (3,) point to another."""
        if not self.decks:
            return False
        at_start, at_goal = (self._met(point[None])[0] for point in (start, goal))
        if self._wound:
            return bool(at_start or at_goal or self._met(np.array([start, goal]))[0])
        return any(at_goal.get(deck, over) != over for deck, over in at_start.items())

    def levels_between(self, start: Array, goal: Array) -> list[int]:
        """The levels to look for a way on, the likeliest first. All are at the start's level."""
        if not self.decks:
            return [0]
        at_start, at_goal = (self._met(point[None])[0] for point in (start, goal))
        usual = self._overhead(self._met(np.array([start, goal]))[0] | at_goal | at_start)
        middles = self._mesh.vertices[self._mesh.triangles[self._deck >= 0]].mean(1)
        detours = np.full(self.decks, np.inf)
        ways = np.hypot(*(middles - start).T[:2]) + np.hypot(*(middles - goal).T[:2])
        np.minimum.at(detours, self._deck[self._deck >= 0], ways)
        near = [deck for deck in np.argsort(detours).tolist() if deck not in at_start]
        free = frozenset(near).difference(at_goal)
        options = [usual, usual - free, *(usual ^ {deck} for deck in near[:_MOST_TRIED])]
        return [self.number_of(each) for each in dict.fromkeys(options)]


@memoized(SOLUTIONS)
def terrain_of(mesh: MeshShape, height: float, max_slope: float) -> Terrain:
    return Terrain(mesh, height, max_slope)
