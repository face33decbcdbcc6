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
from . import facing

# Slower than this, in m/s, a unit stands.
_STANDING = 0.01
# The most of its slot's speed that a correction counts for, and less still under a slow speed.
_SWERVE, _SLOW = 0.8, 1.0
# In radii: nearer to its slot than this, what a steered unit does is a correction.
_NEAR = 8


class StepState(NamedTuple):
    """The units' (n, 4) headings in the world, and their (n,) speeds."""

    headings: Array
    speeds: Array
    # (n, 3) from a point that each unit tows to the unit, or None if they tow nothing.
    leashes: Array | None = None
    # (n, 3) for characters: cycles walked, and how far they walk and run.
    paces: Array | None = None


class Standing(NamedTuple):
    """The units on one frame, and the (n, 3) places of their slots."""

    poses: Poses
    slots: Array
    # (n or 1,) numbers of the levels that they are on, where the ground has decks.
    levels: Array | None = None


class Habits(NamedTuple):
    """What a plan says about how its units turn."""

    stay_level: bool
    # The frames from which they turn step by step, and from which they face the front at rest.
    aim_from: float
    face_front_from: float
    roll_with_route: bool
    # (n,) frames from which each keeps its heading for good, if any falls.
    hit: Array | None

    @staticmethod
    def of(plan: Plan, falls: Falls | None) -> "Habits":
        snapshot, halt = plan.snapshot, plan.snapshot.settings.halt_facing
        return Habits(
            not snapshot.settings.pitch or plan.surroundings.follows_ground,
            plan.aims_from,
            {
                "front": -np.inf,
                "auto": -np.inf if snapshot.settings.loop and snapshot.orders else plan.first_order,
            }.get(halt, np.inf),
            plan.course.banks,
            falls.hit if falls else None,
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
    snapshot: Snapshot,
    habits: Habits,
    frame: float,
) -> StepState:
    """The state one step on, from three steps' poses. At first, units already face right."""
    settings, now = snapshot.settings, three[1].poses
    target = settings.facing_target if (now.aims[:, 1] > 0.5).any() else None
    keyed = _Keyed(frame, target(frame)[:3, 3] if target else None, settings.bank(frame))
    if state is None or len(blocks_of(len(now.positions))) == 1:
        return _stepped(state, three, snapshot, habits, keyed)

    def step(numbers: Array) -> StepState:
        part = slice(numbers[0], numbers[-1] + 1)
        own = StepState(*(block(rows, part) for rows in state))
        parts = [_block_of(standing, part) for standing in three]
        return _stepped(own, parts, snapshot, habits._replace(hit=block(habits.hit, part)), keyed)

    return StepState(*by_rows(step, np.arange(len(now.positions))))


def _block_of(standing: Standing, part: slice) -> Standing:
    poses = Poses(*(block(rows, part) for rows in standing.poses))
    is_in_slots = standing.slots is standing.poses.positions
    return Standing(poses, poses.positions if is_in_slots else standing.slots[part])


def _stepped(
    state: StepState | None,
    three: Sequence[Standing],
    snapshot: Snapshot,
    habits: Habits,
    keyed: _Keyed,
) -> StepState:
    last, now, coming = (each.poses for each in three)
    count, settings = len(now.positions), snapshot.settings
    behind, ahead = now.positions - last.positions, coming.positions - now.positions
    velocities = (behind + ahead) * (STEPS_PER_SECOND / 2)
    speeds = lengths(velocities)
    if now.aims is NO_AIM and (state is None or keyed.frame <= habits.aim_from):
        return StepState(spread(now.rotations, count), speeds)
    travels, watches = now.aims.T > 0.5
    astray, leashes = None, None
    if any(each.slots is not each.poses.positions for each in three):
        velocities, astray = _meant(velocities, three, snapshot)
    is_level = habits.stay_level
    halted = np.zeros(1, bool)
    if keyed.frame >= habits.face_front_from:
        slowest = np.minimum(lengths(behind), lengths(ahead)) * STEPS_PER_SECOND
        halted = travels & (np.minimum(slowest, lengths(velocities)) < _STANDING)
    velocities = velocities * (1, 1, 0) if is_level else velocities
    if state and settings.least_move:
        held = (
            quaternions.rotate(state.headings, FORWARD) if state.leashes is None else state.leashes
        )
        moves = velocities / (STEPS_PER_SECOND * settings.least_move / 2)
        leashes, velocities = facing.towed(held, moves, velocities)
    directions = (velocities.T * (travels & ~halted)).T
    if keyed.target is not None:
        directions = directions + ((keyed.target - now.positions).T * watches).T
    if is_level:
        directions[:, 2] = 0
    directions[lengths(directions) < _STANDING] = 0
    if state is None:
        # Along its route, a unit has that route's bank from the first.
        directions = (directions.T * watches).T if habits.roll_with_route else directions
        return StepState(facing.facing_at_once(directions, now.rotations), speeds)
    most = settings.turn_speed / STEPS_PER_SECOND
    aimed = (travels & ~halted) | watches
    headings = state.headings
    if aimed.any():
        sky = quaternions.rotate(now.rotations, UP) if habits.roll_with_route else UP
        if keyed.bank and settings.pitch:
            leaning = facing.sky_when_banking((ahead - behind) * STEPS_PER_SECOND**2, keyed.bank)
            sky = leaning if sky is UP else normalized(sky + leaning - UP)
        if astray is not None and not is_level and (astray := astray & travels).any():
            directions[astray] = facing.upright_way(headings[astray], directions[astray], most)
        headings = facing.turned_toward(headings, directions, sky, most)
        headings = facing.within(state.headings, headings, most)
    if not aimed.all():
        back = facing.turned_back(state.headings, now.rotations, most)
        headings = np.where(aimed[:, None], headings, back)
    if habits.hit is not None:
        headings = np.where((habits.hit < keyed.frame)[:, None], state.headings, headings)
    if leashes is not None and halted.any():
        leashes[halted] = quaternions.rotate(headings[halted], FORWARD)
    return StepState(headings, speeds, leashes)


class Stepper:
    """Takes one formation's state a step on. `standing` gives its units on a frame."""

    def __init__(
        self,
        snapshot: Snapshot,
        habits: Habits,
        standing: Callable[[float], Standing],
        paced: Callable[[StepState | None, StepState, Array, float], Array] | None = None,
    ) -> None:
        self.snapshot, self._habits, self._standing, self._paced = snapshot, habits, standing, paced

    def poses(self, step: float) -> Poses:
        return self._standing(self.snapshot.clock.frame_of_step(step)).poses

    def __call__(self, state: StepState | None, step: float) -> StepState:
        TALLY["history step"] += 1
        frames = [self.snapshot.clock.frame_of_step(step + near) for near in (-1, 0, 1)]
        three = list(map(self._standing, frames))
        after = remembered(state, three, self.snapshot, self._habits, frames[1])
        if self._paced is None:
            return after
        moves = three[1].poses.positions - three[0].poses.positions
        return after._replace(paces=self._paced(state, after, moves, frames[1]))
