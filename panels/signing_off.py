"""The approval and what differs from it, and the frozen frames."""

from typing import Any

from ..host.live.preview import Preview
from . import widgets

_MOST_LISTED = 12


def _approval(layout: Any, formation: Any, preview: Preview | None) -> None:
    row, is_approved = layout.row(align=True), formation.is_approved
    if not widgets.progress_of(row, "MUSTER_OT_approve"):
        row.operator(
            "muster.approve", text="Approve Again" if is_approved else "Approve", icon="CHECKMARK"
        )
    if not (is_approved and preview and preview.player):
        return
    row.operator("muster.clear_approval", text="", icon="X")
    view, column = preview.player.view, layout.column(align=True)
    changed = [cue for cue in view.started if cue.is_changed]
    if not (changed or view.removed_since_approval):
        column.label(text="All cues are as approved")
    for cue in changed[:_MOST_LISTED]:
        button = column.operator(
            "muster.show_change", text=f"{cue.label} differs", icon=widgets.CHANGED, translate=False
        )
        button.index = cue.index
    if changed[_MOST_LISTED:]:
        column.label(text=f"And {len(changed) - _MOST_LISTED:,} more")
    for label in view.removed_since_approval[:_MOST_LISTED]:
        column.label(text=f"{label} is gone", icon=widgets.CHANGED, translate=False)


class MUSTER_PT_signing_off(widgets.AddedPanel):
    feature = "approval"

    def show(self, layout: Any, formation: Any, preview: Preview | None) -> None:
        _approval(layout, formation, preview)
        row = layout.row(align=True)
        if not widgets.progress_of(row, "MUSTER_OT_freeze"):
            row.operator("muster.freeze", icon="FREEZE")
        if (until := formation.frozen_until) is not None:
            row.operator("muster.unfreeze", text="", icon="X")
            layout.label(text=f"Frozen up to frame {until}")


CLASSES = (MUSTER_PT_signing_off,)
