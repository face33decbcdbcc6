"""Faults in the timing and the slots of cues."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..base.limits import MAX_FRAME
from ..base.work import Work
from ..geometry.neighbors import closest_pair
from ..model.limits import Limits
from ..model.playback import Playback
from ..model.snapshot import OrderSpec, Snapshot
from ..motion.player import Player
from ..plan.courses.route_context import sets_off
from ..plan.cues.overlaps import overlaps
from ..plan.cues.planned_cue import PlannedCue
from ..plan.plan import Plan
from .report import ERROR, WARNING, Finding

_NONE_INSIDE = "No unit is inside its volume then, or that is a mesh that is not closed"
_NEVER_COMES = "the moment that it follows never comes"


def cue_findings(player: Player, playback: Playback) -> Iterator[Finding]:
    """Warnings about each cue, in time order."""
    plan, cues = player.plan, player.plan.timeline.cues
    for cue in cues:
        if cue.start == np.inf:
            trigger = cue.settings.trigger
            why = _NEVER_COMES if trigger == "moment" else f"its {trigger} trigger does not fire"
            message = f"{cue.label} never starts: {why}"
            if cue.settings.trigger == "marker":
                message += f". There is no marker named {cue.settings.marker!r}"
            yield Finding("cue_never_starts", WARNING, message)
        elif cue.number:
            yield from _outside_range(cue, playback)
            yield from _overlap(cue, cues[1 : cue.number])
        if cue.is_for_some and cue.settings.inside and not cue.moves.any():
            message = f"{cue.label} picks nobody. {_NONE_INSIDE}"
            yield Finding("picks_nobody", WARNING, message, cue.departure)
        yield from _coincident_slots(cue)
        for first, second in overlaps(cue):
            names = cue.spec.part_names
            message = f"In {cue.label}, {names[first]} and {names[second]} overlap"
            yield Finding("parts_overlap", WARNING, message, cue.rest_frame)
        if (waits := cue.morph.waits) is not None and (missed := int(np.isinf(waits).sum())):
            message = f"The falloff of {cue.label} never reaches {missed} of its {len(waits)} slots"
            yield Finding("slots_not_reached", WARNING, message, cue.start, value=missed)
    for each in plan.snapshot.all_behaviors:
        by = {"strobe": "on", "project": "motion"}.get(each.kind.name)
        if (
            by
            and each.params[by] == "markers"
            and not plan.snapshot.flashes_of(each.params["prefix"])
        ):
            yield Finding("no_flashes", WARNING, f"{each.label} finds no marker to go by")
    yield from _order_findings(plan, playback)
    for label in _never_starting(plan.snapshot):
        yield Finding("never_starts", WARNING, f"{label} never starts: {_NEVER_COMES}")
    for event, lot in enumerate(plan.snapshot.casualties):
        own, hint = lot.settings, f". {_NONE_INSIDE}" * bool(lot.settings.inside)
        hint = ". Too few have an opponent then" if own.during == "engaged" else hint
        found = int((plan.falls.event == event).sum()) if plan.falls else 0
        if own.start < MAX_FRAME and not found:
            yield Finding("no_casualties", WARNING, f"{lot.label} pick nobody{hint}", own.start)
        elif own.start < MAX_FRAME and found < own.count and not own.use_share:
            message = f"{lot.label} find only {found} of their {own.count} units"
            message += hint * (own.during == "engaged")
            yield Finding("few_casualties", WARNING, message, own.start, value=found)


def _never_starting(snapshot: Snapshot) -> Iterator[str]:
    starts = [(each.label, each.settings.start) for each in snapshot.all_behaviors]
    starts += [(each.label, each.settings.start) for each in snapshot.casualties]
    own_clips = len(snapshot.clips) - sum(lot.clip is not None for lot in snapshot.casualties)
    starts += [(f"Clip {at + 1}", clip.start) for at, clip in enumerate(snapshot.clips[:own_clips])]
    yield from (label for label, start in starts if start >= MAX_FRAME)
    routes = (snapshot.route, *(cue.route for cue in snapshot.cues))
    yield from (route.label for route in routes if route and not sets_off(route))


def too_large(plan: Plan) -> Iterator[tuple[PlannedCue, int]]:
    """Each cue that has more slots than there are pads or units that it is for, and that number."""
    pads, *cues = plan.timeline.cues
    for cue in (each for each in cues if not each.reuses):
        drones = min(pads.wanted, int(plan.timeline.members.among(cue.chosen).sum()))
        if cue.wanted > drones:
            yield cue, drones


def fleet_findings(player: Player, limits: Limits) -> Iterator[Finding]:
    for cue, drones in too_large(player.plan) if limits.aircraft else ():
        message = (
            f"{cue.label} has {cue.wanted:,} slots for {drones:,} drones. "
            "Lower its count, or raise that of the pads"
        )
        yield Finding("fleet", ERROR, message, cue.departure, value=cue.wanted)


def _why_endless(order: OrderSpec) -> str:
    own = order.params
    if order.kind.name != "wait":
        return "it does not catch up. Give it a duration, or the next order a start"
    if own["until"] == "marker":
        return f"there is no marker {own['marker']!r}"
    if not 0 <= own["order"] < len(own["formation"].snapshot.orders):
        return "the other formation has no such order"
    return "the order that it waits for never comes that far"


def _order_findings(plan: Plan, playback: Playback) -> Iterator[Finding]:
    orders = plan.snapshot.orders
    for index, order in enumerate(orders):
        start, end = plan.course.order_frames(index)
        if start == np.inf:
            is_waiting = order.settings.use_start and order.settings.start == np.inf
            why = _NEVER_COMES if is_waiting else "a later one takes over before its turn"
            message = f"{order.label} never begins: {why}"
            yield Finding("order_never_starts", WARNING, message)
        elif end == np.inf and (orders[index + 1 :] or order.kind.name == "wait"):
            yield Finding(
                "order_never_ends",
                WARNING,
                f"{order.label} never ends: {_why_endless(order)}",
                start,
            )
            return
        elif playback.last < end < np.inf:
            last = max(
                e for at in range(len(orders)) if (e := plan.course.order_frames(at)[1]) < np.inf
            )
            message = f"{order.label} ends after the scene's last frame, {playback.last:g}"
            yield Finding(
                "order_outside_range", WARNING, message, start, value=last, fix="extend_range"
            )
            return


def _outside_range(cue: PlannedCue, playback: Playback) -> Iterator[Finding]:
    # Pieces that are to assemble have scattered before the start.
    is_ahead = cue.number == 1 and cue.cues[0].spec.kind.cuts and cue.end <= playback.first
    if not (playback.first < cue.end <= playback.last or is_ahead):
        is_late = cue.end > playback.last
        where = "ends after" if is_late else "is over before"
        message = f"{cue.label} {where} the scene's frames, {playback.first:g} to {playback.last:g}"
        fix = "extend_range" if is_late else ""
        yield Finding("cue_outside_range", WARNING, message, cue.start, value=cue.end, fix=fix)


def _overlap(cue: PlannedCue, before: Sequence[PlannedCue]) -> Iterator[Finding]:
    for earlier in before:
        if cue.start < earlier.end - 1e-3 and (cue.moves & earlier.moves).any():
            message = f"{cue.label} starts before {earlier.label} has arrived, so units may collide"
            yield Finding("cue_overlap", WARNING, message, cue.start, value=earlier.end - cue.start)
            return


def _coincident_slots(cue: PlannedCue) -> Iterator[Finding]:
    distance, *pair = closest_pair(cue.slots_at_rest.positions)
    if distance < 1e-5 and not cue.reuses:
        message = f"{cue.label} has slots on one spot, such as {min(pair)} and {max(pair)}"
        yield Finding("coincident_slots", WARNING, message, cue.rest_frame, value=distance)


def frozen_findings(player: Player) -> Work[list[Finding]]:
    assert player.frozen is not None
    if (frame := (yield from player.frozen.first_difference())) is None:
        return []
    message = (
        f"It is frozen up to frame {player.frozen.until}. From about frame {frame:g} on, its "
        "settings would now give something else. Unfreeze it to see that"
    )
    return [Finding("frozen_differs", WARNING, message, frame)]
