"""Thin a formation to the files that fit through each gap along its trail.

Before a gap, neighboring files fall in behind each other: the ranks first draw apart and stagger,
and then close in sideways. A unit's `queue` distance is how far along it would be with no gaps.
Units must move faster where there are fewer files, so past a point the whole group slows down.
Routes are therefore timed by `effort`, which counts slow metres as longer.
"""

import copy
import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from ..base.arrays import Array, columns, lengths, lerp, smoothstep
from ..geometry import quaternions
from ..geometry.smoothing import Rounded
from ..geometry.trail import Trail, interpolate
from ..model.body import Bodies
from .clearance_grid import ClearanceGrid
from .corridor import Corridor
from .queueing import SLICES, Block, CueInPlay, Lanes, outer_slots
from .terrain import LevelsAlong

# Meters sideways for each metre along, at most.
_SLOPE = 0.45
# Distance between units in a gap, in radii.
_PACKED = 2.4
# How much faster than the route a unit may go.
_HURRY = 1.6
# Of a funnel that had to be shortened: the most in which ranks draw apart, or close in.
_OF_A_FUNNEL = 0.8
# In reaches of the smoothing: a funnel that is shorter than this is short of room.
_SHORT = 4
# The pace is judged at this many places at most.
_PLACES = 1500


def _held(limit: Array, hold: int) -> Array:
    """The least value within `hold` samples each way of every sample."""
    padded = np.pad(limit, hold, "edge")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * hold + 1).min(1)


def _funnel(limit: Array, distances: Array, hold: int) -> Array:
    """An upper limit that holds for `hold` more samples each way, and then opens at a slope."""
    held = _held(limit, hold)
    ramp = _SLOPE * distances
    after = np.minimum.accumulate(held - ramp) + ramp
    return np.minimum(after, np.minimum.accumulate((held + ramp)[::-1])[::-1] - ramp)


def _softened(values: Array, reach: int) -> Array:
    """The values smoothed over `reach` samples each way."""
    window = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "edge"), window / window.sum(), "valid")


def _runs(mask: Array) -> list[slice]:
    """A slice for each stretch in which the mask is true."""
    edges = np.flatnonzero(np.diff(np.r_[False, mask, False]))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


class Narrowing:
    """How a formation shifts, squeezes and queues at each distance along a trail.

    Lengths are in metres. `first_gap` is the anchor's distance when the front rank reaches the
    first funnel, and `acts` is whether obstacles do more than keep the formation to its trail.
    """

    def __init__(
        self,
        trail: Trail,
        grids: Mapping[int, ClearanceGrid],
        levels: LevelsAlong,
        radius: float,
        bodies: Bodies,
        slots_between: Callable[[float, float], Array],
        all_slots: Array,
        may_bend: bool,
    ) -> None:
        """`slots_between` gives the widest layout's (n, 3) slots between two anchor distances.

        The formation snakes and swings wide of bends only near walls.
        `grids` has one for each of the levels in `levels` that has obstacles. One that
        `may_bend` can be out of shape at the start, since it gets into that as it sets off.
        """
        self.widest = widest = Block.of(slots_between(-np.inf, np.inf))
        self._front, self._back = float(all_slots[:, 1].min()), float(all_slots[:, 1].max())
        self._lap = trail.length if trail.closed else 0.0
        self._trail, self._packed = trail, _PACKED * radius
        self._spine, self._may_bend = 2 * bodies.longest_half_spine, may_bend
        self._step = max(min(grid.cell for grid in grids.values()) / 2, trail.length / 6000)
        # An open trail is sampled past its ends, where the formation overhangs it.
        margin = 0 if trail.closed else widest.back - widest.front + 2 * widest.width + 8
        count = int((trail.length + 2 * margin) / self._step) + 2
        self._distances = np.linspace(-margin, trail.length + margin, count)
        # How many samples a change of width is smoothed over, each way.
        soften = max(
            min(widest.spacing, 4 * radius + 1),
            self._spine,
            _SLOPE * bodies.turn_radius.max() * 2.5,
        )
        self._soften = max(1, round(soften / self._step))

        numbers = levels.at(self._distances)
        stretches = (
            Corridor(trail, self._distances, grid, widest, radius, numbers == number)
            for number, grid in grids.items()
        )
        corridor = reduce(Corridor.join, stretches)
        walled = corridor.near_walls(2 * widest.spacing)
        self.passes_walls = bool(walled.any())
        corridor.keep_off_inner_bends(self._packed + self._spine, walled)
        pinched = self._distances[corridor.tight]
        low, high = self._funneled_limits(corridor)
        self._lead = self._lead_samples(widest, low, high, trail.length + margin)
        near = self._within_lead(widest.is_wider_than(low, high))
        funnels = self._distances[near]

        self._start_tables(count)
        # The most by which a funnel had to be made shorter.
        self.shortening = 1.0
        for run in _runs(near):
            block = self._block_passing(run, pinched, widest, slots_between)
            self._fit(run, block, low[run], high[run])
        if len(pinched) and not trail.closed:
            self._clear_ends(
                -widest.front, pinched[[0, -1]], funnels[[0, -1]], trail.length - widest.back
            )

        self._queue = self._queue_distances()
        self._head = self._halting(corridor.dead_end, slots_between)
        self._distance_of = Rounded(self._queue, self._distances[:, None])
        self._stagger_at = Rounded(self._distances, self._stagger[:, None])
        self._filing = Rounded(self._distances, columns(self._snap, self._squeeze, self._shift))
        self._effort = self._efforts(widest)
        self.first_gap = max(float(funnels[0] + widest.front), 0) if len(funnels) else np.inf
        self.acts = corridor.has_gaps or self._head is not self._queue
        self._snaking = self._snaking_shares(
            walled | near, widest._replace(front=self._front, back=self._back)
        )
        self._after = Rounded(self._effort, columns(self._head, self._distances))
        self._snaking_after = Rounded(self._effort, self._snaking[:, None])
        # The distances at which it does anything, and the most by which it draws ranks apart.
        self.marks, self.most_pace = self._distances[self._snaking > 0], float(self._pace.max())

    def afresh(self) -> "Narrowing":
        """The same for another plan, whose cues have seats of their own in the lanes."""
        own = copy.copy(self)
        own._gaps = [each.afresh() for each in self._gaps]
        return own

    def _snaking_shares(self, narrows: Array, block: Block) -> Array:
        """For the anchor at each sample: 1 while any rank is where it `narrows`, and soon 0.

        The farther a rigid formation would stand from a snaking one, the longer the change takes.
        """
        queue, trail, distances = self._queue, self._trail, self._distances
        marks = queue[narrows]
        if self._lap:
            marks = np.concatenate([marks + lap * queue[-1] for lap in (-1, 0, 1)])
        ranks = np.searchsorted(
            marks, (queue - block.back - block.spacing, queue - block.front + block.spacing)
        )
        snakes = (ranks[1] > ranks[0]) | (self._head != queue)
        places, rotations = trail.positions(distances), trail.rotations(distances)
        apart = np.full(len(distances), 0.3)
        for across, behind in itertools.product(
            (block.left, block.right), (block.front, block.back)
        ):
            rigid = places + quaternions.rotate(rotations, columns(across, behind, 0))
            rank = distances - behind
            snaking = trail.positions(rank) + quaternions.rotate(
                trail.rotations(rank), columns(across, 0, 0)
            )
            apart = np.maximum(apart, lengths(rigid - snaking))
        change = np.cumsum(0.35 * self._step / apart)
        since = change - np.maximum.accumulate(np.where(snakes, change, -np.inf))
        until = np.minimum.accumulate(np.where(snakes, change, np.inf)[::-1])[::-1] - change
        return np.asarray(smoothstep(1 - np.minimum(since, until)))

    @property
    def shortfall(self) -> float:
        """How far before the trail's end the formation halts, because of a wall."""
        return float((self._queue - self._head).max())

    def snaking(self, efforts: Array) -> Array:
        """How much each rank must keep to the trail after (n,) efforts, from 0 to 1."""
        within = efforts % self._effort[-1] if self._lap else efforts.clip(*self._effort[[0, -1]])
        return np.asarray(self._snaking_after(within)[:, 0])

    def _funneled_limits(self, corridor: Corridor) -> tuple[Array, Array]:
        """The corridor's low and high limit at each sample, closing in and opening at a slope."""
        distances, hold = self._distances, 2 * self._soften
        return -_funnel(-corridor.low, distances, hold), _funnel(corridor.high, distances, hold)

    def _lead_samples(self, widest: Block, low: Array, high: Array, longest: float) -> int:
        """How many samples before a gap the files start to merge, over `longest` metres at most."""
        # The more files fall into one, the longer they need to do it.
        narrowest = float(np.clip((high - low).min(), 0, widest.width))
        lead = (
            max(3, 2.5 * Lanes(widest, narrowest, self._packed, self._spine).pace) * widest.spacing
        )
        return round(min(lead, longest) / self._step) + self._soften + 1

    def _within_lead(self, tight: Array) -> Array:
        """A mask of the samples that are within the lead of a `tight` one, before or after it."""
        reach = self._lead + 2
        return np.convolve(np.pad(tight, reach), np.ones(2 * reach + 1), "valid") > 0

    def _start_tables(self, count: int) -> None:
        """Set the tables, which have a value for each sample, to those of an open way."""
        # A slot's offset beside the trail is multiplied by the squeeze, and then shifted.
        self._shift, self._squeeze = np.zeros(count), np.ones(count)
        # From 0 to 1: how far slots have dropped back, and how far moved over into their lanes.
        self._stagger, self._snap = np.zeros(count), np.zeros(count)
        # The factor by which the ranks are drawn apart.
        self._pace = np.ones(count)
        # The index into `_gaps` of the lanes that apply, or -1.
        self._gap_of, self._gaps = np.full(count, -1), list[Lanes]()

    def _block_passing(
        self,
        run: slice,
        pinched: Array,
        widest: Block,
        slots_between: Callable[[float, float], Array],
    ) -> Block:
        """The widest layout in play while any rank is at the `pinched` distances within `run`."""
        first, last = self._distances[run][[0, -1]]
        gap = pinched[(pinched >= first) & (pinched <= last)]
        enters, leaves = gap.min(initial=last) + widest.front, gap.max(initial=first) + widest.back
        return Block.of(slots_between(enters, leaves))

    def _fit(self, run: slice, block: Block, low: Array, high: Array) -> None:
        """Fill the tables over the samples `run`, so that `block` stays between the limits."""
        width = np.clip(high - low, 0, block.width)
        left = np.where(
            high < low,
            (np.clip(low, -1e9, 1e9) + np.clip(high, -1e9, 1e9)) / 2,
            np.minimum(np.maximum(block.left, low), high - width),
        )
        squeeze = width / block.width if block.width else np.ones(len(width))
        self._squeeze[run] = _softened(squeeze, self._soften)
        self._shift[run] = _softened(left - block.left * squeeze, self._soften)
        lanes = Lanes(block, width.min(), self._packed, self._spine)
        # Lanes may want more room than the layout has, but at its full width nobody changes lane.
        roomy = min(lanes.roomy, block.width - 1e-6)
        if width.min() < roomy - 1e-6:
            at = np.arange(len(width))
            crowded = np.flatnonzero(width < roomy)
            outside = np.maximum(crowded[0] - at, at - crowded[-1])
            self._stagger[run] = stagger = smoothstep(
                1 - (outside - self._soften) / (self._lead - self._soften)
            )
            self._snap[run] = _softened(
                np.clip((roomy - width) / (roomy - width.min()), 0, 1), self._soften
            )
            self._pace[run] = 1 + stagger * (lanes.pace - 1)
            self._gap_of[run] = len(self._gaps)
            self._gaps.append(lanes)

    def _clear_ends(self, start: float, pinched: Array, funnel: Array, end: float) -> None:
        """Shorten the outer funnels where they reach under the formation at its start or end."""
        hold = self._soften * self._step
        for side, *distances in zip((1, -1), (start, end), pinched, funnel, strict=True):
            stands, gap, outer = (side * each for each in distances)
            # Where room is short, the margin before the gap gives way too.
            margin = np.clip(gap - stands - _SHORT * hold, max(self._spine, hold / 4), hold)
            if not outer < stands < gap - 2 * hold:
                continue
            # In less room than this, those who drop back would stand or back up.
            least = self.widest.spacing * (self._pace.max() - 1) * (side > 0 and self._may_bend)
            if (stands := min(stands, gap - margin - least)) > outer:
                self._shorten(side, gap, (outer, gap - hold), (stands, gap - margin))

    def _shorten(
        self, side: int, gap: float, was: tuple[float, float], fits: tuple[float, float]
    ) -> None:
        """Fit a gap's funnel between two other distances. On the `side` of -1 they count backward.

        The less room it has, the more the ranks draw apart and close in at the same time.
        """
        (outer, inner), (stands, ends) = was, fits
        along, span = side * self._distances[::side], ends - stands
        is_in = (along > outer) & (along <= inner)
        self.shortening = max(self.shortening, (inner - outer) / span)

        def even(distance: float) -> float:
            return stands + span * (distance - outer) / (inner - outer)

        aside = ((self._squeeze < 1 - 1e-9) | (np.abs(self._shift) > 1e-9))[::side]
        closes_from = float(along[is_in & aside].min(initial=inner)) - self._step
        stagger = self._stagger[::side]
        is_apart = is_in & (stagger >= stagger[is_in].max(initial=0) - 1e-9)
        apart_by = float(along[is_apart].min(initial=inner))
        closes = min(even(closes_from), ends - min(inner - closes_from, _OF_A_FUNNEL * span))
        apart = max(even(apart_by), min(stands + apart_by - outer, stands + _OF_A_FUNNEL * span))
        for tables, old, new in (
            ((self._shift, self._squeeze, self._snap), closes_from, closes),
            ((self._stagger, self._pace, self._gap_of), apart_by, apart),
        ):
            source = np.interp(along, (stands, new, ends, gap), (outer, old, inner, gap))
            for values in (table[::side] for table in tables):
                values[:] = np.where(along < gap, np.interp(source, along, values), values)

    def _queue_distances(self) -> Array:
        """The queue distance at each sample, which is 0 at the trail's start."""
        queue = np.r_[0, np.cumsum(np.diff(self._distances) / self._pace[1:])]
        return queue - np.interp(0, self._distances, queue)

    def _halting(self, dead_end: float, slots_between: Callable[[float, float], Array]) -> Array:
        """The formation's queue distance at each sample. It lags to halt before a wall."""
        if not np.isfinite(dead_end):
            return self._queue
        length = self._trail.length
        front = slots_between(length - 1e-3, length - 1e-3)[:, 1].min()
        end, wall = np.interp((length, dead_end), self._distances, self._queue)
        excess = min(end - front - wall, end)
        if excess <= 0:
            return self._queue
        span = min(3 * excess, end)
        return self._queue - excess * np.clip(1 + (self._queue - end) / span, 0, 1)

    def _efforts(self, block: Block) -> Array:
        """The effort up to each sample. It grows faster while any unit would have to hurry."""
        slowness = np.ones(len(self._queue))
        if (self._squeeze < 1).any() or self._shift.any():
            stride = len(slowness) // _PLACES + 1
            reach = int(((block.back - block.front) / SLICES + block.spacing) / self._step / stride)
            excess = self._top_speeds(block, self._queue[::stride]) / _HURRY
            held = -_held(-np.maximum(excess, 1), reach + 1)
            places = self._distances[::stride]
            slowness = np.interp(self._distances, places[1:], _softened(held, reach + 1))
        effort = np.r_[0, np.cumsum(np.diff(self._queue) * slowness[1:])]
        return effort - np.interp(0, self._distances, effort)

    def _top_speeds(self, block: Block, heads: Array) -> Array:
        """The most that an outer unit moves for each metre between consecutive `heads`."""
        across, behind = block.slots.T
        units = np.tile(outer_slots(block), len(heads))
        distances, beside = self._filed(
            np.repeat(heads, len(units) // len(heads)) - behind[units],
            across[units],
            lambda lanes: lanes.seats_of(block)[units],
        )
        offsets = quaternions.rotate(self._trail.rotations(distances), columns(beside, 0.0, 0.0))
        places = (self._trail.positions(distances) + offsets).reshape(len(heads), -1, 3)
        return lengths(np.diff(places, axis=0)).max(1) / np.diff(heads)

    def _converted(self, values: Array, known: Array, wanted: Array) -> Array:
        """`values` on the scale `known`, converted to the scale `wanted`, over any laps."""
        if not self._lap:
            return interpolate(known, wanted[:, None], values, extend=True)[:, 0]
        laps, within = np.divmod(values, known[-1])
        return laps * wanted[-1] + np.interp(within, known, wanted)

    def effort_to(self, distances: Array) -> Array:
        """The (n,) efforts that take the anchor to (n,) distances along the trail."""
        aimed = distances
        # The way back has rounded corners.
        for _ in range(3):
            efforts = self._converted(aimed, self._distances, self._effort)
            aimed = aimed + distances - self.distance_after(efforts)
        return efforts

    def _flowing(self, table: Rounded, values: Array, lap: Array) -> Array:
        """The (n, d) rows of a table that gains a (d,) `lap` with each lap."""
        if not self._lap:
            return table(values)
        laps, within = np.divmod(values, table.knots[-1])
        return np.asarray(laps[:, None] * lap + table(within))

    def _heads_and_distances(self, efforts: Array) -> Array:
        return self._flowing(self._after, efforts, np.array([self._head[-1], self._lap]))

    def _queued(self, queue: Array) -> Array:
        return self._flowing(self._distance_of, queue, self._distances[-1:])[:, 0]

    def distance_after(self, efforts: Array) -> Array:
        """The anchor's (n,) distances along the trail after (n,) efforts."""
        return self._heads_and_distances(efforts)[:, 1]

    def trailing(self, effort: float) -> float:
        """By how much gaps have drawn out the ranks behind the anchor, after some effort."""
        head = self._converted(np.array([effort]), self._effort, self._head)
        anchor, last = self._converted(head - (0, self._back), self._queue, self._distances)
        return float(anchor - last - self._back)

    def held_back(self, distances: Array) -> Array:
        """(n,) distances at which the front rank is only as far as it would be with no gaps."""
        front = self._converted(distances - self._front, self._distances, self._queue)
        return self._converted(front + self._front, self._queue, self._distances)

    def place(
        self, effort: float, across: Array, behind: Array, stations: Sequence[CueInPlay]
    ) -> tuple[Array, Array]:
        """Each slot's (n,) distance along the trail, and its (n,) offset beside it.

        `across` and `behind` are the slots' x and y from the anchor. Without `stations` the slots
        are only squeezed.
        """

        def seats(lanes: Lanes) -> Array:
            blend = columns(across, 0.0)
            for station in stations:
                blend = lerp(blend, lanes.seats_in(station), station.share)
            return blend

        head = self._heads_and_distances(np.array([effort]))[:, 0]
        return self._filed(head - behind, across, seats)

    def place_widest(
        self, efforts: Array, across: Array, behind: Array, slots: Array
    ) -> tuple[Array, Array]:
        """As `place` for (n,) slots of the widest layout, each after its own effort."""
        queue = self._heads_and_distances(efforts)[:, 0] - behind
        return self._filed(queue, across, lambda lanes: lanes.seats_of(self.widest)[slots])

    def _filed(
        self, queue: Array, across: Array, seats: Callable[[Lanes], Array]
    ) -> tuple[Array, Array]:
        """The (n,) distances along the trail and offsets beside it, for (n,) queue distances."""

        def within(queue: Array) -> tuple[Array, Array]:
            found = self._queued(queue)
            return found, found % self._lap if self._lap else found.clip(*self._distances[[0, -1]])

        distances, seat = within(queue)[1], columns(across, 0.0)
        gap_of = np.rint(np.interp(distances, self._distances, self._gap_of))
        for number, lanes in enumerate(self._gaps):
            if (inside := gap_of == number).any():
                seat[inside] = seats(lanes)[inside]
        distances, on_trail = within(queue - seat[:, 1] * self._stagger_at(distances)[:, 0])
        snap, squeeze, shift = self._filing(on_trail).T
        return distances, (across + (seat[:, 0] - across) * snap) * squeeze + shift
