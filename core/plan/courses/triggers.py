"""The triggers that go by the course: a waypoint, the arrival, and an object that comes near."""

import math

import numpy as np

from ...base.arrays import Array, lengths
from ...model.snapshot import CueSpec, Snapshot
from .course import Course

NEVER = float("inf")
# In steps: the stretch that is searched at a time, and how many of those are searched step by step
# before a coarse look first tells whether it is worth it.
_STRETCH, _THOROUGH, _COARSE = 240, 4, 12


def arrival_of(course: Course, snapshot: Snapshot) -> float:
    arrival = course.arrival_by(min(snapshot.clock.watch_until(NEVER), course.waited_for_until))
    return NEVER if arrival is None else arrival


def fires_on(cue: CueSpec, snapshot: Snapshot, course: Course) -> float:
    """The frame on which a cue's trigger on the course fires, or infinity if it never does."""
    if cue.settings.trigger == "waypoint":
        return course.waypoint_frame(cue.settings.waypoint) if course.waypoint_frame else NEVER
    if cue.settings.trigger == "arrival":
        return arrival_of(course, snapshot)
    return _first_approach(cue, snapshot, course)


def _first_approach(cue: CueSpec, snapshot: Snapshot, course: Course) -> float:
    """The frame on which the object first comes within the cue's distance of the anchor."""
    other, reach, clock = (
        cue.settings.trigger_object,
        cue.settings.trigger_distance,
        snapshot.own_clock,
    )
    assert other is not None

    def gaps(steps: range) -> Array:
        frames = map(clock.frame_of_step, steps)
        return np.array([other(frame)[:3, 3] - course.anchor(frame).position for frame in frames])

    settles = max(other.settles, course.rests_from)
    last = math.ceil(clock.step_at(min(clock.watch_until(settles), course.waited_for_until))) + 1
    for first in range(0, last, _STRETCH):
        if first >= _THOROUGH * _STRETCH:
            coarse = gaps(range(first, first + _STRETCH + 1, _COARSE))
            # Twice as far as a smooth way strays from the straight lines between these.
            stray = lengths(np.diff(coarse, 2, axis=0)).max() / 4
            if _entry(coarse, reach + stray) == NEVER:
                continue
        step = _entry(gaps(range(first, min(first + _STRETCH, last) + 1)), reach)
        if step < NEVER:
            return float(clock.frame_of_step(first + step))
    return NEVER


def _entry(gaps: Array, reach: float) -> float:
    """The fractional index at which (s, 3) gaps get within reach, in straight lines between."""
    if lengths(gaps[:1])[0] <= reach:
        return 0.0
    before, change = gaps[:-1], np.diff(gaps, axis=0)
    speed, closing = (change * change).sum(1), -(before * change).sum(1)
    margin = closing**2 - speed * ((before * before).sum(1) - reach**2)
    entry = (closing - np.sqrt(np.maximum(margin, 0))) / np.maximum(speed, 1e-30)
    hits = np.flatnonzero((margin >= 0) & (closing > 0) & (entry <= 1))
    return float(hits[0] + entry[hits[0]]) if len(hits) else NEVER
