"""The user's own objects as a formation's units."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.geometry.transform import Transform
from ..core.schema.validation import wrong
from ..host.baking import records
from ..host.blender.scenes import scene_of
from ..host.edits.renumbering import renumber
from ..host.read import adoption
from ..host.read.reader import Reader
from ..host.read.reading import player_of, read
from ..host.stored import references, store, vault
from ..host.stored.references import is_object
from ..host.stored.revisions import note_edit
from ..host.write import deltas


def as_objects(objects: Any) -> list[Any]:
    listed = list(objects) if isinstance(objects, Iterable) else []
    if not listed or not all(map(is_object, listed)):
        raise wrong("objects", objects, "a list of one or more objects")
    if len(set(listed)) < len(listed):
        raise MusterError("objects names one object twice")
    return listed


def places_of(scene: Any, objects: list[Any], fellows: Iterable[Any] = ()) -> Array:
    """The (n, 4, 4) world matrices of objects that are able to join."""
    reader, group = Reader(scene), {*objects, *fellows}
    for obj in objects:
        if reason := adoption.refusal(obj, reader):
            raise MusterError(f"{obj.name} {reason}")
    for obj in filter(None, group):
        ancestor = obj.parent
        while ancestor and ancestor not in group:
            ancestor = ancestor.parent
        if ancestor:
            raise MusterError(
                f"{obj.name} moves with its parent {ancestor.name}. Leave one of them out"
            )
    return np.array([reader.matrix(obj)(scene.frame_current_final) for obj in objects])


def take_in(owner: Any, objects: list[Any], anchor: Transform | None = None) -> None:
    scene = scene_of(owner)
    owner.muster.home = references.scene_token(owner)
    reader = Reader(scene)
    for obj in objects:
        deltas.take_in(owner, obj, reader, scene.frame_current_final, anchor)
    note_edit(owner)


def _resize_own_cue(owner: Any, kept: Array, added: Array) -> None:
    """Keep the slots that the `kept` units joined in, and add (a, 3) more."""
    cue = next((each for each in owner.muster.cues if each.own_places), owner.muster.cues[0])
    if cue.index and not (first := owner.muster.cues[0]).auto_count:
        first.set(count=len(kept) + len(added))
    if cue.layout != "custom":
        cue.set(count=len(kept) + len(added))
        return
    points, colors = cue.points, cue.colors
    kept = kept[kept < len(points)]
    colors = np.r_[colors[kept], np.ones_like(added)] if len(colors) else ()
    with store.editing(owner) as edit:
        edit.set(
            owner.muster.cue_list[cue.index],
            {"points": np.r_[points[kept], added], "colors": colors, "count": None},
        )


def add(owner: Any, objects: Any) -> None:
    store.refuse_linked(owner)
    objects, members = as_objects(objects), adoption.members_of(owner)
    if not members:
        raise MusterError(
            f"{owner.name} is not made of your own objects. Use adopt, or Formation from Selected"
        )
    scene = scene_of(owner)
    matrices = places_of(scene, objects, members)
    anchor = player_of(owner).view.anchor(scene.frame_current_final)
    _resize_own_cue(owner, np.arange(len(members)), anchor.inverted.apply(matrices[:, :3, 3]))
    take_in(owner, objects, anchor)


def remove(owner: Any, objects: Any) -> None:
    members, leaving = adoption.members_of(owner), set(as_objects(objects))
    for obj in leaving.difference(members):
        raise MusterError(f"{obj.name} is not a unit of {owner.name}")
    if leaving.issuperset(filter(None, members)):
        raise MusterError("A formation needs at least one unit. Use release to give back all")
    drop_units(owner, [unit for unit, obj in enumerate(members) if obj in leaving])


def drop_units(owner: Any, units: list[int]) -> None:
    """Give their objects back, and renumber the rest. A bake no longer fits, and is cleared."""
    store.refuse_linked(owner)
    formation = owner.muster
    kept = np.delete(np.arange(len(formation.member_list)), units)
    names = [each.target.name if each.target else "" for each in formation.member_list]
    player = read(owner, alone=True).partial_player
    ids = (
        player.view.ids[: len(names)]
        if player and player.count >= len(names)
        else np.arange(len(names))
    )
    records.clear(owner)
    _resize_own_cue(owner, kept, np.empty((0, 3)))
    for unit in sorted(units, reverse=True):
        if obj := formation.member_list[unit].target:
            deltas.give_back(obj)
        formation.member_list.remove(unit)
    with store.editing(owner) as edit:
        vault.sign_off(owner, vault.APPROVAL, renumber(edit, kept, ids, names))
