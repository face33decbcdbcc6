"""All that Keep Apart reads of one formation."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...base.arrays import FORWARD, Array, lengths, spread
from ...base.cache import memoized
from ...base.errors import SCRIPT_FAILED, MusterError
from ...base.work import Work
from ...build.passes import build_plan
from ...frame.fallen import falling
from ...geometry import quaternions
from ...geometry.neighbors import batches_within, closest_pair
from ...model.limits import floor_of
from ...model.poses import Poses
from ...model.slots import Slots
from ...model.snapshot import BehaviorSpec
from ...plan.cues.planned_cue import PlannedCue
from ...plan.given_speed import given_speed
from ...plan.seating.seater import Seating
from ...world.ground import Ground
from ..bearings import Bearings, spine_reach
from ..flyers import dropped
from ..reach import Reach, whole_reach
from ..ways import PlannedWays, Steered
from .spines import Spines, lie_thick

# A tight layout is held to a little under its own gap, so that nothing pushes it apart.
_TIGHT_HOLD = 0.92
# A layout is a heap if its usual slot has more others than this within the distance.
_HEAP = 500
HEAP_ADVICE = "Keep Apart cannot sort that out. Give them room, lower unit_radius, or turn it off"


@memoized()
def _crowding(slots: Slots, distance: float, floor: float) -> int:
    """How many others the usual slot above the floor has within a distance, from a sample."""
    places = slots.positions[slots.positions[:, 2] >= floor]
    sample = places[:: len(places) // 15 + 1]
    return int(np.median([(lengths(places - each) < distance).sum() - 1 for each in sample] or 0))


@memoized()
def _room(places: Slots, seating: Seating, reaches: Array, floor: float) -> float:
    """The least gap in a seated layout, as a share of the distance. `reaches` are half of that."""
    positions = places.positions[seating.slot]
    counted = seating.present & seating.moves & (positions[:, 2] >= floor)
    positions, reaches = positions[counted], reaches[counted]
    gap = closest_pair(positions)[0]
    if gap == math.inf or not np.ptp(reaches) or gap >= 2 * reaches.max():
        return gap / (2 * reaches.max(initial=1e-9))
    return min(
        (lengths(positions[a] - positions[b]) / (reaches[a] + reaches[b])).min(initial=1.0)
        for a, b in batches_within(positions, 2 * reaches.max())
    )


@memoized()
def _long_room(places: Slots, seating: Seating, reaches: Array, half_spines: Array) -> float:
    """As `_room` for long bodies that face the front: the share of their size that fits."""
    counted = seating.present & seating.moves
    positions = places.positions[seating.slot][counted]
    reaches, half_spines, least = reaches[counted], half_spines[counted], math.inf
    for a, b in batches_within(positions, 2 * (reaches + half_spines).max(initial=1e-9)):
        x, along, z = np.abs(positions[a] - positions[b]).T
        aside, wide, long = np.hypot(x, z), reaches[a] + reaches[b], half_spines[a] + half_spines[b]
        # End to end, or where that makes their spines overlap, side by side.
        squares = along**2 + aside**2
        shares = squares / (
            along * long + np.sqrt((wide**2 * squares - (aside * long) ** 2).clip(1e-30))
        )
        least = min(
            least, np.where(along * wide > aside * long, shares, aside / wide).min(initial=least)
        )
    return float(least)


class ApartFormation:
    """One formation's planned ways, and the room that its units need."""

    def __init__(self, ways: PlannedWays, bearings: Bearings | None = None) -> None:
        self.ways, self.plan, self.bearings = ways, ways.plan, bearings
        snapshot = ways.plan.snapshot
        self.count, self.clock, self.limits = ways.plan.count, snapshot.clock, snapshot.limits
        self.settings, self.floor = snapshot.settings, floor_of(snapshot.limits)
        self.ground = Ground(snapshot.airfield) if snapshot.airfield else None
        self.distance = ways.plan.bodies.distance
        # The farthest apart that two of its units can touch.
        self.span = self.distance + 2 * ways.plan.bodies.longest_half_spine

    @cached_property
    def _unscripted(self) -> PlannedWays:
        """Its ways without the user's own behaviors, and unsteered.

        They stand in where one of those fails, which then stops no formation but its own.
        """

        def built_in(behaviors: Iterable[BehaviorSpec]) -> tuple[BehaviorSpec, ...]:
            return tuple(each for each in behaviors if not each.kind.script)

        snapshot = self.plan.snapshot
        cues = tuple(replace(cue, behaviors=built_in(cue.behaviors)) for cue in snapshot.cues)
        plain = replace(snapshot, cues=cues, behaviors=built_in(snapshot.behaviors))
        return PlannedWays(build_plan(plain, self.plan.saved), is_draft=True)

    def prepare(self, frame: float) -> Work[None]:
        try:
            yield from self.ways.prepare(frame)
        except MusterError as error:
            if error.code != SCRIPT_FAILED:
                raise

    def steered(self, frame: float) -> Steered:
        try:
            now = self.ways.steered(frame)
        except MusterError as error:
            if error.code != SCRIPT_FAILED:
                raise
            return self._unscripted.steered(frame)
        if self.plan.falls and self.plan.flies:
            return now._replace(poses=dropped(self.plan, now.poses, self.ways.falls(frame), frame))
        return now

    def given_speed(self, frame: float) -> float:
        """0 while its units find their way back from frozen places, at a pace of their own."""
        thaw = self.ways.thaw
        is_thawing = thaw and thaw.until <= frame < thaw.ends and thaw.is_far
        return 0.0 if is_thawing else given_speed(self.plan, frame)

    def spines(self, frame: float, poses: Poses) -> Spines | None:
        """Its units' spines on a frame, if any has one or a turn radius."""
        falls = self.ways.falls(frame)
        if (reach := spine_reach(self.plan, falls, frame)) is None and not self.bearings:
            return None
        is_hit = falls.hit < frame if falls else np.zeros(self.count, bool)
        is_falling = falling(self.plan.snapshot, falls, frame) if falls else is_hit
        headings, are_driven = spread(poses.rotations, self.count), self.plan.bodies.are_driven
        if reach is not None and falls:
            reach = reach * ~lie_thick(poses.positions, is_hit, reach)
        if self.bearings:
            headings = np.where(are_driven[:, None], self.bearings(frame), headings)
        return Spines(
            quaternions.rotate(headings, FORWARD).T,
            np.zeros((2, self.count)) if reach is None else reach * poses.presence,
            are_driven & (poses.aims[:, 0] > 0.5) & ~is_hit & (not self.plan.flies),
            is_hit | (is_falling & ~are_driven),
        )

    @cached_property
    def morphs(self) -> list[tuple[float, float]]:
        """The first and last frame of each morph."""
        return [(cue.start, cue.end) for cue in self.plan.timeline.started()[1:]]

    @cached_property
    def lift_off(self) -> float:
        """The height over the ground from which others keep their distance from its units."""
        pads = self.plan.timeline.cues[0]
        if not (self.limits.aircraft and pads.flight.is_grounded):
            return min(self.floor, 0.005 * self.distance) if self.limits.aircraft else self.floor
        heights = pads.flight.airspace.heights(
            pads.flight.airspace.in_world(pads.slots_at_rest.positions)
        )
        return min(self.floor, max(float(heights.max()), 0) + 0.005 * self.distance)

    def joining(self, frame: float) -> Array:
        """(n,): who was not there in a frozen stretch that ends on a frame."""
        frozen = self.plan.frozen
        if frozen and frame == frozen.until:
            return np.asarray(frozen.at("presence", frame) == 0)
        return np.zeros(self.count, bool)

    def led(self, frame: float) -> Array:
        """(n,): who is on the way through a via."""
        led = np.zeros(self.count, bool)
        for cue in self.plan.timeline.begun(frame):
            if frame < cue.end and cue.vias:
                led[cue.vias.units] = True
        return led

    def is_on_pad_leg(self, frame: float) -> bool:
        """Whether all its units are in a takeoff or a landing, where they go straight."""
        cue = self.plan.timeline.begun(frame)[-1]
        return (
            frame < cue.end and cue.settings.phase in ("takeoff", "landing") and not cue.is_for_some
        )

    @property
    def first_frame(self) -> float:
        """The frame on which it begins to move."""
        route = self.plan.snapshot.route
        sets_off = [route.params["start"]] if route and "start" in route.params else []
        sets_off += [
            self.plan.course.first_frame,
            *(each.settings.start for each in self.plan.snapshot.casualties),
        ]
        return float(min([self.clock.origin, *sets_off, *(start for start, _ in self.morphs)]))

    def morph_of(self, first: float, last: float) -> tuple[int, float]:
        """The number, from 1, and the end of the morph that a stretch lies within, or 0 and inf.

        After it the units are exactly in place. Morphs that overlap have one number.
        """
        number, until = 0, -math.inf
        for start, end in self.morphs * (not self.ways.steers):
            if start - 1e-6 <= first:
                number, until = number + (start > until - 1e-6), max(until, end)
        return (number, until) if last <= until + 1e-6 else (0, math.inf)

    def share(self, frame: float) -> float:
        """How much of the distance its layouts leave room for on a frame, up to 1."""
        cues = [playing.cue for playing in self.plan.timeline.in_play(frame)]
        room = min(self._room_in(cue, frame) for cue in cues)
        if room > 1 - 5e-5:
            return 1.0
        return room * (
            0.999 / math.sqrt(2) if any(frame < cue.end for cue in cues) else _TIGHT_HOLD
        )

    def _scale_and_floor(self, cue: PlannedCue, frame: float) -> tuple[float, float]:
        """The scale of a cue's space, and the floor's height in that."""
        anchor = cue.anchor(frame)
        scale = round(float(np.abs(anchor.scale[0, :2]).min()), 6) or 1e-6
        if self.ground:
            return (
                scale,
                math.inf if cue.flight.is_grounded and self.limits.use_floor else -math.inf,
            )
        return scale, round((self.floor - float(anchor.position[2])) / scale, 2)

    def refuse_heaps(self, last: float) -> None:
        """Raises for a cue that begins before a frame, and has its slots all in a heap."""
        for cue in self.plan.timeline.begun(last) if self.count > _HEAP else ():
            scale, floor = self._scale_and_floor(cue, cue.rest_frame)
            if (others := _crowding(cue.slots_at_rest, self.distance / scale, floor)) > _HEAP:
                reason = (
                    f"its slots are a heap, each with {others:,} others within {self.distance:g} m"
                )
                raise MusterError(f"{reason}. {HEAP_ADVICE}", "over_limit", cue.label)

    def _room_in(self, cue: PlannedCue, frame: float) -> float:
        scale, floor = self._scale_and_floor(cue, frame)
        reaches = (
            np.full(self.count, self.distance / 2)
            if self.limits.min_distance
            else self.plan.bodies.radius
        )
        at = cue.rest_frame if cue.slots.static else frame
        room, long = _room(cue.places(at), cue.seating, reaches, floor), self.plan.bodies.half_spine
        if long.any():
            room = min(room, _long_room(cue.places(at), cue.seating, reaches, long))
        return scale * room

    @cached_property
    def reach(self) -> Reach:
        reach, frozen = whole_reach(self.plan, self.first_frame), self.plan.frozen
        if frozen is None:
            return reach
        low, high = frozen.bounds
        return Reach(np.minimum(reach.low, low), np.maximum(reach.high, high))
