"""Edits for the sidebar, where an item is added first and given its file or object afterwards."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.checks.flight import LEAD_IN
from ..core.model.lists import ItemList
from ..host.blender.scenes import (
    fps_of,
    metres_of,
    play_at_least_to,
    playback_of,
    scene_of,
    stretch_of,
)
from ..host.edits import keys, retiming, timing
from ..host.edits.dump import Dump
from ..host.read.reader import Reader
from ..host.read.reading import player_of
from ..host.read.snapshots import limits_in
from ..host.stored import fitting, links, lists, store
from ..host.stored.tempos import tempo_of
from . import drill, part, presets
from .changes import change
from .handles import add_item, set_values
from .moments import Beats

# In metres a second.
_BRISK = 2.0


def add_unfinished(owner: Any, noun: str, **values: Any) -> None:
    with store.editing(owner.id_data) as edit:
        add_item(edit, owner, noun, values)


def add_part(cue: Any, layout: str) -> Any:
    """Add a part to a stored cue, beside its other shapes. It may still lack its file or object."""
    obj, index = cue.id_data, links.cue_index_in(cue.path_from_id()) or 0
    values: dict[str, Any] = {"rotation": cue.rotation[:], "offset": cue.offset[:]}
    with store.editing(obj) as edit:
        part.add(edit, cue, layout, values)
        fitting.fit_cue(new := cue.part_list[-1])
        with suppress(MusterError):
            laid = player_of(obj).view.listed[index]
            *others, own = (laid.part(at).positions[:, 0] for at in range(len(cue.part_list) + 1))
            right = max(each.max(initial=-math.inf) for each in others)
            gap = 0.15 * max(np.ptp(each) for each in (*others, own) if len(each))
            shift = right + max(gap, 1) - own.min(initial=right)
            edit.set(new, {"offset": (new.offset[0] + shift, *new.offset[1:])})
    return new


def add_at(formation: Any, declared: ItemList, frame: float) -> None:
    """Add an item to a plain list, which does something as it is."""
    values: dict[str, Any] = {"start": frame}
    if "end" in declared.settings.PARAMS:
        values["end"] = frame + 48
    if declared.noun == "pyro":
        values["channel"] = min(max((e.channel for e in formation.pyro_list), default=0) + 1, 255)
    if declared.noun == "casualty":
        values["count"] = max(player_of(formation.id_data).count // 10, 1)
    add_unfinished(formation, declared.noun, **values)


def end_of_morphs(obj: Any) -> float:
    """The frame on which a formation's last morph is over, or with none the scene's start."""
    ends = (span.end for span in timing.read_spans(obj))
    return max([playback_of(scene_of(obj)).first, *filter(math.isfinite, ends)])


def next_morph(formation: Any) -> tuple[float, float]:
    """A start and duration: at the playhead, or else a second after the last morph has ended."""
    scene, free = scene_of(formation.id_data), end_of_morphs(formation.id_data)
    second = round(fps_of(scene))
    playhead = scene.frame_current * stretch_of(scene)
    return playhead if playhead > free else free + second, 2 * second


def _walking_speed(formation: Any) -> float:
    """A brisk top speed for units that walk, and otherwise 0."""
    holders = (formation, *formation.role_list)
    has_feet = any(each.walk_action and each.cycle_by == "distance" for each in holders)
    if not (
        has_feet
        or formation.ground
        or formation.more_ground
        or formation.order_list
        or formation.movement == "walk"
    ):
        return 0.0
    speed = min(_BRISK, 0.9 * formation.limits_settings.max_speed_xy or _BRISK)
    return float(speed / metres_of(scene_of(formation.id_data)))


def playhead(formation: Any) -> float:
    scene = scene_of(formation.id_data)
    return float(max(scene.frame_current * stretch_of(scene), playback_of(scene).first))


def _is_on_beat(cue: Any) -> bool:
    link = links.link_of(cue, cue.PARAMS["start"])
    return bool(link and link.when.event == "beat")


def _is_tied(cue: Any) -> bool:
    return cue.trigger not in ("frame", "moment") or _is_on_beat(cue)


def add_cue(
    formation: Any, layout: str, at: float | None = None, settings: Mapping[str, Any] | None = None
) -> None:
    """Add a cue within the scene. If it is put `at` a frame, later cues make room.

    Without `settings` it may be unfinished, such as an image cue that has no image yet.
    """
    obj, scene = formation.id_data, scene_of(formation.id_data)
    (start, duration), spans = next_morph(formation), timing.read_spans(obj)
    if at is not None:
        start = at
        for span in spans:
            start = span.end if span.start < start < span.end else start
    values: dict[str, Any] = {"reuse": "home"} if layout == "home" else {"layout": layout}
    values |= {"start": start, "duration": duration, "speed": _walking_speed(formation)}
    if drill.is_drill(obj):
        tempo = tempo_of(scene)
        beat = tempo.next_beat(
            max(end_of_morphs(obj), playhead(formation)) if at is None else start
        )
        start, duration = (
            tempo.frame_of(beat),
            tempo.frame_of(beat + drill.COUNTS) - tempo.frame_of(beat),
        )
        values |= drill.cue_defaults(obj, {}) | {"start": scene.muster.beat(beat), "speed": 0}
    later = min(
        (span for span in spans if span.start >= start - 1e-3), key=lambda e: e.start, default=None
    )
    if later and drill.is_drill(obj) and (lacking := start + duration - later.start) > 1e-3:
        tempo = tempo_of(scene)
        beats = math.ceil(tempo.beats_between(later.start, later.start + lacking))
        on_beats = [
            e for e in spans if e.start >= later.start and _is_on_beat(formation.cue_list[e.at])
        ]
        if later in on_beats:
            with store.editing(obj) as edit:
                for each in on_beats:
                    frames = each.start, tempo.after(each.start, beats)
                    retiming.give_frame(edit, formation.cue_list[each.at], "start", *frames)
                add_cue(formation, layout, at, settings)
            play_at_least_to(scene, end_of_morphs(obj))
            return
    # A cue that is tied to something does not make room.
    is_tied = bool(later and _is_tied(formation.cue_list[later.at]))
    if later and is_tied:
        if later.start - start < 1:
            name = store.display_name(formation.cue_list[later.at])
            raise MusterError(
                f"There is no time before {name}, which is tied to its trigger. Move that"
            )
        duration = min(duration, later.start - start)
        counts = Beats.of(tempo_of(scene).beats_between(start, start + duration))
        values |= {"duration": counts if drill.is_drill(obj) else duration, "speed": 0}
    if settings and "duration" in settings:
        del values["speed"]
    if settings and settings.keys() & {"start", "trigger", "marker"}:
        raise MusterError("An inserted cue starts on its frame. For another start, use add_cue")
    with store.editing(obj) if settings is None else change(obj) as edit:
        item = add_item(edit, formation, "cue", values | dict(settings or {}))
        fitting.fit_cue(item)
    new = next(span for span in timing.read_spans(obj) if span.at == len(spans))
    following = later.start if later and not is_tied else math.inf
    if (lacking := new.end + round(fps_of(scene)) - following) > 0:
        with store.editing(obj) as edit:
            timing.shift_after(
                edit, math.ceil(lacking), start - 1e-3, {new.at: lambda frames: frames}
            )
    play_at_least_to(scene, end_of_morphs(obj) if lacking > 0 else new.end)


def duplicate_cue(obj: Any, index: int) -> None:
    """Add a copy of a cue, with its keys, a second after the last morph."""
    formation, scene = obj.muster, scene_of(obj)
    old = next(span for span in timing.read_spans(obj) if span.at == index)
    start, data = end_of_morphs(obj) + round(fps_of(scene)), Dump(obj, portable=False).cue(index)
    beat = drill.next_count(obj) if drill.is_drill(obj) else None
    start = (beat.frame if beat else None) or start
    data["settings"] |= {"trigger": "frame", "start": start, "phase": "show"}
    data["follows"].pop("start", None)
    kind = store.kind_of(formation.cue_list[index])
    with change(obj) as edit:
        if kind and not kind.counts_itself and not store.is_for_some(formation.cue_list[index]):
            data["settings"] |= {"count": formation.cues[index].count, "auto_count": False}
        data["settings"]["reuse"] = data["settings"]["reuse"] if index else "none"
        if formation.member_list and not index:
            data["settings"]["own_places"] = True
        presets.add_copy(edit, data)
    paths = [f"{formation.cue_list[at].path_from_id()}." for at in (index, -1)]
    with store.editing(obj) as edit:
        keys.copy_keys(obj, *paths)
        if math.isfinite(old.start):
            copy = timing.Span(len(formation.cue_list) - 1, old.start, old.end)
            timing.move_cue(edit, copy, start, start + old.end - old.start)
        if beat:
            counts = {"duration_beats": formation.cue_list[index].duration_beats}
            own = counts if index else drill.cue_defaults(obj, {})
            set_values(edit, formation.cue_list[-1], own | {"start": beat})


def add_role(formation: Any) -> None:
    taken = {role.name for role in formation.role_list}
    name = next(f"Role {n}" for n in range(1, len(taken) + 2) if f"Role {n}" not in taken)
    add_unfinished(formation, "role", name=name)


def shift(owner: Any, noun: str, by: int) -> None:
    """Move the selected item up or down its list, or a cue earlier or later in the show."""
    index = getattr(owner, f"active_{noun}")
    if noun == "cue":
        timing.reorder(owner.id_data, index, by)
    elif min(index, index + by) >= 0 and max(index, index + by) < len(
        getattr(owner, f"{noun}_list")
    ):
        with store.editing(owner.id_data):
            lists.move(owner, noun, index, index + by)


def add_takeoff(formation: Any, height: float | None = None) -> None:
    """Add a takeoff before all other morphs, which move later as far as they must."""
    later, playback = formation.cues[1:], playback_of(scene_of(formation.id_data))
    first = min([playback.first, *(cue.start - 1 for cue in later)])
    takeoff = formation.add_takeoff(first, height)
    limits = limits_in(formation.id_data, Reader(scene_of(formation.id_data)))
    is_outdoors = limits.aircraft and not limits.are_indoors
    start = math.ceil(playback.first + LEAD_IN * playback.fps) if is_outdoors else first
    delay = max(
        (start + takeoff.duration - cue.start for cue in later if cue.trigger == "frame"), default=0
    )
    if delay > 0:
        with store.editing(formation.id_data) as edit:
            timing.shift_after(edit, delay, first)
    takeoff.set(start=start)
    play_at_least_to(scene_of(formation.id_data), end_of_morphs(formation.id_data))


def start_later(obj: Any, frames: float) -> None:
    """Have a show wait on the ground for some frames more. What need not move stays."""
    scene, formation = scene_of(obj), obj.muster
    spans = sorted(timing.read_spans(obj), key=lambda span: span.start)
    morphs = [span for span in spans if span.at]
    first, later = next(iter(morphs), None), morphs[1:]
    plays = any(kind and kind.plays for kind in map(store.kind_of, formation.cue_list))
    with store.editing(obj) as edit:
        if first and later and not plays and first.end + frames <= later[0].start:
            timing.move_cue(edit, first, first.start + frames, first.end + frames)
            return
        timing.shift_after(edit, frames, -math.inf)
        if all(cue.trigger != "marker" for cue in formation.cue_list[1:]):
            edit.set(formation, {"time_origin": formation.time_origin + frames})
        if first and formation.cue_list[first.at].trigger == "marker":
            retiming.set_timing(edit, first.at, first.start, first.start + frames, None)
    play_at_least_to(scene, playback_of(scene).last + frames)


def add_landing(formation: Any, height: float | None = None, own_pads: bool = True) -> None:
    """Add a landing after all other morphs, and make the scene long enough for it."""
    landing = formation.add_landing(next_morph(formation)[0], height, own_pads=own_pads)[1]
    play_at_least_to(scene_of(formation.id_data), landing.start + landing.duration)


def edit_stops(formation: Any, path: str, index: int, remove: bool) -> None:
    """Remove one of a ramp's stops, or add one halfway to the next."""
    owner, _, name = path.rpartition(".")
    try:
        holder = formation.id_data.path_resolve(owner)
        found = list(store.read(holder, param := holder.PARAMS[name]))
        place, color = found[index]
    except (ValueError, LookupError, AttributeError):
        raise MusterError("There is no such color stop") from None
    if not remove:
        later, shade = found[index + 1] if index + 1 < len(found) else (2 - place, color)
        found.insert(index + 1, ((place + later) / 2, tuple(np.add(color, shade) / 2)))
    elif len(found) > 1:
        del found[index]
    with store.editing(formation.id_data) as edit:
        edit.set(holder, {param.name: found})


def start_emitting(formation: Any) -> None:
    """Make it an emitter whose bursts last until it has come to rest, three at a time."""
    obj, second = formation.id_data, round(fps_of(scene_of(formation.id_data)))
    ends = (end_of_morphs(obj), player_of(obj).view.rests_from)
    last = max((each for each in ends if math.isfinite(each)), default=0)
    lifetime = (
        math.ceil(last - formation.time_origin) if last > formation.time_origin else 2 * second
    )
    formation.set_emitter(math.ceil(lifetime / 3), lifetime)
