"""What a start or an end follows, in place of its frame. That stays stored, to fall back on."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...core.model.lists import LISTS
from ...core.model.when import EDGE_SETTINGS, When
from ...core.schema.params import Param
from . import references

# The beginning of the cue that a behavior or a route belongs to.
OWN_CUE = When("begins", noun="cue")
_OF_CUE = re.compile(r"muster\.cue_list\[(\d+)\]")


class Link(NamedTuple):
    """A `When`, and the formation object that its item is in. None is the follower's own."""

    when: When
    formation: Any = None
    # Where it falls now, if that is known.
    frame: float | None = None

    @property
    def is_to_own_cue(self) -> bool:
        return self.when.noun == "cue" and not self.when.uid


def cue_index_in(path: str) -> int | None:
    """The index of the cue that a data path leads into, if it does."""
    return int(found[1]) if (found := _OF_CUE.match(path)) else None


def cue_of(holder: Any) -> Any:
    """The stored cue that a group is, or is a part of, or None."""
    index = cue_index_in(holder.path_from_id())
    return None if index is None else holder.id_data.muster.cue_list[index]


def stored_link(holder: Any, name: str) -> Link | None:
    """Also one that other settings have switched off."""
    if not (text := getattr(holder, f"{name}_follows", "")):
        return None
    return Link(When(**json.loads(text)["when"]), getattr(holder, f"{name}_formation"))


def link_of(holder: Any, param: Param) -> Link | None:
    """What a setting follows, if it does and has an effect."""
    if not (param.follows and (link := stored_link(holder, param.name))):
        return None
    is_on = holder.NOUN != "cue" or holder.trigger == "moment"
    return link if is_on and param.applies(lambda other: getattr(holder, other)) else None


def is_on_marker_moment(item: Any) -> bool:
    """Whether it is a cue whose marker trigger was set by giving it a moment."""
    link = stored_link(item, "start") if item.NOUN == "cue" and item.trigger == "marker" else None
    return bool(link and link.when.event == "marker" and link.when.marker == item.marker)


def lost_formation(holder: Any, name: str) -> str:
    """The name of the formation that a link led to, if that has been deleted."""
    stored, other = (
        json.loads(getattr(holder, f"{name}_follows")),
        getattr(holder, f"{name}_formation"),
    )
    is_there = references.is_formation(other) and not references.was_unlinked(other, stored["in"])
    return "" if is_there else str(stored["of"])


def prepared(name: str, owner: Any, link: Link | None) -> dict[str, Any]:
    """The properties to write for a link, or for none."""
    other = link.formation if link and link.formation != owner else None
    about = {"of": other.name if other else "", "in": references.scene_token(other)}
    text = json.dumps({"when": link.when.stored(), **about}) if link else ""
    return {f"{name}_follows": text, f"{name}_formation": other}


def items_in(formation: Any) -> Iterator[Any]:
    """The items of all its lists, those of its cues, and its routes."""
    for noun in LISTS:
        yield from getattr(formation, f"{noun}_list")
    yield formation.route_settings
    for cue in formation.cue_list:
        yield from cue.behavior_list
        yield from cue.part_list
        yield cue.route_settings


def falloffs_in(formation: Any) -> Iterator[Any]:
    """All behaviors, and their further falloffs."""
    for owner in (formation, *formation.cue_list):
        for behavior in owner.behavior_list:
            yield from (behavior, *behavior.falloff_list)


def holder_of(item: Any, name: str) -> Any:
    """The group that has an item's "start" or "end", or None. A route's is that of its kind."""
    holder = getattr(item, item.kind, None) if item.NOUN == "route" else item
    return holder if holder and name in holder.PARAMS else None


def links_in(formation: Any) -> Iterator[tuple[Any, Param, Link]]:
    """Each setting that follows something, with its group."""
    for item in items_in(formation):
        for name in EDGE_SETTINGS:
            if (holder := holder_of(item, name)) and (link := link_of(holder, holder.PARAMS[name])):
                yield holder, holder.PARAMS[name], link


def named(item: Any) -> tuple[str, int]:
    """The noun and the uid by which a `When` names an item."""
    if item.NOUN != "route":
        return item.NOUN, item.uid
    return "route", cue.uid if (cue := cue_of(item)) else 0


def rename_role(edit: Any, old: str, new: str) -> None:
    """In all that names it."""
    for item in {*items_in(edit.obj.muster), *falloffs_in(edit.obj.muster)} if old else ():
        for setting in item.PARAMS.keys() & {"roles", "falloff_role"}:
            if old in (names := [each.strip() for each in getattr(item, setting).split(",")]):
                edit.put(item, setting, ", ".join(new if each == old else each for each in names))
