"""Keep all that names units with those units, when some leave or join."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.model.approval import Approval
from ...core.model.step_offs import as_pairs, step_offs_in
from ...core.model.touch_ups import rows_of
from ...core.model.vias import as_numbers, vias_in
from ...core.motion.view import renumbered
from ..baking import records
from ..read.selections import names_of
from ..stored import links, store, vault


def _in_pairs(pairs: Any, names: Sequence[str], number: dict[int, int]) -> None:
    for at in reversed(range(len(pairs))):
        if all(getattr(pairs[at], name) in number for name in names):
            for name in names:
                setattr(pairs[at], name, number[getattr(pairs[at], name)])
        else:
            pairs.remove(at)


def _in_cue(edit: store.Edit, cue: Any, kept: Array, number: dict[int, int]) -> None:
    _in_pairs(cue.pin_list, ("first",), number)
    _in_pairs(cue.swap_list, ("first", "second"), number)
    rows = rows_of(store.read(cue, cue.PARAMS["touch_ups"]))
    rows = rows[np.isin(rows[:, 0], kept)]
    rows[:, 0] = np.searchsorted(kept, rows[:, 0])
    vias = (
        via._replace(units=[number[unit] for unit in via.units if unit in number])
        for via in vias_in(store.read(cue, cue.PARAMS["vias"]))
    )
    late = step_offs_in(store.read(cue, cue.PARAMS["step_offs"]))
    edit.set(cue, {"step_offs": as_pairs({number[u]: late[u] for u in late if u in number})})
    edit.set(cue, {"touch_ups": rows.ravel(), "touched_shape": "", "vias": as_numbers(vias)})


def renumber(edit: store.Edit, units: Array, ids: Array, names: Sequence[str]) -> Approval | None:
    """Each of the (n,) `units` is an earlier one, in rising order, or -1 for one who joins.

    `ids` and `names` are those of the earlier units. Returns the approval, for the caller to store.
    """
    obj, formation, kept = edit.obj, edit.obj.muster, units[units >= 0]
    number = {old: new for new, old in enumerate(kept.tolist())}
    swaps = {c.uid: tuple((p.first, p.second) for p in c.swap_list) for c in formation.cue_list}
    for cue in formation.cue_list:
        _in_cue(edit, cue, kept, number)
    for item in formation.selection_list:
        edit.set(
            item, {"units": np.flatnonzero(np.isin(kept, store.read(item, item.PARAMS["units"])))}
        )
    for item in links.falloffs_in(formation):
        if item.falloff == "index":
            first, past = np.searchsorted(
                kept, (item.falloff_first, item.falloff_last + 1)
            ).tolist()
            edit.set(item, {"falloff_first": first + (not past), "falloff_last": max(past - 1, 0)})
    # No one gets the number of one who has left.
    unused = max(int(ids.max(initial=-1)) + 1, formation.next_unit_id)
    fresh = unused + np.arange(len(units) - len(kept))
    gone = set(np.delete(ids, kept).tolist())
    given = {key: name for key, name in names_of(formation).items() if key not in gone}
    edit.set(
        formation,
        {
            "unit_ids": np.r_[ids[kept], fresh],
            "next_unit_id": unused + len(fresh),
            "given_names": json.dumps(given) if given else "",
        },
    )
    if frozen := vault.frozen_of(obj):
        vault.sign_off(
            obj, vault.FROZEN, frozen.with_units(np.where(units < frozen.count, units, -1))
        )
    records.renumber(obj, number, ids)
    approval = vault.approval_of(obj)
    return approval and renumbered(approval, units, swaps, names)
