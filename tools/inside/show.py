"""The main job, inside Blender: lay out, morph, bake, save and render."""

import colorsys
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
import studio
from bl_ext.user_default.muster.core.geometry.neighbors import typical_spacing
from bl_ext.user_default.muster.core.kinds.layouts.listed import group_names
from bl_ext.user_default.muster.host.blender import file_content

HOLD, MORPH = 12, 24


def hue(index: int, count: int) -> tuple[float, ...]:
    return colorsys.hsv_to_rgb((0.07 + index / count) % 1, 0.9, 1)


def build(scene: Any, shapes: list[tuple[str, dict[str, Any]]], **first: Any) -> Any:
    """A formation that goes through each layout with its settings."""
    show = scene.muster.new(
        "Show", shapes[0][0], color=hue(0, len(shapes)), **shapes[0][1], **first
    )
    for index, (layout, settings) in enumerate(shapes[1:], 1):
        start = 1 + index * (HOLD + MORPH) - MORPH
        show.add_cue(layout, start, MORPH, color=hue(index, len(shapes)), **settings)
    scene.frame_end = len(shapes) * (HOLD + MORPH) - MORPH
    return show


def from_table(scene: Any, path: str) -> tuple[Any, list[str]]:
    groups = group_names(file_content.read("table", path, 1)) or [""]
    shapes: list[Any] = [("table", {"path": path, "group": group}) for group in groups]
    show = build(scene, shapes)
    points = show.sample([1]).positions[0]
    spacing = typical_spacing(points)
    show.set(unit_scale=2 * spacing, unit_radius=spacing / 4)
    if len(groups) == 1:
        show.add_cue("circle", HOLD + 1, MORPH, spacing=spacing, offset=points.mean(0))
        scene.frame_end, groups = 2 * HOLD + MORPH, [*groups, "circle"]
    return show, groups


def on_parade(scene: Any) -> tuple[Any, list[str]]:
    shapes: list[Any] = [("grid", {}), ("wedge", {}), ("circle", {}), ("ring", {"rings": 3})]
    show = build(scene, [*shapes, ("column", {"files": 5}), ("grid", {})], count=210)
    show.set(unit_scale=1.5)
    show.add_behavior("wave", amplitude=0.4, wavelength=12)
    road: Any = bpy.data.objects.new("Road", bpy.data.curves.new("Road", "CURVE"))
    scene.collection.objects.link(road)
    spline = road.data.splines.new("NURBS")
    spline.points.add(4)
    for point, (x, y) in zip(
        spline.points, ((-60, 0), (-25, 25), (0, -20), (25, 25), (60, 0)), strict=True
    ):
        point.co = (x, y, 0, 1)
    spline.use_endpoint_u, spline.order_u = True, 4
    show.set_route("path", curve=road, turn="snake")
    return show, [cue.layout for cue in show.cues]


def main() -> None:
    out, table, clip = studio.arguments()
    scene = studio.empty_scene(400, 340)
    try:
        show, captions = from_table(scene, table) if table else on_parade(scene)
        objects = show.bake()
    except ValueError as error:
        sys.exit(str(error))
    print(f"Baked {len(objects)} units through {len(captions)} shapes on {scene.frame_end} frames")
    frames = [HOLD // 2 + index * (HOLD + MORPH) for index in range(len(captions))]
    places, direction = show.sample(frames).positions, (0, -0.001, 1) if table else (0, -0.6, 1)
    if np.ptp(places[..., 2]) > 2 * np.ptp(places[..., 1]):
        direction = (0, -1, 0.1)
    pictures = []
    for frame, caption, points in zip(frames, captions, places, strict=True):
        studio.aim_camera(scene, places if table else points, direction)
        pictures.append(studio.render(scene, frame, caption))
    studio.save_sheet(pictures, Path(out) / "show.png", math.ceil(math.sqrt(1.4 * len(pictures))))
    studio.aim_camera(scene, places, direction)
    scene.frame_set(1)
    scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = (
        640,
        544,
        "//show_",
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(out) / "show.blend"), compress=True)
    if clip:
        studio.render_clip(scene, Path(out) / "show.mp4")


main()
