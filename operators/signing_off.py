"""Approve a formation, and freeze its poses."""

from typing import Any

from bpy.props import IntProperty

from ..api import signing_off
from ..core.base.work import Work
from ..host.stored.active import active_formation, active_object
from ..overlays import highlights
from .base import FormationAction, LongAction, redraw, show_frame


class MUSTER_OT_approve(LongAction):
    """Record who stands where in each cue. A cue then keeps its dots until it is edited itself"""

    bl_idname = "muster.approve"
    bl_label = "Approve"

    def work(self, context: Any) -> Work[Any]:
        return signing_off.approve(active_object(context))


class MUSTER_OT_clear_approval(FormationAction):
    """Take the approval back. All cues are matched anew"""

    bl_idname = "muster.clear_approval"
    bl_label = "Take Back"

    def run(self, context: Any) -> None:
        active_formation(context).clear_approval()


class MUSTER_OT_show_change(FormationAction):
    """Go to this cue, mark the units that differ from the approval, and say by how much"""

    bl_idname = "muster.show_change"
    bl_label = "Show Change"
    bl_options = {"INTERNAL"}

    index: IntProperty(name="Cue", description="Its place in the list", min=0)

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        own = (each for each in formation.changes() if each.cue and each.cue.index == self.index)
        change, formation.active_cue = next(own, None), self.index
        highlights.show(formation.id_data, change.units if change else ())
        self.report({"INFO"}, change.message if change else "It was edited, but no dot has moved")
        if change and change.frames:
            show_frame(context.scene, change.frames[1])
        redraw(context)


class MUSTER_OT_freeze(LongAction):
    """Store the poses up to the playhead. They play so whatever is edited"""

    bl_idname = "muster.freeze"
    bl_label = "Freeze to Playhead"

    def work(self, context: Any) -> Work[Any]:
        return signing_off.freeze(active_object(context), context.scene.frame_current_final)


class MUSTER_OT_unfreeze(FormationAction):
    """Play what the settings give on all frames again"""

    bl_idname = "muster.unfreeze"
    bl_label = "Unfreeze"

    def run(self, context: Any) -> None:
        active_formation(context).unfreeze()


CLASSES = (
    MUSTER_OT_approve,
    MUSTER_OT_clear_approval,
    MUSTER_OT_show_change,
    MUSTER_OT_freeze,
    MUSTER_OT_unfreeze,
)
