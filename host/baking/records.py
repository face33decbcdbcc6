"""Which data a bake made, so that baking again updates just that, and clearing removes it."""

import json
from collections.abc import Mapping, Sequence, Set
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.limits import MAX_UNITS
from ..blender import scratch
from ..blender.parts import curves_on, drivers_of
from ..blender.scenes import collection_for, playback_of, scene_of
from ..blender.scratch import is_removed
from ..read import adoption, copied
from ..read.reading import Reading
from ..read.showings import is_ever_rendered
from ..read.timing import timing_in
from ..stored.references import own_bake, users_of
from ..stored.revisions import note_edit
from ..write import frozen, keys, rigs
from . import cache_object
from .baked_units import (
    CACHE,
    BakedUnit,
    Original,
    edited_deltas,
    original_of,
    record_units,
    units_of,
)
from .pending import PendingBake


def _is_shown(collection: Any, obj: Any) -> bool:
    """Whether a bake's collection is in a scene, or wherever a formation without one is."""
    if any(collection in scene.collection.children_recursive for scene in bpy.data.scenes):
        return True
    return not obj.users_scene and any(collection in c.children[:] for c in bpy.data.collections)


def bake_of(obj: Any) -> Any:
    """The collection of a formation's bake, unless the user has deleted it.

    A bake of only the user's own objects has a collection too, which is in no scene.
    """
    collection = own_bake(obj)
    if collection and obj.muster.member_list and not _has_made_objects(collection):
        return collection
    return collection if collection and _is_shown(collection, obj) else None


def _has_made_objects(collection: Any) -> bool:
    return any(member.target and not member.action for member in collection.muster.members)


def hidden_by_hand(collection: Any) -> set[Any]:
    """The objects of the units that the user has switched off in renders."""
    return {
        part
        for unit in units_of(collection).values()
        if unit.parts[0] and not is_ever_rendered(unit.parts[0])
        if not unit.original.values.get("hide_render")
        for part in unit.alive
    }


def objects_of(collection: Any) -> list[Any]:
    """The objects that show a bake's units."""
    units = (unit for unit in units_of(collection).values() if not unit.original.is_spare)
    return [part for unit in units for part in unit.alive]


def has_lost_objects(collection: Any) -> bool:
    return any(
        not (unit.is_whole or unit.original.is_spare) for unit in units_of(collection).values()
    )


def edited_count(collection: Any) -> int:
    """How many units the user has edited, among those that clearing the bake would remove."""
    inside = set(collection.all_objects)
    units = units_of(collection).values()
    return sum(unit.is_edited() for unit in units if unit.alive and inside.issuperset(unit.alive))


def _have_moved(collection: Any, members: Sequence[adoption.Member | None]) -> bool:
    """Whether an adopted object is no longer where the keys of its deltas count from."""
    adopted, frames = adopted_in(collection) if members else {}, collection.muster.frames[:]
    bases = (
        (each, adopted[each.obj][1].values) for each in members if each and each.obj in adopted
    )
    return any(
        not np.allclose(each.base(frames), made["base"], 1e-5, 1e-3)
        for each, made in bases
        if "base" in made
    )


def is_fresh(collection: Any, reading: Reading) -> bool:
    """Whether baking its frames again would give the same."""
    if collection.muster.mode == "cache" and reading.attributes:
        has = " ".join(
            each.data.get(cache_object.CARRIES, "") for each in objects_of(collection) if each.data
        )
        if not set(has.split()).issuperset(reading.attributes):
            return False
    if _have_moved(collection, reading.members):
        return False
    if any(copied.edited_since(collection.muster.copied, reading.models)):
        return False
    stored, now = collection.muster.digest, reading.bake_key(*collection.muster.frames)
    # The formations that a linked one went round may have stayed in its own file.
    return bool(stored.split("+")[0] == now.split("+")[0] if collection.library else stored == now)


def covers(collection: Any, first: float, last: float) -> bool:
    """Whether a bake has all the frames between two."""
    start, end = collection.muster.frames
    if collection.library:
        # It need have no more than its own file played.
        own_first, own_last = collection.muster.scene_frames
        first, last = max(first, own_first), min(last, own_last)
    return bool(start <= first + 0.01 and end >= last - 0.01)


def adopted_in(collection: Any) -> dict[Any, tuple[Any, Original]]:
    """For each of the user's own objects: the action that a bake gave it, and how it left that."""
    members = (each for each in collection.muster.members if each.target and each.action)
    return {each.target: (each.action, original_of(each)) for each in members}


def posed_by_hand(obj: Any, in_any_way: bool = False) -> dict[int, str]:
    """The number and object's name of each baked unit whose keys or pose the user has edited.

    `in_any_way` adds those that something else moves, which no new bake takes away.
    """
    if (collection := bake_of(obj)) is None or collection.muster.mode != "keyframes":
        return {}
    adopted, units = adopted_in(collection), units_of(collection).values()
    own = enumerate(adoption.members_of(obj))
    return {
        at: each.name for at, each in own if each in adopted and edited_deltas(*adopted[each])
    } | {
        unit.number: unit.parts[0].name
        for unit in units
        if unit.parts[0] in unit.alive and not unit.original.is_spare
        if unit.is_posed_by_hand() or (in_any_way and unit.is_moved_otherwise())
    }


def begin(obj: Any, overwrite: bool) -> PendingBake:
    """A bake that is to take over from the formation's last one."""
    if (collection := bake_of(obj)) is None:
        return PendingBake()
    actions = {member.action for member in collection.muster.members if not member.target}
    earlier = (units_of(collection), actions - {None}, adopted_in(collection))
    return PendingBake(*earlier, collection.muster.copied, overwrite)


def _collection_for(obj: Any, pending: PendingBake) -> Any:
    collection: Any = bake_of(obj)
    if collection is None:
        clear(obj)
        collection = bpy.data.collections.new(f"{obj.name} Bake")
        is_animated = "hide_render" in {
            curve.data_path for curve in (*curves_on(obj), *drivers_of(obj))
        }
        collection.hide_render = obj.hide_render and not is_animated
        collection.muster.owner, obj.muster.bake_collection = obj, collection
    if (pending.made or not pending.adopted) and not _is_shown(collection, obj):
        collection_for(scene_of(obj), obj.users_collection).children.link(collection)
    return collection


def commit(obj: Any, pending: PendingBake, mode: str, frames: Array, key: str) -> None:
    """Put a finished bake in the place of the last one."""
    collection = _collection_for(obj, pending)
    record, old_actions = collection.muster, _give_back_adopted(collection)
    for update in pending.updates:
        update()
    going_on = {unit.number for unit in (*pending.kept, *pending.made)}
    left = [unit for unit in pending.earlier.values() if unit.number not in going_on]
    spares, gone = _sort_out(collection, left)
    gone += _succeed(collection, pending)
    record.members.clear()
    _remove(gone, old_actions)
    _name(pending)
    record_units(collection, [*pending.made, *pending.kept, *spares])
    for own, (action, original) in pending.adopted.items():
        keys.attach(own, action)
        member = record.members.add()
        member.target, member.action, member.original = own, action, json.dumps(vars(original))
    for action in (*pending.actions, *(each for each in old_actions if not is_removed(each))):
        record.members.add().action = action
    record.mode, record.frames, record.digest = mode, (frames[0], frames[-1]), key
    record.scene_frames = playback_of(scene_of(obj))[:2]
    record.timing = json.dumps(timing_in(obj, scene_of(obj)))
    _hold_poses(record, obj.muster.pose_collection if mode == "cache" else None, spares)
    if obj.data.users == 1:
        # At once, because Muster may be switched off before the next update.
        obj.data.clear_geometry()
    note_edit(obj)


def renumber(obj: Any, number: Mapping[int, int], ids: Array) -> None:
    """Keep baked objects with their units. A leaver's are removed, or hidden if edited."""
    collection = bake_of(obj)
    if collection is None or collection.muster.mode != "keyframes" or obj.muster.member_list:
        return
    units, record = units_of(collection).values(), collection.muster
    leaving = [unit for unit in units if unit.number < len(ids) and unit.number not in number]
    staying = [unit for unit in units if unit not in leaving]
    spares, gone = _sort_out(collection, leaving)
    for unit in spares:
        unit.number = MAX_UNITS + int(ids[unit.number])
    for unit in staying:
        unit.number = number.get(unit.number, unit.number)
    actions = [member.action for member in record.members if member.action]
    record.members.clear()
    _remove(gone, set(actions))
    record_units(collection, [*staying, *spares])
    for action in (each for each in actions if not is_removed(each)):
        record.members.add().action = action


def rename(obj: Any, number: int, name: str) -> None:
    """Give a baked unit's objects its new name, but for those that the user has named."""
    collection = bake_of(obj)
    unit = collection and units_of(collection).get(number)
    if not unit or not (old := unit.original.name):
        return
    for part, made in zip(unit.parts, unit.original.parts, strict=True):
        if part and part.name == made["name"]:
            part.name = name + part.name.removeprefix(old) * (part != unit.parts[0])
            made["name"] = part.name
    unit.original.name = name
    root = next(
        each for each in collection.muster.members if each.unit == number and not each.action
    )
    root.original = json.dumps(vars(unit.original))


def _name(pending: PendingBake) -> None:
    """Give new data its names, now that the last bake's has let go of them."""
    made = {
        part: state
        for unit in pending.made
        for part, state in zip(unit.parts, unit.original.parts, strict=True)
    }
    for block, name in pending.names:
        state = made.get(block)
        # One that took over a name of the user's keeps that.
        if state is None or block.name == state["name"]:
            block.name = name
            name = block.name
        if state:
            state["name"] = name


def _hold_poses(record: Any, poses: Any, spares: Sequence[BakedUnit]) -> None:
    if record.pose_collection != poses and all(unit.number != CACHE for unit in spares):
        frozen.release_poses(record)
        record.pose_collection = poses


def _give_back_adopted(collection: Any) -> set[Any]:
    """Take a bake's keys off the user's own objects. Returns all of its actions."""
    members = [member for member in collection.muster.members if member.action]
    for member in members:
        if member.target:
            keys.detach(member.target, member.action, set(adoption.WRITTEN))
    return {member.action for member in members}


def _sort_out(collection: Any, units: Sequence[BakedUnit]) -> tuple[list[BakedUnit], list[Any]]:
    """Of units that a bake no longer has, those to keep hidden, and the objects to remove.

    One that the user has moved out of the collection is theirs now, and in neither.
    """
    inside, spares, gone = set(collection.all_objects) if units else set(), [], list[Any]()
    for unit in (each for each in units if inside.issuperset(each.alive)):
        if unit.is_whole and unit.is_edited():
            unit.put_aside()
            spares.append(unit)
        else:
            gone += filter(None, unit.parts)
    return spares, gone


def _succeed(collection: Any, pending: PendingBake) -> list[Any]:
    """Link the new units, in the places of those before. Returns the objects of those."""
    pairs = [(pending.earlier.get(unit.number), unit) for unit in pending.made]
    orphans = {part for old, new in pairs if old for part in old.orphans(new)}
    for part in orphans:
        # It is the user's now.
        part.hide_viewport = part.hide_render = True
    replaced = [
        part for old, _ in pairs if old for part in old.parts if part and part not in orphans
    ]
    users, ours = users_of(replaced), {*replaced, collection}
    for old, new in pairs:
        for part in new.parts:
            collection.objects.link(part)
        new.note_parts()
        if old:
            for part, heir in zip(old.parts, old.counterparts(new), strict=True):
                if part in users:
                    _hand_over(part, heir or new.parts[0], users[part] - ours, collection)
            old.hand_edits_to(new)
    return replaced


def _hand_over(part: Any, heir: Any, outsiders: Set[Any], collection: Any) -> None:
    """A camera that tracks an old object, a prop on it, and its other collections go to the new."""
    if not any(
        not isinstance(each, bpy.types.Scene) or part in each.collection.objects[:]
        for each in outsiders
    ):
        return
    was_moved = part.users > 1 and collection.objects.get(part.name) is None
    if part.parent and not heir.parent:
        for child in part.children:
            child.matrix_parent_inverse = part.matrix_local @ child.matrix_parent_inverse
    if was_moved and collection.objects.get(heir.name) and bool(part.parent) == bool(heir.parent):
        collection.objects.unlink(heir)
    part.user_remap(heir)


def _remove(objects: Sequence[Any], actions: Set[Any]) -> None:
    """Remove objects, and the actions and private data that only they used.

    What the user has parented to them stays where it is.
    """
    doomed = set(objects)
    if doomed:
        for child in [
            each for each in bpy.data.objects if each.parent in doomed and each not in doomed
        ]:
            place = child.matrix_world.copy()
            child.parent = None
            child.matrix_world = place
    private = [block for obj in objects for block in cache_object.private_data(obj)]
    scratch.remove(objects)
    cache_object.remove_unused([*actions, *private])
    rigs.remove_unused()


def clear(obj: Any) -> None:
    collection = own_bake(obj)
    obj.muster.bake_collection = None
    if collection:
        drop(collection)
    note_edit(obj)


def drop(collection: Any) -> None:
    """Remove a bake. Units that the user has moved out of its collection stay as they are."""
    record, inside, gone = collection.muster, set(collection.all_objects), list[Any]()
    for unit in units_of(collection).values():
        if inside.issuperset(unit.alive):
            gone += filter(None, unit.parts)
        elif record.pose_collection:
            record.pose_collection.use_fake_user = True
    actions = _give_back_adopted(collection)
    record.members.clear()
    _remove(gone, actions)
    frozen.release_poses(record)
    record.owner = None
    # Whatever the user put in the collection is theirs.
    if not collection.all_objects and not collection.children:
        scratch.remove([collection])
