"""The auction algorithm, with prices handed down from coarser copies of the problem.

Slot j costs unit i `price[j] - units[i] . slots[j]`. A free unit bids its cheapest slot up until
its second choice is cheaper by `step`. In the end every unit is within `step` of its best.
"""

import numpy as np

from ..base.arrays import Array, dots, inverse
from ..base.work import Progress, Work
from ..geometry.neighbors import typical_spacing
from .repair import repair_by_prices
from .shortlists import LENGTH, Shortlists, lowest_costs

_COARSEST = 100
_TOLERANCE = 1e-3
_ROUND = 2048
# With this few free units, following each chain of evictions beats a round of array calls.
_FEW = 12
# A shortlist covers the slots within this many steps of the best.
_COVER = 48


def multiscale_auction(units: Array, slots: Array) -> Work[Array]:
    """The (n,) slot of each unit.

    Both (n, d) sets are in kd order and come from sets of unit RMS radius.
    """
    levels = [(units, slots)]
    while len(levels[-1][0]) > _COARSEST:
        levels.append((_coarsened(levels[-1][0]), _coarsened(levels[-1][1])))
    auction = None
    for level_units, level_slots in reversed(levels):
        cell = typical_spacing(level_units) * typical_spacing(level_slots)
        cell = max(cell, 0.5 / len(level_units))
        if auction is None:
            prices, step = dots(level_slots, level_slots) / 2, max(0.3, cell)
        else:
            prices, step = auction.prices_for(level_slots), cell
        length = _list_length(level_slots, cell)
        # The finest level is tightened afterwards, only as far as it needs to be.
        last_step = (0.25 if level_units is units else 0.05) * cell
        if auction and level_units is units:
            # Past a few cells, a step would leave too many crossings to repair.
            last_step = max(last_step, min(auction.tolerable_step(), 8 * cell))
        auction = Auction(level_units, level_slots, prices, length, len(level_units) / len(units))
        yield from auction.run(max(step, last_step), last_step)
    assert auction is not None
    yield from auction.tighten()
    match = auction.match()
    yield from repair_by_prices(auction.lists, match)
    return match


def _list_length(slots: Array, step: float) -> int:
    """A shortlist length that outlasts a few bids on each slot. Slots on a curve need more."""
    sample = slots[:: len(slots) // 15 + 1]
    within = [(dots(slots - slot, slots - slot) < _COVER * step).sum() for slot in sample]
    affordable = min(8 * LENGTH, 20_000_000 // len(slots), len(slots) // 8)
    return int(max(LENGTH, min(np.median(within), affordable)))


def _coarsened(points: Array) -> Array:
    """The mean of every four consecutive points."""
    starts = np.arange(0, len(points), 4)
    return np.add.reduceat(points, starts) / np.diff(starts, append=len(points))[:, None]


class Auction:
    """The bidding of n units for n slots at one level of detail. It raises `prices` in place."""

    def __init__(
        self, units: Array, slots: Array, prices: Array, length: int, share: float
    ) -> None:
        self.units, self.slots, self.prices = units, slots, prices
        self.lists = Shortlists(units, slots, prices, length)
        self.owner = np.full(len(units), -1)
        self.step = 0.0
        self._share = share
        self._phases = 0

    def match(self) -> Array:
        """The (n,) slot of each unit."""
        return inverse(self.owner)

    def tolerable_step(self) -> float:
        """A step that alone keeps a match like this one within the tolerance."""
        return _TOLERANCE * (1 - float(dots(self.units, self.slots[self.match()]).mean()))

    def prices_for(self, finer_slots: Array) -> Array:
        """The (m,) highest prices at which some unit here would still want each finer slot."""
        best = lowest_costs(self.units, self.slots, self.prices)
        return -lowest_costs(finer_slots, self.units, -best)

    def run(self, first_step: float, last_step: float) -> Work[None]:
        """Run phases with ever smaller steps."""
        self.step = first_step
        # Handed-down prices can be so far off that small steps turn into a price war.
        for patience in (40, 40, 40, np.inf):
            if (yield from self._phase(patience * len(self.units) + 20_000)):
                break
            self.step *= 8
        while self.step > last_step:
            self.step = self.step / 4 if self.step > 6 * last_step else last_step
            yield from self._phase()

    def tighten(self) -> Work[None]:
        """Go on until the prices prove that the match is within the tolerance."""
        for _ in range(12):
            match = self.match()
            gains = dots(self.units, self.slots[match])
            half_cost = len(match) - gains.sum()
            regret = (self.prices[match] - gains - self.lists.lowest()).sum()
            if regret * (1 + _TOLERANCE) <= _TOLERANCE * half_cost or half_cost < 1e-9:
                return
            self.step /= 4
            yield from self._phase()

    def _phase(self, max_bids: float = np.inf) -> Work[bool]:
        """Whether all slots get taken within `max_bids`, when freed at their present prices."""
        self._phases += 1
        progress = Progress("Matching", self._share * self._phases / (self._phases + 1))
        self.owner.fill(-1)
        free = np.arange(len(self.units))
        while len(free) > _FEW:
            max_bids -= min(len(free), _ROUND) + 30
            if max_bids < 0:
                return False
            # Bounded rounds keep the work interruptible, and its temporaries in the CPU cache.
            free = np.concatenate((free[_ROUND:], self._bid_together(free[:_ROUND])))
            yield progress
        for unit in free.tolist():
            self.lists.evict_in_turn(unit, self.owner, self.step)
            yield progress
        return True

    def _bid_together(self, bidders: Array) -> Array:
        """The units that are free after one round in which all `bidders` bid at once."""
        wanted, margins = self.lists.best_offers(bidders)
        by_margin = np.argsort(margins, kind="stable")
        previous = self.owner[wanted]
        # With repeated indices the last write stands, which is the highest bid.
        self.owner[wanted[by_margin]] = bidders[by_margin]
        won = self.owner[wanted] == bidders
        self.prices[wanted[won]] += margins[won] + self.step
        after = np.where(won, previous, bidders)
        return after[after >= 0]
