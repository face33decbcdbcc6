"""Match fewer points to more."""

import numpy as np

from ..base.arrays import Array, dots
from ..base.work import Progress, Work
from ..geometry.partition import kd_order
from .matcher import Matcher

# Past so many pairs of points, an even share of the larger set stands for it.
MOST_EXACT = 1_000_000


def match_some(sources: Array, targets: Array) -> Work[Array]:
    """(n,): the target of each of (n, 3) sources, or -1 for those that are left over."""
    if len(sources) > len(targets):
        match = np.full(len(sources), -1)
        match[(yield from match_some(targets, sources))] = np.arange(len(targets))
        return match
    if len(sources) < len(targets) and len(sources) * len(targets) <= MOST_EXACT:
        return (yield from _by_shortest_paths(sources, targets))
    chosen = np.arange(len(targets))
    if len(sources) < len(targets):
        chosen = kd_order(targets)[np.arange(len(sources)) * len(targets) // len(sources)]
    return (
        chosen[(yield from Matcher({}).optimal(sources, targets[chosen], {}))]
        if len(chosen)
        else chosen
    )


def _by_shortest_paths(sources: Array, targets: Array) -> Work[Array]:
    """Each source in turn takes the cheapest chain of moves that ends on a free target."""
    costs = dots(gaps := sources[:, None] - targets, gaps)
    match, holder, prices = (
        np.full(len(sources), -1),
        np.full(len(targets), -1),
        np.zeros(len(targets)),
    )
    for source in range(len(sources)):
        lengths, came_from = costs[source] + prices, np.full(len(targets), source)
        is_open = np.ones(len(targets), bool)
        while holder[end := int(np.where(is_open, lengths, np.inf).argmin())] >= 0:
            is_open[end], onward = False, costs[holder[end]] + prices
            onward += lengths[end] - onward[end]
            is_shorter = is_open & (onward < lengths)
            lengths[is_shorter], came_from[is_shorter] = onward[is_shorter], holder[end]
        prices[~is_open] += lengths[end] - lengths[~is_open]
        while end >= 0:
            holder[end] = mover = came_from[end]
            match[mover], end = end, match[mover]
        yield Progress("Matching", source / len(sources))
    return match
