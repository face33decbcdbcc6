"""All that steering reads of a formation. Colors, facing and models are no part of it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...base.arrays import FORWARD, Array, dots, normalized, take
from ...base.cache import memoized
from ...base.signals import STEPS_PER_SECOND
from ...frame.canvas import Canvas
from ...frame.footing import by_level
from ...frame.placed import Placed
from ...frame.split import in_world
from ...frame.targets import Targets
from ...geometry import quaternions
from ...geometry.neighbors import closest_pair
from ...model.keys import is_default
from ...model.slots import Slots
from ...model.snapshot import Snapshot
from ...plan.given_speed import given_speed
from ...plan.keeping_apart import first_loss
from ...plan.plan import Plan
from ...schema.settings import BehaviorSettings
from ...world.scenery import Scenery, clearance_of
from .crowd import STEP, SpeedLimits
from .flocking import Boids

_FIRM = 1.03
# A slot that cruises has all of a body's acceleration, and its unit must keep up with that.
_KEEPING_UP = 1.01
# In m/s: a long body that is slower points as its slot does.
_CREEPING = 0.3


class Goals(NamedTuple):
    """The slots on one step, in the world and out of the still obstacles."""

    # (n, 3)
    positions: Array
    # (n or 1, 3) and (n or 1,)
    scales: Array
    presence: Array
    # The boids that weigh most, if any do, and their (n,) weight on each unit.
    boids: Boids | None
    flocking: Array | None

    def picked(self, seat: Array) -> "Goals":
        """The goals of units that have taken each other's slots."""
        return self._replace(
            positions=take(self.positions, seat),
            scales=take(self.scales, seat),
            presence=take(self.presence, seat),
        )


class TradingRules(NamedTuple):
    """What the latest cue says about who may take whose slot."""

    # The cue's place in time.
    cue: int
    # Whether it gives every unit a slot of its own, and whether it does so for any.
    forbids: bool
    reseats: bool
    # The units that it pins or swaps.
    named: list[int]


def steers(snapshot: Snapshot) -> bool:
    """Whether a formation needs simulating: it has steering on, or boids that may have a weight."""

    def is_off(boids: BehaviorSettings) -> bool:
        return (boids.weight.static and not boids.weight(0)) or (
            boids.mute.static and boids.mute(0)
        )

    flocks = any(each.kind.steers and not is_off(each.settings) for each in snapshot.all_behaviors)
    return snapshot.steering.enabled or flocks


def last_trade(plan: Plan) -> float:
    """The frame after which no slots are traded, as casualties are picked by their slots."""
    return (
        min(first_loss(plan.snapshot), plan.breaks_from) - 2 * plan.snapshot.fps / STEPS_PER_SECOND
    )


@memoized()
def _least_gap(slots: Slots) -> float:
    return closest_pair(slots.positions)[0]


class Agents:
    """One formation's units as steering sees them. `placed` gives the frame stage's poses."""

    def __init__(self, targets: Targets, placed: Callable[[float], Placed]) -> None:
        self._targets, self._placed, self._plan = targets, placed, targets.plan
        plan, snapshot = targets.plan, targets.plan.snapshot
        self.count, self.clock, self.scenery = plan.count, snapshot.clock, plan.scenery
        self.role_of = plan.timeline.members.role_of
        self.axes = 3 if plan.flies else 2
        self.clearances = clearance_of(plan.bodies.berth)
        self._trades = snapshot.steering.trade and not snapshot.has_boids
        self._last_trade = last_trade(plan)
        # That of bodies, and whether detours are there to mend what their inertia lets overlap.
        self.acceleration = plan.surroundings.acceleration
        self.has_inertia = plan.keeps_apart and self.acceleration < math.inf
        self.brakes, self.turn_radius = snapshot.steering.enabled, snapshot.settings.turn_radius

    def leaves_boids_to_detours(self, step: int) -> bool:
        """A flock is pressed together by obstacles and perches, where contacts would stop it."""
        plan, frame = self._plan, self.clock.frame_of_step(step)
        if not (plan.keeps_apart and plan.flies and frame >= plan.apart_from):
            return False
        cues = plan.timeline.begun(frame)
        return bool(self.scenery) or any(cue.settings.space == "world" for cue in cues)

    def cue_number(self, step: int) -> int:
        """The latest cue's place in time."""
        return self._plan.timeline.begun(self.clock.frame_of_step(step))[-1].number

    def radii(self, cue_number: int) -> Array:
        """(n,): contacts give a little. While the layouts have had room, that is made up for."""
        cues, radii = self._plan.timeline.cues[: cue_number + 1], self._plan.bodies.radius
        gap = min(_least_gap(cue.slots_at_rest) for cue in cues)
        return np.maximum(radii, np.minimum(_FIRM * radii, gap / 2))

    def is_paced(self, step: int) -> bool:
        """Whether its bodies have inertia on a step: those with a front, or with a given speed."""
        snapshot, frame = self._plan.snapshot, self.clock.frame_of_step(step)
        has_front = snapshot.models.has_characters or snapshot.bodies.are_driven.any()
        return self.has_inertia and bool(has_front or given_speed(self._plan, frame))

    def may_trade(self, step: int) -> bool:
        return self._trades and self.clock.frame_of_step(step) <= self._last_trade

    def goals(self, step: int) -> Goals:
        frame = self.clock.frame_of_step(step)
        placed = self._placed(frame)
        poses = placed.poses
        return Goals(poses.positions, poses.scales, poses.presence, *self._flocking(placed, frame))

    def slots(self, step: int) -> Array:
        """Where the slots are on a step to come, before they are moved out of obstacles."""
        return self._targets.at(self.clock.frame_of_step(step)).poses.positions[:, : self.axes]

    def noses(self, step: int, velocities: Array) -> Array | None:
        """For long bodies: (n, axes) half spines along their ways, or at rest along their slots."""
        if not self._plan.bodies.longest_half_spine:
            return None
        poses = self._placed(self.clock.frame_of_step(step)).poses
        forward = quaternions.rotate(poses.rotations, FORWARD)[:, : self.axes]
        travels = (poses.aims[:, 0] > 0.5) * np.sign(dots(velocities, forward) + 1e-9)
        ways = normalized(_CREEPING * forward + (velocities.T * travels).T)
        return np.asarray((ways.T * self._plan.bodies.half_spine).T)

    def scenery_on(self, step: int) -> Scenery | None:
        """The obstacles, unless units are on several levels. Those are left to the detours."""
        if not self._plan.surroundings.has_decks:
            return self.scenery
        (level, _), *others = by_level(self._placed(self.clock.frame_of_step(step)).levels)
        return None if others else self._plan.courses.scenery_on(level)

    def down(self, step: int) -> Array | None:
        """(n,): whose slots have fallen by a step, if any have. Ways are rounded past each step."""
        falls, frame = self._plan.falls, self.clock.frame_of_step(step + 2)
        return falls.down <= frame if falls and falls.first <= frame else None

    def dropping(self, step: int) -> Array | None:
        """(n,): whose slots have been hit in flight by a step, if any have."""
        falls, frame = self._plan.falls, self.clock.frame_of_step(step)
        return falls.hit <= frame if falls and falls.first <= frame and self.axes == 3 else None

    def limits(self, step: int, least_speed: float = 0.0) -> SpeedLimits:
        steering, frame = self._plan.snapshot.steering, self.clock.frame_of_step(step)
        top = steering.max_speed(frame)
        # Boids go at their own speed, unless steering has been given a limit.
        is_set = steering.enabled or not is_default(steering.PARAMS["max_speed"], top)
        return SpeedLimits(
            top if is_set else max(top, least_speed),
            min(
                max(steering.acceleration(frame), 2 * least_speed), _KEEPING_UP * self.acceleration
            ),
            steering.arrival(frame),
            agility=steering.acceleration(frame) * self.is_paced(step),
        )

    def pace(self, step: int) -> float:
        """The anchor's speed on a step, if units may have to catch up with it past obstacles."""
        if not self.scenery:
            return 0.0
        now, then = (
            self._plan.course.anchor(self.clock.frame_of_step(at)) for at in (step, step + 1)
        )
        return math.dist(now.position, then.position) / STEP

    def trading_rules(self, step: int) -> TradingRules:
        cue = self._plan.timeline.begun(self.clock.frame_of_step(step))[-1]
        spec, own = cue.spec, cue.settings
        forbids = own.assignment != "optimal" or own.reuse == "home"
        named = [unit for unit, _ in spec.pins] + [unit for pair in spec.swaps for unit in pair]
        return TradingRules(cue.number, forbids, bool(forbids or named or cue.is_for_some), named)

    def _flocking(self, placed: Placed, frame: float) -> tuple[Boids | None, Array | None]:
        best: tuple[Boids | None, Array | None] = (None, None)
        if not self._plan.snapshot.has_boids:
            return best
        # The formation's own flocking ends where its units perch.
        left = np.ones(self.count)
        stacks = [(self._targets.stack, left * (1 - in_world(placed.playing)) ** 2)]
        for cue, share in reversed(placed.playing):
            stacks.append((self._targets.cue_stacks[cue], left * share))
            left = left * (1 - share)
        for stack, share in stacks:
            for index, behavior in enumerate(stack.behaviors):
                if behavior.kind.steers and (weight := stack.weight(index, frame)):
                    strength = stack.strength(
                        index,
                        Canvas(
                            self._targets.plan, frame, placed.morphed, self._targets.plan.course
                        ),
                    )
                    weights = weight * share * placed.morphed.activity
                    weights = weights if strength is None else weights * strength
                    if best[1] is None or weights.sum() > best[1].sum():
                        best = (Boids(**behavior.params.at(frame)), weights)
        return best
