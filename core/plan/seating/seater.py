"""Decide who stands where in one cue: pins, then roles, then the matching, then swaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...assignment.matcher import Matcher, already_there, by_ranks
from ...base import seeded
from ...base.arrays import Array, apportion, lerp, take
from ...base.cache import Identified, memoized, memoized_work
from ...base.streams import Stream
from ...base.work import Work
from ...geometry.partition import even_subset, split_match
from ...model.slots import Slots
from ..cues import swing
from ..cues.single_file import files_of
from .roles import Membership, preference
from .section_order import section_order

Pairs = tuple[tuple[int, int], ...]


@dataclass
class Seating(Identified):
    """Who stands where in one cue. Every array is (n,), with a row for each unit."""

    # An index into the cue's slots, which go on into its parking places.
    slot: Array
    # False for a spare that shrinks away. It rests in a neighbor's slot.
    present: Array
    # False for a unit that holds its place in an earlier cue.
    moves: Array
    # The number of the layout's own slots.
    slot_count: int
    # The solved matches that it rests on, by digest.
    matches: dict[str, Array] = field(default_factory=dict)
    # Those who have fallen before it, whose places no longer matter.
    gone: Array | bool = False

    @cached_property
    def moves_all(self) -> bool:
        return bool((self.moves | self.gone).all())

    @cached_property
    def holders(self) -> Array:
        """(s,): the unit in each of the layout's own slots that has one, in slot order."""
        units = np.flatnonzero(self.moves & self.present & (self.slot < self.slot_count))
        return units[np.argsort(self.slot[units])]


class Onward(NamedTuple):
    """The (n, 3) dots that units go on to, and their (n,) weights beside where they come from."""

    dots: Array
    shares: Array


class PartRules(NamedTuple):
    """One part of a cue: its slots' numbers, the (n,) units that it names, and how they come."""

    first: int
    last: int
    named: Array | None
    way: str
    # For the way "turn": the (3,) rotation vector that settings give.
    turn: Array | None


class SeatingRules(NamedTuple):
    """All that a cue says about who stands where."""

    assignment: str
    keep_within: float
    seed: int
    pins: Pairs
    swaps: Pairs
    # (n,): the units that move, or None if all do.
    chosen: Array | None
    # For each role, the slots that it prefers.
    places: tuple[str, ...]
    # Whether the front is toward +Y.
    is_reversed: bool = False
    # Whether too few slots are shared among the roles in proportion.
    thins: bool = False
    # (2, k) units, and the slots that have their names.
    namesakes: Array | None = None
    # The `slot` and `present` of a seating that the file has stored, before its swaps.
    stored: Mapping[str, Array] | None = None
    onward: Onward | None = None
    parts: tuple[PartRules, ...] = ()
    sorts_sections: bool = False


class Held(NamedTuple):
    """An earlier cue that units may still stand in, with its places when the next one begins."""

    number: int
    seating: Seating
    places: Slots


@dataclass(frozen=True)
class Arrivals:
    """The units as a cue finds them: (n, 3) positions, and (n,) of the rest."""

    positions: Array
    present: Array
    # An order that depends on the places alone, not on who is in them. A solved match then
    # survives edits to earlier cues.
    rank: Array

    def in_order(self, among: Array) -> Array:
        """Those of the units in an (n,) mask that are there, in the order of their slots."""
        units = np.flatnonzero(among & self.present)
        return np.asarray(units[np.argsort(self.rank[units], kind="stable")])


def arrivals_from(held: Sequence[Held], count: int) -> Arrivals:
    """Where some cues, oldest first, have put `count` units."""
    positions = np.zeros((count, 3))
    present, rank = np.zeros(count, bool), np.zeros(count, np.int64)
    for number, seating, places in held:
        units = np.flatnonzero(seating.moves)
        positions[units] = take(places.positions, seating.slot[units])
        present[units] = seating.present[units]
        rank[units] = number * count + seating.slot[units]
    return Arrivals(positions, present, rank)


@memoized_work
def seat(
    rules: SeatingRules,
    places: Slots | None,
    slot_count: int,
    members: Membership,
    held: Sequence[Held],
    matcher: Matcher,
) -> Work[Seating]:
    """A cue's seating in its `places`, if it has any. The first `slot_count` are the layout's."""
    arrivals = arrivals_from(held, len(members.role_of)) if held else None
    if rules.onward and arrivals:
        # The least of both morphs' squared speeds is the ordinary match from this mean.
        arrivals = replace(arrivals, positions=lerp(arrivals.positions, *rules.onward))
    elif rules.onward:
        dots, shares = rules.onward
        arrivals = Arrivals(dots, shares > 0, np.arange(len(dots)))
    positions = np.empty((0, 3)) if places is None else places.positions
    seater = Seater(rules, positions, slot_count, members.among(rules.chosen), arrivals)
    seater.seating.gone = False if members.gone is None else members.gone
    return (yield from seater.seat_all(members.role_of, matcher))


@memoized()
def repeated(model: Seating, members: Membership, chosen: Array | None, swaps: Pairs) -> Seating:
    """Another cue's seating, for some units and with some swaps."""
    moves = members.among(chosen) & model.moves
    return swapped(
        Seating(model.slot.copy(), model.present.copy(), moves, model.slot_count, gone=model.gone),
        swaps,
    )


class Seater:
    """Seats the units that `moves` selects in `places`, of which `slot_count` are the layout's."""

    def __init__(
        self,
        rules: SeatingRules,
        places: Array,
        slot_count: int,
        moves: Array,
        arrivals: Arrivals | None,
    ) -> None:
        self.rules, self.places, self.arrivals = rules, places, arrivals
        self.slot_count = slot_count
        count = len(moves)
        self.seating = Seating(np.zeros(count, np.intp), np.zeros(count, bool), moves, slot_count)
        self._free = np.ones(len(places), bool)

    def seat_all(self, role_of: Array, matcher: Matcher) -> Work[Seating]:
        seating = self.seating
        if stored := self.rules.stored:
            units = self._waiting(stored["present"] & (stored["slot"] < len(self.places)))
            self._seat(units, stored["slot"][units])
            seating.slot[~seating.present] = stored["slot"][~seating.present]
            yield from self._fill(self._waiting(), np.flatnonzero(self._free), matcher)
            return swapped(seating, self.rules.swaps)
        if self.rules.assignment == "follow" and self._filed():
            return swapped(seating, self.rules.swaps)
        for unit, slot in self.rules.pins:
            if slot < self.slot_count and self._free[slot] and unit in self._waiting():
                self._seat(np.array([unit]), np.array([slot]))
        if self.rules.namesakes is not None:
            units, slots = self.rules.namesakes
            usable = seating.moves[units] & ~seating.present[units] & self._free[slots]
            self._seat(units[usable], slots[usable])
        for part in self.rules.parts:
            if part.named is not None:
                free = part.first + np.flatnonzero(self._free[part.first : part.last])
                yield from self._fill(self._waiting(part.named), free, matcher)
        pooled, ahead = np.ones(len(role_of), bool), (1, -1 if self.rules.is_reversed else 1, 1)
        share = min(1.0, self.slot_count / max(int(seating.moves.sum()), 1))
        quotas = self._quotas(role_of) if self.rules.thins and share < 1 else None
        # Rounded up, so that a small role does not vanish from a smaller cue.
        sizes = np.bincount(role_of[self._waiting()], minlength=len(self.rules.places) + 1)
        sizes = np.ceil(sizes * share - 1e-9).astype(int) if quotas is None else quotas
        runs: dict[int, Array] = {}
        for index, place in enumerate(self.rules.places):
            free = np.flatnonzero(self._free[: self.slot_count])
            units = self._waiting(role_of == index)
            if place != "any" and len(units) and len(free):
                if place == "section" and self.rules.sorts_sections and not runs:
                    runs = self._runs(role_of, sizes, pooled, free)
                own = free[preference(place, self.places[free] * ahead)[: sizes[index]]]
                is_free = index in runs and len(runs[index]) and self._free[runs[index]].all()
                yield from self._fill(units, np.sort(runs[index] if is_free else own), matcher)
                pooled[units] = False
        if quotas is not None and len(np.unique(role_of[self._waiting(pooled)])) > 1:
            yield from self._thin(self._waiting(pooled), role_of, quotas, matcher)
        free = np.flatnonzero(self._free)
        units = self._waiting(pooled)
        yield from self._fill(
            units, free[: max(len(units), (free < self.slot_count).sum())], matcher
        )
        yield from self._fill(self._waiting(), np.flatnonzero(self._free), matcher)
        for part in (each for each in self.rules.parts if each.way != "straight"):
            yield from self._seat_by_way(part, matcher)
        return swapped(seating, self.rules.swaps)

    def _runs(self, role_of: Array, sizes: Array, pooled: Array, free: Array) -> dict[int, Array]:
        """The run of the free slots that each section takes. All other units count as one more."""
        roles = [at for at, place in enumerate(self.rules.places) if place == "section"]
        if (arrivals := self.arrivals) is None:
            return {}
        masks = [*(role_of == at for at in roles), pooled & ~np.isin(role_of, roles)]
        groups = [arrivals.positions[self._waiting(each & arrivals.present)] for each in masks]
        lengths = [*sizes[roles].tolist(), max(len(free) - int(sizes[roles].sum()), 0)]
        order = section_order(groups, lengths, self.places[free])
        runs = np.split(free, np.cumsum([lengths[at] for at in order])[:-1])
        return {roles[at]: run for at, run in zip(order, runs, strict=True) if at < len(roles)}

    def _seat_by_way(self, part: PartRules, matcher: Matcher) -> Work[None]:
        """Those who have come to a part trade its slots, as its way needs."""
        seating, arrivals = self.seating, self.arrivals
        if arrivals is None:
            return
        is_in = (
            seating.moves
            & seating.present
            & (seating.slot >= part.first)
            & (seating.slot < part.last)
        )
        if part.way == "turn":
            is_in &= ~np.isin(np.arange(len(is_in)), [unit for unit, _ in self.rules.pins])
        if len(units := arrivals.in_order(is_in)) < 2:
            return
        old, slots = arrivals.positions[units], np.sort(seating.slot[units])
        if part.turn is None:
            files = files_of(old, self.places[part.first : part.last])
            order = part.first + files.new[::-1]
            seating.slot[units[files.old]] = order[np.isin(order, slots)]
        elif self.rules.assignment == "optimal":
            old = swing.turned(old, swing.turn_for(part.turn, old, self.places[slots]))
            match = yield from matcher.optimal(old, self.places[slots], seating.matches)
            seating.slot[units] = slots[match]

    def _quotas(self, role_of: Array) -> Array:
        """Each role's number of the free slots. None goes without while there are enough."""
        free = int(self._free[: self.slot_count].sum())
        sizes = np.bincount(role_of[self._waiting()], minlength=len(self.rules.places) + 1)
        quotas = apportion(free, sizes) if free else 0 * sizes
        for role in np.flatnonzero((quotas == 0) & (sizes > 0)):
            if quotas.max() > 1:
                quotas[quotas.argmax()] -= 1
                quotas[role] = 1
        return quotas

    def _thin(self, units: Array, role_of: Array, quotas: Array, matcher: Matcher) -> Work[None]:
        """Give the free slots to an even share of each role among `units`."""
        arrivals, staying = self.arrivals, []
        buddy = np.full(len(role_of), -1)
        for role in np.unique(role_of[units]).tolist():
            own = units[role_of[units] == role]
            seen = arrivals.in_order(np.isin(np.arange(len(role_of)), own)) if arrivals else own[:0]
            if arrivals and 0 < quotas[role] < len(seen):
                kept, near = even_subset(arrivals.positions[seen], quotas[role])
                own, buddy[seen] = seen[kept], seen[near]
            elif len(seen) < len(own):
                own = np.r_[seen, np.setdiff1d(own, seen)]
            staying.append(own[: quotas[role]])
        chosen, slots = (
            np.sort(np.concatenate(staying)),
            np.flatnonzero(self._free[: self.slot_count]),
        )
        if len(slots):
            self._rest(units, slots)
        yield from self._fill(chosen, slots[: len(chosen)], matcher)
        merging = np.flatnonzero(buddy >= 0)
        self.seating.slot[merging] = self.seating.slot[buddy[merging]]

    def _filed(self) -> bool:
        """Seat the units as they arrive in single file, if any have a place to come from."""
        arrivals, units = self.arrivals, self._waiting()
        if not (
            arrivals and self.slot_count and len(seen := arrivals.in_order(self.seating.moves))
        ):
            return False
        files = files_of(arrivals.positions[seen], self.places[: self.slot_count])
        units = np.r_[seen[files.old], units[~arrivals.present[units]]]
        slots = np.r_[files.new[::-1], self.slot_count : len(self.places)][: len(units)]
        self.seating.slot[units] = files.new[0]
        self._seat(units[: len(slots)], slots)
        return True

    def _waiting(self, among: Array | bool = True) -> Array:
        return np.flatnonzero(self.seating.moves & ~self.seating.present & among)

    def _seat(self, units: Array, slots: Array) -> None:
        self.seating.slot[units] = slots
        self.seating.present[units] = True
        self._free[slots] = False

    def _rest(self, units: Array, slots: Array) -> None:
        """Spread unseen spares over the slots, so that they come back from all over."""
        self.seating.slot[units] = slots[
            np.arange(len(units), dtype=np.int64) * len(slots) // max(len(units), 1)
        ]

    def _fill(self, units: Array, slots: Array, matcher: Matcher) -> Work[None]:
        """Give each of `slots` to one of `units`. After casualties, an even share stays empty."""
        if not (len(slots) and len(units)):
            return
        if len(slots) > len(units):
            slots = slots[even_subset(self.places[slots], len(units))[0]]
        self._rest(units, slots)
        method = self.rules.assignment
        arrivals = self.arrivals
        if arrivals and self.rules.keep_within:
            there = units[arrivals.present[units]]
            kept, keeps = already_there(
                arrivals.positions[there], self.places[slots], self.rules.keep_within
            )
            self._seat(there[kept], slots[keeps])
            units, slots = units[~self.seating.present[units]], slots[self._free[slots]]
        if arrivals is None or method == "index":
            own = np.intersect1d(units, slots, assume_unique=True)
            self._seat(own, own)
            slots = slots[self._free[slots]]
            self._seat(units[~self.seating.present[units]][: len(slots)], slots)
        elif method == "random":
            order = seeded.shuffled(self.rules.seed, len(units), stream=Stream.ASSIGNMENT)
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
            if self.rules.assignment == "ranks":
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


@memoized()
def closed(seating: Seating, seat: Array, gone: Array) -> Seating:
    """A seating once units have moved into the (n,) places of others, and some have fallen."""
    present = seating.present & ~gone
    return Seating(
        seating.slot[seat], present, seating.moves, seating.slot_count, gone=seating.gone
    )


def swapped(seating: Seating, swaps: Sequence[tuple[int, int]]) -> Seating:
    """The seating, changed in place. A swap of a unit that is gone, or holds, is passed over."""
    for a, b in swaps:
        if max(a, b) < len(seating.slot) and seating.moves[a] and seating.moves[b]:
            for rows in (seating.slot, seating.present):
                rows[[a, b]] = rows[[b, a]]
    return seating
