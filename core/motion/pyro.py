"""Which drones fire, and when."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.limits import MAX_FRAME
from ..base.streams import Stream
from ..frame.picking import drawn, in_sight
from ..model.who import Who
from ..plan.cues.ordering import ordering
from ..schema.settings import PyroSettings
from .player import Player


class Salvo(NamedTuple):
    """Some (k,) rising unit numbers, and the (k,) frames on which their shots are first seen."""

    settings: PyroSettings
    units: Array
    frames: Array


def _salvo(player: Player, own: PyroSettings) -> Salvo:
    if own.start >= MAX_FRAME or not player.count:
        return Salvo(own, np.zeros(0, int), np.zeros(0))
    who, poses = Who.of(own), player.targets.at(own.start).poses
    fitting = in_sight(who, player.targets, own.start)
    if who.roles is who.selection is None:
        # Spares fire only where they are named.
        fitting &= poses.light > 0.5
    units = np.sort(drawn(who, fitting, player.view.ids, own.seed, Stream.PYRO))
    places = player.plan.course.anchor(own.start).inverted.apply(poses.positions[units])
    turns = ordering(places, own.order, own.seed) if len(units) else np.zeros(0)
    return Salvo(own, units, own.start + own.delay * (1 - turns if own.reverse else turns))


def salvos_of(player: Player) -> list[Salvo]:
    return [_salvo(player, each) for each in player.snapshot.pyro]
