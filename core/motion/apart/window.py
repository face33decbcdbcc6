"""A stretch of time as the solver sees it: plain arrays of who is where, and what is in the way."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.digest import digest
from ...geometry.fence import Fence
from ...model.body import Bodies
from ...world.obstacles import Obstacles
from .formation import ApartFormation
from .spines import Spines

# In distances: farther than a detour in the air goes.
_FARTHEST = 3


def inner(a: Array, b: Array) -> Array:
    """The dot products of two (3, ...) arrays."""
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


def norms(vectors: Array) -> Array:
    return np.asarray(np.sqrt(inner(vectors, vectors)))


def parabola(share: Array) -> Array:
    """(3, m) weights of a step's start, middle and end, at (m,) shares of the way through it."""
    late = 2 * share - 1
    return np.array([(share - 1) * late, 4 * share * (1 - share), share * late])


@dataclass(frozen=True)
class GroupUnits(Bodies):
    """The bodies of all a group's formations in a row, with more (n,) columns."""

    formation: Array
    gives_way: Array
    flies: Array
    steers: Array
    floor: Array
    max_altitude: Array
    # The most that its body has. 0 for one without momentum.
    acceleration: Array

    @staticmethod
    def of(members: Sequence[ApartFormation], unyielding: Sequence[ApartFormation]) -> "GroupUnits":
        """`members` give way, and `unyielding` do not."""
        formations = [*members, *unyielding]
        formation = np.repeat(np.arange(len(formations)), [each.count for each in formations])
        return GroupUnits(
            **vars(Bodies.joined([each.plan.bodies for each in formations])),
            formation=formation,
            gives_way=formation < len(members),
            flies=np.array([each.plan.flies for each in formations])[formation],
            steers=np.array([each.ways.steers for each in formations])[formation],
            floor=np.array([each.floor for each in formations])[formation],
            acceleration=np.nan_to_num(
                [each.plan.surroundings.acceleration for each in formations], posinf=0
            )[formation],
            max_altitude=np.array([each.limits.max_altitude for each in formations], float)[
                formation
            ],
        )

    def distances(self, first: Array, second: Array, sizes: Sequence[Any] = (1, 1)) -> Array:
        """The (m,) distances that pairs of units keep, which need these shares of their room."""
        limit = np.maximum(self.min_distance[first], self.min_distance[second])
        radii = self.radius[first] * sizes[0] + self.radius[second] * sizes[1]
        return np.where(limit > 0, limit * ((sizes[0] + sizes[1]) / 2), radii)

    @cached_property
    def key(self) -> str:
        return digest([getattr(self, each.name) for each in fields(self)])


@dataclass(frozen=True)
class PassingObstacles:
    """Obstacles that one formation meets over some steps, in which they keep their shape."""

    obstacles: Obstacles
    formation: int
    steps: range
    # (3, 2 * steps + 1): how far they have moved from where `obstacles` has them.
    shifts: Array
    # Whether they move at all, or change shape.
    moves: bool
    # (steps, the formation's units): who is on the level that they are on, if not all are.
    met: Array | None = None

    @property
    def key(self) -> str:
        return digest(
            self.obstacles.key, self.formation, self.steps[0], self.shifts, self.moves, self.met
        )


@dataclass(frozen=True)
class Window:
    """Some intervals, each cut into steps on which every way is close to a parabola.

    Step i runs through the points 2i, 2i + 1 and 2i + 2.
    """

    table: GroupUnits
    # (3, points, n)
    ways: Array
    # (points, rows): turns the spline's rows into offsets at the points.
    basis: Array
    # (steps,): each one's interval, and its seconds.
    interval: Array
    seconds: Array
    # (steps, n): who can be bumped into.
    counted: Array
    # (intervals, n): who is below the floor or over its pad, and so may not move.
    absent: Array
    # (n,): who appears on the first point, and so may be anywhere then.
    joining: Array
    # (intervals, formations, formations): the share of the distance that two formations keep.
    shares: Array
    # (intervals, formations): the number of the morph that each is within, or 0.
    morphing: Array
    # (formations,): the usual intervals for which the morph of the last interval goes on after it.
    morph_left: Array
    # (intervals,): each one's length, as a share of what is usual.
    paces: Array
    # (intervals, formations): the speed that bodies were given, or 0.
    speeds: Array
    solids: tuple[PassingObstacles, ...]
    # For each formation: its fence, and the margin that it leaves to that.
    fences: tuple[tuple[Fence | None, float], ...]
    # (n,): the row of the spline from which each unit lies still for good, or one past the last.
    down: Array
    # How many intervals it decides, and whether its end joins its beginning.
    decided: int
    is_lap: bool
    # (points, n): the least height that the ground leaves to each flyer, if there is one.
    lowest: Array | None = None
    # (steps, n): the share of its room that each unit needs, if some shrink or grow.
    sizes: Array | None = None
    # (points, n): the ground from which the floor and the altitude count, if that is not at 0.
    ground: Array | None = None
    # (intervals, n): who is led through a via, and so has the others give way, if any is.
    led: Array | None = None
    spines: Spines | None = None

    @cached_property
    def key(self) -> str:
        return digest([getattr(self, each.name) for each in fields(self)])

    @cached_property
    def interval_of_row(self) -> Array:
        """(rows,): the interval in which each of the spline's rows weighs most."""
        count = len(self.paces)
        rows = np.arange(self.basis.shape[1]) - 1
        return np.asarray(rows % count if self.is_lap else rows.clip(0, count - 1))

    @cached_property
    def fenced(self) -> tuple[Array, Array] | None:
        """The (points, n) room within the fences, and the (3, points, n) ways in, or None."""
        room, inward = np.full(self.ways.shape[1:], np.inf), np.zeros_like(self.ways)
        for formation, (fence, margin) in enumerate(self.fences):
            if fence:
                units = np.flatnonzero(self.table.formation == formation)
                reach = self.strides[:, units].sum(0) + _FARTHEST * self.table.distance + margin
                units = units[fence.room(self.ways[:, 0, units].T)[0] < reach]
                found, ways_in = fence.room(self.ways[..., units].reshape(3, -1).T)
                room[:, units] = found.reshape(len(room), -1) - margin
                inward[..., units] = ways_in.T.reshape(3, len(room), -1)
        return (room, inward) if np.isfinite(room).any() else None

    def distances(self, step: Array, first: Array, second: Array) -> Array:
        """The (m,) distances that pairs of units keep in some steps. 0 where they keep none."""
        table, sizes = self.table, self.sizes
        share = self.shares[self.interval[step], table.formation[first], table.formation[second]]
        own = (1, 1) if sizes is None else (sizes[step, first], sizes[step, second])
        return np.asarray(table.distances(first, second, own) * share)

    def stilled(self, rows: Array, units: Any = slice(None)) -> Array:
        """(..., rows, a) values of some units, with those of the fallen held from their fall on."""
        held = np.minimum(np.arange(rows.shape[-2])[:, None], self.down[units])
        return rows[..., held, np.arange(rows.shape[-1])]

    def in_intervals(self, flags: Array) -> Array:
        """From (steps, ...) flags, (intervals, ...) ones: whether any of its steps has it."""
        firsts = np.flatnonzero(np.diff(self.interval, prepend=-1))
        return np.asarray(np.logical_or.reduceat(flags, firsts))

    @cached_property
    def strides(self) -> Array:
        """(steps, n) lengths of the planned ways."""
        halves = norms(np.diff(self.ways, axis=1))
        return np.asarray(halves[::2] + halves[1::2])
