"""Light, frame and render a scene, for the commands that make pictures. Runs inside Blender."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bl_ext.user_default.muster.host.blender import cameras, compat


def arguments() -> list[str]:
    return sys.argv[sys.argv.index("--") + 1 :]


def empty_scene(width: int = 480, height: int = 360, samples: int = 8) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    return lit_scene(width, height, samples)


def lit_scene(width: int, height: int, samples: int) -> Any:
    """The scene that is open, under a night sky and a sun."""
    scene: Any = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.use_persistent_data = True
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = samples, 1, False
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Night")
    compat.shader_tree(scene.world).nodes["Background"].inputs[0].default_value = (
        0.012,
        0.016,
        0.03,
        1,
    )
    sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 2.6, (0.7, 0.35, 0.4)
    scene.collection.objects.link(sun)
    return scene


def aim_camera(
    scene: Any, points: Any, direction: Sequence[float] = (0, -0.6, 1), margin: float = 1.08
) -> None:
    """Look from `direction`, so that all of `points` are in the picture."""
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    cameras.aim(scene.camera, scene, points, direction, margin)


@contextmanager
def _silenced() -> Iterator[None]:
    """Cycles prints a line for every step of every frame."""
    sys.stdout.flush()
    saved = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(saved, 1)
            os.close(saved)


def render(scene: Any, frame: float, caption: str = "") -> Any:
    """The picture as (height, width, 4), bottom row first."""
    scene.frame_set(int(frame))
    settings = scene.render
    for name in dir(settings):
        if name.startswith("use_stamp"):
            setattr(settings, name, bool(caption) and name in ("use_stamp", "use_stamp_note"))
    settings.stamp_note_text, settings.stamp_font_size = caption, 14
    with tempfile.TemporaryDirectory() as folder, _silenced():
        settings.filepath = str(Path(folder) / "frame.png")
        bpy.ops.render.render(write_still=True)
        image: Any = bpy.data.images.load(settings.filepath)
        pixels = np.empty(len(image.pixels), np.float32)
        image.pixels.foreach_get(pixels)
        bpy.data.images.remove(image)
    settings.use_stamp = False
    return pixels.reshape(settings.resolution_y, settings.resolution_x, 4)


def save_sheet(pictures: Sequence[Any], path: Path, columns: int = 1) -> None:
    blank = np.broadcast_to(pictures[-1][0, 0], pictures[0].shape)
    cells = [*pictures, *[blank] * (-len(pictures) % columns)]
    rows = [np.hstack(cells[at : at + columns]) for at in range(0, len(cells), columns)]
    sheet = np.vstack(rows[::-1])
    image: Any = bpy.data.images.new("Sheet", sheet.shape[1], sheet.shape[0])
    image.pixels.foreach_set(sheet.ravel())
    image.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save(filepath=str(path), quality=85)
    bpy.data.images.remove(image)


def render_clip(scene: Any, path: Path) -> None:
    settings = scene.render
    if hasattr(settings.image_settings, "media_type"):
        settings.image_settings.media_type = "VIDEO"
    settings.image_settings.file_format, settings.ffmpeg.format = "FFMPEG", "MPEG4"
    settings.ffmpeg.codec, settings.filepath = "H264", str(path)
    with _silenced():
        bpy.ops.render.render(animation=True)
