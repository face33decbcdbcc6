"""Swap pairs of units whose ways cross. The no-collision bound rests on there being none."""

from collections.abc import Callable

import numpy as np

from ..base.arrays import Array, dots, inverse, lengths
from ..base.work import Progress, Work
from .shortlists import Shortlists

# Later rounds find too few swaps to pay.
_GREEDY_ROUNDS = 8


def repair_by_prices(lists: Shortlists, match: Array) -> Work[None]:
    """Swap the crossing pairs of `match`, in place.

    In a crossing pair one unit prefers the other's slot, so only preferred slots are tested.
    """
    count = len(match)
    fans = preferred = np.empty(0, np.intp)

    def suspects(rows: Array) -> tuple[Array, Array]:
        nonlocal fans, preferred
        changed = np.zeros(count, bool)
        changed[rows] = True
        kept = ~changed[fans]
        parts = [(fans[kept], preferred[kept])]
        for part in np.array_split(rows, len(rows) // 512 + 1):
            parts += lists.cheaper_than(part, match[part])
        fans, preferred = map(np.concatenate, zip(*parts, strict=True))
        holders = inverse(match)[preferred]
        due = changed[fans] | changed[holders]
        return fans[due], holders[due]

    yield from _repair(lists.units, lists.slots, match, np.arange(count), suspects)


def repair_by_scan(units: Array, slots: Array, match: Array, rows: Array) -> Work[None]:
    """Swap the crossing pairs of `match` in place, given that each includes one of `rows`."""

    def suspects(rows: Array) -> tuple[Array, Array]:
        taken = slots[match]
        worst = [int(dots(units - units[row], taken - taken[row]).argmin()) for row in rows]
        return rows, np.array(worst)

    yield from _repair(units, slots, match, rows, suspects)


def _repair(
    units: Array,
    slots: Array,
    match: Array,
    rows: Array,
    suspects: Callable[[Array], tuple[Array, Array]],
) -> Work[None]:
    """Swap crossing pairs until none is left. Every swap lowers the total cost.

    `suspects` gives the pairs to test after `rows` changed.
    """
    while len(rows):
        first, second = suspects(rows)
        taken = slots[match]
        agreement = np.zeros(len(first))
        for here, there in zip(units.T.copy(), taken.T.copy(), strict=True):
            agreement += (here[first] - here[second]) * (there[first] - there[second])
        opposed = np.flatnonzero(agreement < 0)
        opposed = opposed[np.argsort(agreement[opposed], kind="stable")]
        first, second = first[opposed], second[opposed]
        gaps = [lengths(each.take(first, 0) - each.take(second, 0)) for each in (units, taken)]
        crossing = agreement[opposed] < -1e-9 * gaps[0] * gaps[1]
        again = _swap_greedily(match, first[crossing], second[crossing])
        again[first[crossing]] = True
        rows = np.flatnonzero(again)
        yield Progress("Matching", 0.95)


def _swap_greedily(match: Array, first: Array, second: Array) -> Array:
    """An (n,) mask of the units swapped in `match`: pairs in order, each unit once at most."""
    swapped = np.zeros(len(match), bool)
    for _ in range(_GREEDY_ROUNDS):
        a, b = disjoint_pairs(first, second, len(match))
        match[a], match[b] = match[b], match[a]
        swapped[a] = swapped[b] = True
        left = ~(swapped[first] | swapped[second])
        first, second = first[left], second[left]
    return swapped


def disjoint_pairs(first: Array, second: Array, count: int) -> tuple[Array, Array]:
    """Two (pairs,) index arrays: the pairs that share no member with any earlier pair."""
    place = np.arange(len(first))
    earliest = np.empty(count, np.intp)
    earliest[np.c_[first, second][::-1].ravel()] = np.repeat(place[::-1], 2)
    chosen = (earliest[first] == place) & (earliest[second] == place)
    return first[chosen], second[chosen]
