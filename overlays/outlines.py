"""Blender outlines every instance of a selected object, and that hides the colors of small units.

No object can opt out, so the viewports' outlines are off while only such formations are selected.
"""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..host.blender.scratch import is_scratch
from ..host.stored.references import is_formation

# Fewer units than this are large enough on screen.
_MANY = 100
# The addresses of the viewports whose outlines were switched off.
_switched: set[int] = set()


def _viewports() -> list[Any]:
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    return [space for area in areas for space in area.spaces if space.type == "VIEW_3D"]


def _restore(*_: Any) -> None:
    for space in _viewports() if _switched else ():
        if space.as_pointer() in _switched:
            space.overlay.show_outline_selected = True
    _switched.clear()


def follow_selection(*_: Any) -> None:
    context: Any = bpy.context
    if bpy.app.background or not context.view_layer or is_scratch(context.scene):
        return
    selected = context.view_layer.objects.selected
    if not (
        len(selected) and all(is_formation(e) and len(e.data.vertices) >= _MANY for e in selected)
    ):
        _restore()
    elif not _switched:
        for space in (each for each in _viewports() if each.overlay.show_outline_selected):
            space.overlay.show_outline_selected = False
            _switched.add(space.as_pointer())


# A file must keep the user's own setting.
_HANDLERS = [
    *((event, persistent(_restore)) for event in ("save_pre", "load_pre")),
    *(
        (event, persistent(follow_selection))
        for event in ("depsgraph_update_post", "save_post", "load_post", "undo_post", "redo_post")
    ),
]


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    _restore()
