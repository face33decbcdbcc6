"""Add and select formations."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ..core.base.errors import MusterError
from ..host.stored.active import active_formation, select_only
from .base import Action, FormationAction


class InObjectMode(Action):
    """An operator that runs only in Object Mode"""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if context.mode != "OBJECT":
            cls.poll_message_set("Switch to Object Mode")
        return bool(context.mode == "OBJECT")


class MUSTER_OT_add_formation(InObjectMode):
    """Add a formation of 25 markers at the 3D cursor"""

    bl_idname = "muster.add_formation"
    bl_label = "Formation"

    def run(self, context: Any) -> None:
        obj = context.scene.muster.new("Formation").id_data
        obj.location = context.scene.cursor.location
        select_only(context, obj)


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


CLASSES = (MUSTER_OT_add_formation, MUSTER_OT_make_local, MUSTER_OT_select_formation)
