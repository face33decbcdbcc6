"""The manual that the zip carries."""

from pathlib import Path
from typing import Any

import bpy

FIRST_PAGE = Path(__file__).resolve().parent.parent / "manual" / "README.html"


class MUSTER_OT_help(bpy.types.Operator):
    """Open the manual in a browser. It needs no connection"""

    bl_idname = "muster.help"
    bl_label = "Help"

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Only the zip that tools/build.py writes has the manual")
        return FIRST_PAGE.exists()

    def execute(self, context: Any) -> Any:
        return bpy.ops.wm.url_open(url=FIRST_PAGE.as_uri())


CLASSES = (MUSTER_OT_help,)
