"""The ways of the picked units in the morph on screen, which can be dragged."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..core.base.arrays import Array
from ..core.model.vias import vias_in
from ..core.motion.player import Player
from ..core.motion.view import CueView
from . import highlights, sketch

# The shares of the morph's time at which a way is drawn.
TIMES = np.linspace(0, 1, 51)
_MOST = 100


class PickedWays(NamedTuple):
    """A cue, (u,) of its units, and their (times, u, 3) places in the world."""

    cue: CueView
    units: Array
    places: Array


def picked_ways(formation: Any, player: Player, frame: float) -> PickedWays | None:
    view = player.view
    cue = view.listed[min(formation.active_cue, len(view.listed) - 1)]
    cue = cue if cue.is_on_screen(frame) else view.cue_on(frame)
    picked = highlights.picked(formation.id_data, player.count)
    if not (len(picked) and cue.is_seated and cue.takes_vias):
        return None
    units = np.intersect1d(picked, cue.units)
    if not len(units := units[:: len(units) // _MOST + 1]):
        return None
    ways = cue.ways_of(units, TIMES)
    return PickedWays(cue, units, cue.in_world(ways.reshape(-1, 3), frame).reshape(ways.shape))


def lines(formation: Any, player: Player, frame: float) -> Iterator[sketch.Lines]:
    if ways := picked_ways(formation, player, frame):
        segments = np.stack((ways.places[:-1], ways.places[1:]), axis=2).reshape(-1, 2, 3)
        yield sketch.Lines(segments, sketch.PICKED, 2)
        vias = (e for e in vias_in(ways.cue.settings.vias) if np.isin(e.units, ways.units).any())
        if points := [via.point for via in vias]:
            places = ways.cue.in_world(np.array(points), frame)
            yield sketch.marks(places, 0.6 * formation.unit_radius, sketch.MARKED)
