"""Slots that the user places by hand: edit a cue's as a mesh, or take them from the scene."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.schema.validation import as_points, wrong
from ..host.blender import probe, scratch, shapes
from ..host.live import runtime
from ..host.read.reader import Reader, clock_of
from ..host.write import points
from .cue import Cue
from .handles import placed

# Follows each vertex through the user's edits. 0 is a new vertex.
_ORIGIN = "id"


def local_points(obj: Any, sources: Any, frame: float) -> Array:
    """Objects, or points in the world, as slots of a formation on a frame."""
    if not isinstance(sources, Iterable):
        raise wrong("sources", sources, "a list of objects or points")
    scene = runtime.scene_of(obj)
    with probe.session():
        reader = Reader(clock_of(scene))
        world = [
            reader.matrix(each)(scene.frame_current_final)[:3, 3]
            if isinstance(each, bpy.types.Object)
            else each
            for each in sources
        ]
        anchor = runtime.read(obj).player.plan.course.anchor(frame)
    return anchor.inverted.apply(as_points("sources", world))


def begin_editing(cue: Cue) -> Any:
    """A mesh object with a vertex for each slot, which `finish_editing` takes back."""
    obj = cue.id_data
    scene = runtime.scene_of(obj)
    frame = scene.frame_current_final
    mesh = bpy.data.meshes.new(f"{obj.name} Slots")
    helper: Any = bpy.data.objects.new(mesh.name, mesh)
    placement = Matrix.LocRotScale(cue.offset, Euler(cue.rotation), [cue.scale] * 3)
    helper.matrix_world = obj.matrix_world @ placement
    # A cue that has no points yet starts from an empty mesh.
    if cue.layout != "custom" or len(cue.points) or cue.reuse != "none":
        try:
            with probe.session():
                player, number = placed(cue)
                slots = player.plan.timeline.cue_slots[number].unarranged(frame)
                helper.matrix_world = (
                    Matrix(player.plan.course.anchor(frame).matrix.tolist()) @ placement
                )
        except MusterError:
            scratch.remove([helper, mesh])
            raise
        colors = {} if slots.colors is None else {"color": slots.colors}
        points.PointWriter().write(
            mesh, {"position": slots.positions, _ORIGIN: np.arange(len(slots)) + 1, **colors}
        )
        mesh["names"] = "" if slots.names is None else "\n".join(slots.names)
    helper.muster.slots_of, helper.muster.last_uid = obj, cue.uid
    helper.show_in_front = helper.hide_render = True
    scene.collection.objects.link(helper)
    return helper


def finish_editing(helper: Any, keep: bool = True) -> Any:
    """Make the mesh's vertices the cue's custom points, and remove it. Returns the formation."""
    obj, mesh = helper.muster.slots_of, helper.data
    if keep:
        Cue(obj, (("cue", helper.muster.last_uid),)).set(
            layout="custom", reuse="none", **_edited(mesh)
        )
    scratch.remove([helper, mesh])
    return obj


def _edited(mesh: Any) -> dict[str, Any]:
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
    return {
        "points": positions[order],
        "colors": shapes.rows(colors.data, "color", 4)[order, :3] if colors else (),
        "names": "\n".join(names[at] if at < len(names) else "" for at in origins[order]).rstrip(),
    }
