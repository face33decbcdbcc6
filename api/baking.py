"""Baking, as work that a script runs at once and an operator runs in slices."""

import json
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.base.work import Work
from ..core.model.keys import as_stored
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking import keyframes, point_cache, records
from ..host.baking.channels import Tolerance
from ..host.blender.scenes import playback_of, scene_of, stretch_of
from ..host.read.copied import copied_by_bake
from ..host.read.reading import read
from ..host.stored import options, store
from ..host.write import lines

OVERWRITE = p.toggle(False, "Replace the keys that were edited by hand").named("overwrite")
_MAX_FRAMES = 5_000_000
_BYTES_PER_KEY = 75
# Blender plays about this many keyed objects in real time.
_REAL_TIME_OBJECTS = 2500


def frame_range(scene: Any, start: float | None, end: float | None) -> tuple[float, float]:
    """The range that was asked for, with the scene's ends for those that were not."""
    playback = playback_of(scene)
    first = validation.checked(
        p.frame(0, "").named("start"), playback.first if start is None else start
    )
    last = validation.checked(p.frame(0, "").named("end"), playback.last if end is None else end)
    if last < first:
        raise MusterError(f"end ({last:g}) must not come before start ({first:g})")
    return first, last


def _option(name: str, value: Any) -> Any:
    return validation.checked(options.BAKE[f"bake_{name}"].named(name), value)


def bake_frames(
    obj: Any, start: float | None, end: float | None, step: float, evenly: bool = False
) -> Array:
    """(f,) frames: every `step`, and then the end, or `evenly` the step that covers it."""
    scene = scene_of(obj)
    (first, last), step = frame_range(scene, start, end), _option("step", step) * stretch_of(scene)
    if (last - first) / step > _MAX_FRAMES:
        raise MusterError(f"That is over the limit of {_MAX_FRAMES:,} frames. Raise the step")
    frames = np.arange(first, last - 0.005, step)
    return np.append(frames, first + len(frames) * step if evenly else last)


def bake(
    obj: Any,
    start: float | None,
    end: float | None,
    step: float,
    mode: str,
    tolerance: float,
    angle_tolerance: float,
    overwrite: bool = False,
) -> Work[Any]:
    """The baked objects, or the cache. Until its last step, the previous bake is untouched."""
    mode, overwrite = _option("mode", mode), validation.checked(OVERWRITE, overwrite)
    if mode == "cache" and (obj.muster.emit_every or obj.muster.emit_every_beats):
        # A cache has even steps, and units may be born on any frame.
        step = min(_option("step", step), 1)
    frames = bake_frames(obj, start, end, step, evenly=mode == "cache")
    allowed = Tolerance(
        _option("tolerance", tolerance), _option("angle_tolerance", angle_tolerance)
    )
    store.refuse_linked(obj)
    reading, pending = read(obj), records.begin(obj, overwrite)
    try:
        if mode == "cache":
            result = yield from point_cache.build(pending, reading, frames)
        else:
            result = yield from keyframes.build(pending, reading, frames, allowed)
        key = reading.bake_key(*as_stored((frames[0], frames[-1])))
    except BaseException:
        pending.discard()
        raise
    if reading.player.snapshot.has_lines:
        lines.let_them_show(scene_of(obj))
    records.commit(obj, pending, mode, frames, key)
    ends = [None if frame is None else float(frame) for frame in (start, end)]
    record = records.bake_of(obj).muster
    record.arguments = json.dumps([*ends, float(step), mode, *allowed])
    record.copied = copied_by_bake(reading.models, mode)
    return result


def range_as_set(obj: Any) -> tuple[float | None, float | None, float]:
    """The start, end and step of the Bake panel."""
    formation = obj.muster
    own = (formation.bake_start, formation.bake_end)
    return *((None, None) if formation.bake_scene_range else own), formation.bake_step


def estimate(obj: Any, count: int) -> tuple[int | None, int, bool]:
    """The number of keys if any, the bytes, and whether a cache would play better."""
    poses = count * len(bake_frames(obj, *range_as_set(obj)))
    if obj.muster.bake_mode == "cache":
        return None, poses * point_cache.BYTES_PER_POSE, False
    keys = poses * keyframes.USUAL_CHANNELS
    return keys, keys * _BYTES_PER_KEY, count > _REAL_TIME_OBJECTS


def bake_as_set(obj: Any, overwrite: bool = False) -> Work[Any]:
    formation = obj.muster
    return bake(
        obj,
        *range_as_set(obj),
        formation.bake_mode,
        formation.bake_tolerance,
        formation.bake_angle_tolerance,
        overwrite,
    )


def bake_again(obj: Any) -> Work[Any]:
    """As the last bake was made, but over the scene's frames too. With none, as the panel says."""
    if (collection := records.bake_of(obj)) is None:
        return bake_as_set(obj)
    start, end, *others = json.loads(collection.muster.arguments)
    playback = playback_of(scene_of(obj))
    start = None if start is None or start > playback.first else start
    end = None if end is None or end < playback.last else end
    return bake(obj, start, end, *others)
