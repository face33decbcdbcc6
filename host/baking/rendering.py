"""Hand the render settings of a formation's object on to a bake's objects."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ..read.carried import RENDER_DEFAULTS, Carried
from ..write import keys
from ..write.keys import Keys

RENDER_CURVES = [(name, 0) for name in RENDER_DEFAULTS]


def steps(path: str, frames: Array, values: Array) -> Keys:
    """Keys that hold, at the frames on which (f,) values change."""
    changes = np.r_[0, np.flatnonzero(values[1:] != values[:-1]) + 1]
    return Keys(path, 0, frames[changes], values[changes], keys.CONSTANT)


def render_keys(carried: Carried, frames: Array) -> dict[str, Keys]:
    """The keys of each render setting that changes, on whole frames and on baked ones."""
    frames = np.union1d(frames, np.arange(math.ceil(frames[0]), frames[-1]))
    return {
        path: steps(path, frames, np.array(list(map(signal, frames.tolist())), float))
        for path, signal in carried.keyed.items()
    }


def either(own: Keys, other: Keys) -> Keys:
    """Holding keys that are on wherever one of two is."""
    frames = np.union1d(own.frames, other.frames)
    held = (
        k.values[np.maximum(np.searchsorted(k.frames, frames, "right") - 1, 0)]
        for k in (own, other)
    )
    return steps(own.path, frames, np.maximum(*held))


def set_changed(obj: Any, values: Mapping[str, Any], before: Mapping[str, Any]) -> None:
    """Set the values that differ from what the last bake set. The user's edits of others stay."""
    for path, value in values.items():
        old = before.get(path)
        if value == old:
            continue
        if old is not None and isinstance(value, list):
            parts = zip(value, old, getattr(obj, path), strict=True)
            value = [own if new == was else new for new, was, own in parts]
        setattr(obj, path, value)


def still_values(carried: Carried, before: Mapping[str, Any]) -> dict[str, Any]:
    """The render settings to set: the formation's, or defaults for what the last bake set."""
    values = {name: RENDER_DEFAULTS[name] for name in before if name in RENDER_DEFAULTS}
    # One whose keys may be taken away later is noted, so that it can go back then.
    return values | dict.fromkeys(carried.keyed, 1) | carried.still
