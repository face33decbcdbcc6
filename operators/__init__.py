"""Operators and the command line. They hold no rules: each calls the console API."""

import bpy

from . import (
    baking,
    checking,
    command_line,
    demos,
    drill,
    exchange,
    formation,
    handles,
    items,
    keymaps,
    manual,
    members,
    menus,
    moments,
    music,
    names,
    orders,
    parts,
    picking,
    pieces,
    presets,
    props,
    roster,
    signing_off,
    slots,
    timeline,
    unit_drags,
    units,
    waiting,
    waypoints,
)

_MODULES = (
    formation,
    items,
    parts,
    pieces,
    names,
    moments,
    slots,
    timeline,
    music,
    handles,
    units,
    unit_drags,
    roster,
    signing_off,
    props,
    orders,
    picking,
    waypoints,
    members,
    baking,
    exchange,
    drill,
    checking,
    presets,
    demos,
    manual,
    waiting,
    menus,
)
_CLASSES = [cls for module in _MODULES for cls in module.CLASSES]
# These have more to set up than classes.
_EXTRAS = (menus, waiting, checking, demos, timeline, units, keymaps, command_line)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for module in _EXTRAS:
        module.register()


def unregister() -> None:
    for module in reversed(_EXTRAS):
        module.unregister()
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
