"""Formations of the user's own objects, and rigged units."""

from typing import Any

from bpy.props import BoolProperty

from ..core.base.errors import MusterError
from ..core.formats.trajectories import natural_key
from ..host.read import adoption
from ..host.stored.active import active_formation, select_only
from ..host.stored.references import is_formation
from .base import FormationAction
from .formation import InObjectMode


def _selected(context: Any) -> list[Any]:
    """By name. A child whose parent is selected too comes along anyway."""
    chosen = {obj for obj in context.selected_objects if not is_formation(obj)}
    if not chosen:
        raise MusterError("Select the objects too")

    def is_carried(obj: Any) -> bool:
        return obj.parent is not None and (obj.parent in chosen or is_carried(obj.parent))

    return sorted(
        (obj for obj in chosen if not is_carried(obj)), key=lambda obj: natural_key(obj.name)
    )


class MUSTER_OT_adopt(InObjectMode):
    """Make the selected objects the units of a new formation, starting where they stand"""

    bl_idname = "muster.adopt"
    bl_label = "Formation from Selected"

    def run(self, context: Any) -> None:
        select_only(context, context.scene.muster.adopt("Formation", _selected(context)).id_data)


class OnMembers(FormationAction):
    """An operator on a formation that is made of the user's own objects"""

    @classmethod
    def refusal(cls, formation: Any) -> str:
        has_members = adoption.members_of(formation.id_data)
        return super().refusal(formation) or (
            "" if has_members else "It is not made of your own objects"
        )


class MUSTER_OT_add_objects(OnMembers):
    """Let the selected objects join the active formation, where they stand"""

    bl_idname = "muster.add_objects"
    bl_label = "Add Selected"

    def run(self, context: Any) -> None:
        active_formation(context).add_objects(_selected(context))


class MUSTER_OT_remove_objects(OnMembers):
    """Let the selected objects leave the active formation, and go back to where they were"""

    bl_idname = "muster.remove_objects"
    bl_label = "Remove Selected"

    def run(self, context: Any) -> None:
        active_formation(context).remove_objects(_selected(context))


class MUSTER_OT_release(OnMembers):
    """Give all objects back as they were. The formation goes on with markers"""

    bl_idname = "muster.release"
    bl_label = "Release"

    def run(self, context: Any) -> None:
        active_formation(context).release()


class MUSTER_OT_measure_stride(FormationAction):
    """Set the stride from how the feet move in the walk action"""

    bl_idname = "muster.measure_stride"
    bl_label = "Measure Stride"

    of_role: BoolProperty(
        name="Of Role", description="For the selected role's model", options={"SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        role = formation.roles[formation.active_role] if self.of_role and formation.roles else None
        self.report({"INFO"}, f"The stride is {formation.measure_stride(role):.3f} m")


CLASSES = (
    MUSTER_OT_adopt,
    MUSTER_OT_add_objects,
    MUSTER_OT_remove_objects,
    MUSTER_OT_release,
    MUSTER_OT_measure_stride,
)
