"""The steps of the manual's tutorials, by mouse. Each yields the names of its pictures."""

import bpy
import numpy as np
from clicking import add_formation, choose_tab, click, click_at, effort, fill_in, find, scroll
from driving import pixel, place, press, redraw, region, viewport, wait_until
from mathutils import Euler
from measures import close
from scenes import box, muster


def _is_shown(name):
    return getattr(bpy.types, f"MUSTER_PT_{name}").poll(bpy.context)


def _add_panel(name):
    """The Add menu is at the left of the row that has Check."""
    check = yield from find("muster.check(", 0.47)
    add = pixel(region("UI").x + 50, check["y"])
    yield from click_at(add)
    rows = list(muster("api.panels").PANELS).index(name)
    yield from click_at(pixel(add["x"], add["y"] - 26 - 20 * rows))
    assert _is_shown(name)


def _look_at(middle, distance):
    view = viewport().spaces.active.region_3d
    view.view_location, view.view_distance = middle, distance
    view.view_rotation = Euler((0.95, 0, 0.5)).to_quaternion()
    redraw()


def blank():
    formation = yield from add_formation("blank")
    assert formation.unit_object.name == "Cube" and formation.unit_object.hide_get()
    yield from fill_in("count", "60")
    # The list's own buttons are at its right.
    remove = yield from find("muster.move_item(", 0.94)
    yield from click_at(add := pixel(remove["x"], remove["y"] + 46))
    yield from press("R", add)
    assert [cue.layout for cue in formation.cues] == ["grid", "ring"] and formation.count == 60
    yield from click("muster.go_to_cue(by=0")
    yield from _add_panel("route")
    yield from click("muster.add_path(")
    assert formation.route.kind == "path"
    _look_at((6, -30, 0), 190)
    yield "blank"


def logo_reveal():
    logo = yield from add_formation("logo_reveal")
    yield from fill_in("text", "ACME")
    word = logo.cues[1]
    assert word.text == "ACME" and logo.unit_object.name == "Cube"
    assert effort["clicks"] <= 8 and not effort["wheel notches"]
    assert not viewport().spaces.active.overlay.show_outline_selected
    yield "logo-word"
    yield from choose_tab("timing")
    yield from fill_in("duration", "48")
    assert word.duration == 48
    yield from choose_tab("look")
    before = logo.sample([100]).colors[0]
    yield from click("color_letter(letter=2", 0.38)
    after = logo.sample([100])
    changed = (after.colors[0] != before).any(1)
    across = after.positions[0, :, 0]
    # The C alone.
    assert across.min() + 1 < across[changed].min() < across[changed].max() < 0.1
    yield "logo-letter"
    yield from find("weight")
    assert effort["wheel notches"] <= 10


def army():
    bpy.data.objects["Cube"].scale = (0.3, 0.2, 0.9)
    wall = box("Wall", size=(7, 1, 3), location=(0, -13, 1.5))
    bpy.context.view_layer.update()
    troops = yield from add_formation("army")
    field = yield from click("obstacle")
    for letter in "Wall":
        bpy.context.window_manager.windows[0].event_simulate("A", "PRESS", unicode=letter, **field)
    yield 0.2
    yield from press("RET", field)
    assert troops.obstacle == wall
    _look_at((6, -12, 0), 50)
    yield from click("muster.give_orders(")
    yield from click_at(place((0, -26, 0)))
    yield from press("ESC")
    end = troops.orders[0].frames[1]
    assert end <= bpy.context.scene.frame_end
    close(troops.sample([end]).positions[0].mean(0), (0, -26, 0), 1)
    bpy.context.scene.frame_set(round(end / 2))
    yield "army"


def drone_show():
    yield from click_at(place((0, 0, 5)))
    show = yield from add_formation("drone_show")
    assert show.unit_type == "glow"
    yield from fill_in("text", "2027")
    yield from click("muster.make_safe(", 0.6)
    yield from wait_until(lambda: muster("operators.checking").rows)
    assert not any(row.finding for row in muster("operators.checking").rows)
    yield from click("muster.go_to_cue(by=0")
    assert np.ptp(show.sample([bpy.context.scene.frame_current]).positions[..., 2]) > 20
    yield "drone-show"


LESSONS = (logo_reveal, blank, army, drone_show)


def default_scene():
    """As Blender starts, with the sidebar closed."""
    bpy.ops.wm.read_homefile(load_ui=False)
    yield 0.2
    yield from scroll(-40)
    space = viewport().spaces.active
    space.show_region_ui = False
    space.region_3d.view_location, space.region_3d.view_distance = (0, 0, 0), 18
    bpy.context.window_manager.muster_cue_tab = "shape"
    effort.clear()
    yield 0.2
    redraw()
