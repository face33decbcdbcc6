"""Measure a character's walk and run, and store what the user has not set."""

import json
from itertools import takewhile
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.model.lists import with_others
from ...core.motion.footfall import offset_between
from ...core.motion.pose_table import FIRST_CLIP, RUN, SIDES, WALK
from ..blender import probe
from ..read.models import Model, gait_name, size_of
from ..read.reading import read
from ..stored import store
from ..stored.options import SIDE_NAMES
from ..write import strides

_MEASURED = {"stride", "run_stride", "forward", "cycle_by", "cycle_rate", "in_step", "facing"}
_PICKED = {*with_others("walk_action"), "run_action", "unit_object", "unit_collection"}
_PICKED |= {f"{side}_action" for side in SIDE_NAMES}
# The formation's settings that act otherwise once the user has set them, with what notes that.
_OWNED = {"facing": "own_facing", "unit_acceleration": "own_acceleration"}


def _of_model(model: Model, rest: Array, fps: float) -> dict[str, Any]:
    walk, act = strides.measure(model, WALK, rest), model.acts[WALK]
    if walk.stride is None:
        return {"cycle_by": "time", "cycle_rate": act and fps / act.length, "in_step": False}
    axis = int(np.abs(walk.stride).argmax())
    values = {"cycle_by": "distance", "in_step": True, "stride": abs(float(walk.stride[axis]))}
    values["forward"] = "-" * bool(walk.stride[axis] < 0) + "xy"[axis]
    if model.acts[RUN] and (run := strides.measure(model, RUN, rest)).stride is not None:
        values["run_stride"] = abs(float(run.stride[axis]))
        values["run_offset"] = offset_between(walk.points, run.points, walk.stride)
    for side, number in zip(SIDE_NAMES, SIDES, strict=True):
        if model.acts[number] and (own := strides.measure(model, number, rest).stride) is not None:
            values[f"{side}_stride"] = float(np.hypot(*own))
    return values | {"size": size_of(rest)}


def _measured(edit: store.Edit, holder: Any) -> dict[str, Any] | None:
    """The settings that suit the first walker of a formation or role, or None if it has none."""
    # Or the models would be measured as the last measuring has turned them.
    edit.put(holder, "variant_gaits", "")
    reading, roles = read(edit.obj), list(edit.obj.muster.role_list)
    if (player := reading.partial_player) is None:
        return None
    snapshot = player.snapshot
    pool = (
        snapshot.roles[roles.index(holder)].models if holder in roles else snapshot.models.default
    )
    found = {
        gait_name(holder, model): _of_model(model, snapshot.models.rest_matrix(index), snapshot.fps)
        for index in pool
        if (model := reading.models[index]).acts and model.acts[WALK]
    }
    if (first := next(iter(found.values()), None)) is None:
        return None
    variants = {
        name: {key: own[key] / first[key] for key in own if "stride" in key and key in first}
        | {"forward": own["forward"], "size": own["size"]}
        for name, own in found.items()
        if "stride" in own
    }
    first.pop("size", None)
    return first | {"variant_gaits": json.dumps(variants)}


def after_edit(holder: Any, names: set[str]) -> None:
    """Note what the user has set, and measure if a model or an action was picked."""
    if holder.NOUN in ("formation", "role") and names & {*_MEASURED, *_PICKED, *_OWNED}:
        with probe.session(), store.editing(holder.id_data) as edit:
            fit(edit, holder, names)
    elif holder.NOUN == "clip" and "action" in names:
        with probe.session(), store.editing(holder.id_data) as edit:
            measure_clip(edit, holder)


def fit(edit: store.Edit, holder: Any, names: set[str]) -> None:
    for name in names & _OWNED.keys():
        edit.put(holder, _OWNED[name], True)
    own = set(holder.own_gait.split()) | (names & _MEASURED)
    if names & {"stride", "cycle_rate"}:
        own.add("cycle_by")
    edit.put(holder, "own_gait", " ".join(sorted(own)))
    if not (names & _PICKED and holder.walk_action):
        return
    probe.expire()
    values, formation = _measured(edit, holder) or {}, edit.obj.muster
    is_unset = formation.facing == "formation" and "facing" not in formation.own_gait.split()
    if is_unset and "walk_action" in names:
        edit.put(formation, "facing", "travel")
    # The others are turned to suit the formation's own model.
    has_others = holder != formation and (formation.unit_object or formation.unit_collection)
    has_others = has_others or (holder != formation and holder.forward != "inherit")
    forward = values.pop("forward", None)
    if forward and not has_others and "forward" not in formation.own_gait.split():
        edit.put(formation, "forward", forward)
    if "cycle_by" in own and values.get("cycle_by") != holder.cycle_by:
        values.pop("in_step", None)
    for name in values.keys() - own:
        edit.put(holder, name, values[name])
    for clip in formation.clip_list if "walk_action" in names else ():
        measure_clip(edit, clip)


def measure_clip(edit: store.Edit, clip: Any) -> None:
    """Note whether a clip's action is not made for moving: no feet push back in it."""
    probe.expire()
    edit.put(clip, "stands", False)
    reading, earlier = (
        read(edit.obj, alone=True),
        takewhile(lambda e: e != clip, edit.obj.muster.clip_list),
    )
    number = FIRST_CLIP + sum(bool(each.action) for each in earlier)
    for index, model in enumerate(reading.models if clip.action and not reading.problems else ()):
        if model.gait and model.gait.stride and (act := model.acts[number]) and act.shares:
            rest = reading.player.snapshot.models.rest_matrix(index)
            edit.put(clip, "stands", strides.measure(model, number, rest).stride is None)
            return


def measure_stride(holder: Any) -> float:
    with store.editing(holder.id_data) as edit:
        if (values := _measured(edit, holder)) is None:
            raise MusterError("Pick a character and a walk action first")
        if "stride" not in values:
            raise MusterError(f"No feet push back along the ground in {holder.walk_action.name!r}")
        names = [n for n in values if "stride" in n or n in ("run_offset", "variant_gaits")]
        edit.set(holder, {name: values[name] for name in names})
    return float(values["stride"])
