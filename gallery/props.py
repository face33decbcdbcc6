"""Simple objects for the demos."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np

from ..host.marker import color_material

_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_FACES = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)


def linked(name: str, data: Any = None) -> Any:
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    return obj


def mesh(name: str, vertices: Any, faces: Any, color: Sequence[float] = (1, 1, 1)) -> Any:
    data = bpy.data.meshes.new(name)
    data.from_pydata(np.asarray(vertices).tolist(), [], [list(map(int, face)) for face in faces])
    data.shade_flat()
    data.materials.append(color_material())
    obj = linked(name, data)
    obj.color = (*color, 1)
    return obj


def boxes(name: str, parts: Sequence[tuple[Any, Any]], color: Sequence[float] = (1, 1, 1)) -> Any:
    """One mesh of boxes, each a center and a size."""
    vertices = np.concatenate([_CORNERS * size + center for center, size in parts])
    return mesh(
        name, vertices, np.concatenate([_FACES + 8 * at for at in range(len(parts))]), color
    )


def ball(name: str, radius: float, color: Sequence[float] = (1, 1, 1)) -> Any:
    """An octahedron, which is round enough at a unit's size."""
    faces = [
        (x, y, z) if (x + y + z) % 2 else (x, z, y) for x in (0, 3) for y in (1, 4) for z in (2, 5)
    ]
    return mesh(name, np.r_[np.eye(3), -np.eye(3)] * radius, faces, color)


def terrain(
    name: str, size: tuple[float, float], height: Callable[[Any, Any], Any], color: Sequence[float]
) -> Any:
    x, y = np.meshgrid(*(np.linspace(-side / 2, side / 2, 61) for side in size), indexing="ij")
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    obj = mesh(
        name,
        np.c_[x.ravel(), y.ravel(), height(x, y).ravel()],
        np.c_[first, first + 61, first + 62, first + 1],
        color,
    )
    obj.data.shade_smooth()
    return obj


def curve(name: str, points: Sequence[Sequence[float]]) -> Any:
    """A smooth curve through the points."""
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    knots = data.splines.new("BEZIER").bezier_points
    knots.add(len(points) - 1)
    for knot, point in zip(knots, points, strict=True):
        knot.co, knot.handle_left_type, knot.handle_right_type = (*point, 0)[:3], "AUTO", "AUTO"
    return linked(name, data)


def group(name: str, *objects: Any) -> Any:
    collection = bpy.data.collections.new(name)
    bpy.context.collection.children.link(collection)
    for obj in objects:
        bpy.context.collection.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def hidden(obj: Any) -> Any:
    """A model that is only there to be copied."""
    for part in (obj, *obj.children):
        part.hide_render = part.hide_viewport = True
    return obj


def keyed(obj: Any, *keys: tuple[float, Sequence[float]]) -> Any:
    """An object with location keys, each a frame and a place."""
    for frame, obj.location in keys:
        obj.keyframe_insert("location", frame=frame)
    return obj
