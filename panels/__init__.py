"""The Muster tab of the sidebar. Panels only display."""

import bpy

from . import bake, behaviors, check, cues, display, formation, roles, route

CLASSES = [
    cls
    for module in (formation, cues, behaviors, route, roles, display, check, bake)
    for cls in module.CLASSES
]


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
