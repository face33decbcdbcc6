"""Interchangeable units that are stuck trade slots with a neighbor."""

import numpy as np

from ...assignment import disjoint_pairs
from ...base.arrays import Array, dots, lengths, spread
from ...frame.targets import Plan
from ...model.poses import Poses
from .crowd import Crowd

# In steps: how often trades are looked for, and how long a unit must have got no nearer its slot.
_EVERY, _PATIENCE = 4, 36


class Trades:
    def __init__(self, count: int) -> None:
        # The unit of the plan whose slot each unit has.
        self.seat = np.arange(count)
        self.changed_on = -1
        self._nearest = np.full(count, np.inf)
        self._stuck_for = np.zeros(count, int)
        self._cue = 0

    def seated(self, poses: Poses) -> Poses:
        return poses if self.changed_on < 0 else poses.picked(self.seat)

    def update(self, plan: Plan, frame: float, step: int, crowd: Crowd, targets: Poses) -> None:
        if step % _EVERY or not plan.snapshot.steering["trade"]:
            return
        number = plan.timeline.begun(frame) - 1
        cue = plan.timeline.cues[number]
        matters = cue.shared["assignment"] != "optimal" or cue.shared["reuse"] == "home"
        named = [unit for unit, _ in cue.pins] + [unit for pair in cue.swaps for unit in pair]
        if (
            number != self._cue
            and (matters or named or cue.shared["roles"])
            and self.changed_on >= 0
        ):
            # This cue says who goes where, so everyone is themselves again.
            self.seat, self.changed_on = np.arange(plan.count), step
        self._cue = number
        if matters:
            return
        poses = self.seated(targets)
        goals = poses.positions[:, : crowd.positions.shape[1]]
        away = lengths(goals - crowd.positions)
        fine = (away < crowd.radius) | (away < self._nearest - 0.25 * crowd.radius)
        self._nearest = np.where(fine, np.maximum(away, crowd.radius), self._nearest)
        self._nearest[away < crowd.radius] = np.inf
        self._stuck_for = np.where(fine, 0, self._stuck_for + _EVERY)
        stuck = self._stuck_for > _PATIENCE
        if stuck.any():
            self._trade(crowd, goals, stuck, self._likeness(plan, poses, named), step)

    def _likeness(self, plan: Plan, poses: Poses, named: list[int]) -> Array:
        """Rows that are equal for units that nobody could tell had traded."""
        looks = [
            spread(rows.reshape(len(rows), -1), plan.count)
            for rows in (poses.colors, poses.scales, poses.presence)
        ]
        own = np.where(np.isin(np.arange(plan.count), named), np.arange(plan.count), -1)
        return np.concatenate([*looks, np.c_[plan.timeline.role_of, own]], axis=1)

    def _trade(self, crowd: Crowd, goals: Array, stuck: Array, likeness: Array, step: int) -> None:
        pairs = crowd.neighbors(crowd.positions)
        pairs = pairs.only(
            (stuck[pairs.first] | stuck[pairs.second]) & ~pairs.gaps(likeness).any(1)
        )
        agreement = dots(pairs.gaps(crowd.positions), pairs.gaps(goals))
        pairs = pairs.only(np.argsort(agreement, kind="stable")[: (agreement < -1e-6).sum()])
        a, b = disjoint_pairs(pairs.first, pairs.second, len(goals))
        if len(a):
            self.seat[a], self.seat[b] = self.seat[b], self.seat[a]
            self._stuck_for[a] = self._stuck_for[b] = _PATIENCE + 1
            self._nearest[a] = self._nearest[b] = 0
            self.changed_on = step
