"""The panels of the sidebar's Add menu: when each is in use, and what removing it takes back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.model.lists import LISTS, PLAIN_LISTS
from ..core.model.when import EDGE_SETTINGS
from ..core.schema import validation
from ..core.schema.params import ARRAYS, REFERENCES
from ..core.schema.settings import FormationSettings
from ..host.baking import records
from ..host.blender.scenes import scene_of
from ..host.edits import keys
from ..host.read.moments import label_of
from ..host.stored import links, options, store, vault, venues
from ..host.stored.references import own_bake
from . import music, signing_off
from .handles import replace_route, set_values


@dataclass(frozen=True)
class Panel:
    """A feature that has a panel only in the formations that use it."""

    label: str
    icon: str
    tip: str
    # What belongs to it: settings of the formation, one of its groups, and one of its lists.
    settings: tuple[str, ...] = ()
    group: str = ""
    noun: str = ""
    # For what else belongs to it: whether a formation has any, and how that is taken back.
    has_more: Callable[[Any], Any] = lambda formation: False
    take_back: Callable[[store.Edit], None] = lambda edit: None


def _has_route(formation: Any) -> bool:
    """Orders show their own route."""
    kind = formation.route_settings.kind
    return bool(kind != ("orders" if formation.order_list else "none"))


def _drop_route(edit: store.Edit) -> None:
    formation = edit.obj.muster
    keys.remove_keys(edit.obj, formation.route_settings.path_from_id())
    replace_route(edit, formation.route_settings, "orders" if formation.order_list else None, {})


def _drop_orders(edit: store.Edit) -> None:
    if (route := edit.obj.muster.route_settings).kind == "orders":
        replace_route(edit, route, None, {})


def _drop_walk(edit: store.Edit) -> None:
    """Measuring goes on as for a formation that never had one."""
    formation = edit.obj.muster
    own = set(formation.own_gait.split()) - options.GAIT.keys()
    edit.put(formation, "own_gait", " ".join(sorted(own)))
    if not formation.own_facing and formation.facing == "travel":
        edit.put(formation, "facing", "formation")


def _drop_aims(edit: store.Edit) -> None:
    for cue in edit.obj.muster.cue_list:
        edit.set(cue, {"face_audience": False, "perspective": False})


def _drop_sign_off(edit: store.Edit) -> None:
    for part in (vault.APPROVAL, vault.FROZEN):
        signing_off.take_back(edit.obj, part)


_WORLD = ("ground", "more_ground", "obstacle", "obstacles", "max_slope", "tilt", "movement")
PANELS = {
    "route": Panel(
        "Route",
        "CURVE_PATH",
        "Send the whole group along a path, through waypoints or to a goal",
        has_more=_has_route,
        take_back=_drop_route,
    ),
    "orders": Panel(
        "Orders",
        "TRACKING_FORWARDS",
        "Move, face, wheel, turn about, wait and follow, one after another",
        noun="order",
        take_back=_drop_orders,
    ),
    "world": Panel("World", "WORLD", "A ground to stand on, and obstacles to go round", _WORLD),
    "keep_apart": Panel(
        "Keep Apart",
        "MOD_PHYSICS",
        "Small detours, so that units meet neither each other nor obstacles",
        ("keep_apart", "priority"),
    ),
    "steering": Panel(
        "Steering",
        "FORCE_BOID",
        "Let units steer to their slots and avoid each other",
        group="steering_settings",
    ),
    "roles": Panel(
        "Roles", "COMMUNITY", "Named groups of units with their own model and color", noun="role"
    ),
    "walk_cycle": Panel(
        "Walk Cycle",
        "ARMATURE_DATA",
        "Have a rigged model walk, run and stand",
        tuple(options.GAIT),
        take_back=_drop_walk,
    ),
    **{
        each.plural: Panel(each.plural.title(), each.icon, each.tip, noun=each.noun)
        for each in PLAIN_LISTS
    },
    "lines": Panel(
        "Trails and Links",
        "OUTLINER_OB_CURVES",
        "Draw each unit's way behind it, and lines between neighbors",
        ("trail_frames", "trail_width", "link_distance", "link_count", "link_width"),
    ),
    "emitter": Panel(
        "Emitter",
        "PARTICLES",
        "Play the formation again and again, as bullets or waves",
        tuple(name for name in FormationSettings.PARAMS if name.startswith("emit_")),
    ),
    "music": Panel(
        "Music",
        "SOUND",
        "The scene's tempo and bars, which all formations share",
        has_more=lambda formation: scene_of(formation.id_data).muster.tempo_text,
        take_back=lambda edit: music.clear_tempo(scene_of(edit.obj)),
    ),
    "audience": Panel(
        "Audience",
        "VIEW_CAMERA",
        "Where people stand, for figures that face them, a storyboard and a flight plan",
        ("audience",),
        take_back=_drop_aims,
    ),
    "drill": Panel(
        "Drill",
        "SNAP_GRID",
        "The scene's venue, places in its words, and papers to hand out",
        has_more=lambda formation: scene_of(formation.id_data).muster.venue_text,
        take_back=lambda edit: venues.put(scene_of(edit.obj), None),
    ),
    "generator": Panel(
        "Generator",
        "SEQUENCE",
        "Add cues from a seeded sequence. They stay when the panel is removed",
        group="generator_settings",
        has_more=lambda formation: formation.generator_settings.made,
        take_back=lambda edit: edit.put(edit.obj.muster.generator_settings, "made", 0),
    ),
    "check": Panel(
        "Check",
        "VIEWZOOM",
        "Set limits, as for drones or a band, and find where they are broken",
        group="limits_settings",
    ),
    "approval": Panel(
        "Approve and Freeze",
        "CHECKMARK",
        "Keep what was signed off safe from later edits",
        has_more=lambda formation: formation.approval_vault or formation.frozen_vault,
        take_back=_drop_sign_off,
    ),
    "bake": Panel(
        "Bake",
        "KEYFRAME_HLT",
        "Make the animation permanent, and export it",
        tuple(options.BAKE),
        has_more=lambda formation: own_bake(formation.id_data),
        take_back=lambda edit: records.clear(edit.obj),
    ),
}


def _settings_of(formation: Any, panel: Panel) -> Iterator[store.Setting]:
    yield from (store.Setting(formation, formation.PARAMS[name]) for name in panel.settings)
    if panel.group:
        yield from store.own_settings(getattr(formation, panel.group)).values()


def _is_set(holder: Any, param: Any) -> bool:
    value = store.read(holder, param)
    if param.type in REFERENCES:
        return bool(value or getattr(holder, f"{param.name}_was"))
    if param.type in ("float", "vector", "color"):
        # Blender stores numbers in single precision.
        return bool((np.float32(value) != np.float32(param.default)).any())
    return bool(len(value) if param.type in ARRAYS else value != param.default)


def is_in_use(formation: Any, name: str) -> bool:
    panel = PANELS[name]
    return bool(
        (panel.noun and getattr(formation, f"{panel.noun}_list"))
        or panel.has_more(formation)
        or any(_is_set(*each) for each in _settings_of(formation, panel))
    )


def is_shown(formation: Any, name: str) -> bool:
    return name in formation.added_panels.split() or is_in_use(formation, name)


def _known(name: Any) -> str:
    if not isinstance(name, str) or name not in PANELS:
        raise validation.unknown("panel", name, PANELS)
    return name


def add(obj: Any, name: Any) -> None:
    names = {*obj.muster.added_panels.split(), _known(name)}
    with store.editing(obj) as edit:
        edit.put(obj.muster, "added_panels", " ".join(sorted(names)))


def _users_of(formation: Any, name: str) -> Iterator[Any]:
    """The items of other panels that could not play without this one."""
    noun = "route" if name == "route" and not formation.order_list else PANELS[name].noun
    is_the_route = noun == "route" or (
        noun == "order" and formation.route_settings.kind == "orders"
    )
    triggers = ("waypoint", "arrival") * is_the_route + ("order", "order_end") * (noun == "order")
    for item in links.items_in(formation):
        if noun == item.NOUN and not links.cue_of(item):
            continue
        holders = filter(None, (links.holder_of(item, edge) for edge in EDGE_SETTINGS))
        own = (
            links.link_of(h, h.PARAMS[e])
            for h in holders
            for e in h.PARAMS.keys() & {*EDGE_SETTINGS}
        )
        whens = [link.when for link in own if link and not link.formation]
        follows = any(
            (is_the_route and not when.uid) if when.noun == "route" else noun and when.noun == noun
            for when in whens
        )
        names_role = getattr(item, "roles", "").strip() or (
            item.NOUN == "behavior" and any(e.falloff == "role" for e in (item, *item.falloff_list))
        )
        if follows or (noun == "role" and names_role) or getattr(item, "trigger", "") in triggers:
            yield item


def remove(obj: Any, name: Any) -> None:
    formation, panel = obj.muster, PANELS[_known(name)]
    store.refuse_linked(obj)
    if user := next(_users_of(formation, name), None):
        raise MusterError(f"{label_of(user)} depends on the {panel.label}. Change that first")
    for item in reversed(getattr(formation, LISTS[panel.noun].plural) if panel.noun else []):
        item.remove()
    with store.editing(obj) as edit:
        own = list(_settings_of(formation, panel))
        for holder in {each.holder for each in own}:
            values = {param.name: param.default for at, param in own if at == holder}
            set_values(edit, holder, values)
            keys.remove_keys(obj, *map(holder.path_from_id, values))
        panel.take_back(edit)
        names = (each for each in formation.added_panels.split() if each != name)
        edit.put(formation, "added_panels", " ".join(names))
