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
    with driving.in_viewport():
        bpy.ops.screen.screen_full_area()
    yield 0.3
    yield from driving.show_sidebar()
    scene = bpy.context.scene
    army = scene.muster.new("Army", count=120, columns=12, spacing=1.2)
    army.add_cue("wedge", start=40, duration=60, spacing=1.5)
    army.add_cue("ring", start=150, duration=60, rings=3)
    army.add_behavior("wave", amplitude=0.2)
    corners = [(-22, 14), (-6, 6), (8, 9), (20, -4)]
    army.set_route("waypoints", points=corners, speed=5, rounding=8, turn="snake")
    army.active_cue = 1
    army.id_data.select_set(True)
    bpy.context.view_layer.objects.active = army.id_data
    scene.frame_set(110)
    space = driving.viewport().spaces.active
    space.show_region_toolbar = space.show_region_tool_header = False
    space.region_3d.view_location, space.region_3d.view_distance = (1, 7, 0), 47
    space.region_3d.view_rotation = Euler((math.radians(50), 0, 0.5)).to_quaternion()
    yield 1
    driving.redraw()
    READY.touch()
    yield from driving.wait_until(lambda: not READY.exists())


driving.drive(steps())
