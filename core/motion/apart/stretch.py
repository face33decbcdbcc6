"""A time in which the same formations share their detours, on knots of its own."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array
from ...base.work import Work
from ..ahead import FORESIGHT
from .detours import Solved
from .formation import ApartFormation
from .knots import Knots, Sight
from .piece import NO_DETOURS, Piece
from .sampler import Sampler
from .splitting import solve_apart

# In seconds: how far a window looks, and its longest interval. The rest of the 5 s, or of the 15 s
# of aircraft, by which an edit may reach back is for what else looks a little ahead.
_SIGHT, _SIGHT_IN_THE_AIR = (4.3, 0.325), (14.4, 0.75)
# In seconds: how much less far those look that others give way to. Their view adds to the others'.
_LESS_SIGHT = 1.0


class Guess(NamedTuple):
    """One formation's detours where a stretch ends, and as they would have gone on."""

    # (3, n) offsets on a frame.
    offsets: Callable[[float], Array]
    # The (2, n) masks of `Needs` on a frame, and its (n,) factors.
    needs: Callable[[float], Array]
    leisure: Array


def first_frame_of(formations: Sequence[ApartFormation], members: int) -> tuple[float, float]:
    """The frame from which some formations keep apart, and the frames of their loop or 0."""
    first = min(formation.first_frame for formation in formations)
    loops = {(p.settings.loop, p.clock.origin) for p in formations[:members] if p.settings.loop}
    lap, origin = loops.pop() if len(loops) == 1 else (0.0, first)
    lap = lap if lap > 0.2 * formations[0].clock.fps else 0.0
    return origin - lap * math.ceil((origin - first) / lap) if lap else first, lap


class Stretch:
    """`members` give way to each other and to `unyielding`, from `start` on."""

    def __init__(
        self,
        name: str,
        start: float,
        members: Sequence[ApartFormation],
        unyielding: Sequence[ApartFormation],
        ranks_below: int,
        offsets_of: Callable[[ApartFormation, float, float], Array | None],
    ) -> None:
        """`ranks_below` is the number of lower priorities. `offsets_of` is as for a `Sampler`."""
        self.name, self.start, self.members, self.unyielding = name, start, members, unyielding
        self.formations, fps = [*members, *unyielding], members[0].clock.fps
        are_aircraft = all(each.limits.aircraft for each in self.formations)
        seconds, longest = _SIGHT_IN_THE_AIR if are_aircraft else _SIGHT
        less = _LESS_SIGHT * (3 if are_aircraft else 1)
        seconds -= less * min(ranks_below, 2)
        # A long body turns before it sets off, and that takes room.
        seconds -= (
            0.6
            * FORESIGHT
            * any(e.bearings and not e.settings.turn_radius for e in self.formations)
        )
        self.sight = Sight(
            seconds * fps, longest * fps, not ranks_below, (seconds - less) * fps * bool(unyielding)
        )
        first, lap = first_frame_of(self.formations, len(members))
        natural = min(max(0.45 * math.sqrt(min(p.distance for p in members)), 0.25), 0.75)
        morphs = [morph for formation in self.formations for morph in formation.morphs]
        first, lap = (first, lap) if start == -math.inf else (start, 0.0)
        self.knots = Knots(first, natural * fps, morphs, self.sight, lap)
        self.sampler = Sampler(members, unyielding, self.knots, offsets_of)

    def window_at(self, frame: float) -> int:
        return self.knots.window_of(self.knots.interval_at(frame))

    def frames_of(self, window: int) -> tuple[float, float]:
        """The frames up to which a window decides, and up to which it looks."""
        _, decided, last = self.knots.span(window)
        return self.knots.frame(decided), self.knots.frame(last)

    def extend(self, solved: Solved, earlier: Piece | None, parted: Array) -> Work[None]:
        """Solve the next window. `parted` is as in `Meetings`, for its own formations."""
        number, sampler = len(solved.pieces), self.sampler
        lap_sums = solved.lap_sums
        if lap_sums is None and self.knots.lap:
            # Saved pieces have none, so they are worked out as an unbroken run would have them.
            lap_sums = yield from self._lap_sums(number, parted)
        is_lap = (not number or lap_sums is not None) and sampler.closes(number)
        window = yield from sampler.window(number, parted, is_lap)
        sums = _sums(window.ways) if is_lap else None
        if number and earlier and _are_close(sums, lap_sums):
            piece = earlier
        else:
            if number and is_lap:
                window, sums = (yield from sampler.window(number, parted, False)), None
            piece = yield from solve_apart(window, earlier)
        decided, last = self.frames_of(number)
        reads = max(last, self.knots.limit(self.knots.span(number).first), *solved.reads[-1:])
        # Another member may have got this far while the work was paused.
        if len(solved.pieces) == number:
            solved.pieces.append(piece)
            solved.reads.append(max(reads, decided + self.sight.least_ahead))
            solved.lap_sums = sums

    def _lap_sums(self, count: int, parted: Array) -> Work[Array | None]:
        """The `lap_sums` after so many pieces."""
        sums = None
        for number in range(count):
            if not self.sampler.closes(number):
                return None
            earlier, sums = sums, _sums((yield from self.sampler.window(number, parted, True)).ways)
            if number and not _are_close(sums, earlier):
                return None
        return sums

    def _own(self, piece: Piece, formation: ApartFormation) -> tuple[slice, Array]:
        """A member's columns of a piece, and the units that they are for."""
        first = sum(each.count for each in self.members[: self.members.index(formation)])
        own = slice(*np.searchsorted(piece.units, (first, first + formation.count)))
        return own, piece.units[own] - first

    def offsets(
        self, solved: Solved, formation: ApartFormation, frame: float, known_by: float
    ) -> Array | None:
        """A member's (3, n) offsets on a frame, from the piece of that or of an earlier frame."""
        knots, number = self.knots, self.window_at(min(frame, known_by))
        span, piece = knots.span(number), solved.pieces[number]
        # The last interval's weights would need a knot that the window has not seen.
        interval = min(knots.interval_at(frame), max(span.last - 2, span.decided - 1))
        own, units = self._own(piece, formation)
        rows = piece.rows[:, interval - span.first :][:, :3, own]
        if not rows.any():
            return None
        offsets = np.zeros((3, formation.count))
        # From the middle row, so that equal rows give exactly that value.
        middle, weights = rows[:, 1].astype(float), knots.weights(interval, frame)
        offsets[:, units] = middle + weights @ (rows - middle[:, None])
        return offsets

    def guess(self, solved: Solved, formation: ApartFormation, end: float) -> Guess:
        """What a member takes along to a stretch that begins on a frame."""
        number, count = self.window_at(end - 1e-6), formation.count
        piece, leisure = solved.pieces[number], np.ones(count)
        own, units = self._own(piece, formation)
        leisure[units] = piece.leisure[own]

        def offsets(frame: float) -> Array:
            found = self.offsets(solved, formation, frame, end - 1e-6)
            return np.zeros((3, count)) if found is None else found

        def needs(frame: float) -> Array:
            masks = np.zeros((2, count), bool)
            if len(units):
                at = self.knots.interval_at(frame) - self.knots.span(number).decided
                masks[:, units] = piece.needs[:, min(max(at, 0), piece.ahead - 1), own]
            return masks

        return Guess(offsets, needs, leisure)

    def taken_over(self, guesses: Sequence[Guess | None]) -> Piece:
        """A piece to go on from, which has each member's place and velocity at the start."""
        _, decided, last = self.knots.span(0)
        frames = np.array([self.knots.frame(at) for at in range(last - decided + 1)])
        middles, parts, first = ((frames[:-1] + frames[1:]) / 2).tolist(), [], 0
        for formation, guess in zip(self.members, guesses, strict=True):
            if guess:
                place, later = guess.offsets(self.start), guess.offsets(self.start + 1e-3)
                half = (later - place) * ((middles[0] - self.start) / 1e-3)
                rows = np.stack(
                    [place - half, place + half, *map(guess.offsets, [*middles[1:], frames[-1]])], 1
                )
                needs = np.stack(list(map(guess.needs, middles)), axis=1)
                units = np.flatnonzero(rows.any((0, 1)))
                parts.append(
                    (first + units, rows[..., units], needs[..., units], guess.leisure[units])
                )
            first += formation.count
        if not parts:
            return NO_DETOURS
        return Piece(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))


def _sums(ways: Array) -> Array:
    return np.asarray(ways @ np.cos(np.arange(ways.shape[2])) / ways.shape[2])


def _are_close(a: Array | None, b: Array | None) -> bool:
    return a is not None and b is not None and a.shape == b.shape and np.allclose(a, b, atol=1e-5)
