"""Units that leave, join and get other names."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.base.arrays import Array
from ..core.base.errors import MusterError
from ..core.base.limits import MAX_UNITS
from ..core.base.work import finish
from ..core.motion.player import Player
from ..core.schema import params as p
from ..core.schema import validation
from ..host.baking import records
from ..host.edits.renumbering import renumber
from ..host.read import adoption
from ..host.read.reading import player_of, read
from ..host.read.selections import names_of
from ..host.stored import store, vault
from . import members, selections, touch_ups

_RESPACE = p.toggle(False, "").named("respace")


def _checked_name(name: Any, taken: Iterable[str]) -> str:
    name = validation.checked(p.text("", "").named("A unit's name"), name).strip()
    if not name:
        raise MusterError("A unit's name must not be empty")
    if name in taken:
        raise MusterError(f"There is a unit named {name!r} already")
    return str(name)


def _give_names(edit: store.Edit, names: dict[int, str]) -> None:
    edit.set(edit.obj.muster, {"given_names": json.dumps(names_of(edit.obj.muster) | names)})


def _keep_roles(edit: store.Edit, wanted: Array) -> None:
    """Size the roles that take runs, so that the first units have the roles that they had."""
    for index, role in enumerate(edit.obj.muster.role_list):
        player = read(edit.obj, alone=True).partial_player
        now = player.view.role_of[: len(wanted)] if player else wanted
        if not role.selection and not np.array_equal(now == index, wanted == index):
            edit.set(role, {"count": int((wanted == index).sum())})


def _change(obj: Any, player: Player, units: Array, respace: bool, names: list[str]) -> None:
    """`units` are as for `renumber`, and `names` those of the ones who join."""
    view, formation, kept = player.view, obj.muster, units[units >= 0]
    finish(view.started[-1].seat())
    for cue in view.started:
        is_listed = cue.kind.counts_itself and cue.settings.auto_count and not cue.keeps_dots
        if cue.is_for_some and is_listed and cue.count > np.isin(cue.units, kept).sum():
            raise MusterError(f"{cue.label} would have more slots than units. Edit it first")
    counts = {c.index: n for c in view.listed if (n := c.count_for(units, respace)) is not None}
    roles, ids, old_names = view.role_of[kept], view.ids, player.unit_names(obj.name)
    were_approved = [cue.index for cue in view.started if cue.keeps_dots and not cue.is_changed]
    for cue in formation.cues:
        touch_ups.settle(cue)
    with store.editing(obj) as edit:
        selections.settle(edit)
        approval = renumber(edit, units, ids, old_names)
        if approval:
            vault.sign_off(obj, vault.APPROVAL, view.amended(approval, units, counts, respace))
        for index, count in counts.items():
            edit.put(formation.cue_list[index], "count", count)
        new_ids = store.read(formation, formation.PARAMS["unit_ids"]).astype(int).tolist()
        if names:
            _give_names(edit, dict(zip(new_ids[len(kept) :], names, strict=True)))
        if now := read(obj, alone=True).partial_player:
            edit.set(formation, {"unit_ids_for": now.view.largest_count})
        _keep_roles(edit, roles)
        selections.follow_units(edit)
        if approval and not respace:
            vault.sign_off(obj, vault.APPROVAL, player_of(obj).view.with_places_of(were_approved))


def _refuse_pieces(obj: Any, player: Player) -> None:
    if player.snapshot.models.pieces:
        raise MusterError(f"{obj.name} is made of an object's pieces. Edit that, or hide units")


def remove(obj: Any, units: Any, respace: Any) -> None:
    store.refuse_linked(obj)
    player, respace = player_of(obj), validation.checked(_RESPACE, respace)
    leaving = selections.units_of(obj, player, units)
    _refuse_pieces(obj, player)
    if len(leaving) == player.count:
        raise MusterError("A formation needs at least one unit")
    if len(leaving) and obj.muster.member_list:
        members.drop_units(obj, leaving.tolist())
    elif len(leaving):
        _change(obj, player, np.delete(np.arange(player.count), leaving), respace, [])


def add(obj: Any, names: Any, respace: Any) -> list[int]:
    store.refuse_linked(obj)
    player, respace = player_of(obj), validation.checked(_RESPACE, respace)
    _refuse_pieces(obj, player)
    if obj.muster.member_list:
        raise MusterError(f"{obj.name} is made of your own objects. Use add_objects")
    if player.frozen and player.snapshot.limits.aircraft:
        raise MusterError("A drone cannot join in the middle of a flight. Unfreeze the show first")
    if not isinstance(names, Iterable):
        raise validation.wrong("names", names, "a name, or a list of names")
    taken, joining = set(player.unit_names(obj.name)), list[str]()
    for name in [names] if isinstance(names, str) else names:
        joining.append(_checked_name(name, taken))
        taken.add(joining[-1])
        if len(taken) > MAX_UNITS:
            raise MusterError(f"A formation has at most {MAX_UNITS:,} units")
    if joining:
        _change(obj, player, np.r_[: player.count, [-1] * len(joining)], respace, joining)
    return list(range(player.count, player.count + len(joining)))


def rename(obj: Any, unit: Any, name: Any) -> None:
    player = player_of(obj)
    if len(found := selections.units_of(obj, player, unit).tolist()) != 1:
        raise validation.wrong("unit", unit, "one unit's number or name")
    names, own = player.unit_names(obj.name), adoption.members_of(obj)[found[0] :][:1]
    name = _checked_name(name, names[: found[0]] + names[found[0] + 1 :])
    with store.editing(obj) as edit:
        if any(own):
            own[0].name = name
        else:
            _give_names(edit, {int(player.view.ids[found[0]]): name})
            records.rename(obj, found[0], name)
