"""Render the gallery's thumbnails, the manual's pictures, and the frames of its animation."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

sys.path.append(str(Path(__file__).parent))
import layout_sheet
import studio
from bl_ext.user_default.muster.api.demos import best_view
from bl_ext.user_default.muster.gallery import DEMOS

PROJECT = Path(__file__).resolve().parents[2]
IMAGES = PROJECT / "docs" / "images"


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
    scene, pictures = studio.empty_scene(220, 170), []
    magnet: Any = bpy.data.objects.new("Magnet", None)
    magnet.location, magnet.scale = (3, -2, 1), (6, 6, 6)
    needs = {
        "attract": {"target": magnet, "strength": -3, "reach": 9},
        **{kind: {"falloff_object": magnet} for kind in ("transform", "tint")},
    }
    for kind in scene.muster.kinds("behavior"):
        layout = "circle" if kind in ("orbit_rings", "pulse") else "grid"
        formation = scene.muster.new(
            kind, layout, count=225, color=(1, 0.45, 0.08), color_end=(0.1, 0.55, 1)
        )
        formation.set(unit_scale=1.5, facing="travel" if kind == "boids" else "formation")
        formation.add_behavior(kind, **needs.get(kind, {}))
        if kind == "lag":
            formation.set_route(
                "waypoints", points=[(0, 0), (0, -5), (30, -5)], speed=8, rounding=4
            )
        frame = {"bend": 1, "twist": 1, "taper": 1, "pulse": 13, "shuffle": 10, "boids": 90}.get(
            kind, 32
        )
        studio.aim_camera(scene, formation.sample([frame]).positions, (0.3, -1, 0.8))
        pictures.append(studio.render(scene, frame, kind))
        bpy.data.objects.remove(formation.id_data)
    studio.save_sheet(pictures, IMAGES / "behaviors.jpg", 6)


def animation(folder: str) -> None:
    """A loop of morphs, as numbered frames."""
    scene = studio.empty_scene(640, 260, samples=8)
    warm, cool = (
        {"color": (1, 0.5, 0.03), "color_end": (1, 0.02, 0.3)},
        {"color": (0, 0.9, 0.8), "color_end": (0.2, 0.2, 1)},
    )
    word = {"text": "Muster", "size": 44, **warm}
    show = scene.muster.new("Show", "text", count=900, **word)
    shapes = [
        ("hex_grid", {"columns": 60, "width": 42, **cool}),
        ("wedge", {"width": 20, **warm}),
        ("torus", {"radius": 9, **cool}),
        ("text", word),
    ]
    for at, (layout, settings) in enumerate(shapes):
        show.add_cue(layout, 8 + 24 * at, 17, **settings)
    show.add_behavior("wave", amplitude=0.5, wavelength=22)
    show.set(loop=100, unit_scale=1.05)
    studio.aim_camera(scene, show.sample(range(1, 100, 6)).positions, (0, -0.55, 1), 1.03)
    for frame in range(1, 101):
        studio.save_sheet([studio.render(scene, frame)], Path(folder) / f"{frame:03}.png")


JOBS = {job.__name__: job for job in (thumbnails, layouts, behaviors, animation)}

if __name__ == "__main__":
    job, *arguments = studio.arguments()
    JOBS[job](*arguments)
