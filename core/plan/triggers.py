"""Find the frame on which each cue starts."""

import numpy as np

from ..base.arrays import lengths
from ..model.snapshot import CueSpec, Snapshot
from .course import Course

NEVER = float("inf")


def start_frame(cue: CueSpec, snapshot: Snapshot, course: Course) -> float:
    """The frame on which a cue's trigger fires, or infinity if it never does."""
    settings = cue.settings
    trigger = settings.trigger
    if trigger == "marker":
        return snapshot.markers.get(settings.marker, NEVER)
    if trigger == "waypoint":
        return course.waypoint_frame(settings.waypoint) if course.waypoint_frame else NEVER
    if trigger == "arrival":
        return NEVER if course.arrival is None else course.arrival
    if trigger == "proximity":
        return _first_approach(cue, snapshot, course)
    return float(settings.start)


def _first_approach(cue: CueSpec, snapshot: Snapshot, course: Course) -> float:
    """The frame on which the object comes near. Exact for straight motion between steps."""
    other, reach = cue.settings.trigger_object, cue.settings.trigger_distance
    assert other is not None
    frames = snapshot.clock.step_frames()
    gaps = np.array([other(frame)[:3, 3] - course.anchor(frame).position for frame in frames])
    if lengths(gaps[:1])[0] <= reach:
        return float(frames[0])
    before, change = gaps[:-1], np.diff(gaps, axis=0)
    speed, closing = (change * change).sum(1), -(before * change).sum(1)
    margin = closing**2 - speed * ((before * before).sum(1) - reach**2)
    entry = (closing - np.sqrt(np.maximum(margin, 0))) / np.maximum(speed, 1e-30)
    hits = np.flatnonzero((margin >= 0) & (closing > 0) & (entry <= 1))
    return float(snapshot.clock.frame_of_step(hits[0] + entry[hits[0]])) if len(hits) else NEVER
