"""Make an approval of a plan, and list how a plan differs from its approval."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, lengths
from ..base.digest import digest, rounded
from ..base.work import Work
from ..model.approval import Approval, ApprovedCue
from ..model.vias import vias_in
from .cues.pacing import nudges
from .cues.planned_cue import PlannedCue
from .cues.symmetry import mirrored_vias
from .plan import Plan
from .seating.approved import asked_key, for_count, shape_key
from .seating.seater import Seating, swapped

# In the scene's lengths, and in frames: what is only rounding.
_SAME_DOT, _SAME_FRAME = 2e-4, 2e-3


class Difference(NamedTuple):
    """How one cue differs from the approval."""

    # Its place in the list, or None if it has been removed or never starts.
    position: int | None
    label: str
    # Those who stand elsewhere, or who are seen where they were not or the other way round, and
    # how far each has moved.
    units: Array
    distances: Array
    # The first and the last frame of its morph. None where it was, or is, not there.
    was: tuple[float, float] | None
    now: tuple[float, float] | None
    left: list[str]
    is_retimed: bool = False


def _dots(cue: PlannedCue) -> tuple[Array, Array]:
    """The (n, 3) places of the units that a seated cue moves, and (n,) which are seen there."""
    shown = cue.seating.moves & cue.seating.present
    for each in cue.touched:
        shown = shown & ~each.touch_ups.hidden
    return cue.goals() + nudges(cue), shown


def _placed_key(cue: PlannedCue) -> str:
    own = cue.spec
    places = rounded(cue.slots_at_rest.positions)
    return digest(places, own.pins, own.swaps, np.asarray(own.settings.touch_ups))


def _checksum(*values: object) -> int:
    return int(digest(*values)[:12], 16)


def _way_sums(cue: PlannedCue) -> Array:
    snapshot, own = cue.snapshot, cue.settings
    shapes = [
        (
            snapshot.facing_of(each),
            rounded(np.array(snapshot.facing_angle_of(each))),
            each.settings.way,
        )
        for each in cue.spec.shapes
    ]
    common = own.easing, bool(own.stagger), rounded(np.array(own.bow(cue.rest_frame)))
    sums = np.array([_checksum(common, each) for each in shapes])[cue.part_of_units()]
    vias = vias_in(own.vias)
    for via in vias if cue.partners is None else mirrored_vias(vias, cue.partners):
        units = [unit for unit in via.units if unit < len(sums)]
        sums[units] += _checksum(rounded(np.array([*via.point, via.at or 0])))
    if cue.morph.counts_waited is not None:
        sums += np.rint(cue.morph.counts_waited * 1000).astype(np.int64)
    return np.asarray(sums)


def with_other_ways(plan: Plan) -> dict[int, Array]:
    """By list index, the units of each approved cue that now go to their dots another way."""
    approval, found = plan.snapshot.approval, {}
    for cue in plan.timeline.started() if approval else ():
        if approval and (was := approval.cues.get(cue.spec.uid)):
            was, shown = for_count(was, len(cue.moves)), _dots(cue)[1]
            found[cue.index] = np.flatnonzero((was.ways != _way_sums(cue)) & shown & was.shown)
    return found


def before_swaps(cue: PlannedCue) -> Seating:
    own = cue.seating
    return swapped(
        Seating(own.slot.copy(), own.present.copy(), own.moves, own.slot_count),
        cue.spec.swaps[::-1],
    )


def _approved(cue: PlannedCue) -> ApprovedCue:
    (dots, shown), seating, count = _dots(cue), before_swaps(cue), len(cue.moves)
    chosen = np.ones(count, bool) if cue.chosen is None else cue.chosen
    return ApprovedCue(
        label=cue.label,
        start=cue.start,
        end=cue.end,
        asked=asked_key(cue.spec, cue.snapshot.roles, not cue.number),
        shape=shape_key(cue),
        placed=_placed_key(cue),
        count=cue.count,
        waiting=max(len(cue.places(cue.rest_frame)) - cue.count, 0) * (cue.spare != "hide"),
        is_full=cue.passed_on >= count,
        is_own=not (cue.repeats or cue.detached_by),
        follows=cue.settings.way == "follow",
        slot=seating.slot.astype(np.int32),
        present=seating.present,
        chosen=chosen,
        gone=chosen & ~cue.moves,
        dots=dots.astype(np.float32),
        shown=shown,
        ways=_way_sums(cue),
        left=np.array([], str),
    )


def approval_of(plan: Plan) -> Work[Approval]:
    """The cues that ever begin, as they now are."""
    cues, earlier = plan.timeline.started(), plan.snapshot.approval
    yield from plan.timeline.seat(cues[-1])
    plain = earlier.plain if earlier else plan.keys.seated
    return Approval({cue.spec.uid: _approved(cue) for cue in cues}, plain)


def with_places_of(plan: Plan, indices: Sequence[int]) -> Approval:
    """The approval, in which some listed cues' pins and touch-ups count as approved as they are."""
    approval = plan.snapshot.approval
    assert approval is not None
    cues = dict(approval.cues)
    for cue in (plan.timeline.listed[index] for index in indices):
        cues[cue.spec.uid] = replace(cues[cue.spec.uid], placed=_placed_key(cue))
    return replace(approval, cues=cues)


def _has_moved(cue: PlannedCue, was: ApprovedCue) -> bool:
    ends = ((cue.start, was.start), (cue.end, was.end))
    return not all(math.isclose(*each, rel_tol=1e-6, abs_tol=_SAME_FRAME) for each in ends)


def is_as_approved(cue: PlannedCue) -> bool:
    """Whether it has its approved dots and frames, as far as that is known without seating it."""
    kept = cue.kept
    if not kept or _has_moved(cue, kept) or _placed_key(cue) != kept.placed:
        return False
    return bool(cue.origin.kept)


def differences(plan: Plan) -> Work[list[Difference]]:
    """In the order of time, and last the cues that are gone."""
    approval, cues, found = plan.snapshot.approval, plan.timeline.started(), []
    assert approval is not None
    yield from plan.timeline.seat(cues[-1])
    for cue in cues:
        (dots, shown), frames = _dots(cue), (cue.start, cue.end)
        if (was := approval.cues.get(cue.spec.uid)) is None:
            units = np.flatnonzero(shown)
            found.append(
                Difference(cue.index, cue.label, units, np.zeros(len(units)), None, frames, [])
            )
            continue
        was = for_count(was, len(shown))
        distances = lengths(dots - was.dots) * (shown & was.shown)
        moved = distances > _SAME_DOT + 2e-7 * lengths(dots)
        units, left = np.flatnonzero(moved | (shown != was.shown)), was.left.tolist()
        if (is_retimed := _has_moved(cue, was)) or len(units) or left:
            old = (was.start, was.end)
            found.append(
                Difference(
                    cue.index, cue.label, units, distances[units], old, frames, left, is_retimed
                )
            )
    kept = {cue.spec.uid for cue in cues}
    for was in (each for uid, each in approval.cues.items() if uid not in kept):
        units, old = np.flatnonzero(was.shown), (was.start, was.end)
        found.append(Difference(None, was.label, units, np.zeros(len(units)), old, None, []))
    return found
