"""Move and stretch the times of items, going by how their settings are marked."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core.base.errors import MusterError
from ...core.base.tempo import tidy_beats
from ...core.schema.params import TIMES, Param
from ..blender.scenes import scene_of
from ..stored import links, store
from ..stored.tempos import tempo_of
from .keys import Frames, adjust_keys


def _timed(item: Any) -> Iterator[store.Setting]:
    """An item's settings that are marked as times."""
    return (each for each in store.settings_of(item).values() if each.param.time)


def _put(edit: store.Edit, holder: Any, param: Param, value: Any) -> None:
    """Change a number, or a list of them, and no switch or link with it."""
    # A start past the last frame there is, is an error.
    value = np.asarray(value) if param.name == "start" else np.clip(value, param.low, param.high)
    edit.put(holder, param.name, store.prepared(param, edit.obj, value.tolist())[param.name])


def move_link(edit: store.Edit, holder: Any, param: Param, offset: float, later: float = 0) -> None:
    """Have a setting follow the same moment, by other frames, and so many beats `later`."""
    link = links.stored_link(holder, param.name)
    assert link is not None
    beats = tidy_beats(link.when.beats + later)
    moved = link._replace(when=replace(link.when, offset=float(offset), beats=beats))
    name = f"{param.name}_follows"
    edit.put(holder, name, links.prepared(param.name, edit.obj, moved)[name])


def warp_item(edit: store.Edit, item: Any, warp: Frames, cue_start: float = math.inf) -> None:
    """Move an item's moments, and stretch the lengths that count from those.

    What follows something else goes on doing so. With `cue_start`, the frame on which its cue began
    until now, what is tied to that cue stretches too.
    """
    old, settings = dict[str, Any](), list(_timed(item))
    for holder, param in settings:
        if param.time != "moment" or not param.applies(partial(getattr, holder)):
            continue
        if (link := links.link_of(holder, param)) is None:
            old[param.name] = np.asarray(store.read(holder, param))
        elif link.when.is_in_beats:
            continue
        elif link.is_to_own_cue and link.when.event == "begins" and math.isfinite(cue_start):
            old[param.name] = np.asarray(cue_start + link.when.offset)
            move_link(edit, holder, param, warp(old[param.name]) - warp(np.asarray(cue_start)))
        else:
            continue
        _put(edit, holder, param, warp(old[param.name]))
    if (
        old.keys() >= {"start", "end"}
        and old["end"] > old["start"]
        and warp(old["end"]) <= warp(old["start"])
    ):
        raise MusterError(f"That would end {store.display_name(item)} before it starts")
    for holder, param in settings:
        if (since := old.get(param.since.lstrip("-"))) is not None:
            way = -1 if param.since.startswith("-") else 1
            _put(
                edit,
                holder,
                param,
                way * (warp(since + way * store.read(holder, param)) - warp(since)),
            )


def stretch(edit: store.Edit, item: Any, factor: float) -> None:
    """Have an item's lengths, speeds and accelerations make it take so many times as long."""
    for holder, param in _timed(item):
        if power := TIMES[param.time]:
            _put(edit, holder, param, np.multiply(store.read(holder, param), factor**power))
            adjust_keys(edit, holder, param, factor**power, 0)


def scale_item(edit: store.Edit, item: Any, origin: float, factor: float) -> None:
    """Stretch all of an item's times about a frame."""
    stretch(edit, item, factor)
    for holder, param in _timed(item):
        if param.time == "moment" and param.applies(partial(getattr, holder)):
            _put(
                edit,
                holder,
                param,
                origin + (np.asarray(store.read(holder, param)) - origin) * factor,
            )
        if link := links.link_of(holder, param):
            move_link(edit, holder, param, link.when.offset * factor)


def give_frame(edit: store.Edit, holder: Any, name: str, old: float, new: float) -> None:
    """Move a start or an end from the frame where it falls. One that follows goes on doing so."""
    link = links.link_of(holder, param := holder.PARAMS[name])
    if link and link.when.is_in_beats:
        offset, tempo = link.when.offset, tempo_of(scene_of(edit.obj))
        move_link(edit, holder, param, offset, tempo.beats_between(old - offset, new - offset))
    elif link:
        move_link(edit, holder, param, link.when.offset + new - old)
    _put(edit, holder, param, new)


def warp_items(
    edit: store.Edit, warp: Frames, cue_warps: Mapping[int, Frames], cue_starts: Mapping[int, float]
) -> None:
    """Move all items but the cues themselves. `cue_starts` are those from before the edit."""
    for item in links.items_in(edit.obj.muster):
        if item.NOUN != "cue":
            at = links.cue_index_in(item.path_from_id()) or 0
            warp_item(edit, item, cue_warps.get(at, warp), cue_starts.get(at, math.inf))


def set_timing(
    edit: store.Edit, index: int, old: float, start: float, duration: float | None
) -> None:
    """A cue that follows something goes on doing so. A duration takes the place of a speed."""
    cue = edit.obj.muster.cue_list[index]
    if cue.trigger in ("frame", "moment"):
        give_frame(edit, cue, "start", old, start)
    elif cue.trigger == "marker" and math.isfinite(old):
        edit.set(cue, {"lead": cue.lead + old - start})
    if duration is not None:
        give_duration(edit, cue, start, duration)


def give_duration(edit: store.Edit, holder: Any, start: float, frames: float) -> None:
    """One that is in beats stays so."""
    is_counted = getattr(holder, "duration_beats", 0) and not getattr(holder, "speed", 0)
    beats = tempo_of(scene_of(edit.obj)).beats_between(start, start + frames)
    edit.set(holder, {"duration_beats": beats} if is_counted else {"duration": frames})


def change_rate(edit: store.Edit, item: Any, origin: float, factor: float) -> None:
    """Have all of an item's frames mean the same seconds, at a rate so many times as high."""
    for holder, param in _timed(item):
        value = np.asarray(store.read(holder, param))
        if param.time == "moment":
            _put(edit, holder, param, origin + (value - origin) * factor)
        elif param.time == "length" and param.unit == "frame":
            _put(edit, holder, param, value * factor)
            adjust_keys(edit, holder, param, factor, 0)
        if param.follows and (link := links.stored_link(holder, param.name)):
            move_link(edit, holder, param, link.when.offset * factor)
