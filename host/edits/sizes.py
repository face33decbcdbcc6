"""Measure the bodies of a formation's models, and store the sizes that the user has not set."""

import json
import math
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.geometry import quaternions
from ...core.motion.appearance import TO_FORWARD
from ...core.motion.pose_table import WALK
from ..blender import probe, shapes
from ..blender.parts import curves_on
from ..blender.scenes import scene_of
from ..read import snapshots
from ..read.models import Model, size_of
from ..read.reader import Reader
from ..stored import store
from ..write import strides

_SIZES = ("unit_radius", "unit_height")
_PICKED = {"unit_type", "unit_object", "unit_collection", "walk_action", "whole_collection"}
_SCALED = {"unit_scale", "forward"}
_SOLID = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_LOOKS_AT_A_WALK = 8
# In its heights: a model whose origin is nearer to its feet than this stands on it.
_AT_ITS_FEET = 0.02


def _points(model: Model, rest: Array, reader: Reader, frame: float) -> Array | None:
    """(t, p, 3) points of a model about its origin, turned and scaled as it is in the scene."""
    if model.acts and model.acts[WALK]:
        return strides.cycle_of(model, WALK, rest, _LOOKS_AT_A_WALK)[0]
    own = np.eye(4) if model.is_collection else reader.matrix(model.source)(frame)
    points = [np.empty((0, 3))]
    for part in (each for each in model.parts if each.type in _SOLID):
        is_plain = part.type == "MESH" and not part.modifiers
        rows = shapes.rows(part.data.vertices, "co", 3) if is_plain else np.array(part.bound_box)
        matrix = rest @ np.linalg.pinv(own) @ reader.matrix(part)(frame)
        points.append(rows @ matrix[:3, :3].T + matrix[:3, 3])
    return found[None] if len(found := np.concatenate(points)) else None


def _boxes(obj: Any, holder: Any) -> dict[str, Any] | None:
    """By name: the corners of each model of a formation or role, and the size that it had."""
    probe.expire()
    reader, roles, boxes = Reader(scene_of(obj)), list(obj.muster.role_list), {}
    try:
        snapshot, models, _ = snapshots.take(obj, reader)
    except MusterError:
        return None
    pool = (
        snapshot.roles[roles.index(holder)].models if holder in roles else snapshot.models.default
    )
    for index in pool:
        model, rest = models[index], snapshot.models.rest_matrix(index)
        if holder.unit_type != "glow" and getattr(holder, f"unit_{holder.unit_type}"):
            points = _points(model, rest, reader, snapshot.clock.origin)
            if points is not None:
                # Arms and legs swing, so its sides are where they are on the whole.
                low, high = points.min(1).mean(0), points.max(1).mean(0)
                low[2], high[2] = points[..., 2].min(), points[..., 2].max()
                boxes[model.source.name] = {"box": [[*low], [*high]], "size": size_of(rest)}
    return boxes


def _largest_scale(holder: Any) -> float:
    path = holder.path_from_id("unit_scale")
    curves = (each for each in curves_on(holder.id_data) if each.data_path == path)
    return float(max(holder.unit_scale, 0, *(k.co[1] for c in curves for k in c.keyframe_points)))


def _resize(edit: store.Edit, holder: Any) -> None:
    formation, known = edit.obj.muster, json.loads(holder.model_sizes or "{}")
    scale, models, forward = _largest_scale(formation), known.get("models", {}), formation.forward
    if holder != formation:
        scale, forward = scale * _largest_scale(holder), holder.forward.replace("inherit", forward)
        if not models and holder.unit_scale != 1 and holder.unit_type != "glow":
            models = json.loads(formation.model_sizes or "{}").get("models", {})
    sizes = [np.zeros(3)]
    for each in models.values():
        low, high = np.sort(quaternions.rotate(TO_FORWARD[forward], np.array(each["box"])), axis=0)
        each["feet"] = float(low[2]) * bool(abs(low[2]) > _AT_ITS_FEET * (high[2] - low[2]))
        sizes.append((high - low) * scale)
    width, _, height = np.max(sizes, axis=0).round(4).tolist()
    for name, value in zip(_SIZES, (width / 2, height), strict=True):
        default, now = holder.PARAMS[name].default, getattr(holder, name)
        # One that came with an older file or a preset is the user's too.
        is_free = any(math.isclose(now, e, abs_tol=1e-6) for e in (default, known.get(name, -1)))
        if is_free and name not in holder.own_gait.split() and (value or name in known):
            edit.put(holder, name, value or default)
            known[name] = getattr(holder, name)
    edit.put(holder, "model_sizes", json.dumps(known) if known else "")


def fit(edit: store.Edit, holder: Any, names: set[str]) -> None:
    """Note which sizes the user has set, and follow a model that was picked, scaled or turned."""
    if own := names.intersection(_SIZES):
        edit.put(holder, "own_gait", " ".join(sorted(own.union(holder.own_gait.split()))))
    formation = edit.obj.muster
    if names & _PICKED and (boxes := _boxes(edit.obj, holder)) is not None:
        known = json.loads(holder.model_sizes or "{}")
        if boxes or known:
            edit.put(holder, "model_sizes", json.dumps(known | {"models": boxes}))
    if names & (_PICKED | _SCALED):
        for each in (formation, *formation.role_list) if holder == formation else (holder,):
            _resize(edit, each)


def after_edit(holder: Any, names: set[str]) -> None:
    if holder.NOUN in ("formation", "role") and names & {*_SIZES, *_PICKED, *_SCALED}:
        with probe.session(), store.editing(holder.id_data) as edit:
            fit(edit, holder, names)
