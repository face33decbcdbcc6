"""When each unit leaves and arrives in a morph, and how far it has come on a frame."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...base.arrays import Array, lengths, smoothstep
from ...base.easing import cruise, ease, ramp_in
from ...model.step_offs import step_offs_in
from ...schema.settings import TEXT_PARTS, CueSettings
from ..flight.layers import climbs
from .ordering import ordering
from .passing import frames_until_reached
from .single_file import SingleFile

if TYPE_CHECKING:
    from .planned_cue import PlannedCue

# The most of a morph that stagger may take. More would leave each unit next to no time to move.
MAX_STAGGER = 0.8
# The seconds to each side over which a jump of the tempo is spread.
_JOLT = 1.5
_SHARE_OF_LIMIT = 0.8
# A step-off past this share of its time, in a morph that has been shortened since, is void.
_LATEST_STEP_OFF = 0.99


def stagger_of(cue: CueSettings) -> float:
    """The frames of a cue's morph that its stagger really takes."""
    return min(cue.stagger, MAX_STAGGER * cue.duration)


class MorphTiming:
    """The timing of the morph into one cue. All but `waits` need it seated."""

    def __init__(self, cue: "PlannedCue") -> None:
        self._cue = cue

    @cached_property
    def waits(self) -> Array | None:
        """With a falloff: the (s,) frames until it reaches each slot, which may be never."""
        cue = self._cue
        if cue.settings.falloff == "none" or not (math.isfinite(cue.start) and cue.slots_at_rest):
            return None
        slots, anchor = cue.slots.uncolored(cue.rest_frame), cue.timeline.course.anchor
        return frames_until_reached(cue.settings, slots, cue.start, cue.snapshot.own_clock, anchor)

    def is_over(self, frame: float) -> bool:
        """Whether all its units are in place. Keys and a falloff can leave some on the way."""
        if frame < self._cue.end or self._misses_slots:
            return False
        own = self._cue.settings
        return not self._cue.number or own.easing != "keyed" or abs(own.progress(frame) - 1) < 1e-6

    @cached_property
    def _misses_slots(self) -> bool:
        return self.waits is not None and bool(np.isinf(self.waits).any())

    def elapsed(self, frame: float) -> Any:
        """The share of its flight that each unit has behind it, not limited to 0 to 1."""
        delays, frames = self.schedule
        return (self.passed(frame) - delays) / frames

    @cached_property
    def _counts(self) -> tuple[float, float] | None:
        """If it advances by beats: the beat that it starts on, and the mean frames of each."""
        cue = self._cue
        if not (cue.spec.beats and math.isfinite(cue.start)):
            return None
        return cue.snapshot.tempo.beat_at(cue.start), cue.settings.duration / cue.spec.beats

    @cached_property
    def _evened(self) -> tuple[Array, Array] | None:
        """Where the tempo jumps, the speed would too, which no limit on acceleration allows."""
        cue, tempo = self._cue, self._cue.snapshot.tempo
        end = cue.start + cue.settings.duration
        jumps = (e for e in tempo.changes if cue.start < tempo.frame_of(e.beat) < end - 1e-6)
        if not (cue.snapshot.limits.max_acceleration and any(not e.is_gradual for e in jumps)):
            return None
        return tempo.evened(cue.start, end, _JOLT * tempo.fps)

    def passed(self, frame: float) -> float:
        """The frames since its start. If it advances by beats, each of those counts the same."""
        cue = self._cue
        if self._counts is None or not math.isfinite(frame):
            return frame - cue.start
        first, frames = self._counts
        if self._evened and 0 < frame - cue.start < cue.settings.duration:
            return float(np.interp(frame, *self._evened)) * cue.settings.duration
        return (cue.snapshot.tempo.beat_at(frame) - first) * frames

    def frame_after(self, passed: float) -> float:
        """The frame by which so many have `passed`."""
        cue = self._cue
        if self._counts is None or passed == cue.settings.duration:
            return cue.start + passed
        return cue.snapshot.tempo.frame_of(self._counts[0] + passed / self._counts[1])

    def by_counts(self, times: Array) -> Array:
        """The shares of the morph that have `passed` at some shares of its time."""
        start, frames = self._cue.start, self._cue.settings.duration
        if self._counts is None:
            return times
        return np.array([self.passed(start + at * frames) for at in times.tolist()]) / frames

    def progress(self, frame: float) -> Any:
        """How far the units have come into it, from 0 to 1: one share, or with stagger (n,)."""
        own, elapsed = self._cue.settings, self.elapsed(frame)
        if own.easing == "keyed" and not own.progress.static and not np.ndim(elapsed):
            return own.progress(frame)
        return self.eased(elapsed)

    def eased(self, elapsed: Any) -> Any:
        """The share of the way after some shares of the time."""
        own = self._cue.settings
        if own.easing == "cruise":
            return cruise(elapsed, self.ramp)
        if own.easing != "keyed":
            return ease(own.easing, elapsed, own.overshoot)
        if own.progress.static:
            return smoothstep(elapsed) * own.progress(0)
        return np.interp(elapsed, *self._keyed_curve)

    @cached_property
    def longest_way(self) -> float:
        """That of its fastest unit, in the world: along a file, or else in a straight line."""
        cue = self._cue
        if isinstance(cue.way, SingleFile):
            ways = cue.way.arrives - cue.way.leaves
        else:
            in_world = cue.flight.airspace.in_world
            ways = lengths(in_world(cue.goals()) - in_world(cue.arrivals().positions))
        return float(np.abs(ways[cue.seating.moves]).max(initial=0))

    @property
    def ramp(self) -> float:
        """With the easing that cruises, the share of their time in which units speed up."""
        own, snapshot = self._cue.settings, self._cue.snapshot
        if own.ramp:
            return own.ramp
        seconds = (own.duration - stagger_of(own)) / snapshot.fps
        seconds -= sum(self._cue.flight.widening_frames) / snapshot.fps
        return ramp_in(seconds, self.longest_way, self.acceleration)

    @property
    def acceleration(self) -> float:
        """That of the easing that cruises. Aircraft leave some to detours and behaviors."""
        snapshot = self._cue.snapshot
        limit = snapshot.limits.aircraft and snapshot.limits.max_acceleration
        return _SHARE_OF_LIMIT * limit or snapshot.settings.unit_acceleration

    @cached_property
    def _keyed_curve(self) -> tuple[Array, Array]:
        own = self._cue.settings
        times = np.linspace(0, 1, 8 * min(math.ceil(own.duration), 2000) + 1)
        return times, np.array(list(map(own.progress, self._cue.departure + times * own.duration)))

    @property
    def goes_by_layers(self) -> bool:
        return self._cue.flight.layers is not None and self._cue.settings.phase in (
            "takeoff",
            "landing",
        )

    @cached_property
    def delays(self) -> Array:
        """The frames that have `passed` before its own shape and each part begin."""
        cue, tempo = self._cue, self._cue.snapshot.tempo
        if not (cue.spec.has_delays and math.isfinite(cue.start)):
            return np.zeros(1)
        own = (each.settings for each in cue.spec.parts)
        starts = (
            tempo.after(cue.start, e.delay_beats) + e.delay * (not e.delay_beats) for e in own
        )
        return np.array([0, *map(self.passed, starts)])

    @cached_property
    def schedule(self) -> tuple[Any, Any]:
        """The frames that units wait, and the frames that they then take: each one or (n,)."""
        waits, frames = self.common_schedule
        if self.step_offs is None:
            return waits, frames
        late = self.step_offs * (self.step_offs < _LATEST_STEP_OFF * frames)
        return waits + late, frames - late

    @cached_property
    def common_schedule(self) -> tuple[Any, Any]:
        """The same without step-offs."""
        waits, frames = self._schedule_of_all()
        if self.delays.any():
            waits = waits + self.delays[self._cue.part_of_units()]
        return waits, frames

    @cached_property
    def counts_waited(self) -> Array | None:
        """(n,): the counts by which each unit steps off late, if any does."""
        cue, counts = self._cue, np.zeros(len(self._cue.moves))
        own = {u: k for u, k in step_offs_in(cue.settings.step_offs).items() if u < len(counts)}
        if not (own and math.isfinite(cue.start)):
            return None
        counts[list(own)] = list(own.values())
        if cue.partners is not None:
            follows = ~np.isin(np.arange(len(counts)), list(own)) & (cue.partners >= 0)
            counts = np.where(follows, counts[cue.partners], counts)
        return np.asarray(counts * cue.moves)

    @cached_property
    def step_offs(self) -> Array | None:
        """The same as frames that have `passed`."""
        if self.counts_waited is None:
            return None
        counts, which = np.unique(self.counts_waited, return_inverse=True)
        frames = (self._cue.snapshot.tempo.after(self._cue.start, k) for k in counts.tolist())
        return np.array(list(map(self.passed, frames)))[which] * (self.counts_waited > 0)

    def _schedule_of_all(self) -> tuple[Any, Any]:
        cue = self._cue.settings
        if (layers := self._cue.flight.layers) and self.goes_by_layers:
            lowest = abs(cue.offset(self._cue.rest_frame)[2])
            shares = climbs(layers, lowest, self.eased, cue.phase == "landing")
            delays, frames = (
                cue.duration * np.array(shares)[:, layers.of_place[self._cue.seating.slot]]
            )
            return delays, frames
        opening, closing = self._cue.flight.widening_frames
        moving = cue.duration - opening - closing
        if self.waits is not None:
            return opening + self.waits[self._cue.seating.slot % len(self.waits)], moving
        stagger = min(cue.stagger, MAX_STAGGER * moving)
        return opening + (stagger * self._turns if stagger else 0.0), moving - stagger

    @property
    def _turns(self) -> Array:
        """(n,): when each unit leaves, from 0 to 1, going by the slot that it is bound for."""
        cue, moves = self._cue.settings, self._cue.seating.moves
        turns, ahead = np.zeros(len(moves)), (-1, -1, 1) if self._cue.is_reversed else 1
        order = cue.stagger_order
        if order in TEXT_PARTS:
            # A text that dissolves goes by the letters that are left.
            texts = (each.text_parts(order) for each in (self._cue, self._cue.previous) if each)
            if (numbers := next((each for each in texts if each is not None), None)) is not None:
                turns = numbers / max(numbers.max(initial=0), 1)
                return np.asarray(1 - turns if cue.stagger_reverse else turns)
            order = "x"
        if moves.any():
            turns[moves] = ordering(self._cue.goals()[moves] * ahead, order, cue.cue_seed)
        return 1 - turns if cue.stagger_reverse else turns
