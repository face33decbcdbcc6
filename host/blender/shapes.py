"""Blender's curves and meshes as plain arrays, in the object's own space."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bmesh
import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.geometry import splines
from ...core.geometry.splines import Curve, Polyline
from ...core.model.sources import MeshShape
from .coats import coat_of


def rows(items: Any, name: str, width: int, dtype: Any = np.float32) -> Array:
    """An (n, width) array of one property of every item of a Blender collection."""
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width).astype(float if dtype == np.float32 else dtype)


def read_spline(spline: Any, steps: int = 0) -> Polyline:
    closed = spline.use_cyclic_u
    if spline.type == "BEZIER":
        knots, left, right = (
            rows(spline.bezier_points, name, 3) for name in ("co", "handle_left", "handle_right")
        )
        return splines.bezier(knots, left, right, closed, steps)
    points = rows(spline.points, "co", 4)
    if spline.type == "POLY":
        return Polyline(points[:, :3], closed)
    return splines.nurbs(points, spline.order_u, closed, spline.use_endpoint_u, spline.use_bezier_u)


def _with_tilts(spline: Any) -> Polyline:
    line, is_bezier = read_spline(spline), spline.type == "BEZIER"
    tilts = rows(spline.bezier_points if is_bezier else spline.points, "tilt", 1)
    if not tilts.any() or spline.id_data.dimensions == "2D":
        return line
    if is_bezier:
        along = splines.between_knots(
            tilts[:, 0], line.closed, len(line.points), spline.tilt_interpolation
        )
    elif spline.type == "POLY":
        along = tilts[:, 0]
    else:
        points = np.c_[tilts, tilts, tilts, rows(spline.points, "co", 4)[:, 3]]
        how = (spline.order_u, line.closed, spline.use_endpoint_u, spline.use_bezier_u)
        along = splines.nurbs(points, *how).points[:, 0]
    return replace(line, tilts=along)


def read_curve(data: Any) -> Curve:
    return Curve(
        tuple(_with_tilts(s) for s in data.splines if len(s.points) + len(s.bezier_points))
    )


def read_deformed_curve(evaluated: Any, depsgraph: Any) -> Curve:
    """An object's curve, with shape keys and hooks applied to the control points."""
    try:
        return read_curve(evaluated.to_curve(depsgraph, apply_modifiers=True))
    finally:
        evaluated.to_curve_clear()


def triangles(mesh: Any) -> Array:
    """The (t, 3) vertex indices of a mesh's triangles."""
    return rows(mesh.loop_triangles, "vertices", 3, np.int32)


def _colors(mesh: Any) -> tuple[Array | None, Array | None]:
    """RGBA colors, (t, 3, 4) at the triangles' corners and (v, 4) at the vertices, or Nones."""
    layer = mesh.color_attributes.active_color or next(iter(mesh.color_attributes), None)
    if layer is None:
        return None, None
    colors = rows(layer.data, "color", 4)
    if layer.domain == "POINT":
        return None, colors
    at_vertices = np.ones((len(mesh.vertices), 4))
    at_vertices[rows(mesh.loops, "vertex_index", 1, np.int32)[:, 0]] = colors
    return colors[rows(mesh.loop_triangles, "loops", 3, np.int32)], at_vertices


def _weights(obj: Any, mesh: Any, group_name: str) -> Array | None:
    """The (v,) weights of a vertex group, or None if the object has no such group."""
    group = obj.vertex_groups.get(group_name)
    if group is None:
        return None
    # Blender has no bulk read of weights.
    index = group.index
    return np.array(
        [next((g.weight for g in v.groups if g.group == index), 0.0) for v in mesh.vertices]
    )


def meshes_of(whole: Any) -> list[Any]:
    """Those of a collection or a rig, but for props that are more hidden than the rest."""
    parts = whole.all_objects if hasattr(whole, "all_objects") else whole.children_recursive
    meshes = [e for e in parts if e.type in ("MESH", "FONT", "SURFACE") and e.users_collection]
    hidings = [each.hide_render + each.hide_viewport for each in meshes]
    return [e for e, hidden in zip(meshes, hidings, strict=True) if hidden == min(hidings)]


def outline_of(obj: Any) -> Array:
    """(p, 3) points that span an object, in its own space."""
    is_plain = obj.type == "MESH" and not obj.modifiers and len(obj.data.vertices)
    return rows(obj.data.vertices, "co", 3) if is_plain else np.array(obj.bound_box, float)


def materials_of(obj: Any) -> list[Any]:
    return [slot.material and slot.material.original for slot in obj.material_slots]


class MeshReader:
    """Reads all of a mesh once. While its size stays the same, it then reads only the vertices."""

    def __init__(self, vertex_group: str = "", has_coat: bool = False) -> None:
        self._group, self._has_coat = vertex_group, has_coat
        self._last: tuple[tuple[int, int], MeshShape] | None = None

    def __call__(self, obj: Any) -> MeshShape:
        mesh = obj.to_mesh()
        try:
            if mesh is None:
                return MeshShape(np.empty((0, 3)), np.empty((0, 3), int), np.empty((0, 2), int))
            vertices, size = rows(mesh.vertices, "co", 3), (len(mesh.vertices), len(mesh.loops))
            if self._last is None or self._last[0] != size:
                edges = rows(mesh.edges, "vertices", 2, np.int32)
                self._last = (
                    size,
                    MeshShape(
                        vertices,
                        triangles(mesh),
                        edges,
                        *_colors(mesh),
                        _weights(obj, mesh, self._group),
                        coat_of(materials_of(obj), mesh) if self._has_coat else None,
                    ),
                )
            return replace(self._last[1], vertices=vertices)
        finally:
            obj.to_mesh_clear()


def volume_of(empty: Any) -> MeshShape:
    """The ball that an empty is drawn as, or else the cube that it spans."""
    made, size = bmesh.new(), empty.empty_display_size
    try:
        if empty.empty_display_type == "SPHERE":
            bmesh.ops.create_icosphere(made, subdivisions=4, radius=size)
        else:
            bmesh.ops.create_cube(made, size=2 * size)
        made.verts.index_update()
        corners = ([vertex.index for vertex in face.verts] for face in made.faces)
        faces = [(c[0], c[at], c[at + 1]) for c in corners for at in range(1, len(c) - 1)]
        return MeshShape(
            np.array([v.co for v in made.verts]), np.array(faces), np.empty((0, 2), int)
        )
    finally:
        made.free()


def outline_object(name: str, loops: Sequence[Array]) -> Any:
    """A curve object of closed (k, 2) lines on the ground, which no render shows."""
    data: Any = bpy.data.curves.new(name, "CURVE")
    for loop in loops:
        spline = data.splines.new("POLY")
        spline.points.add(len(loop) - 1)
        spline.points.foreach_set("co", np.c_[loop, [(0, 1)] * len(loop)].ravel())
        spline.use_cyclic_u = True
    obj = bpy.data.objects.new(name, data)
    obj.hide_render = True
    return obj


def empty_object(name: str, display: Any) -> Any:
    empty = bpy.data.objects.new(name, None)
    empty.empty_display_type = display
    return empty


def bezier_object(name: str, points: Array) -> Any:
    """A curve object that runs smoothly through (k, 3) points."""
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, controls = "3D", data.splines.new("BEZIER").bezier_points
    controls.add(len(points) - 1)
    for control, point in zip(controls, points.tolist(), strict=True):
        control.co, control.handle_left_type, control.handle_right_type = point, "AUTO", "AUTO"
    return bpy.data.objects.new(name, data)


def cube_object(name: str, size: float) -> Any:
    """It is in no collection."""
    mesh, cube = bpy.data.meshes.new(name), bmesh.new()
    bmesh.ops.create_cube(cube, size=size)
    cube.to_mesh(mesh)
    cube.free()
    return bpy.data.objects.new(name, mesh)
