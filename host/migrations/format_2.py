"""From format 1 to 2: results and bakes get keys that outlive releases."""

import json
from collections.abc import Mapping
from typing import Any

from ...core.base.arrays import Array
from ...core.base.digest import digest
from ...core.build.passes import build_plan
from ...core.model.keys import as_stored, plain_settings
from ...core.model.limits import LIMIT_SETS, Limits
from ...core.model.saved import MATCHES, Content, Results, SavedResults, slots_key
from ...core.model.sources import Picture
from ...core.schema.params import Affects
from ...core.schema.registry import Kind
from ..blender import artwork, nodes
from ..blender.scenes import metres_of
from ..read import snapshots
from ..read.bake_keys import bake_key
from ..read.reader import Reader
from ..stored import store, vault
from ..stored.references import INSTANCER_MARK, own_bake
from . import changed_settings, format_1_keys
from .home_scene import home_of


class OldSlots(SavedResults):
    """Gives a plan the slots that format 1 saved, and notes them under their new keys."""

    def __init__(self, obj: Any, arrays: Mapping[str, Array]) -> None:
        super().__init__()
        self._cues, self._arrays = obj.muster.cue_list, arrays
        self.found: Results = {}

    def slots(
        self, kind: Kind, count: int | None, values: Mapping[str, Any]
    ) -> Mapping[str, Array]:
        for cue in self._cues:
            group = getattr(cue, kind.name)
            # Of all that the key needs, only an image's file is not among the values.
            if cue.kind == kind.name and _has_same_images(group, values):
                old_key = format_1_keys.slots_key(group, kind, count, values)
                if arrays := _under(self._arrays, old_key):
                    key = slots_key(kind, count, values)
                    self.found[key] = Content(digest(key, arrays), arrays)
                    return self.found[key]
        return {}


def _has_same_images(group: Any, values: Mapping[str, Any]) -> bool:
    return all(
        (image := getattr(group, name)) and artwork.read_picture(image).key == value.key
        for name, value in values.items()
        if isinstance(value, Picture)
    )


def _under(arrays: Mapping[str, Array], key: str) -> dict[str, Array]:
    prefix = f"{key}-"
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def store_settings(obj: Any, scene: Any) -> None:
    """Keep what format 1 took from the scene: its start, its range and its units."""
    formation, home = obj.muster, home_of(obj, scene)
    formation.time_origin, formation.format_1_range = home.first, (home.first, home.last)
    formation.keep_apart, formation.has_new_rules = "off", True
    if bake := own_bake(obj):
        first, last = json.loads(bake.muster.arguments)[:2]
        bake.muster.frames = (
            home.first if first is None else first,
            home.last if last is None else last,
        )
        bake.muster.scene_frames = (home.first, home.last)
        bake.muster.timing = json.dumps(home.timing)
        for cache in bake.objects if bake.muster.mode == "cache" else ():
            _tie(cache)
    _tie(obj)
    cues = formation.cue_list
    behaviors = (each for owner in (formation, *cues) for each in owner.behavior_list)
    for item in (
        formation,
        formation.route_settings,
        formation.steering_settings,
        *cues,
        *behaviors,
    ):
        store.name_channels(item)
    for holder in (formation, *formation.role_list):
        holder.auto_poses = not holder.walk_action
        names = ("stride", "cycle_by", "cycle_rate", "in_step", "forward")
        values = store.plain_values(
            holder, {n: holder.PARAMS[n] for n in names if n in holder.PARAMS}
        )
        holder.own_gait = " ".join(plain_settings(holder.PARAMS, values))
    limits, metres = formation.limits_settings, metres_of(scene)
    limits.aircraft = limits.use_floor
    stored = store.plain_values(limits, Limits.PARAMS)
    # A ready set was meant in metres. What was typed in was shown in the scene's units.
    sets = (each | {"fence_margin": 0} for each in LIMIT_SETS.values())
    if not any(all(stored[n] == as_stored(v) for n, v in each.items()) for each in sets):
        for name, param in Limits.PARAMS.items():
            if param.real:
                setattr(limits, name, stored[name] * metres)


def _tie(obj: Any) -> None:
    trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
    for tree in filter(None, trees):
        if (INSTANCER_MARK in tree or tree.get("muster_baked")) and obj.data.is_editable:
            nodes.tie(obj.data, tree)


@changed_settings.as_saved()
def carry_results(obj: Any, scene: Any) -> None:
    """Put what still fits a formation under the new keys. Raises if it cannot be read."""
    arrays, bake = vault.raw_arrays(obj), own_bake(obj)
    if not (arrays or bake):
        return
    reader = Reader(scene)
    snapshot, models, _ = snapshots.take(obj, reader)
    for problem in reader.problems:
        raise problem.error
    old_slots = OldSlots(obj, arrays)
    plan = build_plan(snapshot, old_slots)
    plan.verify()
    results = {MATCHES: _under(arrays, "match"), **old_slots.found}
    if bake:
        old_key = format_1_keys.SnapshotKeys(scene, *obj.muster.format_1_range).of(obj)
        if bake.muster.digest == format_1_keys.bake_key(old_key, models):
            # Those bakes took nothing over from the formation's object.
            first, last = bake.muster.frames
            bake.muster.digest = bake_key(plan.key(Affects.LOOK, last, first), models, {})
    vault.save(obj, results)
