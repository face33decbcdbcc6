"""Blender properties for a declared parameter."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
from bpy import props

from ...core.kinds.layouts.listed import group_names
from ...core.schema.params import ARRAYS, FILES, REFERENCES, Param, title
from ...core.schema.registry import Registry
from ..blender import compat, marker
from ..blender.scenes import playback_of, scene_of
from . import fitting, links, references, stops, store, tempos
from .revisions import note_edit

_UNITS: dict[str, dict[str, Any]] = {
    "": {},
    "distance": {"subtype": "DISTANCE"},
    "angle": {"subtype": "ANGLE", "step": 100},
    "factor": {"subtype": "FACTOR"},
    "frame": {"step": 100, "precision": 1},
    "beats": {"step": 100, "precision": 1},
    "speed": {"unit": "VELOCITY"},
    "acceleration": {"unit": "ACCELERATION"},
}
REAL_UNITS = {"distance": "m", "speed": "m/s", "acceleration": "m/s\u00b2"}
_VECTORS: dict[str, Any] = {"": "XYZ", "distance": "TRANSLATION", "angle": "EULER"}


def hidden(make: Callable[..., Any], **more: Any) -> Any:
    """A property for Muster's own bookkeeping."""
    return make(options={"HIDDEN"}, **more)


def fields_for(param: Param) -> dict[str, Any]:
    name = param.name
    common: dict[str, Any] = {
        "name": param.label,
        "description": param.full_tip,
        "update": lambda self, _context: _edited(self, param),
        "options": {"ANIMATABLE"} if param.keyable else set(),
    }
    if param.type in REFERENCES:
        return {
            name: props.PointerProperty(
                type=getattr(bpy.types, references.ID_TYPES[param.type]),
                poll=lambda self, value: (
                    references.accepts(param, self.id_data, value)
                    and not value.name.startswith(".Muster")
                ),
                **common,
            ),
            f"{name}_was": hidden(props.StringProperty),
            f"{name}_was_in": hidden(props.StringProperty),
        }
    if param.type in FILES:
        common["options"] = compat.path_options()
        return {
            name: props.StringProperty(subtype="FILE_PATH", **common),
            f"{name}_content": hidden(props.StringProperty),
            # Of the file as it was read. Empty in older files, and for a preset's content.
            f"{name}_digest": hidden(props.StringProperty),
            f"{name}_error": hidden(props.StringProperty),
        }
    if param.type == "stops":
        return {
            name: props.StringProperty(default=json.dumps(param.default), **common),
            **stops.fields(param),
        }
    if param.type in ARRAYS:
        return {name: props.StringProperty(**common)}
    own = {name: _plain(param, {**common, "default": param.default})}
    return own | _link_fields(param) if param.follows else own


def _link_number(param: Param, field: str, more: float, **about: Any) -> Any:
    """The frames or beats of a link, with so many `more`, as a property."""
    name = param.name

    def get(holder: Any) -> float:
        return more + (
            getattr(link.when, field) if (link := links.stored_link(holder, name)) else 0
        )

    def put(holder: Any, value: float) -> None:
        if link := links.stored_link(holder, name):
            changes: dict[str, Any] = {field: value - more}
            moved, follows = link._replace(when=replace(link.when, **changes)), f"{name}_follows"
            setattr(holder, follows, links.prepared(name, holder.id_data, moved)[follows])
            note_edit(holder.id_data)

    limits: dict[str, Any] = {"min": param.low, "max": param.high}
    return props.FloatProperty(
        options=set(), get=get, set=put, **limits, **about, **_UNITS["frame"]
    )


def _link_fields(param: Param) -> dict[str, Any]:
    name, after = param.name, "after the moment that it follows"
    return {
        f"{name}_follows": hidden(props.StringProperty),
        f"{name}_formation": hidden(props.PointerProperty, type=bpy.types.Object),
        f"{name}_offset": _link_number(
            param, "offset", 0, name="Later By", description=f"Frames {after}"
        ),
        f"{name}_counts": _link_number(
            param, "beats", 0, name="Beats Later", description=f"Beats {after}"
        ),
        f"{name}_beat": _link_number(
            param, "beats", 1, name="Beat", description="Its number, from 1"
        ),
    }


def _plain(param: Param, common: dict[str, Any]) -> Any:
    if param.type == "bool":
        return props.BoolProperty(**common)
    if param.type == "text":
        return props.StringProperty(**common)
    if param.type == "choice":
        items = [
            (key, title(key), tip, number)
            for number, (key, tip) in enumerate(param.choices.items())
        ]
        return props.EnumProperty(items=items, **common)
    cast: Any = int if param.type == "int" else float
    low, high = param.soft or (param.low, 1.0 if param.type == "color" else param.high)
    common |= {"min": cast(param.low), "max": cast(param.high)}
    common |= {"soft_min": cast(low), "soft_max": cast(high)}
    if param.type == "int":
        return props.IntProperty(**common)
    if param.type == "color":
        return props.FloatVectorProperty(size=4, subtype="COLOR", **common)
    if param.type == "vector":
        return props.FloatVectorProperty(size=3, subtype=_VECTORS[param.unit], **common)
    if param.real:
        # Blender would show a length times the scene's unit scale.
        common["description"] += f". In {REAL_UNITS[param.unit]}"
        return props.FloatProperty(**common)
    return props.FloatProperty(**_UNITS[param.unit], **common)


def _groups(holder: Any, param: Param) -> list[str]:
    return group_names(store.content(holder, holder.PARAMS[param.groups_of]))


# What the layers above want to do after an edit in a panel, given the names of the settings.
after_edit: list[Callable[[Any, set[str]], None]] = []


def _keep_groups_valid(holder: Any) -> None:
    for name, param in holder.PARAMS.items():
        if param.groups_of and getattr(holder, name) not in (groups := _groups(holder, param)):
            setattr(holder, name, groups[0] if groups else "")


def _edited(holder: Any, param: Param) -> None:
    """The user changed a value in a panel, or by assigning to the property."""
    if store.writing:
        return
    if param.type in REFERENCES:
        references.remember(holder, param)
        if holder.NOUN == "formation" and param.name.startswith("unit_"):
            fitting.fit_to_model(holder)
    elif param.name == "fit_units":
        fitting.fit_to_model(holder)
    elif param.name == "unit_type" and holder.unit_type == "glow":
        marker.let_light_through(bpy.context.scene)
    elif param.follows:
        setattr(holder, f"{param.name}_follows", "")
    elif store.is_in_beats(param, getattr(holder, param.name)):
        tempos.pin(scene_of(holder.id_data))
    elif param.name == "reuse":
        store.name_channels(holder)
    elif param.type in FILES:
        store.reload(holder, param)
        _keep_groups_valid(holder)
    elif param.name == "count" and "auto_count" in holder.PARAMS:
        holder.auto_count = False
    elif cue := fitting.held_larger(holder, {param.name}):
        cue.min_spacing = 0
    note_edit(holder.id_data)
    for follow_up in after_edit:
        follow_up(holder, {param.name})


def kind_items(registry: Registry) -> list[Any]:
    """Enum items, with a heading for each group."""
    items: list[Any] = []
    for group in dict.fromkeys(kind.group for kind in registry.values()):
        items += [("", group, "")] if group else []
        items += [(k.name, k.label, k.tip, k.number) for k in registry.values() if k.group == group]
    return items


def kind_menu(registry: Registry, *more: Any) -> Callable[[Any, Any], list[Any]]:
    """The items of an operator's choice of a kind, which follow the user's scripts."""
    # Blender does not copy the texts, so they must be kept.
    kept: dict[tuple[Any, ...], list[Any]] = {}

    def items(_self: Any, _context: Any) -> list[Any]:
        usable = {name: kind.tip for name, kind in registry.items() if not kind.is_missing}
        listed = [each for each in kind_items(registry) if each[0] in ("", *usable)]
        return kept.setdefault(tuple(usable.items()), [*listed, *more])

    return items


def kind_field(registry: Registry, none: tuple[str, str] | None = None) -> Any:
    """The choice of a kind. `none` is the label and tooltip of a choice of no kind."""
    items = ([("none", *none, 0)] if none else []) + kind_items(registry)
    return props.EnumProperty(
        name=title(registry.noun),
        description=f"The kind of {registry.noun}",
        items=items,
        default=next(item[0] for item in items if item[0]),
        options=set(),
        update=lambda self, _context: _kind_chosen(self),
    )


def is_of_cue(item: Any) -> bool:
    """Whether an item is a cue's own route."""
    return bool(item.NOUN == "route" and item != item.id_data.muster.route_settings)


def _kind_chosen(item: Any) -> None:
    if store.writing:
        return
    if kind := store.kind_of(item):
        group = getattr(item, kind.name)
        if hasattr(item, "script"):
            item.script = kind.script
        fit_to_scene(group, bpy.context.scene)
        store.fill_defaults(group)
        if kind.counts_itself and item.NOUN == "cue":
            item.auto_count = True
        store.name_channels(item)
        if is_of_cue(item) and not item.is_property_set("with_cue"):
            item.with_cue = True
        if item.NOUN in ("cue", "part"):
            fitting.fit_cue(item)
            fitting.fit_to_view(item, bpy.context)
    note_edit(item.id_data)


def fit_to_scene(group: Any, scene: Any) -> None:
    """A start and end that were never set take the scene's range."""
    playback = playback_of(scene)
    for name, frame in (("start", playback.first), ("end", playback.last)):
        if name in group.PARAMS and not group.is_property_set(name):
            setattr(group, name, frame)
