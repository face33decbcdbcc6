"""Add and select formations, and add and remove their panels."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ..api import demos, editor
from ..api.panels import PANELS, is_shown
from ..api.templates import TEMPLATES
from ..core.base.errors import MusterError
from ..host.blender import cameras
from ..host.stored.active import active_formation, select_only
from . import checking
from .base import Action, FormationAction, redraw, show_frame

# The panels that hold more than settings.
_COSTLY = {
    "bake": "That clears the bake, with any edits that you have made to it",
    "approval": "That takes back the approval and the frozen frames",
}


class InObjectMode(Action):
    """An operator that runs only in Object Mode"""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if context.mode != "OBJECT":
            cls.poll_message_set("Switch to Object Mode")
        return bool(context.mode == "OBJECT")


def open_the_tab(area: Any) -> None:
    """A sidebar knows its tabs only once it has been drawn."""
    if not (area and area.type == "VIEW_3D"):
        return
    area.spaces.active.show_region_ui, tries = True, iter(range(20))
    address = area.as_pointer()

    def choose() -> float | None:
        windows = bpy.context.window_manager.windows
        areas = [a for each in windows for a in each.screen.areas if a.as_pointer() == address]
        for region in (each for area in areas for each in area.regions if each.type == "UI"):
            with suppress(AttributeError, TypeError):
                region.active_panel_category = "Muster"
                region.tag_redraw()
                return None
        return None if next(tries, None) is None else 0.05

    bpy.app.timers.register(choose)


class MUSTER_OT_add_formation(InObjectMode):
    """Add a formation at the 3D cursor"""

    bl_idname = "muster.add_formation"
    bl_label = "Formation"

    template: EnumProperty(
        name="Start From",
        description="What the formation is for",
        items=[(n, e.label, e.tip, e.icon, at) for at, (n, e) in enumerate(TEMPLATES.items())],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        tip = TEMPLATES[properties.template].tip
        return f"{tip}.\nA selected model becomes the unit, and a selected curve the route"

    def run(self, context: Any) -> None:
        scene, template = context.scene, TEMPLATES[self.template]
        name = "Formation" if self.template == "blank" else template.label
        formation = scene.muster.new(name, template=self.template)
        formation.id_data.location = scene.cursor.location
        select_only(context, formation.id_data)
        if formation.active_cue:
            show_frame(scene, formation.cues[formation.active_cue].ends.frame)
        if context.area and context.area.type == "VIEW_3D":
            open_the_tab(context.area)
            if template.view:
                cameras.aim_viewport(
                    context.area, demos.sweep(formation.id_data), template.view, template.margin
                )


class MUSTER_MT_add_formation(bpy.types.Menu):
    """Add a formation"""

    bl_label = "Formation"

    def draw(self, context: Any) -> None:
        self.layout.operator_enum("muster.add_formation", "template")
        self.layout.separator()
        self.layout.operator_menu_enum("muster.split", "by", icon="MOD_EXPLODE")


def _panel_items() -> list[Any]:
    return [(n, each.label, each.tip, each.icon, at) for at, (n, each) in enumerate(PANELS.items())]


class MUSTER_OT_add_panel(FormationAction):
    """Show this panel for this formation"""

    bl_idname = "muster.add_panel"
    bl_label = "Add Panel"

    panel: EnumProperty(name="Panel", description="The panel", items=_panel_items())

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return PANELS[properties.panel].tip

    def run(self, context: Any) -> None:
        formation = active_formation(context)
        formation.add_panel(self.panel)
        if self.panel == "steering":
            formation.set_steering()
        if self.panel == "lines" and not formation.link_distance:
            formation.set_trails(formation.trail_frames or 12, formation.trail_width)
        if self.panel == "emitter":
            editor.start_emitting(formation)
        redraw(context)


class MUSTER_OT_remove_panel(FormationAction):
    """Remove this panel, and all that was set in it"""

    bl_idname = "muster.remove_panel"
    bl_label = "Remove Panel"

    panel: EnumProperty(name="Panel", description="The panel", items=_panel_items())

    def invoke(self, context: Any, event: Any) -> Any:
        formation = active_formation(context)
        if self.panel not in _COSTLY or not PANELS[self.panel].has_more(formation):
            return self.execute(context)
        return context.window_manager.invoke_confirm(
            self, event, message=_COSTLY[self.panel], confirm_text="Remove", icon="WARNING"
        )

    def run(self, context: Any) -> None:
        active_formation(context).remove_panel(self.panel)
        if self.panel == "check":
            checking.forget(context)
        redraw(context)


class MUSTER_MT_add_panel(bpy.types.Menu):
    """Add a route, orders, a ground, limits or another feature to this formation"""

    bl_label = "Add"

    def draw(self, context: Any) -> None:
        formation = active_formation(context)
        for name, panel in PANELS.items() if formation else ():
            row: Any = self.layout.row()
            row.enabled = not is_shown(formation, name)
            row.operator("muster.add_panel", text=panel.label, icon=panel.icon).panel = name


class MUSTER_OT_select_formation(InObjectMode):
    """Select this formation"""

    bl_idname = "muster.select_formation"
    bl_label = "Select Formation"
    bl_options = {"UNDO", "INTERNAL"}

    uid: IntProperty(name="Formation", description="The formation object's session ID")

    def run(self, context: Any) -> None:
        obj = next((obj for obj in bpy.data.objects if obj.session_uid == self.uid), None)
        if obj is None:
            raise MusterError("The formation has been deleted")
        select_only(context, obj)


class MUSTER_OT_make_local(FormationAction):
    """Make this library override the file's own, so that it can be edited and baked"""

    bl_idname = "muster.make_local"
    bl_label = "Make Local"

    @classmethod
    def refusal(cls, formation: Any) -> str:
        obj = formation.id_data
        return "" if obj.is_editable and obj.override_library else "It is not a library override"

    def run(self, context: Any) -> None:
        active_formation(context).make_local()


CLASSES = (
    MUSTER_OT_add_formation,
    MUSTER_MT_add_formation,
    MUSTER_OT_add_panel,
    MUSTER_OT_remove_panel,
    MUSTER_MT_add_panel,
    MUSTER_OT_make_local,
    MUSTER_OT_select_formation,
)
