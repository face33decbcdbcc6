"""Formations that keep apart as one, and their detours at any frame."""

import bisect
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array
from ...base.digest import digest
from ...base.errors import MusterError
from ...base.work import Progress, Work, finish
from ...frame.targets import Targets
from ...model.keys import stored_key
from ...model.saved import Results
from ...plan.runs import KeptRun, Resumption
from ...schema.params import Affects
from ..inputs import PlanInputs
from .detours import Detours, Solved
from .formation import ApartFormation
from .meetings import Lookout
from .stretch import Stretch, first_frame_of

_MOST_SECONDS = 3 * 3600
# In seconds: the most that any window looks ahead, in a long morph.
_FARTHEST, _FARTHEST_IN_THE_AIR = 17, 38
_LABEL = "Keeping apart"
# The indices of the formations that share detours, and of those that they go round.
_Company: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]


class Group:
    """`members` may come to share their detours, and to go round `unyielding` of other groups.

    Until two have met, nothing that one does changes the other's.
    """

    def __init__(
        self,
        members: Sequence[ApartFormation],
        unyielding: Mapping[ApartFormation, "Group"],
        ranks_below: int = 0,
        frozen_below: Sequence[ApartFormation] = (),
    ) -> None:
        """`ranks_below` is the number of lower priorities in the scene. `frozen_below` are those of
        them that have frozen poses, which cannot give way.
        """
        self._frozen_below = frozen_below
        self._members, self._unyielding, self._ranks_below = members, unyielding, ranks_below
        self._clock = members[0].clock
        self._keys: dict[float, str] = {}
        self._stretches: dict[tuple[int, tuple[float, ...]], Stretch | None] = {}
        self._named: dict[str, Stretch] = {}
        resumption = Resumption(
            (Detours, ranks_below), lambda: PlanInputs(self.inputs()), self._before
        )
        self._run = KeptRun(self.run_key, self._start, self._begin, resumption)

    @cached_property
    def members(self) -> list[ApartFormation]:
        """In an order that depends on no name, nor on who asks, nor on what comes late."""
        return _as_they_begin(self._members)

    @cached_property
    def formations(self) -> list[ApartFormation]:
        """The members, the unyielding, and then the frozen of lower priorities."""
        return [*self.members, *self._above, *_as_they_begin(self._frozen_below)]

    @cached_property
    def _above(self) -> list[ApartFormation]:
        return _as_they_begin(list(self._unyielding))

    @property
    def _groups_above(self) -> list["Group"]:
        return [self._unyielding[each] for each in self._above]

    @cached_property
    def _first(self) -> float:
        return first_frame_of([*self._members, *self._unyielding], len(self._members))[0]

    @cached_property
    def _lookout(self) -> Lookout:
        return Lookout(self.formations, len(self._members), len(self._frozen_below))

    def key(self, last: float) -> str:
        """A digest of all that the detours up to a frame, and a little past it, depend on."""
        flies = any(each.limits.aircraft for each in self._members)
        last += (_FARTHEST_IN_THE_AIR if flies else _FARTHEST) * self._clock.fps
        return self.key_up_to(last)

    def key_up_to(self, last: float) -> str:
        if (horizon := self._clock.horizon(last)) not in self._keys:
            own = [each.plan.key(Affects.DETOURS, last, self._first) for each in self._by_key]
            others = [group.key_for(other, last) for other, group in self._unyielding.items()]
            self._keys[horizon] = digest(own, sorted(others))
        return self._keys[horizon]

    @cached_property
    def _by_key(self) -> list[ApartFormation]:
        return _by_key(self._members)

    def key_for(self, formation: ApartFormation, last: float) -> str:
        """As `key`, for one member's detours."""
        return digest(self.key(last), self._by_key.index(formation))

    def run_key(self, last: float) -> str:
        """As `key`, with what changes nothing until there is an edit."""
        frozen = [
            (each.plan.frozen, each.plan.key(Affects.DETOURS, last))
            for each in self.formations
            if each.plan.frozen
        ]
        above = [group.run_key(last) for group in self._groups_above]
        return digest(self.key(last), self._ranks_below, frozen, above)

    def inputs(self) -> list[tuple[Targets, Affects]]:
        """All that its detours depend on, for `PlanInputs`."""
        own = (*self.members, *_as_they_begin(self._frozen_below))
        above = (each for group in self._groups_above for each in group.inputs())
        return [*((each.ways.targets, Affects.DETOURS) for each in own), *above]

    def unchanged_before(self, edit: float) -> float:
        """The frame before which its detours are sure to be as they were, after an edit."""
        plans = [targets.plan for targets, _ in self.inputs()]
        seconds = 15 if any(plan.snapshot.limits.aircraft for plan in plans) else 5
        cues = (cue for plan in plans for cue in plan.timeline.started()[1:])
        under_way = (cue.start for cue in cues if cue.start <= edit <= cue.end + self._clock.fps)
        return min([edit - seconds * self._clock.fps, *under_way])

    def _before(self, detours: Detours, edit: float) -> Detours:
        # Steering reads a little ahead, and a knot just before a morph gives way to its start.
        edit -= 0.3 * self._clock.fps
        return Detours(
            self._first,
            self._lookout.known_before(detours.meetings, edit),
            np.full(len(self._members), np.inf),
            {name: solved.before(edit) for name, solved in detours.stretches.items()},
        )

    def _start(self) -> tuple[object, float]:
        return ("detours", *(each.plan.saved.key for each in self.formations)), self._first

    def _stored_key(self, until: float) -> str:
        return stored_key("detours", self.run_key(until))

    def saved(self) -> Mapping[str, Array]:
        """The arrays of the detours in the file. Empty if there are none that fit."""
        for formation in self.members:
            for key, arrays in formation.plan.saved.detours().items():
                if "until" in arrays and key == self._stored_key(float(arrays["until"][0])):
                    return arrays
        return {}

    def _begin(self) -> tuple[Detours, float]:
        if arrays := self.saved():
            return (detours := Detours.of(arrays)), detours.until
        never = np.full(len(self._members), np.inf)
        return Detours(self._first, self._lookout.none(), never), self._first

    def results(self, last: float, only_known: bool = False) -> Work[Results]:
        """The detours up to a frame, or only as far as they are solved, to store."""
        detours = self._run.up_to(self._first) if only_known else (yield from self.prepare(last))
        until = min(detours.until, max(last, self._first) + 1)
        if until <= self._first:
            return {}
        kept = Detours(
            until,
            self._lookout.known_before(detours.meetings, self._lookout.needs(until)),
            np.where(detours.departed < until, detours.departed, np.inf),
        )
        for stretch in self._stretches_before(detours, until):
            count, solved = stretch.window_at(until - 1e-6) + 1, detours.stretches[stretch.name]
            kept.stretches[stretch.name] = Solved(solved.pieces[:count], solved.reads[:count])
        return {self._stored_key(until): kept.arrays(keeps_guesses=bool(self._ranks_below))}

    def _stretches_before(self, detours: Detours, until: float) -> Iterator[Stretch]:
        frames = [self._first, *(at for at in self._events(detours) if self._first < at < until)]
        found = (
            self._stretch_at(detours, n, at) for at in frames for n in range(len(self.members))
        )
        return filter(None, dict.fromkeys(found))

    def has_solved(self, frame: float) -> bool:
        return max(frame, self._first) < self._run.up_to(self._first).until

    def prepare(self, frame: float) -> Work[Detours]:
        """Solve the windows up to a frame's."""
        if self._clock.seconds(frame) > _MOST_SECONDS:
            raise MusterError("Keep Apart is over its limit of three hours", "over_limit")
        detours = self._run.up_to(frame := max(frame, self._first))
        begins = detours.until
        while detours.until <= frame:
            done = (detours.until - begins) / (frame + 1 - begins)
            for _ in self._advance(detours):
                yield Progress(_LABEL, done)
            self._run.note_growth(detours.until)
        return detours

    def _look(self, detours: Detours, frame: float) -> Work[None]:
        if len(self.formations) > 1:
            found = yield from self._lookout.looked(detours.meetings, frame)
            detours.meetings = max(detours.meetings, found, key=lambda each: each.step)

    def _advance(self, detours: Detours) -> Work[None]:
        """Decide as far as the next window's end, or until other formations share detours."""
        at, ends = detours.until, []
        yield from self._look(detours, self._lookout.needs(at))
        found = (self._stretch_at(detours, index, at) for index in range(len(self.members)))
        for stretch in filter(None, dict.fromkeys(found)):
            solved, number = (
                detours.stretches.setdefault(stretch.name, Solved()),
                stretch.window_at(at),
            )
            while len(solved.pieces) <= number:
                yield from self._extend(detours, stretch, solved)
            ends.append(stretch.frames_of(number)[0])
        end = min(ends, default=at + self._clock.fps)
        yield from self._look(detours, self._lookout.needs(end))
        end = min([end, *(each for each in self._events(detours) if each > at)])
        if detours.until == at and not (yield from self._one_departs(detours, at, end)):
            detours.until = max(detours.until, end)

    def _one_departs(self, detours: Detours, start: float, end: float) -> Work[bool]:
        """Note a member whose frozen poses are not what was just solved. Returns if one is."""
        for index, formation in enumerate(self.members):
            thaw = formation.ways.thaw
            if not thaw or detours.departed[index] < math.inf or start >= thaw.until:
                continue
            stretch, last = (
                self._stretch_at(detours, index, start),
                thaw.until + 0.5 if end >= thaw.until else end,
            )
            yield from formation.prepare(last)
            # Every third frame, and the last two.
            for frame in range(math.ceil(max(start, thaw.frozen.first)), math.ceil(last)):
                if frame % 3 == 0 or frame >= thaw.until - 1:
                    solved = detours.stretches[stretch.name] if stretch else Solved()
                    known_by = min(frame, end - 1e-6)
                    own = stretch.offsets(solved, formation, frame, known_by) if stretch else None
                    if thaw.differs(frame, None if own is None else own.T):
                        detours.departed[index] = start
                        return True
        return False

    def has_departed(self, formation: ApartFormation, frame: float) -> bool:
        """Whether a member's frozen poses have taken the place of its own by a frame."""
        detours = finish(self.prepare(frame))
        return bool(detours.departed[self.members.index(formation)] <= max(frame, self._first))

    def _is_frozen(self, detours: Detours, index: int, frame: float) -> bool:
        """Whether a formation of `formations` is one that others go round because it is frozen."""
        thaw, is_below = (
            self.formations[index].ways.thaw,
            self.formations[index] in self._frozen_below,
        )
        has_departed = is_below or (index < len(self.members) and detours.departed[index] <= frame)
        return bool(thaw and has_departed and frame < thaw.until)

    def _extend(self, detours: Detours, stretch: Stretch, solved: Solved) -> Work[None]:
        decided, last = stretch.frames_of(number := len(solved.pieces))
        for formation in stretch.formations:
            formation.refuse_heaps(last)
        for formation in stretch.formations:
            yield from formation.prepare(last)
        for formation in stretch.unyielding:
            if group := self._unyielding.get(formation):
                yield from group.prepare(decided)
        yield from self._look(detours, last)
        earlier, reads = solved.pieces[number - 1] if number else None, -math.inf
        if not number and stretch.start > -math.inf:
            guesses = []
            for formation in stretch.members:
                index = self.members.index(formation)
                before = self._stretch_at(detours, index, math.nextafter(stretch.start, -math.inf))
                own = detours.stretches.get(before.name) if before else None
                guesses.append(
                    before.guess(own, formation, stretch.start) if before and own else None
                )
                reads = max(reads, own.reads[-1]) if own else reads
            earlier = stretch.taken_over(guesses)
        indices = list(map(self.formations.index, stretch.formations))
        if len(solved.pieces) == number:
            yield from stretch.extend(solved, earlier, detours.meetings.parted[indices][:, indices])
            solved.reads[number] = max(solved.reads[number], reads)

    def _events(self, detours: Detours) -> list[float]:
        """The rising frames on which other formations may come to share their detours."""
        frames = {each.plan.apart_from for each in self.members}
        if len(self.formations) > 1:
            frames.update(self._lookout.joined(detours.meetings).ravel().tolist())
        departed = [
            each for each, at in zip(self.members, detours.departed, strict=True) if at < math.inf
        ]
        frames.update(
            e.plan.frozen.until for e in (*departed, *self._frozen_below) if e.plan.frozen
        )
        return sorted(filter(math.isfinite, frames | {*detours.departed.tolist()}))

    def _company(self, detours: Detours, index: int, frame: float) -> _Company | None:
        """Who a member shares its detours with on a frame. None if it has none."""
        frozen = [self._is_frozen(detours, at, frame) for at in range(len(self.formations))]
        if frame < self.members[index].plan.apart_from or frozen[index]:
            return None
        have_met = self._lookout.joined(detours.meetings) <= frame
        have_met &= [
            is_frozen or each not in self._frozen_below
            for each, is_frozen in zip(self.formations, frozen, strict=True)
        ]
        free = [at for at in range(len(self.members)) if not frozen[at]]
        members = [index]
        for each in members:
            members += [at for at in free if have_met[each, at] and at not in members]
        others = np.flatnonzero(have_met[members].any(0)).tolist()
        return tuple(sorted(members)), tuple(at for at in others if at not in members)

    def _stretch_at(self, detours: Detours, index: int, frame: float) -> Stretch | None:
        events = self._events(detours)
        key = (index, passed := tuple(events[: bisect.bisect_right(events, frame)]))
        if key not in self._stretches:
            company, starts = self._company(detours, index, frame), [-math.inf, *passed]
            while starts[1:] and self._company(detours, index, starts[-2]) == company:
                starts.pop()
            self._stretches[key] = company and self._stretch(company, starts[-1])
        return self._stretches[key]

    def _stretch(self, company: _Company, start: float) -> Stretch:
        if (name := digest(company, start)[:12]) not in self._named:
            members, unyielding = ([self.formations[at] for at in each] for each in company)
            self._named[name] = Stretch(
                name, start, members, unyielding, self._ranks_below, self._given
            )
        return self._named[name]

    def _given(self, formation: ApartFormation, frame: float, known_by: float) -> Array | None:
        """The (3, n) offsets that a formation has whatever this group solves."""
        if group := self._unyielding.get(formation):
            return group._offsets(formation, frame, known_by)
        if (thaw := formation.ways.thaw) is None:
            return None
        if formation in self.members:
            departed = self._run.up_to(self._first).departed[self.members.index(formation)]
            if departed == math.inf or departed > known_by:
                return None
        return None if (offsets := thaw.offsets(frame)) is None else offsets.T

    def _offsets(self, formation: ApartFormation, frame: float, known_by: float) -> Array | None:
        detours = finish(self.prepare(at := max(min(frame, known_by), self._first)))
        stretch = self._stretch_at(detours, self.members.index(formation), at)
        own = (
            stretch.offsets(detours.stretches[stretch.name], formation, frame, at)
            if stretch
            else None
        )
        given = self._given(formation, frame, at)
        return own if given is None else given if own is None else given + own

    def of(self, formation: ApartFormation, frame: float) -> Array | None:
        """A member's (n, 3) offsets on a frame, or None if all its units are on their ways."""
        offsets = self._offsets(formation, frame, frame)
        return None if offsets is None else offsets.T


def _by_key(formations: Sequence[ApartFormation]) -> list[ApartFormation]:
    if len(formations) < 2:
        return list(formations)
    return sorted(formations, key=lambda each: each.plan.key(Affects.DETOURS, each.clock.origin))


def _as_they_begin(formations: Sequence[ApartFormation]) -> list[ApartFormation]:
    def beginning(formation: ApartFormation) -> tuple[list[float], int]:
        first, origin = formation.plan.timeline.cues[0], formation.clock.origin
        middle = first.anchor(origin).apply(first.slots_at_rest.middle[None])[0]
        return np.round(middle, 3).tolist(), formation.count

    return sorted(_by_key(formations), key=beginning) if formations[1:] else list(formations)
