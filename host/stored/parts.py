"""The names of a cue's parts, by which behaviors know them."""

import itertools
from typing import Any

from ...core.base.errors import MusterError
from ...core.schema.settings import FIRST_PART
from . import links, store


def names_in(cue: Any) -> list[str]:
    return [FIRST_PART, *(part.name for part in cue.part_list)]


def free_name(cue: Any) -> str:
    return next(name for at in itertools.count(2) if (name := f"Part {at}") not in names_in(cue))


def rename(edit: store.Edit, part: Any, name: str) -> None:
    cue, old = links.cue_of(part), part.name
    if not name.strip() or (name != old and name in names_in(cue)):
        raise MusterError(f"A part needs a name of its own in its cue, which {name!r} is not")
    edit.put(part, "name", name)
    edit.put(part, "default_name", "")
    others = (each for each in edit.obj.muster.cue_list if each != cue)
    is_alone = not any(old in names_in(each) for each in others)
    for behavior in (*cue.behavior_list, *(edit.obj.muster.behavior_list if is_alone else ())):
        picking = ((each, "falloff_part") for each in (behavior, *behavior.falloff_list))
        for holder, setting in ((behavior, "part"), *picking):
            if old and getattr(holder, setting) == old:
                edit.put(holder, setting, name)
