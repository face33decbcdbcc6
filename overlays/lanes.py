"""A formation's timing as bars in lanes, and where those are in a Timeline or Dope Sheet."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from ..core.checks.report import ERROR
from ..core.model.lists import PLAIN_LISTS
from ..core.model.when import EDGE_SETTINGS
from ..host.blender.scenes import fps_of, playback_of, scene_of
from ..host.edits import timing
from ..host.live import runtime
from ..host.stored import store
from ..host.stored.tempos import tempo_of
from . import highlights
from .pens import ui_scale

# In pixels: a lane; what Blender's frame numbers and the first row of keys take at the top, and its
# scroll bar and its markers at the bottom; and the part of a bar that is its edge.
LANE, _TOP, _SCROLL_BAR, _MARKERS, _EDGE = 20, 48, 16, 42, 5


class Bar(NamedTuple):
    """Something that lasts for some frames."""

    # The noun of a list, or "route", "error" or "warning".
    kind: str
    label: str
    start: float
    end: float
    # A cue's index. For any other item: its cue or -1, and its own index.
    at: tuple[int, ...] = ()
    # Where a cue's hold ends.
    until: float = -math.inf
    # Whether a cue differs from the approval.
    is_changed: bool = False


def _cue_bars(formation: Any, player: Any, first: float, last: float) -> Iterator[Bar]:
    spans = [span for span in timing.spans_of(formation.id_data, player) if span.start < math.inf]
    items = formation.cue_list
    whos = [(c.roles, c.selection, c.inside) if store.is_for_some(c) else None for c in items]
    for place, span in enumerate(spans):
        own = whos[span.at] if place else None
        later = (each for each in spans[place + 1 :] if not own or whos[each.at] in (None, own))
        until = next((each.start for each in later), max(last, span.end))
        start, end = (span.start, span.end) if place else (min(first, until),) * 2
        listed = player.view.listed[span.at :][:1] if player else ()
        is_changed = any(cue.is_changed for cue in listed)
        yield Bar(
            "cue", store.display_name(items[span.at]), start, end, (span.at,), until, is_changed
        )


def _frame_of(preview: Any, holder: Any, name: str) -> float:
    return float(preview.frame_of(holder, name) if preview else getattr(holder, name))


def span_of(item: Any, preview: Any) -> tuple[float, float]:
    """The frames of a behavior's range, or of an item of a plain list. Infinite for never."""
    applies = partial(getattr, item)
    has = [n for n in EDGE_SETTINGS if n in item.PARAMS and item.PARAMS[n].applies(applies)]
    start = _frame_of(preview, item, "start") if "start" in has else math.inf
    lasts = item.duration if "duration" in item.PARAMS else math.inf
    if item.NOUN == "pyro":
        lasts = item.delay + item.burn_time * fps_of(scene_of(item.id_data))
    if getattr(item, "duration_beats", 0) and start < math.inf:
        lasts = tempo_of(scene_of(item.id_data)).after(start, item.duration_beats) - start
    return start, _frame_of(preview, item, "end") if "end" in has else start + lasts


def _item_bars(formation: Any, noun: str, preview: Any, last: float) -> Iterator[Bar]:
    cues = enumerate(formation.cue_list if noun == "behavior" else ())
    for cue, owner in ((-1, formation), *cues):
        for at, item in enumerate(getattr(owner, f"{noun}_list")):
            start, end = span_of(item, preview)
            if start < math.inf:
                end = end if end < math.inf else max(last, start)
                yield Bar(noun, store.display_name(item), start, end, (cue, at))


def _route_bars(formation: Any, preview: Any, last: float) -> Iterator[Bar]:
    route = formation.route_settings
    if route.kind == "orders":
        for at, order in enumerate(preview.orders if preview else ()):
            if order.start < math.inf:
                end = order.end if order.end < math.inf else max(last, order.start)
                yield Bar(
                    "order",
                    store.display_name(formation.order_list[at]),
                    order.start,
                    end,
                    (-1, at),
                )
    elif kind := store.kind_of(route):
        values: dict[str, Any] = {
            name: _frame_of(preview, holder, name) if param.follows else store.read(holder, param)
            for name, (holder, param) in store.settings_of(route).items()
        }
        start, arrival = values.get("start", formation.time_origin), preview and preview.arrival
        if values.get("timing") == "frames" and len(values["frames"]):
            start = values["frames"][0]
        end = values.get("end", arrival if arrival and arrival < math.inf else last)
        if end < math.inf and start < math.inf:
            yield Bar("route", kind.label, start, max(end, start))


def _packed(bars: list[Bar]) -> list[list[Bar]]:
    """As few lanes as keep the bars clear of each other."""
    lanes: list[list[Bar]] = []
    for bar in sorted(bars, key=lambda bar: bar.start):
        free = (lane for lane in lanes if max(lane[-1].end, lane[-1].until) <= bar.start + 1e-3)
        if (lane := next(free, None)) is None:
            lanes.append(lane := [])
        lane.append(bar)
    return lanes


def lanes_of(formation: Any, scene: Any) -> list[list[Bar]]:
    """From the top down, and so in the order of their worth."""
    preview, playback = runtime.peek(formation.id_data, scene), playback_of(scene)
    found = [
        Bar("error" if each.severity == ERROR else "warning", each.code.replace("_", " "), at, at)
        for each in highlights.findings.get(formation.id_data.session_uid, ())
        if (at := each.frame) is not None
    ]
    return [
        *_packed(
            list(_cue_bars(formation, preview and preview.player, playback.first, playback.last))
        ),
        *filter(None, [sorted(found, key=lambda bar: bar.start)]),
        *_packed(
            [
                bar
                for each in PLAIN_LISTS
                for bar in _item_bars(formation, each.noun, preview, playback.last)
            ]
        ),
        *_packed(list(_route_bars(formation, preview, playback.last))),
        *_packed(list(_item_bars(formation, "behavior", preview, playback.last))),
    ]


def x_of(region: Any, frame: float) -> float:
    left, right = (region.view2d.region_to_view(x, 0)[0] for x in (0, region.width))
    return float((frame - left) / (right - left) * region.width)


def bottoms(region: Any, scene: Any, count: int) -> list[float]:
    """The lower edge of each lane that fits under the keys. None fit a low editor."""
    scale = ui_scale()
    floor = (_MARKERS if scene.timeline_markers else _SCROLL_BAR) * scale
    fitting = min(count, int((region.height - _TOP * scale - floor) / (LANE * scale)))
    return [floor + LANE * scale * at for at in reversed(range(fitting))]


def hit(context: Any, formation: Any, x: float, y: float) -> tuple[Bar, str] | None:
    """The bar under a pixel, and its part: "start", "end", "body" or "hold"."""
    region, lanes, edge = context.region, lanes_of(formation, context.scene), _EDGE * ui_scale()
    for lane, bottom in zip(lanes, bottoms(region, context.scene, len(lanes)), strict=False):
        if not bottom <= y < bottom + LANE * ui_scale():
            continue
        ends = [(bar, x_of(region, bar.start), x_of(region, bar.end)) for bar in lane]
        for reach in (0, edge):
            for bar, left, right in ends:
                if left - reach <= x <= right + reach:
                    inner = min(edge, (right - left) / 3)
                    part = "end" if x > right - inner else "start" if x < left + inner else "body"
                    return bar, part
        return next(((b, "hold") for b, left, _ in ends if left <= x < x_of(region, b.until)), None)
    return None
