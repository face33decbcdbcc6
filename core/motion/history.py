"""What units carry from one moment to the next: their heading and the distance that they walked."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.arrays import UP, Array, lengths, lerp, spread
from ..base.cache import TALLY, size_of
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Progress, Work
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..model.poses import NO_AIM, Poses
from ..model.snapshot import Snapshot
from . import facing

# Slower than this, in m/s, a unit stands.
_STANDING = 0.01
_CHECKPOINT_BYTES = 96 << 20
# Steps over which headings ease into the end of a loop.
_HOMING = 18


class StepState(NamedTuple):
    headings: Array
    walked: Array
    speeds: Array


class History:
    """Runs in fixed steps from the scene's start, and keeps checkpoints to resume from.

    It holds arrays only, so it outlives the snapshot that it was made for.
    """

    def __init__(self) -> None:
        self._checkpoints: dict[int, StepState] = {}
        self._interval = 1
        self._recent: dict[int, StepState] = {}
        self._poses: dict[float, Poses] = {}
        # The steps of a loop, and the headings at its end and the steps before.
        self._lap = 0.0
        self._lap_end: list[Array] = []
        self._closed_on: dict[int, bool] = {}

    @property
    def nbytes(self) -> int:
        return size_of([self._checkpoints, self._recent, self._poses, self._lap_end])

    def at(
        self, frame: float, snapshot: Snapshot, poses_at: Callable[[float], Poses]
    ) -> Work[StepState]:
        step = max(snapshot.clock.step_at(frame), 0.0)
        whole = math.floor(step)
        before = yield from self._reach(whole, snapshot, poses_at)
        if step == whole:
            return before
        after = yield from self._reach(whole + 1, snapshot, poses_at)
        share = step - whole
        return StepState(
            quaternions.blend(before.headings, after.headings, share),
            lerp(before.walked, after.walked, share),
            lerp(before.speeds, after.speeds, share),
        )

    def _reach(
        self, goal: int, snapshot: Snapshot, poses_at: Callable[[float], Poses]
    ) -> Work[StepState]:
        known = {**self._checkpoints, **self._recent}
        first = max((step for step in known if step <= goal), default=-1)
        state = known.get(first)
        if state is None:
            state = yield from self._after_one_loop(snapshot, poses_at)
        for step in range(first + 1, goal + 1):
            earlier, state = state, self._step(state, step, snapshot, poses_at)
            if not step:
                state = state._replace(walked=np.zeros(len(state.walked)))
            elif earlier and self._lap:
                left = -step % self._lap
                if left + 2 < len(self._lap_end) and self._closes(step + left, snapshot, poses_at):
                    state = state._replace(headings=self._homing(earlier.headings, left))
            self._keep(step, state)
            yield Progress("Following the units", (step - first) / (goal - first))
        assert state is not None
        return state

    def _step(
        self,
        state: StepState | None,
        step: float,
        snapshot: Snapshot,
        poses_at: Callable[[float], Poses],
    ) -> StepState:
        TALLY["history step"] += 1
        self._poses = {
            near: self._poses.get(near) or poses_at(snapshot.clock.frame_of_step(near))
            for near in (step - 1, step, step + 1)
        }
        last, now, coming = self._poses.values()
        return remembered(state, last, now, coming, snapshot, snapshot.clock.frame_of_step(step))

    def _after_one_loop(
        self, snapshot: Snapshot, poses_at: Callable[[float], Poses]
    ) -> Work[StepState | None]:
        """Where the motion loops, units begin with the headings that they end with."""
        lap = snapshot.clock.step_at(snapshot.clock.start + snapshot.settings["loop"])
        steers = snapshot.steering["enabled"]
        if lap < 2 or not snapshot.aims or steers or not self._closes(lap, snapshot, poses_at):
            return None
        state, last_headings = None, deque[Array](maxlen=_HOMING)
        for left in range(int(lap), 0, -1):
            state = self._step(state, lap - left, snapshot, poses_at)
            last_headings.append(state.headings)
            yield Progress("Following the units", 1 - left / lap)
        first = self._step(state, 0, snapshot, poses_at).headings
        self._lap, self._lap_end = lap, [first, *reversed(last_headings)]
        return state

    def _closes(self, step: float, snapshot: Snapshot, poses_at: Callable[[float], Poses]) -> bool:
        """Whether all units stand where they began, on a step that ends a lap."""
        if (known := round(step)) not in self._closed_on:
            first, now = (poses_at(snapshot.clock.frame_of_step(at)).positions for at in (0, step))
            self._closed_on[known] = np.allclose(first, now, atol=1e-3)
        return self._closed_on[known]

    def _homing(self, headings: Array, left: float) -> Array:
        """Headings one step on, `left` steps before a loop ends.

        A unit that tumbles may end each lap differently, so all ease into the end of the first.
        """
        before, now = (
            quaternions.blend(self._lap_end[int(at)], self._lap_end[int(at) + 1], at % 1)
            for at in (left + 1, left)
        )
        astray = quaternions.multiply(quaternions.conjugate(before), headings)
        mended = quaternions.angles_between(astray, IDENTITY) / (left + 1)
        return quaternions.multiply(now, facing.turned_back(astray, IDENTITY, mended))

    def _keep(self, step: int, state: StepState) -> None:
        self._recent = {near: kept for near, kept in self._recent.items() if abs(near - step) < 3}
        self._recent[step] = state
        if step % self._interval == 0:
            self._checkpoints[step] = state
        if len(self._checkpoints) > max(4, min(512, _CHECKPOINT_BYTES // max(size_of(state), 1))):
            self._interval *= 2
            self._checkpoints = {
                kept: state
                for kept, state in self._checkpoints.items()
                if kept % self._interval == 0
            }


def remembered(
    state: StepState | None,
    last: Poses,
    now: Poses,
    coming: Poses,
    snapshot: Snapshot,
    frame: float,
) -> StepState:
    """The memory one step on. With no earlier memory, units already face the right way."""
    count, settings = len(now.positions), snapshot.settings
    behind, ahead = now.positions - last.positions, coming.positions - now.positions
    velocities = (behind + ahead) * (STEPS_PER_SECOND / 2)
    walked = np.zeros(count) if state is None else state.walked + lengths(behind)
    speeds = lengths(velocities)
    if now.aims is NO_AIM and (state is None or not snapshot.aims):
        return StepState(spread(now.rotations, count), walked, speeds)
    travels, watches = now.aims.T > 0.5
    directions = (velocities.T * travels).T
    if watches.any():
        target = settings.value("facing_target", frame)[:3, 3]
        directions = directions + ((target - now.positions).T * watches).T
    if not settings["pitch"] or settings["ground"] is not None:
        directions[:, 2] = 0
    directions[lengths(directions) < _STANDING] = 0
    if state is None:
        return StepState(facing.facing_at_once(directions, now.rotations), walked, speeds)
    most = settings["turn_speed"] / STEPS_PER_SECOND
    aimed = travels | watches
    headings = state.headings
    if aimed.any():
        sky = UP
        if (bank := settings.value("bank", frame)) and settings["pitch"]:
            sky = facing.sky_when_banking((ahead - behind) * STEPS_PER_SECOND**2, bank)
        headings = facing.turned_toward(headings, directions, sky, most)
    if not aimed.all():
        back = facing.turned_back(state.headings, now.rotations, most)
        headings = np.where(aimed[:, None], headings, back)
    return StepState(headings, walked, speeds)
