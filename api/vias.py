"""Lead some units through points in a cue's morph."""

from typing import Any

import numpy as np

from ..core.base.errors import MusterError
from ..core.model.vias import Via, as_numbers, vias_in
from ..core.schema import params as p
from ..core.schema import validation
from ..host.stored import store
from . import selections
from .handles import Listed, planned

_POINT = p.vector((0.0, 0.0, 0.0), "").named("point")
_AT = p.number(0.5, "", low=0.01, high=0.99).named("at")
# Vias that are nearer in time than this share of the morph replace each other.
_SAME_TIME = 0.01


def of(cue: Listed) -> list[Via]:
    item = cue.id_data.muster.cue_list[cue.index]
    return vias_in(store.read(item, item.PARAMS["vias"]))


def put(edit: store.Edit, cue: Listed, vias: list[Via]) -> None:
    edit.set(cue.id_data.muster.cue_list[cue.index], {"vias": as_numbers(vias)})


def _without(via: Via, units: Any) -> Via:
    return via._replace(units=np.setdiff1d(via.units, units).tolist())


def add(edit: store.Edit, cue: Listed, units: Any, point: Any, at: Any) -> None:
    player, laid = planned(cue)
    chosen = selections.units_of(cue.id_data, player, units)
    point, at = (
        validation.checked(_POINT, point),
        None if at is None else validation.checked(_AT, at),
    )
    if not laid.number:
        raise MusterError("The first cue has no morph to lead units through")
    if not laid.takes_vias:
        raise MusterError(f"{laid.label} takes its units from another route, so it has no vias")
    if not len(chosen) or not np.isin(chosen, laid.units).all():
        raise validation.wrong("units", units, f"one or more of those that {laid.label} moves")
    others = [
        _without(via, chosen) if at and via.at and abs(via.at - at) < _SAME_TIME else via
        for via in of(cue)
    ]
    put(edit, cue, [*others, Via(chosen.tolist(), tuple(point), at)])


def clear(edit: store.Edit, cue: Listed, units: Any) -> None:
    if units is None:
        put(edit, cue, [])
    else:
        player, laid = planned(cue)
        chosen = selections.units_of(cue.id_data, player, units)
        chosen = chosen if laid.partners is None else np.r_[chosen, laid.partners[chosen]]
        put(edit, cue, [_without(via, chosen) for via in of(cue)])
