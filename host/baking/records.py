"""Which data a bake made, so that clearing it removes just that."""

from collections.abc import Sequence
from typing import Any

import bpy

from ..references import users_of
from ..revisions import note_edit


def _owned(obj: Any) -> Any:
    # A duplicate points at its original's bake, which is not its own.
    collection = obj.muster.bake_collection
    return collection if collection and collection.muster.owner == obj else None


def bake_of(obj: Any) -> Any:
    """The collection of a formation's bake, unless the user has deleted it."""
    collection = _owned(obj)
    in_use = collection and any(
        collection in s.collection.children_recursive for s in bpy.data.scenes
    )
    return collection if in_use else None


def made_by(collection: Any) -> list[Any]:
    return [member.target for member in collection.muster.members if member.target]


def _parent_collection(obj: Any) -> Any:
    return next((c for c in obj.users_collection if c.is_editable), bpy.context.scene.collection)


def commit(
    obj: Any, members: Sequence[tuple[Any, int]], actions: Sequence[Any], digest: str
) -> None:
    """Make new objects, each with its unit number or -1, the formation's bake."""
    collection = bake_of(obj)
    if collection:
        _hand_over(collection, {unit: made for made, unit in members if unit >= 0})
        _remove_members(collection)
    else:
        clear(obj)
        collection = bpy.data.collections.new(f"{obj.name} Bake")
        _parent_collection(obj).children.link(collection)
        collection.muster.owner, obj.muster.bake_collection = obj, collection
    for made, unit in members:
        # One that took over from an old unit is in the collection already.
        if not made.users or collection not in made.users_collection:
            collection.objects.link(made)
        member = collection.muster.members.add()
        member.target, member.unit = made, unit
    for action in actions:
        collection.muster.members.add().action = action
    collection.muster.digest = digest
    note_edit(obj)


def _hand_over(collection: Any, successors: dict[int, Any]) -> None:
    """A camera that tracks a baked unit, or a child of one, goes on to the new bake's unit."""
    old = {m.target: m.unit for m in collection.muster.members if m.target}
    for target, users in users_of(list(old)).items():
        outsiders = [
            u
            for u in users
            if u not in old and u != collection and not isinstance(u, bpy.types.Scene)
        ]
        if outsiders and old[target] in successors:
            target.user_remap(successors[old[target]])
            for member in collection.muster.members:
                if member.target == successors[old[target]]:
                    member.target = target


def _remove_members(collection: Any) -> None:
    members = collection.muster.members
    objects = made_by(collection)
    actions = [member.action for member in members if member.action]
    members.clear()
    discard(objects, actions)


def discard(objects: Sequence[Any], actions: Sequence[Any]) -> None:
    """Remove objects, and the actions and private data that only they used."""
    private = {
        block
        for made in objects
        for block in (made.data, *(getattr(m, "node_group", None) for m in made.modifiers))
        if block and block.get("muster_baked")
    }
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([block for block in (*actions, *private) if not block.users])


def clear(obj: Any) -> None:
    collection = _owned(obj)
    obj.muster.bake_collection = None
    if collection:
        _remove_members(collection)
        collection.muster.owner = None
        # Whatever the user put in the collection is theirs.
        if not collection.all_objects and not collection.children:
            bpy.data.collections.remove(collection)
    note_edit(obj)
