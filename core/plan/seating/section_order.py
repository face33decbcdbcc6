"""The order in which sections take their runs of slots with the least travel."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...assignment import optimal_assignment
from ...base.arrays import Array, dots
from ...geometry.partition import even_subset

# All orders of so many sections are weighed, and so many units are matched for that at the most.
_MOST_SECTIONS, _MOST_MATCHED, _SAMPLE = 12, 6000, 48


def _root(matrix: Array) -> Array:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray((vectors * np.sqrt(values.clip(0))) @ vectors.T)


def _least_travel(old: Array, new: Array) -> float:
    """No match of two shapes has a lower mean of squared distances. This is Gelbrich's bound."""
    a, b = (np.cov(each.T, bias=True) for each in (old, new))
    shared = np.sqrt(np.linalg.eigvalsh(_root(a) @ b @ _root(a)).clip(0)).sum()
    return float(((old.mean(0) - new.mean(0)) ** 2).sum() + np.trace(a + b) - 2 * shared)


def _travel(old: Array, new: Array) -> float:
    """The mean of squared distances in the best match, of a sample."""
    size = min(len(old), len(new), _SAMPLE)
    old, new = (each[even_subset(each, size)[0]] for each in (old, new))
    ways = new[optimal_assignment(old, new)] - old
    return float(dots(ways, ways).mean())


def _by_nearest_slot(groups: Sequence[Array], slots: Array) -> list[int]:
    nearest = [dots(slots - e.mean(0), slots - e.mean(0)).argmin() if len(e) else 0 for e in groups]
    return np.argsort(np.array(nearest), kind="stable").tolist()


def section_order(groups: Sequence[Array], sizes: Sequence[int], slots: Array) -> list[int]:
    """For groups at (k, 3) places, each of which takes so many of the (s, 3) slots in a row."""
    if len(groups) > _MOST_SECTIONS:
        return _by_nearest_slot(groups, slots)
    matched: dict[tuple[int, int], float] = {}
    unit = float(np.var(slots, axis=0).sum()) * 1e-7 or 1.0

    def run_of(at: int, first: int) -> Array:
        return slots[first : first + sizes[at] * bool(len(groups[at]))]

    @cache
    def bound(at: int, first: int) -> float:
        return _least_travel(groups[at], run) if len(run := run_of(at, first)) else 0.0

    def cheapest() -> list[tuple[int, int]]:
        @cache
        def rest(left: frozenset[int], first: int) -> tuple[int, list[tuple[int, int]]]:
            options = []
            for at in sorted(left):
                cost, later = rest(left - {at}, first + sizes[at])
                own = matched.get((at, first), bound(at, first)) * len(run_of(at, first))
                # Whole numbers, so that a tie goes to the list's order on every machine.
                options.append((cost + round(own / unit / 100), [(at, first), *later]))
            return min(options, key=lambda each: each[0], default=(0, []))

        return rest(frozenset(range(len(groups))), 0)[1]

    # Bounds pick an order, and real matches correct those bounds, until the order stays.
    for _ in range(max(4000 >> len(groups), 2)):
        guessed = [e for e in cheapest() if e not in matched and len(run_of(*e))]
        if not guessed or len(matched) * min(max(sizes), _SAMPLE) > _MOST_MATCHED:
            break
        matched |= {(at, first): _travel(groups[at], run_of(at, first)) for at, first in guessed}
    return [at for at, _ in cheapest()]
