"""Lines between neighbors. Two units are linked if each is among the other's nearest."""

import math

import numpy as np

from ..base.arrays import Array, dots, spread, take
from ..geometry.neighbors import pairs_within
from .live import Live
from .trails import Strands
from .world_poses import WorldPoses

# Pairs are looked for this much farther, so that one search serves while units move a little.
_SLACK = 1.25
# With more others than so many in a unit's cell, the search begins with a shorter reach.
_CROWDED, _MOST_HALVINGS = 12, 24
_TIE_BITS = 5


def _nearest(first: Array, second: Array, shares: Array, room: Array) -> Array:
    """Which of some pairs are among as many of the shortest of both ends as those have `room`."""
    ends = np.concatenate((first, second))
    sizes = np.bincount(ends, minlength=len(room))
    if (sizes <= room).all():
        return np.ones(len(first), bool)
    # Keys of 32 bits sort fastest. Equal lengths go by the units' numbers, so no grid flickers.
    bits = 32 - len(room).bit_length()
    steps = (shares * np.float32(2 ** (bits - _TIE_BITS) - 2) + np.float32(0.37)).astype(np.uint32)
    ties = (first + second).astype(np.uint32) * np.uint32(2_654_435_761) >> 32 - _TIE_BITS
    keys = (ends.astype(np.uint32) << bits).reshape(2, -1) | steps << _TIE_BITS | ties
    too_far = np.sort(keys, None).take(np.cumsum(sizes) - sizes + room, mode="clip")
    too_far[sizes <= room] = 2**32 - 1
    return np.asarray((keys < too_far.take(ends).reshape(2, -1)).all(0))


def _crowding(points: Array, reach: float) -> float:
    """How many share a unit's cell, in the mean. Cells that hash alike count as one."""
    cells = np.floor(points / reach).astype(np.int64)
    keys = (cells[:, 0] * 73_856_093 + cells[:, 1] * 19_349_663 + cells[:, 2]) % (
        4 * len(points) + 1
    )
    return float(np.bincount(keys)[keys].mean())


class Links:
    """It keeps the last search. The result is the same with or without that."""

    def __init__(self, player: Live) -> None:
        self._player, self._own = player, player.snapshot.settings
        # The places and the reach of the last search, and its pairs.
        self._search: tuple[Array, float, Array, Array] | None = None
        self._before: Array | None = None

    def _candidates(self, points: Array, reach: float) -> tuple[Array, Array]:
        def drift(since: Array | None) -> float:
            if since is None or since.shape != points.shape:
                return math.inf
            moves = points - since
            return 2.001 * math.sqrt(dots(moves := moves - moves.mean(0), moves).max())

        known, before, self._before = self._search, self._before, points
        if not (known and reach + drift(known[0]) <= known[1] <= 2 * reach):
            # A wider search pays only if it then serves for some frames.
            wide = reach * (_SLACK if 3 * drift(before) < (_SLACK - 1) * reach else 1.0001)
            known = self._search = (points, wide, *pairs_within(points, wide))
        return known[2:]

    def pairs(self, frame: float, now: WorldPoses) -> tuple[Array, Array, Array]:
        """Both ends of each link, and its length as a share of the longest that one may have."""
        reach, sizes = self._own.link_distance(frame), self._player.appearance.sizes(now.scales)
        units = np.flatnonzero(spread(sizes, self._player.count) > 0) if reach else np.zeros(0, int)
        room = np.full(self._player.count, self._own.link_count)
        places = (now.positions - now.positions[0]).astype(np.float32, order="F")
        found, shorter = [(units[:0], units[:0], np.zeros(0))], -1.0
        halvings = 0
        while (
            len(units)
            and halvings < _MOST_HALVINGS
            and _crowding(take(places, units), reach / 2**halvings) > _CROWDED
        ):
            halvings += 1
        for halved in range(halvings, -1, -1) if len(units) > 1 else ():
            points, within = take(places, units), reach / 2**halved
            if halved == _MOST_HALVINGS:
                # Of a heap on one spot, one unit stands for all.
                units = units[np.unique(np.floor(points / within), axis=0, return_index=True)[1]]
                points = take(places, units)
            first, second = self._candidates(points, within)
            gaps = np.sqrt(sum((own.take(first) - own.take(second)) ** 2 for own in points.T))
            near = np.flatnonzero((gaps <= within) & (gaps > shorter))
            first, second, gaps = first.take(near), second.take(near), gaps.take(near)
            if len(units) < len(room):
                first, second = units.take(first), units.take(second)
            kept = np.flatnonzero(_nearest(first, second, gaps / np.float32(within), room))
            found.append((first.take(kept), second.take(kept), gaps.take(kept) / reach))
            if halved:
                room = room - np.bincount(np.r_[first, second], minlength=len(room))
                if len(units := units[room[units] > 0]) < 2:
                    break
                shorter, room = within, room.clip(0)
        first, second, shares = map(np.concatenate, zip(*found, strict=True))
        return first, second, shares

    def at(self, frame: float, now: WorldPoses) -> Strands:
        first, second, shares = self.pairs(frame, now)
        ends, strength = np.stack((first, second), 1), (1 - shares).astype(np.float32)[:, None]
        sizes = self._player.appearance.sizes(now.scales).astype(np.float32)
        sizes = sizes if len(sizes) == 1 else np.minimum(sizes[first], sizes[second])
        colors = spread(now.colors.astype(np.float32, order="C"), self._player.count).take(ends, 0)
        colors[..., 3] *= strength
        radii = np.sqrt(strength) * (sizes[:, None] * np.float32(self._own.link_width / 2))
        points = now.positions.astype(np.float32, order="C").take(ends, 0)
        return Strands(points, radii.repeat(2, 1), colors)
