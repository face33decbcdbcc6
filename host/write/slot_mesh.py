"""The mesh that stands in for a cue's slots while the user edits them."""

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.base.arrays import Array
from ...core.model.slots import Slots
from ..blender import nodes, shapes
from ..read.models import Model
from . import instancer, points

# Follows each vertex through the user's edits. 0 is a new vertex.
_ORIGIN = "id"
_FACING = "facing"
UNITS = "Muster Units"


def make(scene: Any, cue: Any, slots: Slots | None, anchor: Array) -> Any:
    """A mesh object with a vertex for each slot, placed as the cue is under a (4, 4) anchor."""
    obj = cue.id_data
    mesh = bpy.data.meshes.new(f"{obj.name} Slots")
    helper: Any = bpy.data.objects.new(mesh.name, mesh)
    placement = Matrix.LocRotScale(cue.offset, Euler(cue.rotation), [cue.scale] * 3)
    helper.matrix_world = Matrix(anchor.tolist()) @ placement
    if slots is not None:
        colors = {} if slots.colors is None else {"color": slots.colors}
        points.PointWriter().write(
            mesh, {"position": slots.positions, _ORIGIN: np.arange(len(slots)) + 1, **colors}
        )
        if slots.directions is not None:
            facings: Any = mesh.attributes.new(_FACING, "FLOAT_VECTOR", "POINT")
            facings.data.foreach_set("vector", np.ravel(slots.directions))
        mesh["count"] = len(slots)
        mesh["names"] = "" if slots.names is None else "\n".join(slots.names)
    helper.muster.slots_of, helper.muster.last_uid = obj, cue.uid
    helper.show_in_front = helper.hide_render = True
    scene.collection.objects.link(helper)
    return helper


def show_units(helper: Any, model: Model, turn: Array, size: Array, cue: Any) -> None:
    """Put a model on each vertex, with a (4,) turn and a (3,) scale in the formation's space."""
    helper.modifiers.new(UNITS, "NODES").node_group = tree = nodes.new_tree(UNITS)
    build = nodes.Builder(tree)
    upright = (
        Euler(cue.rotation).to_quaternion().inverted() @ Quaternion(turn.tolist())
    ).to_euler()
    units = instancer.instances(build, build.geometry, [model], 0, upright, size / cue.scale, True)
    build.finish(build.joined([build.geometry, units]))


def edited(mesh: Any) -> tuple[dict[str, Any], Array]:
    """A custom layout's settings with a point at each vertex, and the (n,) slot it was, or -1."""
    positions = shapes.rows(mesh.vertices, "co", 3)
    colors, names = mesh.attributes.get("color"), ["", *mesh.get("names", "").split("\n")]
    origins = np.zeros(len(positions), int)
    if _ORIGIN in mesh.attributes:
        copied = shapes.rows(mesh.attributes[_ORIGIN].data, "value", 1, np.int32)[:, 0]
        # A duplicated vertex is a new slot, and must not take its original's name.
        first = np.unique(copied, return_index=True)[1]
        origins[first] = copied[first]
    # Blender reorders vertices as they are edited. Slot numbers should stay.
    order = np.argsort(np.where(origins, origins, np.inf), kind="stable")
    facings = mesh.attributes.get(_FACING)
    return {
        "points": positions[order],
        "directions": shapes.rows(facings.data, "vector", 3)[order] if facings else (),
        "colors": shapes.rows(colors.data, "color", 4)[order, :3] if colors else (),
        "names": "\n".join(names[at] if at < len(names) else "" for at in origins[order]).rstrip(),
    }, origins[order] - 1
