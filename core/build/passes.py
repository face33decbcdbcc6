"""The passes that build a plan, in their order. Each gives a new plan, and changes none."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..assignment.matcher import DraftMatcher, Matcher
from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.signals import Signal
from ..frame.behavior_stack import turned_places
from ..model.saved import MATCHES, NOTHING_SAVED, SavedResults
from ..model.selections import SlotSelection
from ..model.snapshot import Foe, Snapshot
from ..model.when import Time
from ..plan.courses.course import Anchor
from ..plan.courses.laying import Courses
from ..plan.courses.surroundings import Surroundings
from ..plan.cues.cue_layouts import CueLayouts
from ..plan.flight.airfield import levelled
from ..plan.keeping_apart import are_bodies_all_along
from ..plan.plan import Plan
from ..schema.params import Affects
from .casualties import with_casualties
from .fray.running import with_fray
from .pacing import paced, with_pacing
from .times import timed


def build_plan(
    snapshot: Snapshot,
    saved: SavedResults = NOTHING_SAVED,
    draft: Sequence[Array] | None = None,
    only_course: bool = False,
) -> Plan:
    """With a `draft`, the matches of an earlier plan, nothing is solved.

    `only_course` leaves out the passes that the anchor does not depend on.
    """
    plan = _built(snapshot, saved, draft, only_course)
    # Roles are needed to seat a cue, and may be whoever stands in some of its slots.
    names, stored = (role.settings.selection for role in snapshot.roles), snapshot.selections
    others = {
        name: replace(own, units=units)
        for name in names
        if isinstance(own := stored.get(name), SlotSelection)
        if not np.array_equal(units := plan.timeline.units_in(own), own.units)
    }
    if others:
        plan = _built(replace(snapshot, selections={**stored, **others}), saved, draft, only_course)
    return plan


def _built(
    snapshot: Snapshot, saved: SavedResults, draft: Sequence[Array] | None, only_course: bool
) -> Plan:
    matches = saved.find(MATCHES)
    matcher = Matcher(matches) if draft is None else DraftMatcher(matches, draft)
    slots = _facing_ahead(_slots(CueLayouts(snapshot, saved, matcher)))
    # A time may follow what a later pass decides. Then they run again with what they have found.
    for done in itertools.count():
        courses = Courses(slots)
        plan = Plan(saved, matcher, courses, **timed(slots.snapshot, courses))
        plan = _with_seating(plan)
        plan = with_pacing(plan)
        assumed = slots.measured | plan.courses.layouts.measured
        fights = snapshot.may_break_ranks and draft is None and not only_course
        decide = _with_foes if fights else None
        plan = with_casualties(plan, decide) if assumed or not only_course else plan
        found = {edge: plan.measure(edge) for edge in assumed}
        if all(math.isclose(found[edge], assumed[edge], abs_tol=1e-3) for edge in found):
            break
        if done > len(found) + 1:
            raise MusterError("Some of its times depend on each other in a circle")
        slots = CueLayouts(slots.snapshot, saved, matcher, found)
    return plan


def _with_foes(plan: Plan) -> Plan:
    def before_casualties(foe: Foe) -> Plan:
        built = build_plan(foe.snapshot, foe.saved, only_course=True)
        return paced(replace(built, falls=None, picks={})) if built.falls or built.picks else built

    return with_fray(plan, list(map(before_casualties, plan.snapshot.foes)))


def _slots(layouts: CueLayouts) -> CueLayouts:
    """For aircraft on a ground, all heights count from the pads."""
    snapshot = layouts.snapshot
    if not snapshot.airfield or snapshot.cues[0].kind.plays:
        return layouts
    pads = layouts.cues[0].slots_at_rest.positions
    return layouts.with_snapshot(levelled(snapshot, pads)) if len(pads) else layouts


def _facing_ahead(layouts: CueLayouts) -> CueLayouts:
    """Long bodies go along their heading, unless the user has set their facing."""
    snapshot, own = layouts.snapshot, layouts.snapshot.settings
    if own.own_facing or own.facing != "formation" or not snapshot.bodies.are_driven.any():
        return layouts
    is_ordered = snapshot.orders and own.keep_apart != "off"
    are_bodies = own.turn_radius or is_ordered or are_bodies_all_along(snapshot)
    if (
        not are_bodies
        or snapshot.limits.drill
        or Surroundings(snapshot, lambda: layouts.all_slots).is_airborne
    ):
        return layouts
    return layouts.with_snapshot(replace(snapshot, settings=own.replace(facing="travel")))


def _with_seating(plan: Plan) -> Plan:
    """Cues are matched as their own behaviors have turned them."""
    return replace(plan, turned=turned_places)


def anchor_of(snapshot: Snapshot, saved: SavedResults) -> Signal[Array]:
    """The world matrix of a formation's anchor, for another to follow."""
    plan = build_plan(snapshot, saved, only_course=True)
    return Anchor(plan.course, lambda frames: plan.keys.described(frames, Affects.PLACES))


def frames_of(snapshot: Snapshot, saved: SavedResults) -> Callable[[Time], float]:
    """Gives the frame of each of a formation's times, for another to follow."""
    # Without its foes, a fray would not be the true one.
    return build_plan(snapshot, saved, only_course=snapshot.may_break_ranks).frame_of
