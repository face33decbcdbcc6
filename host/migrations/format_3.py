"""From format 2 to 3: a bake records what it has copied of its models, and marks its keys."""

import json
import math
from typing import Any

import numpy as np

from ...core.motion.player import Player
from ...core.plan.plan import Plan
from ..blender import compat
from ..blender.key_marks import keys_of, mark_of
from ..blender.parts import curves_on, strips_of
from ..read import snapshots
from ..read.adoption import WRITTEN
from ..read.animation import BAKE_STRIP
from ..read.bake_keys import key_of_bake
from ..read.carried import RENDER_DEFAULTS, carried_by
from ..read.company import Company, is_rendered_at_all
from ..read.copied import copied_by_bake
from ..read.models import Model
from ..read.reader import Reader
from ..read.timing import Timing
from ..stored import vault
from ..stored.references import is_formation, own_bake
from . import changed_settings
from .fleets import pads_as_flown

_CONSTANT, _LINEAR = 0, 1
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


def store_settings(obj: Any, scene: Any) -> None:
    """Keep the defaults that have changed, and note which of a bake's keys are still its own."""
    formation = obj.muster
    for behavior in (b for owner in (formation, *formation.cue_list) for b in owner.behavior_list):
        if behavior.kind == "project":
            changed_settings.put(behavior.project, "sizing", "crop")
    if (limits := formation.limits_settings).aircraft:
        limits.fence_margin = limits.min_distance
    for name, value in pads_as_flown(obj, scene).items():
        setattr(formation.cue_list[0], name, value)
    if bake := own_bake(obj):
        for at, member in enumerate(bake.muster.members):
            is_root = not member.action and (member.unit >= 0 or not at)
            if is_root or (member.target and member.action):
                member.original = json.dumps(_marked(member, bake.muster))


def _read(obj: Any, scene: Any) -> tuple[Player, list[Model], Reader]:
    reader = Reader(scene)
    snapshot, models, _ = snapshots.take(obj, reader)
    for problem in reader.problems:
        raise problem.error
    Company(scene).introduce(obj, player := Player(snapshot, vault.load(obj)), reader)
    return player, models, reader


def _bake_key(obj: Any, scene: Any, bake: Any) -> tuple[str, list[Model]]:
    player, models, reader = _read(obj, scene)
    return key_of_bake(player, models, carried_by(obj, reader), *bake.muster.frames), models


def _has_spares(plan: Plan) -> bool:
    return any(
        len(cue.settings.touch_ups) or (cue.spare == "hide" and cue.count < cue.moves.sum())
        for cue in plan.timeline.cues
    )


def _has_site(plan: Plan) -> bool:
    """Whether aircraft have a ground, obstacles, or a fence that a detour could come near."""
    snapshot = plan.snapshot
    if not snapshot.limits.aircraft or snapshot.obstacles or snapshot.airfield:
        return snapshot.limits.aircraft
    spaces = ((cue.airspace, cue.places(cue.rest_frame)) for cue in plan.timeline.started())
    return any(
        space.room(space.in_world(places.positions))[0].min() < 3 * space.distance
        for space, places in spaces
    )


def _has_hidden_fleet(scene: Any) -> bool:
    fleets = (o for o in scene.objects if is_formation(o) and o.muster.limits_settings.aircraft)
    return not all(map(is_rendered_at_all, fleets))


def _drop_mended(obj: Any, player: Player) -> None:
    """Saved steering and detours fit the ways that they were solved for, and some have changed."""
    saved, stale = player.plan.saved, set[str]()
    if player.targets.has_exposures:
        stale |= saved.simulations().keys()
    others = player.group.parties if player.group else ()
    if any(
        each.ways.targets.has_exposures or _has_spares(each.plan) or _has_site(each.plan)
        for each in others
    ):
        stale |= saved.detours().keys()
    if stale:
        vault.save(obj, {key: parts for key, parts in saved.all().items() if key not in stale})


def carry_results(obj: Any, scene: Any) -> None:
    """Keep a bake that was up to date so. Raises if the formation cannot be read."""
    if bake := own_bake(obj):
        with changed_settings.as_saved():
            was = _bake_key(obj, scene, bake)[0]
        now, models = _bake_key(obj, scene, bake)
        # The formations that a linked one went round may have stayed in its own file.
        # Nobody went round a hidden fleet.
        (own, _, others), stored = was.partition("+"), bake.muster.digest.partition("+")
        if stored[0] == own and (stored[2] == others or bake.library or _has_hidden_fleet(scene)):
            bake.muster.digest = now
        bake.muster.copied = copied_by_bake(models, bake.muster.mode)
    if (saved := vault.load(obj)).simulations() or saved.detours():
        _drop_mended(obj, _read(obj, scene)[0])
