"""The stored groups, generated from the registry and the shared settings."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import bpy
from bpy import props

from ...core.base.errors import MusterError
from ...core.kinds.generator import GENERATOR
from ...core.model.limits import Limits
from ...core.model.lists import FURTHER_FALLOFFS, LISTS, PARTS, ItemList
from ...core.schema.params import Param
from ...core.schema.registry import ROUTES, Kind, Registry
from ...core.schema.settings import (
    FormationSettings,
    RouteSettings,
    SteeringSettings,
)
from . import links, options, parts, store, waypoints
from .fields import fields_for, hidden, kind_field
from .revisions import note_edit

# Raise this, with a migration, when a change would make older files read differently.
FORMAT_VERSION = 3

_classes: list[Any] = []
_OWNERS = ("Object", "Scene", "Collection")


def is_current(obj: Any) -> bool:
    """Whether no migration has work left on a formation."""
    return bool(obj.muster.results_version >= FORMAT_VERSION or obj.muster.version > FORMAT_VERSION)


def _group(
    name: str,
    params: Mapping[str, Param] | None = None,
    registry: Registry | None = None,
    /,
    verbs: type | None = None,
    **extra: Any,
) -> Any:
    fields = dict(extra)
    for param in (params or {}).values():
        fields |= fields_for(param)
    for kind in (registry or {}).values():
        # A group for every kind, so that switching kinds keeps values and keys.
        fields[kind.name] = props.PointerProperty(type=kind_group(name, kind))
    namespace = {
        "__annotations__": fields,
        "PARAMS": params or {},
        "REGISTRY": registry,
        "NOUN": name,
        "IS_SCRIPTED": False,
    }
    bases = (verbs, bpy.types.PropertyGroup) if verbs else (bpy.types.PropertyGroup,)
    group: Any = type(f"MUSTER_PG_{name}", bases, {**namespace, "__doc__": verbs and verbs.__doc__})
    # Blender calls a class's `register`, which on a scene is one of the verbs.
    group.register = staticmethod(lambda: None)
    bpy.utils.register_class(group)
    del group.register
    _classes.append(group)
    return group


def kind_group(noun: str, kind: Kind) -> Any:
    group = _group(f"{noun}_{kind.name}", kind.params)
    group.IS_SCRIPTED = bool(kind.script)
    return group


def item_groups(registry: Registry) -> list[Any]:
    """The classes of the items that have a registry's kinds."""
    return [group for group in _classes if group.REGISTRY is registry]


def remove_kind(registry: Registry, name: str) -> None:
    for item in item_groups(registry):
        group = next(each for each in _classes if each.__name__ == f"{item.__name__}_{name}")
        delattr(item, name)
        _classes.remove(group)
        bpy.utils.unregister_class(group)


def _listed(name: str, item: Any) -> dict[str, Any]:
    """A list, and the index of its selected item."""
    return {
        f"{name}_list": props.CollectionProperty(type=item),
        f"active_{name}": props.IntProperty(
            name=f"Selected {name.title()}", description=f"The {name} to edit", min=0, options=set()
        ),
    }


def _rename(item: Any, name: str) -> None:
    old = item.name
    if item.NOUN == "part":
        with suppress(MusterError), store.editing(item.id_data) as edit:
            parts.rename(edit, item, name)
        return
    store.rename(item, name)
    if item.NOUN == "role":
        with store.editing(item.id_data) as edit:
            links.rename_role(edit, old, item.name)


def _identity() -> dict[str, Any]:
    return {
        "uid": hidden(props.IntProperty),
        "name": props.StringProperty(
            name="Name",
            description="Its name",
            update=lambda self, _context: note_edit(self.id_data),
        ),
        # What `name` was set to for lack of one of the user's.
        "default_name": hidden(props.StringProperty),
        "label": props.StringProperty(
            name="Name",
            description="Its name. Double-click to rename",
            get=store.display_name,
            set=_rename,
        ),
    }


def _item_group(declared: ItemList, **extra: Any) -> Any:
    params, registry = {**declared.more, **declared.settings.PARAMS}, declared.registry
    kind = {"kind": kind_field(registry)} if registry else {}
    return _group(declared.noun, params, registry, **kind, **extra, **_identity())


def _pointer(target: Any) -> Any:
    return hidden(props.PointerProperty, type=target)


def register(formation_verbs: type, scene_verbs: type) -> None:
    types: Any = bpy.types
    behavior = _item_group(
        LISTS["behavior"],
        script=hidden(props.StringProperty),
        **_listed("falloff", _item_group(FURTHER_FALLOFFS)),
    )
    pair = _group("pair", first=hidden(props.IntProperty), second=hidden(props.IntProperty))
    no_route = ("None", "The anchor is the object itself. A cue stays with its formation")
    route = _group(
        "route",
        RouteSettings.PARAMS,
        ROUTES,
        kind=kind_field(ROUTES, no_route),
        **waypoints.fields(),
    )
    cue = _item_group(
        LISTS["cue"],
        # As JSON, for a user's own kind: its name and its settings, with no code.
        script=hidden(props.StringProperty),
        pin_list=props.CollectionProperty(type=pair),
        swap_list=props.CollectionProperty(type=pair),
        # As JSON: the layout that Edit Slots has replaced.
        edited_from=hidden(props.StringProperty),
        route_settings=props.PointerProperty(type=route),
        **_listed("behavior", behavior),
        # The number of the part that the sidebar shows. The cue's own shape is 0.
        shown_part=hidden(props.IntProperty),
        **_listed("part", _item_group(PARTS, script=hidden(props.StringProperty))),
    )
    role = _item_group(
        replace(LISTS["role"], more={**options.UNIT, **options.GAIT}),
        own_gait=hidden(props.StringProperty),
        model_sizes=hidden(props.StringProperty),
        measured_models=hidden(props.StringProperty),
    )
    own = {"behavior": behavior, "cue": cue, "role": role}
    lists = [_listed(noun, own.get(noun) or _item_group(each)) for noun, each in LISTS.items()]
    member = _group(
        "member",
        target=_pointer(types.Object),
        action=_pointer(types.Action),
        unit=hidden(props.IntProperty),
        # As JSON, on a baked unit's first object: how the bake left its objects.
        original=hidden(props.StringProperty),
    )
    adoption = _group(
        "adoption",
        active=hidden(props.BoolProperty),
        owner=_pointer(types.Object),
        # As they were when it joined: its matrix, what lay above its own channels, the turn that
        # mirroring or shear added to them, and the channels that Muster writes.
        rest=hidden(props.FloatVectorProperty, size=16),
        above=hidden(props.FloatVectorProperty, size=16),
        twist=hidden(props.FloatVectorProperty, size=4, default=(1, 0, 0, 0)),
        channels=hidden(props.FloatVectorProperty, size=17),
    )
    generator = _group(
        "generator",
        GENERATOR,
        # How far the sequence has got.
        made=hidden(props.IntProperty),
        batch=props.IntProperty(
            name="Cues", description="Number of cues to add", default=4, min=1, max=1000
        ),
    )
    formation = _group(
        "formation",
        {
            **options.UNIT,
            **options.GAIT,
            **options.NAMES,
            **options.WORLD,
            **FormationSettings.PARAMS,
            **options.DISPLAY,
            **options.BAKE,
        },
        verbs=formation_verbs,
        version=hidden(props.IntProperty),
        # The format whose keys its saved results and its bake have. 0 stands for 1.
        results_version=hidden(props.IntProperty),
        # As JSON, while saved results wait: the settings that a migration has changed.
        migrated=hidden(props.StringProperty),
        # The scene's range as format 1 saved it, which its keys were made with.
        format_1_range=hidden(props.IntVectorProperty, size=2),
        # Whether the user has yet to hear that it no longer moves as in format 1.
        has_new_rules=hidden(props.BoolProperty),
        # The names of the panels that were added, whether they are in use or not.
        added_panels=hidden(props.StringProperty),
        # As JSON: what papers said when it was approved, beside its dots and ways.
        printed_text=hidden(props.StringProperty),
        # What an import could not carry, a sentence to a line.
        import_text=hidden(props.StringProperty),
        last_uid=hidden(props.IntProperty),
        route_settings=props.PointerProperty(type=route),
        # Set on the mesh that stands in for a cue's slots while they are edited.
        slots_of=_pointer(types.Object),
        steering_settings=props.PointerProperty(type=_group("steering", SteeringSettings.PARAMS)),
        limits_settings=props.PointerProperty(type=_group("limits", Limits.PARAMS)),
        generator_settings=props.PointerProperty(type=generator),
        # The user's own objects that are its units, and the scene that they joined in.
        member_list=props.CollectionProperty(type=member),
        home=hidden(props.StringProperty),
        # Set on such an object.
        adoption=props.PointerProperty(type=adoption),
        pose_collection=_pointer(types.Collection),
        trails_holder=_pointer(types.Object),
        links_holder=_pointer(types.Object),
        vault=_pointer(types.Mesh),
        approval_vault=_pointer(types.Mesh),
        frozen_vault=_pointer(types.Mesh),
        bake_collection=_pointer(types.Collection),
        **{name: field for each in lists for name, field in each.items()},
        # The names of the settings that the user has set, and that measuring leaves alone.
        own_gait=hidden(props.StringProperty),
        # As JSON: the box of each of its models, and the sizes that were last taken from those.
        model_sizes=hidden(props.StringProperty),
        # A digest of those models as they were then.
        measured_models=hidden(props.StringProperty),
        **_listed(
            "selection", _group("selection", options.SELECTION, uid=hidden(props.IntProperty))
        ),
        # The width of the model that the sidebar last fitted spacings to.
        fitted_width=hidden(props.FloatProperty),
    )
    bake = _group(
        "bake",
        owner=_pointer(types.Object),
        members=props.CollectionProperty(type=member),
        digest=hidden(props.StringProperty),
        mode=hidden(props.StringProperty),
        # The first and the last frame that it has, and that its scene played.
        frames=hidden(props.FloatVectorProperty, size=2),
        scene_frames=hidden(props.FloatVectorProperty, size=2),
        # As JSON: the frame rate and the markers that it was made with.
        timing=hidden(props.StringProperty),
        # What it was baked with, as JSON, to bake it again.
        arguments=hidden(props.StringProperty),
        # As JSON: the settings of the models that its objects or frozen poses have copies of.
        copied=hidden(props.StringProperty),
        # A cache's frozen walk poses.
        pose_collection=_pointer(types.Collection),
    )
    for owner, group in zip(
        _OWNERS,
        (
            formation,
            _group(
                "scene",
                verbs=scene_verbs,
                token=hidden(props.StringProperty),
                has_locked=hidden(props.BoolProperty),
                # As JSON: the place on Earth.
                site_text=hidden(props.StringProperty),
                # As JSON: the venue.
                venue_text=hidden(props.StringProperty),
                # As JSON: the tempo map that was set, and that of the beat markers.
                tempo_text=hidden(props.StringProperty),
                marker_tempo_text=hidden(props.StringProperty),
                # As JSON: the exact frames of markers that another frame rate has rounded.
                exact_markers=hidden(props.StringProperty),
            ),
            bake,
        ),
        strict=True,
    ):
        getattr(types, owner).muster = props.PointerProperty(type=group)


def unregister() -> None:
    for owner in _OWNERS:
        del getattr(bpy.types, owner).muster
    while _classes:
        bpy.utils.unregister_class(_classes.pop())
