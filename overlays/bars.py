"""Draw the active formation's bars in the Timeline and the Dope Sheet."""

from typing import Any

import bpy

from ..core.model.lists import LISTS
from ..host.stored.active import active_formation
from . import beats, lanes, pens
from .lanes import LANE, Bar, x_of

_COLORS = {
    **{noun: each.color for noun, each in LISTS.items()},
    "route": LISTS["order"].color,
    "error": (0.9, 0.2, 0.15),
    "warning": (0.9, 0.7, 0.15),
}
_SELECTED = (0.9, 0.52, 0.14)
_CHANGED, _FROZEN = (1.0, 0.45, 0.6, 1.0), (0.55, 0.8, 1.0, 0.16)
# In pixels: the strip that an editor too low for lanes gets.
_SLIM = 4


def formation_shown(context: Any) -> Any:
    """The formation whose bars an editor shows, or None."""
    formation = active_formation(context)
    is_for_objects = context.space_data.mode in ("TIMELINE", "DOPESHEET", "ACTION")
    return formation if formation and formation.show_bars and is_for_objects else None


def _draw_bar(region: Any, bar: Bar, bottom: float, top: float, is_selected: bool) -> None:
    scale, color = pens.ui_scale(), _SELECTED if is_selected else _COLORS[bar.kind]
    left, right = x_of(region, bar.start), x_of(region, bar.end)
    right, until = max(right, left + 3 * scale), x_of(region, max(bar.until, bar.end))
    if until > right:
        pens.rectangle(right, bottom, until - 1, top, (*color, 0.3))
    pens.rectangle(left, bottom, right - 1, top, (*color, 1))
    if bar.is_changed:
        pens.rectangle(left, top - 3 * scale, max(right, until) - 1, top, _CHANGED)
    if top - bottom > 2 * _SLIM * scale:
        x = max(left, 0) + 6 * scale
        pens.text(bar.label, x, bottom + 5 * scale, max(right, until) - x - 2)


def draw() -> None:
    context: Any = bpy.context
    if not (formation := formation_shown(context)) or bpy.app.is_job_running("RENDER"):
        return
    region, scale, found = context.region, pens.ui_scale(), lanes.lanes_of(formation, context.scene)
    beats.draw(region, context.scene)
    bottoms = lanes.bottoms(region, context.scene, len(found))
    rows = [(bottom + scale, bottom + (LANE - 1) * scale) for bottom in bottoms]
    if rows:
        pens.rectangle(0, bottoms[-1], region.width, rows[0][1] + scale, (0.09, 0.09, 0.09, 0.85))
    selected = (("cue", (formation.active_cue,)), ("order", (-1, formation.active_order)))
    for lane, (bottom, top) in zip(found, rows or [(0, _SLIM * scale)], strict=False):
        for bar, following in zip(lane, (*lane[1:], None), strict=True):
            _draw_bar(region, bar, bottom, top, (bar.kind, bar.at) in selected)
            if bar.kind in ("error", "warning"):
                x, end = (
                    x_of(region, bar.start) + 6 * scale,
                    x_of(region, following.start) if following else region.width,
                )
                pens.text(bar.label, x, bottom + 5 * scale, end - x - 2)
    if (until := formation.frozen_until) is not None and (right := x_of(region, until)) > 0:
        pens.rectangle(0, 0, right, region.height, _FROZEN)
