"""Thin a formation to the files that fit through each gap along its trail.

Before a gap, neighboring files fall in behind each other: the ranks first draw apart and stagger,
and then close in sideways. A unit's `queue` distance is how far along it would be with no gaps.
Units must move faster where there are fewer files, so past a point the whole group slows down.
Routes are therefore timed by `effort`, which counts slow metres as longer.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, smoothstep, spread
from ..errors import MusterError
from ..geometry import quaternions
from ..geometry.neighbors import typical_spacing
from ..geometry.trail import Trail, interpolate
from .chart import Chart

# Metres sideways for each metre along, at most.
_SLOPE = 0.55
# Distance between units in a gap, in radii.
_PACKED = 2.4
# How much faster than the route a unit may go through a gap.
_HURRY = 1.5
_SIDE = np.array([[1.0, 0.0, 0.0]])


class Block(NamedTuple):
    """A layout as ranks and files."""

    left: float
    right: float
    front: float
    back: float
    files: int
    rank_gap: float

    @staticmethod
    def of(slots: Array) -> "Block":
        (left, front), (right, back) = slots[:, :2].min(0), slots[:, :2].max(0)
        spacing = typical_spacing(slots[:, :2])
        return Block(left, right, front, back, round((right - left) / spacing) + 1, spacing)

    @property
    def width(self) -> float:
        return self.right - self.left


class Gap(NamedTuple):
    block: Block
    # How many neighboring files become one.
    merged: int


def _side_limits(
    trail: Trail, distances: Array, chart: Chart, block: Block, radius: float
) -> tuple[Array, Array]:
    """How far to each side of the trail a unit may stand. Small obstacles are left to the units."""
    reach = max(-block.left, block.right) + block.width / 2 + 3
    across = np.arange(-(steps := int(reach / (chart.cell / 2))), steps + 1) * (chart.cell / 2)
    centers, sides = (
        trail.positions(distances),
        spread(quaternions.rotate(trail.rotations(distances), _SIDE), len(distances)),
    )
    low, high = np.full(len(distances), -np.inf), np.full(len(distances), np.inf)
    large = max(2.5 * block.rank_gap + 2 * radius, 0.4 * block.width)
    for at in np.flatnonzero(chart.room_at(centers[:, :2]) < chart.wanted + chart.cell):
        places = centers[at, :2] + sides[at, :2] * across[:, None]
        blocked = chart.obstacle_sizes[chart.cells(places)] > large
        if blocked.all():
            x, y = centers[at, :2]
            raise MusterError(
                f"At ({x:.4g}, {y:.4g}) the route meets an obstacle with no gap that a "
                "unit fits through"
            )
        free = np.flatnonzero(~blocked)
        middle = across[free[np.abs(across[free]).argmin()]]
        margin = chart.cell / 2 + 0.15 * radius
        low[at] = across[blocked & (across < middle)].max(initial=-np.inf) + margin
        high[at] = across[blocked & (across > middle)].min(initial=np.inf) - margin
    return low, high


def _funnel(limit: Array, distances: Array, hold: int) -> Array:
    """An upper limit that holds for `hold` more samples each way, and then opens at a slope."""
    held = np.lib.stride_tricks.sliding_window_view(np.pad(limit, hold, "edge"), 2 * hold + 1).min(
        1
    )
    ramp = _SLOPE * distances
    after = np.minimum.accumulate(held - ramp) + ramp
    return np.minimum(after, np.minimum.accumulate((held + ramp)[::-1])[::-1] - ramp)


def _softened(values: Array, reach: int) -> Array:
    window = np.hanning(2 * reach + 3)[1:-1]
    return np.convolve(np.pad(values, reach, "edge"), window / window.sum(), "valid")


def _runs(mask: Array) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.r_[False, mask, False]))
    return [slice(start, end) for start, end in edges.reshape(-1, 2)]


class Narrowing:
    def __init__(
        self,
        trail: Trail,
        chart: Chart,
        radius: float,
        slots_between: Callable[[float, float], Array],
    ) -> None:
        """`slots_between` gives the widest layout in play while the anchor is between two
        distances.
        """
        widest = Block.of(slots_between(-np.inf, np.inf))
        self._lap = trail.length if trail.closed else 0.0
        self._packed = _PACKED * radius
        self._step = step = max(chart.cell / 2, trail.length / 6000)
        margin = 0 if trail.closed else widest.back - widest.front + 2 * widest.width + 8
        count = int((trail.length + 2 * margin) / step) + 2
        self._distances = distances = np.linspace(-margin, trail.length + margin, count)
        # Only what the formation passes over matters: not a wall behind its start, or past its end.
        passed = (distances >= -widest.back) & (distances <= trail.length - widest.front)
        low, high = np.full(count, -np.inf), np.full(count, np.inf)
        low[passed], high[passed] = _side_limits(trail, distances[passed], chart, widest, radius)
        pinched = distances[(low > widest.left) | (high < widest.right)]
        self._soften = max(1, round(min(widest.rank_gap, 4 * radius + 1) / step))
        low, high = (
            -_funnel(-low, distances, 2 * self._soften),
            _funnel(high, distances, 2 * self._soften),
        )
        self._shift, self._squeeze = np.zeros(count), np.ones(count)
        self._stagger, self._snap, self._pace = np.zeros(count), np.zeros(count), np.ones(count)
        self._gap_of, self._gaps = np.full(count, -1), list[Gap]()
        tight = (low > widest.left) | (high < widest.right)
        # The more files fall into one, the longer they need to do it.
        thinning = min(
            (widest.width + self._packed)
            / max(np.maximum(high - low, 0).min() + self._packed, 1e-9),
            12,
        )
        self._lead = round(max(3, 1.5 * thinning) * widest.rank_gap / step) + self._soften
        near = np.convolve(np.pad(tight, self._lead + 2), np.ones(2 * self._lead + 5), "valid") > 0
        for run in _runs(near):
            first, last = distances[run][[0, -1]]
            gap = pinched[(pinched >= first) & (pinched <= last)]
            block = Block.of(
                slots_between(
                    gap.min(initial=last) + widest.front, gap.max(initial=first) + widest.back
                )
            )
            self._fit(run, block, low[run], high[run])
        self.first_gap = max(float(distances[near][0] + widest.front), 0) if near.any() else np.inf
        if len(pinched) and not trail.closed:
            self._clear_ends(
                -widest.front,
                pinched[[0, -1]],
                distances[near][[0, -1]],
                trail.length - widest.back,
            )
        self._queue = np.r_[0, np.cumsum(np.diff(distances) / self._pace[1:])]
        self._queue -= np.interp(0, distances, self._queue)
        self._effort = self._efforts(widest)

    def _fit(self, run: slice, block: Block, low: Array, high: Array) -> None:
        width = np.clip(high - low, 0, block.width)
        left = np.where(
            high < low,
            (np.clip(low, -1e9, 1e9) + np.clip(high, -1e9, 1e9)) / 2,
            np.minimum(np.maximum(block.left, low), high - width),
        )
        squeeze = width / block.width if block.width else np.ones(len(width))
        self._squeeze[run] = _softened(squeeze, self._soften)
        self._shift[run] = _softened(left - block.left * squeeze, self._soften)
        packed = min(self._packed, block.rank_gap)
        merged = math.ceil(block.files / (int(width.min() / packed + 1e-6) + 1))
        if merged > 1:
            roomy = (block.files - 1) * packed
            at = np.arange(len(width))
            crowded = np.flatnonzero(width < roomy)
            outside = np.maximum(crowded[0] - at, at - crowded[-1])
            self._stagger[run] = stagger = smoothstep(
                1 - (outside - self._soften) / (self._lead - self._soften)
            )
            self._snap[run] = _softened(
                np.clip((roomy - width) / (roomy - width.min()), 0, 1), self._soften
            )
            self._pace[run] = 1 + stagger * max(merged * packed / block.rank_gap - 1, 0)
            self._gap_of[run] = len(self._gaps)
            self._gaps.append(Gap(block, merged))

    def _clear_ends(self, start: float, pinched: Array, funnel: Array, end: float) -> None:
        """Shorten the outer funnels where they reach under the formation as it starts or
        arrives.
        """
        hold = self._soften * self._step
        inner = pinched + np.array([-hold, hold])
        outer = funnel.copy()
        if funnel[0] < start < inner[0] - hold:
            outer[0] = start
        if inner[1] + hold < end < funnel[1]:
            outer[1] = end
        source = np.interp(
            self._distances, [outer[0], *inner, outer[1]], [funnel[0], *inner, funnel[1]]
        )
        for values in (
            self._shift,
            self._squeeze,
            self._stagger,
            self._snap,
            self._pace,
            self._gap_of,
        ):
            values[:] = np.interp(source, self._distances, values)

    def _efforts(self, block: Block) -> Array:
        """The anchor slows while any rank is in a gap."""
        slowness = np.ones(len(self._queue))
        for run in _runs(self._pace > _HURRY):
            first, last = self._queue[run][0] + block.front, self._queue[run][-1] + block.back
            outside = np.maximum(first - self._queue, self._queue - last)
            extra = (self._pace[run].max() / _HURRY - 1) * smoothstep(
                1 - outside / (2 * block.rank_gap)
            )
            slowness = np.maximum(slowness, 1 + extra)
        effort = np.r_[0, np.cumsum(np.diff(self._queue) * slowness[1:])]
        return effort - np.interp(0, self._distances, effort)

    def _converted(self, values: Array, known: Array, wanted: Array) -> Array:
        if not self._lap:
            return interpolate(known, wanted[:, None], values, extend=True)[:, 0]
        laps, within = np.divmod(values, known[-1])
        return laps * wanted[-1] + np.interp(within, known, wanted)

    def effort_to(self, distances: Array) -> Array:
        return self._converted(distances, self._distances, self._effort)

    def distance_after(self, efforts: Array) -> Array:
        return self._converted(efforts, self._effort, self._distances)

    def place(self, effort: float, across: Array, behind: Array) -> tuple[Array, Array]:
        """Each slot's distance along the trail, and its offset beside it."""

        def at(values: Array, distances: Array) -> Array:
            return np.interp(
                distances % self._lap if self._lap else distances, self._distances, values
            )

        queue = self._converted(np.array([effort]), self._effort, self._queue) - behind
        distances = self._converted(queue, self._queue, self._distances)
        gap_of, in_file = np.rint(at(self._gap_of, distances)), across.copy()
        for number, (block, merged) in enumerate(self._gaps):
            units = np.flatnonzero(gap_of == number)
            file = np.clip(
                np.rint((across[units] - block.left) / block.width * (block.files - 1)),
                0,
                block.files - 1,
            )
            lane, turn = np.divmod(file, merged)
            last_lane = (block.files - 1) // merged
            in_file[units] = block.left + block.width * (lane / last_lane if last_lane else 0.5)
            queue[units] -= (
                (turn - (merged - 1) / 2)
                / merged
                * block.rank_gap
                * at(self._stagger, distances[units])
            )
        distances = self._converted(queue, self._queue, self._distances)
        across = across + (in_file - across) * at(self._snap, distances)
        return distances, across * at(self._squeeze, distances) + at(self._shift, distances)
