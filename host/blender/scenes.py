"""The scene that an object plays in, and that scene's time and units."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ...core.base.errors import MusterError
from ...core.base.limits import MAX_FRAME
from ...core.model.playback import Playback


def scene_of(obj: Any) -> Any:
    """The current scene if it shows the object, or else the first that does."""
    current = bpy.context.scene
    if current.objects.get(obj.name) == obj:
        return current
    showing = (scene for scene in (current, *bpy.data.scenes) if obj in objects_in(scene))
    return next(iter(obj.users_scene), None) or next(showing, current)


def collection_for(scene: Any, wanted: Iterable[Any]) -> Any:
    """The first of some collections that can take new things, or else the scene's own."""
    usable = (each for each in wanted if each and each.is_editable and not each.override_library)
    return next(usable, scene.collection)


def objects_in(scene: Any) -> set[Any]:
    """A scene's objects, with those that only a collection instance shows."""
    objects, seen = list(scene.objects), set[Any]()
    for obj in objects:
        if obj.instance_type == "COLLECTION" and obj.instance_collection not in (None, *seen):
            seen.add(obj.instance_collection)
            objects += obj.instance_collection.all_objects
    return set(objects)


def fps_of(scene: Any) -> float:
    """The frames of keys and cues in one second of a formation's time."""
    return float(scene.render.fps / scene.render.fps_base)


def stretch_of(scene: Any) -> float:
    """The frames of keys and cues that pass in one of the scene's own."""
    return float(scene.render.frame_map_old / scene.render.frame_map_new)


def metres_of(scene: Any) -> float:
    """The metres in one of the scene's lengths."""
    units = scene.unit_settings
    # The shortest decimal, or 0.01 in single precision would turn 100 into 0.99999998.
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def playback_of(scene: Any) -> Playback:
    step = stretch_of(scene)
    first, last = scene.frame_start * step, scene.frame_end * step
    return Playback(first, last, fps_of(scene) * step, step, metres_of(scene))


def play_at_least_to(scene: Any, frame: float) -> None:
    """Make a scene long enough to play a frame of keys and cues."""
    last = math.ceil(frame / stretch_of(scene) - 1e-3)
    scene.frame_end = min(max(scene.frame_end, last), MAX_FRAME)


def go_to(scene: Any, frame: float) -> None:
    """Set the scene's frame to the one that shows a frame of keys and cues."""
    whole, part = divmod(round(frame / stretch_of(scene), 9), 1)
    scene.frame_set(int(whole), subframe=part)


def camera_cuts(scene: Any) -> list[tuple[int, Any]]:
    """The frame and the camera of each marker that switches to one, in time order."""
    cuts = [(m.frame, m.camera) for m in scene.timeline_markers if m.camera]
    return sorted((cut for cut in cuts if not cut[1].hide_render), key=lambda cut: cut[0])


def markers_of(scene: Any) -> list[tuple[str, float]]:
    """Names and frames, latest first, so that of two with one name the earlier wins in a dict.

    One that another frame rate has rounded keeps its exact time until it is moved.
    """
    markers = [(each.name, each.frame) for each in scene.timeline_markers]
    if markers and (text := scene.muster.exact_markers):
        exact = {(name, frame): time for name, frame, time in json.loads(text)}
        markers = [(name, exact.get((name, frame), frame)) for name, frame in markers]
    return sorted(markers, reverse=True)


@contextmanager
def at_hand(scene: Any) -> Iterator[Any]:
    """Makes a scene the current one, in Object Mode, as Blender's own operators need it.

    It gives the view layer.
    """
    window = bpy.context.window or next(iter(bpy.context.window_manager.windows), None)
    with ExitStack() as undo:
        if scene != bpy.context.scene:
            if window and window.scene != scene:
                undo.callback(setattr, window, "view_layer", window.view_layer)
                undo.callback(setattr, window, "scene", window.scene)
                window.scene = scene
            layer = window.view_layer if window else scene.view_layers[0]
            undo.enter_context(bpy.context.temp_override(scene=scene, view_layer=layer))
        if bpy.context.mode != "OBJECT":
            raise MusterError(f"This needs Object Mode in the scene {scene.name!r}")
        yield bpy.context.view_layer
