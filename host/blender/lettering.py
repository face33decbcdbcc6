"""Outlines of text as Blender draws it: one glyph after the other, with no shaping."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.geometry.components import components
from ...core.geometry.neighbors import nearest_within
from ...core.geometry.splines import Polyline
from ...core.model.sources import Figure, drawing, letter_numbers
from . import scratch, shapes

# The most that a text is given at a time. Thousands take Blender 4.3 minutes.
_MATERIALS = 72


@contextmanager
def _text_object(font: Any) -> Iterator[Any]:
    with scratch.leaving_nothing("objects", "curves", "fonts"):
        data: Any = bpy.data.curves.new(scratch.NAME, "FONT")
        data.font, data.resolution_u = font or data.font, 10
        yield bpy.data.objects.new(scratch.NAME, data)


def _loops(text: Any) -> list[Array]:
    text.data.fill_mode = "NONE"
    if (outline := text.to_mesh()) is None:
        return []
    points = shapes.rows(outline.vertices, "co", 3)
    edges = shapes.rows(outline.edges, "vertices", 2, np.int32)
    loops = np.split(points, np.flatnonzero(np.diff(components(len(points), *edges.T))) + 1)
    return [loop for loop in loops if len(loop) > 2]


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


def drawn(text: str, align: str, tracking: float, leading: float) -> dict[str, Array]:
    """A text in Blender's own font, as a `drawing` with the letters of its triangles and lines."""
    with _text_object(None) as obj:
        obj.data.body, obj.data.align_x = text, align.upper()
        obj.data.space_character, obj.data.space_line = tracking, leading
        if (mesh := obj.to_mesh()) is None:
            return {}
        vertices, triangles = shapes.rows(mesh.vertices, "co", 3), shapes.triangles(mesh)
        letters = _letters(obj, vertices[triangles].mean(1))
        lines = [Polyline(loop, closed=True) for loop in _loops(obj)]
    art = drawing([Figure(lines, vertices, triangles, (1, 1, 1, 1))])
    if art and len(triangles):
        starts = np.array([line.points[0] for line in lines])
        corner = nearest_within(starts, art["corners"].reshape(-1, 3), 0.02)
        art |= {"triangle_letters": letters, "line_letters": letters[corner // 3]}
    return art


def glyphs(font: Any, characters: Iterable[str]) -> dict[str, tuple[list[Array], float]]:
    """The outlines and the advance of each character for which Blender draws no box."""
    with _text_object(font) as obj:

        def outlines(text: str) -> list[Array]:
            obj.data.body = text
            return _loops(obj)

        def end_of(text: str) -> float:
            return max((loop[:, 0].max() for loop in outlines(f"{text}  H")), default=0.0)

        box, start = [loop.tolist() for loop in outlines("\U0010fffd")], end_of("")
        found = {each: (outlines(each), end_of(each) - start) for each in characters}
    return {
        character: (loops, advance)
        for character, (loops, advance) in found.items()
        if character == " " or (loops and [loop.tolist() for loop in loops] != box)
    }
