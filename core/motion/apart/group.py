"""Formations that keep apart as one, and their detours at any frame."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array
from ...base.digest import digest
from ...base.errors import MusterError
from ...base.work import Progress, Work, finish
from ...model.keys import stored_key
from ...model.saved import Results
from ...plan.runs import KeptRun
from ...schema.params import Affects
from ..reach import Reach
from .formation import ApartFormation
from .knots import AHEAD, Knots
from .piece import NO_DETOURS, Piece
from .sampler import Sampler
from .splitting import solve_apart

_MOST_SECONDS = 3 * 3600
_LABEL = "Keeping apart"
ReachOf: TypeAlias = Callable[[ApartFormation], Reach]


@dataclass
class Detours:
    """The pieces that have been solved so far. It holds arrays only."""

    pieces: list[Piece] = field(default_factory=list)
    # The formations that began on top of each other, and have not parted by the last piece's end.
    unparted: Array | None = None
    # If all pieces so far are one lap over again, what its ways add up to at each point.
    lap_sums: Array | None = None

    def arrays(self, count: int) -> dict[str, Array]:
        """The first pieces as named arrays, to store."""
        arrays = {
            f"{at}-{name}": rows
            for at, piece in enumerate(self.pieces[:count])
            if len(piece.units)
            for name, rows in piece.arrays().items()
        }
        return arrays | {"pieces": np.array([count])}

    @staticmethod
    def of(arrays: Mapping[str, Array]) -> "Detours":
        names = NO_DETOURS.arrays()
        return Detours(
            [
                Piece.of({name: arrays[f"{at}-{name}"] for name in names})
                if f"{at}-units" in arrays
                else NO_DETOURS
                for at in range(int(arrays["pieces"][0]))
            ]
        )


class Group:
    """`members` share their detours. They also go round `unyielding`, each of another group."""

    def __init__(
        self, members: Sequence[ApartFormation], unyielding: Mapping[ApartFormation, "Group"]
    ) -> None:
        self._members, self._unyielding = members, unyielding
        self._keys: dict[int, str] = {}
        self._run = KeptRun(self.key, self._inputs, self._begin)

    @cached_property
    def members(self) -> list[ApartFormation]:
        """In an order that depends on neither names nor on who asks."""
        return _in_order(self._members)

    @cached_property
    def formations(self) -> list[ApartFormation]:
        """The members, and then the unyielding."""
        return [*self.members, *_in_order(list(self._unyielding))]

    @cached_property
    def knots(self) -> Knots:
        formations, fps = self.formations, self._members[0].clock.fps
        first = min(formation.first_frame for formation in formations)
        seconds = min(max(0.45 * math.sqrt(min(p.distance for p in self.members)), 0.25), 0.75)
        loops = {(p.settings.loop, p.clock.origin) for p in self.members if p.settings.loop}
        lap, origin = loops.pop() if len(loops) == 1 else (0.0, first)
        lap = lap if lap > 0.2 * fps else 0.0
        first = origin - lap * math.ceil((origin - first) / lap) if lap else first
        return Knots(
            first, seconds * fps, [m for formation in formations for m in formation.morphs], lap
        )

    @cached_property
    def _sampler(self) -> Sampler:
        unyielding = self.formations[len(self.members) :]
        return Sampler(
            self.members, unyielding, self.knots, lambda p, at: self._unyielding[p].of(p, at)
        )

    def key(self, last: float) -> str:
        """A digest of all that the detours up to a frame, and a little past it, depend on."""
        window = self._window_at(last + self._members[0].clock.fps)
        if window not in self._keys:
            first, last = self.knots.frame(0), self._last_read_by(window)
            own = [formation.plan.key(Affects.DETOURS, last, first) for formation in self.members]
            others = [group.key_for(other, last) for other, group in self._unyielding.items()]
            self._keys[window] = digest(own, sorted(others))
        return self._keys[window]

    def _last_read_by(self, window: int) -> float:
        return self.knots.frame(self.knots.window_start(window + 1) + AHEAD)

    def key_for(self, formation: ApartFormation, last: float) -> str:
        """As `key`, for one member's detours."""
        return digest(self.key(last), self.members.index(formation))

    def _inputs(self) -> tuple[object, float]:
        return (
            "detours",
            *(formation.plan.saved.key for formation in self.formations),
        ), self.knots.frame(0)

    def _stored_key(self, count: int) -> str:
        return stored_key("detours", self.key(self._end_of(count)))

    def _end_of(self, count: int) -> float:
        """A frame within the last of some pieces."""
        return self.knots.frame(self.knots.window_start(count - 1))

    def saved(self) -> Mapping[str, Array]:
        """The arrays of the detours in the file. Empty if there are none that fit."""
        for formation in self.members:
            for key, arrays in formation.plan.saved.detours().items():
                if key == self._stored_key(int(arrays["pieces"][0])):
                    return arrays
        return {}

    def _begin(self) -> tuple[Detours, float]:
        if arrays := self.saved():
            detours = Detours.of(arrays)
            return detours, self._end_of(len(detours.pieces))
        return Detours(), self.knots.frame(0)

    def results(self, last: float, only_known: bool = False) -> Work[Results]:
        """The detours up to a frame, or only as far as they are solved, to store."""
        detours = (
            self._run.up_to(self.knots.frame(0)) if only_known else (yield from self.prepare(last))
        )
        count = min(self._window_at(last) + 1, len(detours.pieces))
        return {self._stored_key(count): detours.arrays(count)} if count else {}

    def _window_at(self, frame: float) -> int:
        return self.knots.window_of(self.knots.interval_at(frame))

    def has_solved(self, frame: float) -> bool:
        return self._window_at(frame) < len(self._run.up_to(self.knots.frame(0)).pieces)

    def prepare(self, frame: float) -> Work[Detours]:
        """Solve the windows up to a frame's."""
        clock, wanted = self._members[0].clock, self._window_at(frame) + 1
        if clock.seconds(frame) > _MOST_SECONDS:
            raise MusterError("Keep Apart is over its limit of three hours", "over_limit")
        detours = self._run.up_to(self._end_of(wanted))
        first = len(detours.pieces)
        while (number := len(detours.pieces)) < wanted:
            for progress in self._extend(detours, number):
                done = (number - first + progress.done * (progress.label == _LABEL)) / (
                    wanted - first
                )
                yield Progress(_LABEL, done)
            self._run.note_growth()
        return detours

    def _extend(self, detours: Detours, number: int) -> Work[None]:
        sampler, knots = self._sampler, self.knots
        last = self._last_read_by(number)
        for formation in self.formations:
            formation.refuse_heaps(last)
        for formation in self.formations:
            yield from formation.prepare(last)
        for group in self._unyielding.values():
            yield from group.prepare(last)
        unparted, lap_sums = detours.unparted, detours.lap_sums
        if unparted is None:
            # Saved pieces have neither, so both are worked out as an unbroken run would have them.
            unparted = sampler.unparted_at(knots.window_start(number) - 1)
            lap_sums = yield from self._lap_sums(number, unparted)
        is_lap = (not number or lap_sums is not None) and sampler.closes(number)
        window, left = yield from sampler.window(number, unparted, is_lap)
        sums, earlier = _sums(window.ways) if is_lap else None, detours.pieces[number - 1 : number]
        if number and _are_close(sums, lap_sums):
            piece = earlier[0]
        else:
            if number and is_lap:
                (window, left), sums = (yield from sampler.window(number, unparted, False)), None
            piece = yield from solve_apart(window, earlier[0] if number else None)
        # Another member may have got this far while the work was paused.
        if len(detours.pieces) == number:
            detours.pieces.append(piece)
            detours.unparted, detours.lap_sums = left, sums

    def _lap_sums(self, count: int, unparted: Array) -> Work[Array | None]:
        """The `lap_sums` after so many pieces."""
        sums = None
        for number in range(count):
            if not self._sampler.closes(number):
                return None
            window = (yield from self._sampler.window(number, unparted, True))[0]
            earlier, sums = sums, _sums(window.ways)
            if number and not _are_close(sums, earlier):
                return None
        return sums

    def of(self, formation: ApartFormation, frame: float) -> Array | None:
        """A member's (n, 3) offsets on a frame, or None if all its units are on their ways."""
        knots, interval = self.knots, self.knots.interval_at(frame)
        number = knots.window_of(interval)
        piece, row = (
            finish(self.prepare(frame)).pieces[number],
            interval - knots.window_start(number),
        )
        first = sum(each.count for each in self.members[: self.members.index(formation)])
        low, high = np.searchsorted(piece.units, (first, first + formation.count))
        rows = piece.rows[:, row : row + 3, low:high]
        if not rows.any():
            return None
        offsets = np.zeros((3, formation.count))
        # From the middle row, so that equal rows give exactly that value.
        middle, weights = rows[:, 1].astype(float), knots.weights(interval, frame)
        offsets[:, piece.units[low:high] - first] = middle + weights @ (rows - middle[:, None])
        return offsets.T


def _in_order(formations: Sequence[ApartFormation]) -> list[ApartFormation]:
    if len(formations) < 2:
        return list(formations)
    return sorted(
        formations,
        key=lambda formation: formation.plan.key(Affects.DETOURS, formation.clock.origin),
    )


def _sums(ways: Array) -> Array:
    return np.asarray(ways @ np.cos(np.arange(ways.shape[2])) / ways.shape[2])


def _are_close(a: Array | None, b: Array | None) -> bool:
    return a is not None and b is not None and a.shape == b.shape and np.allclose(a, b, atol=1e-5)


def group_of(
    formation: ApartFormation, ranks: Mapping[ApartFormation, tuple[str, int]], reach_of: ReachOf
) -> Group:
    """A formation's group among others, each with the library that it is from and its priority.

    Equals that may meet are one group. A higher priority, or a linked one, does not yield to it.
    """
    groups: dict[ApartFormation, Group] = {}

    def outranks(other: ApartFormation, member: ApartFormation) -> bool:
        (home, priority), (own_home, own_priority) = ranks[other], ranks[member]
        return priority > own_priority if home == own_home else not own_home

    def near(members: Sequence[ApartFormation]) -> Iterator[ApartFormation]:
        others = (each for each in ranks if each not in members)
        return (o for o in others if any(reach_of(o).meets(reach_of(each)) for each in members))

    def find(first: ApartFormation) -> Group:
        if first not in groups:
            members = [first]
            while equals := [p for p in near(members) if ranks[p] == ranks[first]]:
                members += equals
            # Twins are told apart by their place among the others.
            members.sort(key=list(ranks).index)
            unyielding = {p: find(p) for p in near(members) if outranks(p, first)}
            groups.update(dict.fromkeys(members, Group(members, unyielding)))
        return groups[first]

    return find(formation)
