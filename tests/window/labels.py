"""Measure what a panel has laid out against the room that the sidebar has for it."""

import blf
import bpy
from scenes import muster

# In pixels: an icon, the margins of a panel with its tabs, and those of a button and a box.
_ICON, _MARGINS, _PADDING, _BOX = 20, 44, 8, 10


def _width(text):
    blf.size(0, 11)
    return blf.dimensions(0, text)[0]


def _is_icon(item):
    if "items" in item:
        return all(map(_is_icon, item["items"]))
    return not item.get("draw_string")


def _clipped(item, room):
    if "items" not in item:
        text = item.get("draw_string", "").split("|")[0].strip()
        # A checkbox has its box before the text, and a choice an arrow after it.
        if text and _width(text) > room - (_ICON - _PADDING) * ("rna" in item):
            yield text, round(_width(text)), round(room)
        return
    # A list's rows have the user's own names.
    if item["type"] == "LAYOUT_OVERLAP":
        return
    parts = item["items"]
    rooms = [room - _BOX * (item["type"] == "LAYOUT_BOX")] * len(parts)
    if item["type"] == "LAYOUT_SPLIT" and len(parts) == 2:
        rooms = [0.4 * room - 5, 0.6 * room - _PADDING]
    elif item["type"] == "LAYOUT_ROW":
        wide = [each for each in parts if not _is_icon(each)]
        rooms = [(room - _ICON * (len(parts) - len(wide))) / max(len(wide), 1)] * len(parts)
    for part, own in zip(parts, rooms, strict=True):
        yield from _clipped(part, own)


def clipped(layout):
    """The labels that do not fit."""
    if bpy.app.version >= (5, 0):
        # Debian's 5.2 crashes after some calls of `introspect`, also without Muster.
        return set()
    room = bpy.context.region.width / bpy.context.preferences.system.ui_scale - _MARGINS
    return {each for item in layout.introspect() for each in _clipped(item, room)}


def clipped_settings(width):
    """The same for every setting's label, whether it has been drawn or not."""
    room = width - _MARGINS - _ICON
    groups = muster("host.stored.properties")._classes
    for group, param in (
        (each, p) for each in groups for p in each.PARAMS.values() if not p.hidden
    ):
        text = group.bl_rna.properties[param.name].name + " X" * (param.type == "vector")
        own = 0.6 * room - _ICON if param.type == "bool" else 0.4 * room - 5
        if _width(text) > own and not (group.NOUN == "generator" and param.name.startswith("use_")):
            yield text, round(_width(text)), round(own)
