"""Formations that moved by the rules of format 1, as format 2's `old_motion` had them go on doing.

Ordinary settings and stored seatings keep what they can. The rest follows today's rules.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.assignment.matcher import Matcher
from ...core.base.errors import MusterError
from ...core.base.work import finish
from ...core.geometry.neighbors import closest_pair
from ...core.model.keys import is_default
from ...core.model.saved import MATCHES, Results, SavedResults
from ...core.model.slots import Slots
from ...core.model.snapshot import Snapshot
from ...core.plan.cues.cue_layouts import CueLayouts
from ...core.plan.cues.planned_cue import PlannedCue
from ...core.plan.cues.timeline import Timeline
from ...core.plan.keeping_apart import verdict
from ...core.plan.plan import Plan
from ...core.plan.seating.seater import SeatingRules, swapped
from ...core.schema import params as p
from ...core.schema.settings import FormationSettings
from ..read import snapshots, world
from ..read.reader import Reader

# Changes a setting of a stored group.
Put = Callable[[Any, str, Any], None]
# Blender keeps the values of settings that are no longer declared.
RETIRED = ("old_motion", "old_end")


class _Format2Settings(FormationSettings):
    """With the two settings that format 2's keys had besides."""

    old_motion: bool = p.toggle(False, "")
    old_end: float = p.frame(0, "")


class _UnthinnedTimeline(Timeline):
    """Format 1 did not share too few slots among the roles."""

    def rules_of(self, cue: PlannedCue) -> SeatingRules:
        return super().rules_of(cue)._replace(thins=False)


def obstacles(reader: Reader, formation: Any) -> list[Any]:
    """The objects that were in the way: each by its own faces, and nothing that they scatter."""
    listed, grounds = world.meshes_in(formation.obstacles, formation), world.grounds_of(formation)
    return [o for o in listed if o not in grounds and world.has_faces(reader, o, formation)]


def _without_fleet(snapshot: Snapshot) -> Snapshot:
    """As its spares were: not hovering, and with no pads."""
    first = snapshot.cues[0]
    is_listed = first.kind.counts_itself and first.settings.auto_count
    count = first.settings.count - first.settings.pads_behind * (not is_listed)
    first = replace(first, settings=first.settings.replace(pads_behind=0, count=count))
    limits = snapshot.limits.replace(aircraft=False)
    return replace(snapshot, cues=(first, *snapshot.cues[1:]), limits=limits)


def as_keyed(obj: Any, reader: Reader, snapshot: Snapshot) -> Snapshot:
    """A snapshot as format 2's keys described it."""
    formation = obj.muster
    retired = {name: formation[name] for name in RETIRED if name in formation}
    if not any(retired.values()):
        return snapshot
    retired["old_motion"] = bool(retired.get("old_motion"))
    snapshot = replace(snapshot, settings=_Format2Settings(**snapshot.settings.values, **retired))
    if not retired["old_motion"]:
        return snapshot
    snapshot = replace(snapshot, obstacles=tuple(map(reader.mesh, obstacles(reader, formation))))
    own = [cue.settings for cue in snapshot.cues]
    read_limits = any(each.spare == "hover" or each.phase != "show" for each in own)
    keeps_fleet = read_limits or verdict(snapshot, 0)[0] or not snapshot.limits.aircraft
    return snapshot if keeps_fleet else _without_fleet(snapshot)


def key_is_lost(obj: Any) -> bool:
    """Whether format 2's key had trigger frames that only the rules of format 1 would give."""
    formation = obj.muster
    waits = any(cue.trigger not in ("frame", "marker") for cue in formation.cue_list[1:])
    chases = formation.route_settings.kind in ("destination", "target", "leader", "orders")
    meets = formation.obstacles or world.grounds_of(formation)
    return bool(formation.get("old_motion") and waits and (chases or meets))


def _shrinkage(cue: PlannedCue) -> float:
    """The size that an uneven layout had, as a share of the one that it has now."""
    if not cue.spec.kind.uneven or cue.reuses or len(raw := cue.slots.as_laid_out) < 2:
        return 1.0
    now: Slots = cue.slots.unarranged(cue.rest_frame)
    return float(closest_pair(raw.positions)[0] / (closest_pair(now.positions)[0] or 1.0)) or 1.0


def _keep_sizes(obj: Any, reader: Reader, saved: SavedResults, put: Put) -> None:
    for cue in CueLayouts(snapshots.take(obj, reader).snapshot, saved).cues:
        item, own = obj.muster.cue_list[cue.index], cue.settings
        if (share := _shrinkage(cue)) == 1:
            continue
        if (
            own.scale.static
            and own.jitter.static
            and not reader.channels(obj).keyed.keys()
            & {item.path_from_id(name) for name in ("scale", "jitter")}
        ):
            put(item, "scale", item.scale * share)
            put(item, "jitter", item.jitter / share)
        else:
            layout = getattr(item, item.kind)
            put(layout, "spacing", layout.spacing * share)


def store_settings(obj: Any, scene: Any, saved: SavedResults, put: Put) -> None:
    """Set what keeps a formation as it was, and have it say that the rest may differ."""
    formation = obj.muster
    formation.has_new_rules = True
    if is_default(formation.PARAMS["least_move"], formation.least_move):
        put(formation, "least_move", 0.0)
    if world.grounds_of(formation):
        if is_default(formation.PARAMS["max_slope"], formation.max_slope):
            put(formation, "max_slope", np.pi / 2)
        if formation.movement == "auto":
            put(formation, "movement", "walk")
    for cue in formation.cue_list:
        if cue.kind == "table":
            put(cue.table, "keep_names", False)
    # While a cue lacks its source, the counts of the others are not known.
    with suppress(MusterError):
        _keep_sizes(obj, Reader(scene), saved, put)


def seatings(plan: Plan) -> Results:
    """Who stood where, for a formation that today's rules may seat another way."""
    snapshot, saved, now = plan.snapshot, plan.saved, plan.timeline
    turns = any(each.kind.turns for cue in snapshot.cues for each in cue.behaviors)
    if not (plan.count and (turns or snapshot.roles or snapshot.limits.aircraft)) or plan.falls:
        return {}
    starts, matcher = [cue.start for cue in now.listed], Matcher(saved.find(MATCHES))
    before = _UnthinnedTimeline(
        _without_fleet(snapshot) if snapshot.limits.aircraft else snapshot,
        starts,
        saved,
        matcher,
        plan.course,
    )
    if before.count != now.count or snapshot.has_detachments:
        return {}
    finish(before.seat(before.cues[-1]))
    results: Results = {}
    for old, new, key in zip(before.cues, now.cues, now.seating_keys, strict=True):
        seating = old.seating
        seating = replace(seating, slot=seating.slot.copy(), present=seating.present.copy())
        swapped(seating, old.spec.swaps[::-1])
        # Spares that now hover are matched to their new places.
        present = seating.present & ((seating.slot < old.count) | (old.spare == new.spare))
        results[key] = {"slot": seating.slot.astype(np.int32), "present": present}
    return results
