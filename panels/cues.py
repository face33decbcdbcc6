"""The list of cues, and the selected cue's settings."""

from contextlib import suppress
from typing import Any

import bpy

from ..api.panels import is_shown
from ..core.base.errors import MusterError
from ..core.motion.view import PlanView
from ..host.blender.scenes import metres_of
from ..host.edits import timing
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored import store
from ..host.stored.active import selected_item, selected_shape
from . import parts, widgets
from .behaviors import behavior_stack
from .formation import unit_colors
from .route import route_rows

_MOST_LETTERS = 24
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
        box, manager = layout.column(), bpy.context.window_manager
        header = box.column(align=True)
        header.use_property_split = False
        header.prop(cue, "label", text="", icon="KEYFRAME_HLT")
        header.row(align=True).prop(manager, "muster_cue_tab", expand=True)
        shape, number = selected_shape(formation)
        if cue.part_list and (cue.reuse == "none" or not index):
            parts.picker(header, cue, number)
        box.separator(factor=0.5)
        if number:
            parts.tab(layout, manager.muster_cue_tab, shape, number, _view(preview))
        else:
            _TABS[manager.muster_cue_tab](layout, cue, index, preview)
        if body := widgets.section(layout, "Cue Behaviors", presets="cue_behaviors", is_open=True):
            behavior_stack(body, cue, "cue_behavior")


def _shape(layout: Any, cue: Any, index: int, preview: Preview | None) -> None:
    if index and cue.reuse != "none":
        widgets.rows(layout, cue, ("reuse",))
    else:
        layout.prop(cue, "kind")
        _count(layout, cue, index, _view(preview))
        widgets.kind_rows(layout, cue)
    widgets.rows(layout, cue, ("min_spacing",))
    _real_size(layout, cue, index, _view(preview))
    row = layout.row(align=True)
    row.operator("muster.edit_slots")
    if cue.edited_from and cue.kind == "custom":
        row.operator("muster.restore_layout", text="", icon="LOOP_BACK")
    row.operator("muster.upright")
    if not index or cue.reuse == "none":
        parts.add_button(row)
        widgets.rare_rows(layout, cue)
    if body := widgets.section(layout, "Placement"):
        widgets.rows(body, cue, ("space", "offset", "rotation", "scale", "jitter", "mirror"))
        formation = cue.id_data.muster
        offered = dict.fromkeys(("face_audience", "perspective"), formation.audience)
        offered |= dict.fromkeys(("spread", "keep_size"), formation.limits_settings.aircraft)
        widgets.rows(body, cue, [e for e, is_on in offered.items() if is_on or getattr(cue, e)])
        _seed(body, cue, cue.jitter)
    if body := widgets.section(layout, "Assignment"):
        _assignment(body, cue.id_data.muster, cue, index)


def _timing_tab(layout: Any, cue: Any, index: int, preview: Preview | None) -> None:
    formation = cue.id_data.muster
    if not index:
        widgets.message(layout, "The first cue is there from the start", "INFO")
        return
    _frames(layout, cue, index, _view(preview))
    widgets.rows(layout, cue, ("easing", "ramp", "overshoot", "progress"))
    if cue.easing == "cruise":
        widgets.rows(layout, formation, ("unit_acceleration",))
    if cue.falloff == "none":
        widgets.rows(
            layout, cue, ("stagger", *["stagger_order", "stagger_reverse"] * bool(cue.stagger))
        )
        _seed(layout, cue, cue.stagger and cue.stagger_order == "random")
    if cue.locked or cue.phase != "show" or is_shown(formation, "check"):
        widgets.rows(layout, cue, ("phase", "locked"))
    if late := len(store.read(cue, cue.PARAMS["step_offs"])) // 2:
        widgets.figure(layout, "Step-Offs", f"{late} late")
    if body := widgets.section(layout, "Morph"):
        widgets.rows(body, cue, ("way", "lift", "bow", "falloff", "falloff_object"))
    has_groups = formation.role_list or formation.selection_list or store.is_for_some(cue)
    if (has_groups or cue.route_settings.kind != "none") and (
        body := widgets.section(layout, "Detachment")
    ):
        widgets.who(body, cue)
        route_rows(body, cue.route_settings, of_cue=True)


def _look(layout: Any, cue: Any, index: int, preview: Preview | None) -> None:
    widgets.rows(layout, cue, ("coloring", "color", "color_end", "gradient"))
    _seed(layout, cue, cue.coloring == "gradient" and cue.gradient == "random")
    unit_colors(layout, cue.id_data.muster, preview)
    if cue.kind == "text" and cue.reuse == "none":
        _letters(layout, cue)
    widgets.rows(layout, cue, (*["dark"] * bool(index), "unit_scale", "facing", "facing_angle"))
    if cue.notes or any(is_shown(cue.id_data.muster, each) for each in ("drill", "audience")):
        widgets.rows(layout, cue, ("notes",))


def _letters(layout: Any, cue: Any) -> None:
    """A button for each letter of a short text."""
    letters = [each for each in cue.text.text.replace("\\n", "") if not each.isspace()]
    if 0 < len(letters) <= _MOST_LETTERS and cue.text.text.isascii():
        layout.label(text="Color a Letter")
        grid = layout.grid_flow(row_major=True, columns=8, even_columns=True, align=True)
        for number, letter in enumerate(letters, 1):
            grid.operator("muster.color_letter", text=letter, translate=False).letter = number


def _seed(layout: Any, cue: Any, is_used: Any) -> None:
    if is_used:
        widgets.rows(layout, cue, ("cue_seed",))


_TABS = {"shape": _shape, "timing": _timing_tab, "look": _look}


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
    widgets.rows(layout, cue, (*_TRIGGERS, "speed", "duration", "duration_beats"))
    if cue.speed or cue.duration_beats:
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
        is_flown = matched and (formation.limits_settings.aircraft or cue.climb_weight != 1)
        widgets.rows(layout, cue, ["climb_weight"] * bool(is_flown))
        _seed(layout, cue, matched and cue.assignment == "random")
        widgets.who(layout, cue)
    if formation.member_list and cue.kind == "custom" and index:
        widgets.rows(layout, cue, ("own_places",))
    has_sections = index and any(role.place == "section" for role in formation.role_list)
    widgets.rows(layout, cue, (*["sort_sections"] * bool(has_sections), "spare", "spare_object"))
    widgets.rows(layout, cue, ["spare_place"] * (not cue.spare_object))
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


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.muster_cue_tab = bpy.props.EnumProperty(
        name="Tab",
        description="Which of the cue's settings show",
        items=[
            ("shape", "Shape", "Its layout, its size and place, and who stands where"),
            ("timing", "Timing", "When and how the units morph into it"),
            ("look", "Look", "The color, size and facing of the units in it"),
        ],
    )


def unregister() -> None:
    manager: Any = bpy.types.WindowManager
    del manager.muster_cue_tab


CLASSES = (MUSTER_UL_cues, MUSTER_PT_cues)
