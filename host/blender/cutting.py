"""Find the letters, words or islands of an object."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.base.arrays import Array, inverse
from ...core.base.cache import memoized
from ...core.base.digest import digest, rounded
from ...core.base.errors import MusterError
from ...core.base.limits import MAX_UNITS
from ...core.geometry.components import components, welded
from ...core.geometry.neighbors import nearest_within
from ...core.geometry.transform import Transform
from ...core.model.sources import Pieces, letter_numbers
from ...core.sampling.blue_noise import reading_order
from . import probe, scratch, shapes

# The most materials that a text is given at a time. Thousands take Blender 4.3 minutes.
_DIGITS = 72


@dataclass(frozen=True)
class Faces:
    """A mesh's (c, 3) corners, and the piece of each of those and of each face."""

    corners: Array
    of_corners: Array
    of_faces: Array
    # (k, 3) letters, words and lines. None for islands.
    letters: Array | None
    key: str


def _numbers(items: Any, name: str) -> Array:
    return shapes.rows(items, name, 1, np.int32).ravel()


@contextmanager
def _mesh_of(subject: probe.Evaluated, frame: float) -> Iterator[Any]:
    evaluated = probe.evaluated(subject, frame, probe.GEOMETRY)
    try:
        if (mesh := evaluated.to_mesh()) is None or not len(mesh.polygons):
            raise MusterError(f"{subject.obj.name!r} has no faces to make pieces of")
        yield mesh
    finally:
        evaluated.to_mesh_clear()


def _letters_at(middles: Array, subject: probe.Evaluated, frame: float, numbers: Array) -> Array:
    """(f,): the letter of each face. Only a face's material tells of it, one digit at a time."""
    letters, place = np.zeros(len(middles), np.int64), 1
    while place <= numbers[-1, 0]:
        with scratch.scratch() as blocks:
            blocks += (text := subject.obj.copy(), data := subject.obj.data.copy())
            text.data = data
            for _ in range(_DIGITS - len(data.materials)):
                data.materials.append(None)
            digits = np.resize(numbers[:, 0] // place % _DIGITS, len(data.body_format))
            data.body_format.foreach_set("material_index", digits.tolist())
            with _mesh_of(subject._replace(obj=text), frame) as mesh:
                own = shapes.rows(mesh.polygons, "center", 3)
                found = _numbers(mesh.polygons, "material_index")
        letters += place * found[nearest_within(middles, own, 1e-4 * np.ptp(middles) + 1e-9)]
        place *= _DIGITS
    return letters.clip(max=numbers[-1, 0])


def faces_of(subject: probe.Evaluated, by: str, frame: float) -> Faces:
    obj, letters = subject.obj, None
    if by != "islands" and obj.type != "FONT":
        raise MusterError(f"{obj.name!r} is no text object, so it has no {by}. Cut it by islands")
    with _mesh_of(subject, frame) as mesh:
        vertices, at = shapes.rows(mesh.vertices, "co", 3), _numbers(mesh.loops, "vertex_index")
        sizes, middles = (
            _numbers(mesh.polygons, "loop_total"),
            shapes.rows(mesh.polygons, "center", 3),
        )
        look = [shapes.rows(each.data, "uv", 2) for each in mesh.uv_layers]
        look += [shapes.rows(each.data, "color", 4) for each in mesh.color_attributes]
        look += [shapes.rows(mesh.corner_normals, "vector", 3).round(2)]
        look += [_numbers(mesh.polygons, "material_index")]
    firsts = np.cumsum(sizes) - sizes
    if by == "islands":
        # The sides and the caps of a text or a curve only touch.
        joined = at if obj.type == "MESH" else welded(vertices, at)
        of_faces = components(len(vertices), joined, joined[firsts].repeat(sizes))[joined[firsts]]
    else:
        numbers = letter_numbers(obj.data.body)
        own = numbers[np.searchsorted(numbers[:, 0], _letters_at(middles, subject, frame, numbers))]
        of_faces = own[:, ("letters", "words").index(by)]
    _, first, of_faces = np.unique(of_faces, return_index=True, return_inverse=True)
    if len(first) > MAX_UNITS:
        raise MusterError(f"its {len(first):,} pieces are over the limit of {MAX_UNITS:,} units")
    if by != "islands":
        letters = own[first]
        # Each word counts as one letter.
        letters[:, 0] = letters[:, ("letters", "words").index(by)]
    names = [each and each.name_full for each in shapes.materials_of(obj)]
    key = digest([(e.round(4) + 0).astype(np.float32) for e in (vertices, *look)], at, by, names)
    return Faces(vertices[at], of_faces.repeat(sizes), of_faces, letters, key)


@memoized()
def _placed(faces: Faces, matrix: Array) -> tuple[Pieces, Array, float]:
    """The pieces, each face's number among them, and the longest side of a usual one."""
    order = np.argsort(faces.of_corners, kind="stable")
    corners = Transform(matrix).apply(faces.corners[order])
    starts = np.flatnonzero(np.diff(faces.of_corners[order], prepend=-1))
    low, high = (each.reduceat(corners, starts) for each in (np.minimum, np.maximum))
    middles, width = (low + high) / 2, float(np.median((high - low).max(1)))
    if faces.letters is not None:
        return Pieces(middles, faces.letters), faces.of_faces, width
    order, numbers = reading_order(middles.round(4)), np.arange(len(middles))
    pieces = Pieces(middles[order], np.c_[numbers, numbers, 0 * numbers])
    return pieces, inverse(order)[faces.of_faces], width


class Cut:
    """An object's pieces, and what it takes to make their shapes."""

    def __init__(self, faces: Faces, matrix: Array, subject: probe.Evaluated, frame: float) -> None:
        self.matrix, self.subject, self.frame = np.asarray(matrix, float), subject, frame
        self.pieces, self.of_faces, self.width = _placed(faces, self.matrix)
        self.key = digest(faces.key, rounded(self.matrix))
