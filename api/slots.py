"""Slots that the user places by hand: edit a cue's as a mesh, or take them from the scene."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.schema.validation import as_points, wrong
from ..host.blender import scratch
from ..host.blender.scenes import scene_of
from ..host.read.reader import Reader
from ..host.read.reading import player_of
from ..host.stored.references import is_object
from ..host.write import slot_mesh
from .cue import Cue
from .handles import planned


def local_points(obj: Any, sources: Any, frame: float) -> Array:
    """Objects, or points in the world, as slots of a formation on a frame."""
    if not isinstance(sources, Iterable):
        raise wrong("sources", sources, "a list of objects or points")
    scene = scene_of(obj)
    reader = Reader(scene)
    world = [
        reader.matrix(each)(scene.frame_current_final)[:3, 3] if is_object(each) else each
        for each in sources
    ]
    anchor = player_of(obj).plan.course.anchor(frame)
    return anchor.inverted.apply(as_points("sources", world))


def begin_editing(cue: Cue) -> Any:
    """A mesh object with a vertex for each slot, which `finish_editing` takes back."""
    scene = scene_of(cue.id_data)
    # A cue that has no points yet starts from an empty mesh.
    if cue.layout == "custom" and not len(cue.points) and cue.reuse == "none":
        return slot_mesh.make(scene, cue, None, np.array(cue.id_data.matrix_world))
    (player, laid), frame = planned(cue), scene.frame_current_final
    anchor = player.plan.course.anchor(frame).matrix
    return slot_mesh.make(scene, cue, laid.slots.unarranged(frame), anchor)


def finish_editing(helper: Any, keep: bool = True) -> Any:
    """Make the mesh's vertices the cue's custom points, and remove it. Returns the formation."""
    obj, mesh = helper.muster.slots_of, helper.data
    if keep:
        Cue(obj, (("cue", helper.muster.last_uid),)).set(
            layout="custom", reuse="none", **slot_mesh.edited(mesh)
        )
    scratch.remove([helper, mesh])
    return obj
