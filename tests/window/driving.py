"""Drive Blender's real window from a generator, which yields the seconds to wait."""

import os
import sys
import traceback

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

MODULE = "bl_ext.user_default.muster"


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(each for each in viewport().regions if each.type == kind)


def in_viewport():
    return bpy.context.temp_override(window=window(), area=viewport(), region=region("WINDOW"))


def _place(point):
    """Where a point of the scene is in the window. None is some empty place in the viewport."""
    main = region("WINDOW")
    x, y = main.width // 3, main.height // 2
    if point is not None:
        x, y = location_3d_to_region_2d(main, viewport().spaces.active.region_3d, point)
    return {"x": main.x + round(x), "y": main.y + round(y)}


def press(key, point=None, **modifiers):
    window().event_simulate("MOUSEMOVE", "NOTHING", **_place(point))
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, **_place(point), **modifiers)
    yield 0.3


def drag(start, end):
    for key, value, point in (
        ("MOUSEMOVE", "NOTHING", end),
        ("MOUSEMOVE", "NOTHING", start),
        ("LEFTMOUSE", "PRESS", start),
        ("MOUSEMOVE", "NOTHING", [(a + b) / 2 for a, b in zip(start, end, strict=True)]),
        ("MOUSEMOVE", "NOTHING", end),
        ("LEFTMOUSE", "RELEASE", end),
    ):
        window().event_simulate(key, value, **_place(point))
        yield 0.15
        redraw()


def redraw():
    with in_viewport():
        viewport().tag_redraw()
        bpy.ops.wm.redraw_timer(type="DRAW_WIN_SWAP", iterations=1)


def wait_until(condition, seconds=90):
    for _ in range(seconds * 10):
        if condition():
            return
        yield 0.1
    raise TimeoutError(condition)


def open_all_panels():
    """Closed panels are not drawn, and Python cannot open them, so they are made to start open."""
    panels = sys.modules[f"{MODULE}.panels"]
    panels.unregister()
    for cls in panels.CLASSES:
        cls.bl_options = getattr(cls, "bl_options", set()) - {"DEFAULT_CLOSED"}
    panels.widgets.SECTIONS_START_CLOSED = False
    panels.register()


def show_sidebar():
    bpy.data.batch_remove(list(bpy.data.objects))
    viewport().spaces.active.show_region_ui = True
    yield 0.3
    redraw()
    region("UI").active_panel_category = "Muster"
    redraw()


def drive(steps):
    """Run the steps, then quit: with code 0 only if all went well."""
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.use_preferences_save = False

    def step():
        try:
            return next(steps)
        except StopIteration:
            code = 0
        except BaseException:
            traceback.print_exc()
            code = 1
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)

    bpy.app.timers.register(step, first_interval=0.5, persistent=True)
