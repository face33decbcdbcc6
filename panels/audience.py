"""Where people stand, and the papers that show what they see."""

from typing import Any

from ..host.live.preview import Preview
from . import widgets


class MUSTER_PT_audience(widgets.AddedPanel):
    feature = "audience"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        widgets.rows(layout, formation, ("audience",))
        row = layout.row(align=True)
        row.operator("muster.export_charts", text="Storyboard")
        row.operator("muster.export_flight_plan", text="Flight Plan")


CLASSES = (MUSTER_PT_audience,)
