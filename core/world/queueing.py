"""How the slots of any layout fall in behind each other, in a few lanes.

The layout is stretched along the way by a `pace`, and each slot drops back by less than a rank.
Slots that come near each other sideways keep their order, so they never meet on the way in.
"""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, inverse
from ..base.cache import memoized
from ..geometry.neighbors import closest_pair, pairs_within, typical_spacing

# The most that a slot drops back, in spacings.
_MOST_DELAY = 0.9
SLICES = 16
# How much more a way aside counts, in telling who is behind whom.
_ASIDE = 4


class Block(NamedTuple):
    """A layout as ranks and files."""

    # (n, 2): across and behind.
    slots: Array
    left: float
    right: float
    front: float
    back: float
    spacing: float

    @staticmethod
    def of(slots: Array) -> "Block":
        flat = np.round(slots[:, :2], 6)
        (left, front), (right, back) = flat.min(0), flat.max(0)
        typical = typical_spacing(flat)
        spacing = min(max(closest_pair(flat)[0], typical / 2), typical)
        return Block(flat, left, right, front, back, spacing)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def files(self) -> int:
        return round(self.width / self.spacing) + 1

    @property
    def rank_gap(self) -> float:
        """The least way from a slot to one behind it."""
        return max(closest_pair(self.slots * (_ASIDE, 1))[0], self.spacing)

    def is_wider_than(self, low: Array, high: Array) -> Array:
        """(k,): whether it reaches past each of (k,) pairs of limits to its sides."""
        return (low > self.left) | (high < self.right)


def outer_slots(block: Block) -> Array:
    """The indices of the slots at both sides of each of some slices, from front to back."""
    across, behind = block.slots.T
    part = np.rint((behind - block.front) / max(block.back - block.front, 1e-9) * SLICES)
    order = np.lexsort((across, part))
    ends = np.flatnonzero(np.diff(part[order], prepend=-1, append=-1))
    return np.asarray(order[np.union1d(ends[:-1], ends[1:] - 1)])


class CueInPlay(NamedTuple):
    """Where one cue puts the units, and each unit's share in that cue."""

    # The cue's place in time.
    number: int
    share: Any
    # Gives their places at rest, and which of them are there.
    find: Callable[[], tuple[Array, Array]]


def _lane_of(block: Block, lanes: int, across: Array) -> Array:
    share = (across - block.left + block.spacing / 2) / (block.width + block.spacing)
    return np.clip(np.floor(share * lanes + 1e-6), 0, lanes - 1)


def _delayer(
    block: Block, lanes: int, packed: float, spine: float, slots: Array
) -> Callable[[float], Array]:
    """A function from a pace to the (n,) delays of slots. It gives up at one past the most."""
    spacing = block.spacing
    lane = _lane_of(block, lanes, slots[:, 0])
    order = np.lexsort((slots[:, 0], slots[:, 1], lane))
    (across, behind), lane = slots[order].T, lane[order]
    first, second = pairs_within(slots[order], 2.3 * spacing + 2 * spine)
    leads = (behind[first] < behind[second]) | (
        (behind[first] == behind[second]) & (first < second)
    )
    first, second = np.where(leads, (first, second), (second, first))
    beside = np.abs(across[first] - across[second]) / spacing
    grazing = (lane[first] != lane[second]) & (beside < 0.999)
    first, second = first[grazing], second[grazing]
    needs, packed = packed * np.sqrt(1 - beside[grazing] ** 2) + spine, packed + spine

    def delays(pace: float) -> Array:
        # Taking these off makes a lane's spacing a running maximum, which each lane restarts.
        marks = np.arange(len(lane)) * packed
        marks = marks - lane * (np.ptp(behind) * pace + (marks[-1] + spacing) * 2 * pace)
        places = behind * pace
        for _ in range(50):
            places = np.maximum.accumulate(places - marks) + marks
            late = places[first] + needs > places[second] + 1e-4 * spacing
            if not late.any() or (places / pace - behind).max() > 2 * spacing:
                break
            np.maximum.at(places, second[late], places[first[late]] + needs[late])
        return (places / pace - behind)[inverse(order)]

    return delays


@memoized()
def _least_pace(block: Block, lanes: int, packed: float, spine: float) -> float:
    """The least stretch along the way at which no slot must drop back too far."""
    delays, most = _delayer(block, lanes, packed, spine, block.slots), _MOST_DELAY * block.spacing
    low = high = 1.0
    while delays(high).max() > most and high < 1000:
        low, high = high, 2 * high
    while high > 1.02 * low:
        middle = (low + high) / 2
        low, high = (middle, high) if delays(middle).max() > most else (low, middle)
    return high


class Lanes:
    """The files of a block, merged into as many lanes as fit through a gap."""

    def __init__(self, block: Block, width: float, packed: float, spine: float) -> None:
        """Lanes for `block` in a gap of `width`, with the units' spines `packed` metres apart."""
        self.block, self._packed, self._spine = block, min(packed, block.spacing), spine
        merged = -(-block.files // (int(width / self._packed + 1e-6) + 1))
        self._count = -(-block.files // merged)
        # The least width at which every file still has a lane of its own.
        self.roomy = (block.files - 1) * self._packed
        self.pace = _least_pace(block, self._count, self._packed, spine) if merged > 1 else 1.0
        self._seats: dict[int, Array] = {}

    def afresh(self) -> "Lanes":
        own = copy.copy(self)
        own._seats = {}
        return own

    def seats(self, slots: Array, there: Array | slice = slice(None)) -> Array:
        """(n, 2): where across the block each slot's lane is, and how far the slot drops back."""
        block, flat = self.block, np.round(slots[:, :2], 6)
        seats = np.zeros(flat.shape)
        share = (
            _lane_of(block, self._count, flat[:, 0]) / (self._count - 1) if self._count > 1 else 0.5
        )
        seats[:, 0] = block.left + block.width * share
        if len(flat[there]):
            delays = np.minimum(
                _delayer(block, self._count, self._packed, self._spine, flat[there])(self.pace),
                2 * block.spacing,
            )
            seats[there, 1] = delays - delays.max() / 2
        return seats

    def seats_of(self, widest: Block) -> Array:
        """The (n, 2) `seats` of the widest layout on its way."""
        if -1 not in self._seats:
            self._seats[-1] = self.seats(widest.slots)
        return self._seats[-1]

    def seats_in(self, cue: CueInPlay) -> Array:
        """The (n, 2) `seats` of the units as a cue has placed them."""
        if cue.number not in self._seats:
            self._seats[cue.number] = self.seats(*cue.find())
        return self._seats[cue.number]
