"""Split an object into pieces, and have those assemble and scatter."""

from typing import Any

from bpy.props import EnumProperty

from ..core.base.errors import MusterError
from ..core.kinds.layouts.pieces import CUTS
from ..host.stored.active import active_formation, select_only
from ..host.stored.references import is_formation
from .base import FormationAction
from .formation import InObjectMode, open_the_tab


class MUSTER_OT_split(InObjectMode):
    """Make a formation of the active object's letters, words or islands"""

    bl_idname = "muster.split"
    bl_label = "Split into Pieces"

    by: EnumProperty(
        name="By",
        description="What a piece is",
        items=[(name, name.title(), tip) for name, tip in CUTS.items()],
    )

    def run(self, context: Any) -> None:
        if context.object is None or is_formation(context.object):
            raise MusterError("Select a text or a mesh")
        select_only(context, context.scene.muster.split(context.object, self.by).id_data)
        open_the_tab(context.area)


class MUSTER_OT_assemble(FormationAction):
    """Add a cue that brings all units home. If they have not left, they start scattered"""

    bl_idname = "muster.assemble"
    bl_label = "Assemble"

    def run(self, context: Any) -> None:
        active_formation(context).assemble()


class MUSTER_OT_scatter(FormationAction):
    """Add a cue in which the units tumble out into a cloud"""

    bl_idname = "muster.scatter"
    bl_label = "Scatter"

    def run(self, context: Any) -> None:
        active_formation(context).scatter()


CLASSES = (MUSTER_OT_split, MUSTER_OT_assemble, MUSTER_OT_scatter)
