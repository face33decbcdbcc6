"""Interchangeable units that are stuck trade slots with a neighbor."""

import numpy as np

from ...assignment import disjoint_pairs
from ...base.arrays import Array, dots, lengths, spread
from .agents import Agents, Goals
from .contacts import Pairs
from .crowd import Crowd

# In steps: how often trades are looked for, and how long a unit must have got no nearer its slot.
_EVERY, _PATIENCE = 4, 36


class Trades:
    """Whose slot each unit has, and how long each has been stuck."""

    def __init__(self, count: int) -> None:
        # The unit of the plan whose slot each unit has.
        self.seat = np.arange(count)
        self.changed_on = -1
        self._nearest = np.full(count, np.inf)
        self._stuck_for = np.zeros(count, int)
        self._cue = 0

    def seated(self, goals: Goals) -> Goals:
        """The goals of the units, after their trades."""
        return goals if self.changed_on < 0 else goals.picked(self.seat)

    def update(self, agents: Agents, step: int, crowd: Crowd, slots: Goals) -> None:
        """Look for trades that take effect on `step`."""
        if step % _EVERY or not agents.may_trade(step):
            return
        rules = agents.trading_rules(step - 1)
        if rules.cue != self._cue and rules.reseats and self.changed_on >= 0:
            # This cue says who goes where, so everyone is themselves again.
            self.seat, self.changed_on = np.arange(agents.count), step
        self._cue = rules.cue
        if rules.forbids:
            return
        slots = self.seated(slots)
        goals = slots.positions[:, : agents.axes]
        away = lengths(goals - crowd.positions)
        fine = (away < crowd.radii) | (away < self._nearest - 0.25 * crowd.radii)
        self._nearest = np.where(fine, np.maximum(away, crowd.radii), self._nearest)
        self._nearest[away < crowd.radii] = np.inf
        self._stuck_for = np.where(fine, 0, self._stuck_for + _EVERY)
        stuck = self._stuck_for > _PATIENCE
        if stuck.any():
            self._trade(crowd, goals, stuck, self._classes(agents, slots, rules.named), step)

    def _classes(self, agents: Agents, slots: Goals, named: list[int]) -> Array:
        """(n, k) rows that are equal for units that may trade: of one role and size."""
        units = np.arange(agents.count)
        own = np.where(np.isin(units, named), units, -1)
        sizes = (spread(rows, agents.count) for rows in (slots.scales, slots.presence))
        return np.column_stack((*sizes, agents.role_of, own))

    def _trade(self, crowd: Crowd, goals: Array, stuck: Array, classes: Array, step: int) -> None:
        pairs = crowd.neighbors(crowd.positions)
        pairs = Pairs(pairs.first, pairs.second, pairs.count)
        pairs = pairs.only((stuck[pairs.first] | stuck[pairs.second]) & ~pairs.gaps(classes).any(1))
        agreement = dots(pairs.gaps(crowd.positions), pairs.gaps(goals))
        pairs = pairs.only(np.argsort(agreement, kind="stable")[: (agreement < -1e-6).sum()])
        a, b = disjoint_pairs(pairs.first, pairs.second, len(goals))
        if len(a):
            self.seat[a], self.seat[b] = self.seat[b], self.seat[a]
            self._stuck_for[a] = self._stuck_for[b] = _PATIENCE + 1
            self._nearest[a] = self._nearest[b] = 0
            self.changed_on = step
