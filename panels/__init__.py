"""The Muster tab of the sidebar. Panels only display."""

import bpy

from . import (
    audience,
    avoiding,
    bake,
    behaviors,
    check,
    cues,
    display,
    drill,
    emitter,
    formation,
    gallery,
    lines,
    music,
    orders,
    plain_lists,
    presets,
    roles,
    route,
    signing_off,
    status,
    units,
)

_MODULES = (
    presets,
    status,
    formation,
    orders,
    route,
    drill,
    music,
    cues,
    behaviors,
    roles,
    emitter,
    lines,
    plain_lists,
    avoiding,
    audience,
    check,
    signing_off,
    bake,
    gallery,
    units,
    display,
)
CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    cues.register()
    for cls in CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    cues.unregister()
