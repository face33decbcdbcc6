"""A polyline measured by arc length, with a facing at every distance along it."""

import bisect
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import (
    FORWARD,
    UP,
    Array,
    clamped,
    columns,
    dots,
    lengths,
    lerp,
    normalized,
    take,
)
from ..base.blocks import by_rows
from . import quaternions

# A bend sharper than this, at one vertex, is a corner.
_CORNER = np.radians(12)
_STEEP = 0.8


def without_repeats(points: Array) -> Array:
    """The (m, d) points left once those that repeat the point before them are dropped."""
    return points[np.r_[True, lengths(np.diff(points, axis=0)) > 1e-9]]


def arc_lengths(points: Array) -> Array:
    """The (n,) distances along a polyline of (n, d) points, from its first."""
    return np.r_[0.0, np.cumsum(lengths(np.diff(points, axis=0)))]


def interpolate(knots: Array, rows: Array, at: Array, extend: bool = False) -> Array:
    """(n, k) rows at the (n,) places `at`, linear between `rows` given at rising `knots`.

    Past the ends they hold, or with `extend` run straight on.
    """
    if len(knots) < 2:
        return rows
    segment = np.clip(np.searchsorted(knots, at) - 1, 0, len(knots) - 2)
    share = (at - knots.take(segment)) / np.diff(knots).take(segment)
    if not extend:
        np.clip(share, 0, 1, out=share)
    if len(at) < len(knots) or rows.shape[1] > 4:
        return lerp(take(rows, segment), take(rows, segment + 1), share)
    # In rows of four, numpy fetches all of a knot's values as fast as one.
    table = np.zeros((len(rows), 4))
    table[:, : rows.shape[1]] = rows
    starts, rises = (each.take(segment, axis=0).T for each in (table, np.diff(table, axis=0)))
    blend = np.multiply(rises[: rows.shape[1]], share, order="C")
    blend += starts[: rows.shape[1]]
    return np.asarray(blend.T)


def _row_at(knots: list[float], rows: list[list[float]], at: float, extend: bool) -> list[float]:
    """`interpolate` for one place, in plain floats."""
    if len(knots) < 2:
        return rows[0]
    after = bisect.bisect_left(knots, at, 1, len(knots) - 1)
    share = (at - knots[after - 1]) / (knots[after] - knots[after - 1])
    share = share if extend else clamped(share)
    return [a + (b - a) * share for a, b in zip(rows[after - 1], rows[after], strict=True)]


class Steadying(NamedTuple):
    """How the facing along a recorded trail is calmed. Both are in metres."""

    # A shorter move does not turn it.
    least_move: float
    # It takes at least this far to turn by a radian.
    turning_radius: float


def _towed(points: Array, leash: float) -> Array:
    """(m, 3): where a thing is that is towed along (m, 3) points. Short moves leave it be."""
    places = [points[0].tolist()]
    for point in points[1:].tolist():
        share = 1 - leash / max(math.dist(point, places[-1]), leash)
        places.append([a + (b - a) * share for a, b in zip(places[-1], point, strict=True)])
    return np.array(places)


def _spread_turns(knots: Array, rotations: Array, radius: float) -> tuple[Array, Array]:
    """The knots and (k, 4) rotations, averaged over a stretch wherever they turn too fast."""
    rates = quaternions.angles_between(rotations[:-1], rotations[1:]) / np.diff(knots)
    if not (rates * radius > 1).any():
        return knots, rotations
    step = max(radius / 8, np.ptp(knots) / 50_000)
    places, reach = (
        np.arange(knots[0], knots[-1] + step, step),
        math.ceil(0.5 * np.pi * radius / step),
    )

    def averaged(values: Array, reach: int) -> Array:
        sums = np.cumsum(np.pad(values, ((reach + 1, reach), (0, 0)), "edge"), axis=0)
        return np.asarray(sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)

    own = normalized(interpolate(knots, rotations, places))
    turns = np.r_[0, quaternions.angles_between(own[:-1], own[1:])][:, None]
    is_fast = averaged(turns, 2) * radius > step
    share = averaged(averaged(is_fast, 2 * reach) > 1e-9, reach)[:, 0]
    return places, np.asfortranarray(normalized(lerp(own, averaged(own, reach), share)))


class Trail:
    """A line to travel along. An open one runs straight on past its ends; a closed one repeats.

    Distances are in metres, and results are in the space of `points`. The facing turns through a
    corner over `corner_reach()` metres on each side, so that the units beside the trail swing round
    it and do not jump. `smooth` evens out its wobbles too.
    """

    def __init__(
        self,
        points: Array,
        closed: bool = False,
        level: bool = False,
        corner_reach: Callable[[], float] = lambda: 0.5,
        smooth: bool = False,
        halts: Sequence[float] = (),
        steadying: Callable[[], Steadying] | None = None,
        tilts: Array | None = None,
    ) -> None:
        """At a corner that is one of the distances `halts`, the facing turns only after it.

        `tilts` has an angle for each point, by which the facing banks there.
        """
        self._tilts = None if tilts is None else (arc_lengths(points), tilts)
        self.banks = tilts is not None
        self._halts, self._steadying = np.array(halts, float), steadying
        self.line = without_repeats(np.concatenate((points, points[:1])) if closed else points)
        self.length = float(arc_lengths(self.line)[-1])
        self.closed = closed and self.length > 0
        self._level, self._corner_reach, self._smooth = level, corner_reach, smooth
        points = self.line
        if self.closed:
            # Three laps, of which the middle one is used, make the seam like any other place.
            points = np.concatenate((points[:-1], points[:-1], points))
        elif len(points) == 1:
            points = np.concatenate((points, points + FORWARD))
        self._points = np.asfortranarray(points)
        self._distances = arc_lengths(points)

    def _unrolled(self, distances: Any) -> Any:
        return self.length + distances % self.length if self.closed else distances

    def positions(self, distances: Array) -> Array:
        """The (n, 3) positions at (n,) distances along the trail."""
        return interpolate(self._distances, self._points, self._unrolled(distances), extend=True)

    def rotations(self, distances: Array) -> Array:
        """The (n, 4) facings at (n,) distances. One row if the trail is a single segment."""
        knots, rotations = self._facing
        return normalized(interpolate(knots, rotations, self._unrolled(distances)))

    def beside(self, distances: Array, across: Array, above: Array) -> list[Array]:
        """(n, 3) places so far to the side of and over (n,) distances, and their `rotations`."""

        def place(distances: Array, across: Array, above: Array) -> tuple[Array, Array]:
            rotations = self.rotations(distances)
            w, x, y, z = rotations.T
            # Half of what the rotation adds to (across, 0, above).
            tx, ty, tz = y * above, z * across - x * above, -y * across
            offsets = columns(
                w * tx + y * tz - z * ty, w * ty + z * tx - x * tz, w * tz + x * ty - y * tx
            )
            offsets *= 2
            offsets += self.positions(distances)
            offsets[:, 0] += across
            offsets[:, 2] += above
            return offsets, rotations

        is_straight = len(self._facing[0]) < 2
        return (
            list(place(distances, across, above))
            if is_straight
            else by_rows(place, distances, across, above)
        )

    @cached_property
    def _tables(self) -> tuple[list[Any], ...]:
        return tuple(rows.tolist() for rows in (self._distances, self._points, *self._facing))

    def pose(self, distance: float) -> tuple[list[float], list[float]]:
        """One position and rotation, in plain floats, which for a single place beat numpy."""
        distance = self._unrolled(distance)
        distances, points, knots, rotations = self._tables
        turn = _row_at(knots, rotations, distance, extend=False)
        size = math.hypot(*turn)
        return _row_at(distances, points, distance, extend=True), [part / size for part in turn]

    @cached_property
    def _facing(self) -> tuple[Array, Array]:
        """(k,) distances along the trail, and the (k, 4) rotations to blend between them."""
        tangents = normalized(np.diff(self._points, axis=0))
        middles = (self._distances[:-1] + self._distances[1:]) / 2
        steadying = self._steadying and self._steadying()
        if self._smooth:
            tangents = self._chords(tangents, steadying.least_move if steadying else 0.0)
        rotations = upright_frames(_flattened(tangents) if self._level else tangents, middles)
        knots, rotations = self._banked(*self._round_corners(middles, rotations))
        if steadying and len(knots) > 1:
            return _spread_turns(knots, rotations, steadying.turning_radius)
        return knots, rotations

    def _banked(self, knots: Array, rotations: Array) -> tuple[Array, Array]:
        if self._tilts is None:
            return knots, rotations
        more = np.union1d(knots, np.r_[self._distances, np.linspace(0, self._distances[-1], 512)])
        angles = np.interp(more, *self._tilts, period=self.length if self.closed else None)
        own = normalized(interpolate(knots, rotations, more))
        return more, quaternions.continuous(
            quaternions.multiply(own, quaternions.about(1, -angles))
        )

    def _chords(self, tangents: Array, leash: float) -> Array:
        """For each segment, the direction over a stretch around it, without the shortest moves."""
        points, reach = self._points, max(0.25 * self._corner_reach(), 0.25)
        if leash and np.ptp(towed := _towed(points, leash), axis=0).any():
            points, tangents = towed, normalized(np.diff(towed, axis=0))
        distances = arc_lengths(points)
        middles, moves = (distances[:-1] + distances[1:]) / 2, np.r_[True, np.diff(distances) > 0]
        ahead, behind = (
            interpolate(distances[moves], points[moves], middles + side) for side in (reach, -reach)
        )
        # Where the trail doubles back there is no chord, and the segment decides.
        return normalized(ahead - behind + 1e-6 * tangents)

    def _round_corners(self, middles: Array, rotations: Array) -> tuple[Array, Array]:
        """As `_facing`, from the rotations at the middles of the segments."""
        halts = np.add.outer(self._halts, self.length * np.arange(3 if self.closed else 1)).ravel()
        waits = np.isclose(self._distances[1:-1, None], halts, rtol=0, atol=1e-6).any(1)
        turns = quaternions.angles_between(rotations[:-1], rotations[1:])
        # In an arc, whose segments are short, it halts as the arc points.
        sharp = (turns > _CORNER) | (waits & (np.diff(middles) > 0.5))
        if not sharp.any():
            return middles, np.asfortranarray(rotations)
        corners = self._distances[1:-1][sharp]
        legs = np.diff(np.r_[0.0, corners, self._distances[-1]])
        reach = np.minimum(self._corner_reach(), 0.25 * np.minimum(legs[:-1], legs[1:]))
        # Between close corners, as on a coarse curve, the facing turns all the way.
        reach = np.maximum(reach, np.minimum(0.5, 0.499 * np.minimum(legs[:-1], legs[1:])))
        late = waits[sharp] * reach * (1 - 1e-6)
        edges = np.maximum.accumulate(
            np.stack((corners - reach, corners + reach), axis=1).ravel() + late.repeat(2)
        )
        outside = np.searchsorted(edges, middles) % 2 == 0
        knots = np.union1d(edges, middles[outside])
        segment = np.clip(np.searchsorted(self._distances, knots) - 1, 0, len(middles) - 1)
        return knots, np.asfortranarray(quaternions.continuous(rotations[segment]))


def _flattened(tangents: Array) -> Array:
    """(n, 3) level directions. A vertical stretch keeps the heading that it came with."""
    flat = tangents * (1, 1, 0)
    usable = np.flatnonzero(lengths(flat) > 1e-6)
    if not len(usable):
        return np.repeat(FORWARD, len(tangents), axis=0)
    latest = np.maximum(np.searchsorted(usable, np.arange(len(flat)), side="right") - 1, 0)
    return normalized(flat[usable[latest]])


def upright_frames(tangents: Array, distances: Array) -> Array:
    """(n, 4) rotations that face along (n, 3) unit tangents with level wings, and never flip.

    Carrying one frame along the curve gives no flips but lets it roll. Wherever the curve is not
    steep, that roll is taken out to the nearest half turn, so the top of a loop stays inverted.
    """
    first = quaternions.looking(tangents[:1])
    carried = quaternions.accumulate(
        np.concatenate((first, quaternions.between(tangents[:-1], tangents[1:])))
        if len(tangents) > 1
        else first
    )
    gentle = np.abs(tangents[:, 2]) < _STEEP
    if gentle.any():
        sky = quaternions.rotate(quaternions.conjugate(carried[gentle]), UP)
        roll = np.unwrap(np.arctan2(sky[:, 0], sky[:, 2]), period=np.pi)
        # A sharp corner over a crest is no loop: it must not leave the group upside down.
        if not _passes_vertical(tangents):
            roll = np.unwrap(np.arctan2(sky[:, 0], sky[:, 2]))
        correction = quaternions.about(1, np.interp(distances, distances[gentle], roll))
        carried = quaternions.multiply(carried, correction)
    return quaternions.continuous(normalized(carried))


def _passes_vertical(tangents: Array) -> bool:
    return bool((np.abs(dots(tangents, UP)) >= _STEEP).any())
