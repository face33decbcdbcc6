"""The emitter."""

from typing import Any

from ..core.motion.emitter import live_of
from ..host.live.preview import Preview
from . import widgets


class MUSTER_PT_emitter(widgets.AddedPanel):
    feature = "emitter"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        widgets.rows(layout, formation, ("emit_every", "emit_every_beats"))
        if not (formation.emit_every or formation.emit_every_beats):
            return
        names = ("lifetime", "lifetime_beats", "bursts", "turn", "aim")
        widgets.rows(layout, formation, [f"emit_{name}" for name in names])
        if preview and preview.player:
            widgets.figure(layout, "Pool", f"{live_of(preview.player).count:,} units")


CLASSES = (MUSTER_PT_emitter,)
