"""Presets as JSON: plain data that is validated completely, and runs no code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import MusterError
from ..model.limits import Limits
from ..model.lists import FURTHER_FALLOFFS, LISTS, PARTS, ItemList
from ..model.when import EDGES
from ..schema import params as p
from ..schema import validation
from ..schema.params import FILES, REFERENCES, Param
from ..schema.registry import ROUTES
from ..schema.settings import (
    FormationSettings,
    RoleSettings,
    SteeringSettings,
)
from .files import as_text, read_bytes, written_whole
from .preset_content import CONTENT, is_whole
from .preset_migrations import MIGRATIONS, without_retired

FORMAT, VERSION = "muster-preset", 3


TYPES = ("formation", "cue", "behaviors")
_MOST_ITEMS = 10_000
_NAME = p.text("", "").named("name")
_ID = p.seed()
_WHEN = {
    "event": p.choice("", "", dict.fromkeys((*EDGES, "marker", "beat"), "")),
    "beats": p.number(0, "", low=-2e6, high=2e6),
    "offset": p.frame(0, ""),
    "marker": _NAME,
    "noun": p.choice("", "", dict.fromkeys((*LISTS, "route", ""), "")),
    "uid": _ID,
}
_UNITS = p.numbers("", low=0)


def write(path: Path, preset: Mapping[str, Any]) -> None:
    whole = {"format": FORMAT, "version": VERSION, **preset}
    with written_whole(path) as temporary:
        temporary.write_text(json.dumps(whole, indent=1, default=np.ndarray.tolist) + "\n", "utf-8")


def read(path: Path, extras: Mapping[str, Param]) -> dict[str, Any]:
    """A preset file's checked data. `extras` are the host's settings of a formation or role."""
    try:
        data = json.loads(as_text(read_bytes(path), path.name))
    except json.JSONDecodeError as error:
        raise MusterError(
            f"{path.name}, line {error.lineno}: this is not JSON. {error.msg}"
        ) from None
    except RecursionError:
        raise MusterError(f"{path.name} is nested too deeply to be a preset") from None
    try:
        return _Checker(extras).preset(data)
    except MusterError as error:
        raise error.about(path.name) from None


def _fields(
    where: str,
    value: Any,
    allowed: tuple[str, ...] | Mapping[str, Any],
    required: tuple[str, ...] = (),
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise validation.wrong(where, value, "an object")
    for name in value.keys() - set(allowed):
        raise validation.unknown(f"field in {where}:", name, allowed)
    for name in set(required) - value.keys():
        raise MusterError(f"{where} has no {name!r}")
    return value


def _listed(where: str, value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, list) or len(value) > _MOST_ITEMS:
        raise validation.wrong(where, value, f"a list of up to {_MOST_ITEMS:,} items")
    return [(f"{where}[{at}]", item) for at, item in enumerate(value)]


def _value(where: str, param: Param, value: Any) -> Any:
    if param.type not in FILES:
        return validation.checked(param.named(where), value)
    _fields(where, value, ("path", "content"), ("path", "content"))
    content = {}
    for name, rows in _fields(f"{where}.content", value["content"], CONTENT[param.type]).items():
        kind, shape = CONTENT[param.type][name]
        try:
            content[name] = np.array(rows, kind).reshape(len(rows), *shape)
        except (TypeError, ValueError, OverflowError):
            raise validation.wrong(
                f"{where}.content.{name}", rows, "rows that Muster wrote"
            ) from None
        if kind is not str and not (np.abs(content[name].astype(float)) <= p.HUGE).all():
            raise validation.wrong(f"{where}.content.{name}", rows, "finite numbers")
    if content and not is_whole(param.type, content):
        raise MusterError(f"{where}.content is damaged: its parts do not fit together")
    return {
        "path": validation.checked(_NAME.named(f"{where}.path"), value["path"]),
        "content": content,
    }


def _settings(where: str, value: Any, params: Mapping[str, Param]) -> dict[str, Any]:
    plain = {name: param for name, param in params.items() if param.type not in REFERENCES}
    return {
        name: _value(f"{where}.{name}", plain[name], each)
        for name, each in _fields(where, value, plain).items()
    }


def _when(where: str, value: Any) -> dict[str, Any]:
    _fields(where, value, (*_WHEN, "number"), ("event",))
    given = (name for name in _WHEN if name in value)
    return {n: validation.checked(_WHEN[n].named(f"{where}.{n}"), value[n]) for n in given}


class _Checker:
    """Checks a preset's JSON data, part by part, and gives it in its stored form."""

    def __init__(self, extras: Mapping[str, Param]) -> None:
        self._extras = extras

    def preset(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise MusterError(f"format must be {FORMAT!r}: this is not a Muster preset")
        version = validation.checked(p.whole(1, "", low=1).named("version"), data.get("version"))
        if version > VERSION:
            raise MusterError(
                f"version is {version}, but this Muster reads up to {VERSION}. Update Muster"
            )
        for later in range(version + 1, VERSION + 1):
            data = MIGRATIONS[later](data) if later in MIGRATIONS else data
        data, is_old = without_retired(data) if version < 3 else (data, False)
        kind = validation.checked(
            p.choice("", "", dict.fromkeys(TYPES, "")).named("type"), data.get("type")
        )
        _fields("the preset", data, ("format", "version", "type", "omitted", kind), (kind,))
        omitted = [
            validation.checked(_NAME.named(where), note)
            for where, note in _listed("omitted", data.get("omitted", []))
        ]
        own = getattr(self, kind)(kind, data[kind])
        about = {"version": version, "had_format_1_rules": is_old, "omitted": omitted}
        return about | {"type": kind, kind: own}

    def _item(
        self, where: str, value: Any, declared: ItemList | None, more: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        """An item of a list, or with None a route. `more` are the fields that the caller checks."""
        registry = declared.registry if declared else ROUTES
        own = (("id", "name") if declared else ()) + (("kind",) if registry else ())
        _fields(where, value, (*own, "settings", "follows", *more), ("kind",) if registry else ())
        item, params = dict[str, Any](), (declared.settings if declared else ROUTES.shared).PARAMS
        if registry:
            if not isinstance(kind := value["kind"], str) or kind not in registry:
                raise validation.unknown(f"{registry.noun} in {where}.kind:", kind, registry)
            item["kind"], params = kind, {**params, **registry[kind].params}
        if declared:
            item["name"] = validation.checked(_NAME.named(f"{where}.name"), value.get("name", ""))
            item["id"] = validation.checked(_ID.named(f"{where}.id"), value.get("id", 0))
        item["settings"] = _settings(f"{where}.settings", value.get("settings", {}), params)
        can_follow = tuple(name for name, param in params.items() if param.follows)
        follows = _fields(f"{where}.follows", value.get("follows", {}), can_follow)
        return item | {"follows": {n: _when(f"{where}.follows.{n}", w) for n, w in follows.items()}}

    def _items(self, where: str, value: Any, declared: ItemList) -> list[dict[str, Any]]:
        return [self._item(at, item, declared) for at, item in _listed(where, value)]

    def behaviors(self, where: str, value: Any) -> list[dict[str, Any]]:
        return [
            self._item(at, item, LISTS["behavior"], ("falloffs",))
            | {
                "falloffs": self._items(
                    f"{at}.falloffs", item.get("falloffs", []), FURTHER_FALLOFFS
                )
            }
            for at, item in _listed(where, value)
        ]

    def _route(self, where: str, value: Any) -> dict[str, Any] | None:
        return None if value is None else self._item(where, value, None)

    def cue(self, where: str, value: Any) -> dict[str, Any]:
        cue = self._item(
            where, value, LISTS["cue"], ("behaviors", "pins", "swaps", "route", "parts")
        )
        cue["parts"] = self._items(f"{where}.parts", value.get("parts", []), PARTS)
        cue["route"] = self._route(f"{where}.route", value.get("route"))
        cue["behaviors"] = self.behaviors(f"{where}.behaviors", value.get("behaviors", []))
        for name in ("pins", "swaps"):
            cue[name] = []
            for at, pair in _listed(f"{where}.{name}", value.get(name, [])):
                if len(_listed(at, pair)) != 2:
                    raise validation.wrong(at, pair, "two whole numbers")
                cue[name].append(
                    [validation.checked(p.whole(0, "").named(at), each) for each in pair]
                )
        return cue

    def formation(self, where: str, value: Any) -> dict[str, Any]:
        tables = {
            "settings": {**FormationSettings.PARAMS, **self._extras},
            "steering": SteeringSettings.PARAMS,
            "limits": Limits.PARAMS,
        }
        # Clips need their actions, and so stay with the formation.
        others = [
            each for each in LISTS.values() if each.is_timed and each.noun not in ("cue", "clip")
        ]
        lists = ("cues", "roles", *(each.plural for each in others))
        _fields(
            where, value, (*tables, *lists, "route", "selections", "slot_selections"), ("cues",)
        )
        result: dict[str, Any] = {
            name: _settings(f"{where}.{name}", value.get(name, {}), params)
            for name, params in tables.items()
        }
        result["cues"] = [self.cue(at, cue) for at, cue in _listed(f"{where}.cues", value["cues"])]
        if not result["cues"]:
            raise MusterError(f"{where}.cues is empty")
        result["route"] = self._route(f"{where}.route", value.get("route"))
        for each in others:
            at, items = f"{where}.{each.plural}", value.get(each.plural, [])
            has_falloffs = each.noun == "behavior"
            result[each.plural] = (
                self.behaviors(at, items) if has_falloffs else self._items(at, items, each)
            )
        result["roles"] = self._roles(f"{where}.roles", value.get("roles", []))
        listed = value.get("selections", {})
        result["selections"] = {
            validation.checked(_NAME, name): validation.checked(
                _UNITS.named(f"{where}.selections"), units
            )
            for name, units in _fields(f"{where}.selections", listed, listed).items()
        }
        ties = _fields(at := f"{where}.slot_selections", value.get("slot_selections", {}), listed)
        last = len(result["cues"]) - 1
        params = {"cue": p.whole(0, "", high=last), "slots": _UNITS, "letters": _UNITS}
        result["slot_selections"] = {
            name: _settings(at, _fields(at, tie, params, tuple(params)), params)
            for name, tie in ties.items()
        }
        return result

    def _roles(self, where: str, value: Any) -> list[dict[str, Any]]:
        roles: dict[str, Any] = {}
        for at, role in _listed(where, value):
            name = _fields(at, role, ("name", "settings"), ("name",))["name"]
            if validation.checked(_NAME.named(f"{at}.name"), name) in roles:
                raise MusterError(f"{at}.name: there is a role named {name!r} already")
            params = {**RoleSettings.PARAMS, **self._extras}
            roles[name] = _settings(f"{at}.settings", role.get("settings", {}), params)
        return [{"name": name, "settings": values} for name, values in roles.items()]
