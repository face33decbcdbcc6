"""How units avoid each other: Keep Apart and steering."""

from typing import Any

from ..host.live.preview import Preview
from ..host.stored.active import active_formation
from . import widgets


class MUSTER_PT_keep_apart(widgets.AddedPanel):
    feature = "keep_apart"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        layout.row().prop(formation, "keep_apart", expand=True, text=" ")
        if preview and preview.player:
            is_on, why = preview.player.view.keeps_apart
            if formation.keep_apart == "auto" or formation.limits_settings.drill:
                widgets.message(layout, f"{'On' if is_on else 'Off'}: {why}", "INFO")
        widgets.rows(layout, formation, ("unit_radius", "unit_length", "priority", "show_detours"))


class MUSTER_PT_steering(widgets.AddedPanel):
    feature = "steering"

    def draw_header(self, context: Any) -> None:
        self.layout.prop(active_formation(context).steering_settings, "enabled", text="")

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        steering = formation.steering_settings
        layout.active = steering.enabled or bool(
            preview and preview.player and preview.player.steers
        )
        widgets.rows(layout, steering, ("max_speed", "acceleration", "arrival", "trade"))
        widgets.rows(layout, formation, ("unit_radius", "turn_speed"))


CLASSES = (MUSTER_PT_keep_apart, MUSTER_PT_steering)
