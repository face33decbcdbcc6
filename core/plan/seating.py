"""Decide who stands where in one cue: pins, then roles, then the matching, then swaps."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..assignment.matcher import Matcher, already_there, by_ranks
from ..base import seeded
from ..base.arrays import Array
from ..base.work import Work
from ..geometry.partition import even_subset, split_match
from ..model.snapshot import CueSpec, RoleSpec
from .roles import preference


@dataclass
class Seating:
    """Who stands where in one cue. Every array has a row for each unit."""

    # An index into the cue's slots, which go on into its parking places.
    slot: Array
    # False for a spare that shrinks away. It rests in a neighbor's slot.
    present: Array
    # False for a unit that holds its place in an earlier cue.
    moves: Array
    # The solved matches that it rests on, by digest.
    matches: dict[str, Array] = field(default_factory=dict)

    @cached_property
    def moves_all(self) -> bool:
        return bool(self.moves.all())


@dataclass(frozen=True)
class Arrivals:
    """The units as a cue finds them."""

    positions: Array
    present: Array
    # An order that depends on the places alone, not on who is in them. A solved match then
    # survives edits to earlier cues.
    rank: Array


class Seater:
    """Seats the units that `moves` selects in `places`, of which `slot_count` are the layout's."""

    def __init__(
        self, cue: CueSpec, places: Array, slot_count: int, moves: Array, arrivals: Arrivals | None
    ) -> None:
        self.cue, self.places, self.arrivals = cue, places, arrivals
        self.slot_count = slot_count
        self.seating = Seating(np.zeros(len(moves), np.intp), np.zeros(len(moves), bool), moves)
        self._free = np.ones(len(places), bool)

    def cast(self, roles: Sequence[RoleSpec], role_of: Array, matcher: Matcher) -> Work[Seating]:
        seating = self.seating
        for unit, slot in self.cue.pins:
            if slot < self.slot_count and self._free[slot] and unit in self._waiting():
                self._seat(np.array([unit]), np.array([slot]))
        pooled = np.ones(len(role_of), bool)
        share = min(1.0, self.slot_count / max(int(seating.moves.sum()), 1))
        for index, role in enumerate(roles):
            free = np.flatnonzero(self._free[: self.slot_count])
            units = self._waiting(role_of == index)
            if role.settings["place"] != "any" and len(units) and len(free):
                # Rounded up, so that a small role does not vanish from a smaller cue.
                quota = int(np.ceil(len(units) * share - 1e-9))
                wanted = free[preference(role.settings["place"], self.places[free])[:quota]]
                yield from self._fill(units, np.sort(wanted), matcher)
                pooled[units] = False
        free = np.flatnonzero(self._free)
        units = self._waiting(pooled)
        yield from self._fill(units, free[: len(units)], matcher)
        yield from self._fill(self._waiting(), np.flatnonzero(self._free), matcher)
        return swapped(seating, self.cue.swaps)

    def _waiting(self, among: Array | bool = True) -> Array:
        return np.flatnonzero(self.seating.moves & ~self.seating.present & among)

    def _seat(self, units: Array, slots: Array) -> None:
        self.seating.slot[units] = slots
        self.seating.present[units] = True
        self._free[slots] = False

    def _rest(self, units: Array, slots: Array) -> None:
        """Spread unseen spares over the slots, so that they come back from all over."""
        self.seating.slot[units] = slots[np.arange(len(units)) * len(slots) // max(len(units), 1)]

    def _fill(self, units: Array, slots: Array, matcher: Matcher) -> Work[None]:
        """Give each of `slots` to one of `units`, of which there are at least as many."""
        if not len(slots):
            return
        self._rest(units, slots)
        method = self.cue.shared["assignment"]
        arrivals = self.arrivals
        if arrivals and self.cue.shared["keep_within"]:
            there = units[arrivals.present[units]]
            kept, keeps = already_there(
                arrivals.positions[there], self.places[slots], self.cue.shared["keep_within"]
            )
            self._seat(there[kept], slots[keeps])
            units, slots = units[~self.seating.present[units]], slots[self._free[slots]]
        if arrivals is None or method == "index":
            own = np.intersect1d(units, slots, assume_unique=True)
            self._seat(own, own)
            slots = slots[self._free[slots]]
            self._seat(units[~self.seating.present[units]][: len(slots)], slots)
        elif method == "random":
            order = seeded.shuffled(self.cue.shared["cue_seed"], len(units), stream=2)
            self._seat(units[order[: len(slots)]], slots)
        elif len(slots):
            units = units[np.argsort(arrivals.rank[units], kind="stable")]
            yield from self._fill_by_place(units, slots, arrivals, matcher)

    def _fill_by_place(
        self, units: Array, slots: Array, arrivals: Arrivals, matcher: Matcher
    ) -> Work[None]:
        seen, unseen = units[arrivals.present[units]], units[~arrivals.present[units]]
        paired = min(len(seen), len(slots))
        if paired:
            staying, buddy = even_subset(arrivals.positions[seen], paired)
            taken = slots[even_subset(self.places[slots], paired)[0]]
            sources, targets = arrivals.positions[seen[staying]], self.places[taken]
            if self.cue.shared["assignment"] == "ranks":
                match = by_ranks(sources, targets)
            else:
                match = yield from matcher.optimal(sources, targets, self.seating.matches)
            self._seat(seen[staying], taken[match])
            # A leaving unit merges into a neighbor as it shrinks, and so is in nobody's way.
            self.seating.slot[seen] = self.seating.slot[seen[buddy]]
        empty = slots[self._free[slots]]
        if len(empty):
            entering = unseen[even_subset(arrivals.positions[unseen], len(empty))[0]]
            self._seat(
                entering, empty[split_match(arrivals.positions[entering], self.places[empty])]
            )


def swapped(seating: Seating, swaps: Sequence[tuple[int, int]]) -> Seating:
    """Applies the swaps in place. One that names a unit that is gone, or holds, is passed over."""
    for a, b in swaps:
        if max(a, b) < len(seating.slot) and seating.moves[a] and seating.moves[b]:
            for rows in (seating.slot, seating.present):
                rows[[a, b]] = rows[[b, a]]
    return seating
