"""Which data a bake made, so that clearing it removes just that."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.plan.plan import Plan
from ..blender import scratch
from ..read import adoption
from ..read.bake_keys import bake_key
from ..read.models import Model
from ..stored.references import users_of
from ..stored.revisions import note_edit
from ..write import keys, rigs


@dataclass
class PendingBake:
    """What a bake has built, before it takes the place of the last one."""

    # New objects, each with its unit's number, or -1 if it is not the one that moves.
    objects: list[tuple[Any, int]] = field(default_factory=list)
    actions: list[Any] = field(default_factory=list)
    # The user's own objects, each with the action that it is to play, if it moves.
    adopted: list[tuple[Any, Any]] = field(default_factory=list)
    # Data and the names that it is to have, which the last bake's may still hold.
    names: list[tuple[Any, str]] = field(default_factory=list)

    def discard(self) -> None:
        _discard([made for made, _ in self.objects], self.actions)


def _owned(obj: Any) -> Any:
    """A formation's bake collection. A duplicate points at its original's, which is not its own."""
    collection = obj.muster.bake_collection
    return collection if collection and collection.muster.owner == obj else None


def _is_in_a_scene(collection: Any) -> bool:
    return any(collection in scene.collection.children_recursive for scene in bpy.data.scenes)


def bake_of(obj: Any) -> Any:
    """The collection of a formation's bake, unless the user has deleted it.

    A bake of only the user's own objects has a collection too, which is in no scene.
    """
    collection = _owned(obj)
    if collection and obj.muster.member_list and not made_by(collection):
        return collection
    return collection if collection and _is_in_a_scene(collection) else None


def made_by(collection: Any) -> list[Any]:
    """The objects that a bake made, and that are still there."""
    return [
        member.target for member in collection.muster.members if member.target and not member.action
    ]


def has_lost_objects(collection: Any) -> bool:
    """Whether a baked object was deleted. The viewport leaves the record as its one user."""
    made = (member.target for member in collection.muster.members if not member.action)
    return any(obj is None or obj.users < 2 for obj in made)


def is_fresh(collection: Any, plan: Plan, models: Sequence[Model]) -> bool:
    """Whether baking again, as it was asked for, would give the same."""
    record, clock = collection.muster, plan.snapshot.clock
    (first, last), (start, end) = record.frames, json.loads(record.arguments)[:2]
    if (start is None and clock.start < first) or (end is None and clock.end > last):
        return False
    return bool(record.digest == bake_key(plan, models, first, last))


def _new_collection(obj: Any) -> Any:
    collection: Any = bpy.data.collections.new(f"{obj.name} Bake")
    collection.hide_render = obj.hide_render
    collection.muster.owner, obj.muster.bake_collection = obj, collection
    return collection


def commit(obj: Any, pending: PendingBake, mode: str, frames: Array, key: str) -> None:
    """Put a finished bake in the place of the last one."""
    collection = bake_of(obj)
    if collection:
        _hand_over(collection, {unit: each for each, unit in pending.objects if unit >= 0})
        _remove_members(collection)
    else:
        clear(obj)
        collection = _new_collection(obj)
    if (pending.objects or not pending.adopted) and not _is_in_a_scene(collection):
        parent = next(
            (c for c in obj.users_collection if c.is_editable), bpy.context.scene.collection
        )
        parent.children.link(collection)
    record, inside = collection.muster, set(collection.objects)
    for each, unit in pending.objects:
        # One that took over from an old unit is in the collection already.
        if each not in inside:
            collection.objects.link(each)
        member = record.members.add()
        member.target, member.unit = each, unit
    for action in pending.actions:
        record.members.add().action = action
    for own, action in pending.adopted:
        keys.attach(own, action)
        member = record.members.add()
        member.target, member.action = own, action
    for block, name in pending.names:
        block.name = name
    record.mode, record.frames, record.digest = mode, (frames[0], frames[-1]), key
    record.pose_collection = obj.muster.pose_collection if mode == "cache" else None
    note_edit(obj)


def _hand_over(collection: Any, successors: dict[int, Any]) -> None:
    """A camera that tracks a baked unit, or a child of one, goes on to the new bake's unit."""
    old = {m.target: m for m in collection.muster.members if m.target and not m.action}
    for target, users in users_of(list(old)).items():
        outsiders = [
            u
            for u in users
            if u not in old and u != collection and not isinstance(u, bpy.types.Scene)
        ]
        if outsiders and old[target].unit in successors:
            target.user_remap(successors[old[target].unit])
            old[target].target = target


def _remove_members(collection: Any) -> None:
    record = collection.muster
    objects, actions = (
        made_by(collection),
        {member.action for member in record.members if member.action},
    )
    for member in record.members:
        if member.target and member.action:
            keys.detach(member.target, member.action, set(adoption.WRITTEN))
    record.members.clear()
    _discard(objects, list(actions))
    rigs.release_poses(record)


def _discard(objects: Sequence[Any], actions: Sequence[Any]) -> None:
    """Remove objects, and the actions and private data that only they used."""
    private = {
        block
        for made in objects
        for block in (made.data, *(getattr(m, "node_group", None) for m in made.modifiers))
        if block and block.get("muster_baked")
    }
    scratch.remove(objects)
    scratch.remove([block for block in (*actions, *private) if not block.users])


def clear(obj: Any) -> None:
    collection = _owned(obj)
    obj.muster.bake_collection = None
    if collection:
        drop(collection)
    note_edit(obj)


def drop(collection: Any) -> None:
    _remove_members(collection)
    collection.muster.owner = None
    # Whatever the user put in the collection is theirs.
    if not collection.all_objects and not collection.children:
        bpy.data.collections.remove(collection)
