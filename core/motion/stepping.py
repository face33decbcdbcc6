"""What units carry from one step to the next: their heading, and how far they are in a walk."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import FORWARD, UP, Array, lengths, normalized, spread
from ..base.blocks import block, blocks_of, by_rows
from ..base.cache import TALLY
from ..base.signals import STEPS_PER_SECOND
from ..geometry import quaternions
from ..model.poses import NO_AIM, Poses
from ..model.snapshot import Snapshot
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from . import ahead, facing, reversing

# Slower than this, in m/s, a unit stands.
_STANDING = 0.01
# The most of its slot's speed that a correction counts for, and less still under a slow speed.
_SWERVE, _SLOW = 0.8, 1.0
# In radii: nearer to its slot than this, what a steered unit does is a correction.
_NEAR = 8
# The steps from one look ahead to the next.
_LOOKS = 6


class StepState(NamedTuple):
    """The units' (n, 4) headings in the world, and their (n,) speeds."""

    headings: Array
    speeds: Array
    # (n, 3) from a point that each unit tows to the unit, or None if they tow nothing.
    leashes: Array | None = None
    # (n, 3) for characters: cycles walked, and how far they walk and run.
    paces: Array | None = None
    # (n,) turns about Z that the headings have been given, to keep units from sliding.
    twists: Array | None = None


class Standing(NamedTuple):
    """The units on one frame, and the (n, 3) places of their slots."""

    poses: Poses
    slots: Array
    # (n or 1,) numbers of the levels that they are on, where the ground has decks.
    levels: Array | None = None
    # Their (n, 3) detours, if any has one.
    detours: Array | None = None
    # (n,): how far flyers have levelled out, to perch.
    levelled: Array | None = None


class Foresight(NamedTuple):
    """What the plan says of one step."""

    # The (n, 3) ways that units are about to go, and the (n, 4) headings of long bodies.
    soon: Array | None = None
    bearings: Array | None = None
    # (n, steps) level velocities from this step on, as complex numbers.
    coming: Array | None = None


class Habits(NamedTuple):
    """What a plan says about how its units turn."""

    stay_level: bool
    # The frames from which they turn step by step, and from which they face the front at rest.
    aim_from: float
    face_front_from: float
    roll_with_route: bool
    # (n,) frames from which each lies as its slot is turned, if any falls.
    hit: Array | None
    # Whether they have a front that they go along, and (n,) who has a planned heading, if any has.
    go_ahead: bool
    are_driven: Array | None
    turn_radius: float
    # Whether they have actions for steps to the side.
    can_sidestep: bool
    # Whether they are birds, which fly no loops.
    stay_upright: bool

    @property
    def steps_ahead(self) -> int:
        """How far they look at where they really go, besides the next step."""
        return reversing.STEPS * (self.go_ahead and not self.turn_radius)

    @staticmethod
    def of(plan: Plan, falls: Falls | None) -> "Habits":
        snapshot, halt = plan.snapshot, plan.snapshot.settings.halt_facing
        gaits, are_driven = [*filter(None, snapshot.models.gaits)], snapshot.bodies.are_driven.any()
        has_front = bool(gaits or are_driven) and snapshot.settings.keep_apart != "off"
        return Habits(
            not snapshot.settings.pitch or plan.surroundings.follows_ground,
            plan.aims_from,
            {
                "front": -np.inf,
                "auto": -np.inf if snapshot.settings.loop and snapshot.orders else plan.first_order,
            }.get(halt, np.inf),
            plan.course.banks,
            falls.hit if falls else None,
            has_front
            and plan.surroundings.acceleration < np.inf
            and not plan.surroundings.is_airborne,
            plan.bodies.are_driven if are_driven else None,
            0 if plan.flies else snapshot.settings.turn_radius,
            all(each.sidesteps for each in gaits) and bool(gaits),
            (snapshot.has_boids or snapshot.has_world_cues) and not plan.course.banks,
        )


def _meant(velocities: Array, three: Sequence[Standing], snapshot: Snapshot) -> tuple[Array, Array]:
    """(n, 3) velocities without small corrections, and an (n,) mask of who goes their own way.

    Steering and detours turn a unit only so far from the way that its slot goes.
    """
    last, now, coming = three
    errors = lengths(now.poses.positions - now.slots)
    own = (coming.slots - last.slots) * (STEPS_PER_SECOND / 2)
    pace, corrections = lengths(own), velocities - own
    most = _SWERVE * pace * np.minimum(pace / _SLOW, 1)
    meant = own + (corrections.T * np.minimum(most / (lengths(corrections) + 1e-12), 1)).T
    if not (snapshot.steering.enabled or snapshot.has_boids):
        return meant, np.zeros(len(errors), bool)
    # Such a slot has been traded, or is one that the unit cannot keep up with.
    meant[pace > 3 * lengths(velocities) + _SLOW] = 0
    near = 1e-6 if snapshot.has_boids else _NEAR * snapshot.bodies.largest_radius
    return np.where((errors > near)[:, None], velocities, meant), errors > near


class _Keyed(NamedTuple):
    """The keyed settings of one step, which only the main thread may read."""

    frame: float
    target: Array | None
    bank: float


def remembered(
    state: StepState | None,
    three: Sequence[Standing],
    seen: Foresight,
    snapshot: Snapshot,
    habits: Habits,
    frame: float,
) -> StepState:
    """The state one step on, from three steps' poses. At first, units already face right."""
    settings, now = snapshot.settings, three[1].poses
    target = settings.facing_target if (now.aims[:, 1] > 0.5).any() else None
    keyed = _Keyed(
        frame, target(frame)[:3, 3] if target else None, settings.bank(frame) * settings.pitch
    )
    if state is None or len(blocks_of(len(now.positions))) == 1:
        return _stepped(state, three, seen, snapshot, habits, keyed)

    def step(numbers: Array) -> StepState:
        part = slice(numbers[0], numbers[-1] + 1)
        own = StepState(*(block(rows, part) for rows in state))
        parts = [_block_of(standing, part) for standing in three]
        some = habits._replace(
            hit=block(habits.hit, part), are_driven=block(habits.are_driven, part)
        )
        return _stepped(
            own, parts, Foresight(*(block(e, part) for e in seen)), snapshot, some, keyed
        )

    return StepState(*by_rows(step, np.arange(len(now.positions))))


def _block_of(standing: Standing, part: slice) -> Standing:
    poses = Poses(*(block(rows, part) for rows in standing.poses))
    is_in_slots = standing.slots is standing.poses.positions
    slots = poses.positions if is_in_slots else standing.slots[part]
    return Standing(
        poses, slots, None, block(standing.detours, part), block(standing.levelled, part)
    )


class _Moving(NamedTuple):
    """The units' (n, 3) moves before and after a step, and the velocities of those."""

    behind: Array
    ahead: Array
    velocities: Array

    @property
    def pushes(self) -> Array:
        return np.asarray((self.ahead - self.behind) * STEPS_PER_SECOND**2)


class _Aims(NamedTuple):
    """Where units mean to face on one step."""

    # (n, 3) directions, which are 0 for no turn, and (n or 1,) masks.
    directions: Array
    halted: Array
    astray: Array | None
    leashes: Array | None


def _aims(
    state: StepState | None,
    three: Sequence[Standing],
    moving: _Moving,
    soon: Array | None,
    snapshot: Snapshot,
    habits: Habits,
    keyed: _Keyed,
) -> _Aims:
    now, least_move = three[1].poses, snapshot.settings.least_move
    (travels, watches), velocities = now.aims.T > 0.5, moving.velocities
    astray, leashes, halted = None, None, np.zeros(1, bool)
    if any(each.slots is not each.poses.positions for each in three):
        velocities, astray = _meant(velocities, three, snapshot)
    if keyed.frame >= habits.face_front_from:
        slowest = np.minimum(lengths(moving.behind), lengths(moving.ahead)) * STEPS_PER_SECOND
        halted = travels & (np.minimum(slowest, lengths(velocities)) < _STANDING)
    going = velocities = velocities * (1, 1, 0) if habits.stay_level else velocities
    if state and least_move:
        held = (
            quaternions.rotate(state.headings, FORWARD) if state.leashes is None else state.leashes
        )
        moves = velocities / (STEPS_PER_SECOND * least_move / 2)
        leashes, going = facing.towed(held, moves, velocities)
    if (
        soon is not None
        and (turns := ahead.about_to_turn(velocities, moving.pushes, soon, least_move)).any()
    ):
        going, halted = np.where(turns[:, None], soon, going), halted & ~turns
        if leashes is not None:
            leashes[turns] = normalized(soon[turns])
    directions = (going.T * (travels & ~halted)).T
    if keyed.target is not None:
        directions = directions + ((keyed.target - now.positions).T * watches).T
    if habits.stay_level:
        directions[:, 2] = 0
    directions[lengths(directions) < _STANDING] = 0
    if state and (levelled := three[1].levelled) is not None:
        keeps = travels & ~halted & (levelled > 0) & (lengths(directions[:, :2]) < _STANDING)
        directions[keeps] = quaternions.rotate(state.headings[keeps], FORWARD)
        directions[:, 2] *= 1 - levelled * travels
    return _Aims(directions, halted, astray, leashes)


def _turned(
    before: Array,
    aims: _Aims,
    now: Poses,
    moving: _Moving,
    most: float,
    habits: Habits,
    keyed: _Keyed,
) -> Array:
    """The (n, 4) headings that are meant, one step after those `before`."""
    (travels, watches), directions, headings = now.aims.T > 0.5, aims.directions, before
    aimed = (travels & ~aims.halted) | watches
    if habits.hit is not None:
        aimed = aimed & (habits.hit >= keyed.frame)
    if aimed.any():
        sky = quaternions.rotate(now.rotations, UP) if habits.roll_with_route else UP
        if keyed.bank:
            leaning = facing.sky_when_banking(moving.pushes, keyed.bank)
            sky = leaning if sky is UP else normalized(sky + leaning - UP)
        astray = np.ones(len(directions), bool) if habits.stay_upright else aims.astray
        if astray is not None and not habits.stay_level and (own := astray & travels).any():
            directions[own] = facing.upright_way(headings[own], directions[own], most)
        headings = facing.turned_toward(before, directions, sky, most)
        headings = facing.righted(headings) if habits.stay_upright else headings
        headings = facing.within(before, headings, most)
    if aimed.all():
        return headings
    return np.where(aimed[:, None], headings, facing.turned_back(before, now.rotations, most))


def _swerving(three: Sequence[Standing], velocities: Array, bearings: Array, now: Poses) -> Array:
    """(n, 4): the planned headings of long bodies, as their detours turn them."""
    last, _, coming = (0.0 if each.detours is None else each.detours for each in three)
    if not np.any(detours := (coming - last) * (STEPS_PER_SECOND / 2)):
        return bearings
    turns = ahead.swerves(
        quaternions.rotate(bearings, FORWARD).T, velocities.T, np.transpose(detours)
    )
    return quaternions.multiply(quaternions.about(2, turns * (now.aims[:, 0] > 0.5)), bearings)


def _stepped(
    state: StepState | None,
    three: Sequence[Standing],
    seen: Foresight,
    snapshot: Snapshot,
    habits: Habits,
    keyed: _Keyed,
) -> StepState:
    last, now, coming = (each.poses for each in three)
    count, settings = len(now.positions), snapshot.settings
    behind, before = now.positions - last.positions, coming.positions - now.positions
    moving = _Moving(behind, before, (behind + before) * (STEPS_PER_SECOND / 2))
    speeds, (travels, watches) = lengths(moving.velocities), now.aims.T > 0.5
    if now.aims is NO_AIM and (state is None or keyed.frame <= habits.aim_from):
        return StepState(spread(now.rotations, count), speeds)
    aims = _aims(state, three, moving, seen.soon, snapshot, habits, keyed)
    if state is None:
        # Along its route, a unit has that route's bank from the first.
        is_set = habits.roll_with_route or habits.turn_radius
        directions = (aims.directions.T * watches).T if is_set else aims.directions
        headings = facing.facing_at_once(directions, now.rotations)
        return StepState(headings if seen.bearings is None else seen.bearings, speeds)
    most, meant, twists = settings.turn_speed / STEPS_PER_SECOND, state.headings, None
    if state.twists is not None and state.twists.any():
        meant = quaternions.multiply(quaternions.about(2, -state.twists), meant)
    headings = _turned(meant, aims, now, moving, most, habits, keyed)
    if aims.leashes is not None and aims.halted.any():
        aims.leashes[aims.halted] = quaternions.rotate(headings[aims.halted], FORWARD)
    travels = travels if habits.hit is None else travels & (habits.hit >= keyed.frame)
    if habits.turn_radius:
        steered = ahead.driven(
            state.headings, moving.velocities / STEPS_PER_SECOND, habits.turn_radius
        )
        headings = np.where(travels[:, None], steered, headings)
    elif habits.go_ahead:
        may_slide = ~travels
        if habits.can_sidestep:
            pace = lengths(three[2].slots - three[0].slots) * (STEPS_PER_SECOND / 2)
            may_slide = may_slide | (pace < ahead.SIDEWAYS)
        velocities = (ahead.foreseen(moving.velocities, moving.pushes).T * ~may_slide).T
        soon = None if seen.coming is None else seen.coming.T * ~may_slide
        twists = ahead.twists(
            state.headings, headings, velocities, moving.pushes, most, soon, settings.least_move
        )
        if twists.any():
            headings = quaternions.multiply(quaternions.about(2, twists), headings)
    if seen.bearings is not None and habits.are_driven is not None:
        swerving = _swerving(three, moving.velocities, seen.bearings, now)
        swerving = facing.within(state.headings, np.array(swerving), most)
        headings = np.where(habits.are_driven[:, None], swerving, headings)
        twists = None if twists is None else twists * ~habits.are_driven
    return StepState(headings, speeds, aims.leashes, twists=twists)


class Stepper:
    """Takes one formation's state a step on. `standing` gives its units on a frame."""

    def __init__(
        self,
        snapshot: Snapshot,
        habits: Habits,
        standing: Callable[[float], Standing],
        planned_later: Callable[[float, float], Array | None],
        bearings: Callable[[float], Array] | None = None,
        paced: Callable[[StepState | None, StepState, Array, float], Array] | None = None,
    ) -> None:
        """`planned_later` gives the planned places on a later frame, unless they are as on one."""
        self.snapshot, self._habits, self._standing, self._paced = snapshot, habits, standing, paced
        self._planned_later, self._bearings = planned_later, bearings
        self._ways: dict[float, Array] = {}

    def poses(self, step: float) -> Poses:
        return self._standing(self.snapshot.clock.frame_of_step(step)).poses

    def _way_on(self, step: float) -> Array:
        """The (n,) level velocities of those who face their way, as complex numbers."""
        if step not in self._ways:
            last, now, coming = (self.poses(step + near) for near in (-1, 0, 1))
            x, y, _ = (coming.positions - last.positions).T * (STEPS_PER_SECOND / 2)
            self._ways.pop(step - reversing.STEPS, None)
            self._ways[step] = (x + 1j * y) * (now.aims[:, 0] > 0.5)
        return self._ways[step]

    def _foresight(self, three: Sequence[Standing], step: float, frame: float) -> Foresight:
        habits, (last, now, coming), soon, ways = self._habits, three, None, None
        turn_by_themselves = not (self._bearings and np.all(habits.are_driven))
        if habits.go_ahead and turn_by_themselves and not habits.turn_radius:
            ways = np.array([self._way_on(step + k) for k in range(reversing.STEPS)]).T
            travels = now.poses.aims[:, 0] > 0.5
            if habits.hit is not None:
                travels = travels & (habits.hit >= frame)
            if (
                travels & ahead.is_slow((coming.slots - last.slots) * (STEPS_PER_SECOND / 2))
            ).any():
                # Some steps share one look.
                later = (
                    step + ahead.FORESIGHT * STEPS_PER_SECOND * self.snapshot.settings.time_scale
                )
                later = self.snapshot.clock.frame_of_step(later // _LOOKS * _LOOKS)
                if (places := self._planned_later(frame, later)) is not None:
                    here = now.poses.positions - (0 if now.detours is None else now.detours)
                    soon = (places - here) * (1, 1, 0)
        return Foresight(soon, self._bearings(frame) if self._bearings else None, ways)

    def __call__(self, state: StepState | None, step: float) -> StepState:
        TALLY["history step"] += 1
        frames = [self.snapshot.clock.frame_of_step(step + near) for near in (-1, 0, 1)]
        three = list(map(self._standing, frames))
        seen = self._foresight(three, step, frames[1])
        after = remembered(state, three, seen, self.snapshot, self._habits, frames[1])
        if self._paced is None:
            return after
        moves = three[1].poses.positions - three[0].poses.positions
        return after._replace(paces=self._paced(state, after, moves, frames[1]))
