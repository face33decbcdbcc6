"""Sample a group's planned ways and obstacles into windows."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, smoothstep, spread
from ...base.work import Progress, Work
from ...frame.footing import on_ground
from ...frame.placed import Placed
from ...geometry.neighbors import batches_within
from ...model.poses import SOLID
from ...model.sources import MeshShape
from ...world.scenery import Scenery
from .formation import Party
from .knots import AHEAD, Knots
from .window import Cast, Solid, Window, inner, norms

# A step is halved, so many times at most, while a way bulges from its chord by more than the
# first share of the distance, or passes others by more than the second.
_MOST_HALVINGS, _BULGE, _STRIDE = 3, 0.05, 3.0
# In radii: a moving obstacle keeps its shape while no corner strays farther.
_RIGID = 0.04


class _Point(NamedTuple):
    """The units on one frame: (3, n) places, and their (n,) presence and floors."""

    frame: float
    places: Array
    presence: Array
    floors: Array


class Sampler:
    """Reads the scene as it goes, so it lasts no longer than its parties."""

    def __init__(
        self,
        members: Sequence[Party],
        bodies: Sequence[Party],
        knots: Knots,
        detours_of: Callable[[Party, float], Array | None],
    ) -> None:
        """`detours_of` gives a body's own (n, 3) offsets on a frame."""
        self._parties, self._members = [*members, *bodies], len(members)
        self._knots, self._detours_of = knots, detours_of
        self._cast = Cast.of(members, bodies)
        # Where all stand on a ground, its slopes make no difference.
        self._is_level = all(party.plan.surroundings.follows_ground for party in self._parties)
        self._latest: dict[int, tuple[Any, ...]] = {}
        self._intervals: dict[int, list[_Point]] = {}

    def _party_on(self, index: int, frame: float) -> tuple[Array, Array, Array]:
        party = self._parties[index]
        state, known = party.ways.state(frame), self._latest.get(index)
        if known is None or known[0] != state:
            placed, poses, _ = party.steered(frame)
            places = poses.positions.T.copy()
            if self._is_level:
                places[2] = self._storeys(party, poses.positions, placed, frame)
            elif party.plan.surroundings.follows_ground:
                places = on_ground(party.ways.targets, poses.positions, placed, frame).T
            floors = np.zeros(1, np.intp) if placed.floors is None else placed.floors
            marks = (spread(each, party.count) for each in (poses.presence, floors))
            known = self._latest[index] = (state, places, *marks)
        detours = self._detours_of(party, frame) if index >= self._members else None
        return known[1] if detours is None else known[1] + detours.T, known[2], known[3]

    def _storeys(self, party: Party, positions: Array, placed: Placed, frame: float) -> Array:
        """(n,) heights that slopes do not change. A deck's are clear of those under it."""
        heights, terrain = (
            party.ways.targets.heights(positions, placed, frame),
            party.plan.surroundings.terrain,
        )
        if not (terrain and terrain.decks):
            return heights
        standing = on_ground(party.ways.targets, positions, placed, frame)[:, 2] - heights
        over = (
            standing - terrain.lowest.ground.heights(positions, standing)
        ) / party.settings.unit_height
        return np.asarray(heights + 1.2 * self._cast.distance * smoothstep(2 * over - 1))

    def _point(self, frame: float) -> _Point:
        places, presence, floors = zip(
            *(self._party_on(at, frame) for at in range(len(self._parties))), strict=True
        )
        return _Point(
            frame, np.concatenate(places, axis=1), np.concatenate(presence), np.concatenate(floors)
        )

    def _steps(self, start: _Point, end: _Point, halvings: int = 0) -> list[_Point]:
        """The points after `start`, up to and with `end`."""
        middle = self._point((start.frame + end.frame) / 2)
        if halvings < _MOST_HALVINGS and self._is_too_long(start, middle, end):
            return self._steps(start, middle, halvings + 1) + self._steps(middle, end, halvings + 1)
        return [middle, end]

    def _is_too_long(self, start: _Point, middle: _Point, end: _Point) -> bool:
        there, distance = np.minimum(start.presence, end.presence) > 0, self._cast.distance
        bulge, move = middle.places - (start.places + end.places) / 2, end.places - start.places
        move -= move.mean(1, keepdims=True)
        excess = np.maximum(inner(bulge, bulge) / _BULGE**2, inner(move, move) / _STRIDE**2)
        return bool((excess * there).max() > distance**2) or self._bends(start, middle, end)

    def _bends(self, *points: _Point) -> bool:
        """Whether an obstacle turns, changes shape or swerves too much within a step."""
        for party in self._parties[: self._members]:
            for signal in (each for each in party.plan.snapshot.obstacles if not each.static):
                start, middle, end = (signal(point.frame) for point in points)
                allowed, axes = party.berths.min(), 3 if party.plan.flies else 2
                centers = [mesh.vertices.mean(0) for mesh in (start, middle, end)]
                if _deformation(start, end, axes) > 5 * _RIGID * allowed or (
                    np.abs(centers[1] - (centers[0] + centers[2]) / 2).max() > 0.1 * allowed
                ):
                    return True
        return False

    def _interval(self, number: int) -> list[_Point]:
        if number not in self._intervals:
            before = self._intervals.get(number - 1)
            start = before[-1] if before else self._point(self._knots.frame(number))
            end = self._point(self._knots.frame(number + 1))
            self._intervals[number] = [start, *self._steps(start, end)]
        return self._intervals[number]

    def closes(self, number: int) -> bool:
        """Whether a window is a lap that ends as it begins."""
        knots = self._knots
        if not knots.lap:
            return False
        start, end = (self._point(knots.frame(knots.window_start(number + at))) for at in (0, 1))
        return np.allclose(start.places, end.places, atol=1e-3)

    def window(self, number: int, unparted: Array, is_lap: bool) -> Work[tuple[Window, Array]]:
        """The window, and which parties have not parted when the next begins.

        `unparted` is a (parties, parties) mask of those that began on top of each other.
        """
        knots, first = self._knots, self._knots.window_start(number)
        decided = knots.window_start(number + 1) - first
        intervals = range(first, first + decided + AHEAD * (not is_lap))
        self._intervals = {at: kept for at, kept in self._intervals.items() if at >= first - 1}
        sampled = []
        for at in intervals:
            sampled.append(self._interval(at))
            yield Progress("", 0)
        points = [sampled[0][0], *(point for each in sampled for point in each[1:])]
        frames, ways = np.array([p.frame for p in points]), np.stack([p.places for p in points], 1)
        interval = np.repeat(np.arange(len(sampled)), [len(each) // 2 for each in sampled])
        presence = np.array([point.presence for point in points])
        floors = np.array([point.floors for point in points[1::2]])
        ground = self._ground(ways)
        heights = ways[2] if ground is None else ways[2] - ground
        below = heights < self._cast.floor - 1e-6
        there = (presence > 0) & (~below | self._passed_over(ways, heights, below))
        sizes = np.max([presence[:-1:2], presence[1::2], presence[2::2]], axis=0)
        firsts = np.flatnonzero(np.diff(interval, prepend=-1))
        still_unparted = self._unparted([each[0] for each in sampled], unparted)
        middles = [each[len(each) // 2].frame for each in sampled]
        on_legs = np.array([[party.is_on_pad_leg(at) for party in self._parties] for at in middles])
        window = Window(
            cast=self._cast,
            ways=ways,
            basis=self._basis(frames, first + np.r_[0, np.repeat(interval, 2)], is_lap),
            interval=interval,
            seconds=np.diff(frames[::2]) / self._parties[0].clock.fps,
            counted=there[:-1:2] | there[1::2] | there[2::2],
            absent=np.logical_or.reduceat(below[:-1:2] | below[2::2], firsts)
            | on_legs[:, self._cast.party],
            shares=self._shares(middles) * ~still_unparted[:-1],
            morphing=np.array(
                [
                    [p.morph_of(each[0].frame, each[-1].frame) for p in self._parties]
                    for each in sampled
                ]
            ),
            paces=np.array(list(map(knots.pace, intervals))),
            solids=tuple(
                itertools.chain(*(self._solids(at, frames, floors) for at in range(self._members)))
            ),
            fences=tuple(
                (p.limits.fence(p.clock.origin), p.limits.fence_margin) for p in self._parties
            ),
            down=self._down(frames[2::2][np.r_[firsts[1:], len(interval)] - 1]),
            decided=decided,
            is_lap=is_lap,
            lowest=self._lowest(ways, frames),
            sizes=sizes if ((sizes > 0) & (sizes < 1)).any() else None,
            ground=ground,
        )
        return window, still_unparted[decided]

    def _passed_over(self, ways: Array, heights: Array, below: Array) -> Array:
        """(points, n): the aircraft in the air below the floor, if another party would cross near.

        Within a party that comes of cues that overlap, and detours are no cure for those.
        """
        party = self._cast.party
        lift_offs = np.array([each.lift_off for each in self._parties])[party]
        hovers, is_met = below & (heights >= lift_offs), np.zeros(len(lift_offs), bool)
        passes = ~below[1:] & (np.abs(np.diff(ways[:2], axis=1)).max(0) > 1e-4)
        for at in np.flatnonzero(hovers[1:].any(1) & passes.any(1) & party.any()).tolist():
            low, high = np.flatnonzero(hovers[at + 1] & ~is_met), np.flatnonzero(passes[at])
            for some in np.array_split(low, len(low) * len(high) // 200_000 + 1):
                start, end = (
                    p[:, some, None] - p[:, None, high] for p in (ways[:, at], ways[:, at + 1])
                )
                move = end - start
                share = (-inner(start, move) / np.maximum(inner(move, move), 1e-30)).clip(0, 1)
                is_near = norms(start + move * share) < self._cast.distance
                is_met[some] = (is_near & (party[some, None] != party[high])).any(1)
        return np.asarray(hovers & is_met)

    def _ground(self, ways: Array) -> Array | None:
        """The (points, n) ground under (3, points, n) ways of aircraft, if any have one."""
        if not any(party.ground for party in self._parties):
            return None
        ground = np.zeros(ways.shape[1:])
        for index, party in enumerate(self._parties):
            if party.ground:
                units = self._cast.party == index
                own = ways[..., units].reshape(3, -1).T
                ground[:, units] = party.ground.heights(own, 0.0).reshape(len(ground), -1)
        return ground

    def _lowest(self, ways: Array, frames: Array) -> Array | None:
        if not any(party.ways.headroom for party in self._parties):
            return None
        lowest = np.full(ways.shape[1:], -np.inf)
        for index, party in enumerate(self._parties):
            if headroom := party.ways.headroom:
                units = self._cast.party == index
                for at, frame in enumerate(frames.tolist()):
                    lowest[at, units] = headroom.least(ways[:, at, units].T, frame)
        return lowest

    def _down(self, ends: Array) -> Array:
        """(n,): the interval in which each unit falls, from the frames on which those end."""
        frames = [
            p.plan.falls.down if p.plan.falls else np.full(p.count, np.inf) for p in self._parties
        ]
        found = np.searchsorted(ends, np.concatenate(frames), side="right")
        return np.where(found < len(ends), found, found + 2)

    def _basis(self, frames: Array, intervals: Array, is_lap: bool) -> Array:
        count = intervals[-1] - intervals[0] + 1
        basis = np.zeros((len(frames), count if is_lap else count + 2))
        for row, frame, interval in zip(basis, frames.tolist(), intervals.tolist(), strict=True):
            rows = (interval - intervals[0] + np.arange(3)) % len(row)
            row[rows] = self._knots.weights(interval, frame)
        return basis

    def _shares(self, frames: Sequence[float]) -> Array:
        shares = np.ones((len(frames), len(self._parties), len(self._parties)))
        shares[:, self._members :, self._members :] = 0
        for at, party in enumerate(self._parties[: self._members]):
            shares[:, at, at] = list(map(party.share, frames))
        return shares

    def _overlaps(self, point: _Point, reach: float) -> Array:
        """(parties, parties): whose boxes come within a reach of each other."""
        firsts = np.flatnonzero(np.diff(self._cast.party, prepend=-1))
        low, high = (
            each.reduceat(point.places, firsts, axis=1) for each in (np.minimum, np.maximum)
        )
        ahead = (low[:, :, None] < high[:, None] + reach).all(0)
        return np.asarray(ahead & ahead.T & ~np.eye(len(firsts), dtype=bool))

    def unparted_at(self, knot: int) -> Array:
        """(parties, parties): those that began on top of each other, and are not yet parted."""
        unparted = self._on_top_of_each_other()
        for earlier in range(knot + 1):
            if not unparted.any():
                break
            unparted = self._unparted([self._point(self._knots.frame(earlier))], unparted)[0]
        return unparted

    def _unparted(self, points: Sequence[_Point], unparted: Array) -> Array:
        """(points + 1, parties, parties): the mask from each point on, and then once more."""
        masks = [unparted]
        for point in points:
            masks.append(
                masks[-1] & self._overlaps(point, 1.5 * self._cast.distance)
                if masks[-1].any()
                else masks[-1]
            )
        return np.array([*masks[1:], masks[-1]])

    def _on_top_of_each_other(self) -> Array:
        """(parties, parties): those that begin with units in each other's room."""
        cast, point = self._cast, self._point(self._knots.frame(0))
        found = np.zeros((len(self._parties),) * 2, bool)
        if self._overlaps(point, cast.distance).any():
            ground = self._ground(point.places[:, None])
            heights = point.places[2] - (0 if ground is None else ground[0])
            units = np.flatnonzero((point.presence > SOLID) & (heights >= cast.floor - 1e-6))
            for pair in batches_within(point.places[:, units].T, cast.distance):
                first, second = units[np.array(pair)]
                gaps = norms(point.places[:, first] - point.places[:, second])
                near = gaps < 0.999 * cast.distances(first, second)
                found[cast.party[first[near]], cast.party[second[near]]] = True
        return np.asarray((found | found.T) & ~np.eye(len(found), dtype=bool))

    def _solids(self, index: int, frames: Array, floors: Array) -> Iterator[Solid]:
        """`floors` has that of each unit in each step."""
        floors = floors[:, self._cast.party == index]
        for floor in (used := np.unique(floors).tolist()):
            if scenery := self._parties[index].plan.scenery_on(floor):
                for solid in self._solids_in(scenery, index, frames):
                    yield replace(solid, met=(floors == floor)[solid.steps]) if used[1:] else solid

    def _solids_in(self, scenery: Scenery, index: int, frames: Array) -> Iterator[Solid]:
        party, steps = self._parties[index], len(frames) // 2
        if scenery.still:
            yield Solid(scenery.still, index, range(steps), np.zeros((3, len(frames))), False)
        axes, allowed = scenery.body.axes, _RIGID * party.berths.min()
        for signal in (each for each in party.plan.snapshot.obstacles if not each.static):
            meshes, first = list(map(signal, frames.tolist())), 0
            centers = np.array([mesh.vertices.mean(0) for mesh in meshes]).T
            centers[axes:] = 0
            is_moving = [a.key != b.key for a, b in zip(meshes[:-1:2], meshes[2::2], strict=True)]
            while first < steps:
                shape, last = meshes[2 * first + 1], first + 1
                while (
                    last < steps
                    and is_moving[last] == is_moving[first]
                    and _deformation(shape, meshes[2 * last + 1], axes) < allowed
                ):
                    last += 1
                if obstacles := scenery.of(shape):
                    shifts = centers[:, 2 * first : 2 * last + 1] - centers[:, 2 * first + 1, None]
                    yield Solid(obstacles, index, range(first, last), shifts, is_moving[first])
                first = last


def _deformation(before: MeshShape, after: MeshShape, axes: int) -> float:
    """How far any corner has moved, apart from a shift of the whole along some axes."""
    if before.vertices.shape != after.vertices.shape:
        return np.inf
    moves = after.vertices - before.vertices
    moves[:, :axes] -= moves[:, :axes].mean(0)
    return float(np.abs(moves).max())
