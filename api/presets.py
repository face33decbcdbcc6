"""Save and apply presets, and copy settings from one formation to another."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..core.base.errors import MusterError
from ..core.formats import presets
from ..core.model.lists import LISTS
from ..core.model.when import EDGES, When
from ..core.schema import validation
from ..core.schema.params import FILES
from ..host.blender import scratch
from ..host.blender.paths import as_path, shipped_presets
from ..host.blender.scenes import markers_of, scene_of
from ..host.edits import ranges
from ..host.edits.dump import Dump
from ..host.migrations.presets import upgrade_applied
from ..host.read.problems import new_among
from ..host.stored import blobs, links, lists, options, store, vault
from ..host.stored.links import Link
from ..host.stored.references import is_formation
from . import selections
from .changes import problems_of
from .creation import new_formation
from .handles import add_item, choose_kind

_EXTRAS = {**options.UNIT, **options.GAIT, **options.NAMES, **options.WORLD}
# The data of each item that was added, and the noun and uid that name it now.
_Placed = list[tuple[Mapping[str, Any], tuple[str, int]]]
_NO_ROSTER = {"unit_ids": (), "next_unit_id": 0, "unit_ids_for": 0, "given_names": ""}
_TIMING = (
    "start",
    "duration",
    "duration_beats",
    "speed",
    "trigger",
    "marker",
    "lead",
    "locked",
    "waypoint",
    "order",
    "trigger_distance",
)


def _drop_what_names_units(behavior: dict[str, Any], omitted: list[str], keeps_parts: bool) -> None:
    settings = behavior["settings"]
    for own in (settings, *(each["settings"] for each in behavior["falloffs"])):
        if own["falloff"] == "selection":
            omitted.append(f"A behavior's selection {own['falloff_selection']!r}")
            own["falloff"], settings["mute"] = "none", True
        if not keeps_parts and (settings["part"] or own["falloff"] == "part"):
            omitted.append("The part that a behavior is for")
            own["falloff"], settings["part"] = own["falloff"].replace("part", "none"), ""


def save(obj: Any, path: Any, type: str, cue: int | None = None) -> list[str]:
    """Write a preset file. Returns what it could not carry."""
    dump = Dump(obj, portable=True, whole=type == "formation")
    if type == "behaviors":
        data: Any = dump.behaviors(obj.muster if cue is None else obj.muster.cue_list[cue])
    else:
        data = dump.formation() if cue is None else dump.cue(cue)
    for shape in (data, *data["parts"]) if type == "cue" else ():
        if name := shape["settings"].get("selection"):
            dump.omitted.append(f"The units of the selection {name!r}")
    if type != "formation":
        for behavior in data if type == "behaviors" else data["behaviors"]:
            _drop_what_names_units(behavior, dump.omitted, keeps_parts=type == "cue")
    presets.write(as_path(path), {"type": type, "omitted": dump.omitted, type: data})
    return dump.omitted


def load(path: Any) -> dict[str, Any]:
    """A preset's data, from its file or from the name of one that comes with Muster."""
    shipped = {each.stem: each for each in shipped_presets("behaviors")}
    return presets.read(shipped.get(str(path)) or as_path(path), _EXTRAS)


def _fill(edit: store.Edit, item: Any, values: Mapping[str, Any]) -> None:
    settings = store.settings_of(item)
    files = {name: value for name, value in values.items() if settings[name].param.type in FILES}
    edit.set(item, {name: value for name, value in values.items() if name not in files})
    for name, value in files.items():
        edit.put(settings[name].holder, name, value["path"])
        edit.put(settings[name].holder, f"{name}_content", blobs.to_text(value["content"]))
        edit.put(settings[name].holder, f"{name}_digest", "")


def _link_up(edit: store.Edit, placed: _Placed, uids: Mapping[int, int]) -> None:
    """Have new items follow what they did. `uids` are the ids that stand for other items still."""
    items = {links.named(item): item for item in links.items_in(edit.obj.muster)}
    uids = {**uids, 0: 0, **{data["id"]: uid for data, (_, uid) in placed if data.get("id")}}
    markers = dict(markers_of(scene_of(edit.obj)))
    for data, named in placed:
        for name, fields in data.get("follows", {}).items():
            link = Link(When(**{n: fields[n] for n in fields if n != "of"}), fields.get("of"))
            when, item = link.when, items[named]
            if when.event not in EDGES or link.formation:
                is_there = link.formation or when.event == "beat" or when.marker in markers
            else:
                link = Link(replace(when, uid=uids.get(when.uid, -1)))
                is_there = (
                    links.cue_of(item)
                    if link.is_to_own_cue
                    else (when.noun, link.when.uid) in items
                )
            edit.set(item, {name: link} if is_there else {})


def _replace(
    edit: store.Edit, placed: _Placed, owner: Any, noun: str, items: list[dict[str, Any]]
) -> None:
    for index in reversed(range(len(getattr(owner, f"{noun}_list")))):
        lists.remove(owner, noun, index)
    for data in items:
        _add(edit, placed, owner, noun, data)


def _put_route(
    edit: store.Edit, placed: _Placed, route: Any, data: Mapping[str, Any] | None
) -> None:
    edit.put(route, "kind", "none")
    if data:
        choose_kind(edit, route, data["kind"])
        _fill(edit, route, data["settings"])
        placed.append((data, links.named(route)))


def _add(edit: store.Edit, placed: _Placed, owner: Any, noun: str, data: Mapping[str, Any]) -> Any:
    item = add_item(edit, owner, noun, {key: data[key] for key in ("kind", "name") if key in data})
    _fill(edit, item, data["settings"])
    placed.append((data, links.named(item)))
    for each in data.get("falloffs", ()):
        _add(edit, _Placed(), item, "falloff", each)
    if noun == "cue":
        _replace(edit, placed, item, "part", data["parts"])
        _replace(edit, placed, item, "behavior", data["behaviors"])
        _put_route(
            edit,
            placed,
            item.route_settings,
            data.get("route") if store.is_for_some(item) else None,
        )
        for name in ("pin", "swap"):
            for first, second in data[f"{name}s"]:
                pair = getattr(item, f"{name}_list").add()
                pair.first, pair.second = first, second
    return item


def _for_known_units(formation: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a cue or a part, without the roles and selections that are not there."""
    settings, known = dict(data["settings"]), {role.name for role in formation.role_list}
    named = map(str.strip, settings.get("roles", "").split(","))
    settings["roles"] = ", ".join(name for name in named if name in known)
    if settings.get("selection") not in formation.selection_list.keys():  # noqa: SIM118
        settings.pop("selection", None)
    return settings


def _put_cue(edit: store.Edit, placed: _Placed, data: Mapping[str, Any], index: int | None) -> None:
    """Put a preset's cue in place of one, whose timing stays, or else at the end."""
    formation, settings = edit.obj.muster, _for_known_units(edit.obj.muster, data)
    parts = [each | {"settings": _for_known_units(formation, each)} for each in data["parts"]]
    if index is not None:
        settings |= {name: getattr(formation.cue_list[index], name) for name in _TIMING}
    follows = data.get("follows", {}) if index is None else {}
    _add(
        edit,
        placed,
        formation,
        "cue",
        {**data, "settings": settings, "follows": follows, "parts": parts},
    )
    if index is not None:
        # It stays the same cue to whoever holds it, or follows it.
        new, old = formation.cue_list[-1], formation.cue_list[index]
        placed[:] = [
            (own, (noun, old.uid if uid == new.uid else uid)) for own, (noun, uid) in placed
        ]
        for name in ("uid", "start_follows", "start_formation"):
            setattr(new, name, getattr(old, name))
        lists.remove(formation, "cue", index)
        lists.move(formation, "cue", len(formation.cue_list) - 1, index)


def _put_formation(edit: store.Edit, placed: _Placed, data: Mapping[str, Any]) -> None:
    formation, settings = edit.obj.muster, _NO_ROSTER | data["settings"]
    if "unit_object" not in settings and settings.get("unit_type") != "glow":
        # A preset has no models, so the formation keeps its own.
        settings.pop("unit_type", None)
    _fill(edit, formation, settings)
    _fill(edit, formation.steering_settings, data["steering"])
    _fill(edit, formation.limits_settings, data["limits"])
    formation.selection_list.clear()
    for name, units in data["selections"].items():
        selections.store_units(edit, name, units)
    for each in LISTS.values():
        if each.plural in data:
            _replace(edit, placed, formation, each.noun, data[each.plural])
    _put_route(edit, placed, formation.route_settings, data["route"])
    for name, tie in data.get("slot_selections", {}).items():
        edit.set(formation.selection_list[name], tie | {"cue": formation.cue_list[tie["cue"]].uid})


def _put(edit: store.Edit, preset: Mapping[str, Any], cue: int | None) -> None:
    formation, data, placed = edit.obj.muster, preset[preset["type"]], _Placed()
    if preset["type"] == "behaviors":
        _replace(
            edit, placed, formation if cue is None else formation.cue_list[cue], "behavior", data
        )
    elif preset["type"] == "cue":
        _put_cue(edit, placed, data, cue)
    else:
        _put_formation(edit, placed, data)
    for each in () if formation.audience else formation.cue_list:
        edit.set(each, {"face_audience": False, "perspective": False})
    _link_up(edit, placed, {})
    upgrade_applied(edit, preset)
    ranges.tie(edit)


def add_copy(edit: store.Edit, cue: Mapping[str, Any]) -> None:
    """Add a cue from the data of another of the same formation."""
    placed, uids = _Placed(), [links.named(item)[1] for item in links.items_in(edit.obj.muster)]
    _add(edit, placed, edit.obj.muster, "cue", cue)
    _link_up(edit, placed, dict(zip(uids, uids, strict=True)))


def build(scene: Any, name: str, preset: Mapping[str, Any]) -> Any:
    """A new formation from a preset of any type."""
    try:
        with new_formation(scene, name) as edit:
            if preset["type"] == "behaviors":
                add_item(edit, edit.obj.muster, "cue", {"layout": "grid"})
            _put(edit, preset, None)
    except MusterError as error:
        raise MusterError(f"The preset {name!r} does not work. {error}") from None
    return edit.obj.muster


def _try_out(obj: Any, preset: Mapping[str, Any], cue: int | None) -> None:
    """Raise if a preset does not work on a copy. Removed keys could not be brought back."""
    with scratch.leaving_nothing("objects", "actions", "meshes"):
        trial, before = obj.copy(), problems_of(obj)
        for collection in obj.users_collection[:1]:
            collection.objects.link(trial)
        with store.editing(trial) as edit:
            _put(edit, preset, cue)
        broken = new_among(problems_of(trial), before)
    if broken:
        raise MusterError(f"The settings do not fit {obj.name}. {broken.message}")


def apply(objects: Sequence[Any], preset: Mapping[str, Any], cue: int | None = None) -> list[str]:
    """Replace the settings, a cue or a stack of all, or of none. Returns what is not carried."""
    if preset["type"] == "cue" and cue is None:
        cue = min(objects[0].muster.active_cue, len(objects[0].muster.cue_list) - 1)
    for obj in objects:
        store.refuse_linked(obj)
        _try_out(obj, preset, cue)
    for obj in objects:
        with store.editing(obj) as edit:
            _put(edit, preset, cue)
            if preset["type"] == "formation":
                # None of the approved cues is left.
                vault.sign_off(obj, vault.APPROVAL, None)
    return list(preset["omitted"])


def copy(source: Any, formations: Any) -> list[str]:
    if not isinstance(formations, Iterable):
        raise validation.wrong("formations", formations, "a list of formations")
    targets = [getattr(each, "id_data", None) for each in formations]
    if source in targets or not all(map(is_formation, targets)):
        raise MusterError("Settings can only be copied to other formations")
    dump = Dump(source, portable=False)
    data = dump.formation()
    for target in dump.referenced.intersection(targets):
        raise MusterError(f"{source.name} points at {target.name}, which cannot point at itself")
    return apply(targets, {"type": "formation", "formation": data, "omitted": dump.omitted})
