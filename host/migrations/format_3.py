"""From format 2 to 3: no formation keeps the rules of format 1, and a bake records more."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.base.work import finish
from ...core.build.passes import build_plan
from ...core.model.saved import Results
from ...core.model.snapshot import Snapshot
from ...core.motion.player import Player
from ...core.motion.steering.storage import saved_simulation
from ...core.motion.ways import PlannedWays
from ...core.plan.approving import before_swaps
from ...core.plan.cues.pacing import with_durations
from ...core.plan.plan import Plan
from ..blender import compat
from ..blender.key_marks import keys_of, mark_of
from ..blender.parts import curves_on, strips_of
from ..edits import ranges
from ..read import snapshots
from ..read.adoption import WRITTEN
from ..read.animation import BAKE_STRIP
from ..read.bake_keys import key_of_bake
from ..read.carried import RENDER_DEFAULTS, carried_by
from ..read.company import Company, is_rendered_at_all
from ..read.copied import copied_by_bake
from ..read.model_prints import print_of
from ..read.models import Model
from ..read.reader import Reader
from ..read.timing import Timing
from ..stored import store, tempos, vault
from ..stored.references import is_formation, own_bake
from ..write.copies import Copier
from . import art, changed_settings, format_1_bakes, format_1_rules
from .fleets import pads_as_flown
from .format_2 import OldSlots
from .format_2_reach import guessed_reach

_CONSTANT, _LINEAR = 0, 1
_MARCHING = (0.5715, 2.5)
_POSE_PATHS = ("location", "rotation_quaternion", "scale", "color")


def _looks_baked(curve: Any, record: Any) -> bool:
    """Whether an F-curve's keys are of the kind, and on the frames, that a bake gives them."""
    frames, _, interpolation = keys_of(curve)
    if curve.data_path in RENDER_DEFAULTS:
        return interpolation == _CONSTANT
    (first, last), timing = record.frames, Timing(*json.loads(record.timing))
    step = json.loads(record.arguments)[2] * timing.real_fps / timing.fps
    off = np.abs(frames - first - np.rint((frames.astype(float) - first) / step) * step)
    is_on_step = (off < 2e-3 + 2e-7 * np.abs(frames)) | (np.abs(frames - last) < 2e-3)
    return interpolation == _LINEAR and bool(is_on_step.all())


def _marked(member: Any, record: Any) -> dict[str, Any]:
    """A member's record with a mark for each F-curve. Format 2 had the sum of all their values."""
    original = json.loads(member.original or "{}")
    total, keyed = original.pop("checksum", None), original.pop("keyed", None)
    strips = (strip for strip in strips_of(member.target) if strip.name == BAKE_STRIP)
    played = [
        *(c for strip in strips for c in compat.curves_in_use(strip)),
        *curves_on(member.target),
    ]
    curves = compat.curves_of(member.action) if member.action else played
    now = {(curve.data_path, curve.array_index): curve for curve in curves}
    if keyed is None:
        paths = WRITTEN if member.action else (*_POSE_PATHS, *RENDER_DEFAULTS)
        keyed, total = [each for each in now if each[0] in paths and record.mode != "cache"], None
    own = [now.get(tuple(channel)) for channel in keyed]
    is_whole = all(curve and _looks_baked(curve, record) for curve in own)
    if is_whole and total is not None:
        found = sum(keys_of(curve)[1].sum(dtype=float) for curve in own)
        # Blender merges the first two keys of a spare that grows from the first frame on.
        sums = (found, found + (["hide_render", 0] in keyed))
        is_whole = any(math.isclose(each, total, rel_tol=1e-9, abs_tol=1e-6) for each in sums)
    marks = [mark_of(curve) if is_whole else -1 for curve in own]
    return original | {"keyed": [[*each, mark] for each, mark in zip(keyed, marks, strict=True)]}


def _keep_beats(scene: Any) -> None:
    """A scene had the frames of its markers' first beat, and from each to the next."""
    first, frames = compat.stored_value(scene.muster, "beats") or (0, 0)
    if frames and scene.is_editable and not tempos.text_of(scene):
        tempo = tempos.tempo_of(scene)
        tempos.put(scene, tempo.continued(1, first, 60 * tempo.fps / frames), tempos.OF_MARKERS)


def store_settings(obj: Any, scene: Any) -> None:
    """Keep the defaults that have changed, and note which of a bake's keys are still its own."""
    formation = obj.muster
    for behavior in (b for owner in (formation, *formation.cue_list) for b in owner.behavior_list):
        if behavior.kind == "project":
            changed_settings.put(behavior.project, "sizing", "crop")
        elif behavior.kind == "spring":
            behavior.spring.size = behavior.spring.turn = False
    if (limits := formation.limits_settings).aircraft:
        limits.fence_margin = limits.min_distance
    if (round(limits.min_distance, 4), round(limits.max_speed_xy, 4)) == _MARCHING:
        changed_settings.put(limits, "drill", True)
    for holder in (formation, *formation.role_list):
        holder.measured_models = print_of(holder)
        if holder.walk_action:
            holder.climb_effort = 0
    for route in (owner.route_settings for owner in (formation, *formation.cue_list)):
        if route.kind != "none" and not route.is_property_set("easing"):
            route.easing = "linear"
    _keep_beats(scene)
    for cue in formation.cue_list:
        if cue.kind == "text":
            cue.text.auto_stroke = False
        elif cue.kind == "mesh":
            cue.mesh.materials = False
    if any(role.place == "section" for role in formation.role_list):
        for cue in formation.cue_list[1:]:
            changed_settings.put(cue, "sort_sections", False)
    for name, value in pads_as_flown(obj, scene).items():
        setattr(formation.cue_list[0], name, value)
    art.render_drawings(obj)
    if formation.has_new_rules or formation.get("old_motion"):
        is_carried = formation.results_version >= 2
        saved = vault.load(obj) if is_carried else OldSlots(obj, vault.raw_arrays(obj))
        format_1_rules.store_settings(obj, scene, saved, changed_settings.put)
    keep_apart_all_along(obj, scene, changed_settings.put)
    if bake := own_bake(obj):
        for at, member in enumerate(bake.muster.members):
            is_root = not member.action and (member.unit >= 0 or not at)
            if is_root or (member.target and member.action):
                member.original = json.dumps(_marked(member, bake.muster))
        format_1_bakes.record_parts(bake)


def _as_keyed(obj: Any, reader: Reader, snapshot: Snapshot) -> Snapshot:
    """A morph with a speed took no longer for its units' acceleration."""
    if any(cue.settings.speed for cue in snapshot.cues[1:]):
        free = replace(snapshot, limits=snapshot.limits.replace(drill=True))
        snapshot = with_durations(
            snapshot, build_plan(free, vault.load(obj), only_course=True).durations or {}
        )
    return format_1_rules.as_keyed(obj, reader, snapshot)


def _waits_for_moves(formation: Any) -> bool:
    """Whether its key had the frames of orders that turned as a turntable does."""
    waits = any(cue.trigger not in ("frame", "marker") for cue in formation.cue_list[1:])
    return waits and formation.route_settings.kind == "orders"


def _follows_a_route(formation: Any) -> bool:
    """Whether its key had the places of another formation, whose way may be laid otherwise now."""
    settings = store.settings_of(formation.route_settings).items()
    named = (getattr(holder, name) for name, (holder, _) in settings)
    return any(is_formation(e) and e.muster.route_settings.kind != "none" for e in named)


def _read(obj: Any, scene: Any, as_keyed: bool = False) -> tuple[Player, list[Model], Reader]:
    reader = Reader(scene)
    if as_keyed:
        reader.amend, reader.knows_decks = _as_keyed, False
    snapshot, models, _ = snapshots.take(obj, reader)
    for problem in reader.problems:
        raise problem.error
    if as_keyed:
        # No prop played a part in an action.
        models = [
            e._replace(acts=tuple(a and a._replace(props=()) for a in e.acts)) for e in models
        ]
    company = Company(scene, cache(guessed_reach) if as_keyed else None)
    company.introduce(obj, player := Player(snapshot, vault.load(obj)), reader)
    return player, models, reader


def _bake_key(obj: Any, bake: Any, player: Player, models: list[Model], reader: Reader) -> str:
    return key_of_bake(player, models, carried_by(obj, reader), *bake.muster.frames)


def _has_hidden_fleet(scene: Any) -> bool:
    fleets = (o for o in scene.objects if is_formation(o) and o.muster.limits_settings.aircraft)
    return not all(map(is_rendered_at_all, fleets))


def _has_casualties(scene: Any) -> bool:
    return any(is_formation(obj) and obj.muster.casualty_list for obj in scene.objects)


def _steers_anew(ways: PlannedWays) -> bool:
    """Whether the ways that a simulation was run for have changed."""
    snapshot = ways.plan.snapshot
    is_laid_anew = snapshot.cues[1:] and (
        snapshot.route or snapshot.obstacles or snapshot.settings.ground
    )
    return bool(
        ways.targets.has_exposures
        or np.ptp(snapshot.bodies.radius)
        or is_laid_anew
        or snapshot.casualties
        or snapshot.steering.enabled
    )


def _mended(player: Player) -> set[str]:
    """All saved detours had other knots, and some simulations had other ways."""
    saved, fits = player.plan.saved, saved_simulation(player.plan) and not _steers_anew(player.ways)
    return {*saved.detours(), *(() if fits else saved.simulations())}


def keep_apart_all_along(obj: Any, scene: Any, put: Callable[[Any, str, Any], None]) -> None:
    """An item that switched Keep Apart on used to do so from the first frame."""
    if obj.muster.keep_apart == "auto":
        with suppress(MusterError):
            snapshot = snapshots.take(obj, Reader(scene)).snapshot
            if (
                snapshot.orders
                or snapshot.casualties
                or any(c.route or c.settings.way == "follow" for c in snapshot.cues)
            ):
                plan = build_plan(snapshot, vault.load(obj), only_course=True)
                if plan.keeps_apart and plan.apart_from > -math.inf:
                    put(obj.muster, "keep_apart", "on")


def _carry_bake(obj: Any, scene: Any, bake: Any) -> None:
    with changed_settings.as_saved():
        old = _read(obj, scene, as_keyed=True)
        was, last = _bake_key(obj, bake, *old), bake.muster.frames[1]
        # Windows had other lengths, and so probed values were known up to another frame.
        groups = {old[0].company_key(last + s * old[0].snapshot.fps)[1:] for s in range(-36, 40, 4)}
    player, models, reader = _read(obj, scene)
    # The formations that a linked one went round may have stayed in its own file.
    # Nobody went round a hidden fleet, or the length of the fallen.
    own, stored = was.partition("+")[0], bake.muster.digest.partition("+")
    is_unknown = bake.library or _has_hidden_fleet(scene) or _has_casualties(scene)
    fits = stored[0] == own and (stored[2] in groups or is_unknown)
    is_lost = _waits_for_moves(obj.muster) or _follows_a_route(obj.muster)
    if fits or is_lost or format_1_rules.key_is_lost(obj):
        bake.muster.digest = _bake_key(obj, bake, player, models, reader)
    bake.muster.copied = copied_by_bake(models, bake.muster.mode)
    origin = player.snapshot.clock.origin
    format_1_bakes.record_models(bake, [Copier(model, reader, origin) for model in models])


def _has_parts_that_fall(formation: Any) -> bool:
    return bool(formation.casualty_list) and any(map(store.is_for_some, formation.cue_list))


def _seatings_after_later_falls(plan: Plan) -> Results:
    """Units used to be matched from where they would have stepped up to, had they not left."""
    timeline, results = replace(plan).timeline, Results()
    for cue, key in zip(timeline.started(), timeline.seating_keys, strict=False):
        finish(timeline.seat(cue))
        cue.ranks.closing = cue.ranks.closing_until(np.full(plan.count, np.inf))
        seating = before_swaps(cue)
        results[key] = {"slot": seating.slot.astype(np.int32), "present": seating.present}
    return results


def store_slots_and_seatings(obj: Any, scene: Any) -> None:
    """Store what only the earlier rules would give. Raises if the formation cannot be read."""
    if more := art.slots(_read(obj, scene)[0].plan):
        vault.save(obj, vault.load(obj).all() | more)
    art.drop_drawings(obj)
    if obj.muster.has_new_rules and (more := format_1_rules.seatings(_read(obj, scene)[0].plan)):
        vault.save(obj, vault.load(obj).all() | more)
    if _has_parts_that_fall(obj.muster):
        more = _seatings_after_later_falls(_read(obj, scene)[0].plan)
        vault.save(obj, vault.load(obj).all() | more)


def carry_results(obj: Any, scene: Any) -> None:
    """Keep a bake that was up to date so. Raises if the formation cannot be read."""
    has_art = any(cue.kind in ("text", "svg") for cue in obj.muster.cue_list)
    if has_art or obj.muster.has_new_rules or _has_parts_that_fall(obj.muster):
        store_slots_and_seatings(obj, scene)
    if bake := own_bake(obj):
        _carry_bake(obj, scene, bake)
    ranges.tie(store.Edit(obj))
    if (saved := vault.load(obj)).simulations() or saved.detours():
        stale = _mended(_read(obj, scene)[0])
        if obj.muster.has_new_rules:
            stale = saved.simulations().keys() | saved.detours().keys()
        vault.save(obj, {key: parts for key, parts in saved.all().items() if key not in stale})
