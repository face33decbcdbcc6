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
from ...geometry.trail import arc_lengths, interpolate, without_repeats
from ..courses.route_context import RouteContext
from .elbow_room import ElbowRoom, Shifted
from .layouts import LayoutsInPlay
from .legs import RAMP, Leg, March, Pace, SlowedPace, Stand, Turn, heading_of, wrapped, yaw_of

# In radians: what is left of a turn when the march begins.
_TURN_ON_THE_MOVE = 0.5
_NO_ROOM = "there is no room to turn here. Move into the open first, or use about_face"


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

    @property
    def fps(self) -> float:
        """Orders count in the seconds of the formation's own clock, and so do their speeds."""
        return self.context.snapshot.own_clock.fps

    @property
    def turn_speed(self) -> float:
        settings = self.context.snapshot.settings
        return settings.turn_speed * settings.time_scale

    def hold(self, frames: float = 0.0) -> Leg:
        return Leg(self.stand, self.frame + frames)

    def arm(self, reach: float, speed: float) -> float:
        """The way that goes with a radian of a turn. A small formation is held to `turn_speed`."""
        return max(reach, 2 * speed / self.turn_speed)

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
        after = Pace(leg.end - RAMP * self.fps / 2, float(lengths(back)), speed, self.fps)
        return Shifted(self.stand, leg, before, back, after)

    def _turning(self, angle: float, speed: float, pivot: Array) -> tuple[SlowedPace, float]:
        """The pace of a turn about a (3,) pivot, and its first arm. A wider cue slows it."""

        def arm_by(frame: float) -> float:
            slots = np.concatenate(self.layouts.between(self.frame, frame))
            return self.arm(float(lengths((slots - pivot)[:, :2]).max(initial=0)), speed)

        first, slowings = arm_by(self.frame), list[tuple[float, float]]()
        pace = Pace(self.frame, abs(angle) * first, speed, self.fps)
        for start in self.layouts.starts_after(self.frame):
            if start < SlowedPace(pace, self.fps, slowings).end:
                slowings.append((start, first / arm_by(start)))
        return SlowedPace(pace, self.fps, slowings), first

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
        pace = Pace(self.frame, float(lengths(shift)), speed, self.fps)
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

    def march(
        self, goal: Array, speed: float, keep_facing: bool = False, short_by: float | None = None
    ) -> Leg:
        """Round the obstacles to a (3,) goal. With `short_by`, only as near as that."""
        leg = self._march(goal, speed, keep_facing, short_by)
        if not (isinstance(leg, March) and leg.swing):
            return leg
        _, shift = self._room_for(self._turn(-leg.swing, speed, np.zeros(3)), leg.swing)
        if shift is None and short_by is None and abs(leg.swing) > 1:
            raise MusterError(_NO_ROOM)
        if shift is None or not shift.any():
            return leg
        later, before = self._after(shift, speed)
        leg = later._march(goal, speed, keep_facing, short_by)
        return Shifted(self.stand, leg, before, np.zeros(3), before)

    def swing_toward(self, goal: Array, speed: float) -> float:
        """The radians by which it would turn as it sets off to a (3,) goal."""
        leg = self._march_for(goal, speed, False, None, self.frame)
        return leg.swing if isinstance(leg, March) else 0.0

    def _march(self, goal: Array, speed: float, keep_facing: bool, short_by: float | None) -> Leg:
        """A later cue changes the way only if it meets obstacles on it."""
        counted, around = self.frame, self.context.surroundings
        while True:
            leg = self._march_for(goal, speed, keep_facing, short_by, counted)

            def meets_obstacles(start: float, leg: Leg = leg) -> bool:
                slots = np.concatenate(self.layouts.between(self.frame, start))
                reach = float(lengths(slots).max(initial=0))
                return leg.is_in_gap(start) or around.are_near(
                    lambda frame: leg.where(frame).transform, start, leg.end, slots, reach
                )

            later = [at for at in self.layouts.starts_after(counted) if at < leg.end]
            if not (later := list(filter(meets_obstacles, later * around.has_obstacles))):
                return leg
            counted = later[-1]

    def _march_for(
        self, goal: Array, speed: float, keep_facing: bool, short_by: float | None, counted: float
    ) -> Leg:
        stand, start, around = self.stand, self.feet, self.context.surroundings
        goal = np.r_[goal[:2], start[2]] if around.follows_ground and not around.has_decks else goal
        level = math.dist(start[:2], goal[:2])
        if (level if around.follows_ground else math.dist(start, goal)) < 1e-6:
            return self.hold()
        keep_facing |= level < self.context.snapshot.settings.least_move
        turn = stand.heading - heading_of(goal - start) if keep_facing else -self.front
        context = self._turned_context(turn, speed, counted)
        if keep_facing:
            context = replace(context, settings=context.settings.replace(turn="rigid"))
        points = self._way(context, start, goal, short_by)
        if len(points) < 2:
            return self.hold()
        way = context.way(points, wobbly=True)
        if way.narrowing and way.narrowing.shortfall > 0:
            # The next order must start from where the front has halted before a wall.
            if len(points := _shortened(points, way.narrowing.shortfall)) < 2:
                return self.hold()
            way = context.way(points, wobbly=True)
        if way.narrowing is None and len(points) > 3:
            # A wide formation does not swing round every tree that its anchor passes.
            way = context.way(points, wobbly=True, steadiness=1.5)
        angle = abs(
            wrapped(
                stand.heading + self.front - yaw_of(context.along(way, lambda _: 0.0).anchor(0))
            )
        )
        turning, arm = self._turning(0 if keep_facing else angle, speed, np.zeros(3))
        room = min(_TURN_ON_THE_MOVE * arm, way.narrowing.first_gap if way.narrowing else math.inf)
        waits = 0 if keep_facing else max(angle * arm - max(room, 0.05 * arm), 0) / speed * self.fps
        pace = Pace(turning.frame_of(self.frame + waits), way.effort, speed, self.fps)
        course = context.along(way, pace)
        course.lanes_turn = quaternions.about(2, turn)
        stand = Stand(points[0], stand.heading)
        return March(
            stand,
            course,
            self.front,
            None if keep_facing else turning,
            max(pace.end, turning.end),
            speed,
        )

    def _way(
        self, context: RouteContext, start: Array, goal: Array, short_by: float | None
    ) -> Array:
        how = (start, goal, 0.5, short_by is not None)
        scenery = context.scenery_between(*how)
        points = without_repeats(scenery.way(*how) if scenery else np.array([start, goal]))
        return _shortened(points, short_by) if short_by else points


def _shortened(points: Array, by: float) -> Array:
    marks = arc_lengths(points)
    kept = marks < (length := max(marks[-1] - by, 0.0))
    return without_repeats(np.r_[points[kept], interpolate(marks, points, np.array([length]))])
