"""How an approval seats the cues that keep their dots, and guides those that were edited."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Array
from ...base.cache import memoized
from ...base.digest import digest, rounded
from ...model.approval import ApprovedCue
from ...model.snapshot import CueSpec, RoleSpec
from ...model.who import role_indices
from ..cues.single_file import files_of
from .roles import Membership
from .seater import Onward, Pairs, Seating, swapped

if TYPE_CHECKING:
    from ..cues.planned_cue import PlannedCue


def asked_key(spec: CueSpec, roles: Sequence[RoleSpec], is_first: bool) -> str:
    """A digest of what a cue's settings say about who stands where, apart from its shape."""
    own = spec.settings
    count = None if own.auto_count and (not is_first or spec.counts_itself) else own.count
    later = own.reuse, own.assignment, float(rounded(own.keep_within)), own.way == "follow"
    # Roles go by their uids, so that a new name is no edit.
    named = [] if is_first else role_indices(roles, own.roles)
    who = sorted(roles[at].uid for at in named), own.selection, bool(own.inside)
    seed = own.cue_seed * (own.assignment == "random")
    parts = [
        (
            sorted(roles[at].uid for at in role_indices(roles, e.roles)),
            e.selection,
            e.way == "follow",
        )
        for e in (part.settings for part in spec.parts)
    ]
    return digest(count, own.spare, own.own_places, is_first or (later, who, seed), *parts)


def shape_key(cue: "PlannedCue") -> str:
    """The same for its layout at any place and size, and in any color."""
    if cue.repeats or not cue.count:
        return ""
    return digest(cue.shape_key, rounded(cue.settings.rotation(cue.rest_frame)))


@memoized()
def for_count(approved: ApprovedCue, count: int) -> ApprovedCue:
    """With a row for each of so many units, where a cue has since brought more."""
    units = np.arange(count)
    return approved.with_units(np.where(units < len(approved.slot), units, -1))


@memoized()
def kept_seating(
    kept: ApprovedCue,
    members: Membership,
    chosen: Array | None,
    counts: tuple[int, int],
    pins: Pairs,
    swaps: Pairs,
) -> Seating:
    """The approved seating. `counts` are those of the layout's own slots, and of all places."""
    moves, (slots, places) = members.among(chosen), counts
    slot, present = kept.slot.astype(np.intp), kept.present & moves & (kept.slot < places)
    slot[slot >= max(places, 1)] = 0
    waiting = np.setdiff1d(np.arange(slots, places), slot[present])
    spares = np.flatnonzero(moves & ~present)[: len(waiting)]
    slot[spares], present[spares] = waiting[: len(spares)], True
    for unit, wanted in pins:
        if unit < len(moves) and moves[unit] and wanted < slots:
            holders = present & (slot == wanted)
            holes = np.setdiff1d(np.arange(slots), slot[present])
            if len(holes) and not (present[unit] and slot[unit] < slots):
                # Whoever a spare pushes out takes a hole, rather than become a spare.
                slot[unit], present[unit] = holes[0], True
            slot[holders], present[holders] = slot[unit], present[unit]
            slot[unit], present[unit] = wanted, True
    gone = False if members.gone is None else members.gone
    return swapped(Seating(slot, present, moves, slots, gone=gone), swaps)


def _in_file(cue: "PlannedCue", later: ApprovedCue) -> Onward | None:
    """The slots of a cue from which its units can follow the leader to their approved dots."""
    units = np.flatnonzero(later.shown & cue.moves)
    if not 1 < len(units) == cue.count:
        return None
    units, slots = units[np.argsort(later.slot[units])], cue.slots_at_rest.positions
    files = files_of(slots, later.dots[units].astype(float))
    dots, shares = np.zeros((len(cue.moves), 3)), np.zeros(len(cue.moves))
    dots[units[files.new[::-1]]], shares[units] = slots[files.old], 1
    return Onward(dots, shares)


def onward(cue: "PlannedCue") -> Onward | None:
    """The approved dots that the units of an edited cue go on to.

    They are as they were approved, so that an edit of a later cue does not match this one again.
    """
    approval, own = cue.snapshot.approval, cue.settings
    is_free = own.assignment == "optimal" and own.way == "straight" and not own.keep_within
    if not approval or not is_free or cue.detached_by:
        return None
    count, was = len(cue.moves), approval.cues.get(cue.spec.uid)
    dots, shares, is_open = np.zeros((count, 3)), np.zeros(count), cue.moves.copy()
    for later in approval.cues.values():
        if later.start > cue.start and later is not was and later.is_own:
            later = for_count(later, count)
            if later.follows and not shares.any() and (filed := _in_file(cue, later)):
                return filed
            # A speed gives a duration only once it is matched.
            after = later.end - later.start
            before = after if cue.spec.is_paced or own.speed else own.duration
            units = is_open & later.shown
            dots[units], shares[units] = later.dots[units], before**2 / (before**2 + after**2)
            if not (is_open := is_open & ~later.chosen).any():
                break
    return Onward(dots, shares) if shares.any() else None
