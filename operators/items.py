"""Add, move and remove cues, behaviors and roles."""

import math
from typing import Any

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ..api import editor
from ..core.base.errors import MusterError
from ..core.model.lists import LISTS, PLAIN_LISTS, ItemList
from ..core.schema.registry import BEHAVIORS, LAYOUTS
from ..host.stored import fitting, store
from ..host.stored.active import active_formation, selected_item, selected_shape
from ..host.stored.fields import kind_menu
from .base import FormationAction

_HOME = ("home", "Home", "Return every unit to its own slot of the first cue", 9999)
_LISTS = [
    *((noun, each.label, f"The selected one of the {each.plural}") for noun, each in LISTS.items()),
    ("cue_behavior", "Cue Behavior", "The selected behavior of the selected cue"),
]


def selected_cue(context: Any) -> Any:
    """The handle of the active formation's selected cue."""
    formation = active_formation(context)
    return formation.cues[min(formation.active_cue, len(formation.cue_list) - 1)]


def _list(context: Any, name: str) -> tuple[Any, str]:
    formation = active_formation(context)
    if name == "cue_behavior":
        return formation.cue_list[selected_cue(context).index], "behavior"
    return formation, name


class MUSTER_OT_add_cue(FormationAction):
    """Add a layout to morph into"""

    bl_idname = "muster.add_cue"
    bl_label = "Add Cue"

    kind: EnumProperty(
        name="Layout",
        description="The layout",
        items=kind_menu(LAYOUTS, _HOME),
        default=LAYOUTS["ring"].number,
    )

    at_playhead: BoolProperty(
        name="At Playhead",
        description="Insert it there, and move later cues on",
        options={"SKIP_SAVE"},
    )

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        editor.add_cue(
            formation, self.kind, editor.playhead(formation) if self.at_playhead else None
        )
        fitting.fit_to_view(formation.cue_list[-1], context)


class MUSTER_OT_add_behavior(FormationAction):
    """Add a layer of motion"""

    bl_idname = "muster.add_behavior"
    bl_label = "Add Behavior"

    kind: EnumProperty(
        name="Behavior",
        description="The behavior",
        items=kind_menu(BEHAVIORS),
        default=BEHAVIORS["wave"].number,
    )
    on_cue: BoolProperty(
        name="On Cue", description="Act on the selected cue alone", options={"SKIP_SAVE"}
    )

    def run(self, context: Any) -> None:
        shape, number = selected_shape(active_formation(context))
        own = {"part": shape.name} if number and self.on_cue else {}
        editor.add_unfinished(
            *_list(context, "cue_behavior" if self.on_cue else "behavior"), kind=self.kind, **own
        )


class MUSTER_OT_color_letter(FormationAction):
    """Give this letter a color of its own. That adds a Tint to the cue's behaviors"""

    bl_idname = "muster.color_letter"
    bl_label = "Color Letter"

    letter: IntProperty(name="Letter", description="Its number, from 1", default=1, min=1)

    def run(self, context: Any) -> None:
        cue, name = selected_cue(context), f"Letter {self.letter}"
        if not (found := [each for each in cue.behaviors if each.name == name]):
            own = {"color": (0.05, 0.6, 1), "falloff_letters": str(self.letter)}
            found = [cue.add_behavior("tint", name=name, **own)]
        active_formation(context).cue_list[cue.index].active_behavior = found[0].index


class MUSTER_OT_add_role(FormationAction):
    """Add a named group of units"""

    bl_idname = "muster.add_role"
    bl_label = "Add Role"

    def run(self, context: Any) -> None:
        editor.add_role(active_formation(context))


def _adding(declared: ItemList) -> type:
    """The Add button of a plain list."""

    def run(_self: Any, context: Any) -> None:
        editor.add_at(active_formation(context), declared, context.scene.frame_current_final)

    name = f"add_{declared.label.lower()}"
    about = {
        "__doc__": declared.add_tip,
        "bl_idname": f"muster.{name}",
        "bl_label": f"Add {declared.label}",
    }
    return type(f"MUSTER_OT_{name}", (FormationAction,), about | {"run": run})


class MUSTER_OT_remove_item(FormationAction):
    """Remove the selected item, with its keys"""

    bl_idname = "muster.remove_item"
    bl_label = "Remove"

    target: EnumProperty(name="Item", description="What to remove", items=_LISTS, default="cue")

    def run(self, context: Any) -> None:
        owner, noun = _list(context, self.target)
        if selected_item(owner, noun) is None:
            raise MusterError(f"No {noun} is selected")
        parent = selected_cue(context) if self.target == "cue_behavior" else owner
        getattr(parent, LISTS[noun].plural)[getattr(owner, f"active_{noun}")].remove()


class MUSTER_OT_move_item(FormationAction):
    """Move the selected item up or down, with its keys. A cue plays earlier or later"""

    bl_idname = "muster.move_item"
    bl_label = "Move"

    target: EnumProperty(name="Item", description="What to move", items=_LISTS, default="cue")
    by: IntProperty(name="Steps", description="Places to move it down the list", default=-1)

    def run(self, context: Any) -> None:
        editor.shift(*_list(context, self.target), self.by)


class MUSTER_OT_edit_stops(FormationAction):
    """Add a color stop after this one, or remove this one"""

    bl_idname = "muster.edit_stops"
    bl_label = "Edit Stops"

    path: StringProperty(name="Ramp", description="The data path of the stops")
    index: IntProperty(name="Stop", description="The number of the stop", min=0)
    remove: BoolProperty(name="Remove", description="Remove it", options={"SKIP_SAVE"})

    def run(self, context: Any) -> None:
        editor.edit_stops(active_formation(context), self.path, self.index, self.remove)


class MUSTER_OT_reload(FormationAction):
    """Read the selected cue's file again"""

    bl_idname = "muster.reload"
    bl_label = "Reload"

    def run(self, context: Any) -> None:
        shape = selected_shape(active_formation(context))[0]
        setting = store.settings_of(shape).get("path") if shape else None
        if setting is None:
            raise MusterError("The selected cue has no file")
        store.reload(*setting)
        if setting.holder.path_error:
            raise MusterError(setting.holder.path_error)


class MUSTER_OT_upright(FormationAction):
    """Stand the selected cue's layout up, facing the front. Again to lay it flat"""

    bl_idname = "muster.upright"
    bl_label = "Upright"

    def run(self, context: Any) -> None:
        cue, number = selected_cue(context), selected_shape(active_formation(context))[1]
        cue = cue.parts[number - 1] if number else cue
        x, y, z = cue.rotation
        cue.set(rotation=(0 if math.isclose(x, math.pi / 2, abs_tol=1e-4) else math.pi / 2, y, z))


CLASSES = (
    MUSTER_OT_add_cue,
    MUSTER_OT_add_behavior,
    MUSTER_OT_color_letter,
    MUSTER_OT_add_role,
    *map(_adding, PLAIN_LISTS),
    MUSTER_OT_remove_item,
    MUSTER_OT_move_item,
    MUSTER_OT_edit_stops,
    MUSTER_OT_reload,
    MUSTER_OT_upright,
)
