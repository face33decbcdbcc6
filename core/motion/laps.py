"""Find a lap of a looping formation that ends as it begins."""

import math
from typing import NamedTuple

import numpy as np

from ..base.work import Work
from ..geometry import quaternions
from ..model.playback import Playback
from .live import Live
from .player import Player

# In the scene's lengths, and in radians.
_SAME_PLACE, _SAME_HEADING = 2e-3, 2e-3


class Lap(NamedTuple):
    """`is_all` says that the scene plays nothing else: no cue, route or order goes on after it."""

    first: float
    last: float
    is_all: bool


def closed_lap(player: Live, playback: Playback) -> Work[Lap | None]:
    """A lap from a whole frame of the scene, its first if possible. None if none closes."""
    loop, origin = player.loop, player.snapshot.clock.origin
    if loop < playback.step:
        return None
    # Headings are sure to close only a whole number of laps after the time origin.
    next_lap = origin + max(math.ceil((playback.first - origin) / loop), 0) * loop
    rounded = (
        math.ceil(each / playback.step - 1e-6) * playback.step for each in (next_lap, origin)
    )
    closing: list[tuple[float, int, float]] = []
    for first in dict.fromkeys(each for each in (playback.first, *rounded) if each >= 0):
        ends = yield from player.sample([first, first + loop])
        if (
            np.abs(np.diff(np.dstack((ends.positions, ends.scales)), axis=0)).max(initial=0)
            < _SAME_PLACE
        ):
            turned = quaternions.angles_between(*ends.rotations).max(initial=0)
            closing.append((max(turned, _SAME_HEADING), len(closing), first))
            if turned <= _SAME_HEADING:
                break
    if not closing:
        return None
    first = min(closing)[-1]
    return Lap(first, first + loop, (yield from _is_all(player, playback, first, loop)))


def _is_all(player: Live, playback: Playback, first: float, loop: float) -> Work[bool]:
    """Whether, before the lap and after it, the scene has the units where the lap has them."""
    frames = np.linspace(playback.first, playback.last, 16)
    for frame in frames[(frames < first) | (frames > first + loop)].tolist():
        yield from player.prepare(max(frame, first + loop))
        shown, in_lap = (
            player.targets.at(at).poses if isinstance(player, Player) else player.frame_at(at)
            for at in (frame, first + (frame - first) % loop)
        )
        if not np.allclose(shown.positions, in_lap.positions, 0, _SAME_PLACE):
            return False
    return True
