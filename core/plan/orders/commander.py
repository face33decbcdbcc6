"""Begin and end one formation's orders, and run those of several in the order of time."""

import bisect
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import Array, smoothstep
from ...base.errors import MusterError
from ...base.signals import Signal
from ...geometry import quaternions
from ...geometry.transform import Transform
from ...model.peers import Peer
from ...model.poses import Poses
from ...model.snapshot import OrderSpec
from ..courses.route_context import RouteContext
from ..courses.surroundings import Surroundings
from ..cues.cue_layouts import CueLayouts
from ..cues.planned_cue import Playing
from ..times import Times
from .command import Command, Past, RunningOrder, Target, ramp_of
from .joined_legs import JoinedLeg
from .layouts import LayoutsInPlay
from .legs import RAMP, Leg, Stand, yaw_of

NEVER = math.inf


class PassiveTarget:
    """An object, or a formation without orders."""

    def __init__(self, matrix: Signal[Array]) -> None:
        self._matrix, self._layouts = matrix, None
        self.radius: float | None = None
        self.settles = matrix.settles
        if isinstance(matrix, Peer):
            layouts = CueLayouts(matrix.snapshot, matrix.saved)
            cues, times = layouts.cues, Times(matrix.snapshot, layouts.measure)
            self._layouts = LayoutsInPlay(layouts, times, lambda _: False)
            self.radius = matrix.snapshot.bodies.largest_radius
            self.settles = max(
                [(matrix.anchor or matrix.snapshot.anchor).settles, *(cue.end for cue in cues)]
            )

    def position(self, frame: float) -> Array:
        return np.array(self._matrix(frame)[:3, 3])

    def outline(self, frame: float) -> Array:
        if self._layouts is None:
            return self.position(frame)[None]
        return Transform(self._matrix(frame)).apply(self._layouts.outline(frame))

    def order_frames(self, index: int) -> tuple[float, float]:
        return NEVER, NEVER


class Commander:
    """One formation's legs, as far as its `OrderRunner` has run."""

    def __init__(self, context: RouteContext, target_of: Callable[[Signal[Array]], Target]) -> None:
        snapshot = context.snapshot
        easing = "cruise" if context.surroundings.acceleration < math.inf else "linear"
        self._context = replace(
            context, settings=context.settings.replace(level=True, easing=easing)
        )
        self._orders, self._target_of, self._fps = (
            snapshot.orders,
            target_of,
            snapshot.own_clock.fps,
        )
        self.radius: float | None = snapshot.bodies.largest_radius
        self.frames = [[NEVER, NEVER] for _ in self._orders]
        self._times = Times(snapshot, context.cue_layouts.measure, self.order_frames)
        self._refuse_falling_starts()
        # The start and the length of each about-face.
        self._turns: list[tuple[float, float]] = []
        self.layouts = LayoutsInPlay(context.cue_layouts, self._times, self.is_reversed)
        self._index, self._origin = -1, snapshot.clock.origin
        self.running: RunningOrder | None = None
        self.begun: dict[int, RunningOrder] = {}
        first, self._now = self._next_order()[0], -NEVER
        self.first_frame = first if first < NEVER else self._origin
        origin = Transform(snapshot.anchor(self.first_frame))
        standing = Leg(Stand(origin.position, yaw_of(origin)), -NEVER)
        # To the last bit, it stands before its first order as it would without orders.
        self._at_first = (
            origin if np.allclose(origin.matrix, standing.stand.transform.matrix, 0, 1e-5) else None
        )
        self.joined_legs = [JoinedLeg(standing, -NEVER, self._fps, RAMP, None, np.zeros((1, 3)))]
        # The index of the order that each leg is part of.
        self.owners = [-1]

    def _own_starts(self, indices: range) -> list[tuple[float, int]]:
        """The start of each of some orders that has its own, as far as that is known."""
        timed = (at for at in indices if self._orders[at].settings.use_start)
        return [(self._times.frame_of(self._orders[at].settings.start), at) for at in timed]

    def _refuse_falling_starts(self) -> None:
        known = [each for each in self._own_starts(range(len(self._orders))) if each[0] < NEVER]
        for (before, early), (start, late) in itertools.pairwise(known):
            if start < before:
                reason = f"it starts on frame {start:g}, before {self._orders[early].label} does"
                raise MusterError(reason, subject=self._orders[late].label)

    def order_frames(self, index: int) -> tuple[float, float]:
        start, end = self.frames[index] if 0 <= index < len(self.frames) else (NEVER, NEVER)
        return start, end

    def is_reversed(self, frame: float) -> bool:
        return sum(start <= frame for start, _ in self._turns) % 2 == 1

    def joined_leg_on(self, frame: float) -> JoinedLeg:
        return self.joined_legs[
            bisect.bisect_left(self.joined_legs, frame, 1, key=lambda each: each.start) - 1
        ]

    def position(self, frame: float) -> Array:
        return self.joined_leg_on(frame).where(frame).position

    def outline(self, frame: float) -> Array:
        return (
            self.joined_leg_on(frame).place(Poses(self.layouts.outline(frame)), frame, ()).positions
        )

    def about_turn(self, frame: float) -> float:
        """The radians that units have turned on the spot by a frame."""
        return math.pi * sum(
            float(smoothstep((frame - start) / frames)) for start, frames in self._turns
        )

    def place(self, poses: Poses, frame: float, playing: Sequence[Playing]) -> Poses:
        if angle := self.about_turn(frame):
            rotations = quaternions.multiply(poses.rotations, quaternions.about(2, -angle))
            poses = poses._replace(rotations=rotations)
        if self._at_first and frame <= self.first_frame:
            return poses.transformed(self._at_first)
        return self.joined_leg_on(frame).place(poses, frame, playing)

    def levels(self, frame: float, behind: Array) -> Array:
        found = self.joined_leg_on(frame).levels(frame, behind)
        return self._first_level if found is None else found

    @cached_property
    def _first_level(self) -> Array:
        terrain, start = self._context.surroundings.terrain, self.joined_legs[0].leg.stand.position
        reach = self.layouts.radius(self.first_frame)
        return terrain.levels_along(start[None], reach).numbers if terrain else np.zeros(1, np.intp)

    @property
    def busy_until(self) -> float:
        """The frame from which it holds still, if nothing more is ordered."""
        return max([self.joined_legs[-1].end, *map(sum, self._turns[-1:])])

    def _next_order(self) -> tuple[float, int]:
        """When which order begins next, as far as that is known."""
        later = range(self._index + 1, len(self._orders))
        own = min(self._own_starts(later), default=(NEVER, -1))
        if not later or self._orders[later[0]].settings.use_start:
            return own
        return min((self.frames[self._index][1] if self.running else self._origin, later[0]), own)

    def _handover(self) -> float:
        """The frame on which the next move may take over, for the two to flow with no halt."""
        running, index = self.running, self._index + 1
        if not (running and running.flows and index < len(self._orders)):
            return NEVER
        order, joined = self._orders[index], self.joined_legs[-1]
        is_next = order.kind.name == "move" and not order.settings.use_start
        if not is_next or self._next_order()[0] <= running.end or joined.end > running.end:
            return NEVER
        speed = min(running.leg.speed, self._in_own_time(order)["speed"])
        lead = min(ramp_of(self._context, speed) * self._fps, (running.end - joined.start) / 2)
        return max(running.end - lead, self._now)

    def _flow_on(self, frame: float) -> None:
        """The two orders meet half way through the handover, when it passes the point."""
        before, index = self.running, self._index + 1
        assert before is not None
        before.flows, meet = False, (frame + before.end) / 2
        self.frames[self._index][1] = self.frames[index][0] = meet
        order, stand = self._orders[index], self.joined_legs[-1].where(before.end)
        command = replace(self._command(frame), stand=stand, early=meet - frame)
        try:
            running = order.kind.function(command, **self._in_own_time(order))
        except MusterError as error:
            # It is raised again when that order begins.
            if error.code == "not_probed":
                raise
            running = before
        if running.flows and not running.about_face:
            self.running, self._index = running, index
            self._take(running.leg, frame, flows_on=True)
        else:
            self.frames[self._index][1] = self.frames[index][0] = NEVER

    def next_event(self) -> tuple[float, int]:
        """Its frame, and 0 for an order's end, 1 for a start, 2 for a tick or 3 for a handover."""
        running = self.running
        ends = running.end if running and self.frames[self._index][1] == NEVER else NEVER
        ticks = running.next_tick if running else NEVER
        return min((ends, 0), (self._next_order()[0], 1), (ticks, 2), (self._handover(), 3))

    @property
    def only_watches(self) -> bool:
        """Whether nothing is due but ticks."""
        ends = self.running.end if self.running and self.frames[self._index][1] == NEVER else NEVER
        return min(ends, self._next_order()[0]) == NEVER

    def act(self) -> None:
        frame, what = self.next_event()
        index = self._next_order()[1] if what == 1 else self._index
        try:
            if what == 1 and frame < self._now - 1e-6:
                raise MusterError(
                    "it would have to start before the end of an order that it follows, and so "
                    "cut that short. Let it start at that end, or later"
                )
            self._now = frame
            if what == 0:
                self.frames[index][1] = frame
            elif what == 1:
                self._begin(index, frame)
            elif what == 3:
                self._flow_on(frame)
            elif self.running and (leg := self.running.tick(self._command(frame))):
                self._take(leg, frame)
        except MusterError as error:
            is_own = not error.subject and error.code != "not_probed"
            raise (error.about(self._orders[index].label) if is_own else error) from None

    def _command(self, frame: float) -> Command:
        joined = self.joined_legs[-1]
        past = Past(
            joined.leg,
            lambda: self.outline(frame),
            lambda: int(self.levels(frame, np.zeros(1))[0]),
            lambda: joined.leg.is_in_gap(frame) or joined.holds_shape,
            max(2.0, *(each.leg.speed for each in self.joined_legs[-4:])),
        )
        stand, front = joined.where(joined.stops_on(frame)), math.pi * self.is_reversed(frame)
        slots = partial(self.layouts.between, frame, frame)
        context = replace(self._context, find_slots=lambda: np.concatenate(slots()))
        return Command(context, frame, stand, front, self.layouts, past, self._target_of)

    def _begin(self, index: int, frame: float) -> None:
        if self.running:
            self.frames[self._index][1] = min(self.frames[self._index][1], frame)
        order, self.frames[index][0] = self._orders[index], frame
        self.running = running = order.kind.function(
            self._command(frame), **self._in_own_time(order)
        )
        self._index, self.begun[index] = index, running
        self._take(running.leg, frame)
        if running.about_face:
            self._turns.append((frame + running.turns_after, running.about_face))

    def _in_own_time(self, order: OrderSpec) -> dict[str, Any]:
        scale, params = self._context.snapshot.settings.time_scale, order.kind.params
        return {n: v * scale if params[n].time == "speed" else v for n, v in order.params.items()}

    def _take(self, leg: Leg, frame: float, flows_on: bool = False) -> None:
        ramp, last = ramp_of(self._context, leg.speed), self.joined_legs[-1]
        slots = self.layouts.outline(frame)
        self.joined_legs.append(JoinedLeg(leg, frame, self._fps, ramp, last, slots, flows_on))
        self.owners.append(self._index)


class OrderRunner:
    """A formation's commander, and those of all that it names, and that they name."""

    def __init__(self, context: RouteContext) -> None:
        self._targets: dict[Signal[Array], Commander | PassiveTarget] = {}
        self._fps, self._uid = context.snapshot.own_clock.fps, context.snapshot.uid
        self.own = Commander(context, self._targets.__getitem__)
        self._commanders, contexts = [self.own], [context]
        for each in contexts:
            for order in each.snapshot.orders:
                named = (
                    value for name, value in order.params.items() if order.kind.params[name].peer
                )
                contexts += filter(None, (self._meet(value) for value in named if value))
        passive = (each for each in self._targets.values() if isinstance(each, PassiveTarget))
        # The frame from which all that has no orders holds still.
        self.settles = max((each.settles for each in passive), default=-NEVER)
        self._reached = -NEVER

    def _meet(self, named: Signal[Array]) -> RouteContext | None:
        if named in self._targets:
            return None
        if not (isinstance(named, Peer) and named.snapshot.orders and named.snapshot.route):
            self._targets[named] = PassiveTarget(named)
            return None
        if self._uid and named.snapshot.uid == self._uid:
            self._targets[named] = self.own
            return None
        cue_layouts = CueLayouts(named.snapshot, named.saved)
        around = Surroundings(named.snapshot, lambda: cue_layouts.all_slots)
        context = RouteContext(
            named.snapshot,
            named.snapshot.route.settings,
            lambda: cue_layouts.first_slots,
            around,
            cue_layouts,
        )
        self._commanders.append(commander := Commander(context, self._targets.__getitem__))
        self._targets[named] = commander
        return context

    def _is_over(self, frame: float) -> bool:
        """Whether all that still follow have stood for a second, with nothing else to come."""
        quiet = frame - self._fps
        return quiet > self.settles and all(
            each.only_watches
            and each.busy_until < quiet
            and (not each.running or each.running.rests_since < quiet)
            for each in self._commanders
        )

    def run(self, until: float, is_enough: Callable[[], bool] = lambda: False) -> None:
        """Carry out all that is due up to a frame."""
        while self._reached <= until and not is_enough():
            (frame, _), at = min(
                (each.next_event(), at) for at, each in enumerate(self._commanders)
            )
            self._reached = NEVER if frame == NEVER or self._is_over(frame) else frame
            if self._reached == NEVER:
                return
            if frame <= until:
                self._commanders[at].act()

    def only_watches_past(self, frame: float) -> bool:
        """Whether it has run past a frame, with nothing due but ticks."""
        return self._reached > frame and all(each.only_watches for each in self._commanders)

    @property
    def is_done(self) -> bool:
        """Whether the formation's own orders have all been laid."""
        return self._reached == NEVER or (
            self.own.next_event()[0] == NEVER
            and all(end < NEVER for _, end in self.own.frames[-1:])
        )
