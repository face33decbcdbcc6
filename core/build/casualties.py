"""Decide who falls, and who is inside a cue's volume: in time order, from planned places alone."""

import math
from dataclasses import replace

import numpy as np

from ..base import seeded
from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.limits import MAX_FRAME
from ..base.streams import Stream
from ..frame.fallen import STUMBLE
from ..frame.picking import drawn, in_sight
from ..frame.targets import Targets
from ..model.frozen import lasting_events
from ..model.selections import SlotSelection
from ..model.who import Who
from ..plan.casualties.falls import Falls
from ..plan.cues.planned_cue import PlannedCue
from ..plan.plan import Plan
from .pacing import paced

# Each moment of a hit costs a look at the whole formation, so units share them past this many.
_MOST_MOMENTS = 200
# In its accelerations: how hard a unit brakes when it is hit.
_BRAKING = 1.35


def _braking_frames(plan: Plan, hits: Array) -> Array:
    """The frames in which bodies that are hit on some frames can halt from their group's speed."""
    moments, which = np.unique(hits, return_inverse=True)
    anchor, fps = plan.course.anchor, plan.snapshot.fps
    speeds = [fps * math.dist(anchor(at - 1).position, anchor(at).position) for at in moments]
    return np.asarray(np.take(speeds, which) / (_BRAKING * plan.surroundings.acceleration) * fps)


def _with_more(falls: Falls, plan: Plan, event: int) -> Falls:
    own = plan.snapshot.casualties[event].settings
    if (who := Who.of(own)).is_everyone:
        raise MusterError(
            "say who falls, with a count, a share, roles, a selection or an object to be inside"
        )
    who.verify(plan.snapshot, plan.timeline.members.role_of)
    exposed = in_sight(who, Targets(plan), own.start) & np.isinf(falls.hit)
    # With one seed, every lot would take the next of the same units.
    seed = own.seed + 7919 * int(np.isfinite(falls.hit).sum())
    units = drawn(who, exposed, ids := plan.timeline.ids, seed, Stream.CASUALTY)
    stumble = min(STUMBLE * plan.snapshot.own_clock.fps, own.duration)
    shares = (
        np.floor(seeded.hashed(seed, ids[units], Stream.MOMENT) * _MOST_MOMENTS) / _MOST_MOMENTS
    )
    hit, down, events, closes = (
        each.copy() for each in (falls.hit, falls.down, falls.event, falls.closes)
    )
    first, last = own.start, own.start + own.duration - stumble
    if falls.topples is not None and plan.frozen:
        # Those of it who fell in the frozen frames count, and the rest fall after them.
        first, down_already = max(first, plan.frozen.until + 1), int((events == event).sum())
        left = who.drawn_from(int(exposed.sum()) + down_already) - down_already
        units, shares = (each[: max(left, 0) * (last >= first)] for each in (units, shares))
    hit[units] = first + shares * (own.duration - stumble - (first - own.start))
    down[units] = hit[units] + np.maximum(stumble, _braking_frames(plan, hit[units]))
    events[units], closes[units] = event, own.close_ranks
    return Falls(hit, down, events, closes, falls.topples)


def _after_lot(plan: Plan, event: int) -> Plan:
    try:
        return replace(plan, falls=_with_more(plan.falls or Falls.none(plan.count), plan, event))
    except MusterError as error:
        label = plan.snapshot.casualties[event].label
        raise (error if error.subject else error.about(label)) from None


def _after_pick(plan: Plan, index: int) -> Plan:
    cue = plan.timeline.listed[index]
    who = Who.of(cue.settings)
    picked = in_sight(who, Targets(plan), cue.start) if who.inside else plan.timeline.named(who)
    return replace(plan, picks={**plan.picks, index: picked})


def _picks_later(cue: PlannedCue) -> bool:
    """Whether who it is for depends on the cues before it."""
    own = cue.snapshot.selections.get(cue.settings.selection)
    is_earlier = isinstance(own, SlotSelection) and cue.timeline.listed[own.cue].number < cue.number
    return not cue.kept and bool(cue.settings.inside or is_earlier)


def with_casualties(plan: Plan) -> Plan:
    """The plan in which casualties fall, and cues have picked the units inside their volumes.

    Up to the last frozen frame, those fall who did when it was frozen.
    """
    decided = _decided(plan)
    if plan.frozen is None:
        return decided
    stored, own = plan.frozen.falls, decided.falls or Falls.none(plan.count)
    if np.allclose(np.where(own.hit <= plan.frozen.until, own.hit, np.inf), stored["hit"], 0, 1e-3):
        return decided
    events = np.full(plan.count, -1)
    for at, event in enumerate(lasting_events(plan.snapshot.casualties)):
        events[stored["event"] == event] = at
    kept = Falls(stored["hit"], stored["down"], events, stored["closes"], stored["topples"])
    return _decided(paced(replace(plan, falls=kept)))


def _decided(plan: Plan) -> Plan:
    lots = [(lot.settings.start, 0, at) for at, lot in enumerate(plan.snapshot.casualties)]
    lots = [each for each in lots if each[0] < MAX_FRAME]
    picks = [(c.start, 1, c.index) for c in plan.timeline.started()[1:] if _picks_later(c)]
    for _, is_pick, at in sorted(lots + picks) if plan.count else ():
        decided = (_after_pick if is_pick else _after_lot)(plan, at)
        earlier = {**plan.earlier_matches, **dict(plan.timeline.matches())}
        plan = paced(replace(decided, earlier_matches=earlier))
    return plan
