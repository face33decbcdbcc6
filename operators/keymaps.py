"""The keys and clicks that Muster adds, and what it watches for because Blender does not tell."""

from typing import Any

import bpy

from ..host.blender.scenes import markers_of
from ..host.live import runtime
from ..host.stored.references import is_formation
from ..overlays.highlights import TOOL
from .base import redraw

_ITEMS: tuple[tuple[str, Any, str, Any, dict[str, Any]], ...] = (
    ("Dopesheet", "DOPESHEET_EDITOR", "muster.drag_bar", "LEFTMOUSE", {"any": True}),
    ("Object Mode", "EMPTY", "muster.edit_units", "TAB", {}),
)
_GLANCE = 0.1
_added: list[tuple[Any, Any]] = []
_markers: dict[int, Any] = {}


def _leave_edit_mode(window: Any) -> None:
    """A formation's points are Muster's to write, so Edit Mode leads to the Units tool."""
    views = [area for area in window.screen.areas if area.type == "VIEW_3D"]
    with bpy.context.temp_override(window=window, **{"area": views[0]} if views else {}):
        bpy.ops.object.mode_set(mode="OBJECT")
        if views:
            bpy.ops.wm.tool_set_by_id(name=TOOL)


def _glance() -> float:
    if bpy.app.is_job_running("RENDER") or not runtime.previews():
        return 5 * _GLANCE
    for window in bpy.context.window_manager.windows:
        scene, obj = window.scene, window.view_layer.objects.active
        if is_formation(obj) and obj.mode == "EDIT" and not window.modal_operators:
            _leave_edit_mode(window)
        if (markers := markers_of(scene)) != _markers.get(scene.session_uid, []):
            _markers[scene.session_uid] = markers
            runtime.catch_up(scene)
            redraw(window)
    return _GLANCE


def register() -> None:
    if config := bpy.context.window_manager.keyconfigs.addon:
        for name, space, operator, key, modifiers in _ITEMS:
            keymap = config.keymaps.new(name=name, space_type=space)
            _added.append((keymap, keymap.keymap_items.new(operator, key, "PRESS", **modifiers)))
    if not bpy.app.background:
        bpy.app.timers.register(_glance, first_interval=_GLANCE, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_glance):
        bpy.app.timers.unregister(_glance)
    while _added:
        keymap, item = _added.pop()
        keymap.keymap_items.remove(item)
