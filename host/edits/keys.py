"""Move a formation's keys in time, and change settings with their keys."""

import itertools
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import MusterError
from ...core.schema.params import Affects, Param
from ..blender import compat, shapes
from ..read import dependencies
from ..stored import links, lists, store
from ..write.keys import copy_curve

# Gives the new frames for one or many old ones.
Frames: TypeAlias = Callable[[Any], Any]

# Blender merges keys that are nearer.
_ONE_KEY = 0.01
_POINTS = ("handle_left", "co", "handle_right")


def _own_curves(obj: Any) -> list[Any]:
    """The F-curves of an object's action, which no other object plays after this."""
    users = [user for user in lists.own_actions(obj) if user == obj.animation_data]
    return [
        curve for user in users for curve in compat.curves_in_use(user) if curve.keyframe_points
    ]


def _change_keys(edit: store.Edit, curve: Any, change: Callable[[Array], Array]) -> None:
    """`change` takes and gives (3, k, 2) left handles, keys and right handles."""

    def write(points: Array) -> None:
        for name, rows in zip(_POINTS, points, strict=True):
            curve.keyframe_points.foreach_set(name, rows.astype(np.float32).ravel())
        curve.update()
        curve.id_data.update_tag()

    before = np.array([shapes.rows(curve.keyframe_points, name, 2) for name in _POINTS], float)
    if not np.allclose(after := change(before.copy()), before, rtol=0, atol=1e-6):
        edit.on_failure(lambda: write(before))
        write(after)


def _warped(warp: Frames, points: Array) -> Array:
    """Keys on other frames. Each handle stretches with the span that it shapes."""
    old, new = points[1, :, 0].copy(), warp(points[1, :, 0])
    if ((np.diff(new) < _ONE_KEY) & (np.diff(old) >= _ONE_KEY)).any():
        raise MusterError("That would move a key onto or past another")
    stretches = np.diff(new) / np.maximum(np.diff(old), 1e-9) if len(old) > 1 else np.ones(1)
    outer = np.r_[stretches[0], stretches, stretches[-1]][: len(old) + 1]
    points[..., 0] = new + (points[..., 0] - old) * np.array([outer[:-1], 0 * old, outer[1:]])
    return points


def warp_keys(edit: store.Edit, prefix: str, warp: Frames) -> None:
    """Move the keys of the settings whose data paths begin in one way."""
    for curve in _own_curves(edit.obj):
        if curve.data_path.startswith(prefix):
            _change_keys(edit, curve, partial(_warped, warp))


def warp_all_keys(
    edit: store.Edit, warp: Frames, cue_warps: Mapping[int, Frames], is_even: bool = False
) -> None:
    """`cue_warps` are for the keys of cues, by list index.

    A curve that repeats has no one place in time, so it moves only if the warp `is_even`.
    """
    for curve in _own_curves(edit.obj):
        if is_even or not any(modifier.type == "CYCLES" for modifier in curve.modifiers):
            index = links.cue_index_in(curve.data_path)
            _change_keys(edit, curve, partial(_warped, cue_warps.get(index or 0, warp)))


def copy_keys(obj: Any, old: str, new: str) -> None:
    """Give the settings under one data path the keys and drivers of those under another."""
    animation = obj.animation_data
    for curve in _own_curves(obj):
        if curve.data_path.startswith(old):
            curves, path = compat.curves_in_use(animation), new + curve.data_path.removeprefix(old)
            copy = curves.new(path, index=curve.array_index)
            copy.group = curve.group
            copy_curve(curve, copy)
    for curve in list(animation.drivers) if animation else ():
        if curve.data_path.startswith(old):
            copy = animation.drivers.from_existing(src_driver=curve)
            copy.data_path = new + curve.data_path.removeprefix(old)


def _adjusted(factor: float, shift: float, points: Array) -> Array:
    return np.asarray(points * (1, factor) + (0, shift))


def adjust(edit: store.Edit, item: Any, name: str, factor: float, shift: Any) -> None:
    """Multiply a setting and add to it, along with its keys."""
    holder, param = store.settings_of(item)[name]
    value = np.clip(np.multiply(store.read(holder, param), factor) + shift, param.low, param.high)
    edit.put(holder, name, tuple(value.tolist()) if value.ndim else float(value))
    adjust_keys(edit, holder, param, factor, shift)


def adjust_keys(edit: store.Edit, holder: Any, param: Param, factor: float, shift: Any) -> None:
    name = param.name
    for curve in _own_curves(edit.obj) if param.keyable else ():
        if curve.data_path == holder.path_from_id(name):
            added = np.resize(shift, 4)[curve.array_index]
            _change_keys(edit, curve, partial(_adjusted, factor, added))


def keys_around(obj: Any, item: Any, frame: float) -> tuple[float, float] | None:
    """The two nearest keys between which an item, or with None the object, moves on a frame."""
    settings = store.settings_of(item).items() if item else ()
    paths = {
        holder.path_from_id(name)
        for name, (holder, param) in settings
        if param.affects == Affects.PLACES
    }
    spans = []
    for curve in compat.curves_in_use(obj.animation_data):
        if curve.data_path in (paths if item else dependencies.CHANNELS):
            keys = shapes.rows(curve.keyframe_points, "co", 2).tolist()
            spans += [(a[0], b[0]) for a, b in itertools.pairwise(keys) if a[1] != b[1]]
    around = (span for span in spans if span[0] - 1 <= frame <= span[1] + 1)
    return min(around, key=lambda span: span[1] - span[0], default=None)


def remove_keys(obj: Any, *paths: str) -> None:
    """Remove the keys and drivers of some settings, or of all within some groups."""
    if obj.animation_data and paths:
        prefixes = tuple(f"{path}." for path in paths)
        every = (*map(compat.curves_in_use, lists.own_actions(obj)), obj.animation_data.drivers)
        for curves in every:
            for curve in [each for each in curves if f"{each.data_path}.".startswith(prefixes)]:
                curves.remove(curve)
