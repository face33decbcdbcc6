"""Measure the bodies of a formation's models, and store the sizes that the user has not set."""

import json
import math
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.geometry import quaternions
from ...core.motion.appearance import TO_FORWARD
from ...core.motion.pose_table import FIRST_CLIP, WALK
from ..blender import probe, shapes
from ..blender.parts import curves_on
from ..blender.scenes import scene_of
from ..read import snapshots
from ..read.model_prints import print_of
from ..read.models import Model, size_of
from ..read.reader import Reader
from ..stored import store
from ..write import strides

_SIZES = ("unit_radius", "unit_length", "unit_height")
_PICKED = {"unit_type", "unit_object", "unit_collection", "walk_action", "whole_collection"}
_SCALED = {"unit_scale", "vary_scale", "forward"}
_SOLID = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_LOOKS_AT_A_WALK = 8
# In its heights: a model whose origin is nearer to its feet than this stands on it.
_AT_ITS_FEET = 0.02
# A walker is long from so many of its widths and heights. A person's stride does not make her so.
_LONG, _UPRIGHT = 1.3, 0.55


def _points(model: Model, rest: Array, reader: Reader, frame: float) -> Array | None:
    """(t, p, 3) points of a model about its origin, turned and scaled as it is in the scene."""
    if model.acts and model.acts[WALK]:
        return strides.cycle_of(model, WALK, rest, _LOOKS_AT_A_WALK)[0]
    own = np.eye(4) if model.is_collection else reader.matrix(model.source)(frame)
    points = [np.empty((0, 3))]
    for part in (each for each in model.parts if each.type in _SOLID):
        rows = shapes.outline_of(part)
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
                boxes[model.source.name] = {
                    "box": [[*low], [*high]],
                    "size": size_of(rest),
                    "walks": len(points) > 1,
                }
    return boxes


def _largest(holder: Any, name: str = "unit_scale") -> float:
    path = holder.path_from_id(name)
    curves = (each for each in curves_on(holder.id_data) if each.data_path == path)
    return float(
        max(getattr(holder, name), 0, *(k.co[1] for c in curves for k in c.keyframe_points))
    )


def _body(model: dict[str, Any], forward: str) -> Array:
    """(3,): a measured model's radius, length and height. It notes where its feet are, too."""
    low, high = np.sort(quaternions.rotate(TO_FORWARD[forward], np.array(model["box"])), axis=0)
    width, depth, height = high - low
    model["feet"] = float(low[2]) * bool(abs(low[2]) > _AT_ITS_FEET * height)
    least = max(_LONG * width, _UPRIGHT * height) if model.get("walks") else 1.02 * width
    # A capsule has the origin in its middle, and must reach the farther end.
    length = 2 * max(-low[1], high[1]) if low[1] < 0 < high[1] else depth
    return np.array([width / 2, length if depth > least else width, height])


def _resize(edit: store.Edit, holder: Any) -> None:
    formation, known = edit.obj.muster, json.loads(holder.model_sizes or "{}")
    scale = _largest(formation) * (1 + _largest(formation, "vary_scale"))
    models, forward = known.get("models", {}), formation.forward
    if holder != formation:
        scale, forward = scale * _largest(holder), holder.forward.replace("inherit", forward)
        if not models and holder.unit_scale != 1 and holder.unit_type != "glow":
            models = json.loads(formation.model_sizes or "{}").get("models", {})
    bodies = np.array([_body(each, forward) for each in models.values()]).reshape(-1, 3) * scale
    largest, shares = bodies.max(0, initial=0).round(4), np.ones(bodies.shape)
    for at, name in enumerate(_SIZES):
        value, default, now = largest[at], holder.PARAMS[name].default, getattr(holder, name)
        if name == "unit_length" and (bodies[:, 1] <= 2 * bodies[:, 0]).all():
            # A round body stays round, whatever radius the user gives it.
            value = min(value, 2 * (holder.unit_radius or formation.unit_radius))
        # One that came with an older file or a preset is the user's too.
        is_free = any(math.isclose(now, e, abs_tol=1e-6) for e in (default, known.get(name, -1)))
        if is_free and name not in holder.own_gait.split() and (value or name in known):
            edit.put(holder, name, float(value or default))
            known[name] = getattr(holder, name)
            shares[:, at] = bodies[:, at] / (bodies[:, at].max(initial=0) or 1)
    for each, own in zip(models.values(), shares.round(4).tolist(), strict=True):
        each["shares"] = own
    edit.put(holder, "model_sizes", json.dumps(known) if known else "")


def _lying(obj: Any, lot: Any) -> list[float]:
    """How far behind and ahead of its place a body ends an action, in its heights."""
    probe.expire()
    try:
        snapshot, models, _ = snapshots.take(obj, reader := Reader(scene_of(obj)))
    except MusterError:
        return []
    clip = next((each.clip for each in snapshot.casualties if each.uid == lot.uid), None)
    reaches = []
    for index, model in enumerate(models * (clip is not None)):
        if clip is not None and model.acts and model.acts[number := FIRST_CLIP + clip]:
            rest = snapshot.models.rest_matrix(index)
            standing = _points(model, rest, reader, snapshot.clock.origin)
            points, travel = strides.cycle_of(model, number, rest, 1)
            behind = quaternions.rotate(TO_FORWARD[snapshot.settings.forward], points[1] + travel)[
                :, 1
            ]
            reaches.append(
                np.array([behind.max(), -behind.min()])
                / (np.ptp(standing[..., 2]) if standing is not None else 1)
            )
    return list(np.max(reaches, axis=0).clip(0, 2).round(3)) if reaches else []


def lay(edit: store.Edit, lot: Any) -> None:
    """Measure how the action of some casualties leaves them lying."""
    if lot.action or len(store.read(lot, lot.PARAMS["lying"])):
        edit.set(lot, {"lying": _lying(edit.obj, lot) if lot.action else []})


def fit(edit: store.Edit, holder: Any, names: set[str]) -> None:
    """Note which sizes the user has set, and follow a model that was picked, scaled or turned."""
    if own := names.intersection(_SIZES):
        edit.put(holder, "own_gait", " ".join(sorted(own.union(holder.own_gait.split()))))
    formation = edit.obj.muster
    if names & _PICKED:
        edit.put(holder, "measured_models", print_of(holder))
    if names & _PICKED and (boxes := _boxes(edit.obj, holder)) is not None:
        known = json.loads(holder.model_sizes or "{}")
        if boxes or known:
            edit.put(holder, "model_sizes", json.dumps(known | {"models": boxes}))
        for lot in formation.casualty_list:
            lay(edit, lot)
    if names & {*_PICKED, *_SCALED, *_SIZES}:
        for each in (formation, *formation.role_list) if holder == formation else (holder,):
            _resize(edit, each)


def after_edit(holder: Any, names: set[str]) -> None:
    if holder.NOUN in ("formation", "role") and names & {*_SIZES, *_PICKED, *_SCALED}:
        with probe.session(), store.editing(holder.id_data) as edit:
            fit(edit, holder, names)
    elif holder.NOUN == "casualty" and "action" in names:
        with probe.session(), store.editing(holder.id_data) as edit:
            lay(edit, holder)
