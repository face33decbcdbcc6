"""How wide a group of bodies takes its bends, so that no unit slides and no rank buckles."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...base.arrays import Array, columns, normalized
from ...base.errors import MusterError
from ...geometry.trail import arc_lengths, interpolate, without_repeats
from ...world.clearance_grid import ClearanceGrid
from ...world.queueing import Block
from ...world.turning import Turned, Turning, turned

if TYPE_CHECKING:
    from .route_context import RouteContext

# In radians: it does not wheel by more than the first, nor by more than the second too much.
BEHIND, _ROUNDABOUT = 0.7 * math.pi, 2.3
# In half widths: the radii of bends that hardly close the inner file.
_WIDE = (8, 4.5)
# The least share of its ranks' distance that the inner file of a wheel gives up.
_LEAST_GIVE = 0.2
# In reaches of a corner: how far the outer ranks stand from a bend, to be quite straight.
_STRAIGHT = 1.4
# In metres: an obstacle that is longer than this is a wall.
_WALL = 4.0
_NO_ROOM = "there is no way with room for bends as wide as its turn radius needs"


class Wheeled(NamedTuple):
    """A way's (p, 3) points, and whether each rank turns where the first one did."""

    points: Array
    snakes: bool
    # Whether it has no tight bend left.
    is_steered: bool = True


def angle_of(heading: float) -> float:
    """The angle from the X axis of a formation's -Y, which is turned about Z by `heading`."""
    return heading - math.pi / 2


def _half_width(context: "RouteContext") -> float:
    return float(np.abs(context.slots[:, 0]).max(initial=0))


def _single_file_radius(context: "RouteContext") -> float:
    return max(1.06 * context.turn_radius, context.corner_reach)


def least_radius(context: "RouteContext") -> float:
    """The anchor's tightest bend at which the inner file keeps its room and its turn radius."""
    bodies, half, slots = context.snapshot.bodies, _half_width(context), context.slots
    radius = half + _single_file_radius(context)
    if len(slots) < 2 or np.ptp(slots[:, 1]) < bodies.largest_radius:
        return radius
    needs = 2.2 * bodies.largest_radius + 2.6 * bodies.longest_half_spine
    return max(radius, half / max(1 - needs / Block.of(slots).rank_gap, _LEAST_GIVE))


def _rank_by_rank(context: "RouteContext", start: float | None) -> Turning:
    behind, reach = context.slots[:, 1], _STRAIGHT * context.corner_reach
    lead, tail = -float(behind.min(initial=0)) + reach, float(behind.max(initial=0)) + reach
    return Turning(least_radius(context), context.corner_reach, start, None, lead, tail)


def arc_from(context: "RouteContext", start: Array, heading: float, angle: float) -> Array:
    """(p, 3) points from a (3,) start, round which all ranks wheel to the left by an angle."""
    turning = _rank_by_rank(context, None)
    count = math.ceil(abs(angle) / 0.02)
    angles = angle_of(heading) + angle * np.r_[0, (np.arange(count) + 0.5) / count, 1]
    steps = np.r_[turning.lead, np.full(count, abs(angle) * turning.radius / count), turning.tail]
    moves = columns(steps * np.cos(angles), steps * np.sin(angles), 0)
    return np.asarray(start + np.cumsum(np.r_[np.zeros((1, 3)), moves], axis=0))


def _is_blocked(grid: ClearanceGrid, points: Array) -> bool:
    """Whether a line through (p, 3) points meets a wall. Units go round what is small."""
    marks = arc_lengths(points := without_repeats(points))
    cells = grid.cells(interpolate(marks, points, np.arange(0, marks[-1], grid.cell))[:, :2])
    return bool(((grid.room[cells] < grid.least) & (grid.obstacle_sizes[cells] > _WALL)).any())


def within_turn_radius(context: "RouteContext", points: Array, closed: bool) -> Turned:
    """A way that the user drew, with its tight bends opened."""
    turning = Turning(least_radius(context), context.corner_reach)
    if closed:
        points = without_repeats(np.r_[points, points[:1]])
        x, y, _ = normalized(np.diff(points, axis=0)[[0, -1]]).sum(0)
        turning = turning._replace(start=math.atan2(y, x), end=math.atan2(y, x))
    found = turned(points, turning, None, True)
    assert found is not None
    scenery = context.scenery(found.points) if context.slots_between else None
    if not (scenery and (grid := scenery.grid)) or not _is_blocked(grid, found.points):
        return found
    # What the user has drawn through a wall halts before it, as for any group.
    if _is_blocked(grid, points):
        return found
    for radius in (turning.radius, _single_file_radius(context)):
        if clear := turned(points, turning._replace(radius=radius), grid, True):
            return clear
    raise MusterError(_NO_ROOM)


def steered(
    context: "RouteContext",
    points: Array,
    heading: float,
    grid: ClearanceGrid | None,
    last_heading: float | None = None,
    is_drawn: bool = False,
) -> Turned:
    """For units with a turn radius: the way from a heading, and perhaps to one."""
    turning = _rank_by_rank(context, angle_of(heading))._replace(
        end=None if last_heading is None else angle_of(last_heading), leeway=math.pi
    )
    if not _is_clear(grid, points[0], turning.lead, np.array([angle_of(heading)])):
        turning = turning._replace(lead=0)
    # Among walls the group may be drawn out into a single file.
    for radius in (turning.radius, _single_file_radius(context)):
        if found := turned(points, turning._replace(radius=radius), grid, is_drawn):
            return found
    raise MusterError(_NO_ROOM)


def _is_clear(grid: ClearanceGrid | None, middle: Array, reach: float, angles: Array) -> bool:
    """Whether nothing is within a reach of a (3,) place, in the directions of some angles."""
    if grid is None:
        return True
    ways = np.multiply.outer(
        np.arange(0, reach, grid.least), columns(np.cos(angles), np.sin(angles))
    )
    return bool((grid.room[grid.cells(middle[:2] + ways.reshape(-1, 2))] >= grid.least).all())


def wheeled(
    context: "RouteContext", points: Array, heading: float | None, grid: ClearanceGrid | None
) -> Wheeled | None:
    """A way with wide bends, which sets off along any `heading`. None if it finds none.

    The group must then turn where it is.
    """
    if context.turn_radius and heading is not None:
        return Wheeled(steered(context, points, heading, grid).points, True)
    is_one = len(context.slots) < 2 and not context.snapshot.bodies.longest_half_spine
    if context.surroundings.flies or len(points) < 2 or is_one or not len(context.slots):
        return None
    legs, start = np.diff(points[:, :2], axis=0), None if heading is None else angle_of(heading)
    angles = np.unwrap(np.r_[[] if start is None else start, np.arctan2(legs[:, 1], legs[:, 0])])
    needed, reach = float(np.abs(np.diff(angles)).sum()), context.corner_reach
    deep, length = _rank_by_rank(context, start), float(arc_lengths(points)[-1])
    if start is None and needed < 1e-3:
        return None
    if start is not None and abs(angles[min(len(angles) - 1, 3)] - start) > BEHIND:
        return None
    if not _is_clear(grid, points[0], deep.lead + reach, angles[:1]):
        return None
    for share in _WIDE:
        found = turned(
            points, deep._replace(radius=max(deep.radius, share * _half_width(context))), grid
        )
        if (
            found
            and found.turns < needed + _ROUNDABOUT / 4
            and found.detour < 6 * reach + length / 10
        ):
            return Wheeled(found.points, True)
    as_one = Turning(
        _half_width(context) + reach, reach, start, None, _STRAIGHT * reach, _STRAIGHT * reach
    )
    swept = angles[0] + np.linspace(-2, 2, 65)
    may_swing = start is not None and _is_clear(
        grid, points[0], context.radius + 2 * as_one.radius, swept
    )
    for turning in (deep, as_one, as_one._replace(is_strict=False))[: 1 + 2 * may_swing]:
        found = turned(points, turning, grid)
        allowed = length / 5 + (2 + needed) * turning.radius + 2 * turning.lead
        if found and found.turns < needed + _ROUNDABOUT and found.detour < allowed:
            return Wheeled(found.points, turning is deep, turning.is_strict)
    return None
