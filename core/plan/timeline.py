"""The cues in the order they play: their counts, slots and seatings."""

import bisect
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..assignment.matcher import Matcher
from ..base.arrays import Array, take
from ..base.cache import SHAPES
from ..base.digest import digest
from ..base.errors import MusterError
from ..base.work import Progress, Work, finish
from ..model.snapshot import RoleSpec, Snapshot
from .cue_slots import CueSlots, parking
from .roles import role_indices, role_of_units
from .seating import Arrivals, Seater, Seating, swapped

_CASTING = ("assignment", "keep_within", "roles", "spare", "reuse", "cue_seed")


class Timeline:
    """Cues are numbered here by their place in time. `order` gives their place in the list."""

    def __init__(self, snapshot: Snapshot, starts: Sequence[float], matcher: Matcher) -> None:
        """`starts` has the start frame of each listed cue, infinite where it never starts."""
        self.snapshot, self.matcher = snapshot, matcher
        self.order = [0, *sorted(range(1, len(starts)), key=starts.__getitem__)]
        self.cues = [snapshot.cues[index] for index in self.order]
        self.starts = [-np.inf, *(starts[index] for index in self.order[1:])]
        self.ends = [
            start + cue.shared["duration"]
            for start, cue in zip(self.starts, self.cues, strict=True)
        ]
        self._role_filters = [
            role_indices(snapshot.roles, cue.shared["roles"]) if number else []
            for number, cue in enumerate(self.cues)
        ]
        self.cue_slots: list[CueSlots] = []
        # The number of slots in each cue.
        self.counts: list[int] = []
        self.count = self._count_units()
        self._stage_cues()
        self._seatings: list[tuple[str, Seating]] = []

    @cached_property
    def role_of(self) -> Array:
        return role_of_units(self.snapshot.roles, self.count)

    def rest_frame(self, number: int) -> float:
        """The frame at which a cue's slots are matched: when it is complete."""
        end = self.ends[number]
        return end if np.isfinite(end) else self.snapshot.clock.start

    def slots_at_rest(self) -> list[Array]:
        return [stage.slots(self.rest_frame(n)).positions for n, stage in enumerate(self.cue_slots)]

    def reused(self, number: int) -> int | None:
        """The cue whose slots this one takes, if any."""
        reuse = self.cues[number].shared["reuse"] if number else "none"
        return {"none": None, "previous": number - 1}.get(reuse, 0)

    def _own_count(self, number: int) -> int | None:
        """A cue's count, unless it takes another cue's or its roles'."""
        cue, frame = self.cues[number], self.rest_frame(number)
        if not cue.shared["auto_count"] or not (number or cue.kind.counts_itself):
            return int(cue.shared["count"])
        return (
            len(CueSlots(cue, None, frame, self.snapshot.clock).slots(frame))
            if cue.kind.counts_itself
            else None
        )

    def _count_units(self) -> int:
        whole = (
            n for n, roles in enumerate(self._role_filters) if not roles and self.reused(n) is None
        )
        return max(self._own_count(number) or 0 for number in whole)

    def _stage_cues(self) -> None:
        before = 0
        for number, cue in enumerate(self.cues):
            reused, has_roles = self.reused(number), bool(self._role_filters[number])
            count = self._own_count(number) if reused is None else self.counts[reused]
            if count is None:
                count = int(self.moves(number).sum()) if has_roles else before
            before = before if has_roles else count
            self.counts.append(count)
            asked = None if cue.kind.counts_itself and cue.shared["auto_count"] else count
            base = None if reused is None else self.cue_slots[reused]
            rest, clock = self.rest_frame(number), self.snapshot.clock
            self.cue_slots.append(CueSlots(cue, asked, rest, clock, base, self.matcher.saved))

    def moves(self, number: int) -> Array:
        chosen = self._role_filters[number]
        return np.isin(self.role_of, chosen) if chosen else np.ones(self.count, bool)

    def slot_count(self, number: int) -> int:
        slots = len(self.cue_slots[number].slots(self.rest_frame(number)))
        if self._role_filters[number] and self._follows(number) is None:
            units = self.moves(number).sum()
            if slots > units:
                label = self.cues[number].label
                raise MusterError(
                    f"{label}: it has {slots} slots, but its roles only {units} units"
                )
        return slots

    def _follows(self, number: int) -> int | None:
        """The cue whose seating this one repeats, if any."""
        return None if self.cues[number].shared["reuse"] == "first" else self.reused(number)

    def places(self, number: int, frame: float) -> Array:
        """A cue's slots, then its parking places."""
        positions = self.cue_slots[number].slots(frame).positions
        origin = number
        while (earlier := self._follows(origin)) is not None:
            origin = earlier
        cue, stage, rest_frame = self.cues[origin], self.cue_slots[origin], self.rest_frame(origin)
        if (
            cue.shared["spare"] == "park"
            and (spare := self.moves(origin).sum() - len(positions)) > 0
        ):
            least = cue.shared.value("min_spacing", rest_frame)
            lot = SHAPES.get(
                ("parking", stage.key(rest_frame), spare),
                lambda: parking(stage.slots(rest_frame), spare, least),
            )
            return np.asfortranarray(np.concatenate((positions, lot)))
        # With no slots at all, the units shrink into the pivot.
        return positions if len(positions) else self.cue_slots[number].slots(frame).pivot[None]

    def begun(self, frame: float) -> int:
        """How many cues have begun."""
        return bisect.bisect_left(self.starts, frame)

    def is_seated(self, number: int) -> bool:
        return number < len(self._seatings)

    def seating(self, number: int) -> Seating:
        if number >= len(self._seatings):
            finish(self.cast(number + 1))
        return self._seatings[number][1]

    def seating_key(self, number: int) -> str:
        self.seating(number)
        return self._seatings[number][0]

    def matches(self) -> list[tuple[str, Array]]:
        """The matches of the cues that have been cast, in order."""
        return [item for _, seating in self._seatings for item in seating.matches.items()]

    def cast(self, cues: int) -> Work[None]:
        """Seat the first `cues` cues."""
        first = len(self._seatings)
        while (number := len(self._seatings)) < cues:
            key = self._key(number)
            seating = SHAPES.find(key)
            if seating is None:
                work = self._cast(number)
                try:
                    while True:
                        done = (number - first + next(work).done) / (cues - first)
                        yield Progress(f"Matching {self.cues[number].label}", done)
                except StopIteration as stop:
                    seating = SHAPES.put(key, stop.value)
            # A frame change may have cast this cue while the work was paused.
            if len(self._seatings) == number:
                self._seatings.append((key, seating))

    def _key(self, number: int) -> str:
        cue, start = self.cues[number], self._departure(number)
        return digest(
            self._seatings[-1][0] if number else (self.count, self.matcher.key),
            [self.cue_slots[held].key(start) for held in self._held_cues(number)],
            self.cue_slots[number].key(self.rest_frame(number)),
            cue.shared.only(*_CASTING),
            cue.pins,
            cue.swaps,
            [
                (role.name, role.settings.only("count", "use_share", "share", "place"))
                for role in self._placed_roles(number)
            ],
        )

    def _placed_roles(self, number: int) -> Sequence[RoleSpec]:
        """The user's own objects start where they stand, whatever their roles prefer."""
        is_own = self.snapshot.models.own_names and self.cues[0].kind.name == "custom"
        return () if is_own and not number else self.snapshot.roles

    def _departure(self, number: int) -> float:
        start = self.starts[number]
        return start if np.isfinite(start) else self.snapshot.clock.start

    def _held_cues(self, number: int) -> list[int]:
        """The earlier cues that units may still stand in, oldest first."""
        held = []
        for earlier in reversed(range(number)):
            held.append(earlier)
            if self.seating(earlier).moves_all:
                break
        return held[::-1]

    def arrivals(self, number: int) -> Arrivals:
        """Where the earlier cues have put the units when this one begins."""
        positions = np.zeros((self.count, 3))
        present, rank = np.zeros(self.count, bool), np.zeros(self.count, np.int64)
        for held in self._held_cues(number):
            seating = self.seating(held)
            units = np.flatnonzero(seating.moves)
            positions[units] = take(self.places(held, self._departure(number)), seating.slot[units])
            present[units] = seating.present[units]
            rank[units] = held * self.count + seating.slot[units]
        return Arrivals(positions, present, rank)

    def standing(self, number: int) -> tuple[Array, Array]:
        """Where the units stand once a cue is complete, and which of them are there."""
        seating, arrivals = self.seating(number), self.arrivals(number)
        goals = self.places(number, self.rest_frame(number))[seating.slot]
        return (
            np.where(seating.moves[:, None], goals, arrivals.positions),
            np.where(seating.moves, seating.present, arrivals.present),
        )

    def _cast(self, number: int) -> Work[Seating]:
        cue, moves, frame = self.cues[number], self.moves(number), self.rest_frame(number)
        followed = self._follows(number)
        if followed is not None:
            model = self.seating(followed)
            return swapped(
                Seating(model.slot.copy(), model.present.copy(), moves & model.moves), cue.swaps
            )
        slot_count = self.slot_count(number)
        places = self.places(number, frame)
        if not slot_count and (cue.shared["spare"] == "hide" or not moves.any()):
            places = places[:0]
        seater = Seater(cue, places, slot_count, moves, self.arrivals(number) if number else None)
        return (yield from seater.cast(self._placed_roles(number), self.role_of, self.matcher))
