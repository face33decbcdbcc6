"""Text, SVG files and images as plain arrays, with Blender doing the drawing."""

import importlib
import re
import tempfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.cache import memoized
from ...core.base.digest import digest, without_defaults
from ...core.base.errors import MusterError
from ...core.formats.colors import srgb_to_linear
from ...core.formats.svg import Prepared
from ...core.geometry.components import components
from ...core.geometry.neighbors import nearest_within
from ...core.geometry.splines import Polyline
from ...core.geometry.transform import Transform
from ...core.model.sources import Figure, Picture, drawing, letter_numbers
from . import probe, scratch, shapes

_MAX_TEXT = 5000
# The most that a text is given at a time. Thousands take Blender 4.3 minutes.
_MATERIALS = 72
# Pictures are averaged down to about this many pixels a side.
_PICTURE_SIZE = 768


def _filled(obj: Any) -> tuple[Array, Array]:
    """The vertices and triangles of a flat curve or text."""
    mesh = obj.to_mesh()
    return shapes.rows(mesh.vertices, "co", 3), shapes.triangles(mesh)


def _letters(text: Any, middles: Array) -> Array:
    """The (t, 3) letter, word and line of a text object's triangles, which have these middles."""
    data, letter, place = text.data, np.zeros(len(middles), np.int64), 1
    numbers = letter_numbers(data.body)
    for _ in range(_MATERIALS):
        data.materials.append(None)
    # A face tells nothing of its character but its material, so that spells out one digit a time.
    while place <= numbers[-1, 0] and len(middles):
        digits = np.resize(numbers[:, 0] // place % _MATERIALS, len(data.body_format))
        data.body_format.foreach_set("material_index", digits.tolist())
        mesh = text.to_mesh()
        own = shapes.rows(mesh.vertices, "co", 3)[shapes.triangles(mesh)].mean(1)
        found = shapes.rows(mesh.loop_triangles, "material_index", 1, np.int32).ravel()
        letter += place * found[nearest_within(middles, own, 0.02)]
        place *= _MATERIALS
    data.body_format.foreach_set("material_index", [0] * len(data.body_format))
    return np.asarray(numbers[np.searchsorted(numbers[:, 0], letter).clip(max=len(numbers) - 1)])


class Typeface:
    """A font of Blender's, or with None its own."""

    def __init__(self, font: Any) -> None:
        self._font = font
        packed = font and font.packed_file
        self.key = digest(zlib.crc32(packed.data) if packed else font.filepath) if font else ""

    def draw(self, text: str, align: str, tracking: float, leading: float) -> Mapping[str, Array]:
        if len(text) > _MAX_TEXT:
            raise MusterError(f"the text is over the limit of {_MAX_TEXT:,} characters")
        if not probe.in_session():
            raise MusterError("the text has not been drawn yet")
        with scratch.leaving_nothing("objects", "curves", "fonts"):
            data: Any = bpy.data.curves.new(scratch.NAME, "FONT")
            data.body, data.align_x, data.resolution_u = text, align.upper(), 10
            data.space_character, data.space_line = tracking, leading
            data.font = self._font or data.font
            obj = bpy.data.objects.new(scratch.NAME, data)
            vertices, triangles = _filled(obj)
            letters = _letters(obj, vertices[triangles].mean(1))
            data.fill_mode = "NONE"
            outline = obj.to_mesh()
            points, edges = (
                shapes.rows(outline.vertices, "co", 3),
                shapes.rows(outline.edges, "vertices", 2, np.int32),
            )
        loops = np.split(points, np.flatnonzero(np.diff(components(len(points), *edges.T))) + 1)
        lines = [Polyline(loop, closed=True) for loop in loops if len(loop) > 2]
        art = drawing([Figure(lines, vertices, triangles, (1, 1, 1, 1))])
        if art and len(triangles):
            starts = np.array([line.points[0] for line in lines])
            corner = nearest_within(starts, art["corners"].reshape(-1, 3), 0.02)
            art |= {"triangle_letters": letters, "line_letters": letters[corner // 3]}
        return art


def read_svg(data: bytes, name: str) -> dict[str, Array]:
    """An SVG file's shapes as a `drawing`."""
    # The importer's operator would switch modes, push an undo step and need its add-on enabled.
    importer = importlib.import_module("io_curve_svg.import_svg")
    prepared = Prepared(data, name, importer.svg_colors.SVGColors)
    kinds = ("scenes", "collections", "objects", "curves", "materials")
    with scratch.leaving_nothing(*kinds), tempfile.TemporaryDirectory() as folder:
        scene, path = bpy.data.scenes.new(scratch.NAME), Path(folder, "art.svg")
        path.write_text(prepared.text, "utf-8")
        try:
            loader = importer.SVGLoader(SimpleNamespace(scene=scene), str(path), False)
            loader.parse()
            loader.createGeom(False)
        except Exception as error:
            raise MusterError(f"{name} has a shape that cannot be read: {error}") from None
        numbered = {int(re.findall(r"\d+", obj.name)[0]): obj for obj in scene.objects}
        art = drawing([_figure(numbered[at], *prepared.paints[at]) for at in sorted(numbered)])
    if not art or not np.ptp(art["line_points"], axis=0).any():
        raise MusterError(
            f"{name} has no visible shapes. Text and pictures must be made into paths"
        )
    return art


def _figure(obj: Any, filled: bool, color: Sequence[float]) -> Figure:
    # The importer's sizes are tiny, and Blender's filling has a fixed tolerance.
    obj.data.transform(np.diag([1000.0, 1000, 1000, 1]).tolist())
    place = Transform(np.array(obj.matrix_basis)).apply
    splines = [
        spline for spline in obj.data.splines if len(spline.bezier_points) + len(spline.points) > 1
    ]
    lines = [
        Polyline(place(line.points), line.closed or filled)
        for line in (shapes.read_spline(s, 24) for s in splines)
    ]
    if not filled:
        return Figure(lines, np.empty((0, 3)), np.empty((0, 3), int), color)
    for spline in splines:
        spline.use_cyclic_u, spline.resolution_u = True, 16
    vertices, triangles = _filled(obj)
    return Figure(lines, place(vertices), triangles, color)


def reading_of(image: Any) -> dict[str, Any]:
    """The settings by which Blender turns an image's file into pixels, unless at their default."""
    return without_defaults(
        colorspace=(image.colorspace_settings.name, "sRGB"),
        alpha_mode=(image.alpha_mode, "STRAIGHT"),
        source=(image.source, "FILE"),
    )


class _Packed:
    """An image that its packed file and its settings decide."""

    def __init__(self, image: Any) -> None:
        self.image = image
        self.key = digest("picture", zlib.crc32(image.packed_file.data), reading_of(image))


@memoized()
def _decoded(packed: _Packed) -> Picture:
    return Picture(_pixels(packed.image), packed.key)


def read_picture(image: Any) -> Picture:
    """An image's pixels, averaged down."""
    if image.packed_file and not image.is_dirty:
        return _decoded(_Packed(image))
    return Picture(_pixels(image))


def _pixels(image: Any) -> Array:
    """(height, width, 4) linear RGBA, bottom row first."""
    width, height = image.size
    if not width * height:
        raise MusterError(f"the image {image.name!r} cannot be read")
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    block = min(-(-max(width, height) // _PICTURE_SIZE), width, height)
    pixels = pixels[: height // block * block, : width // block * block]
    pixels = pixels.reshape(height // block, block, width // block, block, -1).mean((1, 3))
    rgba = np.ones((*pixels.shape[:2], 4), np.float32)
    rgba[..., : 4 if image.channels == 4 else 3] = pixels
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        rgba[..., :3] = srgb_to_linear(rgba[..., :3])
    return rgba
