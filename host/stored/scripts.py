"""Give the stored cues and behaviors a group of settings for each of the user's own kinds."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy import props

from ...core.base.errors import MusterError
from ...core.kinds import scripted
from ...core.schema import validation
from ...core.schema.registry import BEHAVIORS, LAYOUTS, Kind, Registry
from ..blender import compat
from . import properties, store
from .fields import kind_field
from .references import is_formation
from .revisions import note_edit


def _items(obj: Any) -> Iterator[Any]:
    """A formation's cues, parts and behaviors that are of a user's kind."""
    for owner in (obj.muster, *obj.muster.cue_list):
        yield from (each for each in owner.behavior_list if each.script)
    yield from (e for cue in obj.muster.cue_list for e in (cue, *cue.part_list) if e.script)


def _remove(registry: Registry, name: str) -> None:
    properties.remove_kind(registry, name)
    registry.remove(name)


def install(registry: Registry, kind: Kind) -> None:
    """Add a kind, or replace the one of its name. What items hold for it stays."""
    items, known = properties.item_groups(registry), registry.get(kind.name)
    is_taken = any(kind.name in item.bl_rna.properties for item in items)
    if not known and (is_taken or hasattr(bpy.types.PropertyGroup, kind.name)):
        raise MusterError(
            f"Muster uses the name {kind.name!r} itself. Give the {registry.noun} another"
        )
    for name in kind.params:
        if hasattr(bpy.types.PropertyGroup, name):
            raise MusterError(f"Blender uses the name {name!r} itself. Give that setting another")
    if known and known.params != kind.params:
        _remove(registry, kind.name)
    for item in items if kind.name not in registry else ():
        setattr(item, kind.name, props.PointerProperty(type=properties.kind_group(item.NOUN, kind)))
    registry.put(kind)
    for item in items:
        item.kind = kind_field(registry)


def _convert(group: Any, old: Kind, new: Kind) -> None:
    """Give the values of settings whose type a script has changed their new type, if they fit."""
    for name in old.params.keys() & new.params.keys():
        param, value = new.params[name], compat.stored_value(group, name)
        if param.type != old.params[name].type and value is not None:
            group.property_unset(name)
            try:
                with store.quietly():
                    setattr(group, name, validation.checked(param, value))
            except MusterError as error:
                print(f"{group.id_data.name}: {new.name} is back at its default, as {error}")


def catch_up(obj: Any) -> None:
    """Have the kinds of a formation's items known, if only by what it has kept of them."""
    for item in _items(obj):
        with suppress(MusterError):
            kept = scripted.remembered(item.REGISTRY, item.script)
            if (known := item.REGISTRY.get(kept.name)) is None:
                install(item.REGISTRY, kept)
            elif not known.is_missing and known.script != item.script and obj.is_editable:
                _convert(getattr(item, kept.name), kept, known)
                item.script = known.script


def catch_up_all() -> list[Any]:
    """Returns the formations that have a user's kind."""
    found = [obj for obj in bpy.data.objects if is_formation(obj) and any(_items(obj))]
    for obj in found:
        catch_up(obj)
    return found


def register(registry: Registry, function: Any) -> str:
    """Make a kind of a function, and have the formations that use it read again."""
    install(registry, kind := scripted.declared(registry, function))
    for obj in catch_up_all():
        note_edit(obj)
    return kind.name


def forget(only_missing: bool) -> None:
    for registry in (LAYOUTS, BEHAVIORS):
        names = [
            n
            for n, kind in registry.items()
            if kind.script and (kind.is_missing or not only_missing)
        ]
        for name in names:
            _remove(registry, name)
        for item in properties.item_groups(registry) if names else ():
            item.kind = kind_field(registry)
