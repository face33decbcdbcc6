"""Baking, as work that a script runs at once and an operator runs in slices."""

from typing import Any

import numpy as np

from ..core import params as p
from ..core import validation
from ..core.arrays import Array
from ..core.digest import digest
from ..core.errors import MusterError
from ..core.work import Work
from ..host import runtime
from ..host.baking import keyframes

_MAX_FRAMES = 5_000_000


def frame_range(obj: Any, start: float | None, end: float | None) -> tuple[float, float]:
    """The range that was asked for, with the scene's ends for those that were not."""
    scene = runtime.scene_of(obj)
    first = validation.checked(
        p.frame(0, "").named("start"), scene.frame_start if start is None else start
    )
    last = validation.checked(p.frame(0, "").named("end"), scene.frame_end if end is None else end)
    if last < first:
        raise MusterError(f"end ({last:g}) must not come before start ({first:g})")
    return first, last


def bake_frames(obj: Any, start: float | None, end: float | None, step: float) -> Array:
    """Every `step` frames from the start, and the end itself."""
    first, last = frame_range(obj, start, end)
    step = validation.checked(p.frame(1, "", low=0.01).named("step"), step)
    if (last - first) / step > _MAX_FRAMES:
        raise MusterError(f"That is over the limit of {_MAX_FRAMES:,} frames. Raise the step")
    return np.append(np.arange(first, last - 0.005, step), last)


def bake(obj: Any, start: float | None, end: float | None, step: float, mode: str) -> Work[Any]:
    if mode != "keyframes":
        raise validation.unknown("mode", mode, ["keyframes"])
    frames = bake_frames(obj, start, end, step)
    if not obj.is_editable:
        raise MusterError(f"{obj.name} is linked from another file. Bake it there")
    reading = runtime.read(obj)
    return (yield from keyframes.bake(obj, reading, frames, digest(reading.show.snapshot)))


def range_as_set(obj: Any) -> tuple[float | None, float | None, float]:
    """The start, end and step of the Bake panel."""
    formation = obj.muster
    own = (formation.bake_start, formation.bake_end)
    return *((None, None) if formation.bake_scene_range else own), formation.bake_step


def bake_as_set(obj: Any) -> Work[Any]:
    return bake(obj, *range_as_set(obj), "keyframes")
