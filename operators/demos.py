"""The gallery's demos and their thumbnails."""

from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy.props import BoolProperty, EnumProperty
from mathutils import Vector

from .. import gallery
from ..api import demos
from ..host.blender.scenes import fps_of, playback_of
from ..host.stored.active import active_formation, select_only
from .base import FormationAction
from .formation import InObjectMode

_previews: list[Any] = []
# Blender keeps no reference to the strings of items that a function gives it.
_items: list[Any] = []


def items(_self: Any = None, _context: Any = None) -> list[Any]:
    """The thumbnails are loaded when they are first looked at."""
    if not _items:
        _previews.append(previews := bpy.utils.previews.new())
        for number, (name, demo) in enumerate(gallery.DEMOS.items()):
            picture = Path(gallery.__file__).parent / "thumbnails" / f"{name}.jpg"
            _items.append(
                (
                    name,
                    demo.label,
                    demo.tip,
                    previews.load(name, str(picture), "IMAGE").icon_id,
                    number,
                )
            )
    return _items


class MUSTER_OT_add_demo(InObjectMode):
    """Build a demo, beside what the scene holds"""

    bl_idname = "muster.add_demo"
    bl_label = "Add Demo"

    demo: EnumProperty(name="Demo", description="The demo to build", items=items)
    camera: BoolProperty(
        name="Frame a Camera",
        description="Add a camera that sees the whole animation",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return gallery.DEMOS[properties.demo].tip

    def run(self, context: Any) -> None:
        scene, demo = context.scene, gallery.DEMOS[self.demo]
        obj = scene.muster.from_preset(self.demo).id_data
        if self.camera:
            last = playback_of(scene).first + demo.seconds * fps_of(scene)
            demos.frame_camera(obj, demo.view, last)
        select_only(context, obj)
        if view := context.region_data or getattr(context.space_data, "region_3d", None):
            view.view_location, view.view_distance = demos.overview(obj)
            view.view_rotation = Vector(demo.view).to_track_quat("Z", "Y")
            context.space_data.clip_end = max(context.space_data.clip_end, 4 * view.view_distance)


class MUSTER_OT_frame_camera(FormationAction):
    """Add a camera that sees the formation's whole animation, and make it the scene's"""

    bl_idname = "muster.frame_camera"
    bl_label = "Frame a Camera"

    def run(self, context: Any) -> None:
        active_formation(context).frame_camera()


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.muster_demo = EnumProperty(
        name="Demo", description="Click to see all demos", items=items
    )
    manager.muster_demo_camera = BoolProperty(
        name="Frame a Camera", description="Add a camera that sees the whole animation"
    )


def unregister() -> None:
    for name in ("muster_demo", "muster_demo_camera"):
        delattr(bpy.types.WindowManager, name)
    _items.clear()
    while _previews:
        bpy.utils.previews.remove(_previews.pop())


CLASSES = (MUSTER_OT_add_demo, MUSTER_OT_frame_camera)
