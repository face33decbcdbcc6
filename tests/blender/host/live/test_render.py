"""Renders read keyed settings on their own frames and subframes."""

import re
import subprocess

import bpy
import pytest
from measures import close
from scenes import (
    box,
    collection,
    covered_x,
    curve,
    go,
    key,
    make_linear,
    new,
    read_picture,
    render,
    save,
    top_camera,
)
from sweeps import long


def runner(how):
    """A 1 m box at x = 2 * (frame - 3)."""
    unit = box(size=(1, 1, 1), hide_render=True)
    formation = new("A", count=1, unit=unit)
    if how == "keyed":
        formation.cues[0].key(0, offset=(-6, 0, 0)).key(6, offset=(6, 0, 0))
        make_linear(formation.id_data)
    elif how == "driven":
        formation.id_data.driver_add(
            formation.cues[0].data_path("offset"), 0
        ).driver.expression = "2 * (frame - 3)"
    else:
        road = curve([(-6, 0), (6, 0)])
        road.hide_render = road.hide_viewport = True
        formation.set_route("path", curve=road, start=0, end=6)
    return formation


@pytest.mark.parametrize("how", ["keyed", "driven", "hidden curve"])
def test_a_cycles_animation_with_motion_blur(scene, tmp_path, how):
    runner(how).set(viewport_share=0, as_points=True)
    top_camera()
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    scene.frame_start, scene.frame_end, scene.render.filepath = 2, 4, f"{tmp_path}/"
    bpy.ops.render.render(animation=True)
    for frame in (2, 3, 4):
        close(covered_x(read_picture(tmp_path / f"{frame:04}.png")), (2 * (frame - 3), 3), 0.3)


@long
def test_an_eevee_still_with_motion_blur(scene):
    runner("keyed")
    top_camera(engine="BLENDER_EEVEE")
    scene.render.use_motion_blur, scene.render.motion_blur_shutter = True, 1
    scene.eevee.motion_blur_steps, scene.eevee.motion_blur_max = 4, 0
    go(5)
    middle, extent = covered_x(render())
    close(middle, 4, 0.2)
    assert 2 < extent < 3.3


@pytest.mark.parametrize("baked", [False, True])
def test_the_marker_shows_its_color(baked):
    formation = new("A", count=1, color=(1, 0, 0))
    formation.set(unit_scale=12)
    formation.add_cue("grid", 1, 2, color=(0, 0, 1))
    top_camera()
    if baked:
        formation.bake(1, 3)
    for frame, channel in ((1, 0), (3, 2)):
        go(frame)
        pixels = render()
        color = pixels[pixels[..., 3] > 0.99][:, :3].mean(0)
        assert color[channel] > 0.3 and color.sum() - color[channel] < 0.05


def command_line(folder, *arguments):
    """The exit code, all that was printed, and the pictures of a render of the scene as it is."""
    scene = bpy.context.scene
    top_camera(pixels=(8, 8))
    scene.cycles.samples, scene.frame_end, scene.render.filepath = 1, 3, f"{folder}/frame"
    command = [bpy.app.binary_path, "-b", save(folder), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    return done.returncode, done.stdout + done.stderr, len(list(folder.glob("*.png")))


def without_road():
    formation = runner("road")
    bpy.data.objects.remove(bpy.data.objects["Road"])
    return formation


def without_script():
    def sway(positions, seconds):
        return positions + seconds

    bpy.context.scene.muster.register("behavior", sway)
    new("A").add_behavior("sway")


@pytest.mark.parametrize(
    ("broken", "arguments", "word"),
    [(without_road, ["-f", "2"], "Road"), (without_script, ["-a"], "sway")],
)
def test_a_render_from_the_command_line_stops_at_a_fault(tmp_path, broken, arguments, word):
    broken()
    code, printed, pictures = command_line(tmp_path, *arguments)
    assert code and not pictures and re.search(f"Muster error: A: .*{word}", printed)


def test_a_scripts_own_render_only_prints_it(tmp_path):
    without_road()
    script = "import bpy; bpy.ops.render.render(animation=True)"
    code, printed, pictures = command_line(tmp_path, "--python-expr", script)
    assert (code, pictures, printed.count("Muster error")) == (0, 3, 1)


def test_a_formation_that_is_not_rendered_or_is_baked_does_not_count(tmp_path):
    hidden, keyed, excluded, baked = (runner("road") for _ in range(4))
    baked.bake(1, 3)
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type == "CURVE"])
    hidden.id_data.hide_render = True
    key(keyed.id_data, "hide_render", (1, True), (9, False), linear=False)
    collection("Away", excluded.id_data)
    bpy.context.view_layer.layer_collection.children["Away"].exclude = True
    code, printed, pictures = command_line(tmp_path, "-a")
    assert (code, pictures, printed.count("Muster error")) == (0, 3, 0)
