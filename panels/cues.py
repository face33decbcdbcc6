"""The list of cues, and the selected cue's settings."""

from contextlib import suppress
from typing import Any

import bpy

from ..core.base.errors import MusterError
from ..core.motion.view import PlanView
from ..host.blender.scenes import metres_of
from ..host.edits import timing
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored import store
from ..host.stored.active import selected_item
from . import widgets
from .behaviors import behavior_stack
from .route import route_rows

_TRIGGERS = (
    "trigger",
    "start",
    "marker",
    "lead",
    "waypoint",
    "order",
    "trigger_object",
    "trigger_distance",
)


def _view(preview: Preview | None) -> PlanView | None:
    return preview.player.view if preview and preview.player else None


def _timing(cue: Any, index: int, view: PlanView | None) -> str:
    if index == 0:
        return "First"
    start = view.listed[index].start if view else cue.start
    if start == float("inf"):
        return "Never"
    end = view.listed[index].end if view else start + cue.duration
    return f"{widgets.frame_text(start)} \u2192 {widgets.frame_text(end)}"


class MUSTER_UL_cues(widgets.ItemRows):
    """The cues in time order, each with its timing"""

    def filter_items(self, context: Any, formation: Any, _property: Any) -> Any:
        preview = runtime.peek(formation.id_data, context.scene)
        order = [span.at for span in timing.spans_of(formation.id_data, preview and preview.player)]
        return [], sorted(range(len(order)), key=order.__getitem__)

    def draw_filter(self, _context: Any, _layout: Any) -> None:
        """The order is the show's."""

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        split = layout.split(factor=0.52)
        view = _view(runtime.peek(item.id_data, context.scene))
        is_changed = view and index < len(view.listed) and view.listed[index].is_changed
        widgets.item_name(split, item, widgets.CHANGED if is_changed else "KEYFRAME_HLT")
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=_timing(item, index, view))


class MUSTER_PT_cues(widgets.FormationPanel):
    """The layouts that the formation morphs through"""

    bl_label = "Cues"
    presets = "cue"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        add = widgets.item_list(layout, formation, "cue", "cue")
        add.operator_menu_enum("muster.add_cue", "kind", text="", icon="ADD")
        cue, index = selected_item(formation, "cue"), formation.active_cue
        if cue is None:
            return
        _stepping(layout, index, preview)
        if index and cue.reuse != "none":
            widgets.rows(layout, cue, ("reuse",))
        else:
            layout.prop(cue, "kind")
            _count(layout, cue, index, _view(preview))
            widgets.kind_rows(layout, cue)
        widgets.rows(layout, cue, ("min_spacing",))
        _real_size(layout, cue, index, _view(preview))
        row = layout.row(align=True)
        row.operator("muster.edit_slots", icon="EDITMODE_HLT")
        if cue.edited_from and cue.kind == "custom":
            row.operator("muster.restore_layout", text="", icon="LOOP_BACK")
        row.operator("muster.upright", icon="AXIS_FRONT")
        if index:
            layout.separator()
            _frames(layout, cue, index, _view(preview))
            widgets.rows(layout, cue, ("easing", "overshoot", "progress", "locked"))
            if cue.easing == "cruise":
                widgets.rows(layout, cue.id_data.muster, ("unit_acceleration",))
        if body := widgets.section(layout, "Placement"):
            widgets.rows(
                body,
                cue,
                ("offset", "rotation", "scale", "unit_scale", "jitter", "cue_seed", "facing"),
            )
        if index and (body := widgets.section(layout, "Morph")):
            order = ("stagger_order", "stagger_reverse") if cue.stagger else ()
            stagger = ("stagger", *order) if cue.falloff == "none" else ()
            widgets.rows(body, cue, ("way", *stagger, "falloff", "falloff_object"))
            widgets.rows(body, cue, ("lift", "bow", "phase"))
        if body := widgets.section(layout, "Assignment"):
            _assignment(body, formation, cue, index)
        if index and (body := widgets.section(layout, "Detachment")):
            widgets.who(body, cue)
            route_rows(body, cue.route_settings, of_cue=True)
        if body := widgets.section(layout, "Color"):
            widgets.rows(
                body, cue, ("coloring", "color", "color_end", "gradient", *("dark",) * bool(index))
            )
        if body := widgets.section(layout, "Cue Behaviors", presets="cue_behaviors"):
            behavior_stack(body, cue, "cue_behavior")


def _real_size(layout: Any, cue: Any, index: int, view: PlanView | None) -> None:
    """Where other settings make the figure larger or smaller than its layout says."""
    if view and (cue.min_spacing or cue.scale != 1):
        with suppress(MusterError):
            size = view.listed[index].slots_at_rest.extents.max() * metres_of(bpy.context.scene)
            widgets.figure(layout, "Real Size", f"{size:.3g} m")


def _frames(layout: Any, cue: Any, index: int, view: PlanView | None) -> None:
    own = view.listed[index].settings if view else None
    if own and own.easing == "keyed" and own.progress.keyed_span:
        widgets.figure(layout, "Keys", _timing(cue, index, view))
        return
    widgets.rows(layout, cue, (*_TRIGGERS, "speed", "duration"))
    if cue.speed:
        widgets.figure(layout, "Duration", widgets.frame_text(own.duration) if own else "")


def _stepping(layout: Any, index: int, preview: Preview | None) -> None:
    view = _view(preview)
    is_away = view and not view.listed[index].is_on_screen(bpy.context.scene.frame_current_final)
    row = layout.row(align=True)
    row.operator("muster.go_to_cue", text="", icon="PREV_KEYFRAME").by = -1
    middle = row.row(align=True)
    middle.active = bool(is_away)
    middle.operator(
        "muster.go_to_cue", text="Go to This Cue" if is_away else "On Screen", depress=bool(is_away)
    ).by = 0
    row.operator("muster.go_to_cue", text="", icon="NEXT_KEYFRAME").by = 1
    row.operator("muster.open_timeline", text="", icon="NLA")


def _count(layout: Any, cue: Any, index: int, view: PlanView | None) -> None:
    kind = store.kind_of(cue)
    if not index and cue.pads_behind:
        layout.prop(cue, "pads_behind")
    if not index and not (kind and kind.counts_itself):
        layout.prop(cue, "count")
        return
    row = layout.row(align=True, heading="Count")
    row.use_property_decorate = False
    if cue.auto_count:
        count = view and view.listed[index].count
        row.prop(cue, "auto_count", text=f"Automatic ({count})" if view else "Automatic")
    else:
        row.prop(cue, "auto_count", text="")
        row.prop(cue, "count", text="")


def _assignment(layout: Any, formation: Any, cue: Any, index: int) -> None:
    if index:
        matched = ("assignment", "keep_within") if cue.reuse in ("none", "first") else ()
        matched = () if cue.own_places and cue.kind == "custom" else matched
        widgets.rows(layout, cue, (*(("reuse",) if cue.reuse == "none" else ()), *matched))
        widgets.who(layout, cue)
    if formation.member_list and cue.kind == "custom" and index:
        widgets.rows(layout, cue, ("own_places",))
    widgets.rows(layout, cue, ("spare",))
    row = layout.row(align=True)
    row.operator("muster.pin", text="Pin", icon="PINNED")
    row.operator("muster.swap", text="Swap", icon="ARROW_LEFTRIGHT")
    if cue.pin_list or cue.swap_list:
        row.operator("muster.clear_pins", text="", icon="X")
        column = layout.column(align=True)
        for pin in cue.pin_list[:8]:
            widgets.figure(column, f"Unit {pin.first}", f"in slot {pin.second}")
        for swap in cue.swap_list[:8]:
            widgets.figure(column, f"Unit {swap.first}", f"swaps with {swap.second}")


CLASSES = (MUSTER_UL_cues, MUSTER_PT_cues)
