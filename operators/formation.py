"""Add and select formations."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ..core.base.errors import MusterError
from ..host.stored.active import select_only
from .base import Action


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


CLASSES = (MUSTER_OT_add_formation, MUSTER_OT_select_formation)
