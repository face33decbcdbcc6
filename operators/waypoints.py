"""Place, drag, insert and remove waypoints in the viewport."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatVectorProperty, IntProperty

from ..core.base.arrays import lengths
from ..host.stored import waypoints
from ..host.stored.active import active_formation, active_object, route_at_hand
from ..overlays.drawing import on_screen
from .base import FormationAction, ViewportTool, viewport_mouse
from .pointing import show_dots, under_mouse

_REACH = 25


def _route(context: Any) -> Any:
    return route_at_hand(active_formation(context))


class OnWaypoints(FormationAction):
    """An operator on a formation whose route is Waypoints"""

    @classmethod
    def refusal(cls, formation: Any) -> str:
        uses = route_at_hand(formation).kind == "waypoints"
        return super().refusal(formation) or ("" if uses else "Set the route to Waypoints")


class MUSTER_OT_place_waypoints(ViewportTool, FormationAction):
    """Click to add waypoints. Shift-click inserts one, and Ctrl-click removes one"""

    bl_idname = "muster.place_waypoints"
    bl_label = "Place Waypoints"
    # A redo could repeat only the last click.
    bl_options = {"UNDO"}

    position: FloatVectorProperty(
        name="Position", description="Where to add one", subtype="TRANSLATION"
    )

    def start(self, context: Any) -> None:
        self.changed, self._before = _route(context).kind != "waypoints", list[Any]()
        _route(context).kind = "waypoints"
        self.prompt(
            context, "Click to add, Shift-click to insert, Ctrl-click to remove, Ctrl+Z to undo"
        )

    def run(self, context: Any) -> None:
        _route(context).kind = "waypoints"
        waypoints.insert(_route(context), len(waypoints.points(_route(context))), self.position)

    def undo(self, context: Any) -> None:
        if self._before:
            waypoints.write(_route(context), self._before.pop())

    def clicked(self, context: Any, event: Any, mouse: Any) -> Any:
        route = _route(context)
        points = waypoints.points(route)
        self._before.append(waypoints.lists_of(route))
        if event.ctrl:
            seen, pixels = on_screen(context, points)
            if (
                len(seen)
                and (gaps := lengths(pixels - mouse)).min()
                < _REACH * context.preferences.system.ui_scale
            ):
                waypoints.remove(route, int(seen[gaps.argmin()]))
        else:
            place = np.array(
                under_mouse(
                    context,
                    mouse,
                    points[-1, 2] if len(points) else active_object(context).location.z,
                )
            )
            waypoints.insert(
                route, waypoints.nearest_leg(route, place) if event.shift else len(points), place
            )
        self.changed = True
        return {"RUNNING_MODAL"}


class MUSTER_OT_insert_waypoint(OnWaypoints):
    """Add a waypoint after the selected one"""

    bl_idname = "muster.insert_waypoint"
    bl_label = "Insert Waypoint"

    def run(self, context: Any) -> None:
        waypoints.insert_after_selected(_route(context))


class MUSTER_OT_remove_waypoint(OnWaypoints):
    """Remove the selected waypoint"""

    bl_idname = "muster.remove_waypoint"
    bl_label = "Remove Waypoint"

    def run(self, context: Any) -> None:
        waypoints.remove_selected(_route(context))


class MUSTER_OT_move_waypoint(OnWaypoints):
    """Drag this waypoint over the scene"""

    # The gizmo runs an operator because, bound to a property, it would push no undo step in 4.3.
    bl_idname = "muster.move_waypoint"
    bl_label = "Move Waypoint"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    index: IntProperty(name="Waypoint", description="Its number, from 0", min=0)
    position: FloatVectorProperty(
        name="Position", description="Where it goes", subtype="TRANSLATION"
    )

    def run(self, context: Any) -> None:
        waypoints.change(_route(context), "points", self.index, self.position)

    def invoke(self, context: Any, event: Any) -> Any:
        _route(context).active_waypoint = self.index
        self._was = self.position = waypoints.points(_route(context))[self.index].tolist()
        # A waypoint in the air stays at its height, and one on a surface keeps to surfaces.
        under = under_mouse(context, viewport_mouse(context, event), self._was[2])
        self._flies = self._was[2] - under.z > 0.5
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        if event.type == "MOUSEMOVE":
            self.position = under_mouse(
                context, viewport_mouse(context, event), self._was[2], not self._flies
            )
        elif event.type in ("ESC", "RIGHTMOUSE"):
            self.position = self._was
        elif event.type != "LEFTMOUSE" or event.value != "RELEASE":
            return {"RUNNING_MODAL"}
        self.run(context)
        return {"MOUSEMOVE": {"RUNNING_MODAL"}, "LEFTMOUSE": {"FINISHED"}}.get(
            event.type, {"CANCELLED"}
        )


class MUSTER_GGT_waypoints(bpy.types.GizmoGroup):
    """Handles for dragging the active formation's waypoints"""

    bl_label = "Muster Waypoints"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        formation = active_formation(context)
        return bool(
            formation and formation.show_route and route_at_hand(formation).kind == "waypoints"
        )

    def setup(self, context: Any) -> None:
        """`draw_prepare` keeps one gizmo for each waypoint."""

    def draw_prepare(self, context: Any) -> None:
        route = _route(context)
        points = dict(enumerate(waypoints.points(route)))
        show_dots(self.gizmos, "muster.move_waypoint", points, route.active_waypoint)


CLASSES = (
    MUSTER_OT_place_waypoints,
    MUSTER_OT_insert_waypoint,
    MUSTER_OT_remove_waypoint,
    MUSTER_OT_move_waypoint,
    MUSTER_GGT_waypoints,
)
