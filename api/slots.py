"""Slots that the user places by hand: edit a cue's as a mesh, or take them from the scene."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.schema.validation import as_points, wrong
from ..host.blender import scratch
from ..host.blender.scenes import scene_of
from ..host.read.reader import Reader
from ..host.read.reading import player_of, read
from ..host.stored.references import is_object
from ..host.write import slot_mesh
from . import touch_ups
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
    view = player_of(obj).view
    local = view.anchor(frame).inverted.apply(as_points("sources", world))
    return local * (-1, -1, 1) if view.is_reversed(frame) else local


def begin_editing(cue: Cue) -> Any:
    """A mesh object with a vertex for each slot, which `finish_editing` takes back."""
    scene = scene_of(cue.id_data)
    # A cue that has no points yet starts from an empty mesh.
    if cue.layout == "custom" and not len(cue.points) and cue.reuse == "none":
        return slot_mesh.make(scene, cue, None, np.array(cue.id_data.matrix_world))
    (player, laid), frame = planned(cue), scene.frame_current_final
    anchor = laid.anchor(frame, at_hand=False).matrix @ np.diag(
        (-1, -1, 1, 1) if laid.is_reversed else (1, 1, 1, 1)
    )
    helper = slot_mesh.make(scene, cue, laid.unarranged(frame), anchor)
    if player.count and not player.snapshot.models.adopts:
        model, (turns, sizes) = player.appearance.models[0], player.appearance.fit(frame)
        slot_mesh.show_units(helper, read(cue.id_data).models[model], turns[0], sizes[0], cue)
    return helper


def _keep_later_count(cue: Cue, count: int) -> None:
    """Have the next cue that took its count from this one keep what it had."""
    view = player_of(cue.id_data).view
    for later in view.cues[view.listed[cue.index].number + 1 :]:
        if not later.is_for_some and not later.reuses:
            if later.settings.auto_count and not later.kind.counts_itself and later.count != count:
                cue.id_data.muster.cues[later.index].set(count=count)
            return


def finish_editing(helper: Any, keep: bool = True) -> Any:
    """Make the mesh's vertices the cue's custom points, and remove it. Returns the formation."""
    obj, mesh = helper.muster.slots_of, helper.data
    if keep:
        cue = Cue(obj, (("cue", helper.muster.last_uid),))
        count, item = mesh.get("count"), obj.muster.cue_list[cue.index]
        before = {"layout": cue.layout, "reuse": cue.reuse, "auto_count": cue.auto_count}
        values, origins = slot_mesh.edited(mesh)
        touch_ups.settle(cue)
        cue.set(layout="custom", reuse="none", **values)
        touch_ups.move_to_slots(cue, origins)
        if before["layout"] != "custom" or before["reuse"] != "none":
            item.edited_from = json.dumps(before)
        if count and not (cue.roles or cue.selection or cue.inside):
            _keep_later_count(cue, count)
    scratch.remove(
        [
            helper,
            mesh,
            *(each.node_group for each in helper.modifiers if each.name == slot_mesh.UNITS),
        ]
    )
    return obj
