"""What Blender's FBX exporter has no setting for."""

import importlib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.formats.clips import ExportedClip, closed

# The exporter's functions that are wrapped, and the arguments that they begin with.
_WRAPPED = {
    "fbx_animations_do": ["scene_data", "ref_id", "f_start", "f_end", "start_zero"],
    "_gen_vid_path": ["img", "scene_data"],
}


def _changed() -> MusterError:
    return MusterError(
        "This Blender's FBX exporter has changed, and Muster cannot work with it. "
        "Export to glTF, or update Muster"
    )


def _exporter_module() -> Any:
    try:
        module = importlib.import_module("io_scene_fbx.export_fbx_bin")
    except ImportError:
        raise _changed() from None
    for name, wanted in _WRAPPED.items():
        found = getattr(module, name, None)
        if not callable(found) or [*inspect.signature(found).parameters][: len(wanted)] != wanted:
            raise _changed()
    return module


def _close_lap(objects: Any, clip: ExportedClip) -> None:
    """Put the last key of each of a take's curves on the lap's end, with the first one's value."""
    for _, channels in objects.values():
        for channel, (_, curves, _) in channels.items():
            for _, _, (times, values), _ in curves.values():
                if len(times) < 2:
                    continue
                first, slack = values[:1], clip.tolerance
                if channel == "Lcl Rotation":
                    first = first + 360 * np.round((values[-1] - first) / 360)
                    slack = np.degrees(clip.angle_tolerance)
                values[:] = closed(values[:, None], first, slack)[:, 0]
                times[-1] = round(times[-1] * (clip.length / (clip.last - clip.first)))


@contextmanager
def writing(clip: ExportedClip) -> Iterator[None]:
    """For the block, the scene's take is this clip, and textures have relative paths alone."""
    module = _exporter_module()
    take, paths = module.fbx_animations_do, module._gen_vid_path

    def take_of_clip(data: Any, block: Any, first: int, last: int, _: bool, **more: Any) -> Any:
        if (made := take(data, block, first, last, True, **more)) is None:
            return None
        try:
            key, objects, layer, _name, start, _end = made
            if clip.loops:
                _close_lap(objects, clip)
        except (AttributeError, TypeError, ValueError):
            raise _changed() from None
        return key, objects, layer, clip.name.encode(), start, clip.length

    def relative(*image: Any) -> tuple[str, str]:
        return (paths(*image)[1],) * 2

    module.fbx_animations_do, module._gen_vid_path = take_of_clip, relative
    try:
        yield
    finally:
        module.fbx_animations_do, module._gen_vid_path = take, paths
