"""Carry an approval over to another roster. No dot moves, unless its shape is spread again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from ..base.work import finish
from ..geometry.partition import even_subset
from ..model.approval import Approval, ApprovedCue
from .cues.joined_slots import slots_for
from .cues.planned_cue import PlannedCue
from .plan import Plan
from .seating.approved import asked_key, for_count, shape_key
from .seating.seater import Pairs, Seating, swapped


def _swapped(approved: ApprovedCue, swaps: Pairs) -> ApprovedCue:
    rows = (approved.slot.copy(), approved.present.copy(), approved.chosen & ~approved.gone)
    seating = swapped(Seating(*rows, approved.count), swaps)
    return replace(approved, slot=seating.slot, present=seating.present)


def renumbered(
    approval: Approval, units: Array, swaps: Mapping[int, Pairs], names: Sequence[str]
) -> Approval:
    """For the (n,) `units`, each an earlier one or -1. `names` are those of the earlier units.

    Cues have these `swaps` by their uids. One who had swapped with a leaver keeps her dot.
    """
    count, number, cues = len(names), {old: new for new, old in enumerate(units.tolist())}, {}
    for uid, was in approval.cues.items():
        was, own = for_count(was, max(count, approval.count)), swaps.get(uid, ())
        left = [names[at] for at in np.flatnonzero(was.shown[:count]).tolist() if at not in number]
        staying = tuple((number[a], number[b]) for a, b in own if a in number and b in number)
        now = _swapped(_swapped(was, own).with_units(units), staying[::-1])
        cues[uid] = replace(now, left=np.array([*was.left, *left], str))
    return replace(approval, cues=cues)


def _respaced(plan: Plan, cue: PlannedCue, approved: ApprovedCue, joiners: Array) -> ApprovedCue:
    """Its layout for those who stand in it and some more, who come last."""
    has_slot = approved.present & (approved.slot < approved.count)
    units = np.flatnonzero(has_slot)
    units = np.r_[units[np.argsort(approved.slot[units])], joiners]
    counts, clock = (len(units), cue.wanted), plan.snapshot.clock
    named = [None if each is None else int(each.sum()) for each in cue.named]
    slots = slots_for(cue.spec, counts, named, cue.rest_frame, clock, plan.saved, cue.is_reversed)
    order = np.arange(len(units))
    if (cue.spec.kind.samples or cue.spec.parts or cue.settings.mirror) and (
        staying := len(units) - len(joiners)
    ):
        # Such slots have no order, so each takes the nearest that it can.
        places = slots.at(cue.rest_frame).positions
        taken = even_subset(places, staying)[0]
        old = cue.slots_at_rest.positions[approved.slot[units[:staying]]]
        match = finish(plan.matcher.optimal(old, places[taken], {}))
        order = np.r_[taken[match], np.setdiff1d(order, taken)]
    waits = approved.slot >= approved.count
    slot = np.where(waits, approved.slot + len(units) - approved.count, 0).astype(np.int32)
    slot[~waits] = approved.slot[~waits].clip(max=max(len(units) - 1, 0))
    present, chosen = approved.present.copy(), approved.chosen.copy()
    slot[units], present[units], chosen[units] = order, True, True
    shape = shape_key(replace(cue, slots=slots, count=len(units)))
    return replace(
        approved, count=len(units), slot=slot, present=present, chosen=chosen, shape=shape
    )


def amended(
    plan: Plan, approval: Approval, units: Array, counts: Mapping[int, int], respace: bool
) -> Approval:
    """A `renumbered` approval of a plan, whose cues now have other `counts` by their list index."""
    cues, joiners = dict(approval.cues), np.flatnonzero(units < 0)
    for cue in (each for each in plan.timeline.started() if each.kept):
        spec, approved = cue.spec, cues[cue.spec.uid]
        if cue.index in counts:
            spec = replace(spec, settings=spec.settings.replace(count=counts[cue.index]))
            approved = replace(approved, asked=asked_key(spec, plan.snapshot.roles, not cue.number))
        if respace and is_spread_again(cue, units):
            approved = _respaced(plan, cue, approved, joiners)
        cues[spec.uid] = approved
    return replace(approval, cues=cues)


def is_spread_again(cue: PlannedCue, units: Array) -> bool:
    """Whether a seated cue's layout takes those who join, or closes up after one who left."""
    if cue.reuses or (cue.spec.counts_itself and cue.settings.auto_count):
        return False
    is_full = not cue.is_for_some and len(cue.seating.holders) == cue.moves.sum()
    return bool((is_full and (units < 0).any()) or not np.isin(cue.seating.holders, units).all())
