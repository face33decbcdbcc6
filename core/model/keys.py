"""Keys for results that are saved in files, which must still fit in every later release.

A key is made of settings by name, and leaves out each one that is at its default. So a new
setting changes no key, as long as its default leaves the result as it was.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..base.digest import digest, rounded
from ..base.signals import Signal
from ..schema.params import FILES, Affects, Param
from ..schema.registry import Kind
from ..schema.values import Settings, Values
from .snapshot import ItemSpec

# Raise this, with a migration, if the same inputs should ever get another key.
KEY_VERSION = 2
_UNSEEN = object()


def stored_key(what: str, description: Any) -> str:
    """The name under which a file stores a result, such as "v2-slots-" and a digest."""
    return f"v{KEY_VERSION}-{what}-{digest(description)}"


def as_stored(value: Any) -> Any:
    """A value with its numbers in single precision, as a file holds them."""
    is_number = isinstance(value, float | int) and not isinstance(value, bool)
    if is_number:
        return value if abs(value) > 1 << 24 else float(np.float32(value)) + 0.0
    return tuple(map(as_stored, value)) if isinstance(value, tuple) else value


def is_default(param: Param, value: Any) -> bool:
    """Whether a plain value, or a Signal that holds still, is what a file without it gives."""
    if isinstance(value, Signal):
        return value.static and is_default(param, value(0))
    if param.default is None:
        # An empty font reads as Blender's own, whose key is empty.
        return value is None or getattr(value, "key", None) == ""
    if param.default == () or param.type in FILES:
        return not len(value)
    first = param.default if param.first_default is None else param.first_default
    return bool(as_stored(value) == as_stored(first))


def plain_settings(params: Mapping[str, Param], values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that are not at their default, by name. None of them is a Signal."""
    return {
        name: as_stored(value)
        for name, value in values.items()
        if not is_default(params[name], value)
    }


class Describer:
    """Turns a snapshot, or a part of one, into data that has a digest.

    Only what can change `affects`, or a thing before it, is described. A signal that only Blender
    can work out is known by its values on `frames`.
    """

    def __init__(self, frames: Array, affects: Affects) -> None:
        self._frames, self.affects = frames, affects

    def __call__(self, value: Any) -> Any:
        if isinstance(value, Signal):
            return as_stored(value.describe(self._frames))
        if isinstance(value, Settings):
            return self(value.values)
        if isinstance(value, Values):
            return {
                name: self(value[name])
                for name, param in value.params.items()
                if param.affects <= self.affects and not is_default(param, value[name])
            }
        if isinstance(value, Kind):
            return [value.name, value.version] if value.script else value.name
        if isinstance(value, tuple):
            return [each for each in map(self._listed, value) if each is not _UNSEEN]
        if dataclasses.is_dataclass(value) and not hasattr(value, "key"):
            return self._fields(value)
        return as_stored(value)

    def _listed(self, item: Any) -> Any:
        if isinstance(item, ItemSpec) and item.kind.affects > self.affects:
            # All that such a behavior can do to the others is to switch them off.
            solo = item.settings.values["solo"]
            return _UNSEEN if solo.static and not solo(0) else {"solo": self(solo)}
        return self(item)

    def _fields(self, value: Any) -> dict[str, Any]:
        described = {}
        for each in dataclasses.fields(value):
            if each.compare and each.metadata.get("affects", Affects.PLACES) <= self.affects:
                given = self._field(getattr(value, each.name))
                if not self._is_default(each, given):
                    described[each.name] = given
        return described

    def _field(self, value: Any) -> Any:
        # An array in a field was worked out from Blender's matrices, and not typed in.
        return rounded(value) if isinstance(value, np.ndarray) else self(value)

    def _is_default(self, field: dataclasses.Field[Any], described: Any) -> bool:
        if field.default_factory is not dataclasses.MISSING:
            return digest(self._field(field.default_factory())) == digest(described)
        return field.default is not dataclasses.MISSING and (
            digest(self(field.default)) == digest(described)
        )
