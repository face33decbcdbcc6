"""The trail that a formation takes to a goal, under an order."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...geometry.trail import arc_lengths, interpolate, without_repeats
from ...world.queueing import Block
from ...world.scenery import Scenery
from ..courses.finding import way_to
from ..courses.route_context import RouteContext
from ..courses.trail_course import TimedTrail
from ..courses.wheeling import steered

# In spacings: the widest trunk that the files of a formation pass on both sides.
_TRUNK = 1.7


class Manner(NamedTuple):
    """How a formation goes to a goal."""

    # Whether its units step sideways or back, in place of facing their way.
    slides: bool = False
    # Whether its front turns toward the way, and whether by a wheel where there is room for one.
    turns: bool = True
    wheels: bool = True
    # Only as near to the goal as this.
    short_by: float | None = None
    # For units with a turn radius: the heading of its front as it arrives.
    heading: float | None = None


AHEAD = Manner()


def _shortened(points: Array, by: float) -> Array:
    marks = arc_lengths(points)
    kept = marks < (length := max(marks[-1] - by, 0.0))
    return without_repeats(np.r_[points[kept], interpolate(marks, points, np.array([length]))])


def _as_met(context: RouteContext, scenery: Scenery) -> Scenery:
    """A formation that keeps apart goes through a wood, if its units can weave."""
    snapshot = context.snapshot
    weaves = not (context.turn_radius or snapshot.bodies.longest_half_spine)
    if scenery.mover.flies or not weaves or len(context.slots) < 2:
        return scenery
    block = Block.of(context.slots)
    size = min(_TRUNK * block.spacing + 2 * scenery.mover.radius, block.width)
    return scenery.through_woods(size * (snapshot.settings.keep_apart != "off"))


def way_of(
    context: RouteContext, start: Array, goal: Array, manner: Manner, heading: float | None
) -> tuple[RouteContext, TimedTrail] | None:
    """The trail and the context to take it in, or None if there is no way to go.

    With a `heading`, it sets off along that where it can.
    """
    lenient = manner.short_by is not None or manner.heading is not None
    points, scenery, climbs = way_to(context, start, goal, 0.5, lenient, partial(_as_met, context))
    if climbs:
        context, heading = context.snaking(), heading if context.turn_radius else None
    if manner.heading is not None and heading is not None:
        found = steered(
            context, points, heading, scenery.way_grid if scenery else None, manner.heading
        )
        return context, context.way(found.points, is_steered=True)

    def laid(points: Array) -> tuple[RouteContext, TimedTrail] | None:
        if len(points) < 2:
            return None
        if heading is not None and (wheeled := context.wheeled_way(points, heading, scenery)):
            return wheeled
        way = context.way(points, wobbly=True)
        if way.narrowing is None and len(points) > 3 and not climbs:
            # A wide formation does not swing round every tree that its anchor passes.
            way = context.way(points, wobbly=True, steadiness=1.5)
        return context, way

    points = without_repeats(points)
    points = _shortened(points, manner.short_by) if manner.short_by else points
    first = laid(points)
    if first and (narrowing := first[1].narrowing) and narrowing.shortfall > 0:
        # The next order must start from where the front has halted before a wall.
        return laid(_shortened(points, narrowing.shortfall))
    return first
