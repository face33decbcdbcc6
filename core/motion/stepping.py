"""What units carry from one step to the next: their heading and the distance that they walked."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import UP, Array, lengths, spread
from ..base.cache import TALLY
from ..base.signals import STEPS_PER_SECOND
from ..model.poses import NO_AIM, Poses
from ..model.snapshot import Snapshot
from . import facing

# Slower than this, in m/s, a unit stands.
_STANDING = 0.01


class StepState(NamedTuple):
    """The units' (n, 4) headings in the world, (n,) metres walked and (n,) speeds."""

    headings: Array
    walked: Array
    speeds: Array


def remembered(
    state: StepState | None,
    last: Poses,
    now: Poses,
    coming: Poses,
    snapshot: Snapshot,
    frame: float,
) -> StepState:
    """The state one step on, from three steps' poses. At first, units already face right."""
    count, settings = len(now.positions), snapshot.settings
    behind, ahead = now.positions - last.positions, coming.positions - now.positions
    velocities = (behind + ahead) * (STEPS_PER_SECOND / 2)
    walked = np.zeros(count) if state is None else state.walked + lengths(behind)
    speeds = lengths(velocities)
    if now.aims is NO_AIM and (state is None or not snapshot.aims):
        return StepState(spread(now.rotations, count), walked, speeds)
    travels, watches = now.aims.T > 0.5
    directions = (velocities.T * travels).T
    if watches.any() and settings.facing_target:
        target = settings.facing_target(frame)[:3, 3]
        directions = directions + ((target - now.positions).T * watches).T
    if not settings.pitch or settings.ground is not None:
        directions[:, 2] = 0
    directions[lengths(directions) < _STANDING] = 0
    if state is None:
        return StepState(facing.facing_at_once(directions, now.rotations), walked, speeds)
    most = settings.turn_speed / STEPS_PER_SECOND
    aimed = travels | watches
    headings = state.headings
    if aimed.any():
        sky = UP
        if (bank := settings.bank(frame)) and settings.pitch:
            sky = facing.sky_when_banking((ahead - behind) * STEPS_PER_SECOND**2, bank)
        headings = facing.turned_toward(headings, directions, sky, most)
    if not aimed.all():
        back = facing.turned_back(state.headings, now.rotations, most)
        headings = np.where(aimed[:, None], headings, back)
    return StepState(headings, walked, speeds)


class Stepper:
    """Takes one formation's state a step on. `poses_at` gives its poses in the world on a frame."""

    def __init__(self, snapshot: Snapshot, poses_at: Callable[[float], Poses]) -> None:
        self.snapshot, self._poses_at = snapshot, poses_at

    def poses(self, step: float) -> Poses:
        return self._poses_at(self.snapshot.clock.frame_of_step(step))

    def __call__(self, state: StepState | None, step: float) -> StepState:
        TALLY["history step"] += 1
        last, now, coming = (self.poses(near) for near in (step - 1, step, step + 1))
        frame = self.snapshot.clock.frame_of_step(step)
        return remembered(state, last, now, coming, self.snapshot, frame)
