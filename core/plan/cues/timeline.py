"""The cues in the order they play: their counts, slots and seatings."""

import bisect
import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np

from ...assignment.matcher import Matcher
from ...base.arrays import Array
from ...base.cache import memoized
from ...base.errors import MusterError
from ...base.work import Progress, Work, finish
from ...model.approval import ApprovedCue
from ...model.saved import NOTHING_SAVED, Results, SavedResults
from ...model.selections import Selection, SlotSelection
from ...model.snapshot import CueSpec, Snapshot
from ...model.who import Who
from ..casualties.falls import Falls
from ..courses.course import WORLD, Course
from ..flight.airfield import are_pads, laid_on
from ..seating import rules
from ..seating.approved import asked_key, for_count, kept_seating, onward, shape_key
from ..seating.namesakes import namesakes
from ..seating.roles import membership, without
from ..seating.roster import roster_of
from ..seating.rules import Turned
from ..seating.seater import Seating, SeatingRules, repeated
from .audience import aimed
from .cue_slots import CueSlots, Letters
from .joined_slots import slots_for
from .planned_cue import PlannedCue, Playing


@memoized()
def _holders(slots: Array, wanted: Array, seating: Seating, letters: Letters | None) -> Array:
    if len(wanted) and letters:
        slots = np.flatnonzero(np.isin(letters.numbers[:, 0], wanted))
    return np.sort(seating.holders[np.isin(seating.slot[seating.holders], slots)])


class Timeline:
    """A formation's planned cues. `cues` has them in time order, and `listed` in list order."""

    def __init__(
        self,
        snapshot: Snapshot,
        starts: Sequence[float],
        saved: SavedResults,
        matcher: Matcher,
        course: Course,
        falls: Falls | None = None,
        picks: Mapping[int, Array] | None = None,
        turned: Turned | None = None,
        detached_course: Callable[[PlannedCue], Course] | None = None,
        keeps_dots: bool = True,
    ) -> None:
        """`starts` has the start frame of each listed cue, infinite where it never starts.

        Without `turned` cues are matched as they are laid out, and without `detached_course` all
        stay on the formation's. Unless it `keeps_dots`, cues are laid out as if not approved.
        """
        self.snapshot, self.course, self.falls = snapshot, course, falls
        self._saved, self._matcher, self._picks = saved, matcher, picks or {}
        self._turned, self._detached_course = turned, detached_course
        self._approval = snapshot.approval if keeps_dots else None
        order = [0, *sorted(range(1, len(starts)), key=starts.__getitem__)]
        self._starts = [-np.inf, *(starts[index] for index in order[1:])]
        self._specs = specs = [
            snapshot.cues[index].starting(start, snapshot.tempo)
            for index, start in zip(order, self._starts, strict=True)
        ]
        whole = [not at or Who.of(spec.settings).is_everyone for at, spec in enumerate(specs)]
        counts = [self._own_count(spec, number) for number, spec in enumerate(specs)]
        largest = max(count or 0 for count in compress(counts, whole))
        # The number of units. For aircraft, the pads are the fleet.
        self.largest = counts[0] or 0 if snapshot.limits.aircraft else largest
        self.roster = roster_of(snapshot, self.largest)
        self.count, self.ids = len(self.roster.ids), self.roster.ids
        self.members = membership(snapshot, self.count)
        self.cues: list[PlannedCue] = []
        for index, count in zip(order, counts, strict=True):
            self.cues.append(self._planned(index, count))
        self.listed = sorted(self.cues, key=lambda cue: cue.index)
        # Those of the first cues in time order. Each is worked out when it is first needed.
        self.seatings: list[Seating] = []

    def _chosen(self, index: int) -> Array | None:
        """The (n,) mask of the units that a later cue is for, unless it is for all."""
        if not index or (who := Who.of(self.snapshot.cues[index].settings)).is_everyone:
            return None
        # Until a pass has picked those inside its volume, it is for all that it names.
        return self._picks.get(index, who.named(self.snapshot, self.members.role_of))

    def named(self, who: Who) -> Array:
        """(n,): the units of its roles, selection and numbers. That may seat a selection's cue."""
        return who.named(self.snapshot, self.members.role_of, self.units_in)

    def units_in(self, selection: Selection) -> Array:
        """The numbers of the units that a selection now holds."""
        if not isinstance(selection, SlotSelection):
            return selection
        finish(self.seat(cue := self.listed[selection.cue]))
        return _holders(selection.slots, selection.letters, cue.seating, cue.root.slots.letters)

    def _finite(self, frame: float) -> float:
        return frame if math.isfinite(frame) else self.snapshot.clock.origin

    def _own_count(self, spec: CueSpec, number: int) -> int | None:
        """A cue's count, or None if it takes another cue's or that of its units."""
        if number and spec.settings.reuse != "none":
            return None
        if not spec.settings.auto_count or not (number or spec.counts_itself):
            return spec.settings.count
        if not spec.counts_itself:
            return None
        frame = self._finite(self._starts[number] + spec.settings.duration)
        behind = spec.settings.pads_behind * (self.snapshot.limits.aircraft and not number)
        named, clock = [None] * len(spec.parts), self.snapshot.clock
        return (
            len(slots_for(spec, (None, 0), named, frame, clock, NOTHING_SAVED).at(frame)) + behind
        )

    def _planned(self, index: int, count: int | None) -> PlannedCue:
        """The listed cue that comes next in time."""
        spec = self._specs[len(self.cues)]
        approved = self._approval.cues.get(spec.uid) if self._approval else None
        if approved and approved.asked == asked_key(spec, self.snapshot.roles, not self.cues):
            # An edited layout may have no way to give the approved number of slots.
            with contextlib.suppress(MusterError):
                cue = self._laid_out(index, count, for_count(approved, self.count))
                if shape_key(cue) == approved.shape:
                    return cue
        return self._laid_out(index, count)

    def _laid_out(
        self, index: int, count: int | None, kept: ApprovedCue | None = None
    ) -> PlannedCue:
        spec, number = self._specs[len(self.cues)], len(self.cues)
        start, reuse = self._starts[number], spec.settings.reuse if number else "none"
        reuses = None if reuse == "none" else self.cues[-1 if reuse == "previous" else 0]
        members = without(self.members, self.falls.hit <= start) if self.falls else self.members
        chosen = self._chosen(index)
        chosen = kept.chosen if kept and chosen is not None else chosen
        is_placed_anew = number and reuse in ("none", "first") and not spec.route
        is_placed_anew = is_placed_anew and spec.settings.space != "world"
        is_reversed = bool(is_placed_anew and self.course.is_reversed(start))
        if reuses:
            count = reuses.count
        elif count is None and chosen is not None:
            count = int(members.among(chosen).sum())
        elif count is None:
            count = next(cue.passed_on for cue in reversed(self.cues) if not cue.is_for_some)
        asked = None if spec.counts_itself and spec.settings.auto_count else count
        left, wanted, is_fleet = (
            int(members.among(chosen).sum()),
            count,
            self.snapshot.limits.aircraft,
        )
        # More slots than it ever had units is an error, which for aircraft Check reports.
        # Listed points keep a hole for one who has left the roster.
        has_holes = asked is None and not number
        may_shrink = (is_fleet and not has_holes) or count <= self.members.among(chosen).sum()
        if not reuses and left < count and may_shrink:
            asked = count = left
        passed_on = self.count if kept and kept.is_full and not spec.counts_itself else count
        if is_fleet and not number and spec.settings.pads_behind:
            count = max(count - spec.settings.pads_behind, min(count, 1))
            asked, passed_on = asked and count, count
        if kept and not reuses and kept.count != count:
            asked, count, wanted = kept.count, kept.count, min(wanted, kept.count)
        rest, clock = self._finite(start + spec.settings.duration), self.snapshot.clock
        named = self._named_by_parts(spec, members.among(chosen))
        if reuses:
            slots = CueSlots(spec, asked, rest, clock, reuses.slots, self._saved, is_reversed)
        else:
            sizes = [None if each is None else int(each.sum()) for each in named]
            slots = slots_for(spec, (asked, wanted), sizes, rest, clock, self._saved, is_reversed)
        cue = PlannedCue(
            timeline=self,
            spec=spec,
            index=index,
            number=number,
            start=start,
            departure=self._finite(start),
            rest_frame=rest,
            count=count,
            wanted=wanted,
            slots=slots,
            members=members,
            chosen=chosen,
            previous=self.cues[-1] if number else None,
            reuses=reuses,
            is_reversed=is_reversed or bool(reuses and reuse == "previous" and reuses.is_reversed),
            passed_on=min(passed_on, self.count),
            kept=kept,
            named=named,
        )
        self._settle(cue)
        return cue

    def _named_by_parts(self, spec: CueSpec, left: Array) -> list[Array | None]:
        """The (n,) mask of each part that names its units. Of two, the first gets one."""
        found: list[Array | None] = []
        for part in spec.parts:
            who = Who(part.settings.roles.strip() or None, part.settings.selection or None)
            own = who.named(self.snapshot, self.members.role_of) & left if part.is_named else None
            found.append(own)
            left = left if own is None else left & ~own
        return found

    def _settle(self, cue: PlannedCue) -> None:
        """Aim a figure at the audience. Put pads on the ground, unless they are imported."""
        own = cue.settings
        if own.face_audience or own.perspective:
            if (eye := cue.eye(self.course)) is None:
                raise MusterError("it needs the formation's audience", subject=cue.label)
            cue.slots.aim(partial(aimed, eye, own.face_audience, own.perspective))
        snapshot, ground = self.snapshot, self.snapshot.airfield
        is_open = ground and not (cue.slots.is_settled or cue.root.spec.kind.plays)
        if ground and is_open and are_pads(snapshot, cue.slots_at_rest):
            cue.slots.settle(partial(laid_on, ground, self.course.anchor(cue.rest_frame).matrix))

    def course_of(self, cue: PlannedCue) -> Course:
        """The course that a cue's units are on: a detachment's, or the formation's."""
        if (away := cue.detached_by) and away.is_in_world:
            return WORLD
        return self._detached_course(away) if away and self._detached_course else self.course

    def begun(self, frame: float) -> list[PlannedCue]:
        """The cues that have begun before a frame, oldest first. The first always has."""
        return self.cues[: bisect.bisect_left(self._starts, frame)]

    def started(self) -> list[PlannedCue]:
        """The cues that ever begin, oldest first."""
        return self.begun(np.inf)

    def in_play(self, frame: float) -> list[Playing]:
        """The cues that shape a frame, oldest first. They are seated if they were not."""
        begun = self.begun(frame)
        if len(begun) > len(self.seatings):
            finish(self.seat(begun[-1]))
        playing = []
        settled: Any = False
        for cue in reversed(begun):
            complete, moves, moves_all = (
                cue.morph.is_over(frame),
                cue.seating.moves,
                cue.seating.moves_all,
            )
            share = 1.0 if complete else cue.morph.progress(frame)
            playing.append(Playing(cue, share if moves_all else share * moves))
            if complete and (moves_all or (settled := settled | moves | cue.seating.gone).all()):
                break
        return playing[::-1]

    def matches(self) -> list[tuple[str, Array]]:
        """The digest and the (n,) match of all that seating has needed so far, in order."""
        return [each for seating in self.seatings for each in seating.matches.items()]

    def seat(self, last: PlannedCue) -> Work[None]:
        """Seat the cues up to and with `last`."""
        waiting = self.cues[len(self.seatings) : last.number + 1]
        for done, cue in enumerate(waiting):
            work = self._seating(cue)
            try:
                while True:
                    share = (done + next(work).done) / len(waiting)
                    yield Progress(f"Matching {cue.label}", share)
            except StopIteration as stop:
                # A frame change may have seated this cue while the work was paused.
                if len(self.seatings) == cue.number:
                    self.seatings.append(stop.value)

    @cached_property
    def seating_keys(self) -> list[str]:
        return rules.seating_keys(self.cues)

    def stored_seatings(self) -> Results:
        """Those of the file's seatings that still hold."""
        keys = self.seating_keys if self._saved.has_seatings else ()
        return {key: found for key in keys if (found := self._saved.find(key))}

    def rules_of(self, cue: PlannedCue) -> SeatingRules:
        stored = self._saved.has_seatings and self._saved.find(self.seating_keys[cue.number])
        own = rules.rules_of(cue)._replace(namesakes=namesakes(cue), stored=stored or None)
        if not cue.number and cue.spec.counts_itself:
            # Its slots may have names, which stay with the units.
            return own._replace(namesakes=self._own_rows(cue))
        return own._replace(
            onward=onward(cue) if self._approval and own.assignment == "optimal" else None
        )

    def _own_rows(self, cue: PlannedCue) -> Array | None:
        """(2, k) units and their slots in a first cue of listed points, if some have left."""
        units = np.flatnonzero(self.ids < cue.count)
        has_holes = self.count < cue.count or (
            cue.count == self.largest and (self.ids[units] != units).any()
        )
        return (
            np.array([units, self.ids[units]])
            if has_holes and not self.snapshot.models.adopts
            else None
        )

    def _seating(self, cue: PlannedCue) -> Work[Seating]:
        if cue.repeats:
            return repeated(cue.repeats.seating, self.members, cue.chosen, cue.spec.swaps)
        if cue.kept:
            counts = cue.slot_count(), len(cue.places(cue.rest_frame))
            return kept_seating(
                cue.kept, cue.members, cue.chosen, counts, cue.spec.pins, cue.spec.swaps
            )
        return (yield from rules.seating_of(cue, self.rules_of(cue), self._matcher, self._turned))
