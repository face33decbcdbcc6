"""What moves the group."""

from typing import Any

from ..host.live import Live
from . import widgets


class MUSTER_PT_route(widgets.FormationPanel):
    bl_label = "Route"

    def show(self, layout: Any, formation: Any, live: Live | None) -> None:
        route = formation.route_settings
        layout.prop(route, "kind")
        if route.kind != "none":
            widgets.kind_rows(layout, route)
            widgets.rows(layout, route)


CLASSES = (MUSTER_PT_route,)
