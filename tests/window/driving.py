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


def pixel(x, y):
    return {"x": round(x), "y": round(y)}


def place(point):
    """Where a point of the scene is in the window. None is some empty place in the viewport."""
    if isinstance(point, dict):
        return point
    main = region("WINDOW")
    x, y = main.width // 3, main.height // 2
    if point is not None:
        x, y = location_3d_to_region_2d(main, viewport().spaces.active.region_3d, point)
    return pixel(main.x + x, main.y + y)


def press(key, point=None, **modifiers):
    window().event_simulate("MOUSEMOVE", "NOTHING", **place(point))
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, **place(point), **modifiers)
    yield 0.3


def drag(start, *way, escape=False, **modifiers):
    first, *later = map(place, (start, *way))
    half = pixel(*((first[axis] + later[0][axis]) / 2 for axis in "xy"))
    for key, value, at in (
        ("MOUSEMOVE", "NOTHING", half),
        ("MOUSEMOVE", "NOTHING", first),
        ("LEFTMOUSE", "PRESS", first),
        *(("MOUSEMOVE", "NOTHING", at) for at in (half, *later)),
        *(("ESC", value, later[-1]) for value in ("PRESS", "RELEASE") if escape),
        ("LEFTMOUSE", "RELEASE", later[-1]),
    ):
        window().event_simulate(key, value, **at, **({} if key == "ESC" else modifiers))
        yield 0.06
    yield 0.1


def type_in(at, text):
    """Click a field, and replace what it holds."""
    yield from press("LEFTMOUSE", at)
    for letter in text:
        window().event_simulate("A", "PRESS", unicode=letter, **at)
    yield from press("RET", at)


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


def draw_cheaply():
    """Without a graphics card, smoothing and the grid take most of each redraw."""
    system, overlay = bpy.context.preferences.system, viewport().spaces.active.overlay
    system.viewport_aa, system.use_overlay_smooth_wire = "OFF", False
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False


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
