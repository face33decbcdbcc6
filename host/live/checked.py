"""Whether the last Check still speaks for the scene."""

from typing import Any

import bpy

from ...core.base.digest import digest
from ...core.model.limits import Limits
from ...core.model.playback import Playback
from ..blender.scenes import playback_of
from ..read.reading import Reading
from ..stored import store
from ..stored.references import own_bake

# What each formation was when it was checked, by session_uid. Empty once one has been edited.
_prints: dict[int, str] = {}
_played: list[Playback] = []
_bakes: list[str] = []


def _print_of(reading: Reading, scene: Any) -> str:
    formation, playback = reading.obj.muster, playback_of(scene)
    limits = store.plain_values(formation.limits_settings, Limits.PARAMS)
    fence, bake = limits.pop("geofence"), own_bake(reading.obj)
    return digest(
        reading.partial_player and reading.bake_key(playback.first, playback.last),
        reading.partial_player and reading.partial_player.snapshot.limits.fence(playback.first),
        [limits, fence and fence.name, bake and bake.muster.digest],
    )


def note(readings: list[Reading], scene: Any) -> None:
    """These formations have just been checked."""
    _prints.clear()
    _prints.update({each.obj.session_uid: _print_of(each, scene) for each in readings})
    _played[:] = [playback_of(scene)]
    _bakes[:] = [bake.name for each in readings if (bake := own_bake(each.obj))]


def compare(reading: Reading, scene: Any) -> None:
    """A formation has been read again, which need not mean that it has changed."""
    if _prints and _prints.get(reading.obj.session_uid) != _print_of(reading, scene):
        _prints.clear()


def note_update(block: Any, update: Any) -> None:
    """Check also judges what the user has made of a bake's objects and keys."""
    if _prints and _bakes:
        is_moved = isinstance(block, bpy.types.Object) and update.is_updated_transform
        is_baked = is_moved and any(each.name in _bakes for each in block.users_collection)
        if is_baked or isinstance(block, bpy.types.Action):
            _prints.clear()


def is_current(scene: Any) -> bool:
    return bool(_prints) and _played == [playback_of(scene)]
