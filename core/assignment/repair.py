"""Swap pairs of units whose ways cross. The no-collision bound rests on there being none."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, dots, inverse, lengths
from ..work import Progress, Work
from .shortlists import Shortlists


def repair_by_prices(lists: Shortlists, match: Array) -> Work[None]:
    """In a crossing pair one unit prefers the other's slot, so only preferred slots are tested."""
    units, slots, prices = lists.units, lists.slots, lists.prices

    def suspects(rows: Array) -> tuple[Array, Array]:
        own = prices[match[rows]] - dots(units[rows], slots[match[rows]])
        lists.refresh(rows[own > lists.floor[rows]])
        which, column = np.nonzero(lists.costs(rows) < own[:, None])
        firsts, preferred = [rows[which]], [lists.listed[rows[which], column]]
        for at in np.flatnonzero(own > lists.floor[rows]):
            preferred.append(np.flatnonzero(prices - slots @ units[rows[at]] < own[at]))
            firsts.append(np.full(len(preferred[-1]), rows[at]))
        return np.concatenate(firsts), inverse(match)[np.concatenate(preferred)]

    yield from _repair(units, slots, match, np.arange(len(units)), suspects, watch_all=True)


def repair_by_scan(units: Array, slots: Array, match: Array, rows: Array) -> Work[None]:
    """Test `rows` against every unit, where only they can be in a crossing pair."""

    def suspects(rows: Array) -> tuple[Array, Array]:
        taken = slots[match]
        worst = [int(dots(units - units[row], taken - taken[row]).argmin()) for row in rows]
        return rows, np.array(worst)

    yield from _repair(units, slots, match, rows, suspects, watch_all=False)


def _repair(
    units: Array,
    slots: Array,
    match: Array,
    rows: Array,
    suspects: Callable[[Array], tuple[Array, Array]],
    watch_all: bool,
) -> Work[None]:
    """Every swap lowers the total cost, so this ends.

    With `watch_all`, a unit is tested again whenever a slot that it prefers changes hands.
    """
    while len(rows):
        first, second = suspects(rows)
        unit_gaps = units[first] - units[second]
        slot_gaps = slots[match[first]] - slots[match[second]]
        agreement = dots(unit_gaps, slot_gaps)
        crossing = np.flatnonzero(agreement < -1e-9 * lengths(unit_gaps) * lengths(slot_gaps))
        if not len(crossing):
            return
        crossing = crossing[np.argsort(agreement[crossing], kind="stable")]
        a, b = disjoint_pairs(first[crossing], second[crossing], len(units))
        match[a], match[b] = match[b], match[a]
        again = np.zeros(len(units), bool)
        again[first if watch_all else first[crossing]] = True
        again[a] = again[b] = True
        rows = np.flatnonzero(again)
        yield Progress("Matching", 0.95)


def disjoint_pairs(first: Array, second: Array, count: int) -> tuple[Array, Array]:
    """The pairs that come before every other pair with either of their members."""
    place = np.arange(len(first))
    earliest = np.empty(count, np.intp)
    earliest[np.c_[first, second][::-1].ravel()] = np.repeat(place[::-1], 2)
    chosen = (earliest[first] == place) & (earliest[second] == place)
    return first[chosen], second[chosen]
