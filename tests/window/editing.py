"""Each drag of the editor with real mouse events: what it does, its undo, and Esc."""

import math

import bpy
import numpy as np
from clicking import click_at, find, move_to
from driving import (
    drag,
    draw_cheaply,
    drive,
    in_viewport,
    pixel,
    place,
    press,
    redraw,
    show_sidebar,
    viewport,
    wait_until,
    window,
)
from mathutils import Quaternion
from measures import close
from scenes import assert_live, curve, go, muster, new, select, shown

lanes, highlights = muster("overlays.lanes"), muster("overlays.highlights")


def show():
    """Looked up each time, because undo makes new objects."""
    return bpy.data.objects["Show"].muster


def places():
    return shown(show())[:, :3, 3]


def start_with(formation):
    select(formation.id_data)
    with in_viewport():
        bpy.ops.ed.undo_push()
    yield 0.1
    redraw()


def timeline():
    area = next(area for area in window().screen.areas if area.type == "DOPESHEET_EDITOR")
    return next(each for each in area.regions if each.type == "WINDOW")


def in_lane(lane, frame):
    main, scene = timeline(), bpy.context.scene
    bottom = lanes.bottoms(main, scene, len(lanes.lanes_of(show(), scene)))[lane]
    return pixel(main.x + lanes.x_of(main, frame), main.y + bottom + 10)


def dragged(way, state, expected, within=0.01, **modifiers):
    """Esc leaves all as it was, the drag gives what is expected, and one undo takes it back."""
    before = state()
    yield from drag(*way, escape=True, **modifiers)
    close(state(), before)
    yield from drag(*way, **modifiers)
    close(state(), expected, within)
    yield from press("Z", ctrl=True)
    close(state(), before)


def grab(start, end):
    """Blender's own drags do not start from simulated events, so this moves by G."""
    yield from press("LEFTMOUSE", start)
    yield from press("G", start)
    yield from press("LEFTMOUSE", end)


def bars():
    formation = new("Show", count=9)
    formation.add_cue("ring", 30, 40).key(70, scale=1).key(80, scale=2)
    formation.add_cue("line", 130, 40)
    formation.add_behavior("wave", start=100, end=200)
    formation.set_route("path", curve=curve([(0, 0), (9, 9)]), start=20, end=90)
    yield from start_with(formation)
    with in_viewport():
        bpy.ops.muster.open_timeline()
    yield 0.5
    redraw()
    assert muster("host.live.runtime").peek(show().id_data, bpy.context.scene)

    def cues():
        action = show().id_data.animation_data
        key = muster("host.blender.compat").curves_in_use(action)[0].range()[0]
        return [each for cue in show().cues[1:] for each in (cue.start, cue.duration)] + [key]

    for frames, expected, modifiers in (
        ((50, 70), (50, 40, 130, 40, 90), {}),
        ((50, 70), (50, 40, 150, 40, 90), {"ctrl": True}),
        ((70, 95), (30, 65, 130, 40, 95), {}),
        ((70, 95), (30, 65, 155, 40, 95), {"ctrl": True}),
        ((130, 110), (30, 40, 110, 60, 70), {}),
    ):
        yield from dragged([in_lane(0, at) for at in frames], cues, expected, **modifiers)
    for lane, frames, item, expected in (
        (1, (60, 80), lambda: show().route, (40, 110)),
        (2, (200, 220), lambda: show().behaviors[0], (100, 220)),
    ):
        way = [in_lane(lane, at) for at in frames]
        yield from dragged(way, lambda item=item: (item().start, item().end), expected)
    yield from press("LEFTMOUSE", in_lane(0, 100))
    assert (show().active_cue, bpy.context.scene.frame_current) == (1, 1)

    # The frame numbers still scrub, and keys can still be moved.
    main = timeline()
    yield from press("LEFTMOUSE", in_lane(0, 120) | {"y": main.y + main.height - 10})
    assert bpy.context.scene.frame_current == 120
    yield from grab(*(in_lane(0, at) | {"y": main.y + main.height - 33} for at in (70, 52)))
    assert cues()[:2] == [30, 40] and cues()[-1] < 65

    bpy.context.scene.muster.add_beat_markers(100, first=3, every=8)
    yield from start_with(show())
    for frames, start in (((150, 140), 118), ((150, 153), 132.6)):
        way = [in_lane(0, at) for at in frames]
        yield from dragged(way, lambda: show().cues[2].start, start)

    show().cues[2].set(marker="Beat 9")
    go(100)
    yield from start_with(show())
    before = places()
    yield from grab(*(in_lane(0, at) | {"y": main.y + 22} for at in (118, 80)))
    assert bpy.context.scene.timeline_markers["Beat 9"].frame < 100
    yield from wait_until(lambda: np.abs(places() - before).max() > 0.01, 2)
    bpy.context.scene.timeline_markers.clear()

    with in_viewport():
        bpy.ops.muster.add_clip()
    yield from start_with(show())
    lane = [each[0].kind for each in lanes.lanes_of(show(), bpy.context.scene)].index("clip")
    yield from dragged(
        [in_lane(lane, at) for at in (120, 152)], lambda: show().clips[0].start, 132.6
    )


def handles():
    yield from start_with(new("Show", count=25, spacing=2))
    middle = place((0, 0, 0))

    def beside(x, y):
        return pixel(middle["x"] + x, middle["y"] + y)

    def cue():
        return show().cues[0]

    metre = (place((4, 0, 0))["x"] - middle["x"]) / 4
    with in_viewport():
        grip = muster("operators.handles")._grip(bpy.context)
    for way, state, expected in (
        ((beside(85, 0), beside(85 + 2 * metre, 9)), lambda: cue().offset, (2, 0, 0)),
        ((beside(32, -32), beside(32, 32)), lambda: cue().rotation, (0, 0, math.pi / 2)),
        ((grip.edge, grip.edge * 1.5), lambda: cue().spacing, 3),
        ((grip.corner, grip.corner / 2), lambda: cue().scale, 0.5),
    ):
        yield from dragged(way, state, expected, 0.1)
    cue().set(offset=(0, -9, 0)).add_part("ring")
    show().cue_list[0].shown_part = 1
    yield from start_with(show())
    way = beside(85, 0), beside(85 + 2 * metre, 9)
    yield from dragged(way, lambda: cue().parts[0].offset, (2, 0, 0), 0.1)


def tapping_and_snapping_to_beats():
    scene = bpy.context.scene
    new("Show", count=9).add_cue("ring", 30, 40)
    yield from start_with(show())
    with in_viewport():
        bpy.ops.muster.tap_tempo("INVOKE_DEFAULT")
        bpy.ops.screen.animation_cancel()
    for frame in (11, 25, 40, 54, 69):
        scene.frame_set(frame)
        yield from press("T")
    yield from press("RET")
    close(scene.muster.tempos[0][1], 60 * 24 / 14.5, 0.1)
    close(scene.muster.beat(1).frame, 11, 0.5)
    beat = scene.muster.beat(6).frame
    yield from start_with(show())
    way = [in_lane(0, at) for at in (50, beat + 21)]
    yield from dragged(way, lambda: show().cues[1].start_frame, beat)
    bpy.context.scene.muster.tempo_text = ""


def snapping_to_a_venues_steps():
    bpy.context.scene.muster.set_venue("gym", size=(12, 8), step=0.5)
    yield from start_with(new("Show", count=4, spacing=3).set(show_names=True))
    middle = place((0, 0, 0))
    metre = (place((4, 0, 0))["x"] - middle["x"]) / 4
    way = [pixel(middle["x"] + 85 + x * metre, middle["y"]) for x in (0, 1.6)]
    yield from dragged(way, lambda: show().cues[0].offset, (1.5, 0, 0), 1e-4)
    with in_viewport():
        bpy.ops.muster.edit_units()
    yield from press("LEFTMOUSE", dot := places()[0])
    yield from dragged(
        (dot, np.add(dot, (-1.1, 0.6, 0))), lambda: places()[0], np.add(dot, (-1, 0.5, 0)), 1e-4
    )
    with in_viewport():
        bpy.ops.muster.edit_units()
    bpy.context.scene.muster.set_venue(None)


def the_ghost_of_a_word_and_going_to_it():
    formation = new("Show", count=60).set(show_slots=False)
    formation.add_cue("text", 20, 10, text="Hi")
    formation.add_cue("text", 40, 10, text="Ho")
    yield from start_with(formation)
    for formation.active_cue in (1, 2):
        yield 0.2
        redraw()
        with in_viewport():
            assert muster("operators.handles")._grip(bpy.context)
            bpy.ops.muster.go_to_cue()
        assert bpy.context.scene.frame_current == 10 + 20 * formation.active_cue
        assert_live(formation)


def units():
    yield from start_with(new("Show", count=25, spacing=2))
    slots = places()
    x, y, _ = slots.T

    def picked():
        return highlights.picked(show().id_data, 25).tolist()

    yield from press("TAB")
    assert show().id_data.mode == "OBJECT"
    yield from press("LEFTMOUSE", slots[3])
    yield from press("LEFTMOUSE", slots[7], shift=True)
    assert picked() == [3, 7]
    yield from drag((-5, -5, 0), (-1, 1, 0))
    assert picked() == np.flatnonzero((x < -1) & (y < 1)).tolist()
    bpy.context.window_manager.muster_pick_by = "lasso"
    yield from drag((-5, -5, 0), (2, -5, 0), (-5, 2, 0))
    chosen = x + y < -3
    assert picked() == np.flatnonzero(chosen).tolist()

    grabbed, nudged = slots[picked()[0]], slots + chosen[:, None] * (-1, 0.5, 0)
    way = (grabbed, np.add(grabbed, (-1, 0.5, 0)))
    yield from dragged(way, places, nudged, 0.1)
    yield from press("H")
    assert show().sample([1]).visible[0].tolist() == (~chosen).tolist()
    yield from press("H", alt=True)
    assert show().sample([1]).visible.all()
    yield from press("TAB")

    # Edit Mode from the menu leads to the same tool.
    with in_viewport():
        bpy.ops.object.mode_set(mode="EDIT")
    yield from wait_until(lambda: show().id_data.mode == "OBJECT", 3)
    with in_viewport():
        assert muster("overlays.highlights").is_picking(bpy.context)
    yield from press("TAB")


def vias():
    formation = new("Show", "line", count=3, spacing=4)
    formation.add_cue("line", 1, 40, spacing=4, offset=(0, 5, 0), easing="linear")
    go(2)
    yield from start_with(formation)
    yield from press("TAB")
    yield from press("LEFTMOUSE", places()[1])

    def half_way():
        return show().sample([21]).positions[0]

    def through(x):
        return [(-4, 2.5, 0), (x, 2.5, 0), (4, 2.5, 0)]

    way = ((0, 2.5, 0), (1, 2.5, 0), (2, 2.5, 0))
    yield from dragged(way, half_way, through(2), 0.15)
    yield from drag(*way)
    yield from drag((2, 2.5, 0), (1, 2.5, 0), (-1, 2.5, 0))
    close(half_way(), through(-1), 0.2)
    assert len(show().cues[1].vias) == 1
    yield from press("TAB")


def orders():
    yield from start_with(new("Show", "grid", count=9))
    view = viewport().spaces.active.region_3d
    view.view_rotation, view.view_location, view.view_distance = Quaternion(), (0, 0, 0), 40
    yield 0.1
    redraw()
    with in_viewport():
        bpy.ops.muster.give_orders("INVOKE_DEFAULT", True)
    yield from press("LEFTMOUSE", (-6, -4, 0))
    yield from drag((4, -4, 0), (4, 0, 0), (4, 3, 0))
    yield from press("ESC")
    assert [order.kind for order in show().orders] == ["move", "move", "face"]
    close([show().orders[1].to, show().orders[2].toward], [(4, -4, 0), (4, 3, 0)], 0.2)
    yield 0.2
    redraw()
    way = ((-6, -4, 0), (-6, 0, 0), (-7, 2, 0))
    yield from dragged(way, lambda: show().orders[0].to, (-7, 2, 0), 0.3)
    bpy.context.scene.frame_end = 20
    yield from drag((-6, -4, 0), (-6, 0, 0), (-7, 2, 0))
    assert bpy.context.scene.frame_end >= show().orders[-1].frames[1] > 20
    start, end = show().orders[0].frames
    middle = round((start + end) / 2)
    way = (in_lane(1, middle), in_lane(1, middle + 10), in_lane(1, middle + 20))
    yield from dragged(way, lambda: show().orders[0].frames[0], 21, 1.01, shift=True)


def a_thumbnail_builds_its_demo():
    bpy.context.view_layer.objects.active = None
    yield 0.2
    redraw()
    below = yield from find("muster_demo_camera")
    yield from click_at(pixel(below["x"], below["y"] + 60))
    # The pictures open above it.
    yield 0.5
    yield from move_to(pixel(below["x"] - 450, below["y"] + 200))
    yield 0.5
    yield from click_at(pixel(below["x"] - 450, below["y"] + 230))
    yield from wait_until(lambda: bpy.context.view_layer.objects.active, 20)
    assert viewport().spaces.active.shading.type == "SOLID"


def steps():
    bpy.context.preferences.view.show_tooltips = False
    draw_cheaply()
    yield from show_sidebar()
    viewport().spaces.active.show_region_ui = False
    for part in (
        bars,
        tapping_and_snapping_to_beats,
        handles,
        snapping_to_a_venues_steps,
        the_ghost_of_a_word_and_going_to_it,
        units,
        vias,
        orders,
    ):
        view = viewport().spaces.active.region_3d
        view.view_rotation, view.view_distance = Quaternion(), 20
        print(part.__name__, flush=True)
        yield from part()
        bpy.data.batch_remove(list(bpy.data.objects))
    viewport().spaces.active.show_region_ui = True
    yield from a_thumbnail_builds_its_demo()


drive(steps())
