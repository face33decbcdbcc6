"""The settings whose value is one of some names."""

from typing import Any

from ...core.kinds.layouts.listed import group_names
from ...core.schema.params import Param
from ..blender import sound
from ..blender.scenes import scene_of
from . import links, parts, store

_LISTS = {"falloff_role": "role", "selection": "selection", "falloff_selection": "selection"}


def is_picked(param: Param) -> bool:
    others = ("marker", "part", "falloff_part", "falloff_strip")
    return bool(param.groups_of or param.name in (*_LISTS, *others))


def choices(holder: Any, param: Param) -> list[str]:
    """The names that such a setting can now have."""
    if param.groups_of:
        content = store.content(holder, holder.PARAMS[param.groups_of])
        return group_names(content) or list(dict.fromkeys(content.get("tags", ())))
    if param.name in ("part", "falloff_part"):
        cues = [cue] if (cue := links.cue_of(holder)) else holder.id_data.muster.cue_list
        return list(dict.fromkeys(name for each in cues for name in parts.names_in(each)))
    if param.name == "falloff_strip":
        return [each[0] for each in sound.spans_in(scene_of(holder.id_data))]
    if param.name == "marker":
        markers = scene_of(holder.id_data).timeline_markers
        return [marker.name for marker in sorted(markers, key=lambda each: each.frame)]
    return list(getattr(holder.id_data.muster, f"{_LISTS[param.name]}_list").keys())
