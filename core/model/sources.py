"""The user's text, drawings, pictures and meshes, as plain arrays."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from ..base.arrays import Array, normalized
from ..base.digest import digest
from ..base.errors import MusterError
from ..geometry.components import components
from ..geometry.splines import Polyline
from ..geometry.transform import Transform
from ..sampling.clouds import mixed
from .ink import Ink
from .slots import Slots


@dataclass(frozen=True)
class Figure:
    """One flat shape: its outlines or strokes, and the (t, 3) triangles that fill it, if any."""

    lines: Sequence[Polyline]
    vertices: Array
    triangles: Array
    color: Sequence[float]


def drawing(figures: Sequence[Figure]) -> dict[str, Array]:
    """Figures, in the order that they are painted, as arrays that can be stored."""
    lines = [(at, line) for at, figure in enumerate(figures) for line in figure.lines]
    if not lines:
        return {}
    firsts = np.cumsum([0, *(len(figure.vertices) for figure in figures)])
    triangles = np.concatenate(
        [f.triangles + first for f, first in zip(figures, firsts, strict=False)]
    )
    pieces = components(firsts[-1], triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    return {
        "corners": np.concatenate([figure.vertices for figure in figures])[triangles],
        "piece": pieces[triangles[:, 0]],
        "triangle_figure": np.repeat(np.arange(len(figures)), [len(f.triangles) for f in figures]),
        "line_points": np.concatenate([line.points for _, line in lines]),
        "line_sizes": np.array([len(line.points) for _, line in lines]),
        "line_closed": np.array([line.closed for _, line in lines]),
        "line_figure": np.array([at for at, _ in lines]),
        "colors": np.array([figure.color for figure in figures], float),
    }


def lines_of(art: Mapping[str, Array]) -> list[Polyline]:
    """The outlines and strokes of a `drawing`."""
    points = np.split(art["line_points"], np.cumsum(art["line_sizes"])[:-1])
    return [Polyline(*line) for line in zip(points, art["line_closed"].tolist(), strict=True)]


class Typeface(Protocol):
    """A font that can draw text. Blender's own has an empty `key`."""

    key: str

    def draw(
        self, text: str, align: str, tracking: float, leading: float
    ) -> Ink | Mapping[str, Array]:
        """The text as pixels, or as a `drawing` with its triangles' and lines' letters."""


def letter_numbers(text: str) -> Array:
    """(characters, 3): the letter, word and line of each, from 0. Blanks are not counted."""
    numbers, now, after = [], np.full(3, -1), "\n"
    for character in text:
        if character.isspace():
            after = "\n" if "\n" in (after, character) else " "
        elif unicodedata.category(character) not in ("Mn", "Mc", "Me", "Cf"):
            now, after = now + np.array([1, bool(after), after == "\n"]), ""
        numbers.append(now.clip(0))
    return np.array(numbers, np.int32)


@dataclass(frozen=True)
class Picture:
    """An image's pixels."""

    # (height, width, 4) linear RGBA, bottom row first.
    pixels: Array
    # Names the file that they came from. Decoding it may round differently on another machine.
    origin: str = ""

    @cached_property
    def key(self) -> str:
        return self.origin or digest(self.pixels)

    @cached_property
    def channels(self) -> Array:
        """(4, pixels)."""
        return np.ascontiguousarray(self.pixels.reshape(-1, 4).T, np.float32)


class Video(Protocol):
    """A movie, or a sequence of images, which has no `rate` of its own."""

    key: str
    rate: float
    length: int

    def picture(self, number: int) -> Picture:
        """One of its frames, counted from 0."""


@dataclass(frozen=True)
class Pieces:
    """In reading order: their (k, 3) middles in the world, and their letters, words and lines."""

    places: Array
    letters: Array

    @cached_property
    def key(self) -> str:
        return digest(self.places.round(4).astype(np.float32) + 0.0, self.letters.astype(np.int32))


@dataclass(frozen=True)
class Coat:
    """A mesh's materials: their (m, 4) colors, and their pictures where they have any."""

    colors: Array
    pictures: tuple[Picture | None, ...]
    # For each triangle: its material, and the (3, 2) places of its corners in the picture.
    which: Array
    places: Array

    @cached_property
    def key(self) -> str:
        arrays = (self.colors.astype(np.float32), self.which, self.places.astype(np.float32))
        return digest(arrays, [each and each.key for each in self.pictures])


@dataclass(frozen=True)
class MeshShape:
    """A mesh: (v, 3) vertices, and their indices in (t, 3) triangles and (e, 2) edges."""

    vertices: Array
    triangles: Array
    edges: Array
    # RGBA for each corner of each triangle, and for each vertex.
    corner_colors: Array | None = None
    vertex_colors: Array | None = None
    weights: Array | None = None
    coat: Coat | None = None

    @cached_property
    def key(self) -> str:
        # Single precision drops the digits that differ from one machine to another.
        arrays = {name: getattr(self, name) for name in self.__dataclass_fields__}
        arrays["vertices"] = self.vertices.astype(np.float32) + 0.0
        return digest({name: rows for name, rows in arrays.items() if rows is not None})

    @cached_property
    def normals(self) -> Array:
        """(v, 3) unit normals at the vertices."""
        faces = self.face_normals(self.triangles, unit=False)
        sums = [
            np.bincount(self.triangles.ravel(), np.repeat(axis, 3), len(self.vertices))
            for axis in faces.T
        ]
        return normalized(np.stack(sums, axis=1))

    def face_normals(self, triangles: Array, unit: bool = True) -> Array:
        """(t, 3) normals of (t, 3) triangles. Without `unit` their length is twice the area."""
        a, b, c = self.vertices[triangles.T]
        normals = np.cross(b - a, c - a)
        return normalized(normals) if unit else normals

    def transformed(self, matrix: Array) -> "MeshShape":
        moved = replace(self, vertices=Transform(matrix).apply(self.vertices))
        if np.linalg.det(matrix) >= 0:
            return moved
        # A mirror would turn the faces inside out.
        colors = None if self.corner_colors is None else self.corner_colors[:, ::-1]
        coat = self.coat and replace(self.coat, places=self.coat.places[:, ::-1])
        return replace(moved, triangles=self.triangles[:, ::-1], corner_colors=colors, coat=coat)

    def normals_at(self, corners: Array, shares: Array) -> Array:
        """(n, 3) normals at bound slots: a face's own, or on its rim a blend of the vertices'."""
        if (corners[:, 1] != corners[:, 2]).all():
            return self.face_normals(corners)
        normals = normalized(mixed(self.normals[corners], shares))
        return np.where(normals.any(1, keepdims=True), normals, (0.0, 0.0, 1.0))

    def carry(self, slots: Slots, rest: "MeshShape") -> Slots:
        """Slots that were placed on `rest`, moved to this state of the same mesh."""
        if len(self.vertices) != len(rest.vertices):
            raise MusterError("slots cannot stick to a mesh whose vertex count changes")
        assert slots.binding is not None
        corners, shares = slots.binding
        if not corners.shape[1]:
            # Slots inside a volume follow the mesh as a whole.
            fit = np.linalg.lstsq(
                np.c_[rest.vertices, np.ones(len(rest.vertices))], self.vertices, rcond=None
            )[0]
            return replace(slots, positions=slots.positions @ fit[:3] + fit[3])
        normals = self.normals_at(corners, shares)
        positions = mixed(self.vertices[corners], shares)
        return replace(
            slots,
            positions=positions,
            directions=normals,
            ups=None if slots.ups is None else normals,
        )


def joined(*meshes: MeshShape) -> MeshShape:
    """The faces of some meshes as one."""
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    return MeshShape(
        np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)]),
        np.concatenate([np.empty((0, 3), np.int32), *triangles], dtype=np.int32),
        np.empty((0, 2), np.int32),
    )


def as_one(*meshes: MeshShape) -> MeshShape:
    """As `joined`, with their edges, weights, colors and materials."""
    if len(meshes) == 1:
        return meshes[0]
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    edges = [mesh.edges + first for mesh, first in zip(meshes, firsts, strict=False)]
    whole = replace(joined(*meshes), edges=np.concatenate(edges))
    if any(each.weights is not None for each in meshes):
        weights = [np.zeros(len(e.vertices)) if e.weights is None else e.weights for e in meshes]
        whole = replace(whole, weights=np.concatenate(weights))
    if any(each.vertex_colors is not None for each in meshes):
        at_vertices, at_corners = zip(*map(_painted, meshes), strict=True)
        colors = np.concatenate(at_corners), np.concatenate(at_vertices)
        whole = replace(whole, corner_colors=colors[0], vertex_colors=colors[1])
    if not any(each.coat for each in meshes):
        return whole
    coats = [each.coat or _white_coat(len(each.triangles)) for each in meshes]
    firsts = np.cumsum([0, *(len(each.colors) for each in coats)])
    coat = Coat(
        np.concatenate([each.colors for each in coats]),
        tuple(picture for each in coats for picture in each.pictures),
        np.concatenate([each.which + first for each, first in zip(coats, firsts, strict=False)]),
        np.concatenate([each.places for each in coats]),
    )
    return replace(whole, coat=coat)


def _white_coat(triangles: int) -> Coat:
    return Coat(
        np.ones((1, 4)), (None,), np.zeros(triangles, np.int32), np.zeros((triangles, 3, 2))
    )


def _painted(mesh: MeshShape) -> tuple[Array, Array]:
    """The colors at its vertices and corners: its own, or else those of its materials."""
    if (own := mesh.vertex_colors) is not None:
        return own, own[mesh.triangles] if mesh.corner_colors is None else mesh.corner_colors
    coat = mesh.coat or _white_coat(len(mesh.triangles))
    at_corners, own = coat.colors[coat.which, None].repeat(3, 1), np.ones((len(mesh.vertices), 4))
    own[mesh.triangles] = at_corners
    return own, at_corners
