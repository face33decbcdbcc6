"""Renders read keyed settings on their own frames and subframes."""

import bpy
import pytest
from measures import close
from scenes import box, covered_x, curve, go, make_linear, new, read_picture, render, top_camera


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
