"""Pieces that the panels share."""

import math
import re
import textwrap
from collections.abc import Iterable
from typing import Any

import bpy

from ..api import following
from ..api.panels import PANELS, is_shown
from ..core.model.lists import LISTS, with_others
from ..core.schema.params import FILES, Param
from ..core.schema.settings import WhoSettings
from ..host.blender.video import is_video
from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored import files, links, stops, store
from ..host.stored.active import active_formation
from ..host.stored.fields import REAL_UNITS
from ..host.stored.names import is_picked
from ..host.stored.options import GAIT, SIDE_NAMES
from ..operators.base import LongAction
from .overrides import is_overridden

SECTIONS_START_CLOSED = True

_ZERO = re.compile(
    r"\. (?:At )?0,? (is no |is all|only|keeps all|goes by|matches|breathes|reaches)?"
)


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


class AddedPanel(FormationPanel):
    """A panel of the Add menu, which shows only for a formation that has or uses it"""

    # Its name in `PANELS`, which gives its label and its tooltip.
    feature = ""

    def __init_subclass__(cls) -> None:
        if cls.feature:
            cls.bl_label, cls.__doc__ = PANELS[cls.feature].label, PANELS[cls.feature].tip

    @classmethod
    def poll(cls, context: Any) -> bool:
        formation = active_formation(context)
        return formation is not None and is_shown(formation, cls.feature)

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator("muster.remove_panel", text="", icon="X", emboss=False).panel = self.feature


def popover_of(panel: type, name: str, width: int) -> type:
    """The same rows as a popover, which is there for every formation."""
    own = {key: value for key, value in vars(panel).items() if key in ("show", "is_for_all")}
    about = {"bl_label": panel.bl_label, "bl_ui_units_x": width, "__doc__": panel.__doc__}  # type: ignore[attr-defined]
    return type(
        name, (FormationPanel,), own | about | {"bl_region_type": "HEADER", "bl_category": ""}
    )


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


def word_beside(holder: Any, param: Param) -> str:
    """What a zero stands for, where it is no plain amount. Or a unit that Blender does not show."""
    if (meaning := _ZERO.search(param.tip)) and not getattr(holder, param.name):
        return "All" if meaning[1] == "is all" else "Off" if meaning[1] else "Auto"
    return REAL_UNITS[param.unit] if param.real else ""


def _field(layout: Any, holder: Any, param: Param) -> None:
    row = layout.row(align=True)
    row.active = not is_overridden(holder, param)
    if param.type == "vector":
        row = row.column(align=True)
    row.prop(holder, param.name)
    if word := word_beside(holder, param):
        beside = row.row()
        beside.ui_units_x = 1.6
        beside.label(text=word)


def _has_music(holder: Any) -> bool:
    return is_shown(holder.id_data.muster, "music")


def _is_offered(holder: Any, param: Param) -> bool:
    """What goes by beats shows only with the Music, or once it is set. A frame needs a video."""
    if param.name == "frame" and "image" in holder.PARAMS:
        return is_video(holder.image)
    is_of_music = param.unit == "beats" or param.name == "per_beat"
    return not is_of_music or bool(getattr(holder, param.name)) or _has_music(holder)


def rows(layout: Any, holder: Any, names: Iterable[str] | None = None) -> None:
    """A row for each named setting, or for all, leaving out those that now have no effect."""
    column = layout.column()
    for name in holder.PARAMS if names is None else names:
        param = holder.PARAMS[name]
        if param.hidden or not param.applies(lambda other: getattr(holder, other)):
            continue
        if not _is_offered(holder, param):
            continue
        if param.type in ("font", "image", "sound"):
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
        _field(column, holder, param)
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
        below = layout.column(align=True)
        below.use_property_decorate = False
        if link.when.event == "beat":
            below.prop(holder, f"{name}_beat")
        elif link.when.beats or _has_music(holder):
            below.prop(holder, f"{name}_counts")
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
        usual = (name for name, param in kind.params.items() if not param.rare)
        rows(layout, getattr(item, kind.name), usual)


def rare_rows(layout: Any, item: Any) -> None:
    if kind := store.kind_of(item):
        rare = [name for name, param in kind.params.items() if param.rare]
        if rare and (body := section(layout, "More")):
            rows(body, getattr(item, kind.name), rare)


def section(
    layout: Any,
    label: str,
    holder: Any = None,
    switch: str = "",
    presets: str = "",
    is_open: bool = False,
) -> Any:
    """A sub-panel, perhaps with a checkbox. Its body is None while it is closed."""
    header, body = layout.panel(
        f"muster_{label}", default_closed=SECTIONS_START_CLOSED and not is_open
    )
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
        rows=3,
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


def actions(holder: Any, name: str) -> list[str]:
    """The rows of an action and of the others for the same, with one that is empty."""
    names = with_others(name)
    used = [at for at, each in enumerate(names) if getattr(holder, each)]
    return names[: max(used, default=-1) + 2]


def gait(layout: Any, holder: Any, of_role: bool = False) -> None:
    rows(layout, holder, [*actions(holder, "walk_action"), *actions(holder, "idle_action")])
    if not holder.walk_action:
        return
    rows(layout, holder, ["glide_action" if holder.cycle_by == "time" else "run_action"])
    if body := section(layout, "Steps Aside and Back"):
        rows(body, holder, [f"{side}_action" for side in SIDE_NAMES])
    if body := section(layout, "Stride and Poses"):
        names = [name for name in GAIT if "_action" not in name]
        rows(body, holder, [name for name in names if name != "run_stride" or holder.run_action])
        if holder.cycle_by == "distance":
            body.operator("muster.measure_stride", icon="DRIVER_DISTANCE").of_role = of_role
