"""Decide who falls, and who is inside a cue's volume: in time order, from planned places alone."""

from dataclasses import replace

import numpy as np

from ..base import seeded
from ..base.errors import MusterError
from ..base.limits import MAX_FRAME
from ..base.streams import Stream
from ..frame.fallen import STUMBLE
from ..frame.picking import drawn, in_sight
from ..frame.targets import Targets
from ..model.who import Who
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from .pacing import paced

# Each moment of a hit costs a look at the whole formation, so units share them past this many.
_MOST_MOMENTS = 200


def _with_more(falls: Falls, plan: Plan, event: int) -> Falls:
    own = plan.snapshot.casualties[event].settings
    if (who := Who.of(own)).is_everyone:
        raise MusterError(
            "say who falls, with a count, a share, roles, a selection or an object to be inside"
        )
    who.verify(plan.snapshot, plan.timeline.members.role_of)
    exposed = in_sight(who, Targets(plan), own.start) & (falls.event < 0)
    # With one seed, every lot would take the next of the same units.
    seed = own.seed + 7919 * int((falls.event >= 0).sum())
    units = drawn(who, exposed, seed, Stream.CASUALTY)
    stumble = min(STUMBLE * plan.snapshot.own_clock.fps, own.duration)
    shares = np.floor(seeded.hashed(seed, units, Stream.MOMENT) * _MOST_MOMENTS) / _MOST_MOMENTS
    hit, down, events, closes = (
        each.copy() for each in (falls.hit, falls.down, falls.event, falls.closes)
    )
    hit[units] = own.start + shares * (own.duration - stumble)
    down[units], events[units], closes[units] = hit[units] + stumble, event, own.close_ranks
    return Falls(hit, down, events, closes)


def _after_lot(plan: Plan, event: int) -> Plan:
    try:
        return replace(plan, falls=_with_more(plan.falls or Falls.none(plan.count), plan, event))
    except MusterError as error:
        label = plan.snapshot.casualties[event].label
        raise (error if error.subject else error.about(label)) from None


def _after_pick(plan: Plan, index: int) -> Plan:
    cue = plan.timeline.listed[index]
    picked = in_sight(Who.of(cue.settings), Targets(plan), cue.start)
    return replace(plan, picks={**plan.picks, index: picked})


def with_casualties(plan: Plan) -> Plan:
    """The plan in which casualties fall, and cues have picked the units inside their volumes."""
    lots = [(lot.settings.start, 0, at) for at, lot in enumerate(plan.snapshot.casualties)]
    lots = [each for each in lots if each[0] < MAX_FRAME]
    picks = [(c.start, 1, c.index) for c in plan.timeline.started()[1:] if c.settings.inside]
    for _, is_pick, at in sorted(lots + picks) if plan.count else ():
        decided = (_after_pick if is_pick else _after_lot)(plan, at)
        earlier = {**plan.earlier_matches, **dict(plan.timeline.matches())}
        plan = paced(replace(decided, earlier_matches=earlier))
    return plan
