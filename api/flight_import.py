"""Bring a drone show's cues, limits and fence into the scene."""

from typing import Any

import numpy as np

from ..core.base.limits import MAX_FRAME
from ..core.formats import skyc
from ..core.formats.files import read_bytes
from ..core.model.limits import LIMIT_SETS
from ..host.blender import shapes
from ..host.blender.paths import as_path
from ..host.blender.scenes import (
    collection_for,
    markers_of,
    metres_of,
    play_at_least_to,
    playback_of,
    scene_of,
)
from ..host.stored import store

# In metres: around a fence that only keeps drones out.
_FAR = 5000


def read_settings(path: Any) -> skyc.ShowSettings | None:
    return skyc.read_settings(read_bytes(as_path(path)), as_path(path).name)


def set_up_import(obj: Any, settings: skyc.ShowSettings | None) -> None:
    """Make the scene long enough for a recording, and take over a show's cues, limits and fence."""
    scene, recording = scene_of(obj), obj.muster.cue_list[0].recording
    times = store.content(recording, recording.PARAMS["path"])["times"]
    origin, fps = obj.muster.time_origin, playback_of(scene).fps
    play_at_least_to(scene, origin + times.max() * fps)
    if settings is None:
        return
    for name, seconds in settings.cues:
        if abs(frame := round(origin + seconds * fps)) <= MAX_FRAME and (
            name,
            frame,
        ) not in markers_of(scene):
            scene.timeline_markers.new(name, frame=frame)
    if limits := dict(settings.limits):
        usual = LIMIT_SETS["indoor_drones" if settings.is_indoor else "outdoor_drones"]
        down = limits.pop("max_speed_down", 0)
        up = limits.pop("max_speed_up", down)
        own = {"max_speed_z": down, "max_speed_up": up * (up != down), "aircraft": True}
        own["fence_margin"] = limits.get("min_distance", 0)
        obj.muster.set_limits(**{"floor": usual["floor"]} | limits | own)
    if loops := [loop for loop, _ in settings.fence if len(loop) > 2]:
        if not any(holds for _, holds in settings.fence):
            loops.append(_FAR * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]))
        fence = shapes.outline_object(
            f"{obj.name} Fence", [loop / metres_of(scene) for loop in loops]
        )
        collection_for(scene_of(obj), obj.users_collection).objects.link(fence)
        with store.editing(obj) as edit:
            edit.set(obj.muster.limits_settings, {"geofence": fence})
