"""Pieces that the panels share."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import bpy

from ..api import following
from ..core.model.lists import LISTS
from ..core.schema.params import FILES, Param
from ..core.schema.settings import WhoSettings
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored import files, links, stops, store
from ..host.stored.active import active_formation
from ..host.stored.names import is_picked
from ..host.stored.options import GAIT
from ..operators.base import LongAction

SECTIONS_START_CLOSED = True

_ZERO = re.compile(r"\. (?:At )?0,? (is no |only|keeps all|matches|breathes|reaches)?")


# The icon of a cue that differs from the approval.
CHANGED = "KEYTYPE_EXTREME_VEC"


def _preset_menu(layout: Any, target: str) -> None:
    layout.emboss = "NONE"
    layout.popover(f"MUSTER_PT_presets_{target}", text="", icon="PRESET")


class SidebarPanel(bpy.types.Panel):
    """A panel in the sidebar's Muster tab"""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Muster"
    # The settings that its header has a preset menu for.
    presets = ""

    def draw_header_preset(self, context: Any) -> None:
        if self.presets and active_formation(context):
            _preset_menu(self.layout, self.presets)

    def body(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split = True
        return layout


class FormationPanel(SidebarPanel):
    """A sidebar panel that shows the active formation"""

    # Whether it has something to offer for a formation that cannot be edited.
    is_for_all = False

    @classmethod
    def poll(cls, context: Any) -> bool:
        return active_formation(context) is not None

    def draw(self, context: Any) -> None:
        formation = active_formation(context)
        layout = self.body()
        layout.enabled = self.is_for_all or not store.why_read_only(formation.id_data)
        self.show(layout, formation, runtime.peek(formation.id_data, context.scene))

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        raise NotImplementedError


class ItemRows(bpy.types.UIList):
    """A list whose subclasses draw each row in `show`"""

    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        layout.use_property_split = False
        self.show(context, layout, item, index)

    def show(self, context: Any, layout: Any, item: Any, index: int) -> None:
        raise NotImplementedError


def _label(holder: Any, param: Param) -> str:
    """With a word for what a zero stands for, where it is no plain amount."""
    label, meaning = holder.bl_rna.properties[param.name].name, _ZERO.search(param.tip)
    if not meaning or getattr(holder, param.name):
        return str(label)
    return f"{label} ({'Off' if meaning[1] else 'Auto'})"


def rows(layout: Any, holder: Any, names: Iterable[str] | None = None) -> None:
    """A row for each named setting, or for all, leaving out those that now have no effect."""
    column = layout.column()
    for name in holder.PARAMS if names is None else names:
        param = holder.PARAMS[name]
        if param.hidden or not param.applies(lambda other: getattr(holder, other)):
            continue
        if param.type in ("font", "image"):
            column.template_ID(holder, name, open=f"{param.type}.open", text=param.label)
            continue
        if param.type == "stops":
            _stops(column, holder, param)
            continue
        if param.follows:
            moment(column, holder, param)
            continue
        if is_picked(param):
            _name(column, holder, param)
            continue
        column.prop(holder, name, text=_label(holder, param))
        if param.type in FILES:
            column.operator("muster.reload", icon="FILE_REFRESH")
            if error := getattr(holder, f"{name}_error"):
                message(column, error)
            elif files.is_known_to_differ(holder, param):
                message(column, "The file has changed since it was read")


def moment(layout: Any, holder: Any, param: Param) -> None:
    """A frame with a button to follow something. Or what it follows, and where that puts it."""
    name, link, row = param.name, links.link_of(holder, param), layout.row(align=True)
    row.use_property_decorate = False
    if link is None:
        row.prop(holder, name)
        button = row.operator("muster.follow", text="", icon="LINKED")
    else:
        preview = runtime.peek(holder.id_data, bpy.context.scene)
        frame = preview.frame_of(holder, name) if preview else getattr(holder, name)
        split = row.split(factor=0.4)
        left = split.row()
        left.alignment = "RIGHT"
        left.label(text=f"{param.label} ({frame_text(frame) if frame < math.inf else 'Never'})")
        text = following.described(holder, link)
        button = split.operator("muster.follow", text=text, translate=False, icon="LINKED")
        below = layout.row()
        below.use_property_decorate = False
        below.prop(holder, f"{name}_offset")
    button.path = holder.path_from_id(name)


def who(layout: Any, item: Any) -> None:
    """The rows that pick units. Roles and selections show once the formation has some."""
    formation = item.id_data.muster
    unused = {"roles": not formation.role_list, "selection": not formation.selection_list}
    names = list(WhoSettings.PARAMS)
    if "use_share" in item.PARAMS:
        names += ["use_share", "count", "share", "seed"]
    rows(layout, item, [name for name in names if getattr(item, name) or not unused.get(name)])


def _name(layout: Any, holder: Any, param: Param) -> None:
    row = layout.row(align=True)
    row.use_property_decorate = False
    row.prop(holder, param.name)
    pick = row.operator("muster.pick_name", text="", icon="DOWNARROW_HLT")
    pick.path = holder.path_from_id(param.name)


def _stops(layout: Any, holder: Any, param: Param) -> None:
    column, name, path = layout.column(align=True), param.name, holder.path_from_id(param.name)
    column.use_property_split = False
    if (count := len(store.read(holder, param))) > stops.ROWS:
        column.prop(holder, f"{name}_from")
    for at, number in enumerate(stops.shown(holder, param)):
        row = column.row(align=True)
        row.prop(holder, f"{name}_color_{at}", text="")
        row.prop(holder, f"{name}_place_{at}", text="")
        for remove in (False, True)[:count]:
            button = row.operator("muster.edit_stops", text="", icon="X" if remove else "ADD")
            button.path, button.index, button.remove = path, number, remove
    layout.separator()


def kind_rows(layout: Any, item: Any) -> None:
    if kind := store.kind_of(item):
        rows(layout, getattr(item, kind.name))


def section(
    layout: Any, label: str, holder: Any = None, switch: str = "", presets: str = ""
) -> Any:
    """A closed sub-panel, perhaps with a checkbox. Its body is None while it is closed."""
    header, body = layout.panel(f"muster_{label}", default_closed=SECTIONS_START_CLOSED)
    if switch:
        header.use_property_split = False
        header.prop(holder, switch, text="")
    header.label(text=label)
    if presets:
        _preset_menu(header.row(), presets)
    if body and switch:
        body.active = getattr(holder, switch)
    return body


def message(layout: Any, text: str, icon: str = "ERROR") -> None:
    """A sentence, wrapped to the sidebar's width."""
    context = bpy.context
    width = context.region.width / context.preferences.system.ui_scale
    column = layout.box().column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(12, int((width - 85) / 5.9)))):
        column.label(text=line, icon="BLANK1" if number else icon)


def item_list(layout: Any, owner: Any, noun: str, target: str) -> Any:
    """A list with its remove and move buttons. Returns the place for its add button."""
    row = layout.row()
    items = f"{noun}_list"
    row.template_list(
        f"MUSTER_UL_{LISTS[noun].plural}",
        target,
        owner,
        items,
        owner,
        f"active_{noun}",
        rows=4 if noun == "cue" else 3,
    )
    buttons = row.column(align=True)
    add = buttons.row(align=True)
    rest = buttons.column(align=True)
    rest.enabled = len(getattr(owner, items)) > (noun == "cue")
    rest.operator("muster.remove_item", icon="REMOVE", text="").target = target
    rest.separator()
    for icon, by in (("TRIA_UP", -1), ("TRIA_DOWN", 1)):
        move = rest.operator("muster.move_item", icon=icon, text="")
        move.target, move.by = target, by
    if noun == "cue":
        buttons.menu("MUSTER_MT_timing", icon="DOWNARROW_HLT", text="")
    return add


def item_name(layout: Any, item: Any, icon: str) -> None:
    layout.prop(item, "label", text="", emboss=False, icon=icon)


def figure(layout: Any, label: str, value: str) -> None:
    """A read-only row that lines up with the settings."""
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    split.label(text=value)


def frame_text(frame: float) -> str:
    return f"{frame:.1f}".removesuffix(".0")


def span_text(start: float, end: float) -> str:
    if start == math.inf:
        return "Never"
    return f"{round(start)} \u2192 {round(end) if end < math.inf else ''}"


def progress_of(layout: Any, operator: str) -> bool:
    """A progress bar, if this operator is running."""
    running = LongAction.running
    if running and running[0] == operator:
        layout.progress(text=running[1], factor=running[2])
    return bool(running and running[0] == operator)


def gait(layout: Any, holder: Any, of_role: bool = False) -> None:
    names = [name for name in GAIT if name != "run_stride" or holder.run_action]
    rows(layout, holder, names if holder.walk_action else ("walk_action", "idle_action"))
    if holder.walk_action and holder.cycle_by == "distance":
        layout.operator("muster.measure_stride", icon="DRIVER_DISTANCE").of_role = of_role
