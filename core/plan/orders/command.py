"""What an order is told when it begins, and what it answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ...base.arrays import Array, lengths
from ...base.errors import MusterError
from ...base.signals import Signal
from ...geometry import quaternions
from ...geometry.transform import Transform
from ..courses.cruising import Momentum, Strain
from ..courses.route_context import RouteContext
from ..courses.trail_course import TimedTrail
from ..courses.wheeling import arc_from
from .elbow_room import ElbowRoom, Shifted
from .layouts import LayoutsInPlay
from .legs import RAMP, Leg, March, Pace, SlowedPace, Stand, Turn, heading_of, wrapped, yaw_of
from .marching_ways import AHEAD, Manner, way_of

# In radians: what is left of a turn when the march begins.
_TURN_ON_THE_MOVE = 0.5
# The share of the units' acceleration that a turn may take. Its start adds to that.
_SHARE = 0.6
_NO_ROOM = "there is no room to turn here. Move into the open first, or use about_face"


def acceleration_of(context: RouteContext) -> float:
    """The units' most, in the seconds of the formation's own clock."""
    return context.surroundings.acceleration * context.snapshot.settings.time_scale**2


def ramp_of(context: RouteContext, speed: float) -> float:
    return max(RAMP, speed / acceleration_of(context))


class Target(Protocol):
    """An object or a formation that an order names. It is asked only about the past."""

    # The room that each of its units needs. None for an object.
    radius: float | None

    def position(self, frame: float) -> Array:
        """(3,), in the world."""

    def outline(self, frame: float) -> Array:
        """(k, 3): its outer units, in the world."""

    def order_frames(self, index: int) -> tuple[float, float]:
        """As `Course.order_frames`, as far as they have come."""


class RunningOrder:
    """How an order is carried out. This kind is one leg, and ends on a frame that is known."""

    # The frame on which it wants to `tick` next.
    next_tick = math.inf
    # The frame since which it has had nothing to do.
    rests_since = -math.inf
    # The frames that units take to turn about, if they do.
    about_face: float | None = None
    # The frames after its start on which they begin to.
    turns_after = 0.0
    # Whether it goes ahead from its start to its end, and so can flow from and into another.
    flows = False
    # The frame on which its units leave their ranks. For a rout: the (3,) threat, and the way.
    breaks_on = math.inf
    flight: tuple[Array, Array]

    def __init__(self, leg: Leg, end: Callable[[], float] | None = None) -> None:
        self.leg, self._end = leg, end

    @property
    def end(self) -> float:
        return self._end() if self._end else self.leg.end

    def tick(self, command: "Command") -> Leg | None:
        """Look around on the command's frame, and perhaps give a leg that takes over."""
        raise NotImplementedError


class Past(NamedTuple):
    """What the formation is doing when a command is given."""

    leg: Leg
    # Its outer units on that frame, in the world.
    outline: Callable[[], Array]
    # The level that its anchor is on.
    level: Callable[[], int]
    # Whether it is out of its layout's shape, as in a gap.
    is_bent: Callable[[], bool]
    # The speed of its latest orders, for one that has none of its own.
    speed: float


@dataclass(frozen=True)
class Command:
    """One formation on one frame, and the means to give it a leg."""

    context: RouteContext
    frame: float
    # Where it stands, or will once it has braked.
    stand: Stand
    # The turn from its -Y to its front.
    front: float
    layouts: LayoutsInPlay
    past: Past
    target_of: Callable[[Signal[Array]], Target]
    # The frames by which it is given early, to flow on from the order before.
    early: float = 0.0

    @property
    def fps(self) -> float:
        """Orders count in the seconds of the formation's own clock, and so do their speeds."""
        return self.context.snapshot.own_clock.fps

    @property
    def turn_speed(self) -> float:
        settings = self.context.snapshot.settings
        return settings.turn_speed * settings.time_scale

    @property
    def _acceleration(self) -> float:
        return acceleration_of(self.context)

    def lasting(self, frames: float, beats: float) -> float:
        """The frames of a duration that begins now, which may be given in beats."""
        return (
            self.context.snapshot.tempo.after(self.frame, beats) - self.frame if beats else frames
        )

    def ramp(self, speed: float) -> float:
        """The seconds that it takes to reach a speed, and to halt."""
        return ramp_of(self.context, speed)

    def _pace(self, start: float, distance: float, speed: float) -> Pace:
        return Pace(start, distance, speed, self.fps, self.ramp(speed))

    def hold(self, frames: float = 0.0) -> Leg:
        return Leg(self.stand, self.frame + frames)

    def arm(self, reach: float, speed: float) -> float:
        """The way that goes with a radian of a turn. A small formation is held to `turn_speed`."""
        swung = speed * math.sqrt(reach / (_SHARE * self._acceleration))
        return max(reach, 2 * speed / self.turn_speed, swung)

    def turn(self, angle: float, speed: float, pivot: Array) -> Leg:
        """About a (3,) pivot in its own space, with the farthest unit at a speed."""
        plain = self._turn(angle, speed, pivot)
        room, shift = self._room_for(plain, angle)
        if shift is None:
            raise MusterError(_NO_ROOM)
        if not (room and shift.any()):
            return plain
        later, before = self._after(shift, speed)
        leg = later._turn(angle, speed, pivot)
        back = room.way_back(leg.where(leg.end), -shift)
        after = self._pace(leg.end - self.ramp(speed) * self.fps / 2, float(lengths(back)), speed)
        return Shifted(self.stand, leg, before, back, after)

    def _turning(self, angle: float, speed: float, pivot: Array) -> tuple[SlowedPace, float]:
        """The pace of a turn about a (3,) pivot, and its first arm. A wider cue slows it."""

        def arm_by(frame: float) -> float:
            slots = np.concatenate(self.layouts.between(self.frame, frame))
            return self.arm(float(lengths((slots - pivot)[:, :2]).max(initial=0)), speed)

        first, slowings = arm_by(self.frame), list[tuple[float, float]]()
        pace = self._pace(self.frame, abs(angle) * first, speed)
        for start in self.layouts.starts_after(self.frame):
            if start < SlowedPace(pace, slowings).end:
                slowings.append((start, first / arm_by(start)))
        return SlowedPace(pace, slowings), first

    def _turn(self, angle: float, speed: float, pivot: Array) -> Turn:
        return Turn(self.stand, pivot, angle, self._turning(angle, speed, pivot)[0], speed)

    def _room_for(self, turn: Turn, angle: float) -> tuple[ElbowRoom | None, Array | None]:
        """The obstacles, if any matter, and the (3,) sidestep that a turn needs, if one will do."""
        scenery = self.context.scenery(self.stand.position[None], self.past.level())
        slots = np.concatenate(self.layouts.between(self.frame, turn.end))
        if not (scenery and len(slots)) or scenery.mover.flies or (grid := scenery.grid) is None:
            return None, np.zeros(3)
        room = ElbowRoom(grid, slots)
        frames = np.linspace(self.frame, turn.end, room.poses_for(angle)).tolist()
        shift = room.way_out(list(map(turn.where, frames)))
        # In a gap it is narrower than its layout, and can make a slight turn all the same.
        is_slight = abs(angle) < _TURN_ON_THE_MOVE
        return room, np.zeros(3) if is_slight and (shift is None or self.past.is_bent()) else shift

    def _after(self, shift: Array, speed: float) -> tuple["Command", Pace]:
        """The command as it is after a (3,) sidestep, and that step's pace."""
        pace = self._pace(self.frame, float(lengths(shift)), speed)
        stand = Stand(self.stand.position + shift, self.stand.heading)
        return replace(self, frame=(self.frame + 3 * pace.end) / 4, stand=stand), pace

    @property
    def feet(self) -> Array:
        """(3,): where it stands, at the height of the surface that it is on."""
        position, around = self.stand.position, self.context.surroundings
        if not (around.terrain and around.has_decks):
            return position
        ground = around.terrain.levels[self.past.level()].ground
        return np.r_[position[:2], ground.heights(position[None], position[2])]

    def _turned_context(self, turn: float, speed: float, counted: float) -> RouteContext:
        """The context with the layouts that begin by a `counted` frame, turned to its way."""
        rotation, leaves = quaternions.about(2, turn), self.frame

        def in_play(first: float, last: float) -> list[Array]:
            frames = (
                counted
                if each == math.inf
                else min(leaves + max(each, 0) / speed * self.fps, counted)
                for each in (first, last)
            )
            return [
                quaternions.rotate(rotation, each)
                for each in self.layouts.between(*frames)
                if len(each)
            ] or [np.zeros((1, 3))]

        def widest(first: float, last: float) -> Array:
            return max(in_play(first, last), key=lambda slots: float(np.ptp(slots[:, 0])))

        slots = np.concatenate(in_play(0, math.inf))
        return replace(self.context, find_slots=lambda: slots, slots_between=widest)

    def march(self, goal: Array, speed: float, manner: Manner = AHEAD) -> Leg:
        """Round the obstacles to a (3,) goal."""
        leg = self._march(goal, speed, manner)
        if not (isinstance(leg, March) and abs(leg.swing) > 1e-3) or self.context.turn_radius:
            return leg
        _, shift = self._room_for(self._turn(-leg.swing, speed, np.zeros(3)), leg.swing)
        if shift is None and manner.short_by is None and abs(leg.swing) > 1:
            raise MusterError(_NO_ROOM)
        if shift is None or not shift.any():
            return leg
        later, before = self._after(shift, speed)
        return Shifted(self.stand, later._march(goal, speed, manner), before, np.zeros(3), before)

    def wheel(self, angle: float, speed: float) -> Leg:
        """Rank by rank, along an arc that is as tight as the turn radius allows."""
        context = self._turned_context(-self.front, speed, self.frame)
        points = arc_from(context, self.feet, self.stand.heading + self.front, angle)
        way = context.way(points, is_steered=True)
        return self._along(context, way, speed, -self.front, turns=True, slides=False)

    def swing_toward(self, goal: Array, speed: float) -> float:
        """The radians from its front to the way on which it would set off to a (3,) goal."""
        leg = self._march_for(goal, speed, Manner(wheels=False), self.frame)
        return leg.swing if isinstance(leg, March) else 0.0

    def _march(self, goal: Array, speed: float, manner: Manner) -> Leg:
        """A later cue changes the way only if it meets obstacles on it."""
        counted, around = self.frame, self.context.surroundings
        while True:
            leg = self._march_for(goal, speed, manner, counted)

            def anchor(frame: float, leg: Leg = leg) -> Transform:
                return leg.where(frame).transform

            def meets_obstacles(start: float, leg: Leg = leg) -> bool:
                slots = np.concatenate(self.layouts.between(self.frame, start))
                reach = float(lengths(slots).max(initial=0))
                return leg.is_in_gap(start) or around.are_near(anchor, start, leg.end, slots, reach)

            later = [at for at in self.layouts.starts_after(counted) if at < leg.end]
            if not (later := list(filter(meets_obstacles, later * around.has_obstacles))):
                break
            counted = later[-1]
        # One that follows something looks again as it goes.
        slots = self.layouts.outline(self.frame)
        more = manner.short_by is None and around.with_parked(anchor, self.frame, leg.end, slots)
        if not more:
            return leg
        shut_in = replace(self, context=replace(self.context, surroundings=more))
        try:
            return shut_in._march_for(goal, speed, manner, counted)
        except MusterError as error:
            # With no way round, the door may yet open.
            if error.code == "not_probed":
                raise
            return leg

    def _march_for(self, goal: Array, speed: float, manner: Manner, counted: float) -> Leg:
        stand, start, around = self.stand, self.feet, self.context.surroundings
        goal = np.r_[goal[:2], start[2]] if around.follows_ground and not around.has_decks else goal
        level, is_steered = math.dist(start[:2], goal[:2]), bool(self.context.turn_radius)
        is_there = (level if around.follows_ground else math.dist(start, goal)) < 1e-6
        if is_there and manner.heading is None:
            return self.hold()
        slides = manner.slides or (
            level < self.context.snapshot.settings.least_move and not is_steered
        )
        turns = not slides and (manner.turns or is_steered)
        turn = -self.front if turns else stand.heading - heading_of(goal - start)
        context = self._turned_context(turn, speed, counted)
        if not turns:
            context = replace(context, settings=context.settings.replace(turn="rigid"))
        heading = stand.heading + self.front if turns and manner.wheels else None
        if (found := way_of(context, start, goal, manner, heading)) is None:
            return self.hold()
        return self._along(*found, speed, turn, turns, slides)

    def _along(
        self,
        context: RouteContext,
        way: TimedTrail,
        speed: float,
        turn: float,
        turns: bool,
        slides: bool,
    ) -> March:
        """`turn` is that from the formation's own space to the context's slots."""
        stand = self.stand
        facing = yaw_of(context.along(way, lambda _: 0.0).anchor(0))
        angle = abs(wrapped(stand.heading + self.front - facing)) * turns
        turning, arm = self._turning(angle, speed, np.zeros(3))
        room = min(_TURN_ON_THE_MOVE * arm, way.narrowing.first_gap if way.narrowing else math.inf)
        waits = max(angle * arm - max(room, 0.05 * arm), 0) / speed * self.fps
        strain = context.strain(way, 0, way.effort) if context.cruises else Strain.none(way.effort)
        push = speed / self.ramp(speed)
        momentum = Momentum(min(self._acceleration, 1e6 * push), push, self.fps)
        pace = momentum.at_speed(strain, turning.frame_of(self.frame + waits), speed)
        course = context.along(way, pace)
        course.lanes_turn = quaternions.about(2, turn)
        stand, end = Stand(way.trail.line[0], stand.heading), max(pace.end, turning.end)
        return March(stand, course, self.front, turning if turns else None, end, speed, slides)
