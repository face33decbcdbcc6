"""Let units leave and join, and rename them."""

from typing import Any

from bpy.props import BoolProperty, StringProperty

from ..core.base.errors import MusterError
from ..host.read.reading import player_of
from ..host.stored.active import active_formation
from ..overlays import highlights
from .base import FormationAction
from .units import OnPicked


def _respace() -> Any:
    return BoolProperty(
        name="Respace", description="Spread the approved shapes again, with units in their order"
    )


def _picked(formation: Any) -> Any:
    return highlights.picked(formation.id_data, player_of(formation.id_data).count)


class MUSTER_OT_remove_units(OnPicked):
    """Take the picked units out of the formation. In approved cues they leave holes"""

    bl_idname = "muster.remove_units"
    bl_label = "Remove Units"
    bl_options = {"UNDO"}

    respace: _respace()

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        formation.remove_units(_picked(formation), self.respace)
        highlights.pick(formation.id_data, [])

    def invoke(self, context: Any, event: Any) -> Any:
        is_approved = active_formation(context).is_approved
        return (
            context.window_manager.invoke_props_dialog(self)
            if is_approved
            else self.execute(context)
        )


class MUSTER_OT_add_units(FormationAction):
    """Let units join. In approved cues they are spare, until a cue is edited to take them"""

    bl_idname = "muster.add_units"
    bl_label = "Add Units"

    names: StringProperty(
        name="Names", description="One for each, with commas between them", options={"SKIP_SAVE"}
    )
    respace: _respace()

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        highlights.pick(formation.id_data, formation.add_units(self.names.split(","), self.respace))


class MUSTER_OT_rename_unit(OnPicked):
    """Give the picked unit a name that stays with it"""

    bl_idname = "muster.rename_unit"
    bl_label = "Rename Unit"

    name: StringProperty(name="Name", description="One that no other unit has")

    def invoke(self, context: Any, event: Any) -> Any:
        formation = active_formation(context)
        if len(units := _picked(formation)) != 1:
            return self.execute(context)
        self.name = formation.unit_names[units[0]]
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Any) -> None:
        if len(units := _picked(formation := active_formation(context))) != 1:
            raise MusterError("Pick one unit to rename")
        formation.rename_unit(int(units[0]), self.name)


CLASSES = (MUSTER_OT_remove_units, MUSTER_OT_add_units, MUSTER_OT_rename_unit)
