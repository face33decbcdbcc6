"""What moves the group, the world that it moves in, and steering."""

from typing import Any

from ..host.live.preview import Preview
from ..host.stored import waypoints
from ..host.stored.active import active_formation, route_at_hand
from . import widgets


class MUSTER_PT_route(widgets.FormationPanel):
    """How the whole formation travels"""

    bl_label = "Route"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        route = formation.route_settings
        route_rows(layout, route)
        if route.kind in ("none", "path"):
            layout.operator("muster.add_path", icon="ADD")
        if formation.time_scale != 1 or route.kind in ("orders", "target"):
            widgets.rows(layout, formation, ("time_scale",))
        if route.kind != "none":
            arrival = preview.arrival if preview else None
            when = "" if arrival is None else f"Frame {widgets.frame_text(arrival)}"
            widgets.figure(layout, "Arrives", "Never" if arrival == float("inf") else when)


def route_rows(layout: Any, route: Any, of_cue: bool = False) -> None:
    layout.prop(route, "kind")
    if route.kind == "waypoints" and route == route_at_hand(route.id_data.muster):
        _waypoints(layout, route)
    if route.kind != "none":
        widgets.kind_rows(layout, route)
        shared = ["turn"] if route.kind == "orders" else ["turn", "easing", "overshoot", "level"]
        widgets.rows(layout, route, shared + ["with_cue"] * of_cue)
        if route.easing in ("cruise", "auto") or route.kind == "orders":
            widgets.rows(layout, route.id_data.muster, ("unit_acceleration", "turn_radius"))


def _waypoints(layout: Any, route: Any) -> None:
    row = layout.row(align=True)
    row.operator("muster.place_waypoints", icon="CURSOR")
    row.operator("muster.insert_waypoint", text="", icon="ADD")
    row.operator("muster.remove_waypoint", text="", icon="REMOVE")
    if len(waypoints.points(route)):
        column = layout.column()
        timed = ("waypoint_frame",) if route.waypoints.timing == "frames" else ()
        for name in ("active_waypoint", "waypoint_position", *timed, "waypoint_wait"):
            column.prop(route, name)
        layout.separator()


class MUSTER_PT_world(widgets.FormationPanel):
    """The ground and the obstacles"""

    bl_label = "World"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        has_ground = bool(formation.ground or formation.more_ground)
        names = [
            "ground",
            "more_ground",
            *["max_slope", "tilt"] * has_ground,
            "movement",
            "obstacles",
            "unit_radius",
        ]
        widgets.rows(
            layout, formation, names + ["unit_height"] * bool(formation.obstacles or has_ground)
        )


class MUSTER_PT_keep_apart(widgets.FormationPanel):
    """Small detours, so that units meet neither each other nor obstacles"""

    bl_label = "Keep Apart"
    bl_options = {"DEFAULT_CLOSED"}

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        layout.row().prop(formation, "keep_apart", expand=True, text=" ")
        if preview and preview.player:
            is_on, why = preview.player.view.keeps_apart
            state, icon = ("On", "CHECKMARK") if is_on else ("Off", "X")
            layout.label(text=f"{state}: {why}", icon=icon)
        widgets.rows(layout, formation, ("unit_radius", "unit_length", "priority", "show_detours"))


class MUSTER_PT_steering(widgets.FormationPanel):
    """Let units steer to their slots and avoid each other"""

    bl_label = "Steering"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Any) -> None:
        self.layout.prop(active_formation(context).steering_settings, "enabled", text="")

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        steering = formation.steering_settings
        layout.active = steering.enabled or bool(
            preview and preview.player and preview.player.steers
        )
        widgets.rows(layout, steering, ("max_speed", "acceleration", "arrival", "trade"))
        widgets.rows(layout, formation, ("unit_radius", "turn_speed"))


CLASSES = (MUSTER_PT_route, MUSTER_PT_world, MUSTER_PT_keep_apart, MUSTER_PT_steering)
