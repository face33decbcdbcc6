"""The frame stage's result."""

from typing import NamedTuple

from ..base.arrays import Array
from ..model.poses import Poses
from ..plan.cues.planned_cue import Playing


class Placed(NamedTuple):
    """One frame's poses after each step, so that no later stage has to work one out again."""

    playing: list[Playing]
    # In the formation's own space: before the formation's behaviors, and after them.
    morphed: Poses
    local: Poses
    # In the world.
    poses: Poses
    # (n,) heights above their own ground, where units are not all on the formation's course.
    heights: Array | None = None
    # (n or 1,) numbers of the levels that they are on, where the ground has decks.
    levels: Array | None = None
