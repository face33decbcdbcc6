"""The scene that an object plays in, and that scene's time."""

from typing import Any

import bpy

from ...core.base.signals import Clock


def scene_of(obj: Any) -> Any:
    """The current scene if it holds the object, or else the first that does."""
    scene = bpy.context.scene
    return scene if scene.objects.get(obj.name) == obj else next(iter(obj.users_scene), scene)


def clock_of(scene: Any) -> Clock:
    return Clock(scene.render.fps / scene.render.fps_base, scene.frame_start, scene.frame_end)


def markers_of(scene: Any) -> list[tuple[str, int]]:
    """Names and frames, latest first, so that of two with one name the earlier wins in a dict."""
    return sorted(((m.name, m.frame) for m in scene.timeline_markers), reverse=True)


def is_at_hand(scene: Any) -> bool:
    """Whether a scene is the current one, in Object Mode, as Blender's operators need it."""
    return bool(scene == bpy.context.scene and bpy.context.mode == "OBJECT")
