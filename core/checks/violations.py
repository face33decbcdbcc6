"""Gather broken limits into breaches: one for each unbroken violation by one set of units."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array
from ..geometry.components import components

# Of one kind, in one report. The rest are counted.
MOST_LISTED, MOST_PAIRS = 100, 2000
_ROUNDING = 1e-9


class Breach(NamedTuple):
    """One violation, and its worst moment."""

    # The greater, the worse.
    badness: float
    first: float
    last: float
    frame: float
    value: float
    # Their indices, the worst first.
    units: Array
    # For two units that are too near: the distance that they need.
    needed: float = 0.0


def and_others(breach: Breach, named: int = 1) -> str:
    """The end of a sentence about the worst units, which counts the others."""
    others = len(breach.units) - named
    return f", with {others:,} more unit{'s' * (others > 1)}" if others else ""


class Violations:
    """The breaches of one rule. Those that are at most `pause` frames apart are one."""

    def __init__(self, code: str, pause: float, describe: Callable[[Breach], str]) -> None:
        self.code, self.describe, self._pause = code, describe, pause + _ROUNDING
        # How many are over, listed or not, and how many a report lists.
        self.count, self.most = 0, MOST_LISTED
        self._closed: list[Breach] = []

    def _keep(self, breaches: Iterable[Breach]) -> None:
        self._closed += breaches
        if len(self._closed) > 2 * self.most:
            self._closed.sort(key=lambda each: -each.badness)
            del self._closed[self.most + 1 :]

    def _close_all(self) -> None:
        raise NotImplementedError

    def worst(self) -> list[Breach]:
        """Ends them. Returns all, or at least one more than a report lists, and those the worst."""
        self._close_all()
        return self._closed


class UnitViolations(Violations):
    """A rule that each unit keeps by itself. A breach lasts for as long as some unit breaks it."""

    def __init__(self, code: str, pause: float, describe: Callable[[Breach], str]) -> None:
        super().__init__(code, pause, describe)
        # The breach that may go on, and the (n,) worst value of each unit in it.
        self._open: tuple[Breach, Array] | None = None

    def add(self, spans: Array, frames: Array, values: Array, broken: Array) -> None:
        """Record (k, n) values where they are `broken`, in time order.

        Each row is of one of the (k,) frames, and stands for one of the (k, 2) spans of them.
        """
        rows = np.flatnonzero(broken.any(1))
        gaps = spans[rows[1:], 0] - spans[rows[:-1], 1]
        for part in filter(len, np.split(rows, np.flatnonzero(gaps > self._pause) + 1)):
            own = np.where(broken[part], values[part], -np.inf)
            at, unit = np.unravel_index(own.argmax(), own.shape)
            value, ends = float(own[at, unit]), (spans[part[0], 0], spans[part[-1], 1])
            self._join(Breach(value, *ends, frames[part[at]], value, np.array([unit])), own.max(0))

    def _join(self, breach: Breach, values: Array) -> None:
        if self._open and breach.first - self._open[0].last <= self._pause:
            before, earlier = self._open
            # Rounding must not move a steady breach's worst moment along.
            worst = breach if breach.badness > before.badness + _ROUNDING else before
            breach = worst._replace(first=before.first, last=breach.last)
            values = np.maximum(values, earlier)
        else:
            self._close_all()
        self._open = breach, values

    def _close_all(self) -> None:
        if self._open:
            (breach, values), self._open = self._open, None
            values[breach.units[0]] = np.inf
            units = np.flatnonzero(values > -np.inf)
            units = units[np.argsort(-values[units], kind="stable")]
            self._keep([breach._replace(units=units)])
            self.count += 1


class NearPairs(NamedTuple):
    """Pairs of units that are too near in one stretch of time. All are (m,)."""

    first: Array
    second: Array
    distance: Array
    needed: Array
    frame: Array


_RUN = np.dtype(
    [
        *((name, float) for name in ("badness", "first", "last", "frame", "value")),
        ("units", np.int64, 2),
        ("needed", float),
        ("pair", np.int64),
    ]
)


# numpy copies rows with fields one field at a time.
_BYTES = np.dtype((np.void, _RUN.itemsize))


class PairViolations(Violations):
    """A rule on distance. Each pair has breaches of its own, unless there is a `pause`.

    Pairs that share units and are too near for just the same time, as in a tight layout, are one,
    unless it lists `each_pair`.
    """

    def __init__(
        self, code: str, pause: float, describe: Callable[[Breach], str], each_pair: bool = False
    ) -> None:
        super().__init__(code, pause, describe)
        self._each_pair, self.most = each_pair, MOST_PAIRS if each_pair else MOST_LISTED
        self._tells_pairs_apart = not pause
        self._open = np.empty(0, _RUN)
        # The pairs that were added last, and the frame up to which they have lasted since.
        self._latest: NearPairs | None = None
        self._until = -np.inf
        self._heap: Breach | None = None

    def add_heap(self, start: float, end: float, pairs: NearPairs) -> None:
        """As `add`, for pairs that are too many to tell apart. They are one breach."""
        if not len(pairs.first):
            return
        at = (badness := 1 - pairs.distance / pairs.needed).argmax()
        worst = np.array([pairs.first[at], pairs.second[at]])
        found = (badness[at], start, end, pairs.frame[at], pairs.distance[at])
        heap, units = Breach(*found, worst, pairs.needed[at]), [pairs.first, pairs.second]
        if (before := self._heap) and start - before.last <= self._pause:
            heap = heap if heap.badness > before.badness + _ROUNDING else before
            heap, units = heap._replace(first=before.first, last=end), [*units, before.units]
        else:
            self._close_heap()
        counts = np.bincount(np.concatenate(units))
        counts[heap.units[:2]] = 0
        self._heap = heap._replace(units=np.r_[heap.units[:2], np.flatnonzero(counts)])

    def _close_heap(self) -> None:
        if self._heap:
            self._keep([self._heap])
            self.count, self._heap = self.count + 1, None

    def add(self, start: float, end: float, pairs: NearPairs) -> None:
        """Record the pairs that are too near between two frames, in time order."""
        if not len(pairs.first):
            return
        goes_on, earlier = start - self._until <= self._pause, self._latest
        self._latest, last, self._until = pairs, self._until, end
        if goes_on and earlier is pairs:
            return
        runs = np.empty(len(pairs.first), _RUN)
        runs["badness"], runs["frame"] = 1 - pairs.distance / pairs.needed, pairs.frame
        runs["first"], runs["last"] = start, end
        runs["value"], runs["needed"] = pairs.distance, pairs.needed
        runs["units"] = units = np.sort(np.c_[pairs.first, pairs.second].astype(np.int64), axis=1)
        runs["pair"] = (units[:, 0] << 32 | units[:, 1]) * self._tells_pairs_apart
        order = np.argsort(keys := runs["pair"].copy())
        if not np.diff(keys[order]).all():
            order = np.lexsort((-runs["badness"], keys))
            order = order[np.r_[True, np.diff(keys[order]) > 0]]
        runs = runs.take(order)
        before = self._open
        _, old, new = np.intersect1d(before["pair"], runs["pair"], True, return_indices=True)
        old, new = (old, new) if goes_on else (old[:0], new[:0])
        runs["first"][new] = before["first"][old]
        stays = runs["badness"][new] <= before["badness"][old] + _ROUNDING
        runs.view(_BYTES)[new[stays]] = before.view(_BYTES)[old[stays]]
        self._close(before.take(np.delete(np.arange(len(before)), old)), last)
        self._open = runs

    def _close(self, runs: Array, last: float) -> None:
        if not len(runs):
            return
        runs = runs.take(np.argsort(-runs["badness"], kind="stable"))
        runs["last"] = last
        starts = np.unique(runs["first"], return_inverse=True)[1].astype(np.int64)
        nodes, ends = np.unique(
            (starts[:, None] << 32 | runs["units"]).ravel(), return_inverse=True
        )
        sets = components(len(nodes), ends[::2], ends[1::2])[ends[::2]]
        sets = np.arange(len(runs)) if self._each_pair else sets
        worst = np.sort(np.unique(sets, return_index=True)[1])
        self.count += len(worst)
        if len(self._closed) > self.most:
            least = sorted(each.badness for each in self._closed)[-self.most - 1]
            worst = worst[runs["badness"][worst] > least]
        for at in worst[: self.most + 1].tolist():
            units = runs["units"][sets == sets[at]].ravel()
            units = units[np.sort(np.unique(units, return_index=True)[1])]
            self._keep([Breach._make(runs[at].tolist()[:-1])._replace(units=units)])

    def _close_all(self) -> None:
        self._close_heap()
        self._close(self._open, self._until)
        self._open, self._latest = self._open[:0], None
