"""A model's triangles by material, and its vertices in many poses."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array, normalized
from ...core.base.errors import MusterError
from ...core.formats.instanced import Surface
from ..blender import shapes
from ..blender.plain_materials import PlainMaterials, vertex_colors_of


class _Piece(NamedTuple):
    """Of the mesh with some number: the corners that stand for its vertices with one material."""

    mesh: int
    corners: Array
    vertices: Array
    uvs: Array
    colors: Array
    triangles: Array


def _meshes(depsgraph: Any) -> Iterator[tuple[Any, Array]]:
    """Each evaluated object that has faces, and its matrix. It is good until the next."""
    for each in depsgraph.object_instances:
        obj = each.object
        if obj.type == "MESH" and len(obj.data.polygons) and (each.is_instance or each.show_self):
            yield obj, np.array(each.matrix_world, float)


def _corner_values(mesh: Any, name: str | None, vertices: Array) -> Array:
    layers = mesh.color_attributes
    layer = None if name is None else layers.get(name or layers.default_color_name)
    if layer is None:
        return np.ones((len(vertices), 4))
    colors = shapes.rows(layer.data, "color", 4)
    return colors[vertices] if layer.domain == "POINT" else colors


def _pieces(number: int, obj: Any, matrix: Array, bends: bool) -> Iterator[tuple[Any, _Piece]]:
    mesh, materials = obj.data, shapes.materials_of(obj) or [None]
    loops = shapes.rows(mesh.loop_triangles, "loops", 3, np.int32)
    loops = loops[:, ::-1] if np.linalg.det(matrix) < 0 else loops
    which = shapes.rows(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
    which, vertices = (
        which.clip(0, len(materials) - 1),
        shapes.rows(mesh.loops, "vertex_index", 1, np.int32)[:, 0],
    )
    layer = next((each for each in mesh.uv_layers if each.active_render), None)
    uvs = shapes.rows(layer.uv, "vector", 2) if layer else np.zeros((len(vertices), 2))
    # Flat faces that lie in one plane now may not in another pose.
    is_flat = ~shapes.rows(mesh.polygons, "use_smooth", 1, bool)[:, 0] & bends
    sizes = shapes.rows(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    faces = np.repeat(np.arange(1, len(sizes) + 1) * is_flat, sizes)
    traits = np.c_[
        vertices, faces, uvs, shapes.rows(mesh.corner_normals, "vector", 3).round(3) + 0.0
    ]
    for at in np.unique(which).tolist():
        own, colors = (
            loops[which == at].ravel(),
            _corner_values(mesh, vertex_colors_of(materials[at]), vertices),
        )
        _, firsts, triangles = np.unique(np.c_[traits, colors][own], True, True, axis=0)
        kept = own[firsts]
        yield (
            materials[at],
            _Piece(number, kept, vertices[kept], uvs[kept], colors[kept], triangles.reshape(-1, 3)),
        )


class PosedMeshes:
    """It is made from a depsgraph that has just the model. One that `bends` has many poses."""

    def __init__(self, depsgraph: Any, materials: PlainMaterials, bends: bool) -> None:
        by_material, self._sizes = defaultdict[Any, list[_Piece]](list), list[int]()
        for number, (obj, matrix) in enumerate(_meshes(depsgraph)):
            self._sizes.append(len(obj.data.loops))
            for material, piece in _pieces(number, obj, matrix, bends):
                by_material[material].append(piece)
        self._pieces = [piece for own in by_material.values() for piece in own]
        self.count, self.surfaces = sum(len(each.corners) for each in self._pieces), list[Surface]()
        for material, own in by_material.items():
            firsts = np.cumsum([0, *(len(each.corners) for each in own[:-1])])
            self.surfaces.append(
                Surface(
                    materials.of(material),
                    np.concatenate([each.uvs for each in own]),
                    np.concatenate([each.colors for each in own]),
                    np.concatenate([e.triangles + at for e, at in zip(own, firsts, strict=True)]),
                )
            )

    def vertices(self, depsgraph: Any) -> Array:
        """(2, v, 3): their places and normals, as the model now is."""
        meshes = [
            (
                shapes.rows(obj.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3],
                shapes.rows(obj.data.corner_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3]),
            )
            for obj, matrix in _meshes(depsgraph)
        ]
        if [len(normals) for _, normals in meshes] != self._sizes:
            raise MusterError("its faces change from pose to pose, which a texture cannot hold")
        places = np.concatenate([meshes[each.mesh][0][each.vertices] for each in self._pieces])
        normals = np.concatenate([meshes[each.mesh][1][each.corners] for each in self._pieces])
        return np.array((places, normalized(normals)), np.float32)
