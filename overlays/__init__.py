"""What Muster draws over the viewport, for selected formations."""

from typing import Any

import bpy

from . import drawing

_handles: list[Any] = []


def register() -> None:
    for callback, space in (
        (drawing.draw_lines, "POST_VIEW"),
        (drawing.draw_numbers, "POST_PIXEL"),
    ):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(callback, (), "WINDOW", space))  # type: ignore[arg-type]


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    drawing.forget()
