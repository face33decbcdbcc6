"""Save and apply presets, and copy settings from one formation to another."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core import presets
from ..core.errors import MusterError
from ..core.formats.trajectories import member_names
from ..core.params import FILES, REFERENCES
from ..host import blobs, compat, lists, options, scratch, store
from ..host.references import is_formation
from .changes import faults
from .creation import new_formation
from .exchange import as_path
from .handles import add_item, choose_kind

_EXTRAS = {**options.UNIT, **options.GAIT}
_TIMING = ("start", "duration", "trigger", "marker", "waypoint", "trigger_distance")


def user_path(type: str, name: str) -> Path:
    """Where one of the user's own presets is kept. Its name cannot lead out of that folder."""
    package = __package__.rpartition(".")[0]
    folder = bpy.utils.extension_path_user(package, path=f"presets/{type}", create=True)
    return Path(folder, member_names([name])[0]).with_suffix(".json")


def user_presets(type: str) -> list[Path]:
    # Installed with pip, Muster has no extension folder.
    return (
        sorted(user_path(type, "any").parent.glob("*.json"))
        if __package__.startswith("bl_ext.")
        else []
    )


class Dump:
    """Settings as plain data. With `portable`, what points at this file's data is left out."""

    def __init__(self, obj: Any, portable: bool) -> None:
        self._obj, self._portable = obj, portable
        self.omitted: list[str] = []
        animation = obj.animation_data
        curves = [*compat.curves_in_use(animation), *animation.drivers] if animation else []
        self._animated = {curve.data_path for curve in curves}

    def _values(self, settings: Mapping[str, store.Setting], label: str) -> dict[str, Any]:
        values = {}
        for name, (holder, param) in settings.items():
            value = store.read(holder, param)
            if param.keyable and holder.path_from_id(name) in self._animated:
                self.omitted.append(f"{label}: the keys or driver of {name}")
            if param.type in FILES:
                values[name] = {
                    "path": Path(value).name if self._portable else value,
                    "content": dict(store.content(holder, param)),
                }
            elif param.type not in REFERENCES or not self._portable:
                values[name] = _tidy(value) if param.type in ("float", "vector", "color") else value
            elif value is not None:
                self.omitted.append(f"{label}: the {name.replace('_', ' ')} {value.name!r}")
        return values

    def _needs_reference(self, item: Any, *names: str) -> bool:
        return self._portable and any(
            param.type in REFERENCES
            and not param.optional
            and param.applies(lambda other, h=holder: getattr(h, other))
            and (not names or name in names)
            for name, (holder, param) in store.settings_of(item).items()
        )

    def _item(self, item: Any, label: str) -> dict[str, Any]:
        if store.kind_of(item) is None:
            raise MusterError(f"{label}: this version of Muster does not know its kind")
        return {"kind": item.kind, "settings": self._values(store.settings_of(item), label)}

    def behaviors(self, owner: Any) -> list[dict[str, Any]]:
        found = []
        for item in owner.behavior_list:
            found.append({"name": item.name, **self._item(item, f"Behavior {item.label}")})
            found[-1]["settings"]["mute"] |= self._needs_reference(item)
        return found

    def cue(self, index: int) -> dict[str, Any]:
        item = self._obj.muster.cue_list[index]
        cue = {
            "name": item.name,
            **self._item(item, f"Cue {index + 1} ({item.label})"),
            "behaviors": self.behaviors(item),
        }
        cue |= {
            f"{name}s": [[pair.first, pair.second] for pair in getattr(item, f"{name}_list")]
            for name in ("pin", "swap")
        }
        settings = cue["settings"]
        if self._portable and settings["facing"] == "target":
            settings["facing"] = "inherit"
        if self._needs_reference(item, "trigger_object"):
            settings |= {
                "trigger": "frame",
                "start": self._obj.muster.cues[index].start_frame or item.start,
            }
        if self._needs_reference(item, "source", "image"):
            # The slots themselves can go where their source cannot.
            show, number = self._obj.muster.cues[index].placed()
            slots = show.plan.lineup.stages[number].unarranged(show.plan.lineup.rest_frame(number))
            colors = () if slots.colors is None else slots.colors[:, :3]
            cue["kind"], cue["settings"] = (
                "custom",
                {name: settings[name] for name in item.PARAMS if name in settings}
                | {"points": slots.positions, "colors": colors, "auto_count": True},
            )
        return cue

    def formation(self) -> dict[str, Any]:
        formation = self._obj.muster
        own = {
            name: each
            for name, each in store.own_settings(formation).items()
            if name not in {**options.DISPLAY, **options.BAKE}
        }
        settings, route = self._values(own, "Formation"), formation.route_settings
        if self._portable and settings["facing"] == "target":
            settings["facing"] = "formation"
        if formation.member_list:
            self.omitted.append("Formation: your own objects as its units")
        if any(not path.startswith("muster.") for path in self._animated):
            self.omitted.append("Formation: the keys or drivers of its object")
        way = None if route.kind == "none" else self._item(route, "Route")
        return {
            "settings": settings,
            "steering": self._values(store.own_settings(formation.steering_settings), "Steering"),
            "limits": self._values(store.own_settings(formation.limits_settings), "Limits"),
            "roles": [
                {
                    "name": role.name,
                    "settings": self._values(store.own_settings(role), f"Role {role.name}"),
                }
                for role in formation.role_list
            ],
            "cues": [self.cue(index) for index in range(len(formation.cue_list))],
            "behaviors": self.behaviors(formation),
            "route": None if way and self._needs_reference(route) else way,
        }


def _tidy(value: Any) -> Any:
    """The shortest decimal that is the same single-precision number."""
    return tuple(map(_tidy, value)) if isinstance(value, tuple) else float(str(np.float32(value)))


def save(obj: Any, path: Any, type: str, cue: int | None = None) -> list[str]:
    """Returns what the preset could not carry."""
    dump = Dump(obj, portable=True)
    if type == "behaviors":
        data: Any = dump.behaviors(obj.muster if cue is None else obj.muster.cue_list[cue])
    else:
        data = dump.formation() if cue is None else dump.cue(cue)
    presets.write(as_path(path), {"type": type, "omitted": dump.omitted, type: data})
    return dump.omitted


def load(path: Any) -> dict[str, Any]:
    return presets.read(as_path(path), _EXTRAS)


def _fill(edit: store.Edit, item: Any, values: Mapping[str, Any]) -> None:
    settings = store.settings_of(item)
    files = {name: value for name, value in values.items() if settings[name].param.type in FILES}
    # A formation cannot point at itself, as a copy of its follower would.
    edit.set(
        item,
        {
            name: value
            for name, value in values.items()
            if name not in files and not (isinstance(value, bpy.types.ID) and value == edit.obj)
        },
    )
    for name, value in files.items():
        edit.put(settings[name].holder, name, value["path"])
        edit.put(settings[name].holder, f"{name}_content", blobs.to_text(value["content"]))


def _replace(edit: store.Edit, owner: Any, noun: str, items: list[dict[str, Any]]) -> None:
    for index in reversed(range(len(getattr(owner, f"{noun}_list")))):
        lists.remove(owner, noun, index)
    for data in items:
        _add(edit, owner, noun, data)


def _add(edit: store.Edit, owner: Any, noun: str, data: Mapping[str, Any]) -> Any:
    item = add_item(edit, owner, noun, {key: data[key] for key in ("kind", "name") if key in data})
    _fill(edit, item, data["settings"])
    if noun == "cue":
        _replace(edit, item, "behavior", data["behaviors"])
        for name in ("pin", "swap"):
            for first, second in data[f"{name}s"]:
                pair = getattr(item, f"{name}_list").add()
                pair.first, pair.second = first, second
    return item


def _put(edit: store.Edit, preset: Mapping[str, Any], cue: int | None) -> None:
    formation, data = edit.obj.muster, preset[preset["type"]]
    if preset["type"] == "behaviors":
        _replace(edit, formation if cue is None else formation.cue_list[cue], "behavior", data)
    elif preset["type"] == "cue":
        known = {role.name for role in formation.role_list}
        roles = ", ".join(
            name.strip()
            for name in data["settings"].get("roles", "").split(",")
            if name.strip() in known
        )
        kept = (
            {}
            if cue is None
            else {name: getattr(formation.cue_list[cue], name) for name in _TIMING}
        )
        _add(
            edit,
            formation,
            "cue",
            {**data, "settings": {**data["settings"], "roles": roles, **kept}},
        )
        if cue is not None:
            # It stays the same cue to whoever holds it.
            formation.cue_list[-1].uid = formation.cue_list[cue].uid
            lists.remove(formation, "cue", cue)
            lists.move(formation, "cue", len(formation.cue_list) - 1, cue)
    else:
        for group, name in (
            (formation, "settings"),
            (formation.steering_settings, "steering"),
            (formation.limits_settings, "limits"),
        ):
            # A preset has no models, so the formation keeps its own.
            _fill(
                edit,
                group,
                {
                    key: value
                    for key, value in data[name].items()
                    if key != "unit_type" or "unit_object" in data[name]
                },
            )
        for noun in ("role", "cue", "behavior"):
            _replace(edit, formation, noun, data[f"{noun}s"])
        route = formation.route_settings
        edit.put(route, "kind", "none")
        if data["route"]:
            choose_kind(edit, route, data["route"]["kind"])
            _fill(edit, route, data["route"]["settings"])


def build(scene: Any, name: str, preset: Mapping[str, Any]) -> Any:
    """A new formation from a preset of any type."""
    try:
        with new_formation(scene, name) as edit:
            if preset["type"] == "behaviors":
                add_item(edit, edit.obj.muster, "cue", {"layout": "grid"})
            _put(edit, preset, None)
    except (KeyError, IndexError, ValueError) as error:
        if isinstance(error, MusterError):
            raise MusterError(f"The preset {name!r} does not work. {error}") from None
        raise MusterError(f"The preset {name!r} has a file's content that is damaged") from error
    return edit.obj.muster


def apply(obj: Any, preset: Mapping[str, Any], cue: int | None = None) -> list[str]:
    """Replaces the formation's settings, a cue or a stack.

    Returns what the preset does not carry.
    """
    if preset["type"] == "cue" and cue is None:
        cue = min(obj.muster.active_cue, len(obj.muster.cue_list) - 1)
    # Removed keys cannot be brought back, so the preset is first tried on a copy.
    with scratch.leaving_nothing("objects", "actions"):
        trial, before = obj.copy(), faults(obj)
        with suppress(IndexError):
            obj.users_collection[0].objects.link(trial)
        try:
            with store.editing(trial) as edit:
                _put(edit, preset, cue)
            broken = [fault for fault in faults(trial) if fault not in before]
        except (KeyError, IndexError) as error:
            raise MusterError("The preset has a file's content that is damaged") from error
    if broken:
        raise MusterError(f"The preset does not fit {obj.name}. {broken[0]}")
    with store.editing(obj) as edit:
        _put(edit, preset, cue)
    return list(preset["omitted"])


def copy(source: Any, target: Any) -> list[str]:
    if source == target or not is_formation(target):
        raise MusterError("Settings can only be copied to another formation")
    dump = Dump(source, portable=False)
    return apply(
        target, {"type": "formation", "formation": dump.formation(), "omitted": dump.omitted}
    )
