"""Operators. They hold no rules: each calls the console API."""

import bpy

from . import baking, formation, items, menus, picking, slots, waiting

_MODULES = (formation, items, slots, picking, baking, waiting, menus)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for menu, entry in menus.ENTRIES:
        getattr(bpy.types, menu).append(entry)
    waiting.register()


def unregister() -> None:
    waiting.unregister()
    for menu, entry in menus.ENTRIES:
        getattr(bpy.types, menu).remove(entry)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
