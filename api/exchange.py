"""A cue's slots as a file."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.base.arrays import spread
from ..core.base.errors import MusterError
from ..core.base.work import finish
from ..core.formats.files import write_csv
from ..core.formats.points import SKYBRUSH_HEADER
from ..core.model.rows import numbered
from ..core.motion.motion import Motion
from ..core.motion.view import CueView
from ..core.motion.world_poses import WorldPoses
from ..host.baking import records
from ..host.baking.shown import STALE, Shown
from ..host.blender.paths import as_path
from ..host.blender.scenes import (
    metres_of,
    scene_of,
)
from ..host.read.reading import Reading, read
from .flight_files import lights_of


def motion_at(reading: Reading, cues: Sequence[CueView]) -> Motion:
    """What the scene shows of a formation, which must be of these cues as they now are."""
    shown, frames = Shown(reading), [cue.rest_frame for cue in cues if cue.number]
    motion = shown.for_file(scene_of(reading.obj))[0]
    if shown.is_stale:
        raise MusterError(f"{STALE}, so it does not show these cues. Bake again, or clear it")
    # Until the next morph, the first cue shows on any frame.
    if shown.bake and frames and not records.covers(shown.bake, min(frames), max(frames)):
        needed = f"{min(frames):g} to {max(frames):g}"
        raise MusterError(f"The bake lacks some of the frames {needed}. Bake those, or clear it")
    return motion


def _on_arrival(motion: Motion, cue: CueView) -> tuple[float, WorldPoses, list[int]]:
    """The frame on which a cue is complete, the poses then, and the units that are there."""
    frame = cue.rest_frame
    finish(motion.prepare(frame))
    now = motion.frame_at(frame)
    return frame, now, np.flatnonzero(spread(now.presence, motion.count) > 0.5).tolist()


def _place(now: WorldPoses, unit: int, metres: float) -> list[float]:
    return (np.round(now.positions[unit] * metres, 4) + 0.0).tolist()


def formation_csv(obj: Any, index: int, path: Any) -> None:
    cue = (reading := read(obj)).player.view.listed[index]
    if cue.start == np.inf:
        raise MusterError("This cue never starts, so its units have no places")
    motion = motion_at(reading, [cue])
    (frame, now, units), names = _on_arrival(motion, cue), numbered(motion.unit_names(obj.name))
    metres = metres_of(scene_of(obj))
    colors = lights_of(reading, motion).of(now, frame).tolist()
    rows = [[names[unit], *_place(now, unit, metres), *colors[unit]] for unit in units]
    write_csv(as_path(path), [SKYBRUSH_HEADER, *rows], "utf-8")
