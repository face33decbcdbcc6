"""Add orders from a menu, or give them in the viewport as in a strategy game."""

import math
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatVectorProperty, IntProperty

from ..api import orders
from ..core.base.errors import MusterError
from ..core.schema.registry import ORDERS
from ..host.blender import probe
from ..host.stored import store
from ..host.stored.active import active_formation, active_object
from ..host.stored.fields import kind_items
from ..overlays import highlights
from ..overlays.pens import ui_scale
from .base import Drag, FormationAction, ViewportTool, main_region, redraw, viewport_mouse
from .pointing import show_dots, under_mouse

# In pixels: how far the mouse goes before a click is a drag.
_CLICK = 12


class MUSTER_OT_add_order(FormationAction):
    """Add an order after the last one"""

    bl_idname = "muster.add_order"
    bl_label = "Add Order"
    kind: EnumProperty(name="Order", description="What to do", items=kind_items(ORDERS))

    def run(self, context: Any) -> None:
        orders.add_ahead(active_object(context), self.kind)


class MUSTER_OT_give_orders(ViewportTool, FormationAction):
    """Click to send the formation there. Drag to say which way it then faces"""

    bl_idname = "muster.give_orders"
    bl_label = "Give Orders"
    # A redo could repeat only the last click.
    bl_options = {"UNDO"}
    to: FloatVectorProperty(name="To", description="Where to go", subtype="TRANSLATION")

    def start(self, context: Any) -> None:
        # Where the button went down, and how many orders there were before each click.
        self._pressed: tuple[int, int] | None = None
        self._counts, self._route = list[int](), active_formation(context).route_settings.kind
        self.prompt(context, "Click to move, drag to face, Ctrl+Z to undo")

    def run(self, context: Any) -> None:
        pace = orders.usual_speed(active_object(context), "move")
        active_formation(context).add_order("move", to=self.to, **pace)
        orders.play_to_the_end(active_object(context))

    def clicked(self, context: Any, event: Any, mouse: Any) -> Any:
        self._pressed, self.to = (
            mouse,
            under_mouse(context, mouse, active_object(context).location.z),
        )
        return {"RUNNING_MODAL"}

    def undo(self, context: Any) -> None:
        formation = active_formation(context)
        for order in formation.orders[self._counts.pop() :] if self._counts else ():
            order.remove()
        if not self._counts:
            formation.route_settings.kind = self._route

    def stop(self, context: Any) -> None:
        highlights.aim.clear()

    def modal(self, context: Any, event: Any) -> Any:
        is_released = (event.type, event.value) == ("LEFTMOUSE", "RELEASE")
        if self._pressed is None or not (is_released or event.type == "MOUSEMOVE"):
            return ViewportTool.modal(self, context, event)
        mouse = viewport_mouse(context, event)
        with context.temp_override(region=main_region(context)):
            toward = under_mouse(context, mouse, self.to[2], on_surfaces=False)
        is_drag = math.dist(mouse, self._pressed) > _CLICK * ui_scale()
        highlights.aim[:] = [tuple(self.to), tuple(toward)] * (is_drag and not is_released)
        if is_released:
            self._pressed = None
            self._give(context, toward if is_drag else None)
        redraw(context)
        return {"RUNNING_MODAL"}

    def _give(self, context: Any, toward: Any) -> None:
        formation = active_formation(context)
        count = len(formation.order_list)
        try:
            with probe.session():
                pace = orders.usual_speed(formation.id_data, "move")
                formation.add_order("move", to=self.to, **pace)
                self._counts.append(count)
                self.changed = True
                if toward:
                    formation.add_order("face", toward=toward, **pace)
                orders.play_to_the_end(formation.id_data)
        except MusterError as error:
            self.report({"WARNING"}, str(error))


class MUSTER_OT_drag_order(Drag, FormationAction):
    """Drag the place that this order names"""

    bl_idname = "muster.drag_order"
    bl_label = "Drag Order"
    bl_options = {"UNDO", "INTERNAL"}
    index: IntProperty(name="Order", description="Its number, from 0", min=0)

    def invoke(self, context: Any, event: Any) -> Any:
        active_formation(context).active_order = self.index
        return self.begin(context)

    def follow(self, context: Any, event: Any, edit: store.Edit) -> str:
        order = edit.obj.muster.order_list[self.index]
        name, point = _points(edit.obj.muster)[self.index]
        edit.set(order, {name: under_mouse(context, viewport_mouse(context, event), point[2])})
        return store.display_name(order)

    def dropped(self, obj: Any) -> None:
        orders.play_to_the_end(obj)


def _points(formation: Any) -> dict[int, tuple[str, tuple[float, ...]]]:
    """The name and value of the point of each order that has one."""
    return {
        at: (name, store.read(holder, param))
        for at, order in enumerate(formation.order_list)
        for name, (holder, param) in store.settings_of(order).items()
        if param.or_object and not getattr(holder, param.or_object)
    }


class MUSTER_GGT_orders(bpy.types.GizmoGroup):
    """Handles for dragging the places that the active formation's orders name"""

    bl_label = "Muster Orders"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        formation = active_formation(context)
        return bool(
            formation and formation.show_route and formation.route_settings.kind == "orders"
        )

    def setup(self, context: Any) -> None:
        """`draw_prepare` keeps one gizmo for each order."""

    def draw_prepare(self, context: Any) -> None:
        formation = active_formation(context)
        points = {at: point for at, (_, point) in _points(formation).items()}
        show_dots(self.gizmos, "muster.drag_order", points, formation.active_order)


CLASSES = (MUSTER_OT_add_order, MUSTER_OT_give_orders, MUSTER_OT_drag_order, MUSTER_GGT_orders)
