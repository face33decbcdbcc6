"""The units as objects with one clip, in glTF, FBX and other 3D formats."""

import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.base.work import Work
from ..core.formats.clips import ExportedClip
from ..core.motion.emitter import Emitter
from ..core.motion.laps import Lap, closed_lap
from ..core.motion.live import Live
from ..core.schema import validation
from ..host.baking import keyframes, records
from ..host.baking.channels import Tolerance
from ..host.baking.pending import PendingBake
from ..host.baking.shown import Shown, showings_in, shown_objects
from ..host.blender import exporters, probe, scratch
from ..host.blender.paths import as_path
from ..host.blender.scenes import (
    at_hand,
    playback_of,
    scene_of,
)
from ..host.read.reading import Reading, read
from .baking import bake_frames

_HIDDEN_FRAMES = 3


def _tolerance_of(bake: Any) -> Tolerance:
    if not bake or bake.muster.mode != "keyframes":
        return Tolerance()
    return Tolerance(*json.loads(bake.muster.arguments)[4:])


def _free_names(objects: Sequence[Any], undo: ExitStack) -> None:
    """Rename a bake's objects for now, or the file's would be numbered as their duplicates."""
    for at, obj in enumerate(each for each in objects if each.is_editable):
        undo.callback(setattr, obj, "name", obj.name)
        obj.name = f"{scratch.NAME} {at}"


def _without_bake(reading: Reading, first: float, last: float) -> list[str]:
    """Notes on exporting the live motion of a baked formation. Raises if edits would be missing."""
    shown = Shown(reading)
    if shown.modifiers or shown.is_cache_moved:
        raise MusterError(
            "Objects cannot follow a cache that has modifiers or was moved. Bake to keyframes"
        )
    if not shown.is_stale and records.covers(shown.bake, first, last):
        return []
    if shown.posed_by_hand or any(reading.members):
        raise MusterError(
            f"The bake is out of date, or lacks some of the frames {first:g} to {last:g}. "
            "Bake again"
        )
    return ["The bake is out of date or lacks frames, so the file has the live motion instead"]


def _steps(
    live: Live, units: Mapping[int, Any], clip: ExportedClip, step: float
) -> dict[str, Array]:
    lives = [live.lives_on(frame * step) for frame in range(clip.first, clip.last + 1)]
    changes = np.diff(np.array(lives), axis=0) != 0
    return {each.name: np.flatnonzero(changes[:, unit]) for unit, each in units.items()}


def _fullest(live: Live, clip: ExportedClip, step: float) -> Work[int | None]:
    frames = np.linspace(clip.first, clip.last, 32).round()
    seen = (yield from live.sample(frames * step)).visible
    return None if seen[0].all() else int(frames[seen.sum(1).argmax()])


def scene_file(obj: Any, path: Any) -> Work[list[str]]:
    """Exports the keyframe bake if it is up to date, and otherwise bakes just for the export.

    Returns what the format cannot carry.
    """
    path = as_path(path)
    ending = path.suffix.lower()
    if ending not in exporters.FORMATS:
        raise validation.unknown("file ending", ending, exporters.FORMATS)
    if exporters.exporter(ending) is None:
        raise MusterError(f"This Blender has no exporter for {ending} files, or its add-on is off")
    scene, reading, bake = scene_of(obj), read(obj), records.bake_of(obj)
    playback, live = playback_of(scene), reading.live
    lap = yield from closed_lap(live, playback)
    first, last = (lap.first, lap.last) if lap else (playback.first, playback.last)
    tolerance = _tolerance_of(bake)
    is_current = (
        bake
        and bake.muster.mode == "keyframes"
        and records.covers(bake, first, last)
        and records.is_fresh(bake, reading)
    )
    own, pending = [member.obj for member in reading.members if member], PendingBake()
    notes = [] if is_current or not bake else _without_bake(reading, first, last)
    if isinstance(live, Emitter) and ending not in exporters.GLTF:
        # These have keys on whole frames only, so a unit must be hidden while it goes back.
        if is_current and Shown(reading).posed_by_hand:
            raise MusterError("Only glTF can carry an emitter's bake that was edited by hand")
        live, is_current = Emitter(live.burst, rest=_HIDDEN_FRAMES * playback.step), False
        notes.append(
            f"In {path.name}, units take a frame to appear and to vanish. In glTF they step"
        )
    units = shown_objects(obj)
    with ExitStack() as undo:
        # Names go back only when the objects that have borrowed them are gone.
        names = undo.enter_context(ExitStack())
        undo.callback(pending.discard)
        if not is_current and len(own) < live.count:
            frames = bake_frames(obj, first, last, 1)
            made = yield from keyframes.build(pending, reading, frames, tolerance, live)
            units = dict(enumerate(made))
            _free_names(records.objects_of(bake) if bake else (), names)
            for block, name in pending.names:
                block.name = name
        objects = pending.objects
        if is_current:
            hidden = records.hidden_by_hand(bake)
            objects = [each for each in records.objects_of(bake) if each not in hidden]
        family = [relative for each in own for relative in (each, *each.children_recursive)]
        start, length = round(first / playback.step), round((last - first) / playback.step, 4)
        clip = ExportedClip(obj.name, start, length, lap is not None, *tolerance)
        if live.snapshot.models.gaits:
            clip = clip._replace(rest=(yield from _fullest(live, clip, playback.step)))
        if live.is_pooled:
            clip = clip._replace(steps=_steps(live, units, clip, playback.step))
        with probe.paused(), at_hand(scene):
            lost = exporters.export(scene, objects + family, path, clip)
    return [*lost, *notes, *notes_on_lap(reading, lap, path.name)]


def notes_on_lap(reading: Reading, lap: Lap | None, name: str) -> list[str]:
    """What a file of some `name` lacks of the scene."""
    obj, scene, notes = reading.obj, scene_of(reading.obj), []
    playback = playback_of(scene)
    if any(showings_in(scene, [obj])[obj]):
        notes.append(f"{name} has {obj.name} in its own place, without its collection instances")
    is_cut = lap and (lap.first > playback.first or lap.last < playback.last)
    if lap and (not lap.is_all or (is_cut and Shown(reading).posed_by_hand)):
        notes.append(
            f"{name} has one lap, from frame {round(lap.first / playback.step)}, and not the rest "
            "of the scene. For all of it, set loop to 0"
        )
    elif not lap and reading.live.loop:
        notes.append(f"{name} has the scene's frames and no loop: no lap ends as it begins")
    return notes
