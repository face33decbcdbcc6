"""Decide who falls, and who is inside a cue's volume: in time order, from planned places alone."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..base import seeded
from ..base.arrays import Array
from ..base.errors import MusterError
from ..base.limits import MAX_FRAME
from ..base.streams import Stream
from ..frame.fallen import GRAVITY, STUMBLE, floor_under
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


def _braking_frames(plan: Plan, hits: Array, least_speed: float) -> Array:
    """The frames in which bodies that are hit on some frames can halt from their group's speed."""
    moments, which = np.unique(hits, return_inverse=True)
    anchor, fps = plan.course.anchor, plan.snapshot.fps
    speeds = [fps * math.dist(anchor(at - 1).position, anchor(at).position) for at in moments]
    speeds = [max(speed, least_speed) for speed in speeds]
    return np.asarray(np.take(speeds, which) / (_BRAKING * plan.surroundings.acceleration) * fps)


def _dropping_frames(plan: Plan, units: Array, hits: Array) -> Array:
    """The frames by which flyers that are hit on some frames are sure to be on the ground."""
    targets, heights = Targets(plan), np.zeros(len(units))
    for moment in np.unique(hits).tolist():
        places = targets.at(moment).poses.positions[units[hits == moment]]
        heights[hits == moment] = places[:, 2] - floor_under(plan, places, moment)
    # They may be climbing, drift over lower ground, or be far over their slots in a flock.
    has_boids = plan.snapshot.has_boids
    heights = heights * 1.2 + 40 * has_boids + 2 * (heights > 0)
    return np.asarray(np.sqrt(2 * heights.clip(0) / GRAVITY) * plan.snapshot.own_clock.fps)


def _who(plan: Plan, event: int) -> Who:
    lot = plan.snapshot.casualties[event]
    try:
        if (who := Who.of(lot.settings)).is_everyone:
            raise MusterError(
                "say who falls, with a count, a share, roles, a selection or an object to be inside"
            )
        who.verify(plan.snapshot, plan.timeline.members.role_of)
    except MusterError as error:
        raise (error if error.subject else error.about(lot.label)) from None
    return who


def with_engaged(
    falls: Falls,
    targets: Targets,
    event: int,
    places: Array,
    engaged: Array,
    frames: tuple[float, float],
) -> Falls | None:
    """With those of the (n,) `engaged` who are due between two frames, or None if there are none.

    Those who were due while nobody fought are spread over the time that is left.
    """
    plan, own = targets.plan, targets.plan.snapshot.casualties[event].settings
    who, are_hit = _who(plan, event), falls.event == event
    stumble = min(STUMBLE * plan.snapshot.own_clock.fps, own.duration)
    wanted = who.drawn_from(int((plan.timeline.named(who) & (falls.hit >= own.start)).sum()))
    (first, last), ends = frames, own.start + own.duration - stumble
    share = min((last - first) / max(ends - first, 1e-9), 1)
    luck = seeded.hashed(
        own.seed, round((first - own.start) / (last - first + 1e-9)), Stream.MOMENT
    )
    if (due := int((wanted - are_hit.sum()) * share + luck[0])) <= 0 or first > max(
        ends, own.start
    ):
        return None
    fits = in_sight(who, targets, first, places) if who.inside else plan.timeline.named(who)
    fits = fits & engaged & np.isinf(falls.hit)
    seed = own.seed + 7919 * int(np.isfinite(falls.hit).sum())
    if not len(units := drawn(Who(count=due), fits, plan.timeline.ids, seed, Stream.CASUALTY)):
        return None
    is_hit = np.isin(np.arange(plan.count), units)
    rows = ((first, falls.hit), (first + stumble, falls.down), (event, falls.event))
    rows_and_ranks = (*rows, (own.close_ranks, falls.closes))
    return Falls(*(np.where(is_hit, new, old) for new, old in rows_and_ranks))


def with_lot(plan: Plan, event: int, places: Array | None = None, speed: float = 0) -> Falls:
    """Its falls after some more casualties. Out of ranks, units have `places` and a `speed`."""
    own, who = plan.snapshot.casualties[event].settings, _who(plan, event)
    falls = plan.falls or Falls.none(plan.count)
    if own.during == "engaged":
        return falls
    exposed = in_sight(who, Targets(plan), own.start, places) & np.isinf(falls.hit)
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
    down[units] = hit[units] + np.maximum(stumble, _braking_frames(plan, hit[units], speed))
    if plan.flies and len(units):
        down[units] = np.maximum(
            down[units], hit[units] + _dropping_frames(plan, units, hit[units])
        )
    events[units], closes[units] = event, own.close_ranks
    return Falls(hit, down, events, closes, falls.topples)


def _after_lot(plan: Plan, event: int) -> Plan:
    return replace(plan, falls=with_lot(plan, event))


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


def with_casualties(plan: Plan, decide: Callable[[Plan], Plan] | None = None) -> Plan:
    """The plan in which casualties fall, and cues have picked the units inside their volumes.

    Up to the last frozen frame, those fall who did when it was frozen.
    """
    fresh = (decide or decided)(plan)
    if plan.frozen is None:
        return fresh
    stored, own = plan.frozen.falls, fresh.falls or Falls.none(plan.count)
    if np.allclose(np.where(own.hit <= plan.frozen.until, own.hit, np.inf), stored["hit"], 0, 1e-3):
        return fresh
    events = np.full(plan.count, -1)
    for at, event in enumerate(lasting_events(plan.snapshot.casualties)):
        events[stored["event"] == event] = at
    kept = Falls(stored["hit"], stored["down"], events, stored["closes"], stored["topples"])
    if fresh.fray:
        # Its foes go by the fray as it is now, so those who fall in it later still do.
        is_later = (own.hit > plan.frozen.until) & np.isinf(kept.hit)
        rows = ("hit", "down", "event", "closes")
        kept = replace(
            kept, **{n: np.where(is_later, getattr(own, n), getattr(kept, n)) for n in rows}
        )
        return paced(replace(fresh, falls=kept))
    return decided(paced(replace(plan, falls=kept)))


def decided(plan: Plan, before: float = MAX_FRAME) -> Plan:
    """With all its picks, and the casualties that begin before a frame."""
    lots = [(lot.settings.start, 0, at) for at, lot in enumerate(plan.snapshot.casualties)]
    lots = [each for each in lots if each[0] < before]
    picks = [(c.start, 1, c.index) for c in plan.timeline.started()[1:] if _picks_later(c)]
    for _, is_pick, at in sorted(lots + picks) if plan.count else ():
        more = (_after_pick if is_pick else _after_lot)(plan, at)
        earlier = {**plan.earlier_matches, **dict(plan.timeline.matches())}
        plan = paced(replace(more, earlier_matches=earlier))
    return plan
