"""Each unit's cheapest slots, so that a bid need not look at them all."""

import math
from typing import Any

import numpy as np

from ..base.arrays import Array, dots
from .leaves import LEAF, Leaves

LENGTH = 48
_LIST_ALL_BELOW = 400
_SCAN_ALL_BELOW = 1500
_CHUNK = 200_000


def _with_ones(points: Array) -> Array:
    return np.c_[points, np.ones(len(points))]


def lowest_costs(units: Array, slots: Array, prices: Array) -> Array:
    """The (n,) least `price - unit . slot` of each unit. The slots are in kd order."""
    if len(slots) >= _SCAN_ALL_BELOW:
        return Shortlists(units, slots, prices, length=4).lowest()
    offers, bidders = np.r_[-slots.T, prices[None]], _with_ones(units)
    rows = max(8, _CHUNK // len(slots))
    return np.concatenate(
        [(bidders[at : at + rows] @ offers).min(1) for at in range(0, len(units), rows)]
    )


class Shortlists:
    """The cheapest slots of each unit, and a `floor` under the cost of all its other slots.

    Prices only rise, so a floor stays valid.
    """

    def __init__(self, units: Array, slots: Array, prices: Array, length: int) -> None:
        self.units, self.slots, self.prices = units, slots, prices
        count = len(units)
        self._leaves = Leaves(slots, prices) if len(slots) >= _SCAN_ALL_BELOW else None
        # How many leaves a search starts with.
        self._breadth = 6 * slots.shape[1] - 4 + 2 * max(length - LENGTH, 0) // LEAF
        if len(slots) <= _LIST_ALL_BELOW:
            self.listed = np.tile(np.arange(len(slots)), (count, 1))
            self.gains = units @ slots.T
            self.floor = np.full(count, np.inf)
        else:
            self.listed = np.zeros((count, length), np.intp)
            self.gains = np.zeros((count, length))
            # No floor yet: a list is drawn up when its unit first bids.
            self.floor = np.full(count, -np.inf)

    def costs(self, rows: Array) -> Array:
        """The (rows, length) present costs of these units' listed slots."""
        costs = self.prices.take(self.listed.take(rows, 0))
        costs -= self.gains.take(rows, 0)
        return costs

    def lowest(self) -> Array:
        """The (n,) cost of each unit's cheapest slot."""
        parts = np.array_split(np.arange(len(self.units)), len(self.units) // 2048 + 1)
        return np.concatenate([self._current_costs(rows)[0].min(1) for rows in parts])

    def cheaper_than(self, rows: Array, held: Array) -> list[tuple[Array, Array]]:
        """Batches of (units, slots) pairs in which the slot costs less than the one `held`."""
        own = self.prices[held] - dots(self.units[rows], self.slots[held])
        self.refresh(rows[own > self.floor[rows]])
        which, column = np.nonzero(self.costs(rows) < own[:, None])
        pairs = [(rows[which], self.listed[rows[which], column])]
        for at in np.flatnonzero(own > self.floor[rows]):
            slots = np.flatnonzero(self.prices - self.slots @ self.units[rows[at]] < own[at])
            pairs.append((np.full(len(slots), rows[at]), slots))
        return pairs

    def best_offers(self, rows: Array) -> tuple[Array, Array]:
        """The (rows,) cheapest slot of each unit, and the (rows,) margin over its next."""
        costs, best = self._current_costs(rows)
        each = np.arange(len(rows))
        cheapest = costs[each, best]
        costs[each, best] = np.inf
        second = costs[each, costs.argmin(1)]
        return self.listed[rows, best], np.minimum(second, self.floor[rows]) - cheapest

    def evict_in_turn(self, unit: int, owner: Array, step: float) -> None:
        """Have a unit bid, then the one that it evicts, and so on until a free slot is taken.

        Most of a match's time goes here, so it makes the fewest calls that it can.
        """
        prices, listed, gains, floors = self.prices, self.listed, self.gains, self.floor
        take, costs = prices.take, np.empty(listed.shape[1])
        cheapest_column, subtract = costs.argmin, np.subtract
        # These read and write plain numbers, in a third of numpy's time.
        views: list[Any] = [rows.data for rows in (costs, prices, owner, floors, listed)]
        cost_of, price_of, owner_of, floor_of, slot_of = views
        while unit >= 0:
            subtract(take(listed[unit]), gains[unit], costs)
            best = cheapest_column()
            cheapest, floor = cost_of[best], floor_of[unit]
            if cheapest > floor:
                slot, margin = self._offer_from_new_lists(unit, costs, owner)
            else:
                cost_of[best] = math.inf
                second = cost_of[cheapest_column()]
                slot, margin = slot_of[unit, best], (second if second < floor else floor) - cheapest
            price_of[slot] += margin + step
            owner_of[slot], unit = unit, owner_of[slot]

    def _offer_from_new_lists(self, row: int, costs: Array, owner: Array) -> tuple[int, float]:
        """The cheapest slot of a unit whose list has run out, and the margin over its next."""
        # The holders of these slots are evicted next, and many lists cost little more than one.
        near = owner[self.listed[row][costs.argsort()[:24]]]
        near = near[near >= 0]
        self.refresh(np.append(near[self.costs(near).min(1) > self.floor[near]], row))
        slots, margins = self.best_offers(np.array([row]))
        return int(slots[0]), float(margins[0])

    def _current_costs(self, rows: Array) -> tuple[Array, Array]:
        """Listed costs, sure to include each unit's cheapest slot, and the column of that slot."""
        costs = self.costs(rows)
        best = costs.argmin(1)
        stale = np.flatnonzero(costs[np.arange(len(rows)), best] > self.floor[rows])
        if len(stale):
            self.refresh(rows[stale])
            costs[stale] = self.costs(rows[stale])
            best[stale] = costs[stale].argmin(1)
        return costs, best

    def refresh(self, rows: Array) -> None:
        """Draw up these units' lists anew, at the present prices."""
        leaves = self._leaves
        searched = self._breadth
        while leaves and len(rows) and searched * LEAF * 4 < len(self.slots):
            leaves.note_use(len(rows))
            size = max(1, _CHUNK // max(searched * LEAF * 4, 4 * leaves.count))
            parts = [rows[at : at + size] for at in range(0, len(rows), size)]
            short = np.concatenate([self._search(part, leaves, searched) for part in parts])
            if searched == self._breadth and len(rows) >= 200 and len(short) > 0.4 * len(rows):
                # Some shapes tie along a whole ray. A search that mostly falls short is wasted.
                self._breadth = searched * 3 // 2
            rows = short
            searched *= 3
        if len(rows):
            self._scan(rows)

    def _search(self, rows: Array, leaves: Leaves, searched: int) -> Array:
        """The rows whose lists fall short, after filling them from the most promising leaves."""
        slots, costs, floor = leaves.search(self.units[rows], searched)
        return rows[self._keep_cheapest(rows, slots, costs, floor) < 3]

    def _scan(self, rows: Array) -> None:
        offers = np.r_[-self.slots.T, self.prices[None]]
        size = max(4, _CHUNK // len(self.slots))
        for at in range(0, len(rows), size):
            part = rows[at : at + size]
            self._keep_cheapest(part, None, _with_ones(self.units[part]) @ offers, np.inf)

    def _keep_cheapest(
        self, rows: Array, slots: Array | None, costs: Array, floor: Array | float
    ) -> Array:
        """How many slots lie below each row's floor, after listing its cheapest ones."""
        length = self.listed.shape[1]
        kept = costs.argpartition(length, axis=1)[:, : length + 1]
        flat = kept + np.arange(0, costs.size, costs.shape[1])[:, None]
        costs = costs.take(flat)
        listed = (kept if slots is None else slots.take(flat))[:, :length]
        self.listed[rows] = listed
        self.gains[rows] = self.prices.take(listed) - costs[:, :length]
        # The slack covers the rounding of costs that are rebuilt from gains.
        self.floor[rows] = floor = np.minimum(floor, costs[:, length]) + 1e-13
        return (costs[:, :length] <= floor[:, None]).sum(1)
