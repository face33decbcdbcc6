"""Looks inside a plan and its frames, for overlays and tools. Cues go by their list index."""

import math

import numpy as np

from ..base.arrays import Array
from ..geometry.transform import Transform
from ..model.poses import Poses
from ..plan.courses.course import Course
from ..plan.cues.planned_cue import PlannedCue, Playing
from ..plan.plan import Plan
from .canvas import Canvas
from .falloffs import falloff
from .morph import seated
from .targets import Targets


def course_at_hand(plan: Plan, cue: PlannedCue) -> Course:
    """A cue's course, or the formation's while laying that would mean matching units."""
    if (away := cue.detached_by) and away.is_in_world:
        return plan.course_of(cue)
    return (
        plan.course_of(cue) if away and away.previous and away.previous.is_seated else plan.course
    )


def anchor_of(plan: Plan, cue: PlannedCue, frame: float) -> Transform:
    return course_at_hand(plan, cue).anchor(frame)


def in_world(plan: Plan, cue: PlannedCue, positions: Array, frame: float) -> Array:
    """(n, 3) positions in the world, from the space of a cue's slots."""
    placed = course_at_hand(plan, cue).place(Poses(positions), frame)
    return plan.snapshot.carried(placed.positions, frame)


def ways_into(plan: Plan, cue_index: int, frame: float) -> Array:
    """(n, 2, 3): where in the world each unit leaves from and goes to in a cue's morph."""
    cue = plan.timeline.listed[cue_index]
    if not cue.is_seated:
        return np.empty((0, 2, 3))
    units = cue.seating.moves & cue.seating.present
    ends = cue.arrivals().positions[units], cue.goals()[units]
    return np.stack([in_world(plan, cue, positions, frame) for positions in ends], axis=1)


def slot_numbers(plan: Plan, frame: float) -> Array:
    """(n,): the slot that each unit stands in, or is on its way to."""
    slots = np.zeros(plan.count, np.intp)
    for cue, _ in plan.timeline.in_play(frame):
        slots[cue.seating.moves] = cue.seating.slot[cue.seating.moves]
    return slots


def falloff_of(
    targets: Targets, index: int, frame: float, cue_index: int | None = None
) -> Array | None:
    """The (n,) strength of a formation's behavior, or of a cue's. None if it has no falloff."""
    plan = targets.plan
    cue = None if cue_index is None else plan.timeline.listed[cue_index]
    stack = targets.cue_stacks[cue] if cue else targets.stack
    if index >= len(stack.behaviors) or not stack.behaviors[index].falloffs:
        return None
    playing = plan.timeline.in_play(frame)
    if cue is None:
        poses = targets.at(frame).morphed
    elif any(each.cue is cue for each in playing):
        playing, poses = [Playing(cue, 1.0)], seated(plan.snapshot, cue, frame)
    else:
        return None
    earlier = [at for at in stack.shaping if at < index or index not in stack.shaping]
    poses = stack.apply(poses, frame, playing, earlier)
    return falloff(stack.behaviors[index], Canvas(plan, frame, poses, plan.course), cue)


def is_on_screen(plan: Plan, cue_index: int, frame: float) -> bool:
    """Whether some units stand in a cue, and none of them has begun to leave."""
    cue = plan.timeline.listed[cue_index]
    later = plan.timeline.begun(frame)[cue.number + 1 :]
    return frame >= cue.end and not any((each.moves & cue.moves).any() for each in later)


def activity(plan: Plan, frame: float) -> str:
    """What the group does on a frame: "morphing", "moving", "arrived" or "holding"."""
    timeline, course = plan.timeline, plan.course
    if any(frame < cue.end for cue in timeline.begun(frame)):
        return "morphing"
    # The next whole frame, where a constrained anchor is known without probing.
    soon = math.floor(frame) + 1
    for each in {course_at_hand(plan, cue) for cue in timeline.begun(frame)}:
        if not np.allclose(each.anchor(frame).matrix, each.anchor(soon).matrix, rtol=0, atol=1e-6):
            return "moving"
    arrival = course.arrival_by(frame)
    return "arrived" if arrival is not None and frame >= arrival else "holding"
