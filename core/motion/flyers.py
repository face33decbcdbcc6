"""Flyers that perch on a cue in the world, and those that are hit and drop."""

import numpy as np

from ..base.arrays import Array, lengths, smoothstep
from ..frame.fallen import GRAVITY, floor_under
from ..frame.split import in_world
from ..model.poses import Poses
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from .stepping import Standing

# The last share of the morph, and the last metres, in which a unit levels out, and sits.
LEVELS_OUT, SITS = (0.25, 4.0), (0.02, 0.6)


def perched(plan: Plan, now: Standing, frame: float, within: tuple[float, float]) -> Array | None:
    """(n,): how far each has come to rest in the world, by so much. None if none has."""
    if not (plan.snapshot.has_world_cues and plan.count):
        return None
    if not np.any(
        arrived := smoothstep(1 - (1 - in_world(plan.timeline.in_play(frame))) / within[0])
    ):
        return None
    places = now.poses.positions - (0 if now.detours is None else now.detours)
    return np.asarray(arrived * smoothstep(1 - lengths(places - now.slots) / within[1]))


def dropped(plan: Plan, poses: Poses, falls: Falls | None, frame: float) -> Poses:
    """The poses, with those who have been hit as far down as they have fallen."""
    if not (falls and frame > falls.first and plan.flies):
        return poses
    units, positions = np.flatnonzero(falls.hit < frame), poses.positions.copy(order="F")
    seconds = (frame - falls.hit[units]) / plan.snapshot.own_clock.fps
    floor = floor_under(plan, positions[units], frame)
    positions[units, 2] = np.maximum(positions[units, 2] - GRAVITY / 2 * seconds**2, floor)
    return poses.moved(positions)
