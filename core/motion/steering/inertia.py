"""Contacts stop a steered unit at once. Its body follows with no more than its acceleration."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Array, dots, lengths, limited, normalized
from .crowd import ASTRAY, STEP, SpeedLimits

# Of the acceleration: the most that a body has, and what it plans to close a lag with.
_MOST, _CLOSING = 1.05, 0.35
# In m/s: a slower unit settles into its slot whatever its turn radius.
_CREEPING = 0.15


class Inertia:
    """Bodies at (n, axes) positions, with velocities in m/s. Keep Apart mends what they overlap."""

    def __init__(self, positions: Array, velocities: Array, turn_radius: float) -> None:
        self.positions, self._velocities = positions.copy(), velocities.copy()
        self._turn_radius = turn_radius

    def _steered(self, changes: Array) -> Array:
        """(n, axes) changes of velocity, with no more of a turn than the turn radius allows."""
        speeds, ways = lengths(self._velocities), normalized(self._velocities)
        along = (ways.T * dots(changes, ways)).T
        most = np.where(speeds > _CREEPING, speeds**2 / self._turn_radius * STEP, 1e9)
        return np.asarray(along + limited(changes - along, most))

    def is_at(self, positions: Array) -> bool:
        return bool(np.abs(positions - self.positions).max() < 1e-9)

    def go_to(self, positions: Array) -> None:
        self.positions, self._velocities = positions.copy(), (positions - self.positions) / STEP

    def follow(
        self,
        before: Array,
        after: Array,
        limits: SpeedLimits,
        down: Array | None,
        keep_out: Callable[[Array], None],
    ) -> None:
        """Go one step with units that went between two (n, axes) places. Those `down` lie still."""
        lag, change = before - self.positions, _MOST * limits.acceleration * STEP
        size = lengths(lag)
        braking = (
            np.sqrt(2 * _CLOSING * limits.acceleration * size + (change / 4) ** 2) - change / 4
        )
        closing = np.minimum(np.maximum(braking, change / 4), size / STEP)
        wanted = (after - before) / STEP + (lag.T * (closing / np.maximum(size, 1e-30))).T
        wanted = limited(
            wanted, limits.max_speed * np.where(size > change * STEP, (1 + ASTRAY) / 2, 1)
        )
        changes = wanted - self._velocities
        changes = self._steered(changes) if self._turn_radius else changes
        ahead = self.positions + (self._velocities + limited(changes, change)) * STEP
        keep_out(ahead)
        if down is not None:
            ahead[down] = self.positions[down]
        self._velocities = limited((ahead - self.positions) / STEP, limits.max_speed)
        self.positions = ahead
