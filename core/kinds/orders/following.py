"""Go after something that moves: straight at it in the open, and by marches where walls are."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, lengths, normalized
from ...base.errors import MusterError
from ...base.signals import Signal
from ...plan.orders.command import Command, RunningOrder, Target
from ...plan.orders.elbow_room import Shifted
from ...plan.orders.legs import Drift, Leg, March, Stand, heading_of, wrapped
from ...plan.orders.marching_ways import Manner
from ...schema import params as p
from ...schema.registry import ORDERS
from ...world.obstacles import SKIN
from .drill import pace

# In seconds: how often it looks at the target, and for another way at most.
_TICK, _REPLAN = 1 / 12, 1.5
# The ticks from one look at the obstacles to the next.
_SURVEY = 6
# In metres: near enough.
_THERE = 2e-3


class _Sight(NamedTuple):
    """The target on one tick."""

    # (3,) each: where it is, the way to it, and its metres a second.
    place: Array
    way: Array
    velocity: Array
    # The distance between the anchors, and how much of it is still to go.
    distance: float
    left: float


def _braking(left: float, gain: float) -> float:
    """The signed speed from which it halts within `left`, braking by less than `gain`."""
    lag = 0.8 * gain * 3 * _TICK
    return math.copysign(math.sqrt(1.6 * gain * abs(left) + lag * lag) - lag, left)


def _gap(own: Array, other: Array, way: Array) -> float:
    """The distance between the hulls of two sets of (k, 3) points, which lie along a (3,) way."""
    best, middle, span = float((other @ way).min() - (own @ way).max()), 0.0, 1.5
    side = np.cross(way, (0, 0, 1))
    for _ in range(3):
        turns = middle + span * np.linspace(-1, 1, 33)
        ways = normalized(np.outer(np.cos(turns), way) + np.outer(np.sin(turns), side))
        gaps = (other @ ways.T).min(0) - (own @ ways.T).max(0)
        best, middle, span = max(best, float(gaps.max())), turns[gaps.argmax()], span / 16
    return best


def _capped(vector: Array, most: float) -> Array:
    return vector * min(most / max(float(lengths(vector)), 1e-12), 1)


def _is_coming_round(command: Command, sight: _Sight) -> bool:
    """Whether units with a turn radius have a bend to take. Each new way would put that off."""
    leg = command.past.leg
    heading, last = (leg.where(at).heading for at in (command.frame, leg.end))
    turns = (last - heading, heading_of(sight.way) - heading - command.front)
    return bool(command.context.turn_radius) and max(abs(wrapped(each)) for each in turns) > 0.2


class Following(RunningOrder):
    """It ends when it first stands at its distance, or after its frames. It goes on after that."""

    def __init__(
        self,
        command: Command,
        target: Target,
        speed: float,
        distance: float,
        surround: bool,
        frames: float,
    ) -> None:
        super().__init__(command.hold())
        self._target, self.speed, self._surrounds = target, speed, surround
        self._distance, self._ramp = 0.0 if surround else distance, command.ramp(speed)
        self._start, self._ticks = command.frame, 0
        self.next_tick, self.rests_since = command.frame, math.inf
        self._until = command.frame + frames if frames else math.inf
        self._caught, self._is_clear, self._has_closed_in = math.inf, True, False
        # Whether it has halted among walls, front to front with the target.
        self._is_engaged = False
        # When the last march was laid, and where to.
        self._planned: tuple[float, Array] | None = None

    @property
    def end(self) -> float:
        return self._until if self._until < math.inf else self._caught

    def sight(self, command: Command, stand: Stand, outline: Array) -> _Sight:
        frame, target = command.frame, self._target
        place, axes = (
            target.position(frame),
            (1, 1, not command.context.surroundings.follows_ground),
        )
        velocity = (place - target.position(frame - _TICK * command.fps)) * axes / _TICK
        between = (place - stand.position) * axes
        way, distance = normalized(between), float(lengths(between))
        if target.radius is None or self._surrounds:
            return _Sight(place, way, velocity, distance, distance - self._distance)
        room = SKIN * (target.radius + command.context.snapshot.bodies.largest_radius)
        gap = _gap(outline, target.outline(frame), way)
        return _Sight(place, way, velocity, distance, gap - max(self._distance, room))

    def is_open(self, command: Command, sight: _Sight, width: float, behind: float) -> bool:
        """Whether only small obstacles are on the straight way, for a half `width` to each side."""
        context, start = command.context, command.stand.position
        scenery = context.scenery(np.array([start, sight.place]), command.past.level())
        if scenery is None or (grid := scenery.grid) is None:
            return True
        step, ahead = grid.cell / 1.5, min(max(sight.left, 0) + behind, sight.distance)
        side = normalized(np.cross(sight.way, (0, 0, 1)))
        along = np.outer(np.arange(-behind, ahead + step, step), sight.way)
        across = np.outer(np.linspace(-width, width, int(width / max(step, 0.3)) + 3), side)
        places = (start + along[:, None] + across).reshape(-1, 3)[:, : grid.axes]
        return not (grid.obstacle_sizes[grid.cells(places)] > max(3.0, 0.8 * width)).any()

    def tick(self, command: Command) -> Leg | None:
        if command.frame >= self._until:
            self.next_tick, self.rests_since = math.inf, command.frame
            return command.hold()
        leg = command.past.leg
        stand = leg.where(command.frame) if isinstance(leg, Drift) else command.stand
        own = command.layouts.outline(command.frame)
        outline = stand.transform.apply(own) if isinstance(leg, Drift) else command.past.outline()
        sight = self.sight(command, stand, outline)
        if self._ticks % _SURVEY == 0:
            behind = max(float(((stand.position - outline) @ sight.way).max()), 0)
            width = float(np.abs(own[:, 0]).max())
            # A ring that is on its target stays there, and its units make way for the wall.
            if self._surrounds and sight.distance < width:
                width = behind = 0.0
            is_free = not (leg.is_in_gap(command.frame) or command.context.turn_radius)
            self._is_clear = is_free and self.is_open(command, sight, width, behind)
        near = 2 * self.speed * self._ramp
        self._is_engaged &= sight.left < near
        go_on = self._in_the_open if self._is_clear else self._among_walls
        new = None if self._is_engaged else go_on(command, sight)
        if (new or leg).end > command.frame:
            self.rests_since = math.inf
        else:
            self.rests_since = min(self.rests_since, command.frame)
            if sight.left < (2 * _THERE if isinstance(new or leg, Drift) else near):
                self._caught = min(self._caught, command.frame)
        is_far = sight.left > 2 * (near + float(lengths(sight.velocity)) * self._ramp)
        # A march needs no steering, until the target is near.
        self._ticks += (
            _SURVEY - self._ticks % _SURVEY
            if is_far and isinstance(new or leg, March | Shifted)
            else 1
        )
        self.next_tick = min(self._start + self._ticks * _TICK * command.fps, self._until)
        return new

    def _in_the_open(self, command: Command, sight: _Sight) -> Leg | None:
        drift, self._planned = command.past.leg, None
        if not isinstance(drift, Drift):
            drift = Drift(command.stand, command.frame, _TICK * command.fps, self.speed)
            outline = command.stand.transform.apply(command.layouts.outline(command.frame))
            sight = self.sight(command, command.stand, outline)
        drift.push(
            self._rates(command, sight, drift.states[-1][3], drift.rates[-1] * command.fps)
            / command.fps
        )
        return None if drift is command.past.leg else drift

    def _rates(self, command: Command, sight: _Sight, heading: float, rates: Array) -> Array:
        """The (4,) velocity and turn in a second, one tick after those `rates`."""
        speed, gain, radius = (
            self.speed,
            self.speed / self._ramp,
            command.layouts.radius(command.frame),
        )
        away = float(sight.velocity @ sight.way)
        # Two that close in on each other share the way that is left.
        left = sight.left * speed / (speed + max(-away, 0)) if abs(sight.left) > _THERE else 0.0
        if self._distance or not (self._surrounds or self._target.radius is None):
            # It never gives ground, but takes back a step too far after a target that halted short.
            self._has_closed_in |= left > 0 and self._target.radius is None
            least = (
                -0.2
                * speed
                * (self._has_closed_in and not sight.velocity.any() and left > -speed * self._ramp)
            )
            wanted = sight.way * max(max(away, 0) + _braking(left, gain), least)
            is_backing = float(wanted @ sight.way) < 0
        else:
            wanted, is_backing = sight.velocity + sight.way * _braking(left, gain), False
        wanted = _capped(wanted, speed) * (lengths(wanted) > _THERE)
        turn, spin = 0.0, speed / command.arm(radius, speed)
        if not (is_backing or self._surrounds) and math.hypot(*wanted[:2]) > 0.2 * lengths(wanted):
            error = wrapped(heading_of(wanted) - heading - command.front)
            is_far = (
                sight.distance > radius
                and sight.left > command.context.snapshot.settings.least_move
            )
            # A formation that is on top of its target hardly turns.
            most = spin * (0.8 if is_far else 0.3 * float(lengths(wanted)) / speed)
            turn = min(max(_braking(error, spin / self._ramp), -most), most)
            wanted = wanted * (min(max(2 - 2 * abs(error), 0), 1) if is_far else 1)
        change = _capped(wanted - rates[:3], gain * _TICK)
        velocity = wanted if lengths(wanted - rates[:3]) <= gain * _TICK else rates[:3] + change
        return np.r_[
            velocity, np.clip(turn, *(rates[3] + np.array([-1, 1]) * spin / self._ramp * _TICK))
        ]

    def _among_walls(self, command: Command, sight: _Sight) -> Leg | None:
        leg, frame = command.past.leg, command.frame
        closing = self.speed * (leg.end > frame) + max(-float(sight.velocity @ sight.way), 0)
        has_front = self._target.radius is not None and not self._surrounds
        must_brake = has_front and sight.left < closing * (self._ramp / 2 + _TICK)
        if must_brake and self.is_open(command, sight._replace(left=sight.distance), 0, 0):
            self._planned, self._is_engaged = None, True
            return command.hold()
        if self._planned:
            since, moved = (
                (frame - self._planned[0]) / command.fps,
                math.dist(self._planned[1], sight.place),
            )
            is_busy = (
                isinstance(leg, March | Shifted) and leg.end > frame + self._ramp * command.fps
            )
            if (
                since < _REPLAN
                or moved < (max(0.4 * sight.distance, 2.0) if is_busy else 0.5)
                or (is_busy and (leg.is_in_gap(frame) or _is_coming_round(command, sight)))
            ):
                return None
        self._planned = (frame, sight.place)
        try:
            short_by = self._distance * (self._target.radius is None)
            manner = Manner(turns=not self._surrounds, short_by=short_by)
            return command.march(sight.place, self.speed, manner)
        except MusterError as error:
            # A target that is out of reach may come back.
            if error.code == "not_probed" or not self._ticks:
                raise
            return command.hold()


@ORDERS(6)
def follow(
    command: Command,
    *,
    target: Signal[Array] = p.reference("object", "The object or formation to go after", peer=True),
    distance: float = p.distance(
        2,
        "Where to stop: from the anchor to an object, or from the nearest unit of a formation",
        keyable=False,
        when={"surround": (False,)},
    ),
    surround: bool = p.toggle(False, "Keep the anchor right on the target"),
    speed: float = pace("Top speed of the anchor"),
    duration: float = p.length(
        0, "Frames after which it ends. 0 is no such limit", when=p.IN_FRAMES
    ),
    duration_beats: float = p.beats("Beats after which it ends"),
) -> RunningOrder:
    """Chase or surround a moving object or formation. It ends when it has caught up and stands."""
    frames = command.lasting(duration, duration_beats)
    return Following(command, command.target_of(target), speed, distance, surround, frames)
