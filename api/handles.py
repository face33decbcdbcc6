"""Cues, behaviors, roles and the route, as objects that stay valid while their lists change."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any, cast

import numpy as np

from ..core.base.errors import MusterError
from ..core.model.lists import with_others
from ..core.motion.player import Player
from ..core.motion.pyro import salvos_of
from ..core.motion.view import CueView
from ..core.schema import params as p
from ..core.schema import validation
from ..core.schema.settings import FIRST_PART
from ..host.blender import probe, shapes
from ..host.blender.scenes import scene_of
from ..host.blender.scratch import is_removed
from ..host.edits import gaits, ranges, sizes, sounds
from ..host.read.animation import Channels
from ..host.read.reader import Reader
from ..host.read.reading import player_of, read
from ..host.stored import fields, fitting, links, lists, parts, store
from ..host.stored.store import display_name
from . import moments, props, selections
from .changes import change
from .moments import Moment

FRAME = p.frame(0, "").named("frame")


def with_unit(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values with `unit`, an object or collection, as the settings that store it."""
    values = dict(values)
    if isinstance(values.get("unit"), str) and values["unit"] == "glow":
        values["unit_type"] = values.pop("unit")
    elif "unit" in values:
        unit = values.pop("unit")
        kind = getattr(unit, "id_type", "").lower() if not is_removed_block(unit) else "object"
        if unit is not None and kind not in ("object", "collection"):
            raise validation.wrong("unit", unit, 'an object, a collection, "glow" or None')
        values |= {"unit_type": kind or "object", f"unit_{kind or 'object'}": unit}
    return values


def is_removed_block(value: Any) -> bool:
    return hasattr(type(value), "bl_rna") and is_removed(value)


def full_name(item: Any, name: str) -> str:
    """The settings of a further falloff need not say that they are a falloff's."""
    full = "falloff" if name == "kind" else f"falloff_{name}"
    return full if item.NOUN == "falloff" and full in item.PARAMS else name


def set_values(edit: store.Edit, item: Any, values: Mapping[str, Any]) -> None:
    values = with_unit(values) if "unit_type" in item.PARAMS else dict(values)
    for alias in ("layout", "kind"):
        if item.REGISTRY and alias in values:
            choose_kind(edit, item, values.pop(alias))
    for name, (_, param) in store.settings_of(item).items():
        if param.or_object and hasattr(type(values.get(name)), "bl_rna"):
            values[param.or_object] = values.pop(name)
    if (
        "more_ground" in item.PARAMS
        and getattr(values.get("ground"), "id_type", "") == "COLLECTION"
    ):
        values |= {"ground": None, "more_ground": values["ground"]}
    if "obstacle" in item.PARAMS and "obstacles" in values:
        # It takes one object or a collection, in place of either.
        given = values.pop("obstacles")
        name = "obstacle" if getattr(given, "id_type", "") == "OBJECT" else "obstacles"
        values = {"obstacle": None, "obstacles": None, name: given} | values
    values = {full_name(item, name): value for name, value in values.items()}
    if getattr(values.get("source"), "id_type", "") == "COLLECTION" and item.kind == "mesh":
        values["collection"] = values.pop("source")
    values = sounds.with_strip(item, values)
    if (shape := values.get("falloff")) in ("curve", "mesh") and "falloff_object" in values:
        values[f"falloff_{shape}"] = values.pop("falloff_object")
    if {"count", "share"} <= values.keys() and "use_share" not in values and "share" in item.PARAMS:
        raise MusterError("Give a count or a share, not both")
    if item.NOUN == "order":
        values = _on_its_level(item, values)
    if isinstance(order := values.get("order"), Order):
        if item.NOUN == "cue" and order.id_data != edit.obj:
            raise validation.wrong("order", order, "one of this formation's own orders")
        values |= {
            "order": order.index,
            **({} if item.NOUN == "cue" else {"formation": order.id_data}),
        }
    if "name" in values and "label" in item.bl_rna.properties:
        name = validation.checked(p.text("", "").named("name"), values.pop("name"))
        if item.NOUN == "role":
            links.rename_role(edit, item.name, name)
        if item.NOUN == "part":
            parts.rename(edit, item, name)
        edit.put(item, "default_name", "")
        edit.put(item, "name", name)
    for name in values.keys() & {"part", "falloff_part"}:
        if isinstance(part := values[name], Listed):
            values[name] = FIRST_PART if part._item().NOUN == "cue" else part.name
    if values.get("part") and item.NOUN == "behavior" and not links.cue_of(item):
        raise MusterError("Only a cue's behavior has a part. On the formation, give a falloff_part")
    if isinstance(roles := values.get("roles"), list | tuple):
        values["roles"] = ", ".join(e.name if isinstance(e, Role) else str(e) for e in roles)
    for name in values.keys() & {"action", "walk_action", "idle_action"} & item.PARAMS.keys():
        given = values[name] if isinstance(values[name], list | tuple) else [values[name]]
        if len(given) > len(names := with_others(name)):
            raise validation.wrong(name, given, f"at most {len(names)} actions")
        values |= dict(itertools.zip_longest(names, given)) | {
            n: values[n] for n in names[1:] if n in values
        }
    if cue := fitting.held_larger(item, values.keys()):
        edit.put(cue, "min_spacing", 0)
    edit.set(item, moments.with_links(item, values, store.settings_of(item)))
    sounds.fit(edit, item, set(values))
    if item.NOUN == "behavior" and (cue := links.cue_of(item)):
        ranges.tie(edit, [cue])
    if "walk_action" in item.PARAMS:
        gaits.fit(edit, item, set(values))
        sizes.fit(edit, item, set(values))
    elif item.NOUN == "casualty" and "action" in values:
        sizes.lay(edit, item)
    elif item.NOUN == "clip" and "action" in values:
        gaits.measure_clip(edit, item)


def _on_its_level(order: Any, values: dict[str, Any]) -> dict[str, Any]:
    """The values, in which a goal without a height is as high as the one before it."""
    goal, obj = values.get("to"), order.id_data
    if (
        not (isinstance(goal, Sized) and len(goal) == 2)
        or obj.muster.ground
        or obj.muster.more_ground
    ):
        return values
    earlier = itertools.takewhile(lambda each: each != order, obj.muster.order_list)
    heights = [
        each.move.to[2] for each in earlier if each.kind == "move" and not each.move.to_object
    ]
    start = Reader(scene_of(obj)).matrix(obj)(obj.muster.time_origin)[2, 3]
    return values | {"to": (*cast(Any, goal), float([start, *heights][-1]))}


def replace_route(
    edit: store.Edit, route: Any, kind: str | None, settings: Mapping[str, Any]
) -> None:
    if kind is None:
        edit.put(route, "kind", "none")
        edit.set(route, settings)
    else:
        edit.reset(route)
        edit.reset(getattr(route, route.REGISTRY.find(kind).name))
        set_values(edit, route, {"kind": kind, **settings})
        store.fill_defaults(route)


def choose_kind(edit: store.Edit, item: Any, name: Any) -> None:
    kind = item.REGISTRY.find(name)
    fields.fit_to_scene(getattr(item, kind.name), scene_of(edit.obj))
    edit.choose_kind(item, name)


def add_item(edit: store.Edit, owner: Any, noun: str, values: Mapping[str, Any]) -> Any:
    """A new item at the end of one of `owner`'s lists."""
    path, active = owner.path_from_id(), getattr(owner, f"active_{noun}")
    item = lists.add(owner, noun)
    uid = item.uid

    def take_back() -> None:
        again = edit.obj.path_resolve(path)
        items = getattr(again, f"{noun}_list")
        items.remove([each.uid for each in items].index(uid))
        setattr(again, f"active_{noun}", active)

    edit.on_failure(take_back)
    fields.fit_to_scene(item, scene_of(edit.obj))
    store.fill_defaults(item)
    set_values(edit, item, values)
    return item


def key_values(obj: Any, find: Callable[[], Any], frame: float, values: Mapping[str, Any]) -> None:
    frame = validation.checked(FRAME, frame)
    values = {full_name(find(), name): value for name, value in values.items()}
    if not values:
        raise MusterError("Name at least one setting to key")
    with change(obj) as edit:
        edit.set(find(), values)
        settings = store.settings_of(find())
        for name in values:
            if not settings[name].param.keyable:
                allowed = ", ".join(key for key, each in settings.items() if each.param.keyable)
                raise MusterError(f"{name} cannot be keyed. These can: {allowed}")
    list(lists.own_actions(obj))
    for name in values:
        settings[name].holder.keyframe_insert(name, frame=frame, group="Muster")
    _as_keyed(obj, [settings[name] for name in values])


def _as_keyed(obj: Any, settings: Sequence[store.Setting]) -> None:
    """Give settings their keys' value on this frame. Another would show as an unkeyed edit."""
    channels, now = Channels(obj, None), scene_of(obj).frame_current_final
    with store.editing(obj):
        for holder, param in settings:
            path = holder.path_from_id(param.name)
            if path in channels.keyed:
                setattr(
                    holder,
                    param.name,
                    channels.setting(path, param, store.read(holder, param))(now),
                )


class Handle:
    """A part of a formation, whose settings read and assign as attributes."""

    _obj: Any
    _steps: tuple[tuple[str, int], ...]

    def __init__(self, obj: Any, steps: tuple[tuple[str, int], ...]) -> None:
        """`steps` has the list and the uid of the item, after those of its owner."""
        vars(self).update(_obj=obj, _steps=steps)

    @property
    def id_data(self) -> Any:
        """The formation's object."""
        return self._obj

    def _formation(self) -> Any:
        if is_removed(self._obj):
            raise MusterError("The formation has been deleted, or replaced by undo. Get it again")
        return self._obj.muster

    def _locate(self) -> tuple[Any, str, int]:
        item = self._formation()
        for noun, uid in self._steps:
            items = getattr(owner := item, f"{noun}_list")
            uids = shapes.rows(items, "uid", 1, np.int32).ravel().tolist()
            if uid not in uids:
                raise MusterError(f"This {noun} has been removed")
            item = items[uids.index(uid)]
        return owner, noun, uids.index(uid)

    def _item(self) -> Any:
        owner, noun, index = self._locate()
        return getattr(owner, f"{noun}_list")[index]

    def _start_if_last(self) -> float | None:
        """The start of the last cue, if this is that cue or a part of it."""
        cues = self._formation().cue_list
        return cues[-1].start if cues and self._steps[:1] == (("cue", cues[-1].uid),) else None

    def set(self, **settings: Any) -> Any:
        """Change settings. A wrong one raises, and nothing changes."""
        self._item()
        with change(
            self._obj, None if settings.keys() & {"start", "trigger"} else self._start_if_last()
        ) as edit:
            set_values(edit, self._item(), settings)
        return self

    def key(self, frame: float, **settings: Any) -> Any:
        """Set number settings, and keyframe them on `frame`."""
        self._item()
        key_values(self._obj, self._item, frame, settings)
        return self

    def data_path(self, name: str) -> str:
        """A setting's data path on the formation object, for `driver_add`."""
        settings = store.settings_of(self._item())
        validation.declared({key: each.param for key, each in settings.items()}, name, "")
        return str(settings[name].holder.path_from_id(name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        item = self._item()
        settings, name = store.settings_of(item), full_name(item, name)
        if name in settings and links.link_of(*settings[name]):
            with probe.session():
                frame = read(self._obj, alone=True).frame_of(settings[name].holder, name)
            return frame if math.isfinite(frame) else None
        if name == "start" and links.is_on_marker_moment(item):
            return self.begins.frame
        if name in settings:
            return store.read(*settings[name])
        if name in ("kind", "layout") and item.REGISTRY:
            return item.kind
        raise AttributeError(f"No setting {name!r}. There are: {', '.join(settings)}")

    def __setattr__(self, name: str, value: Any) -> None:
        self.set(**{name: value})

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *store.settings_of(self._item())]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Handle) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self._steps)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {display_name(self._item())} of {self._obj.name}>"


class Timed(Handle):
    """A part of a formation that begins and ends."""

    @property
    def begins(self) -> Moment:
        """The moment on which it begins, for a `start` or an `end` to follow."""
        return moments.of_item(self._item(), "begins")

    @property
    def ends(self) -> Moment:
        """The moment on which it ends."""
        return moments.of_item(self._item(), "ends")


class Listed(Handle):
    """An item of one of a formation's lists."""

    @property
    def name(self) -> str:
        """Its own name, or else its kind's."""
        return display_name(self._item())

    @property
    def uid(self) -> int:
        """A number that stays with it."""
        return self._steps[-1][1]

    @property
    def index(self) -> int:
        """Its place in its list."""
        return self._locate()[2]

    def move(self, index: int) -> None:
        """Move it to another place in its list. Its keys and drivers go with it."""
        owner, noun, old = self._locate()
        last = len(getattr(owner, f"{noun}_list")) - 1
        new = validation.checked(p.whole(0, "", high=last).named("index"), index)
        with store.editing(self._obj):
            lists.move(owner, noun, old, new)

    def remove(self) -> None:
        """Take it away, with its keys and drivers."""
        owner, noun, index = self._locate()
        if noun == "cue" and len(owner.cue_list) == 1:
            raise MusterError("A formation needs at least one cue")
        with store.editing(self._obj) as edit, probe.session():
            ranges.note_frames(edit)
            if noun == "cue" and any(each.cue == self.uid for each in owner.selection_list):
                selections.settle(edit)
            lists.remove(owner, noun, index)


@probe.in_sessions
class Falloff(Listed):
    """What says how strongly a behavior acts on each unit."""

    def add_falloff_object(self) -> Any:
        """Put an empty in the middle of the units, as its falloff. Returns the empty."""
        store.refuse_linked(self._obj)
        return props.add_falloff_object(self._item())


@probe.in_sessions
class Behavior(Falloff, Timed):
    """A layer of motion."""

    @property
    def falloffs(self) -> list[Falloff]:
        """Those that it has besides its own."""
        return handles(Falloff, self._obj, self._item(), "falloff", self._steps)

    def add_falloff(self, kind: str, blend: str = "multiply", **settings: Any) -> Falloff:
        """Join one more falloff to those that it has: by multiply, add, subtract, min or max."""
        self._item()
        with change(self._obj) as edit:
            add_item(edit, self._item(), "falloff", {"falloff": kind, "blend": blend, **settings})
        return self.falloffs[-1]


class Role(Listed):
    """A named group of units."""


@probe.in_sessions
class Clip(Listed, Timed):
    """An action that characters play for a while."""

    @property
    def units(self) -> list[int]:
        """The numbers of those who play it."""
        player = player_of(self._obj)
        at = sum(bool(each.action) for each in self._formation().clip_list[: self.index])
        if not (player.acting and self._item().action):
            return []
        return np.flatnonzero(player.acting.players_of(player.snapshot.clips[at])).tolist()


@probe.in_sessions
class Order(Listed, Timed):
    """Something that the formation is told to do."""

    @property
    def frames(self) -> tuple[float | None, float | None]:
        """The frames on which it begins and ends. None where that never comes."""
        start, end = player_of(self._obj).view.order_frames(self.index)
        return start if start < math.inf else None, end if end < math.inf else None


@probe.in_sessions
class Casualties(Listed, Timed):
    """Some units that fall."""

    @property
    def units(self) -> list[int]:
        """The numbers of those who fall."""
        return player_of(self._obj).view.fallen(self.index)


@probe.in_sessions
class Pyro(Listed, Timed):
    """Some drones that fire one of their channels."""

    @property
    def units(self) -> list[int]:
        """The numbers of those who fire."""
        return [int(each) for each in salvos_of(player_of(self._obj))[self.index].units]


class Single(Handle):
    """A group that a formation has exactly one of."""

    def _item(self) -> Any:
        return getattr(self._formation(), f"{type(self).__name__.lower()}_settings")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._obj.name}>"


class Route(Single, Timed):
    """What moves the anchor, or a cue's detachment."""

    def _item(self) -> Any:
        return (Handle._item(self) if self._steps else self._formation()).route_settings


class Steering(Single):
    """How units chase their slots."""


def handles(
    kind: type[Handle], obj: Any, owner: Any, noun: str, steps: tuple[Any, ...] = ()
) -> list[Any]:
    return [kind(obj, (*steps, (noun, item.uid))) for item in getattr(owner, f"{noun}_list")]


def planned(cue: Listed) -> tuple[Player, CueView]:
    """The formation's player, and a cue as it plans it."""
    index = cue.index
    player = player_of(cue.id_data)
    return player, player.view.listed[index]
