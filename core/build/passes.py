"""The passes that build a plan, in their order. Each gives a new plan, and changes none."""

from collections.abc import Sequence
from dataclasses import replace

from ..assignment.matcher import DraftMatcher, Matcher
from ..base.arrays import Array
from ..base.signals import Signal
from ..frame.behavior_stack import turned_places
from ..model.saved import MATCHES, NOTHING_SAVED, SavedResults
from ..model.snapshot import Snapshot
from ..plan.courses.course import Anchor
from ..plan.courses.laying import Courses
from ..plan.courses.triggers import cue_starts
from ..plan.cues.cue_layouts import CueLayouts
from ..plan.flight.airfield import levelled
from ..plan.plan import Plan
from ..schema.params import Affects
from .casualties import with_casualties
from .pacing import with_pacing


def build_plan(
    snapshot: Snapshot,
    saved: SavedResults = NOTHING_SAVED,
    draft: Sequence[Array] | None = None,
    only_course: bool = False,
) -> Plan:
    """With a `draft`, the matches of an earlier plan, nothing is solved.

    `only_course` leaves out the passes that the anchor does not depend on.
    """
    matches = saved.find(MATCHES)
    matcher = Matcher(matches) if draft is None else DraftMatcher(matches, draft)
    slots = _slots(snapshot, saved)
    courses = Courses(slots)
    plan = Plan(saved, matcher, courses, slots.snapshot, cue_starts(slots.snapshot, courses.main))
    plan = _with_seating(plan)
    plan = with_pacing(plan)
    return plan if only_course else with_casualties(plan)


def _slots(snapshot: Snapshot, saved: SavedResults) -> CueLayouts:
    layouts = CueLayouts(snapshot, saved)
    if not snapshot.airfield or snapshot.cues[0].kind.plays:
        return layouts
    pads = layouts.cues[0].slots_at_rest.positions
    return CueLayouts(levelled(snapshot, pads), saved) if len(pads) else layouts


def _with_seating(plan: Plan) -> Plan:
    """Cues are matched as their own behaviors have turned them."""
    return replace(plan, turned=turned_places)


def anchor_of(snapshot: Snapshot, saved: SavedResults) -> Signal[Array]:
    """The world matrix of a formation's anchor, for another to follow."""
    plan = build_plan(snapshot, saved, only_course=True)
    return Anchor(plan.course, lambda frames: plan.keys.described(frames, Affects.PLACES))
