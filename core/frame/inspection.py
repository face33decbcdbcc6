"""Looks inside a plan, for overlays and tools."""

import math

import numpy as np

from ..base.arrays import Array
from ..model.poses import Poses
from . import morph
from .targets import Plan


def in_world(plan: Plan, positions: Array, frame: float) -> Array:
    return plan.course.place(Poses(positions), frame).positions


def ways_into(plan: Plan, cue_index: int, frame: float) -> Array:
    """(n, 2, 3): where each unit leaves from and goes to in a listed cue's morph."""
    timeline = plan.timeline
    number = timeline.order.index(cue_index)
    if not timeline.is_seated(number):
        return np.empty((0, 2, 3))
    seating = timeline.seating(number)
    units = np.flatnonzero(seating.moves & seating.present)
    starts = timeline.arrivals(number).positions[units]
    ends = timeline.places(number, timeline.rest_frame(number))[seating.slot[units]]
    return np.stack((in_world(plan, starts, frame), in_world(plan, ends, frame)), axis=1)


def slot_numbers(plan: Plan, frame: float) -> Array:
    """The slot that each unit stands in, or is on its way to."""
    slots = np.zeros(plan.count, np.intp)
    for number, _ in morph.in_play(plan.timeline, frame):
        seating = plan.timeline.seating(number)
        slots[seating.moves] = seating.slot[seating.moves]
    return slots


def falloff_of(plan: Plan, index: int, frame: float, cue_index: int | None = None) -> Array | None:
    """The strength on each unit of a formation's behavior, or of a listed cue's."""
    cues = morph.in_play(plan.timeline, frame)
    number = None if cue_index is None else plan.timeline.order.index(cue_index)
    stack = plan.stack if number is None else plan.cue_stacks[number]
    if index >= len(stack.behaviors) or stack.behaviors[index].shared["falloff"] == "none":
        return None
    if number is None:
        poses = plan.morphed(frame, cues)
    elif number in dict(cues):
        cues, poses = [(number, 1.0)], morph.seated(plan.timeline, number, frame)
    else:
        return None
    context = plan.context(frame, cues)
    return stack.strength(index, stack.apply(poses, context, cues, upto=index), context)


def slots_in_world(plan: Plan, cue_index: int, frame: float) -> Array:
    stage = plan.timeline.cue_slots[plan.timeline.order.index(cue_index)]
    return in_world(plan, stage.slots(frame).positions, frame)


def activity(plan: Plan, frame: float) -> str:
    """One of "morphing", "moving", "arrived" or "holding"."""
    timeline, course = plan.timeline, plan.course
    if any(frame < end for end in timeline.ends[: timeline.begun(frame)]):
        return "morphing"
    # The next history step, where a constrained anchor is known without probing.
    clock = plan.snapshot.clock
    soon = clock.frame_of_step(math.floor(clock.step_at(frame)) + 1)
    if not np.allclose(course.anchor(frame).matrix, course.anchor(soon).matrix, rtol=0, atol=1e-6):
        return "moving"
    return "arrived" if course.arrival is not None and frame >= course.arrival else "holding"
