"""Set the window up for the manual's screenshot, and wait while it is taken."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path

import bpy
from mathutils import Euler

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "window"))
import driving

# Written when the window is ready. Whoever takes the picture deletes it.
READY = Path(sys.argv[-1])


def steps() -> Iterator[float]:
    bpy.context.preferences.view.show_tooltips = False
    yield from driving.show_sidebar()
    scene = bpy.context.scene
    with driving.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=0.5)
        (cube := bpy.context.object).hide_set(True)
    logo = scene.muster.new("Logo", count=300, unit=cube, spacing=0.75).set(show_slots=False)
    upright = {"rotation": (math.pi / 2, 0, 0), "min_spacing": 0.55}
    colors = {"color": (1, 0.4, 0.05), "color_end": (0.9, 0.05, 0.4)}
    word = logo.add_cue("text", start=40, duration=60, text="ACME", **upright, **colors)
    logo.add_cue("ring", start=170, duration=50, rings=3)
    logo.add_behavior("wave", amplitude=0.2, start=110, end=190)
    logo.active_cue = word.index
    logo.id_data.select_set(True)
    bpy.context.view_layer.objects.active = logo.id_data
    scene.frame_set(105)
    with driving.in_viewport():
        bpy.ops.muster.open_timeline()
    space = driving.viewport().spaces.active
    space.region_3d.view_location, space.region_3d.view_distance = (8, 0, 0), 60
    space.region_3d.view_rotation = Euler((math.radians(75), 0, 0.25)).to_quaternion()
    yield 1
    driving.redraw()
    READY.touch()
    yield from driving.wait_until(lambda: not READY.exists())


driving.drive(steps())
