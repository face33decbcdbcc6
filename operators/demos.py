"""The gallery's demos and their thumbnails."""

from pathlib import Path
from typing import Any

import bpy
import bpy.utils.previews
from bpy.props import BoolProperty, EnumProperty

from .. import gallery
from ..api import demos
from ..host.blender import cameras
from ..host.blender.scenes import fps_of, playback_of, stretch_of
from ..host.stored.active import active_formation, select_only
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


class MUSTER_OT_frame_camera(FormationAction):
    """Add a camera that sees the formation's whole animation, and make it the scene's"""

    bl_idname = "muster.frame_camera"
    bl_label = "Frame a Camera"

    def run(self, context: Any) -> None:
        active_formation(context).frame_camera()


def _clicked(manager: Any, number: int) -> None:
    """A picture can be clicked only as a choice of a setting. The demo is built after the click."""
    context: Any = bpy.context
    window, area = context.window, context.area

    def build() -> None:
        with bpy.context.temp_override(window=window, area=area):
            operators: Any = bpy.ops
            if operators.muster.add_demo.poll():
                demo, camera = items()[number][0], manager.muster_demo_camera
                operators.muster.add_demo("EXEC_DEFAULT", True, demo=demo, camera=camera)

    bpy.app.timers.register(build)


def draw_gallery(layout: Any, context: Any) -> None:
    manager = context.window_manager
    layout.label(text="Click the picture to choose a demo")
    layout.template_icon_view(manager, "muster_demo", show_labels=True, scale=6, scale_popup=5.5)
    layout.prop(manager, "muster_demo_camera")


class MUSTER_MT_gallery(bpy.types.Menu):
    """Ready-made demos to add to the scene"""

    bl_label = "Formation Gallery"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        row = layout.row()
        for at, (name, label, _, icon, _) in enumerate(items()):
            # A menu must be filled column by column.
            if at % 3 == 0:
                cell = row.column()
            cell.template_icon(icon, scale=5)
            button = cell.operator("muster.add_demo", text=label)
            button.demo, button.camera = name, context.window_manager.muster_demo_camera


def register() -> None:
    manager: Any = bpy.types.WindowManager
    manager.muster_demo = EnumProperty(
        name="Demo",
        description="Choose a demo to build beside what the scene holds",
        items=items,
        get=lambda _: 0,
        set=_clicked,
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


CLASSES = (MUSTER_MT_gallery, MUSTER_OT_add_demo, MUSTER_OT_frame_camera)
