"""The pass that gives a duration to each cue that has a speed."""

from dataclasses import replace

from ..plan.courses.laying import Courses
from ..plan.courses.triggers import cue_starts
from ..plan.cues.cue_layouts import CueLayouts
from ..plan.cues.pacing import duration_at
from ..plan.plan import Plan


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
    courses = Courses(CueLayouts(plan.snapshot, plan.saved))
    return replace(plan, courses=courses, starts=cue_starts(plan.snapshot, courses.main))
