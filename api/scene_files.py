"""The units as objects with one clip, in glTF, FBX and other 3D formats."""

from typing import Any

from ..core.base.errors import MusterError
from ..core.base.work import Work
from ..core.schema import validation
from ..host.baking import keyframes, records
from ..host.baking.channels import Tolerance
from ..host.baking.pending import PendingBake
from ..host.blender import exporters, probe
from ..host.blender.paths import as_path
from ..host.blender.scenes import (
    at_hand,
    playback_of,
    scene_of,
)
from ..host.read.reading import read
from .baking import bake_frames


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
    playback, count = playback_of(scene), reading.player.count
    is_current = (
        bake
        and bake.muster.mode == "keyframes"
        and records.covers(bake, playback.first, playback.last)
        and records.is_fresh(bake, reading)
        and not records.has_lost_objects(bake)
    )
    own, pending = [member.obj for member in reading.members if member], PendingBake()
    if own and bake and not is_current:
        raise MusterError("The bake is out of date, or lacks frames. Bake again, or clear it")
    try:
        if not is_current and len(own) < count:
            yield from keyframes.build(
                pending, reading, bake_frames(obj, None, None, 1), Tolerance()
            )
            for block, name in pending.names:
                block.name = name
        objects = records.objects_of(bake) if is_current else pending.objects
        family = [relative for each in own for relative in (each, *each.children_recursive)]
        with probe.paused(), at_hand(scene):
            return exporters.export(scene, objects + family, path)
    finally:
        pending.discard()
