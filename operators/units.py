"""The Units tool: pick units by click, box and lasso, then nudge, hide or store them."""

from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, StringProperty
from bpy_extras import view3d_utils
from mathutils import Euler, Matrix, Vector, geometry

from ..api import selections, touch_ups, vias
from ..core.base.arrays import Array, lengths, spread
from ..core.base.errors import MusterError
from ..core.base.limits import MAX_UNITS
from ..core.geometry.polygons import within
from ..core.model.vias import Via
from ..core.motion.view import CueView
from ..host.blender import probe
from ..host.live import runtime
from ..host.read.reading import player_of
from ..host.stored import store
from ..host.stored.active import active_formation, active_object, selected_item
from ..overlays import highlights, picked_ways
from ..overlays.drawing import on_screen
from ..overlays.highlights import TOOL, is_picking
from ..overlays.pens import ui_scale
from .base import Drag, FormationAction, main_region, redraw, viewport_mouse
from .items import selected_cue

# In pixels: how near a click must be, and how far the mouse goes before it is a drag.
_REACH, _CLICK = 12, 4
# A drag moves a via that is within this share of the morph's time, and else makes one.
_NEAR_VIA = 0.12
_tool_before = ["builtin.select_box"]


def _units_in_view(context: Any) -> tuple[Array, Array]:
    """The (m,) numbers of the units that can be seen, and their (m, 2) pixels."""
    preview = runtime.peek(active_object(context), context.scene)
    if not (preview and preview.poses):
        return np.empty(0, np.intp), np.empty((0, 2))
    units, pixels = on_screen(context, preview.poses.positions)
    seen = spread(preview.poses.presence, len(preview.poses.positions))[units] > 0.5
    return units[seen], pixels[seen]


def _picked(context: Any) -> Array:
    return highlights.picked(active_object(context), active_formation(context).count)


def _cue_on_screen(context: Any) -> Any:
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


def _time_of(cue: CueView, via: Via) -> float:
    """The share of the morph's time at which a via is passed."""
    if via.at is not None:
        return via.at
    middles = cue.ways_of(np.intersect1d(via.units, cue.units), picked_ways.TIMES).mean(1)
    return float(picked_ways.TIMES[lengths(middles - via.point).argmin()])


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
        is_on_picked = self._is_on_way or np.isin(self._nearest, _picked(context)).any()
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
            before = _picked(context) if self._adds or self._removes else chosen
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
        units: Any = np.arange(formation.count * (self.which == "all"))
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


class UnitsDrag(Drag, OnPicked):
    """Drags within the plane of the cue on screen"""

    def _under(self, context: Any, mouse: Any) -> Any:
        region = main_region(context)
        origin = view3d_utils.region_2d_to_origin_3d(region, region.data, mouse)
        ray = view3d_utils.region_2d_to_vector_3d(region, region.data, mouse)
        return geometry.intersect_line_plane(origin, origin + ray, *self._plane) or self._plane[0]

    def grab(self, context: Any, event: Any, anchor: Any, point: Any) -> Any:
        """Begin at a point of the world. `anchor` places the space that offsets are in."""
        axes = Matrix(anchor.matrix.tolist()).to_3x3()
        with probe.session():
            turn = Euler(_cue_on_screen(context).rotation).to_matrix()
        normal = (axes @ turn).col[2].normalized()
        facing = main_region(context).data.view_rotation @ Vector((0, 0, 1))
        # Within the layout's own plane, unless that is seen from its edge.
        self._plane = (Vector(point), normal if abs(normal.dot(facing)) > 0.2 else facing)
        is_grabbed = self.properties.is_property_set("grabbed_at")
        mouse = self.properties.grabbed_at if is_grabbed else viewport_mouse(context, event)
        self._from, self._to_own = self._under(context, mouse), axes.inverted_safe()
        return self.begin(context)

    def moved(self, context: Any, event: Any) -> Any:
        return self._to_own @ (self._under(context, viewport_mouse(context, event)) - self._from)


class MUSTER_OT_nudge(UnitsDrag):
    """Move the picked units in the cue on screen. Its layout stays editable"""

    bl_idname = "muster.nudge"
    bl_label = "Nudge"

    offset: FloatVectorProperty(
        name="Offset",
        description="In the formation's own space",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    grabbed_at: FloatVectorProperty(
        name="Grabbed At", description="The pixel", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        _cue_on_screen(context).nudge(_picked(context), self.offset)

    def invoke(self, context: Any, event: Any) -> Any:
        preview = runtime.peek(active_object(context), context.scene)
        if not (preview and preview.poses and preview.player and len(units := _picked(context))):
            return {"CANCELLED"}
        now, middle = context.scene.frame_current_final, preview.poses.positions[units].mean(0)
        return self.grab(context, event, preview.player.view.cue_on(now).anchor(now), middle)

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        self.offset = self.moved(context, event)
        touch_ups.touch_up(edit, selected_cue(context), _picked(context), offset=self.offset)
        return f"Nudge: {np.round(self.offset, 3)}"


class MUSTER_OT_via(UnitsDrag):
    """Lead the picked units through a point, in the morph on screen"""

    bl_idname = "muster.via"
    bl_label = "Via"
    bl_options = {"UNDO", "INTERNAL"}

    grabbed_at: FloatVectorProperty(
        name="Grabbed At", description="The pixel", size=2, options={"HIDDEN", "SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        if not (grabbed := grabbed_way(context, self.grabbed_at)):
            return {"CANCELLED"}
        (cue, units, places), step, column = grabbed
        now, time = context.scene.frame_current_final, float(picked_ways.TIMES[step])
        with probe.session():
            self._vias = _cue_on_screen(context).vias
        own = (at for at, via in enumerate(self._vias) if units[column] in via.units)
        near = (at for at in own if abs(_time_of(cue, self._vias[at]) - time) < _NEAR_VIA)
        self._index = next(near, len(self._vias))
        if self._index == len(self._vias):
            led = np.intersect1d(_picked(context), cue.units)
            middle = cue.ways_of(led, np.array([time]))[0].mean(0)
            self._vias.append(Via(led.tolist(), tuple(middle), time))
        return self.grab(context, event, cue.anchor(now), places[step, column])

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        own, via = list(self._vias), self._vias[self._index]
        own[self._index] = via._replace(point=tuple(Vector(via.point) + self.moved(context, event)))
        vias.put(edit, selected_cue(context), own)
        return f"Via: {np.round(own[self._index].point, 3)}"


class MUSTER_OT_color_units(OnPicked):
    """Tint the picked units. That stores them as a selection, and adds a Tint behavior"""

    bl_idname = "muster.color_units"
    bl_label = "Color Picked Units"

    def run(self, context: Any) -> None:
        formation, name = active_formation(context), _free_name(context, "Color")
        selections.add_picked(formation.id_data, name, _picked(context), _cue_on_screen(context))
        color = context.window_manager.muster_color[:]
        formation.add_behavior("tint", color=color, falloff_selection=name, name=name)


class MUSTER_OT_hide_units(OnPicked):
    """Hide the picked units in the cue on screen. Its layout and all counts stay"""

    bl_idname = "muster.hide_units"
    bl_label = "Hide"

    def run(self, context: Any) -> None:
        _cue_on_screen(context).hide_units(_picked(context))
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
        cue = _cue_on_screen(context)
        if self.which == "hidden":
            cue.hide_units(range(active_formation(context).count), False)
        elif self.which == "vias":
            cue.clear_vias(picked if len(picked := _picked(context)) else None)
        else:
            cue.clear_touch_ups(_picked(context) if self.which == "picked" else None)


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
        cue = _cue_on_screen(context)
        selections.add_picked(active_object(context), self.name, _picked(context), cue)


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
    MUSTER_OT_nudge,
    MUSTER_OT_via,
    MUSTER_OT_color_units,
    MUSTER_OT_hide_units,
    MUSTER_OT_clear_touch_ups,
    MUSTER_OT_add_selection,
    MUSTER_OT_remove_selection,
)
