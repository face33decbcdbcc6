"""Add, move and remove the items of a formation's lists, and keep their animation with them.

Keys and drivers name an item by its index, so every change of index must rewrite them.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..blender import compat
from ..blender.parts import driver_targets, tracks_of
from . import store
from .references import is_formation, users_of
from .revisions import note_edit


def add(owner: Any, name: str) -> Any:
    """A new, selected item at the end of `owner`'s list of cues, behaviors or roles."""
    formation, items = owner.id_data.muster, getattr(owner, f"{name}_list")
    formation.last_uid += 1
    item = items.add()
    item.uid = formation.last_uid
    setattr(owner, f"active_{name}", len(items) - 1)
    return item


def move(owner: Any, name: str, old: int, new: int) -> None:
    items = getattr(owner, f"{name}_list")
    order = list(range(len(items)))
    order.insert(new, order.pop(old))
    if name == "cue" and old != new and 0 in (old, new) and owner.member_list:
        # Only a first cue seats adopted objects where they stand without being told to.
        items[0].own_places |= items[0].kind == "custom" and not any(c.own_places for c in items)
    if old != new:
        _renumber(owner, name, order.index)
        items.move(old, new)
    setattr(owner, f"active_{name}", new)
    note_edit(owner.id_data)


def remove(owner: Any, name: str, index: int) -> None:
    items = getattr(owner, f"{name}_list")
    _renumber(owner, name, lambda old: None if old == index else old - (old > index))
    items.remove(index)
    setattr(owner, f"active_{name}", max(0, min(index, len(items) - 1)))
    note_edit(owner.id_data)


def own_actions(obj: Any) -> Iterator[Any]:
    """The object's animation data and NLA strips, each with an action that only it plays."""
    animation = obj.animation_data
    if animation is None:
        return
    for user in [animation, *(strip for track in tracks_of(obj) for strip in track.strips)]:
        keyed = any(c.data_path.startswith("muster.") for c in compat.curves_in_use(user))
        if user.action and (keyed or user == animation):
            if user.action.users - user.action.use_fake_user > 1:
                compat.assign_action(user, user.action.copy(), compat.slot_name(user))
            yield user


def _renumber(owner: Any, name: str, new_index: Callable[[int], int | None]) -> None:
    obj, prefix = owner.id_data, owner.path_from_id(f"{name}_list")
    pattern = re.compile(re.escape(prefix) + r"\[(\d+)\](.*)")
    size = len(getattr(owner, f"{name}_list"))

    def renamed(path: str) -> str | None:
        found = pattern.fullmatch(path)
        if not found or int(found[1]) >= size:
            return path
        index = new_index(int(found[1]))
        return None if index is None else f"{prefix}[{index}]{found[2]}"

    with store.quietly():
        for holder in _waiting_for_orders(obj) if name == "order" else ():
            if 0 <= holder.order < size:
                holder.order = -1 if (index := new_index(holder.order)) is None else index
                note_edit(holder.id_data)
        if obj.animation_data:
            for curves in (
                *map(compat.curves_in_use, own_actions(obj)),
                obj.animation_data.drivers,
            ):
                for curve in list(curves):
                    if (path := renamed(curve.data_path)) is None:
                        curves.remove(curve)
                    elif path != curve.data_path:
                        curve.data_path = path
        for target in _driver_targets(obj):
            if (path := renamed(target.data_path)) != target.data_path:
                target.data_path = path or ""


def _waiting_for_orders(obj: Any) -> Iterator[Any]:
    """The cues, and other formations' waits, that name one of a formation's orders."""
    yield from (cue for cue in obj.muster.cue_list if cue.trigger in ("order", "order_end"))
    for user in filter(is_formation, users_of([obj])[obj]):
        waits = (order.wait for order in user.muster.order_list if user.is_editable)
        yield from (wait for wait in waits if wait.formation == obj)


def _driver_targets(obj: Any) -> Iterator[Any]:
    """Every driver variable, on any data, that reads from the object."""
    for user in {obj, *users_of([obj])[obj]}:
        for block in (user, getattr(user, "node_tree", None)):
            yield from (target for target in driver_targets(block) if target.id == obj)
