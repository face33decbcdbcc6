"""Trails and links."""

from typing import Any

from ..host.live.preview import Preview
from . import widgets


class MUSTER_PT_lines(widgets.AddedPanel):
    feature = "lines"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        trails, links = bool(formation.trail_frames), bool(formation.link_distance)
        widgets.rows(layout, formation, ("trail_frames", *["trail_width"] * trails))
        widgets.rows(layout, formation, ("link_distance", *["link_count", "link_width"] * links))


CLASSES = (MUSTER_PT_lines,)
