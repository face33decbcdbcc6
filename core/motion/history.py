"""Run the units' headings and distances from the start, and keep checkpoints to resume from."""

import math

from ..base.arrays import lerp
from ..base.cache import size_of
from ..base.work import Progress, Work
from ..geometry import quaternions
from .loops import LoopClosing
from .stepping import Stepper, StepState

# Every step of a few minutes' march fits, so that a check need not walk it again.
_CHECKPOINT_BYTES, _OF_A_STATE = 160 << 20, 1000


class History:
    """The state of the units at any frame. It holds arrays only, so it outlives its snapshot."""

    def __init__(self) -> None:
        self._checkpoints: dict[int, StepState] = {}
        self._interval = 1
        self._recent: dict[int, StepState] = {}
        self._loop = LoopClosing()

    @property
    def nbytes(self) -> int:
        return size_of(next(reversed(self._checkpoints.values()), None)) * (
            len(self._checkpoints) + len(self._recent)
        )

    def before(self, step: float) -> "History":
        """A copy with only what it has kept of the steps before one."""
        earlier = History()
        earlier._interval = self._interval
        earlier._checkpoints = {at: kept for at, kept in self._checkpoints.items() if at < step}
        return earlier

    def at(self, frame: float, stepper: Stepper) -> Work[StepState]:
        """The state on a frame, between those of the steps around it."""
        step = max(stepper.snapshot.clock.step_at(frame), 0.0)
        whole = math.floor(step)
        before = yield from self._reach(whole, stepper)
        if step == whole:
            return before
        after = yield from self._reach(whole + 1, stepper)
        share = step - whole
        return StepState(
            quaternions.blend(before.headings, after.headings, share),
            lerp(before.speeds, after.speeds, share),
            paces=None
            if before.paces is None or after.paces is None
            else lerp(before.paces, after.paces, share),
        )

    def _reach(self, goal: int, stepper: Stepper) -> Work[StepState]:
        kept = min(goal // self._interval * self._interval, next(reversed(self._checkpoints), -1))
        first = max((step for step in (kept, *self._recent) if step <= goal), default=-1)
        state = self._recent.get(first) or self._checkpoints.get(first)
        if state is None:
            state = yield from self._loop.run_one_lap(stepper)
        for step in range(first + 1, goal + 1):
            earlier, state = state, stepper(state, step)
            if not step:
                state = state._replace(
                    paces=None if state.paces is None else state.paces * (0, 1, 1, 1, 1, 1)
                )
            elif earlier:
                state = self._loop.closed(earlier, state, step, stepper)
            self._keep(step, state)
            yield Progress("Following the units", (step - first) / (goal - first))
        assert state is not None
        return state

    def _keep(self, step: int, state: StepState) -> None:
        self._recent = {near: kept for near, kept in self._recent.items() if abs(near - step) < 3}
        self._recent[step] = state
        if step % self._interval == 0:
            self._checkpoints[step] = state
        if len(self._checkpoints) > max(4, _CHECKPOINT_BYTES // (size_of(state) + _OF_A_STATE)):
            self._interval *= 2
            self._checkpoints = {
                at: kept for at, kept in self._checkpoints.items() if at % self._interval == 0
            }
