"""The steps that bring an older preset's JSON data up to today's format."""

from collections.abc import Callable
from typing import Any

_OF_FORMAT_1 = {"keep_apart": "off", "old_motion": True}
_OF_FORMAT_2: dict[str, dict[str, Any]] = {
    "project": {"sizing": "crop"},
    "text": {"auto_stroke": False},
    "mesh": {"materials": False},
    "spring": {"size": False, "turn": False},
}
_MARCHING = (0.5715, 2.5)


def _as_in_format_1(data: dict[str, Any]) -> dict[str, Any]:
    formation = data.get("formation")
    if not isinstance(formation, dict):
        return data
    own, limits = formation.get("settings", {}), formation.get("limits", {})
    if isinstance(own, dict) and isinstance(limits, dict):
        limits = limits | {"aircraft": limits.get("use_floor", False)}
        formation = formation | {"settings": own | _OF_FORMAT_1, "limits": limits}
    return data | {"formation": formation}


def _as_in_format_2(data: Any) -> Any:
    """Any part of a preset, with the old value of each default that has changed."""
    if isinstance(data, list):
        return list(map(_as_in_format_2, data))
    if not isinstance(data, dict):
        return data
    kind, own = data.get("kind"), data.get("settings", {})
    if isinstance(kind, str) and kind in _OF_FORMAT_2 and isinstance(own, dict):
        data = data | {"settings": _OF_FORMAT_2[kind] | own}
    if "pins" in data and isinstance(own := data.get("settings", {}), dict):
        data = data | {"settings": {"sort_sections": False} | own}
    if isinstance(own, dict) and own.get("cycle_by") == "time":
        data = data | {"settings": {"climb_effort": 0} | data["settings"]}
    if isinstance(limits := data.get("limits"), dict) and limits.get("aircraft"):
        data = data | {"limits": {"fence_margin": limits.get("min_distance", 0)} | limits}
    if (
        isinstance(limits, dict)
        and (limits.get("min_distance"), limits.get("max_speed_xy")) == _MARCHING
    ):
        data = data | {"limits": {"drill": True} | limits}
    holders = data.keys() & {"formation", "cue", "cues", "behaviors", "roles"}
    return data | {name: _as_in_format_2(data[name]) for name in holders}


# By the version that each leads to: a step on the JSON data, where that version needs one.
MIGRATIONS: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    2: _as_in_format_1,
    3: _as_in_format_2,
}


def without_retired(data: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """Older data without the settings that are gone, and whether it had the rules of format 1."""
    formation = data.get("formation")
    if not (isinstance(formation, dict) and isinstance(own := formation.get("settings"), dict)):
        return data, False
    kept = {name: value for name, value in own.items() if name not in ("old_motion", "old_end")}
    return data | {"formation": formation | {"settings": kept}}, bool(own.get("old_motion"))
