"""Bake to real objects with keys."""

from typing import Any

import numpy as np

from ...core.arrays import Array, spread
from ...core.errors import MusterError
from ...core.limits import MAX_BAKE_KEYS
from ...core.show import Sample
from ...core.work import Progress, Work
from .. import compat
from ..runtime import Reading
from . import keys, records
from .copies import copy_model

# Location and rotation.
USUAL_CHANNELS = 7


def _refuse_over_limit(count: int) -> None:
    if count > MAX_BAKE_KEYS:
        raise MusterError(
            f"This bake needs about {count:,} keys, over the limit of {MAX_BAKE_KEYS:,}. "
            "Bake to a cache, raise the step, or bake fewer frames"
        )


def bake(obj: Any, reading: Reading, frames: Array, digest: str) -> Work[list[Any]]:
    """Returns the objects in unit order. Until the last step, the previous bake is untouched."""
    show = reading.show
    _refuse_over_limit(show.count * len(frames) * USUAL_CHANNELS)
    sample = yield from show.sample(frames, np.float32)
    channels = {
        "location": sample.positions,
        "rotation_quaternion": sample.rotations,
        "scale": sample.scales,
        "color": sample.colors,
    }
    moving = {path: keys.changing(values) for path, values in channels.items()}
    _refuse_over_limit(sum(int(mask.sum()) for mask in moving.values()) * len(frames))
    models = spread(show.variety.models, show.count).tolist()
    units: list[list[Any]] = []
    actions: list[Any] = []
    try:
        for unit, model in enumerate(models):
            units.append(copy_model(reading.models[model]))
            actions += _animate(units[-1], unit, sample, channels, moving)
            yield Progress("Writing keys", unit / show.count)
    except BaseException:
        records.discard([made for parts in units for made in parts], actions)
        raise
    members = [
        (made, -1 if at else unit)
        for unit, parts in enumerate(units)
        for at, made in enumerate(parts)
    ]
    records.commit(obj, members, actions, digest)
    for parts, model, name in zip(units, models, show.unit_names(obj.name), strict=True):
        _name(parts, reading.models[model].parts, name)
    return [parts[0] for parts in units]


def _animate(
    parts: list[Any],
    unit: int,
    sample: Sample,
    channels: dict[str, Array],
    moving: dict[str, Array],
) -> list[Any]:
    """Pose and key one unit. Returns the actions that it made."""
    root, visible = parts[0], sample.visible[:, unit]
    for path, values in channels.items():
        setattr(root, path, values[0, unit])
    for part in parts:
        part.color, part.hide_render = root.color, not visible[0]
    changes = np.flatnonzero(np.r_[True, visible[1:] != visible[:-1]])
    keyed = [
        (path, index)
        for path, mask in moving.items()
        for index in np.flatnonzero(mask[unit]).tolist()
    ]
    if not keyed and len(changes) == 1:
        return []
    action, curves = compat.new_action(root.name)
    for path, index in keyed:
        keys.write_curve(curves, path, index, sample.frames, channels[path][:, unit, index])
    if len(changes) > 1:
        # A unit grows from nothing between two keys, so it must render from the earlier one.
        frames = sample.frames[changes] - visible[changes] * 0.99 * np.diff(sample.frames)[
            changes - 1
        ] * (changes > 0)
        keys.write_curve(curves, "hide_render", 0, frames, ~visible[changes], keys.CONSTANT)
    compat.assign_action(root.animation_data_create(), action)
    return [action]


def _name(parts: list[Any], originals: tuple[Any, ...], name: str) -> None:
    parts[0].name = name
    for part, original in zip(parts[1:], originals[1:], strict=False):
        part.name = f"{name} {original.name}"
    if parts[0].animation_data and parts[0].animation_data.action:
        parts[0].animation_data.action.name = parts[0].name
