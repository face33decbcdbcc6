"""Which way long bodies point on their planned ways, and how far each unit's spine reaches."""

from functools import partial

import numpy as np

from ..base.arrays import Array, spread
from ..base.signals import STEPS_PER_SECOND
from ..base.work import Work, finish
from ..frame.fallen import lying_reach
from ..plan.casualties.falls import Falls
from ..plan.plan import Plan
from ..plan.runs import KeptRun, Resumption
from ..schema.params import Affects
from .ahead import FORESIGHT
from .history import History
from .inputs import PlanInputs
from .reversing import STEPS
from .stepping import Habits, Standing, Stepper, StepState
from .ways import FRAMES_AT_HAND, AtHand, PlannedWays


def spine_reach(plan: Plan, falls: Falls | None, frame: float) -> Array | None:
    """(2, n): how far back and ahead along its heading each unit's radius counts from, if any."""
    long = plan.bodies.half_spine
    if falls and frame > falls.first and not plan.flies and not plan.snapshot.limits.min_distance:
        return np.asarray(long + lying_reach(plan, falls, frame))
    return np.array([long, long]) if plan.bodies.longest_half_spine else None


def cut_before(plan: Plan, history: History, frame: float) -> History:
    """What holds of some headings, if all from a frame on may have changed."""
    ahead = FORESIGHT * plan.snapshot.settings.time_scale * STEPS_PER_SECOND
    return history.before(plan.snapshot.clock.step_at(frame) - 2 * FRAMES_AT_HAND - ahead)


class Bearings:
    """The headings that units would have with no detours. Keep Apart needs them for long bodies."""

    def __init__(self, ways: PlannedWays) -> None:
        self._ways, plan = ways, ways.plan
        inputs = partial(PlanInputs, [(ways.targets, Affects.FACING)])
        self._history = KeptRun.of(
            plan,
            Affects.FACING,
            lambda: (History(), plan.snapshot.clock.origin),
            Bearings,
            Resumption(Bearings, inputs, partial(cut_before, plan)),
        )
        self._stood = AtHand[Standing](2 * (FRAMES_AT_HAND + STEPS))

    def _standing(self, frame: float) -> Standing:
        if frame in self._stood:
            return self._stood[frame]
        _, poses, slots = self._ways.steered(frame)
        return self._stood.keep(frame, Standing(poses, slots))

    def prepare(self, frame: float) -> Work[StepState]:
        ways, snapshot = self._ways, self._ways.plan.snapshot
        last = max(frame, snapshot.clock.origin + snapshot.settings.loop)
        habits = Habits.of(ways.plan, ways.falls(frame))
        stepper = Stepper(snapshot, habits, self._standing, ways.later)
        history = self._history.up_to(last + FORESIGHT * snapshot.own_clock.fps)
        state = yield from history.at(frame, stepper)
        self._history.note_growth(frame)
        return state

    def __call__(self, frame: float) -> Array:
        """The (n, 4) headings on a frame."""
        plan = self._ways.plan
        if frame <= plan.aims_from:
            return spread(self._standing(frame).poses.rotations, plan.count)
        return finish(self.prepare(frame)).headings
