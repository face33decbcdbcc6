"""A venue as an object that renders."""

from typing import Any

import bpy
import numpy as np

from ...core.drill.venue import Venue
from .scenes import metres_of

_FLOORS = {"gym": (0.45, 0.27, 0.12), "stage": (0.02, 0.02, 0.02)}
_GRASS, _PAINT = (0.03, 0.14, 0.04), (0.8, 0.8, 0.8)
# In metres: half a line's width, and how far the floor is under the lines.
_HALF, _SUNK = 0.05, 0.01


def _material(name: str, color: tuple[float, float, float]) -> Any:
    material: Any = bpy.data.materials.new(name)
    material.diffuse_color, material.roughness = (*color, 1), 1
    for node in material.node_tree.nodes if material.node_tree else ():
        if node.type == "BSDF_PRINCIPLED":
            node.inputs["Base Color"].default_value = (*color, 1)
            node.inputs["Roughness"].default_value = 1
    return material


def add(scene: Any, venue: Venue) -> Any:
    lines, apron = venue.markings(), 4 * venue.step
    boxes = np.c_[lines.min(1) - _HALF, lines.max(1) + _HALF]
    boxes = np.r_[[np.add(venue.bounds, (-apron, -apron, apron, apron))], boxes]
    # Where lines cross, faces in one plane would render black.
    is_level = np.ptp(lines[..., 1], axis=1) == 0
    heights = np.r_[-_SUNK, -_SUNK / 3 * is_level][:, None] * np.ones(4)
    corners = np.stack((boxes[:, [0, 2, 2, 0]], boxes[:, [1, 1, 3, 3]], heights), axis=2)
    mesh: Any = bpy.data.meshes.new("Venue")
    vertices = (corners.reshape(-1, 3) / metres_of(scene)).tolist()
    mesh.from_pydata(vertices, [], np.arange(len(vertices)).reshape(-1, 4).tolist())
    mesh.materials.append(_material("Venue Floor", _FLOORS.get(venue.kind, _GRASS)))
    mesh.materials.append(_material("Venue Lines", _PAINT))
    mesh.polygons.foreach_set("material_index", [0] + [1] * len(lines))
    scene.collection.objects.link(obj := bpy.data.objects.new("Venue", mesh))
    return obj
