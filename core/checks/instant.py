"""The figures and broken limits of a single frame, for the overlay and the panel."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.work import finish
from ..geometry.neighbors import closest_pair
from ..model.limits import Limits
from ..model.playback import Playback
from ..motion.player import Player
from .measures import SLACK, motion_values
from .motion import sample_step
from .near_pairs import near_pairs
from .subjects import Subject


class Instant(NamedTuple):
    """The closest pair, the top speed and the broken limits of one frame."""

    distance: float
    pair: tuple[int, int]
    speed: float
    # The units that break a limit.
    breaking: Array


def instant(player: Player, frame: float, limits: Limits, playback: Playback) -> Instant:
    """A frame's figures. It looks only back, so it needs nothing that the preview has not."""
    subject, step = Subject("", player, limits, None, playback), sample_step([player])
    stretch = finish(subject.sampled(frame - step * np.arange(2, -1, -1)))
    values = motion_values(
        stretch.positions, stretch.headings, stretch.heights, np.full(2, step / playback.fps)
    )
    if subject.row_stride:
        del values["max_acceleration"]
    seen, breaking = stretch.presence[-1] > 0, np.zeros(player.count, bool)
    for name, rows in values.items():
        breaking |= seen & (rows[-1] > (limits.on(name) or np.inf) * (1 + SLACK))
    units = np.flatnonzero(subject.counted(stretch)[-1])
    distance, first, second = closest_pair(stretch.positions[-1].T[units])
    radii = subject.sizes(stretch.between(1))[-1] * (limits.min_distance / 2 or subject.radii)
    if distance < 2 * radii.max(initial=0) * (1 - SLACK) or len(units) < np.count_nonzero(radii):
        pairs = near_pairs(stretch.positions[[-1, -1]], np.array([radii] * 2), np.zeros(2), None)
        breaking[np.r_[pairs.first, pairs.second]] = True
    speeds = np.hypot(values["max_speed_xy"], values["max_speed_up"])[-1]
    closest = sorted(units[[first, second]].tolist()) if first >= 0 else [-1, -1]
    return Instant(
        distance,
        (closest[0], closest[1]),
        float(speeds[seen].max(initial=0)),
        np.flatnonzero(breaking),
    )
