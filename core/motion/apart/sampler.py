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
from ...model.sources import MeshShape
from ...world.scenery import Scenery
from .formation import ApartFormation
from .knots import Knots
from .spines import Spines
from .window import GroupUnits, PassingObstacles, Window, inner, norms

# A step is halved, so many times at most, while a way bulges from its chord by more than the
# first share of the distance, or passes others by more than the second.
_MOST_HALVINGS, _BULGE, _STRIDE = 3, 0.05, 3.0
# In distances: the most that the end of a spine swings in a step.
_SWING = 0.3
# In radii: a moving obstacle keeps its shape while no corner strays farther.
_RIGID = 0.04


class _Point(NamedTuple):
    """The units on one frame: (3, n) places, and their (n,) presence, levels and storeys."""

    frame: float
    places: Array
    presence: Array
    levels: Array
    storeys: Array
    spines: Spines | None


class Sampler:
    """Reads the scene as it goes, so it lasts no longer than its formations."""

    def __init__(
        self,
        members: Sequence[ApartFormation],
        unyielding: Sequence[ApartFormation],
        knots: Knots,
        offsets_of: Callable[[ApartFormation, float, float], Array | None],
    ) -> None:
        """`offsets_of` gives the (3, n) offsets that a formation has on a frame whatever is solved
        here, as far as they are known by another frame.
        """
        self._formations, self._members = [*members, *unyielding], len(members)
        self._knots, self._offsets_of, self._known_by = knots, offsets_of, -np.inf
        self._table = GroupUnits.of(members, unyielding)
        # Where all stand on a ground, its slopes make no difference.
        self._is_level = all(
            formation.plan.surroundings.follows_ground for formation in self._formations
        )
        self._latest: dict[int, tuple[Any, ...]] = {}
        self._intervals: dict[int, list[_Point]] = {}

    def _formation_on(self, index: int, frame: float) -> _Point:
        formation = self._formations[index]
        state, known = formation.ways.state(frame), self._latest.get(index)
        if known is None or known[0] != state:
            placed, poses, _ = formation.steered(frame)
            places, storeys = poses.positions.T.copy(), np.zeros(formation.count)
            if self._is_level:
                places[2] = formation.ways.targets.heights(poses.positions, placed, frame)
                storeys += self._storeys(formation, poses.positions, places[2], placed, frame)
            elif formation.plan.surroundings.follows_ground:
                places = on_ground(formation.ways.targets, poses.positions, placed, frame).T
            levels = np.zeros(1, np.intp) if placed.levels is None else placed.levels
            presence, levels = (spread(each, formation.count) for each in (poses.presence, levels))
            point = _Point(frame, places, presence, levels, storeys, None)
            known = self._latest[index] = (state, point, poses)
        offsets, (_, point, poses) = self._offsets_of(formation, frame, self._known_by), known
        places = point.places if offsets is None else point.places + offsets
        return point._replace(places=places, spines=formation.spines(frame, poses))

    def _storeys(
        self,
        formation: ApartFormation,
        positions: Array,
        heights: Array,
        placed: Placed,
        frame: float,
    ) -> Array | float:
        """(n,) rises that put those on a deck clear of those under it, whatever the slope."""
        terrain = formation.plan.surroundings.terrain
        if not (terrain and terrain.decks):
            return 0.0
        standing = on_ground(formation.ways.targets, positions, placed, frame)[:, 2] - heights
        over = standing - terrain.lowest.ground.heights(positions, standing)
        # Counted on through every floor, as a ramp that winds over itself has many.
        floors = 2 * over / formation.plan.bodies.height - 1
        return np.asarray(1.2 * self._table.distance * np.maximum(smoothstep(floors), floors / 2))

    def _point(self, frame: float) -> _Point:
        frame = float(frame)
        parts = [self._formation_on(at, frame) for at in range(len(self._formations))]
        places, presence, levels, storeys = (
            np.concatenate(rows, axis=-1) for rows in zip(*(e[1:5] for e in parts), strict=True)
        )
        spines = Spines.beside([each.spines for each in parts], [len(e.presence) for e in parts])
        return _Point(frame, places, presence, levels, storeys, spines)

    def _steps(self, start: _Point, end: _Point, halvings: int = 0) -> list[_Point]:
        """The points after `start`, up to and with `end`."""
        middle = self._point((start.frame + end.frame) / 2)
        if halvings < _MOST_HALVINGS and self._is_too_long(start, middle, end):
            return self._steps(start, middle, halvings + 1) + self._steps(middle, end, halvings + 1)
        return [middle, end]

    def _is_too_long(self, start: _Point, middle: _Point, end: _Point) -> bool:
        there, distance = np.minimum(start.presence, end.presence) > 0, self._table.distance
        bulge, move = middle.places - (start.places + end.places) / 2, end.places - start.places
        move -= move.mean(1, keepdims=True)
        excess = np.maximum(inner(bulge, bulge) / _BULGE**2, inner(move, move) / _STRIDE**2)
        if start.spines and end.spines:
            swing = (end.spines.forward - start.spines.forward) * start.spines.reach.max(0)
            excess = np.maximum(excess, inner(swing, swing) / _SWING**2)
        return bool((excess * there).max() > distance**2) or self._bends(start, middle, end)

    def _bends(self, *points: _Point) -> bool:
        """Whether an obstacle turns, changes shape or swerves too much within a step."""
        for formation in self._formations[: self._members]:
            for signal in (each for each in formation.plan.snapshot.obstacles if not each.static):
                start, middle, end = (signal(point.frame) for point in points)
                allowed, axes = formation.plan.bodies.berth.min(), 3 if formation.plan.flies else 2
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
        start, end = (self._point(knots.frame(at)) for at in knots.span(number)[:2])
        return np.allclose(start.places, end.places, atol=1e-3)

    def window(self, number: int, parted: Array, is_lap: bool) -> Work[Window]:
        """`parted` has the (formations, formations) frames before which two pass through."""
        knots, (first, decided, last) = self._knots, self._knots.span(number)
        intervals, self._known_by = range(first, decided if is_lap else last), knots.frame(decided)
        self._intervals = {at: kept for at, kept in self._intervals.items() if at >= first - 1}
        if self._formations[self._members :]:
            # The detours of those that do not give way were only a guess.
            self._intervals.clear()
        sampled = []
        for at in intervals:
            sampled.append(self._interval(at))
            yield Progress("", 0)
        points = [sampled[0][0], *(point for each in sampled for point in each[1:])]
        frames, ways = np.array([p.frame for p in points]), np.stack([p.places for p in points], 1)
        interval = np.repeat(np.arange(len(sampled)), [len(each) // 2 for each in sampled])
        presence = np.array([point.presence for point in points])
        levels = np.array([point.levels for point in points[1::2]])
        # On one level, nobody is over another.
        if (
            np.ptp(levels)
            or len({id(each.plan.surroundings.terrain) for each in self._formations}) > 1
        ):
            ways[2] += [point.storeys for point in points]
        ground = self._ground(ways)
        heights = ways[2] if ground is None else ways[2] - ground
        below = heights < self._table.floor - 1e-6
        there = (presence > 0) & (~below | self._passed_over(ways, heights, below))
        sizes = np.max([presence[:-1:2], presence[1::2], presence[2::2]], axis=0)
        firsts = np.flatnonzero(np.diff(interval, prepend=-1))
        have_parted = np.array([each[0].frame for each in sampled])[:, None, None] >= parted
        middles = [each[len(each) // 2].frame for each in sampled]
        on_legs = np.array(
            [[formation.is_on_pad_leg(at) for formation in self._formations] for at in middles]
        )
        return Window(
            table=self._table,
            ways=ways,
            basis=self._basis(frames, first + np.r_[0, np.repeat(interval, 2)], is_lap),
            interval=interval,
            seconds=np.diff(frames[::2]) / self._formations[0].clock.fps,
            counted=there[:-1:2] | there[1::2] | there[2::2],
            absent=np.logical_or.reduceat(below[:-1:2] | below[2::2], firsts)
            | on_legs[:, self._table.formation],
            joining=np.concatenate([each.joining(frames[0]) for each in self._formations]),
            shares=self._shares(middles) * have_parted,
            morphing=np.array(
                [
                    [p.morph_of(each[0].frame, each[-1].frame)[0] for p in self._formations]
                    for each in sampled
                ]
            ),
            morph_left=self._morph_left(last, is_lap),
            paces=np.array(list(map(knots.pace, intervals))),
            speeds=np.array([self._speeds(each[0].frame, each[-1].frame) for each in sampled]),
            solids=tuple(
                itertools.chain(*(self._solids(at, frames, levels) for at in range(self._members)))
            ),
            fences=tuple(
                (p.limits.fence(p.clock.origin), p.limits.fence_margin) for p in self._formations
            ),
            down=self._down(frames[2::2][np.r_[firsts[1:], len(interval)] - 1]),
            decided=decided - first,
            is_lap=is_lap,
            lowest=self._lowest(ways, frames),
            sizes=sizes if ((sizes > 0) & (sizes < 1)).any() else None,
            ground=ground,
            led=led if (led := np.array(list(map(self._led, middles)))).any() else None,
            spines=Spines.over_time([point.spines for point in points], ways.shape[2]),
        )

    def _morph_left(self, knot: int, is_lap: bool) -> Array:
        start, end = self._knots.frame(knot - 1), self._knots.frame(knot)
        ends = np.array([np.inf if is_lap else p.morph_of(start, end)[1] for p in self._formations])
        return np.asarray((ends - end).clip(0) / (end - start) * self._knots.pace(knot - 1))

    def _speeds(self, *ends: float) -> list[float]:
        found = [[each.given_speed(at) for at in ends] for each in self._formations]
        return [max(both) * all(both) for both in found]

    def _led(self, frame: float) -> Array:
        return np.concatenate([formation.led(frame) for formation in self._formations])

    def _passed_over(self, ways: Array, heights: Array, below: Array) -> Array:
        """(points, n): aircraft in the air below the floor, if another fleet would cross near.

        Within a formation that comes of cues that overlap, and detours are no cure for those.
        """
        formation = self._table.formation
        lift_offs = np.array([each.lift_off for each in self._formations])[formation]
        hovers, is_met = below & (heights >= lift_offs), np.zeros(len(lift_offs), bool)
        passes = ~below[1:] & (np.abs(np.diff(ways[:2], axis=1)).max(0) > 1e-4)
        for at in np.flatnonzero(hovers[1:].any(1) & passes.any(1) & formation.any()).tolist():
            low, high = np.flatnonzero(hovers[at + 1] & ~is_met), np.flatnonzero(passes[at])
            for some in np.array_split(low, len(low) * len(high) // 200_000 + 1):
                start, end = (
                    p[:, some, None] - p[:, None, high] for p in (ways[:, at], ways[:, at + 1])
                )
                move = end - start
                share = (-inner(start, move) / np.maximum(inner(move, move), 1e-30)).clip(0, 1)
                is_near = norms(start + move * share) < self._table.distance
                is_met[some] = (is_near & (formation[some, None] != formation[high])).any(1)
        return np.asarray(hovers & is_met)

    def _ground(self, ways: Array) -> Array | None:
        """The (points, n) ground under (3, points, n) ways of aircraft, if any have one."""
        if not any(formation.ground for formation in self._formations):
            return None
        ground = np.zeros(ways.shape[1:])
        for index, formation in enumerate(self._formations):
            if formation.ground:
                units = self._table.formation == index
                own = ways[..., units].reshape(3, -1).T
                ground[:, units] = formation.ground.heights(own, 0.0).reshape(len(ground), -1)
        return ground

    def _lowest(self, ways: Array, frames: Array) -> Array | None:
        if not any(formation.ways.headroom for formation in self._formations):
            return None
        lowest = np.full(ways.shape[1:], -np.inf)
        for index, formation in enumerate(self._formations):
            if headroom := formation.ways.headroom:
                units = self._table.formation == index
                for at, frame in enumerate(frames.tolist()):
                    lowest[at, units] = headroom.least(ways[:, at, units].T, frame)
        return lowest

    def _down(self, ends: Array) -> Array:
        """(n,): the interval in which each unit falls, from the frames on which those end."""
        frames = [
            falls.down if (falls := p.ways.falls(ends[-1])) else np.full(p.count, np.inf)
            for p in self._formations
        ]
        found = np.searchsorted(ends, np.concatenate(frames), side="right")
        return np.where(found < len(ends), found, found + 2)

    def _basis(self, frames: Array, intervals: Array, is_lap: bool) -> Array:
        last = int(intervals[-1])
        count = last - intervals[0] + 1
        basis = np.zeros((len(frames), count if is_lap else count + 2))
        for row, frame, interval in zip(basis, frames.tolist(), intervals.tolist(), strict=True):
            rows = (interval - intervals[0] + np.arange(3)) % len(row)
            row[rows] = self._knots.weights(interval, frame, interval == last and not is_lap)
        return basis

    def _shares(self, frames: Sequence[float]) -> Array:
        shares = np.ones((len(frames), len(self._formations), len(self._formations)))
        shares[:, self._members :, self._members :] = 0
        for at, formation in enumerate(self._formations[: self._members]):
            shares[:, at, at] = list(map(formation.share, frames))
        return shares

    def _solids(self, index: int, frames: Array, levels: Array) -> Iterator[PassingObstacles]:
        """`levels` has that of each unit in each step."""
        levels = levels[:, self._table.formation == index]
        for level in (used := np.unique(levels).tolist()):
            if scenery := self._formations[index].plan.courses.scenery_on(level):
                for solid in self._solids_in(scenery, index, frames):
                    yield replace(solid, met=(levels == level)[solid.steps]) if used[1:] else solid

    def _solids_in(self, scenery: Scenery, index: int, frames: Array) -> Iterator[PassingObstacles]:
        formation, steps = self._formations[index], len(frames) // 2
        if scenery.still:
            yield PassingObstacles(
                scenery.still, index, range(steps), np.zeros((3, len(frames))), False
            )
        axes, allowed = scenery.mover.axes, _RIGID * formation.plan.bodies.berth.min()
        for signal in (each for each in formation.plan.snapshot.obstacles if not each.static):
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
                    yield PassingObstacles(
                        obstacles, index, range(first, last), shifts, is_moving[first]
                    )
                first = last


def _deformation(before: MeshShape, after: MeshShape, axes: int) -> float:
    """How far any corner has moved, apart from a shift of the whole along some axes."""
    if before.vertices.shape != after.vertices.shape:
        return np.inf
    moves = after.vertices - before.vertices
    moves[:, :axes] -= moves[:, :axes].mean(0)
    return float(np.abs(moves).max())
