"""Tell which saved results and bakes of a format-1 file still fit their formation.

Format 1 keyed them on all settings by position, and on samples over the scene's range. These
digests repeat that, and nothing else may use them.
"""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import digest, rounded
from ...core.base.signals import Signal
from ...core.geometry.splines import Curve
from ...core.model.snapshot import Models
from ...core.model.sources import MeshShape, Picture
from ...core.schema.params import Param
from ...core.schema.registry import Kind
from ..blender import shapes
from ..blender.typeface import BlenderFont
from ..read import snapshots
from ..read.animation import Channels
from ..read.models import Model
from ..read.reader import Reader
from ..stored import store
from ..stored.references import is_formation
from . import format_1_rules
from .format_1_names import NAMES

_MESH_ARRAYS = ("triangles", "edges", "corner_colors", "vertex_colors", "weights")
_GAIT = ("stride", "cycle_rate", "in_step", "walk_poses", "idle_poses", "idle_seconds")
_TURNS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def _value_key(value: Any) -> Any:
    if isinstance(value, MeshShape):
        arrays = [getattr(value, name) for name in _MESH_ARRAYS]
        return digest(value.vertices.astype(np.float32) + 0.0, arrays)
    if isinstance(value, Curve):
        return digest([(line.points.astype(np.float32) + 0.0, line.closed) for line in value.lines])
    if isinstance(value, BlenderFont):
        return value.key or digest(None)
    return value


def _picture_key(image: Any, picture: Picture) -> str:
    if not picture.origin:
        return digest(picture.pixels)
    return digest("picture", zlib.crc32(image.packed_file.data), image.colorspace_settings.name)


def _curve_key(curve: Any) -> Array:
    keys = curve.keyframe_points
    values = [shapes.rows(keys, name, 2).ravel() for name in ("co", "handle_left", "handle_right")]
    return np.concatenate((*values, shapes.rows(keys, "interpolation", 1, np.int32).ravel()))


def slots_key(group: Any, kind: Kind, count: int | None, values: Mapping[str, Any]) -> str:
    """The name under which a layout's slots were saved. `group` has its stored settings."""
    known = {
        name: _picture_key(getattr(group, name), values[name])
        if isinstance(values[name], Picture)
        else _value_key(values[name])
        for name in NAMES.get(group.NOUN, "").split()
    }
    return f"slots-{digest(kind.name, count, known)}"


def bake_key(snapshot_key: str, models: Sequence[Model]) -> str:
    """The digest that a fresh bake had."""

    def fingerprint(model: Model) -> str:
        actions = [tuple(action.frame_range) for action in (model.walk, model.idle) if action]
        parts = [
            (
                # It was made in the file that the data is local to.
                part.data and (part.data.name_full if part.is_editable else part.data.name),
                [modifier.type for modifier in part.modifiers],
                [slot.name for slot in part.material_slots],
            )
            for part in model.parts
        ]
        still = (part for part in model.parts if part != model.source and not part.animation_data)
        return digest(actions, parts, [rounded(part.matrix_basis) for part in still])

    return digest(snapshot_key, [(len(model.parts), fingerprint(model)) for model in models])


class SnapshotKeys:
    """The format-1 digests of formations, in a scene that plays from `first` to `last`."""

    def __init__(self, scene: Any, first: int, last: int) -> None:
        self._first, self._last, self._reader = first, last, Reader(scene)
        self._frames = list(range(first, last + 1))

    def of(self, obj: Any) -> str:
        formation = obj.muster
        snapshot = snapshots.take(obj, self._reader).snapshot
        route, roles = (
            formation.route_settings,
            zip(formation.role_list, snapshot.roles, strict=True),
        )
        obstacles = format_1_rules.obstacles(self._reader, formation)
        return digest(
            [
                [self._cue(cue, at) for at, cue in enumerate(formation.cue_list)],
                (snapshot.fps, self._first, self._last),
                self._settings(formation),
                self._behaviors(formation),
                self._item(route) if snapshot.route else None,
                [[role.name, self._settings(role), spec.models] for role, spec in roles],
                self._models(snapshot.models),
                self._matrix(obj),
                self._settings(formation.steering_settings),
                [self._shape(each, self._reader.own_mesh(each)) for each in obstacles],
                dict(snapshot.markers),
            ]
        )

    def _models(self, models: Models) -> str:
        arrays = (models.rotations, models.scales, models.own_rotations, models.own_scales)
        gaits = [gait and [getattr(gait, name) for name in _GAIT] for gait in models.gaits]
        return digest([rounded(rows) for rows in arrays], models.default, gaits)

    def _cue(self, cue: Any, index: int) -> list[Any]:
        kind, shared, params = self._item(cue)
        pins, swaps = (
            [(p.first, p.second) for p in each] for each in (cue.pin_list, cue.swap_list)
        )
        params = digest({}) if index and cue.reuse != "none" else params
        return [kind, shared, params, self._behaviors(cue), pins, swaps]

    def _behaviors(self, owner: Any) -> list[Any]:
        """A muted one that waits for its object was left out."""
        found = []
        for item in owner.behavior_list:
            known = len(self._reader.problems)
            described = self._item(item)
            if len(self._reader.problems) == known:
                found.append(described)
        return found

    def _item(self, item: Any) -> list[Any]:
        return [item.kind, self._settings(item), self._settings(getattr(item, item.kind))]

    def _settings(self, holder: Any) -> str:
        params = {name: holder.PARAMS[name] for name in NAMES.get(holder.NOUN, "").split()}
        values = self._reader.values(holder, params, "")
        if holder.NOUN == "cue" and holder.pads_behind:
            # Format 3's migration has added those to a count that was in use.
            kind = store.kind_of(holder)
            values["count"] -= holder.pads_behind * (
                not (kind and kind.counts_itself and holder.auto_count)
            )
        return digest({name: self._setting(holder, params[name], values[name]) for name in params})

    def _setting(self, holder: Any, param: Param, value: Any) -> Any:
        block = getattr(holder, param.name)
        if isinstance(value, Picture):
            return _picture_key(block, value)
        if not isinstance(value, Signal):
            return _value_key(value)
        if param.type == "mesh":
            group = getattr(holder, param.weighted_by) if param.weighted_by else ""
            return self._shape(block, self._reader.own_mesh(block, group))
        if param.type == "curve":
            return self._shape(block, self._reader.own_curve(block))
        if param.type == "object":
            is_routed = is_formation(block) and block.muster.route_settings.kind != "none"
            return self.of(block) if is_routed else self._matrix(block)
        channels, path = self._reader.channels(holder.id_data), holder.path_from_id(param.name)
        return (
            self._probed(value)
            if path in channels.computed
            else self._keyed(channels, [path], value)
        )

    def _probed(self, signal: Signal[Any]) -> str:
        return digest(rounded(signal(0) if signal.static else list(map(signal, self._frames))))

    def _keyed(self, channels: Channels, paths: Sequence[str], signal: Signal[Any]) -> str:
        curves = [curve for path in paths for curve in channels.keyed.get(path, {}).values()]
        ends = [end for curve in curves for end in curve.range()]
        first, last = min([self._first, *ends]), max([self._last, *ends])
        frames = np.linspace(first, last, min(int(2 * (last - first)) + 2, 2000)).tolist()
        return digest(list(map(_curve_key, curves)), rounded(list(map(signal, frames))))

    def _matrix(self, obj: Any) -> str:
        channels, parent = self._reader.channels(obj), obj.parent
        basis = channels.basis()
        plain_parent = parent is None or (
            obj.parent_type == "OBJECT" and not getattr(parent.data, "use_path_follow", False)
        )
        if not (basis and plain_parent) or obj.constraints or obj.rigid_body:
            return self._probed(self._reader.matrix(obj))
        paths = ("location", _TURNS.get(obj.rotation_mode, "rotation_euler"), "scale")
        own = self._probed(basis) if basis.static else self._keyed(channels, paths, basis)
        if parent is None:
            return own
        return digest((self._matrix(parent), digest(rounded(obj.matrix_parent_inverse)), own))

    def _shape(self, obj: Any, own: Signal[Any]) -> str:
        keys = _value_key(own(0)) if own.static else [_value_key(own(at)) for at in self._frames]
        return digest((digest(keys), self._matrix(obj)))
