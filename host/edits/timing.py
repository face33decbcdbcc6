"""Shift, scale and reorder a formation's timing. Keys and ranges of frames go along."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.base.errors import MusterError
from ...core.base.warp import Warp
from ...core.model.when import EDGE_SETTINGS
from ...core.schema import params as p
from ...core.schema import validation
from ..blender import probe
from ..blender.scenes import fps_of, markers_of, scene_of
from ..read.reading import read
from ..stored import links, lists, store
from ..stored.links import Link
from ..stored.tempos import tempo_of
from . import keys, ranges, retiming
from .keys import Frames

FACTOR = p.number(1, "How many times as long everything takes", low=0.001, high=1000).named(
    "factor"
)
_FRAME = p.frame(0, "")
_WHEN = ("trigger", "marker", "lead", "waypoint", "order", "trigger_object", "trigger_distance")
_LINK = ("start_follows", "start_formation")
_HOW_LONG = ("duration", "duration_beats", "speed")
NEVER = math.inf


class Span(NamedTuple):
    """A cue's place in its list, and its morph. The first cue's is over before all frames."""

    at: int
    start: float
    end: float


def spans_of(obj: Any, player: Any = None) -> list[Span]:
    """The cues in time order. Without a player, only stored frames and markers are known."""
    if player:
        return [Span(cue.index, cue.start, cue.end) for cue in player.view.cues]
    markers, spans = dict(markers_of(scene_of(obj))), []
    for at, cue in list(enumerate(obj.muster.cue_list))[1:]:
        starts = {
            "frame": cue.start,
            "moment": cue.start,
            "marker": markers.get(cue.marker, NEVER) - cue.lead,
        }
        spans.append(Span(at, start := starts.get(cue.trigger, NEVER), start + cue.duration))
    return [Span(0, -math.inf, -math.inf), *sorted(spans, key=lambda span: span.start)]


def read_spans(obj: Any) -> list[Span]:
    return spans_of(obj, read(obj).partial_player)


def _unchanged(frames: Any) -> Any:
    return frames


def _moved_by(shift: float) -> Frames:
    return lambda frames: frames + shift


def cue_starts(obj: Any) -> dict[int, float]:
    """By list index, as far as retiming needs them: for cues that follow, or are followed."""
    if next(links.links_in(obj.muster), None) is None and all(
        cue.trigger != "marker" for cue in obj.muster.cue_list
    ):
        return {}
    return {span.at: span.start for span in read_spans(obj) if math.isfinite(span.start)}


def _with_their_cues(obj: Any, before: Mapping[int, float], factor: float) -> dict[int, Frames]:
    """For the keys of cues that follow something, and now start elsewhere than `before`."""
    cues = obj.muster.cue_list
    following = [at for at in before if cues[at].trigger in ("marker", "moment")]
    if not (following and obj.animation_data):
        return {}
    probe.expire()
    now = cue_starts(obj)
    return {at: partial(_about, before[at], now[at], factor) for at in following if at in now}


def _about(old: float, new: float, factor: float, frames: Any) -> Any:
    return new + (frames - old) * factor


def shift_after(
    edit: store.Edit,
    frames: float,
    after: float,
    own: dict[int, Frames] | None = None,
    before: Mapping[int, float] | None = None,
) -> None:
    """`own` has the warps of the cues that the caller moves by itself, by list index.

    If it has moved them already, `before` has the `cue_starts` from before that.
    """
    formation, warps = edit.obj.muster, dict(own or {})
    before = cue_starts(edit.obj) if before is None else before

    def later(old: Any) -> Any:
        return old + frames * (np.asarray(old) > after)

    starts = [cue.start for cue in formation.cue_list[1:] if cue.trigger == "frame"]
    if any(a <= after < b and b + frames <= a for a in starts for b in starts):
        raise MusterError("That would move a cue onto or past another")
    for at, cue in list(enumerate(formation.cue_list))[1:]:
        if at not in warps and cue.trigger in ("marker", "moment"):
            warps[at] = _unchanged
        elif at not in warps and cue.trigger == "frame" and cue.start > after:
            warps[at] = _moved_by(frames)
            edit.set(cue, {"start": cue.start + frames})
    retiming.warp_items(edit, later, warps, before)
    moved = _with_their_cues(edit.obj, before, 1)
    keys.warp_all_keys(edit, later, warps | moved | (own or {}), after == -math.inf)


def shift(obj: Any, frames: Any, after: Any) -> None:
    frames = validation.checked(_FRAME.named("frames"), frames)
    after = -math.inf if after is None else validation.checked(_FRAME.named("after"), after)
    with store.editing(obj) as edit:
        before = cue_starts(obj)
        if (formation := obj.muster).time_origin > after:
            edit.set(formation, {"time_origin": formation.time_origin + frames})
        shift_after(edit, frames, after, before=before)


def scale(obj: Any, factor: Any) -> None:
    factor, formation = validation.checked(FACTOR, factor), obj.muster
    origin, steering = formation.time_origin, formation.steering_settings
    with store.editing(obj) as edit:
        before = cue_starts(obj)
        for item in (formation, *[steering] * steering.enabled, *links.items_in(formation)):
            retiming.scale_item(edit, item, origin, factor)
        own = _with_their_cues(obj, before, factor)
        keys.warp_all_keys(edit, partial(_about, origin, origin, factor), own, is_even=True)


def move_route(edit: store.Edit, old: tuple[float, float], start: float, end: float) -> None:
    """Give the route other frames than its `old` start and end."""
    route = edit.obj.muster.route_settings
    warp = Warp([(old[0], start), (max(old[1], old[0] + 1e-3), end)])
    keys.warp_keys(edit, "muster.route_settings.", warp)
    for name, frames in zip(EDGE_SETTINGS, zip(old, (start, end), strict=True), strict=True):
        if (holder := links.holder_of(route, name)) and links.link_of(holder, holder.PARAMS[name]):
            retiming.give_frame(edit, holder, name, *frames)
    retiming.warp_item(edit, route, warp)
    if old[1] > old[0]:
        retiming.stretch(edit, route, (end - start) / (old[1] - old[0]))


def move_item(
    edit: store.Edit, item: Any, old: tuple[float, float], start: float, end: float
) -> None:
    """Give a behavior or an item of a plain list other frames. Its own keys go along.

    One that has no end gets one only if that alone is moved.
    """
    keys.warp_keys(edit, f"{item.path_from_id()}.", Warp(zip(old, (start, end), strict=True)))
    retiming.give_frame(edit, item, "start", old[0], start)
    if "end" not in item.PARAMS:
        if "duration" in item.PARAMS and abs(end - start - old[1] + old[0]) > 1e-3:
            retiming.give_duration(edit, item, start, end - start)
    elif item.PARAMS["end"].applies(partial(getattr, item)):
        retiming.give_frame(edit, item, "end", old[1], end)
    elif start == old[0] and end != old[1]:
        edit.set(item, {"end": end})


def _carry(edit: store.Edit, old: Span, warp: Frames, shift: float) -> None:
    """Move a cue's own keys, and the ranges of its own behaviors. Its route moves by `shift`."""
    cue = edit.obj.muster.cue_list[old.at]
    keys.warp_keys(edit, f"{cue.path_from_id()}.", warp)
    for behavior in cue.behavior_list:
        retiming.warp_item(edit, behavior, warp, old.start)
    retiming.warp_item(edit, cue.route_settings, _moved_by(shift))


def move_order(
    edit: store.Edit, index: int, old: tuple[float, float], start: float, end: float
) -> None:
    """Give an order its own start if that moves, and a speed or duration to end about then."""
    order = edit.obj.muster.order_list[index]
    if abs(start - old[0]) > 1e-3 and order.use_start:
        retiming.give_frame(edit, order, "start", old[0], start)
    elif abs(start - old[0]) > 1e-3:
        edit.set(order, {"start": start})
    # Getting up to speed takes as long at any speed.
    ramp = (
        edit.obj.muster.time_scale
        * fps_of(scene_of(edit.obj))
        * (order.kind in ("move", "face", "wheel"))
    )
    if getattr(own := getattr(order, order.kind), "duration_beats", 0):
        if abs(end - start - old[1] + old[0]) > 1e-3:
            edit.put(own, "duration_beats", tempo_of(scene_of(edit.obj)).beats_between(start, end))
    elif old[1] - old[0] > ramp:
        retiming.stretch(edit, order, max(end - start - ramp, 1) / (old[1] - old[0] - ramp))


def move_cue(edit: store.Edit, old: Span, start: float, end: float, ripple: bool = False) -> None:
    """Give a morph other frames. With `ripple`, all that comes later moves as its end does."""
    is_moved = abs((end - start) - (old.end - old.start)) < 1e-3
    warp = Warp([(old.start, start), (old.end, end)])
    before = cue_starts(edit.obj) | {old.at: old.start} if ripple else {}
    parts, tempo = edit.obj.muster.cue_list[old.at].part_list, tempo_of(scene_of(edit.obj))
    due = min(
        (tempo.after(end, -e.delay_beats) - e.delay * (not e.delay_beats) for e in parts),
        default=end,
    )
    retiming.set_timing(edit, old.at, old.start, start, None if is_moved else max(due - start, 1))
    if ripple and end != old.end:
        shift_after(
            edit, end - old.end, (old.start if is_moved else old.end) - 1e-3, {old.at: warp}, before
        )
    else:
        _carry(edit, old, warp, start - old.start)


def reorder(obj: Any, index: int, by: int) -> None:
    """Let a cue trade places with the one before or after it. The time between them stays."""
    spans = read_spans(obj)
    place = [span.at for span in spans].index(index) - (by < 0)
    if not 0 <= place < len(spans) - 1:
        return
    (early, late), cues = spans[place : place + 2], obj.muster.cue_list
    if late.start == NEVER:
        raise MusterError(
            f"{store.display_name(cues[late.at])} never starts, so it has no place to give"
        )
    if not place:
        _replace_first(obj, late)
        return
    with store.editing(obj) as edit:
        whens = [{name: getattr(cues[each.at], name) for name in _WHEN} for each in (late, early)]
        for span, when in zip((early, late), whens, strict=True):
            edit.set(cues[span.at], when)
        _trade_links(edit, cues[early.at], cues[late.at])
        start = (
            late.start if whens[0]["trigger"] != "frame" else late.end - (early.end - early.start)
        )
        for span, at in ((late, early.start), (early, max(start, early.start + 1))):
            _carry(edit, span, _moved_by(at - span.start), at - span.start)
            if cues[span.at].trigger == "frame":
                edit.set(cues[span.at], {"start": at})
    if (cues[early.at].speed or cues[late.at].speed) and cues[early.at].trigger == "frame":
        _keep_gap(obj, late.at, early.at, late.start - early.end)


def _trade_links(edit: store.Edit, first: Any, second: Any) -> None:
    """Two cues trade what they follow, and the cues that follow them, so that a chain holds."""
    for name in _LINK:
        one, other = getattr(first, name), getattr(second, name)
        edit.put(first, name, other)
        edit.put(second, name, one)
    traded = {first.uid: second.uid, second.uid: first.uid}
    for cue in edit.obj.muster.cue_list:
        link = links.stored_link(cue, "start")
        if link and not link.formation and link.when.noun == "cue" and link.when.uid in traded:
            link = Link(replace(link.when, uid=traded[link.when.uid]))
            edit.put(cue, _LINK[0], links.prepared("start", edit.obj, link)[_LINK[0]])


def _keep_gap(obj: Any, first: int, second: int, gap: float) -> None:
    """A morph with a speed lasts another time from other places."""
    spans = {span.at: span for span in read_spans(obj)}
    old, start = spans[second], max(spans[first].end + gap, spans[first].start + 1)
    with store.editing(obj) as edit:
        move_cue(edit, old, start, start + old.end - old.start)


def _replace_first(obj: Any, second: Span) -> None:
    """The first cue is the first in the list, so here the list changes too."""
    first, other = obj.muster.cue_list[0], obj.muster.cue_list[second.at]
    if other.reuse != "none" or store.is_for_some(other):
        raise MusterError("The first cue needs a layout of its own, for all units")
    counts = [cue.count for cue in read(obj).player.view.listed]
    with store.editing(obj) as edit:
        edit.set(first, {name: getattr(other, name) for name in (*_WHEN, "start", *_HOW_LONG)})
        edit.set(first, {"trigger": other.trigger})
        _trade_links(edit, first, other)
        for cue, count in ((first, counts[0]), (other, counts[second.at])):
            kind = store.kind_of(cue)
            if cue.auto_count and kind and not kind.counts_itself:
                edit.set(cue, {"count": count, "auto_count": counts[0] == counts[second.at]})
        was_first = obj.muster.active_cue == 0
        lists.move(obj.muster, "cue", second.at, 0)
        obj.muster.active_cue = int(was_first)
        ranges.tie(edit)
