"""Ways to match equally many units and slots, and the memory of solved matches."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from .. import assignment
from ..base.arrays import Array, inverse
from ..base.cache import SOLUTIONS, TALLY
from ..base.digest import digest
from ..base.work import Work
from ..geometry.neighbors import typical_spacing
from ..geometry.partition import shape_of, split_match
from ..sampling.thinning import close_pairs
from .mirrored import mirrored_match

_DRAFTS = itertools.count()


class Matcher:
    """Solves each pair of shapes once. A match saved in the file wins over a fresh one."""

    def __init__(self, saved: Mapping[str, Array]) -> None:
        """`saved` has matches by the digest of their two shapes."""
        self._saved = saved
        # Matchers with the same key give the same matches.
        self.key = digest(saved)

    def optimal(self, sources: Array, targets: Array, used: dict[str, Array]) -> Work[Array]:
        """(n,): the target of each of (n, 3) sources. It is also put in `used`, by its digest."""
        shapes = shape_of(sources), shape_of(targets)
        key = digest(shapes)
        match = self._saved.get(key)
        if match is None:
            match = SOLUTIONS.find((Matcher, key))
        if match is None:
            match = yield from self._solve(key, *shapes)
        used[key] = match
        return match

    def _solve(self, key: str, sources: Array, targets: Array) -> Work[Array]:
        match = yield from mirrored_match(sources, targets)
        TALLY["assignment"] += 1
        return SOLUTIONS.put((Matcher, key), match.astype(np.int32))


class DraftMatcher(Matcher):
    """Never solves: it stands in with an earlier match, so that a drag does not stall."""

    def __init__(self, saved: Mapping[str, Array], earlier: Sequence[Array]) -> None:
        super().__init__(saved)
        self._earlier = earlier
        self._calls = 0
        self.key = f"draft {next(_DRAFTS)}"

    def optimal(self, sources: Array, targets: Array, used: dict[str, Array]) -> Work[Array]:
        """(n,) as `Matcher.optimal`, where that is known, and else a match that stands in."""
        self._calls += 1
        return (yield from super().optimal(sources, targets, used))

    def _solve(self, key: str, sources: Array, targets: Array) -> Work[Array]:
        yield from ()
        for match in self._earlier[self._calls - 1 : self._calls]:
            if len(match) == len(sources):
                return match
        return split_match(sources, targets)


class RoughMatcher(DraftMatcher):
    """Never solves, and gives the same whatever has been solved."""

    def __init__(self) -> None:
        super().__init__({}, ())
        self.key = "rough"

    def optimal(self, sources: Array, targets: Array, used: dict[str, Array]) -> Work[Array]:
        yield from ()
        return split_match(sources, targets)


def rank_numbers(positions: Array) -> Array:
    """(n,): each point's rank, from the front. Points less than half a spacing deep share one."""
    depth = positions[:, 1] - positions[:, 1].min()
    order = np.argsort(depth, kind="stable")
    spacing = typical_spacing(positions)
    starts = np.r_[True, np.diff(depth[order]) > 0.25 * spacing]
    group = np.cumsum(starts) - 1
    # Scattered points have no gaps between ranks, so long groups are cut into bands.
    band = np.floor((depth[order] - depth[order][starts][group]) / (0.75 * spacing))
    return (np.cumsum(starts | np.r_[False, np.diff(band) > 0]) - 1)[inverse(order)]


def by_ranks(sources: Array, targets: Array) -> Array:
    """(n,): each source's target, with ranks filled from the front, each from left to right."""
    target_ranks = rank_numbers(targets)
    slot_order = np.lexsort((targets[:, 0], target_ranks))
    queue = np.lexsort((sources[:, 0], rank_numbers(sources)))
    queue = queue[np.lexsort((sources[queue, 0], target_ranks[slot_order]))]
    return slot_order[inverse(queue)]


def already_there(sources: Array, targets: Array, reach: float) -> tuple[Array, Array]:
    """Indices of the sources and targets that pair up within `reach`, the nearest first."""
    # Farther than a few spacings, the pairs would number n squared and mean nothing.
    reach = min(reach, 4 * typical_spacing(targets))
    # Rounded, so that equal distances tie on every machine.
    both = np.round(np.concatenate((sources, targets)), 7)
    earlier, later, gaps = close_pairs(both, round(reach, 7) + 1e-6)
    across = np.flatnonzero((earlier < len(sources)) & (later >= len(sources)))
    pairs = np.stack((earlier, later))[:, across[np.argsort(gaps[across], kind="stable")]]
    kept = [np.empty((2, 0), np.intp)]
    taken = np.zeros(len(both), bool)
    while pairs.size:
        kept.append(np.array(assignment.disjoint_pairs(pairs[0], pairs[1], len(both))))
        taken[kept[-1]] = True
        pairs = pairs[:, ~taken[pairs].any(0)]
    source, target = np.concatenate(kept, axis=1)
    return source, target - len(sources)
