"""Read and copy all settings of a modifier."""

import re
from collections.abc import Iterator, Set
from typing import Any

import bpy
import numpy as np

from . import compat

# These say how it is shown or how it ran, and nothing of what it does.
_IDLE = {
    "name",
    "active",
    "is_active",
    "show_expanded",
    "show_on_cage",
    "show_in_editmode",
    "use_pin_to_last",
}


def _settings(modifier: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, the value and the default of each setting."""
    for prop in modifier.bl_rna.properties:
        name = prop.identifier
        if (
            prop.is_readonly
            or name in _IDLE
            or name.startswith("open_")
            or prop.type == "COLLECTION"
        ):
            continue
        value, default = getattr(modifier, name), getattr(prop, "default", None)
        if getattr(prop, "is_array", False):
            value, default = np.ravel(value).tolist(), list(prop.default_array)
        yield name, value, default


def all_settings(modifier: Any) -> dict[str, Any]:
    """The settings of a modifier or a constraint, by name."""
    return {name: value for name, value, _ in _settings(modifier)}


def settings_of(modifier: Any) -> dict[str, Any]:
    """The settings that are not at their default, by name."""
    return {name: value for name, value, default in _settings(modifier) if value != default}


def plain(value: Any) -> Any:
    """A setting's value as data that JSON can hold."""
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, set):
        return sorted(value)
    return value if isinstance(value, str | int | float | None) else np.ravel(value).tolist()


def described(modifier: Any, animated: Set[str]) -> dict[str, Any]:
    """A modifier as data that has a digest. The object's `animated` paths count by name alone."""
    prefix = modifier.path_from_id()
    moving = sorted(path.removeprefix(prefix) for path in animated if path.startswith(prefix))
    values = settings_of(modifier) | compat.modifier_values(modifier)
    still = {
        name: plain(value)
        for name, value in values.items()
        if not any(re.search(rf"\b{re.escape(name)}\b", path) for path in moving)
    }
    return {"type": modifier.type, "settings": still, "animated": moving}


def copy_onto(obj: Any, modifier: Any) -> Any:
    """A new modifier like this one, at the end of an object's stack. None if it cannot have one."""
    copy = obj.modifiers.new(modifier.name, modifier.type)
    if copy is None:
        return None
    # A default that was not listed may still differ from what a new modifier starts with.
    for name in (*settings_of(modifier), *settings_of(copy)):
        setattr(copy, name, getattr(modifier, name))
    for name, value in compat.modifier_values(modifier).items():
        compat.set_modifier_value(copy, name, value)
    return copy
