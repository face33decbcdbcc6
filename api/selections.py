"""Sets of units: as the user names them, and stored under a name."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.motion.player import Player
from ..core.schema import validation
from ..host.read.reading import player_of
from ..host.stored import lists, store
from .changes import change


def stored(obj: Any) -> dict[str, list[int]]:
    items = obj.muster.selection_list
    return {
        item.name: store.read(item, item.PARAMS["units"]).astype(int).tolist() for item in items
    }


def units_of(obj: Any, player: Player, units: Any) -> Array:
    """Rising unit numbers, from numbers, names of units and names of selections, or a mask."""
    listed = list(units) if isinstance(units, Iterable) and not isinstance(units, str) else [units]
    if len(listed) == player.count and all(isinstance(each, bool | np.bool_) for each in listed):
        return np.flatnonzero(listed)
    named: dict[str, list[int]] = {}
    if any(isinstance(each, str) for each in listed):
        for unit, name in enumerate(player.unit_names(obj.name)):
            named.setdefault(name, []).append(unit)
        named |= stored(obj)
    found: list[int] = []
    for each in listed:
        if isinstance(each, str) and each in named:
            found += [unit for unit in named[each] if unit < player.count]
        elif validation.is_number(each) and 0 <= each < player.count and each == int(each):
            found.append(int(each))
        else:
            allowed = f"numbers from 0 to {player.count - 1}, or names of units or selections"
            raise validation.wrong("units", each, allowed)
    return np.unique(np.array(found, np.intp))


def store_units(edit: store.Edit, name: str, units: Any) -> None:
    formation = edit.obj.muster
    item = formation.selection_list.get(name) or lists.add(formation, "selection")
    item.name = name
    edit.set(item, {"units": units})


def add(obj: Any, name: Any, units: Any) -> None:
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise validation.wrong("name", name, "text that is not empty")
    numbers = units_of(obj, player_of(obj), units)
    with store.editing(obj) as edit:
        store_units(edit, name, numbers)


def remove(obj: Any, name: Any) -> None:
    """One that is in use stays, and the error says so."""
    if not isinstance(name, str) or (units := stored(obj).get(name)) is None:
        raise validation.unknown("selection", name, stored(obj))
    try:
        with change(obj) as edit:
            lists.remove(obj.muster, "selection", obj.muster.selection_list.find(name))
            edit.on_failure(lambda: store_units(store.Edit(obj), name, units))
    except MusterError:
        raise MusterError(
            f"The selection {name!r} is in use by a cue, a role, a falloff, a clip or casualties"
        ) from None
