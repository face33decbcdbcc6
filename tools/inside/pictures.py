"""Render the gallery's thumbnails, the manual's pictures, and the frames of its animation."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))
import layout_sheet
import studio
from bl_ext.user_default.muster.api.checking import formations_in
from bl_ext.user_default.muster.api.demos import best_view
from bl_ext.user_default.muster.api.templates import TEMPLATES
from bl_ext.user_default.muster.gallery import DEMOS
from bl_ext.user_default.muster.gallery.stage import Stage, hidden

PROJECT = Path(__file__).resolve().parents[2]
IMAGES = PROJECT / "docs" / "images"
# The frames on which some behaviors show best.
_FRAMES = {"bend": 1, "twist": 1, "taper": 1, "pulse": 13, "shuffle": 10, "boids": 90, "spring": 26}


def thumbnail(name: str) -> Any:
    scene = studio.empty_scene(192, 192, samples=16)
    frame, *view = best_view(scene.muster.from_preset(name).id_data, name)
    studio.aim_camera(scene, *view)
    return studio.render(scene, frame)


def thumbnails() -> None:
    pictures = [thumbnail(name) for name in DEMOS]
    for name, picture in zip(DEMOS, pictures, strict=True):
        studio.save_sheet([picture], PROJECT / "gallery" / "thumbnails" / f"{name}.jpg")
    studio.save_sheet(pictures, IMAGES / "gallery.jpg", 7)


def layouts() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name, picture in layout_sheet.pictures(Path(folder)).items():
            studio.save_sheet([picture], IMAGES / "layouts" / f"{name}.jpg")


def behaviors() -> None:
    scene = studio.empty_scene(220, 170, samples=16)
    magnet: Any = bpy.data.objects.new("Magnet", None)
    magnet.location, magnet.scale = (3, -2, 1), (6, 6, 6)
    needs = {
        "attract": {"target": magnet, "strength": -3, "reach": 9},
        **{kind: {"falloff_object": magnet} for kind in ("transform", "tint")},
        "random": {"rotation": (0, 0, 3), "scale": 0.6, "uniform": True},
        "step": {"by": "x", "offset": (0, 0, 5), "scale": 0.3, "rotation": (0, 0, 3)},
        "wipe": {"color": (1, 1, 1), "shape": "clock"},
        "sparkle": {"color": (1, 1, 1), "share": 0.35},
        "strobe": {"blend": "add", "falloff": "random", "share": 1},
    }
    ends = {"color": (1, 0.45, 0.08), "color_end": (0.1, 0.55, 1)}
    layouts = {"orbit_rings": "circle", "pulse": "circle", "far_side": "sphere"}
    for kind in scene.muster.kinds("behavior"):
        layout = layouts.get(kind, "grid")
        formation = scene.muster.new(kind, layout, count=225, **ends)
        formation.set(unit_scale=1.5, facing="travel" if kind == "boids" else "formation")
        formation.add_behavior(kind, **needs.get(kind, {}))
        if kind == "spring":
            formation.add_cue("grid", 1, 24, offset=(0, 0, 4), stagger=19, **ends)
        if kind == "lag":
            formation.set_route(
                "waypoints", points=[(0, 0), (0, -5), (30, -5)], speed=8, rounding=4
            )
        frame = _FRAMES.get(kind, 32)
        studio.aim_camera(scene, formation.sample([frame]).positions, (0.3, -1, 0.8))
        studio.save_sheet([studio.render(scene, frame)], IMAGES / "behaviors" / f"{kind}.jpg")
        bpy.data.objects.remove(formation.id_data)


def animation(folder: str) -> None:
    """A loop of morphs, as numbered frames."""
    scene, length = studio.empty_scene(640, 240, samples=12), 132
    cube = hidden(Stage(scene, "Models").boxes("Cube", [((0, 0, 0), (0.42, 0.42, 0.42))]))
    comb = {"columns": 70, "width": 46, "unit_scale": 0.85}
    show = scene.muster.new("Show", "hex_grid", count=1400, unit=cube, **comb)
    word = show.add_cue(
        "text", 6, 36, text="Muster", size=44, stagger=20, stagger_order="letter", unit_scale=0.72
    )
    globe = show.add_cue("sphere", 70, 22, radius=7.5, stagger=6, stagger_order="center")
    back = show.add_cue("hex_grid", 104, 20, reuse="home", unit_scale=comb["unit_scale"])
    word.add_behavior("ramp", stops=[(1, 0.6, 0.02), (1, 0.02, 0.3), (0.4, 0.05, 1)])
    word.add_behavior("wipe", color=(1, 1, 1), width=0.08, during="hold", blend="screen")
    globe.add_behavior("rainbow", along="z")
    globe.add_behavior("rotate", speed=1)
    for cue in (show.cues[0], back):
        cue.add_behavior("ramp", stops=[(0, 0.9, 0.8), (0.1, 0.15, 1)], along="distance")
        cue.add_behavior("wave", amplitude=0.7, wavelength=16, along="radial")
    show.add_behavior("random", rotation=(4, 4, 4), offset=(0.6, 0.6, 2), during="morph")
    show.add_behavior("spring", frequency=2.5, damping=0.55, weight=0.6)
    show.set(loop=length)
    studio.aim_camera(scene, show.sample([1, 55, 98]).positions, (0, -0.5, 1), 1.04)
    for frame in range(1, length + 1):
        studio.save_sheet([studio.render(scene, frame)], Path(folder) / f"{frame:03}.png")


def clip(path: str) -> None:
    """What a tutorial has made, as numbered frames in a folder of the file's name."""
    bpy.ops.wm.open_mainfile(filepath=path)
    scene, name = studio.lit_scene(320, 200, samples=6), Path(path).stem
    (formation,) = (each.muster for each in formations_in(scene))
    last = {"logo_reveal": 90, "drone_show": scene.frame_end - 200}.get(name, scene.frame_end)
    frames = np.linspace(1, last, 40).round()
    if name == "drone_show":
        formation.set(unit_scale=5)
        bpy.data.objects["Cube"].hide_render = True
    view = TEMPLATES[name].view or (0.5, -1, 0.9)
    studio.aim_camera(scene, formation.sample(frames[::3]).positions, view, 1.1)
    Path(path).with_suffix("").mkdir()
    for at, frame in enumerate(frames):
        studio.save_sheet(
            [studio.render(scene, frame)], Path(path).with_suffix("") / f"{at:02}.png"
        )


JOBS = {job.__name__: job for job in (thumbnails, layouts, behaviors, animation, clip)}

if __name__ == "__main__":
    job, *arguments = studio.arguments()
    JOBS[job](*arguments)
