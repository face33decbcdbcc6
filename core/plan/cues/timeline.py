"""The cues in the order they play: their counts, slots and seatings."""

import bisect
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...assignment.matcher import Matcher
from ...base.arrays import Array
from ...base.cache import memoized
from ...base.digest import digest
from ...base.work import Progress, Work, finish
from ...geometry.transform import Transform
from ...model.keys import stored_key
from ...model.saved import Results, SavedResults
from ...model.slots import Slots
from ...model.snapshot import CueSpec, Snapshot
from ..casualties.falls import Falls
from ..flight.airfield import are_pads, laid_on
from ..seating import seater as seating
from ..seating.namesakes import namesakes
from ..seating.roles import membership, role_indices, without
from ..seating.seater import Seating, SeatingRules
from . import swing
from .cue_slots import CueSlots
from .passing import frames_until_reached
from .planned_cue import PlannedCue, Playing


def last_arrival(ends: Iterable[float], first: float) -> float:
    """The frame on which the last morph is over, or with none `first`. New cues go after it."""
    return max([first, *filter(math.isfinite, ends)])


@memoized()
def _swung(places: Slots, turn: Array) -> Slots:
    return Slots(swing.turned(places.positions, turn))


class Timeline:
    """A formation's planned cues. `cues` has them in time order, and `listed` in list order."""

    def __init__(
        self,
        snapshot: Snapshot,
        starts: Sequence[float],
        saved: SavedResults,
        matcher: Matcher,
        anchor: Callable[[float], Transform],
        is_reversed: Callable[[float], bool] = lambda _: False,
        falls: Falls | None = None,
    ) -> None:
        """`starts` has the start frame of each listed cue, infinite where it never starts."""
        self._snapshot, self._saved, self._matcher = snapshot, saved, matcher
        self._anchor, self._is_reversed, self._falls = anchor, is_reversed, falls
        # Gives the anchor of the cue that sends a detachment off, on a frame.
        self.detached_anchor: Callable[[PlannedCue, float], Transform] = lambda _, at: anchor(at)
        order = [0, *sorted(range(1, len(starts)), key=starts.__getitem__)]
        self._starts = [-np.inf, *(starts[index] for index in order[1:])]
        specs = [snapshot.cues[index] for index in order]
        roles = [self._roles_of(spec, number) for number, spec in enumerate(specs)]
        counts = [self._own_count(spec, number) for number, spec in enumerate(specs)]
        largest = max(count or 0 for count, some in zip(counts, roles, strict=True) if not some)
        # The number of units. For aircraft, the pads are the fleet.
        self.count = counts[0] or 0 if snapshot.limits.aircraft else largest
        self.members = membership(snapshot, self.count)
        self.cues: list[PlannedCue] = []
        for index, count, some in zip(order, counts, roles, strict=True):
            self.cues.append(cue := self._planned(index, count, some))
            cue.companions.append(cue)
            cue.detached_by = cue if cue.spec.route and cue.number else cue.detached_by
            cue.cues = self.cues
        self.listed = sorted(self.cues, key=lambda cue: cue.index)
        self._seated = 0
        # Gives a cue's places as its own behaviors have turned them by a frame.
        self.turned: Callable[[PlannedCue, Slots, float], Slots] = lambda _, places, __: places

    def _roles_of(self, spec: CueSpec, number: int) -> tuple[int, ...]:
        return tuple(role_indices(self._snapshot.roles, spec.settings.roles)) if number else ()

    def _finite(self, frame: float) -> float:
        return frame if math.isfinite(frame) else self._snapshot.clock.origin

    def _own_count(self, spec: CueSpec, number: int) -> int | None:
        """A cue's count, or None if it takes another cue's or its roles'."""
        if number and spec.settings.reuse != "none":
            return None
        if not spec.settings.auto_count or not (number or spec.kind.counts_itself):
            return spec.settings.count
        if not spec.kind.counts_itself:
            return None
        frame = self._finite(self._starts[number] + spec.settings.duration)
        behind = spec.settings.pads_behind * (self._snapshot.limits.aircraft and not number)
        return len(CueSlots(spec, None, frame, self._snapshot.clock).at(frame)) + behind

    def _planned(self, index: int, count: int | None, roles: tuple[int, ...]) -> PlannedCue:
        """The listed cue that comes next in time."""
        spec, number = self._snapshot.cues[index], len(self.cues)
        start, reuse = self._starts[number], spec.settings.reuse if number else "none"
        end = start + spec.settings.duration
        reuses = None if reuse == "none" else self.cues[-1 if reuse == "previous" else 0]
        members = without(self.members, self._falls.hit <= start) if self._falls else self.members
        away = reuses.detached_by if reuses and reuse == "previous" else None
        is_placed_anew = number and reuse in ("none", "first") and not spec.route
        is_reversed = bool(is_placed_anew and self._is_reversed(start))
        if reuses:
            count = reuses.count
        elif count is None and roles:
            count = int(members.among(roles).sum())
        elif count is None:
            count = next(cue.count for cue in reversed(self.cues) if not cue.roles)
        asked = None if spec.kind.counts_itself and spec.settings.auto_count else count
        left, wanted, is_fleet = (
            int(members.among(roles).sum()),
            count,
            self._snapshot.limits.aircraft,
        )
        # More slots than its roles ever had is an error, which for aircraft Check reports.
        if not reuses and left < count and (is_fleet or count <= self.members.among(roles).sum()):
            asked = count = left
        if is_fleet and not number and spec.settings.pads_behind:
            count = max(count - spec.settings.pads_behind, min(count, 1))
            asked = asked and count
        rest, base = self._finite(end), reuses.slots if reuses else None
        cue = PlannedCue(
            spec=spec,
            index=index,
            number=number,
            start=start,
            end=end,
            departure=self._finite(start),
            rest_frame=rest,
            count=count,
            wanted=wanted,
            slots=CueSlots(
                spec,
                asked,
                rest,
                self._snapshot.clock,
                base,
                self._saved,
                is_reversed,
            ),
            members=members,
            roles=roles,
            previous=self.cues[-1] if number else None,
            reuses=reuses,
            snapshot=self._snapshot,
            anchor_of=self._anchor_of,
            is_reversed=is_reversed or bool(reuses and reuse == "previous" and reuses.is_reversed),
            front_is_reversed=self._is_reversed,
            falls=self._falls,
            detached_by=away,
            companions=self.cues[-1].companions if roles else [],
        )
        self._settle(cue)
        if spec.settings.falloff != "none" and math.isfinite(start) and len(cue.slots_at_rest):
            slots, clock = cue.slots.uncolored(rest), self._snapshot.clock
            cue.waits = frames_until_reached(spec.settings, slots, start, clock, self._anchor)
            cue.end += float(cue.waits[cue.waits < np.inf].max(initial=0))
        return cue

    def _settle(self, cue: PlannedCue) -> None:
        """Put pads on the ground. An imported show has its own heights."""
        snapshot, ground = self._snapshot, self._snapshot.airfield
        is_open = ground and not (cue.slots.is_settled or cue.root.spec.kind.plays)
        if ground and is_open and are_pads(snapshot, cue.slots_at_rest):
            cue.slots.settle(partial(laid_on, ground, self._anchor(cue.rest_frame).matrix))

    def _anchor_of(self, cue: PlannedCue, frame: float) -> Transform:
        away = cue.detached_by
        return self.detached_anchor(away, frame) if away else self._anchor(frame)

    def begun(self, frame: float) -> list[PlannedCue]:
        """The cues that have begun before a frame, oldest first. The first always has."""
        return self.cues[: bisect.bisect_left(self._starts, frame)]

    def started(self) -> list[PlannedCue]:
        """The cues that ever begin, oldest first."""
        return self.begun(np.inf)

    def in_play(self, frame: float) -> list[Playing]:
        """The cues that shape a frame, oldest first. They are seated if they were not."""
        begun = self.begun(frame)
        if len(begun) > self._seated:
            finish(self.seat(begun[-1]))
        playing = []
        settled: Any = False
        for cue in reversed(begun):
            complete, moves, moves_all = (
                cue.is_over(frame),
                cue.seating.moves,
                cue.seating.moves_all,
            )
            share = 1.0 if complete else cue.progress(frame)
            playing.append(Playing(cue, share if moves_all else share * moves))
            if complete and (moves_all or (settled := settled | moves | cue.seating.gone).all()):
                break
        return playing[::-1]

    def matches(self) -> list[tuple[str, Array]]:
        """The digest and the (n,) match of all that seating has needed so far, in order."""
        return [each for cue in self.cues[: self._seated] for each in cue.seating.matches.items()]

    def seat(self, last: PlannedCue) -> Work[None]:
        """Seat the cues up to and with `last`."""
        waiting = self.cues[self._seated : last.number + 1]
        for done, cue in enumerate(waiting):
            work = self._seating(cue)
            try:
                while True:
                    share = (done + next(work).done) / len(waiting)
                    yield Progress(f"Matching {cue.label}", share)
            except StopIteration as stop:
                # A frame change may have seated this cue while the work was paused.
                if self._seated == cue.number:
                    cue.seating = stop.value
                    self._seated += 1

    @cached_property
    def seating_keys(self) -> list[str]:
        """For each cue, the key of a stored seating. It holds while the shapes up to it do."""
        keys, before = [], ""
        for cue in self.cues:
            rules = self.rules_of(cue)._replace(swaps=(), thins=False)
            shape = cue.slots_at_rest.shape.key if cue.count else ""
            members = cue.members.role_of.astype(np.int32), cue.moves
            keys.append(stored_key("seating", (before, rules[:8], shape, cue.spare, members)))
            before = digest(keys[-1], cue.spec.swaps)
        return keys

    def stored_seatings(self) -> Results:
        """Those of the file's seatings that still hold."""
        keys = self.seating_keys if self._saved.has_seatings else ()
        return {key: found for key in keys if (found := self._saved.find(key))}

    def rules_of(self, cue: PlannedCue) -> SeatingRules:
        """What a cue's own settings say about who stands where."""
        spec, own = cue.spec, cue.settings
        # The user's own objects start where they stand, whatever their roles prefer.
        stays = own.own_places or (not cue.number and self._snapshot.models.adopts)
        stays &= spec.kind.lists_points
        assignment = "follow" if own.way == "follow" and cue.number else own.assignment
        return SeatingRules(
            assignment="index" if stays else assignment,
            keep_within=0 if stays else own.keep_within,
            seed=own.cue_seed,
            pins=spec.pins,
            swaps=spec.swaps,
            roles=cue.roles,
            places=() if stays else tuple(role.settings.place for role in self._snapshot.roles),
            is_reversed=cue.is_reversed,
            # Spares that hover are matched with all the rest, or their ways would cross.
            thins=not stays and cue.spare != "hover",
        )

    def _seating(self, cue: PlannedCue) -> Work[Seating]:
        own, saved = cue.settings, self._saved
        if cue.repeats:
            return seating.repeated(cue.repeats.seating, self.members, cue.roles, cue.spec.swaps)
        stored = saved.find(self.seating_keys[cue.number]) if saved.has_seatings else None
        rules = self.rules_of(cue)._replace(namesakes=namesakes(cue), stored=stored or None)
        slot_count = cue.slot_count()
        has_places = slot_count or (cue.spare != "hide" and cue.moves.any())
        places = cue.places(cue.rest_frame) if has_places else None
        held = cue.held()
        if held and places:
            # Both go on turning all through the morph, so its middle is the nearest to all of it.
            frame = (cue.departure + cue.rest_frame) / 2
            places = self.turned(cue, places, frame)
            held = [
                each._replace(places=self.turned(self.cues[each.number], each.places, frame))
                for each in held
            ]
        if held and own.way == "turn":
            held = [each._replace(places=_swung(each.places, cue.turn)) for each in held]
        return (
            yield from seating.seat(rules, places, slot_count, cue.members, held, self._matcher)
        )
