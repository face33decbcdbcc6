"""Drive Blender's real window from a generator, which yields the seconds to wait."""

import os
import sys
import traceback

import bpy

MODULE = "bl_ext.user_default.muster"


def window():
    return bpy.context.window_manager.windows[0]


def viewport():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(each for each in viewport().regions if each.type == kind)


def in_viewport():
    return bpy.context.temp_override(window=window(), area=viewport(), region=region("WINDOW"))


def press(key, x=None, y=None, **modifiers):
    main = region("WINDOW")
    place = {
        "x": main.x + (main.width // 3 if x is None else int(x)),
        "y": main.y + (main.height // 2 if y is None else int(y)),
    }
    window().event_simulate("MOUSEMOVE", "NOTHING", **place)
    for value in ("PRESS", "RELEASE"):
        window().event_simulate(key, value, **place, **modifiers)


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
        cls.bl_options = set()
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
