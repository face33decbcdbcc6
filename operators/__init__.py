"""Operators. They hold no rules: each calls the console API."""

import bpy

from . import baking, formation, items, menus, waiting

_CLASSES = (*formation.CLASSES, *items.CLASSES, *baking.CLASSES, *waiting.CLASSES, *menus.CLASSES)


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
