"""Solve one window, in rounds: find what is in trouble, free those units, and push them clear."""

import itertools
from dataclasses import replace

import numpy as np

from ...base.arrays import Array
from ...base.cache import TALLY, memoized_work
from ...base.work import Progress, Work
from .bounds import Bounds, strained
from .brushes import Brushes, Shoves
from .contacts import Presses, Touches
from .descent import Trial, descend
from .detour_space import DetourSpace, Needs, Stillness
from .encounters import AIM, Encounters, PairsInSteps, Pushes, closest
from .going_on import going_on, shortened, take_needs
from .hulls import with_hulls
from .knots import AHEAD
from .piece import NO_DETOURS, Piece
from .window import Window, norms

_MOST_ROUNDS, _STEPS_IN_A_ROUND = 90, 12
# What a detour costs at first, and at least, beside a push.
_FIRST_PRICE, _LEAST_PRICE = 0.005, 2e-5
# After so many rounds without progress: units may leave their places early; limits count for less
# than room; and it gives up.
_HURRY_AFTER, _SOFTEN_AFTER, _GIVE_UP_AFTER = 4, 7, 12
# In distances: pairs within this are watched during a round.
_WATCHED = AIM + 0.45
# In distances: an overlap that is only rounding, and a lack of margin that is worth no more rounds.
_HARMLESS = 1e-4
_SLIVER = 4e-3
# In distances: the overlap of a gap that is a little too narrow, and a step to the next gap.
_NEAR_MISS, _HOP = 0.15, 2.1
_MOST_HOPS, _FIRMEST = 3, 10
# Among more of the fallen than this, further rounds seldom find a way that the first ones missed.
_MAZE = 20
# In a maze, after so many rounds, only those who are still in trouble and their neighbors move.
_ROUNDS_OF_ALL = 2


@memoized_work
def solve(window: Window, earlier: Piece | None) -> Work[Piece]:
    """The detours of a window. They go on from those of the one before, if there is one."""
    TALLY["detour window"] += 1
    if window.led is not None:
        # Those with vias leave their ways only where nothing else helps.
        firm = replace(window, absent=window.absent | window.led)
        piece, overlap, in_wall = yield from _attempt(firm, earlier)
        if overlap <= _HARMLESS and in_wall <= _SLIVER:
            return piece
    piece, overlap, in_wall = yield from _attempt(window, earlier)
    if overlap > _HARMLESS and not window.table.gives_way.all():
        around, left, _ = yield from _attempt(with_hulls(window), earlier)
        piece, overlap = (around, left) if left < overlap else (piece, overlap)
    if (overlap > _HARMLESS or in_wall > _NEAR_MISS) and earlier and earlier.ahead > 1:
        # The guess was made with less in sight, and may have led into a corner. If it has led
        # behind a wall, only the planned way is sure to be on the right side of that.
        short, goes_back = shortened(earlier, window), in_wall > _NEAR_MISS
        fresh, left, still_in_wall = yield from _attempt(window, short, goes_back)
        is_better = left + still_in_wall < overlap + in_wall if goes_back else left < overlap
        return fresh if is_better and still_in_wall <= max(in_wall, _SLIVER) else piece
    return piece


def _attempt(
    window: Window, earlier: Piece | None, goes_back: bool = False
) -> Work[tuple[Piece, float, float]]:
    """Some detours, and how deep they leave a unit in another and in an obstacle, in distances."""
    solver = _Solver(window, earlier, goes_back)
    if not solver.has_work:
        return NO_DETOURS, 0.0, 0.0
    yield from _rounds(solver)
    if (stuck := solver.stuck_among_the_fallen()) is not None:
        # Where there is no way round the fallen, these step over them.
        assert window.spines is not None
        spines = window.spines._replace(is_hit=window.spines.is_hit | stuck)
        solver = _Solver(replace(window, spines=spines), earlier, goes_back, steps_over=True)
        if not solver.has_work:
            return NO_DETOURS, 0.0, 0.0
        yield from _rounds(solver)
    best = solver.piece(), solver.overlap, solver.in_wall
    for hop in range(_MOST_HOPS):
        if not (_HARMLESS < best[1] < (1 if solver.is_maze else _NEAR_MISS) and solver.hop(hop)):
            break
        yield from _rounds(solver)
        if solver.overlap < best[1] and solver.in_wall <= max(best[2], _SLIVER):
            best = solver.piece(), solver.overlap, solver.in_wall
    return best


def _rounds(solver: "_Solver") -> Work[None]:
    best, stalled, last = np.inf, 0, np.inf
    for done in range(_MOST_ROUNDS):
        trouble = solver.survey()
        if not trouble or solver.gives_up(stalled):
            break
        # In a layout that stands right on the distance, each who makes room takes another's.
        if trouble >= last and solver.lacks_only_margin(2 * _SLIVER):
            break
        stalled = 0 if trouble < 0.9 * best else stalled + 1
        solver.relent(cheaper=trouble > 0.4 * last, stalled=stalled)
        best, last = min(best, trouble), trouble
        for _ in solver.improve():
            yield Progress("Keeping apart", done / _MOST_ROUNDS)


class _Solver:
    """The state between rounds. Its spline is a guess, plus what the free numbers give."""

    def __init__(
        self, window: Window, earlier: Piece | None, goes_back: bool, steps_over: bool = False
    ) -> None:
        self._window, self._steps_over, self._rounds = window, steps_over, 0
        self.is_maze = bool((window.down < len(window.paces)).sum() > _MAZE)
        count, shape = len(window.table.formation), (len(window.paces), len(window.table.formation))
        self.needs = Needs(np.zeros(shape, bool), np.zeros(shape, bool), np.ones(count))
        self._encounters, self._brushes = Encounters(window), Brushes(window)
        self._touches = Touches(window, self._brushes.ends)
        # Who is on a long way round. Their trouble is not their morph's, and may outlast it.
        self._far_off = np.zeros(count, bool)
        if earlier:
            self._far_off[earlier.units] = earlier.leisure > 1
        self._note_needs(window.ways, None)
        step, units = np.nonzero(strained(window))
        self.needs.otherwise[window.interval[step], units] = True
        self._is_first = earlier is None
        self._loose = window.joining | (self._in_trouble_at_first(window.ways) & self._is_first)
        goes_on = earlier is not None and bool(earlier.rows[:, -earlier.ahead - 2 :].any())
        self.has_work = goes_on or bool(len(self.needs.units))
        if not self.has_work:
            return
        # The fallen may lie off their planned places, and so in anybody's.
        has_fallen = np.arange(shape[0]) >= window.down.min()
        self._still = Stillness(window, np.any(self.needs[:2], axis=(0, 2)) | has_fallen)
        self._price, self._firmness, self._may_hurry = _FIRST_PRICE, 1.0, False
        self._guess = np.zeros((3, window.basis.shape[1], count))
        # A slight sway breaks the symmetry of ranks and rings.
        self._numbers = (
            1e-3 * window.table.distance * np.sin(np.arange(self._guess.size) ** 2 % 1009)
        )
        self._numbers = self._numbers.reshape(self._guess.shape)
        if earlier and goes_on:
            take_needs(self.needs, earlier, self._still)
            self._guess = window.stilled(
                going_on(window, earlier, self._free(), self._still, goes_back)
            )
        self._rows, self._bounds_hold = self._guess.copy(), not len(units)

    def _in_trouble_at_first(self, ways: Array) -> Array:
        """(n,): who has no room at the window's very first point."""
        found = np.zeros(len(self._window.table.formation), bool)
        pairs, contacts = self._encounters.pairs, self._touches.contacts
        pairs = pairs.only((pairs.step == 0) & (self._lacks > 0))
        pairs = pairs.only(norms(pairs.gaps(ways)[:, 0]) < AIM * pairs.distance)
        found[np.r_[pairs.first, pairs.second]] = True
        planes = self._brushes.planes
        planes = planes.only((planes.step == 0) & (planes.share == 0) & (self._spine_lacks > 0))
        found[np.r_[planes.first, planes.second]] = True
        found[contacts.unit[(contacts.share == 0) & (self._wall_lacks > 0)]] = True
        return found

    def _free(self) -> DetourSpace:
        return DetourSpace(self._window, self.needs, self._still, self._loose, self._may_hurry)

    def _note_needs(self, ways: Array, offsets: Array | None) -> None:
        window, needs, table = self._window, self.needs, self._window.table
        self._gaps, self._lacks = self._encounters.measured(ways)
        pairs, planes = self._encounters.pairs.only(self._lacks > 0), self._brushes.planes
        rooms = planes.room if offsets is None else planes.rooms(offsets)
        self._spine_gaps, self._spine_lacks = (
            rooms / planes.distance,
            (planes.needed - rooms) / planes.distance,
        )
        if len(short := np.flatnonzero(self._spine_lacks > 0)):
            more = (each[short] for each in (*planes[:3], planes.distance))
            pairs = PairsInSteps(*map(np.concatenate, zip(pairs, more, strict=True)))
        is_spine = np.arange(len(pairs.step)) >= len(pairs.step) - len(short)
        interval, formation = window.interval[pairs.step], table.formation[pairs.first]
        in_morph = (formation == table.formation[pairs.second]) & (
            window.morphing[interval, formation] > 0
        )
        for units in (pairs.first, pairs.second):
            in_morph &= ~self._far_off[units] & (interval < window.down[units])
        for units, others in (pairs[1:3], pairs[2:0:-1]):
            # It is for the living to make way for those who fall.
            is_left = (interval >= window.down[units]) & (interval < window.down[others])
            is_left |= is_spine & self._is_hit(pairs.step, units)
            for marks, which in ((needs.in_morph, in_morph), (needs.otherwise, ~in_morph)):
                chosen = which & table.gives_way[units] & ~(is_left & table.gives_way[others])
                marks[interval[chosen], units[chosen]] = True
        contacts = self._touches.contacts
        lack = contacts.needed - contacts.room if offsets is None else contacts.lack(offsets)
        self._wall_lacks = lack / table.distance
        units = contacts.unit[lack > 0]
        needs.otherwise[window.interval[contacts.step[lack > 0]], units] = True
        if offsets is None:
            np.maximum.at(
                needs.leisure, units, np.sqrt(lack[lack > 0] / table.distance / 1.5).clip(1, 2)
            )

    def _note_strains(self, offsets: Array) -> None:
        """A detour that begins or ends too briskly for a body needs more time."""
        window, table = self._window, self._window.table
        units = np.flatnonzero((table.acceleration > 0) & ~table.steers & offsets.any((0, 1)))
        if not len(units):
            return
        offsets = offsets[..., units]
        # One that stands must be back in its place, however it gets there.
        goes = window.strides[:, units] > 1e-6
        step, which = np.nonzero(Bounds(window, units, offsets).far_over(offsets) & goes)
        interval, units = window.interval[step], units[which]
        interval, units = (each[interval < window.down[units]] for each in (interval, units))
        in_morph = window.morphing[interval, table.formation[units]] > 0
        in_morph &= ~self.needs.otherwise[:, units].any(0)
        self.needs.in_morph[interval[in_morph], units[in_morph]] = True
        self.needs.otherwise[interval[~in_morph], units[~in_morph]] = True
        self._bounds_hold &= not len(units)

    def _is_hit(self, steps: Array, units: Array) -> Array:
        spines = self._window.spines
        return spines.is_hit[2 * steps + 2, units] if spines else np.zeros(len(units), bool)

    def survey(self) -> float:
        """How much trouble is left that detours could mend, which is 0 once all is well."""
        window = self._window
        self._offsets = offsets = window.basis @ self._rows
        ways = window.ways + offsets
        self._encounters.follow(ways, offsets)
        self._brushes.follow(offsets)
        self._touches.follow(offsets, self._brushes.ends)
        self._note_needs(ways, offsets)
        self._note_strains(offsets)
        if self._is_first and self._loose.any():
            # They push their neighbors aside.
            self._loose |= self._in_trouble_at_first(ways)
        self._space = space = self._free()
        can_move = np.zeros(window.counted.shape, bool)
        can_move[:, space.units] = window.basis[1::2] @ space.mask > 1e-3
        pairs, contacts = self._encounters.pairs, self._touches.contacts
        movable = can_move[pairs.step, pairs.first] | can_move[pairs.step, pairs.second]
        self._pairs = pairs.only(movable & (self._gaps < _WATCHED))
        pressed = can_move[contacts.step, contacts.unit]
        self._contacts = contacts.only(pressed)
        planes = self._brushes.planes
        shoved = can_move[planes.step, planes.first] | can_move[planes.step, planes.second]
        self._planes = planes.only(shoved)
        lacks = np.r_[
            self._lacks[movable], self._wall_lacks[pressed], self._spine_lacks[shoved]
        ].clip(0)
        # To step on the fallen is no reason to break a limit.
        are_up = ~(
            self._is_hit(planes.step, planes.first) | self._is_hit(planes.step, planes.second)
        )
        self.overlap = 1 - float(np.r_[self._gaps, self._spine_gaps[are_up]].min(initial=1))
        self.in_wall = float(self._wall_lacks.max(initial=0))
        self._worst = float(lacks.max(initial=0))
        return float(np.sqrt(lacks @ lacks)) + 0.01 * (
            not self._bounds_hold and self._firmness >= 1
        )

    def lacks_only_margin(self, most: float) -> bool:
        """Whether all limits hold, and what is left is a sliver of the room to spare."""
        is_clear = self.overlap <= 0 and self._bounds_hold and not self._window.solids
        return is_clear and self._worst < most

    def gives_up(self, stalled: int) -> bool:
        """After so many rounds without progress."""
        if stalled and self.lacks_only_margin(_SLIVER):
            return True
        if self.is_maze and _HURRY_AFTER < stalled < _GIVE_UP_AFTER:
            # Stepping over the fallen is tried next.
            may_step_over = not self._steps_over and self.stuck_among_the_fallen() is not None
            return self.overlap <= _HARMLESS or may_step_over
        return stalled >= _GIVE_UP_AFTER

    def stuck_among_the_fallen(self) -> Array | None:
        """(n,): who is near a body that lies and is left in trouble, if any is."""
        window, planes, pairs = self._window, self._brushes.planes, self._encounters.pairs
        if not (window.spines and window.spines.is_hit.any() and len(planes.step)):
            return None
        stuck, units = np.zeros(len(window.table.formation), bool), self._space.units
        offsets = self._offsets[..., units]
        stuck[units] = Bounds(window, units, offsets).far_over(offsets).any(0)
        stuck[np.r_[pairs.first, pairs.second][np.tile(self._gaps < 1 - _HARMLESS, 2)]] = True
        stuck[self._touches.contacts.unit[self._wall_lacks > _NEAR_MISS]] = True
        if not stuck.any():
            return None
        # Their neighbors may be the ones who have no room.
        near = stuck[pairs.first] | stuck[pairs.second]
        stuck[np.r_[pairs.first[near], pairs.second[near]]] = True
        return (
            stuck & (window.table.half_spine == 0)
            if stuck[np.r_[planes.first, planes.second]].any()
            else None
        )

    def relent(self, cheaper: bool, stalled: int) -> None:
        if cheaper:
            self._price = max(self._price / 3, _LEAST_PRICE)
        if stalled >= _SOFTEN_AFTER and self.overlap > _HARMLESS:
            self._firmness = min(self._firmness, 1) / 4
        elif stalled and self.overlap <= _HARMLESS and self._window.table.acceleration.any():
            # All have room, and only the bodies' limits are left.
            self._firmness = min(self._firmness * 3, _FIRMEST)
        if stalled >= _HURRY_AFTER and not self._may_hurry:
            self._may_hurry = True
            self.survey()

    def hop(self, number: int) -> bool:
        """Lead those who squeeze past one that cannot move round her other side, if any do."""
        window, space, pairs = self._window, self._space, self._pairs
        gap = closest(pairs.gaps(window.ways + window.basis @ self._rows))[0]
        depth = 1 - norms(gap) / pairs.distance
        row = window.interval[pairs.step] + 1
        firm = [~window.table.gives_way[u] | (row >= window.down[u]) for u in pairs[1:3]]
        units = np.where(firm[0], pairs.second, pairs.first)
        tight = (depth > _HARMLESS) & (firm[0] != firm[1]) & np.isin(units, space.units)
        tight = np.flatnonzero(tight)[np.argsort(depth[tight] * (-1) ** (number + 1))]
        if not len(at := tight[np.unique(units[tight], return_index=True)[1]]):
            return False
        column, wanted = np.searchsorted(space.units, units[at]), np.zeros((3, *space.mask.shape))
        where = (slice(None), row[at] % len(space.mask), column)
        wanted[where] = gap[:, at] * np.where(firm[0][at], _HOP, -_HOP)
        numbers, scale = space.slope(wanted), np.zeros(len(space.units))
        reached = norms(space.rows(numbers)[where]) / norms(wanted[where])
        scale[column] = 1 / np.maximum(reached, 0.03)
        self._numbers[..., space.units] += numbers * scale
        self._rows[..., space.units] += space.rows(numbers * scale)
        self._firmness = 1.0
        return True

    def _unsettled(self) -> Array:
        """(n,): who is in trouble, or near one who is."""
        window, pairs, planes = self._window, self._encounters.pairs, self._brushes.planes
        found, units = np.zeros(len(window.table.formation), bool), self._space.units
        offsets = self._offsets[..., units]
        found[units] = Bounds(window, units, offsets).far_over(offsets, 1).any(0)
        found[self._touches.contacts.unit[self._wall_lacks > 0]] = True
        for each, lacks in ((pairs, self._lacks), (planes, self._spine_lacks)):
            found[each.first[lacks > 0]] = found[each.second[lacks > 0]] = True
        # All who pass a body are near it.
        moves = found & (window.down >= len(window.paces))
        near = self._pairs.only(moves[self._pairs.first] | moves[self._pairs.second])
        found[near.first] = found[near.second] = True
        return found

    def improve(self) -> Work[None]:
        """One round of descent, on the pairs and contacts of the last survey."""
        window, space, guess = self._window, self._space, self._guess
        pairs, contacts, planes = self._pairs, self._contacts, self._planes
        moved = np.union1d(space.units, np.flatnonzero(guess.any((0, 1))))
        self._rounds += 1
        if self.is_maze and self._rounds > _ROUNDS_OF_ALL and not window.table.flies.any():
            is_free = self._unsettled() & np.isin(np.arange(guess.shape[2]), space.units)
            if is_free.any():
                space = space.only(is_free[space.units])
                guess = np.where(is_free, guess, self._rows)
                pairs = pairs.only(is_free[pairs.first] | is_free[pairs.second])
                planes = planes.only(is_free[planes.first] | is_free[planes.second])
                contacts = contacts.only(is_free[contacts.unit])
                moved = np.unique(np.concatenate((space.units, *pairs[1:3], *planes[1:3])))
        units = space.units
        free = slice(len(moved)) if len(moved) == len(units) else np.searchsorted(moved, units)
        column = np.full(len(window.table.formation), len(moved))
        column[moved] = np.arange(len(moved))
        guess = np.pad(guess[..., moved], ((0, 0), (0, 0), (0, 1)))
        pushes = Pushes(pairs, window, column, len(moved) + 1)
        presses = Presses(contacts, window, column, len(moved) + 1)
        shoves = Shoves(planes, window, self._offsets, column, len(moved) + 1)
        bounds = Bounds(window, moved, self._offsets[..., moved])

        def measure(numbers: Array) -> Trial:
            TALLY["detour trial"] += 1
            rows = guess.copy()
            rows[..., free] += space.rows(numbers)
            offsets = window.basis @ rows
            slope = np.zeros_like(offsets)
            crowding, is_apart = pushes(offsets, slope)
            pressing, is_clear = presses(offsets, slope)
            shoving, is_past = shoves(offsets, slope)
            excess, self._bounds_hold = bounds(offsets[..., :-1], slope[..., :-1], self._firmness)
            energy = (
                crowding
                + pressing
                + shoving
                + excess
                + self._price * float(np.vdot(numbers, numbers)) / 2
            )
            slope = space.slope((window.basis.T @ slope)[..., free]) + self._price * numbers
            return Trial(
                numbers, energy, slope, is_apart and is_clear and is_past and self._bounds_hold
            )

        stride = window.table.distance * max(0.5, 0.3 * self._worst)
        trials = descend(
            measure,
            self._numbers[..., units],
            lambda move: np.abs(space.rows(move)).max() / stride,
        )
        for at, trial in enumerate(itertools.islice(trials, _STEPS_IN_A_ROUND + 1)):
            yield Progress("", 0)
            if at and trial.holds:
                break
        self._numbers[..., units] = trial.numbers
        self._rows[..., units] = self._guess[..., units] + space.rows(trial.numbers)

    def piece(self) -> Piece:
        window, rows = self._window, self._rows
        units = np.flatnonzero(norms(rows).any(0))
        needs = np.array(self.needs[:2])[..., units]
        if window.is_lap:
            rows = rows[:, np.arange(window.decided + AHEAD + 2) % window.decided]
            needs = needs[:, np.arange(window.decided + AHEAD) % window.decided]
        return Piece(
            units.astype(np.int32),
            rows[..., units].astype(np.float32),
            needs[:, window.decided :],
            self.needs.leisure[units],
        )
