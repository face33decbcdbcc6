"""The gallery's demos and their thumbnails."""

from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, EnumProperty, IntProperty

from .. import gallery
from ..api import demos
from ..host.blender import cameras
from ..host.blender.scenes import fps_of, playback_of, stretch_of
from ..host.stored.active import active_formation, select_only
from ..host.stored.fields import hidden
from .base import FormationAction, show_frame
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
        if context.area and context.area.type == "VIEW_3D":
            frame, points, direction, margin = demos.best_view(obj, self.demo)
            cameras.aim_viewport(context.area, points, direction, margin)
            show_frame(scene, frame * stretch_of(scene))
            # It stays active for the panels, but has no outline over its colors.
            obj.select_set(False)
            if (shading := context.space_data.shading).type in ("SOLID", "WIREFRAME"):
                shading.type = "MATERIAL"


class MUSTER_OT_frame_camera(FormationAction):
    """Add a camera that sees the formation's whole animation, and make it the scene's"""

    bl_idname = "muster.frame_camera"
    bl_label = "Frame a Camera"

    def run(self, context: Any) -> None:
        active_formation(context).frame_camera()


class MUSTER_PG_demo(bpy.types.PropertyGroup):
    """Stands for a demo, so that a list can show its thumbnail"""


def _clicked(manager: Any, index: int) -> None:
    """A picture can be clicked only as a row of a list. The demo is built after the click."""
    context: Any = bpy.context
    window, area = context.window, context.area

    def build() -> None:
        with bpy.context.temp_override(window=window, area=area):
            operators: Any = bpy.ops
            if operators.muster.add_demo.poll():
                demo, camera = items()[index][0], manager.muster_demo_camera
                operators.muster.add_demo("EXEC_DEFAULT", True, demo=demo, camera=camera)

    bpy.app.timers.register(build)


def _list_demos(*_file: Any) -> None:
    manager: Any = bpy.context.window_manager
    for _ in range(len(gallery.DEMOS) - len(manager.muster_demos)):
        manager.muster_demos.add()


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.muster_demos = hidden(bpy.props.CollectionProperty, type=MUSTER_PG_demo)
    manager.muster_demo = IntProperty(
        name="Demo", description="Click to build it", get=lambda _: -1, set=_clicked
    )
    manager.muster_demo_camera = BoolProperty(
        name="Frame a Camera", description="Add a camera that sees the whole animation"
    )
    bpy.app.handlers.load_post.append(persistent(_list_demos))
    _list_demos()


def unregister() -> None:
    bpy.app.handlers.load_post.remove(_list_demos)
    for name in ("muster_demos", "muster_demo", "muster_demo_camera"):
        delattr(bpy.types.WindowManager, name)
    _items.clear()
    while _previews:
        bpy.utils.previews.remove(_previews.pop())


CLASSES = (MUSTER_PG_demo, MUSTER_OT_add_demo, MUSTER_OT_frame_camera)
