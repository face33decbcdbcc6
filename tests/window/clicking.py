"""Find the sidebar's buttons by pointing at them. Blender does not tell Python their places."""

from collections import Counter

import bpy
from driving import pixel, press, redraw, region, type_in, viewport, wait_until, window
from scenes import muster

# What the mouse has had to do.
effort = Counter()
# In pixels: a row's height, where Add is in the header, and about where Formation is under that.
_ROW, _ADD, _FORMATION = 20, 285, 430


def move_to(at):
    window().event_simulate("MOUSEMOVE", "NOTHING", **at)
    yield 0.0
    yield 0.0


def _under_mouse(kind="UI"):
    """The name of the field under the mouse, or the call that the button makes."""
    with bpy.context.temp_override(window=window(), area=viewport(), region=region(kind)):
        if field := bpy.context.property:
            return field[1].rpartition(".")[2]
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
    return ""


def find(words, share=0.6, below=0):
    """The pixel of the field of some name, or of the button with some words in its call."""
    side = region("UI")
    x, top = side.x + share * (side.width - 30), side.y + side.height - 30 - below
    for _ in range(4):
        redraw()
        for y in range(top, side.y + 5, -_ROW + 3):
            yield from move_to(at := pixel(x, y))
            found = _under_mouse()
            if words in found if "(" in words else words == found:
                return at
        yield from scroll(10)
    raise LookupError(words)


def scroll(notches):
    side = region("UI")
    at = pixel(side.x + 4, side.y + side.height / 2)
    yield from move_to(at)
    for _ in range(abs(notches)):
        window().event_simulate("WHEELDOWNMOUSE" if notches > 0 else "WHEELUPMOUSE", "PRESS", **at)
        yield 0.02
    effort["wheel notches"] += abs(notches)


def click_at(at):
    effort["clicks"] += 1
    yield from move_to(at)
    yield from press("LEFTMOUSE", at)


def click(words, share=0.6, below=0):
    at = yield from find(words, share, below)
    yield from click_at(at)
    return at


def fill_in(words, text):
    at = yield from find(words)
    effort["clicks"] += 1
    yield from type_in(at, text)


def choose_tab(name):
    share = {"shape": 0.2, "timing": 0.5, "look": 0.85}[name]
    yield from click("muster_cue_tab", share)
    assert bpy.context.window_manager.muster_cue_tab == name


def open_menu(menu, places):
    """Move over some places until a submenu opens. Gives that place."""
    opened = []
    menu.append(note := lambda *_: opened.append(True))
    try:
        for at in places:
            yield from move_to(at)
            yield 0.3
            if opened:
                effort["clicks"] += 1
                return at
    finally:
        menu.remove(note)
    raise LookupError(menu)


def add_formation(template):
    """Add > Formation in the viewport's header, and then one of the starting points."""
    header, before = region("HEADER"), set(bpy.data.objects)
    x, y = header.x + _ADD, header.y + header.height / 2
    yield from click_at(pixel(x, y))
    places = [pixel(x + 60, y - down) for down in range(_FORMATION - 34, 600, _ROW - 3)]
    at = yield from open_menu(bpy.types.MUSTER_MT_add_formation, places)
    row = list(muster("api.templates").TEMPLATES).index(template)
    for step in range(20, 181, 40):
        yield from move_to(pixel(at["x"] + step, at["y"]))
    down = _ROW * row * bpy.context.preferences.system.ui_scale
    yield from click_at(pixel(at["x"] + 180, at["y"] - down))
    yield from wait_until(lambda: set(bpy.data.objects) - before, 10)
    yield from wait_until(lambda: region("UI").active_panel_category == "Muster", 10)
    return bpy.context.view_layer.objects.active.muster


def choose_in_menu(at, row):
    """Click a row of the menu that a click has opened below a pixel."""
    yield from click_at(pixel(at["x"], at["y"] - _ROW * (row + 1) - 6))
