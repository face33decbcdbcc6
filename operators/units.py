"""The Units tool: pick units by click, box and lasso, then color, hide or store them."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty

from ..api import selections
from ..core.base.arrays import Array, lengths, spread
from ..core.base.errors import MusterError
from ..core.base.limits import MAX_UNITS
from ..core.geometry.polygons import within
from ..host.live import runtime
from ..host.read.reading import player_of
from ..host.stored.active import active_formation, active_object, selected_item
from ..overlays import highlights, picked_ways
from ..overlays.drawing import on_screen
from ..overlays.highlights import TOOL, is_picking
from ..overlays.pens import ui_scale
from .base import FormationAction, redraw, viewport_mouse
from .items import selected_cue

# In pixels: how near a click must be, and how far the mouse goes before it is a drag.
_REACH, _CLICK = 12, 4
_tool_before = ["builtin.select_box"]


def _units_in_view(context: Any) -> tuple[Array, Array]:
    """The (m,) numbers of the units that can be seen, and their (m, 2) pixels."""
    preview = runtime.peek(active_object(context), context.scene)
    if not (preview and preview.poses):
        return np.empty(0, np.intp), np.empty((0, 2))
    units, pixels = on_screen(context, preview.poses.positions)
    seen = spread(preview.poses.presence, len(preview.poses.positions))[units] > 0.5
    return units[seen], pixels[seen]


def picked_units(context: Any) -> Array:
    return highlights.picked(active_object(context), active_formation(context).count)


def cue_on_screen(context: Any) -> Any:
    """Touch-ups go to the cue that the user sees, which becomes the selected one."""
    formation, now = active_formation(context), context.scene.frame_current_final
    view = player_of(formation.id_data).view
    if not view.listed[selected_cue(context).index].is_on_screen(now):
        formation.active_cue = view.cue_on(now).index
    return selected_cue(context)


def grabbed_way(context: Any, mouse: Any) -> tuple[picked_ways.PickedWays, int, int] | None:
    """The picked units' ways, and the step and the unit of the one that is under a pixel."""
    preview = runtime.peek(obj := active_object(context), context.scene)
    if not (preview and preview.player):
        return None
    if not (
        ways := picked_ways.picked_ways(
            obj.muster, preview.player, context.scene.frame_current_final
        )
    ):
        return None
    seen, pixels = on_screen(context, ways.places[1:-1].reshape(-1, 3))
    if (gaps := lengths(pixels - tuple(mouse))).min(initial=np.inf) > _REACH * ui_scale():
        return None
    step, column = divmod(int(seen[gaps.argmin()]), len(ways.units))
    return ways, step + 1, column


def _free_name(context: Any, word: str) -> str:
    taken = active_formation(context).selection_list.keys()
    return next(name for at in range(len(taken) + 1) if (name := f"{word} {at + 1}") not in taken)


class MUSTER_OT_edit_units(FormationAction):
    """Pick, nudge and hide single units. Again to go back to objects"""

    bl_idname = "muster.edit_units"
    bl_label = "Edit Units"
    bl_options = {"REGISTER"}

    def invoke(self, context: Any, event: Any) -> Any:
        # Tab on another object, while a formation is pinned, is Blender's.
        is_for_other = event.type == "TAB" and context.object != active_object(context)
        return {"PASS_THROUGH"} if is_for_other else self.execute(context)

    def run(self, context: Any) -> None:
        if not context.space_data or context.space_data.type != "VIEW_3D":
            raise MusterError("Use this in the 3D viewport")
        was_picking, tool = (
            is_picking(context),
            context.workspace.tools.from_space_view3d_mode("OBJECT"),
        )
        if tool and not was_picking:
            _tool_before[0] = tool.idname
        bpy.ops.wm.tool_set_by_id(name=_tool_before[0] if was_picking else TOOL)
        redraw(context)


class MUSTER_OT_pick_units(FormationAction):
    """Click or drag to pick units. Shift adds and Ctrl removes. Drag a picked one, or its way"""

    bl_idname = "muster.pick_units"
    bl_label = "Pick Units"
    bl_options = {"INTERNAL"}

    lasso: BoolProperty(name="Lasso", description="Draw a free outline", options={"SKIP_SAVE"})

    def invoke(self, context: Any, event: Any) -> Any:
        self._button, self._way = event.type, [viewport_mouse(context, event)]
        self._adds, self._removes = event.shift, event.ctrl and event.type == "LEFTMOUSE"
        self._is_lasso = self.lasso or context.window_manager.muster_pick_by == "lasso"
        units, pixels = _units_in_view(context)
        gaps = lengths(pixels - self._way[0])
        self._nearest = units[gaps <= min(gaps.min(initial=np.inf), _REACH * ui_scale())][:1]
        self._is_on_way = not len(self._nearest) and bool(grabbed_way(context, self._way[0]))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _outline(self) -> list[tuple[float, float]]:
        (x, y), (other_x, other_y) = self._way[0], self._way[-1]
        box = [(x, y), (other_x, y), (other_x, other_y), (x, other_y)]
        return list(self._way if self._is_lasso else box)

    def modal(self, context: Any, event: Any) -> Any:
        self._way.append(viewport_mouse(context, event))
        is_drag = np.ptp(self._way, axis=0).max() > _CLICK * ui_scale()
        is_over = event.type == "ESC" or (event.type, event.value) == (self._button, "RELEASE")
        is_plain = not (self._adds or self._removes or self.lasso)
        is_on_picked = self._is_on_way or np.isin(self._nearest, picked_units(context)).any()
        grabs = is_drag and is_plain and is_on_picked
        highlights.outline[:] = self._outline() if is_drag and not (is_over or grabs) else []
        redraw(context)
        if grabs:
            operators: Any = bpy.ops
            drag = operators.muster.via if self._is_on_way else operators.muster.nudge
            drag("INVOKE_DEFAULT", True, grabbed_at=self._way[0])
        elif is_over and event.type != "ESC":
            units, pixels = _units_in_view(context)
            chosen = (
                units[within(np.array(self._outline(), float), pixels)]
                if is_drag
                else self._nearest
            )
            before = picked_units(context) if self._adds or self._removes else chosen
            highlights.pick(
                active_object(context),
                (np.setdiff1d if self._removes else np.union1d)(before, chosen),
            )
        return {"FINISHED"} if is_over or grabs else {"RUNNING_MODAL"}


class MUSTER_OT_pick_all(FormationAction):
    """Pick all units, none, or those of the selected stored selection"""

    bl_idname = "muster.pick_all"
    bl_label = "Pick"
    bl_options = {"INTERNAL"}

    which: EnumProperty(
        name="Units",
        description="The units to pick",
        items=[
            ("all", "All", "Every unit"),
            ("none", "None", "No unit"),
            ("stored", "Stored", "Those of the stored selection"),
        ],
    )

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        units: Any = np.arange(player_of(formation.id_data).count * (self.which == "all"))
        if self.which == "stored" and (item := selected_item(formation, "selection")):
            units = formation.selections[item.name]
        highlights.pick(formation.id_data, units)
        redraw(context)


class OnPicked(FormationAction):
    """An operator on the units that are picked"""

    @classmethod
    def refusal(cls, formation: Any) -> str:
        has_some = len(highlights.picked(formation.id_data, MAX_UNITS))
        return super().refusal(formation) or ("" if has_some else "Pick some units first")


class MUSTER_OT_color_units(OnPicked):
    """Tint the picked units. That stores them as a selection, and adds a Tint behavior"""

    bl_idname = "muster.color_units"
    bl_label = "Color Picked Units"

    def run(self, context: Any) -> None:
        formation, name = active_formation(context), _free_name(context, "Color")
        selections.add_picked(
            formation.id_data, name, picked_units(context), cue_on_screen(context)
        )
        color = context.window_manager.muster_color[:]
        formation.add_behavior("tint", color=color, falloff_selection=name, name=name)


class MUSTER_OT_hide_units(OnPicked):
    """Hide the picked units in the cue on screen. Its layout and all counts stay"""

    bl_idname = "muster.hide_units"
    bl_label = "Hide"

    def run(self, context: Any) -> None:
        cue_on_screen(context).hide_units(picked_units(context))
        highlights.pick(active_object(context), [])


class MUSTER_OT_clear_touch_ups(FormationAction):
    """Take back touch-ups of the cue on screen"""

    bl_idname = "muster.clear_touch_ups"
    bl_label = "Clear Touch-Ups"

    which: EnumProperty(
        name="Clear",
        description="What to take back",
        items=[
            ("all", "All", "Every nudge, and all hiding"),
            ("picked", "Picked", "The nudges of the picked units"),
            ("hidden", "Hidden", "Show all units again"),
            ("vias", "Vias", "The vias of the picked units, or with none picked of all"),
        ],
        options={"SKIP_SAVE"},
    )

    def run(self, context: Any) -> None:
        cue = cue_on_screen(context)
        if self.which == "hidden":
            cue.hide_units(range(active_formation(context).count), False)
        elif self.which == "vias":
            cue.clear_vias(picked if len(picked := picked_units(context)) else None)
        else:
            cue.clear_touch_ups(picked_units(context) if self.which == "picked" else None)


class MUSTER_OT_add_selection(OnPicked):
    """Store the picked units under a name, for a falloff or a role"""

    bl_idname = "muster.add_selection"
    bl_label = "Store Selection"

    name: StringProperty(
        name="Name", description="One that is taken is replaced", default="Selection"
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.name = _free_name(context, "Selection")
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        cue = cue_on_screen(context)
        selections.add_picked(active_object(context), self.name, picked_units(context), cue)


class MUSTER_OT_remove_selection(FormationAction):
    """Forget the selected stored selection"""

    bl_idname = "muster.remove_selection"
    bl_label = "Remove Selection"

    def run(self, context: Any) -> None:
        if (item := selected_item(active_formation(context), "selection")) is None:
            raise MusterError("There is no stored selection")
        active_formation(context).remove_selection(item.name)


def _key(operator: str, key: str, *properties: tuple[str, Any], **modifiers: Any) -> Any:
    event = {"type": key, "value": "PRESS", **modifiers}
    return f"muster.{operator}", event, {"properties": list(properties)}


class UnitsTool(bpy.types.WorkSpaceTool):
    """The entry in the toolbar, with its keys"""

    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = TOOL
    bl_label = "Formation Units"
    bl_description = "Pick a formation's units. Drag or G nudges them, and H hides them"
    bl_icon = "ops.generic.select_circle"
    bl_keymap = (
        *(
            _key("pick_units", "LEFTMOUSE", **each)
            for each in ({}, {"shift": True}, {"ctrl": True})
        ),
        _key("pick_units", "RIGHTMOUSE", ("lasso", True), ctrl=True),
        _key("pick_all", "A", ("which", "all")),
        _key("pick_all", "A", ("which", "none"), alt=True),
        _key("nudge", "G"),
        _key("clear_touch_ups", "G", ("which", "picked"), alt=True),
        _key("hide_units", "H"),
        _key("clear_touch_ups", "H", ("which", "hidden"), alt=True),
    )

    @staticmethod
    def draw_settings(context: Any, layout: Any, _tool: Any) -> None:
        layout.row().prop(context.window_manager, "muster_pick_by", expand=True)


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.muster_pick_by = EnumProperty(
        name="Pick By",
        description="The shape that a drag picks units with",
        items=[("box", "Box", "A rectangle"), ("lasso", "Lasso", "A free outline")],
    )
    manager.muster_color = FloatVectorProperty(
        name="Color",
        description="The color that Color Picked Units gives",
        subtype="COLOR",
        size=4,
        min=0,
        soft_max=1,
        default=(1, 0.1, 0.05, 1),
    )
    tool: Any = UnitsTool
    bpy.utils.register_tool(tool, separator=True)


def unregister() -> None:
    bpy.utils.unregister_tool(UnitsTool)
    manager: Any = bpy.types.WindowManager
    del manager.muster_pick_by, manager.muster_color


CLASSES = (
    MUSTER_OT_edit_units,
    MUSTER_OT_pick_units,
    MUSTER_OT_pick_all,
    MUSTER_OT_color_units,
    MUSTER_OT_hide_units,
    MUSTER_OT_clear_touch_ups,
    MUSTER_OT_add_selection,
    MUSTER_OT_remove_selection,
)
