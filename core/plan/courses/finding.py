"""Find the points of a way to a goal: on one level of the ground, or else from deck to deck."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.errors import MusterError
from ...geometry.trail import arc_lengths, without_repeats
from ...world.climbing import climb
from ...world.scenery import Scenery
from .route_context import RouteContext


class FoundWay(NamedTuple):
    """(p, 3) points, and the obstacles along them if they are on one level."""

    points: Array
    scenery: Scenery | None = None
    # Whether it leads over decks, where a wider bend would lead off them.
    climbs: bool = False


def _climbing(context: RouteContext, start: Array, goal: Array, lenient: bool) -> FoundWay | None:
    terrain = context.surroundings.terrain
    room = float(np.abs(context.slots[:, 0]).max(initial=0)) + context.corner_reach / 2
    if not (terrain and terrain.decks) or (points := climb(terrain, start, goal, room)) is None:
        return None
    if not context.snapshot.obstacles:
        return FoundWay(points, climbs=True)
    # Each short stretch is on one level, where it goes round the obstacles.
    marks, found = arc_lengths(points), [start[None]]
    stops = np.linspace(0, marks[-1], int(marks[-1] / (3 * room + 2)) + 2)
    for first, last in itertools.pairwise(stops.tolist()):
        stretch = points[(marks > first) & (marks <= last + 1e-9)]
        ends = (found[-1][-1], stretch[-1])
        scenery = context.scenery_between(*ends, 0, lenient=True)
        if scenery and (grid := scenery.grid) and grid.room_at(stretch[:, :2]).min() < room:
            stretch = scenery.way(*ends, 0, lenient or last < marks[-1])[1:]
        found.append(stretch)
    return FoundWay(without_repeats(np.concatenate(found)), climbs=True)


def way_to(
    context: RouteContext,
    start: Array,
    goal: Array,
    threshold: float,
    lenient: bool = False,
    seen: Callable[[Scenery], Scenery] = lambda scenery: scenery,
) -> FoundWay:
    """From one (3,) point to another, as `Scenery.way`. `seen` may leave some obstacles out."""
    terrain = context.surroundings.terrain
    must_climb = terrain and terrain.must_climb(start, goal)
    if must_climb and (found := _climbing(context, start, goal, lenient)):
        return found
    try:
        if (scenery := context.scenery_between(start, goal, threshold, lenient)) is None:
            return FoundWay(np.array([start, goal]))
        scenery = seen(scenery)
        return FoundWay(scenery.way(start, goal, threshold, lenient), scenery)
    except MusterError as error:
        if error.code == "other_level" and (found := _climbing(context, start, goal, lenient)):
            return found
        raise
