"""Read and write declared settings on stored groups: checked first, and all or nothing."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.errors import MusterError
from ...core.model.lists import LISTS
from ...core.model.saved import Content
from ...core.schema import validation
from ...core.schema.params import ARRAYS, FILES, REFERENCES, Param, title
from ...core.schema.registry import Kind
from ..blender import file_content, marker, scratch
from ..blender.scenes import metres_of, scene_of
from . import blobs, links, references, tempos
from .links import Link
from .revisions import note_edit

# True while this module writes, so that update callbacks do not react as if to the user.
writing = False
# What is stored beside a setting.
_BESIDE = re.compile("_(was|was_in|follows|formation)$")


class Setting(NamedTuple):
    """One declared setting, on the stored group that holds it."""

    holder: Any
    param: Param


@contextmanager
def quietly() -> Iterator[None]:
    global writing
    before, writing = writing, True
    try:
        yield
    finally:
        writing = before


def kind_of(item: Any) -> Kind | None:
    """An item's kind. None for a group without kinds, no route, or a kind of a later version."""
    kind: Kind | None = item.REGISTRY.get(item.kind) if item.REGISTRY else None
    return kind


def own_name(item: Any) -> str:
    """The name that the user has given a cue, behavior or role, if any."""
    return "" if item.name == item.default_name else str(item.name)


def display_name(item: Any) -> str:
    """The user's name for a cue or behavior, or else its kind's."""
    kind = kind_of(item)
    if item.NOUN == "clip" and item.action:
        return own_name(item) or str(item.action.name)
    if item.NOUN == "falloff":
        return own_name(item) or title(item.falloff)
    if item.NOUN in LISTS and LISTS[item.NOUN].is_plain:
        return own_name(item) or LISTS[item.NOUN].label
    reuse = getattr(item, "reuse", "none")
    return own_name(item) or str(
        reuse.title() if reuse != "none" else kind.label if kind else "Unknown"
    )


def name_channels(item: Any) -> None:
    """Blender names a keyed channel after the group that holds it, so each group needs a name."""
    kind, has_label = kind_of(item), "label" in item.bl_rna.properties
    # A clip goes by its action's name, and a role always has its own.
    is_named_by_list = not item.REGISTRY and item.NOUN not in ("clip", "role")
    name = display_name(item) if has_label else item.NOUN.title()
    if has_label and (kind or is_named_by_list) and not own_name(item):
        item.default_name = name
    for group in (item, getattr(item, kind.name)) if kind else () if has_label else (item,):
        if group.name != name and item.NOUN != "selection":
            group.name = name


def rename(item: Any, name: str) -> None:
    item.name, item.default_name = name, ""
    name_channels(item)


def own_settings(group: Any) -> dict[str, Setting]:
    return {name: Setting(group, param) for name, param in group.PARAMS.items()}


def settings_of(item: Any) -> dict[str, Setting]:
    """The settings of an item's kind, then those that all such items share."""
    kind = kind_of(item)
    own = own_settings(getattr(item, kind.name)) if kind else {}
    # A user's kind may have taken a name before it became a shared one.
    return {**own, **own_settings(item), **own}


def is_for_some(item: Any) -> bool:
    """Whether an item names roles, a selection or a volume."""
    return bool(item.roles.strip() or item.selection or item.inside)


def read(holder: Any, param: Param) -> Any:
    """The value as the user gave it."""
    value = getattr(holder, param.name)
    if param.type in ARRAYS:
        empty = np.empty((0, 3) if param.type == "points" else 0)
        return blobs.from_text(value).get(param.type, empty).copy()
    if param.type == "stops":
        return validation.checked(param, json.loads(value)) if value else param.default
    return tuple(value) if param.type in ("vector", "color") else value


def plain_values(holder: Any, params: Mapping[str, Param]) -> dict[str, Any]:
    """The value of each of `params` as the user gave it, whatever keys it has."""
    return {name: read(holder, param) for name, param in params.items()}


def content(holder: Any, param: Param) -> Content:
    """The arrays that were read from a file setting's file."""
    return blobs.from_text(getattr(holder, f"{param.name}_content"))


def prepared(param: Param, owner: Any, value: Any) -> dict[str, Any]:
    """The properties to write for a user's value. Changes nothing."""
    name = param.name
    if param.type in REFERENCES:
        return {name: references.checked(param, owner, value)}
    if param.follows and isinstance(value, Link):
        known = value.frame is not None and abs(value.frame) < param.high
        return links.prepared(name, owner, value) | ({name: value.frame} if known else {})
    value = validation.checked(param, value)
    if param.follows:
        return {name: value, **links.prepared(name, owner, None)}
    if param.type in ARRAYS:
        return {name: blobs.to_text({param.type: value})}
    if param.type == "stops":
        return {name: json.dumps(value)}
    if param.type in FILES:
        stored = blobs.to_text(file_content.read(param.type, value, metres_of(scene_of(owner))))
        read_as = {f"{name}_digest": file_content.digest_of(value), f"{name}_error": ""}
        # Reload must find the file from any working folder.
        path = (
            value
            if not value or value.startswith("//")
            else os.path.abspath(os.path.expanduser(value))
        )
        return {name: path, f"{name}_content": stored, **read_as}
    return {name: value}


def fill_defaults(group: Any) -> None:
    """Write every value, so that a file keeps its look when a later version changes a default."""
    with quietly():
        # A script's own defaults are kept with the item, and follow the script.
        for name in () if group.IS_SCRIPTED else group.PARAMS:
            if not group.is_property_set(name):
                setattr(group, name, getattr(group, name))


def _implied(settings: Mapping[str, Setting], values: Mapping[str, Any]) -> dict[str, Any]:
    """The switches that must be set for the given values to have an effect."""
    needs: dict[str, list[Any]] = {}
    for name, value in values.items():
        for switch, allowed in settings[name].param.when.items():
            if switch not in values and value is not None:
                needs[switch] = [v for v in needs.get(switch, allowed) if v in allowed] or [
                    *allowed
                ]
    implied = {name: ok[0] for name, ok in needs.items() if read(*settings[name]) not in ok}
    if "count" in values and "auto_count" in settings and "auto_count" not in values:
        implied["auto_count"] = False
    return implied


def is_in_beats(param: Param, value: Any) -> bool:
    if isinstance(value, Link):
        return value.when.is_in_beats
    return bool((param.unit == "beats" or param.name == "per_beat") and value)


def _trigger_for(cue: Any, start: Any) -> dict[str, Any]:
    if not isinstance(start, Link):
        return {"trigger": "frame"} if cue.trigger == "moment" else {}
    if start.when.event == "marker" and not start.when.beats:
        return {"trigger": "marker", "marker": start.when.marker, "lead": -start.when.offset}
    return {"trigger": "moment"}


class Edit:
    """Changes to one formation, which `editing` takes back if anything fails."""

    def __init__(self, obj: Any) -> None:
        self.obj = obj
        self._undo: list[Any] = []

    def on_failure(self, action: Any) -> None:
        self._undo.append(action)

    def put(self, holder: Any, name: str, value: Any) -> None:
        old = getattr(holder, name)
        old = tuple(old) if isinstance(value, tuple) else old
        # By path, because adding to a list moves its items in memory.
        path = holder.path_from_id()
        self.on_failure(lambda: setattr(self.obj.path_resolve(path), name, old))
        setattr(holder, name, value)

    def reset(self, group: Any) -> None:
        """Make a group's settings as if never set."""
        for prop in group.bl_rna.properties:
            name = prop.identifier
            is_setting = _BESIDE.sub("", name) in group.PARAMS
            if is_setting and group.is_property_set(name):
                value = getattr(group, name)
                self.put(group, name, tuple(value) if getattr(prop, "is_array", False) else value)
                group.property_unset(name)

    def choose_kind(self, item: Any, name: Any) -> None:
        kind = item.REGISTRY.find(name)
        self.put(item, "kind", kind.name)
        if hasattr(item, "script"):
            self.put(item, "script", kind.script)
        if kind.counts_itself and item.NOUN == "cue":
            self.put(item, "auto_count", True)
        fill_defaults(getattr(item, kind.name))

    def set(self, item: Any, values: Mapping[str, Any]) -> None:
        settings, kind = settings_of(item), kind_of(item)
        values = dict(values)
        if "auto_count" in settings and values.get("count", 0) is None:
            del values["count"]
            values["auto_count"] = True
        if item.NOUN == "cue" and "start" in values:
            values = _trigger_for(item, values["start"]) | values
        params = {name: setting.param for name, setting in settings.items()}
        has_layout = values.get("reuse", getattr(item, "reuse", "none")) == "none"
        for name in values:
            validation.declared(params, name, kind.name if kind and has_layout else item.NOUN)
        for name, value in {**_implied(settings, values), **values}.items():
            holder, param = settings[name]
            for prop, stored in prepared(param, self.obj, value).items():
                self.put(holder, prop, stored)
            if is_in_beats(param, value):
                tempos.pin(scene_of(self.obj))
            if param.type in REFERENCES:
                for note in (f"{name}_was", f"{name}_was_in"):
                    self.put(holder, note, getattr(holder, note))
                references.remember(holder, param)
        if values.get("unit_type") == "glow":
            marker.let_light_through(scene_of(self.obj))
        name_channels(item)

    def take_back(self) -> None:
        for action in reversed(self._undo):
            action()


def why_read_only(obj: Any) -> str:
    """Why edits of an object's settings would not be saved, or nothing."""
    if not obj.is_editable:
        return "is linked from another file. Edit it there"
    if obj.override_library:
        return "is a library override, which does not keep Muster's settings. Make it local"
    return ""


def refuse_linked(obj: Any) -> None:
    if reason := why_read_only(obj):
        raise MusterError(f"{obj.name} {reason}")


@contextmanager
def editing(obj: Any) -> Iterator[Edit]:
    """An edit of one formation, which is taken back if anything raises."""
    refuse_linked(obj)
    edit = Edit(obj)
    loaded = {*bpy.data.fonts, *bpy.data.images, *bpy.data.sounds}
    with quietly():
        try:
            yield edit
        except BaseException:
            edit.take_back()
            if stray := {*bpy.data.fonts, *bpy.data.images, *bpy.data.sounds} - loaded:
                scratch.remove([block for block in stray if not block.users])
            raise
        finally:
            note_edit(obj)


def reload(holder: Any, param: Param) -> None:
    """Read a file again. If that fails, the stored content stays and the panel says why."""
    with quietly():
        try:
            refuse_linked(holder.id_data)
            for prop, stored in prepared(
                param, holder.id_data, getattr(holder, param.name)
            ).items():
                setattr(holder, prop, stored)
        except MusterError as error:
            setattr(holder, f"{param.name}_error", str(error))
    note_edit(holder.id_data)
