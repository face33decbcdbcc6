"""The Muster tab of the sidebar. Panels only display."""

import bpy

from . import (
    bake,
    behaviors,
    check,
    cues,
    display,
    formation,
    gallery,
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
    cues,
    units,
    behaviors,
    route,
    orders,
    plain_lists,
    roles,
    display,
    check,
    signing_off,
    bake,
    gallery,
)
CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
