"""Sets of units: as the user names them, and stored under a name."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.model.selections import SlotSelection, units_in
from ..core.motion.player import Player
from ..core.schema import validation
from ..host.read.reading import player_of, read
from ..host.read.selections import selection_of
from ..host.stored import lists, store
from .changes import change


def stored(obj: Any) -> dict[str, list[int]]:
    """The units that each selection now holds."""
    uids = [cue.uid for cue in obj.muster.cue_list]
    own = {item.name: selection_of(item, uids) for item in obj.muster.selection_list}
    has_slots = any(isinstance(each, SlotSelection) for each in own.values())
    reading = read(obj, alone=True).verified() if has_slots else None
    units_of = reading.player.view.units_in if reading and not reading.problems else units_in
    return {name: units_of(each).astype(int).tolist() for name, each in own.items()}


def settle(edit: store.Edit) -> None:
    """Store who now stands in the slots of each selection, before its cue or the roster changes."""
    for name, units in stored(edit.obj).items():
        edit.set(edit.obj.muster.selection_list[name], {"units": units})


def follow_units(edit: store.Edit) -> None:
    """Give each selection of slots those that its units now have. Letters stay letters."""
    uids, tied = [cue.uid for cue in edit.obj.muster.cue_list], edit.obj.muster.selection_list
    for item in tied:
        if isinstance(own := selection_of(item, uids), SlotSelection) and not len(own.letters):
            found = player_of(edit.obj).view.listed[own.cue].slots_of(own.units)
            edit.set(item, {"slots": found[0]} if found else {"cue": 0})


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


def store_units(edit: store.Edit, name: str, units: Any) -> Any:
    formation = edit.obj.muster
    item = formation.selection_list.get(name) or lists.add(formation, "selection")
    item.name = name
    edit.set(item, {"units": units, "cue": 0, "slots": (), "letters": ()})
    return item


def put_units(edit: store.Edit, name: str, units: Any) -> None:
    """As `store_units`, and a new selection goes again if the edit fails."""
    formation = edit.obj.muster
    if name not in formation.selection_list:
        edit.on_failure(
            lambda: formation.selection_list.remove(formation.selection_list.find(name))
        )
    store_units(edit, name, units)


def add(obj: Any, name: Any, units: Any, cue: Any = None) -> None:
    """With the handle of a `cue`, it holds the slots that the units have in that."""
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise validation.wrong("name", name, "text that is not empty")
    numbers, tie = units_of(obj, player := player_of(obj), units), {}
    if cue is not None:
        if cue not in obj.muster.cues:
            raise validation.wrong("cue", cue, "one of this formation's cues")
        if (found := player.view.listed[cue.index].slots_of(numbers)) is None:
            raise MusterError(f"Some of these units have no slot in {cue.name}")
        tie = {"cue": cue.uid, "slots": found[0], "letters": found[1]}
    with store.editing(obj) as edit:
        edit.set(store_units(edit, name, numbers), tie)


def add_picked(obj: Any, name: Any, units: Any, cue: Any) -> None:
    """As the Units tool stores picks: by their slots, unless units have names of their own."""
    player = player_of(obj)
    first, snapshot = player.view.cues[0], player.snapshot
    are_named = snapshot.names or snapshot.models.own_names or first.slots_at_rest.names is not None
    has_slots = player.view.listed[cue.index].slots_of(units_of(obj, player, units)) is not None
    add(obj, name, units, cue if has_slots and not are_named else None)


def remove(obj: Any, name: Any) -> None:
    """One that is in use stays, and the error says so."""
    if not isinstance(name, str) or (units := stored(obj).get(name)) is None:
        raise validation.unknown("selection", name, stored(obj))
    item = obj.muster.selection_list[name]
    values = store.plain_values(item, item.PARAMS)

    def put_back() -> None:
        again = store.Edit(obj)
        again.set(store_units(again, name, units), values)

    try:
        with change(obj) as edit:
            lists.remove(obj.muster, "selection", obj.muster.selection_list.find(name))
            edit.on_failure(put_back)
    except MusterError:
        raise MusterError(
            f"The selection {name!r} is in use by a cue, role, falloff or another item"
        ) from None
