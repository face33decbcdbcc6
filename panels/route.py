"""What moves the group, and the world that it moves in."""

from typing import Any

import bpy

from ..host.live import runtime
from ..host.live.preview import Preview
from ..host.stored import waypoints
from ..host.stored.active import route_at_hand
from . import widgets


class MUSTER_PT_route(widgets.AddedPanel):
    feature = "route"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        route = formation.route_settings
        route_rows(layout, route)
        if route.kind in ("none", "path"):
            layout.operator("muster.add_path", icon="ADD")
        if formation.time_scale != 1 or route.kind == "target":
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
        if _cruises(route, of_cue):
            widgets.rows(
                layout, route.id_data.muster, ("unit_acceleration", "turn_radius", "discipline")
            )


def _cruises(route: Any, of_cue: bool) -> bool:
    formation, preview = route.id_data.muster, runtime.peek(route.id_data, bpy.context.scene)
    are_bodies = preview and preview.player and preview.player.view.keeps_apart[0]
    are_bodies = are_bodies or of_cue or formation.own_acceleration
    return bool(
        route.kind == "orders"
        or route.easing == "cruise"
        or (route.easing == "auto" and are_bodies)
    )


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


class MUSTER_PT_world(widgets.AddedPanel):
    feature = "world"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        has_ground = bool(formation.ground or formation.more_ground)
        has_any = has_ground or bool(formation.obstacle or formation.obstacles)
        widgets.rows(
            layout, formation, ("ground", "more_ground", *["max_slope", "tilt"] * has_ground)
        )
        layout.separator()
        widgets.rows(layout, formation, ("obstacle", "obstacles"))
        layout.separator()
        widgets.rows(layout, formation, ("movement", *["unit_radius", "unit_height"] * has_any))


CLASSES = (MUSTER_PT_route, MUSTER_PT_world)
