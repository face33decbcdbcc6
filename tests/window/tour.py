"""Draws every panel and overlay for every kind, and uses the modal operators."""

import itertools
import tempfile

import bpy
from driving import (
    drag,
    draw_cheaply,
    drive,
    in_viewport,
    open_all_panels,
    press,
    redraw,
    region,
    show_sidebar,
    viewport,
    wait_until,
    window,
)
from labels import clipped, clipped_settings
from measures import close
from scenes import (
    assert_live,
    box,
    census,
    covered_x,
    curve,
    go,
    key,
    linked,
    muster,
    new,
    read_picture,
    select,
    tally,
    top_camera,
)

runtime = muster("host.live.runtime")
drawn, too_long = set(), set()


def _sidebar_panels():
    return {cls for cls in muster("panels").CLASSES if getattr(cls, "bl_category", "")}


def watch_panels():
    def note(panel, _context):
        drawn.add(type(panel))
        # An error in the status line has its whole text in the tooltip.
        too_long.update(e for e in clipped(panel.layout) if ": " not in e[0] or panel.bl_label)

    for cls in _sidebar_panels():
        cls.append(note)


def every_panel():
    redraw()
    with in_viewport():
        bpy.ops.muster.add_formation()
        formation = bpy.context.object.muster
        assert sum(not hasattr(e, "poll") or e.poll(bpy.context) for e in _sidebar_panels()) == 6
        for name in muster("api.panels").PANELS:
            bpy.ops.muster.add_panel(panel=name)
        for operator in (
            bpy.ops.muster.add_cue,
            bpy.ops.muster.add_behavior,
            bpy.ops.muster.add_role,
            bpy.ops.muster.add_clip,
            bpy.ops.muster.add_order,
        ):
            operator()
        bpy.ops.muster.add_behavior(on_cue=True)
    formation.set_steering(False)
    formation.set_route("path", curve=curve([(0, 0), (9, 9)]))
    formation.set(facing="travel", show_numbers=True, show_assignment=True)
    formation.cues[1].set(stagger=3)
    formation.behaviors[0].set(falloff="random")
    go(40)
    yield 0.2
    redraw()
    batches = muster("overlays.drawing")._batches
    assert len(batches[formation.id_data.session_uid][1]) == 5
    viewport().spaces.active.overlay.show_overlays = False
    redraw()
    assert not batches
    viewport().spaces.active.overlay.show_overlays = True
    formation.set(keep_apart="off")
    items = (formation.cue_list[1], formation.behavior_list[0], formation.route_settings)
    items += (formation.order_list[0],)
    for kinds in itertools.zip_longest(*(item.REGISTRY for item in items)):
        for item, kind in zip(items, kinds, strict=True):
            item.kind = kind or item.kind
        yield 0.01
        redraw()
    formation.cue_list[1].kind = "text"
    formation.cues[1].add_part("ring")
    for formation.cue_list[1].shown_part, tab in itertools.product(
        (1, 0), ("timing", "look", "shape")
    ):
        bpy.context.window_manager.muster_cue_tab = tab
        redraw()
    assert drawn == _sidebar_panels()
    with in_viewport():
        too_long.update(clipped_settings(region("UI").width))
    assert not too_long, sorted(too_long)
    bpy.data.objects.remove(formation.id_data)


def pinning_and_swapping_by_clicks():
    formation = new("Row", "line", count=5, spacing=1.5)
    select(formation.id_data)
    slots = formation.sample([1]).positions[0]
    for operator, clicks in ((bpy.ops.muster.pin, (0, 2)), (bpy.ops.muster.swap, (1, 3))):
        redraw()
        with in_viewport():
            operator("INVOKE_DEFAULT")
        for slot in clicks:
            yield from press("LEFTMOUSE", slots[slot])
    close(formation.sample([1]).positions[0], slots[[2, 3, 0, 1, 4]])
    with in_viewport():
        bpy.ops.muster.edit_slots()
        redraw()
        bpy.ops.muster.finish_slots()
    bpy.data.objects.remove(formation.id_data)


def placing_and_dragging_waypoints():
    select(new("Patrol", count=4).id_data)

    def points():
        return bpy.data.objects["Patrol"].muster.route.points

    redraw()
    with in_viewport():
        bpy.ops.muster.place_waypoints("INVOKE_DEFAULT")
    a, b, c, between, moved = (-4, 0, 0), (0, -3, 0), (1, 2, 0), (-2.5, -2.5, 0), (-2, 2, 0)
    for point in (a, b, c):
        yield from press("LEFTMOUSE", point)
    yield from press("LEFTMOUSE", between, shift=True)
    yield from press("LEFTMOUSE", b, ctrl=True)
    yield from press("LEFTMOUSE", moved)
    yield from press("Z", ctrl=True)
    yield from press("ESC")
    close(points(), (a, between, c), 0.1)
    with in_viewport():
        bpy.ops.ed.undo_push()
    yield from drag(between, moved)
    close(points(), (a, moved, c), 0.1)
    yield from press("Z", ctrl=True)
    close(points(), (a, between, c), 0.1)
    assert_live(bpy.data.objects["Patrol"].muster, 40)
    bpy.data.objects.remove(bpy.data.objects["Patrol"])


def going_to_a_finding():
    formation = new("Pair", "custom", points=[(-5, 0), (0, -5)])
    formation.add_cue("custom", 1, 5, points=[(5, 0), (0, 5)], easing="linear", assignment="index")
    formation.set(show_violations=True)
    select(other := linked("Other"))
    with in_viewport():
        bpy.ops.muster.check("INVOKE_DEFAULT")
    yield from wait_until(lambda: bpy.context.window_manager.muster_findings)
    redraw()
    with in_viewport():
        bpy.context.window_manager.muster_finding = 1
        assert bpy.context.object == formation.id_data
    yield 0.2
    redraw()
    close(bpy.context.scene.frame_current_final, 3.5, 1e-3)
    assert muster("overlays.highlights").of(formation.id_data) == (0, 1)
    bpy.data.batch_remove([formation.id_data, other])
    redraw()


def menus_and_popovers():
    select(obj := new("Menus").id_data)
    bpy.ops.muster.save_preset(target="formation", name="Tour")
    menus = [
        (bpy.ops.wm.call_menu, cls)
        for cls in (
            *muster("operators.menus").CLASSES,
            muster("operators.timeline").MUSTER_MT_timing,
            muster("operators.demos").MUSTER_MT_gallery,
            muster("operators.formation").MUSTER_MT_add_panel,
        )
    ]
    popovers = [
        (bpy.ops.wm.call_panel, cls)
        for cls in (
            *muster("panels.presets").CLASSES,
            bpy.types.MUSTER_PT_check_popover,
            bpy.types.MUSTER_PT_bake_popover,
        )
    ]
    for call, cls in menus + popovers:
        cls.append(lambda shown, _context: drawn.add(type(shown)))
        with in_viewport():
            call(name=cls.__name__)
        yield 0.1
        yield from press("ESC")
        assert cls in drawn
    bpy.ops.muster.delete_preset(target="formation", name="Tour")
    bpy.data.objects.remove(obj)


def the_viewport_draws_a_unit_whose_model_is_disabled():
    top_camera()
    scene = bpy.context.scene
    scene.render.filepath = path = f"{tempfile.mkdtemp()}/view.png"
    bpy.context.preferences.view.render_display_type = "NONE"
    model = box(size=(1, 1, 1), location=(-40, 0, 0))
    for unit, width in ((None, 4.4), (model, 5)):
        formation = new("Row", "line", count=3, spacing=2, unit=unit, offset=(3, 0, 0))
        model.hide_viewport = bool(unit)
        yield 0.2
        space = viewport().spaces.active
        space.region_3d.view_perspective, space.overlay.show_overlays = "CAMERA", False
        with in_viewport():
            bpy.ops.render.opengl(write_still=True)
        close(covered_x(read_picture(path)), (3, width), 0.5)
        bpy.data.objects.remove(formation.id_data)
    space.region_3d.view_perspective, space.overlay.show_overlays = "PERSP", True
    bpy.data.batch_remove([model, scene.camera])


def the_overlay_of_detours():
    formation = new("Tangle", count=36).set(keep_apart="on", show_detours=True, show_slots=False)
    formation.set(show_ghost=False)
    formation.add_cue("circle", 1, 96, assignment="random")
    select(formation.id_data)
    counts = []
    for frame in (48, 120):
        go(frame)
        yield 0.3
        yield from wait_until(lambda: not muster("host.live.runtime").pending())
        redraw()
        counts.append(len(muster("overlays.drawing")._batches[formation.id_data.session_uid][1]))
    assert counts[0] == counts[1] + 2
    bpy.data.objects.remove(formation.id_data)


def baking_and_escape():
    formation = new("Big", count=2500)
    formation.add_behavior("noise")
    select(formation.id_data)
    yield 0.2
    long_action, before = muster("operators.base").LongAction, census()
    with in_viewport():
        bpy.ops.muster.bake("INVOKE_DEFAULT")
    yield from wait_until(lambda: long_action.running)
    redraw()
    yield from press("ESC")
    yield from wait_until(lambda: not long_action.running)
    assert census() == before
    formation.cues[0].set(count=20)
    with in_viewport():
        bpy.ops.muster.bake("INVOKE_DEFAULT")
    yield from wait_until(lambda: formation.bake_collection)
    assert len(formation.bake_collection.objects) == 20
    # An edited unit makes Clear Bake ask.
    formation.bake_collection.objects[0].name = "Captain"
    for answer, is_kept in (("ESC", True), ("RET", False)):
        with in_viewport():
            bpy.ops.muster.clear_bake("INVOKE_DEFAULT")
        yield 0.3
        yield from press(answer)
        assert ("Captain" in bpy.data.objects) == is_kept
    bpy.data.objects.remove(formation.id_data)


def a_drag_does_not_wait_for_the_solver():
    formation = new("Drag", count=4000)
    formation.set(as_points=True)
    formation.add_cue("ring", 1, 60)
    select(formation.id_data)
    go(30)
    before = tally()
    # On a busy machine redraws are slow, and then a first edit is rightly solved at once.
    muster("host.live.preview").REDRAWS.cost = 0.0
    for columns in (20, 21, 22):
        formation.cue_list[0].grid.columns = columns
        bpy.context.view_layer.update()
    assert runtime.pending() and tally()["assignment"] == before["assignment"]
    redraw()
    yield from wait_until(lambda: not runtime.pending())
    assert tally()["assignment"] == before["assignment"] + 1
    timings = runtime.peek(formation.id_data, bpy.context.scene).timings
    assert list(timings) == ["Read", "Solve", "Poses", "Write"] and min(timings.values()) > 0
    formation.set(as_points=False)
    assert_live(formation)
    bpy.data.objects.remove(formation.id_data)


def rendering_from_the_window():
    """Handlers run on the render's own thread here."""
    formation = new("Runner", count=1, unit=box(size=(1, 1, 1), hide_render=True))
    leader = linked("Leader", hide_render=True)
    key(leader, "location", (0, (-6, 0, 0)), (6, (6, 0, 0)))
    formation.id_data.constraints.new("COPY_LOCATION").target = leader
    formation.set(facing="travel")
    top_camera()
    scene, folder = bpy.context.scene, tempfile.mkdtemp()
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    scene.frame_start, scene.frame_end, scene.render.filepath = 2, 4, f"{folder}/"
    bpy.context.preferences.view.render_display_type = "NONE"
    yield 0.5
    redraw()
    yield from wait_until(lambda: not muster("host.live.runtime").pending())
    before = tally()
    yield 0.5
    assert tally() == before, "the preview keeps updating itself"
    with in_viewport():
        bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
    yield 0.2
    yield from wait_until(lambda: not bpy.app.is_job_running("RENDER"))
    for frame in (2, 3, 4):
        close(covered_x(read_picture(f"{folder}/{frame:04}.png")), (2 * (frame - 3), 3), 0.3)
    assert_live(formation)


def escape_pauses_solving_and_resume_goes_on():
    formation = new("Pause", count=20_000)
    formation.set(as_points=True, show_slots=False)
    formation.add_cue("circle", 1, 60)
    select(formation.id_data)
    go(30)
    formation.cue_list[0].grid.columns = 40
    yield from wait_until(lambda: window().modal_operators)
    yield from press("ESC")
    yield from wait_until(lambda: not runtime.pending())
    live = runtime.peek(formation.id_data, bpy.context.scene)
    assert live.paused and live.shown is not live.player
    with in_viewport():
        bpy.ops.muster.resume()
    yield from wait_until(lambda: live.shown is live.player)
    bpy.data.objects.remove(formation.id_data)


def a_typed_frame_that_takes_long_can_be_stopped():
    formation = new("Far", count=300).set(as_points=True, show_slots=False)
    formation.set_steering()
    formation.add_behavior("noise")
    select(formation.id_data)
    yield 0.2
    # As after typing: Blender changes the frame by itself, once the script is over.
    bpy.context.scene.frame_current = 100_000
    yield from wait_until(lambda: runtime.pending() and window().modal_operators, 20)
    (live,) = runtime.pending()
    assert 0 < live.progress.done < 1
    yield from press("ESC")
    assert live.paused and not runtime.pending()
    go(5)
    assert live.shown is live.player
    bpy.data.objects.remove(formation.id_data)


def tour():
    draw_cheaply()
    open_all_panels()
    watch_panels()
    yield from show_sidebar()
    for part in (
        every_panel,
        pinning_and_swapping_by_clicks,
        placing_and_dragging_waypoints,
        going_to_a_finding,
        menus_and_popovers,
        the_viewport_draws_a_unit_whose_model_is_disabled,
        the_overlay_of_detours,
        baking_and_escape,
        a_drag_does_not_wait_for_the_solver,
        escape_pauses_solving_and_resume_goes_on,
        a_typed_frame_that_takes_long_can_be_stopped,
        rendering_from_the_window,
    ):
        print(part.__name__, flush=True)
        yield from part()


drive(tour())
