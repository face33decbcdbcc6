"""Make the headings of a motion that loops end as they began."""

import math
from collections import deque

import numpy as np

from ..base.arrays import Array
from ..base.work import Progress, Work
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from . import facing
from .stepping import Stepper, StepState

# Steps over which headings ease into the end of a loop.
_HOMING = 18


class LoopClosing:
    """The headings at the end of a loop's first lap, which every later lap eases into."""

    def __init__(self) -> None:
        # The steps of a lap, and the headings at its end and on the steps before that.
        self._lap = 0.0
        self._lap_end: list[Array] = []
        self._closed_on: dict[int, bool] = {}

    def run_one_lap(self, stepper: Stepper) -> Work[StepState | None]:
        """The state just before a lap ends, to begin with. None if the motion does not loop."""
        snapshot = stepper.snapshot
        lap = snapshot.clock.step_at(snapshot.clock.origin + snapshot.settings.loop)
        if lap < 2 or not snapshot.aims or snapshot.steering.enabled:
            return None
        if not self._closes(lap, stepper):
            return None
        state, last_headings = None, deque[Array](maxlen=_HOMING)
        for left in range(int(lap), 0, -1):
            state = stepper(state, lap - left)
            last_headings.append(state.headings)
            yield Progress("Following the units", 1 - left / lap)
        self._lap, self._lap_end = lap, [stepper(state, 0).headings, *reversed(last_headings)]
        return state

    def closed(
        self, earlier: StepState, state: StepState, step: int, stepper: Stepper
    ) -> StepState:
        """The state of a step, with its headings eased where a lap is about to end."""
        left = -step % self._lap if self._lap else math.inf
        if left + 2 < len(self._lap_end) and self._closes(step + left, stepper):
            return state._replace(headings=self._homing(earlier.headings, left))
        return state

    def _closes(self, step: float, stepper: Stepper) -> bool:
        """Whether all units stand where they began, on a step that ends a lap."""
        if (known := round(step)) not in self._closed_on:
            first, now = (stepper.poses(at).positions for at in (0, step))
            self._closed_on[known] = np.allclose(first, now, atol=1e-3)
        return self._closed_on[known]

    def _homing(self, headings: Array, left: float) -> Array:
        """(n, 4) headings one step on, `left` steps before a lap ends.

        A unit that tumbles may end each lap differently, so all ease into the end of the first.
        """
        before, now = (
            quaternions.blend(self._lap_end[int(at)], self._lap_end[int(at) + 1], at % 1)
            for at in (left + 1, left)
        )
        astray = quaternions.multiply(quaternions.conjugate(before), headings)
        mended = quaternions.angles_between(astray, IDENTITY) / (left + 1)
        return quaternions.multiply(now, facing.turned_back(astray, IDENTITY, mended))
