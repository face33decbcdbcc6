"""What Muster draws over the viewport and the timeline."""

from typing import Any

import bpy

from . import bars, dots, drawing, outlines, status, venue

_DRAWINGS: tuple[tuple[Any, Any, str], ...] = (
    (bpy.types.SpaceView3D, venue.draw_lines, "POST_VIEW"),
    (bpy.types.SpaceView3D, venue.draw_names, "POST_PIXEL"),
    (bpy.types.SpaceView3D, drawing.draw_lines, "POST_VIEW"),
    (bpy.types.SpaceView3D, dots.draw, "POST_VIEW"),
    (bpy.types.SpaceView3D, drawing.draw_numbers, "POST_PIXEL"),
    (bpy.types.SpaceView3D, status.draw, "POST_PIXEL"),
    (bpy.types.SpaceDopeSheetEditor, bars.draw, "POST_PIXEL"),
)
_handles: list[tuple[Any, Any]] = []


def register() -> None:
    for space, callback, stage in _DRAWINGS:
        _handles.append((space, space.draw_handler_add(callback, (), "WINDOW", stage)))
    outlines.register()


def unregister() -> None:
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")
    drawing.forget()
    outlines.unregister()
