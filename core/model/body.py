"""The size, speeds and priority of units, for steering, obstacles, Keep Apart and Check."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array

if TYPE_CHECKING:
    from .snapshot import Snapshot

_LIMITS = ("min_distance", "max_speed_xy", "max_speed_up", "max_speed_down", "max_acceleration")
# In metres. Nothing can be divided by a unit of no size.
_LEAST = 1e-3


@dataclass(frozen=True)
class Bodies:
    """A table with a row for each unit, or for each role. A limit of 0 is none."""

    radius: Array
    # A long body is a capsule. Its radius counts from a spine that goes this far to each end.
    half_spine: Array
    height: Array
    # What it keeps from obstacles. For aircraft that is more than their radius.
    berth: Array
    # What it keeps from other units, in place of their radii.
    min_distance: Array
    max_speed_xy: Array
    max_speed_up: Array
    max_speed_down: Array
    max_acceleration: Array
    # Its top speed while it steers, if that has no keys.
    max_speed: Array
    turn_radius: Array
    # Where two meet, the lower gives way.
    priority: Array

    @staticmethod
    def of_roles(snapshot: "Snapshot") -> "Bodies":
        """A row for each role, and last one for the units without a role."""
        own, top = snapshot.settings, snapshot.steering.max_speed
        radii = [role.settings.unit_radius or own.unit_radius for role in snapshot.roles]
        radius = np.maximum([*radii, own.unit_radius], _LEAST)
        long = [role.settings.unit_length or own.unit_length for role in snapshot.roles]
        half_spine = np.array([*long, own.unit_length]) / 2 - radius
        half_spine = np.where(half_spine > _LEAST, half_spine, 0)
        shared = {name: snapshot.limits.on(name) for name in _LIMITS}
        shared |= {"priority": own.priority, "turn_radius": own.turn_radius}
        shared["max_speed"] = top(0) if snapshot.steering.enabled and top.static else 0.0
        return Bodies(
            radius=radius,
            half_spine=half_spine * (not snapshot.limits.aircraft),
            height=np.array(
                [
                    *(r.settings.unit_height or own.unit_height for r in snapshot.roles),
                    own.unit_height,
                ]
            ),
            berth=np.maximum(radius, snapshot.berth),
            **{name: np.full(len(radius), float(value)) for name, value in shared.items()},
        )

    @staticmethod
    def joined(tables: Sequence["Bodies"]) -> "Bodies":
        return Bodies(*map(np.concatenate, zip(*(each._columns for each in tables), strict=True)))

    @property
    def _columns(self) -> list[Array]:
        return [getattr(self, each.name) for each in fields(self)]

    def picked(self, rows: Array) -> "Bodies":
        return Bodies(*(column[rows] for column in self._columns))

    def scaled(self, shares: Array, berth: float) -> "Bodies":
        """With (n, 3) shares of their radius, length and height, and at least a `berth`."""
        radius, length, height = shares.T
        radii = np.maximum(self.radius * radius, _LEAST)
        spines = ((self.half_spine + self.radius) * length - radii) * (self.half_spine > 0)
        return replace(
            self,
            radius=radii,
            half_spine=np.where(spines > _LEAST, spines, 0),
            height=self.height * height,
            berth=np.maximum(radii, berth),
        )

    @property
    def touching_radius(self) -> Array:
        """The radius, but 0 for units that were given no size, which nothing overlaps."""
        return self.radius * (self.radius > _LEAST)

    @cached_property
    def largest_radius(self) -> float:
        return float(self.radius.max(initial=_LEAST))

    @cached_property
    def longest_half_spine(self) -> float:
        return float(self.half_spine.max(initial=0))

    @property
    def are_driven(self) -> Array:
        """Who goes only along a heading that is planned, as a long body does."""
        return np.asarray((self.half_spine > 0) | (self.turn_radius > 0))

    @cached_property
    def tallest(self) -> float:
        return float(self.height.max(initial=0))

    @cached_property
    def distance(self) -> float:
        """The largest that any two of them keep."""
        kept = np.where(self.min_distance > 0, self.min_distance, 2 * self.radius)
        return float(kept.max(initial=2 * _LEAST))
