"""The pass that gives a duration to each cue that has a speed."""

from dataclasses import replace

from ..plan.courses.laying import Courses
from ..plan.cues.pacing import duration_at, with_durations
from ..plan.plan import Plan
from .times import timed


def paced(plan: Plan) -> Plan:
    """A speed is that of the plain morph, so behaviors have no part in it."""
    cues, plain = plan.unpaced.cues, replace(plan, turned=None, durations={})
    waiting = plain.timeline.cues[1:] if any(cue.settings.speed for cue in cues[1:]) else ()
    speeds = ((cue, cues[cue.index].settings.speed) for cue in waiting)
    return replace(plan, durations={cue.index: duration_at(cue, s) for cue, s in speeds if s})


def with_pacing(plan: Plan) -> Plan:
    if not any(cue.settings.speed for cue in plan.unpaced.cues[1:]):
        return plan
    plan = paced(plan)
    # Other formations lay its orders too, and do not know those durations.
    if plan.snapshot.orders:
        return plan
    layouts = plan.courses.layouts
    assert plan.durations is not None
    # What follows a morph has been given its length already, and the course must agree with that.
    lengths = {e.at: length for e, length in layouts.measured.items() if e[:2] == ("ends", "cue")}
    cues = plan.unpaced.cues
    durations = {
        at: lengths.get(at, own) if cues[at].settings.falloff == "none" else own
        for at, own in plan.durations.items()
    }
    courses = Courses(layouts.with_snapshot(with_durations(layouts.snapshot, durations)))
    return replace(plan, courses=courses, **timed(layouts.snapshot, courses))
