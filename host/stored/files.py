"""The files that cues have read: where they now are, and whether they are still the same."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...core.base.errors import MusterError
from ...core.schema.params import FILES, Param
from ...core.schema.registry import LAYOUTS
from ..blender import file_content
from ..blender.scenes import metres_of, scene_of
from . import store


def _settings(cue: Any) -> Iterator[tuple[Any, Param]]:
    """With those of the layouts that it once had, whose values it keeps."""
    for kind in LAYOUTS.values():
        for param in kind.params.values():
            if param.type in FILES and cue.is_property_set(kind.name):
                yield getattr(cue, kind.name), param


def in_use(obj: Any) -> Iterator[tuple[int, Any, Param]]:
    """The index of each cue that shows a file, and that setting."""
    for index, cue in enumerate(obj.muster.cue_list):
        for shape in (cue, *cue.part_list) if cue.reuse == "none" or not index else ():
            own = getattr(shape, shape.kind, None)
            yield from ((index, *each) for each in _settings(shape) if each[0] == own)


def _path(holder: Any, param: Param) -> str:
    obj = holder.id_data
    source = obj.override_library.reference if obj.override_library else obj
    return str(bpy.path.abspath(getattr(holder, param.name), library=source.library))


def is_known_to_differ(holder: Any, param: Param) -> bool:
    """Whether the file has other bytes than were read. One that is gone does not differ."""
    was, now = getattr(holder, f"{param.name}_digest"), file_content.digest_of(_path(holder, param))
    return bool(was and now and was != now)


def differs(holder: Any, param: Param) -> bool:
    """As `is_known_to_differ`. Where its bytes are not on record, its places and pixels count."""
    path, stored = _path(holder, param), store.content(holder, param)
    if getattr(holder, f"{param.name}_digest") or not file_content.digest_of(path):
        return is_known_to_differ(holder, param)
    try:
        now = file_content.read(param.type, path, metres_of(scene_of(holder.id_data)))
    except MusterError:
        return True
    return any(
        now[name].shape != stored[name].shape or not np.allclose(now[name], stored[name], atol=1e-4)
        for name in now.keys() & stored.keys() & {"positions", "pixels"}
    )


def remap(obj: Any, old: str, new: str) -> list[tuple[Any, str, str]]:
    """Have relative paths lead from another .blend file to the same files.

    Returns each setting that has changed, with its earlier value.
    """
    changed = []
    shapes = (each for cue in obj.muster.cue_list for each in (cue, *cue.part_list))
    for holder, param in (each for shape in shapes for each in _settings(shape)):
        if (path := getattr(holder, param.name)).startswith("//"):
            moved = os.path.abspath(bpy.path.abspath(path, start=os.path.dirname(old)))
            # A file on another drive has no relative path.
            with suppress(ValueError):
                moved = bpy.path.relpath(moved, start=os.path.dirname(new)) if new else moved
            with store.quietly():
                setattr(holder, param.name, moved)
            changed.append((holder, param.name, path))
    return changed
