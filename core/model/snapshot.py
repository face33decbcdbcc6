"""Everything that decides a formation's poses, as plain data read from the scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import Array, lengths, normalized
from ..base.digest import digest, rounded
from ..base.signals import Clock, Constant, Signal, Values
from ..geometry.quaternions import IDENTITY
from ..schema.params import Param
from ..schema.registry import Kind
from ..schema.settings import FORMATION, STEERING
from ..schema.validation import declared


def with_defaults(params: Mapping[str, Param], /, **given: Any) -> Values:
    for name in given:
        declared(params, name, "")
    return Values({name: given.get(name, param.default) for name, param in params.items()})


@dataclass(frozen=True)
class ItemSpec:
    """A cue, behavior or route: its kind, the settings that all share, and the kind's own."""

    kind: Kind
    shared: Values
    params: Values
    # For messages.
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class CueSpec(ItemSpec):
    behaviors: tuple[ItemSpec, ...] = ()
    # (unit, slot)
    pins: tuple[tuple[int, int], ...] = ()
    # (unit, unit), applied in order after the matching.
    swaps: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class RoleSpec:
    name: str
    settings: Values
    # The models that its units choose among. Empty is the formation's.
    models: tuple[int, ...] = ()


@dataclass(frozen=True)
class Gait:
    """How a rigged model walks. A `stride` of 0 cycles by time."""

    stride: float
    cycle_rate: float
    in_step: bool
    # The number of frozen poses. Idle ones follow the walk's.
    walk_poses: int
    idle_poses: int
    idle_seconds: float


@dataclass(frozen=True)
class Models:
    """The rotation and scale that each model has in the scene, and keeps as a unit."""

    rotations: Array = field(default_factory=lambda: IDENTITY)
    scales: Array = field(default_factory=lambda: np.ones((1, 3)))
    # The models that units without a role's own choose among.
    default: tuple[int, ...] = (0,)

    # For each model, or empty if none walks.
    gaits: tuple[Gait | None, ...] = ()
    # The rotation and scale of the user's own objects, which are the first units.
    own_rotations: Array = field(default_factory=lambda: np.empty((0, 4)))
    own_scales: Array = field(default_factory=lambda: np.empty((0, 3)))
    own_names: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        arrays = (self.rotations, self.scales, self.own_rotations, self.own_scales)
        return digest([rounded(rows) for rows in arrays], self.default, self.gaits)

    def own_headings(self, count: int) -> Array:
        """Each own object's turn about Z. A facing replaces that, and keeps the rest."""
        headings = np.repeat(IDENTITY, count, axis=0)
        own = self.own_rotations[:count] * (1, 0, 0, 1)
        headings[: len(own)] = np.where(lengths(own)[:, None] > 1e-3, normalized(own), IDENTITY)
        return headings


@dataclass(frozen=True)
class Snapshot:
    cues: tuple[CueSpec, ...]
    clock: Clock = field(default_factory=Clock)
    settings: Values = field(default_factory=lambda: with_defaults(FORMATION))
    behaviors: tuple[ItemSpec, ...] = ()
    route: ItemSpec | None = None
    roles: tuple[RoleSpec, ...] = ()
    models: Models = field(default_factory=Models)
    # The formation object's world matrix.
    anchor: Signal = field(default_factory=lambda: Constant(np.eye(4)))
    steering: Values = field(default_factory=lambda: with_defaults(STEERING))
    # Each gives a mesh in the world.
    obstacles: tuple[Signal, ...] = ()
    # Frames of the timeline markers that cues wait for.
    markers: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def facings(self) -> set[str]:
        """Those that the cues use."""
        chosen = (cue.shared["facing"] for cue in self.cues)
        return {self.settings["facing"] if facing == "inherit" else facing for facing in chosen}

    @property
    def aims(self) -> bool:
        """Whether some units turn toward where they go, or toward a target."""
        return not self.facings.isdisjoint(("travel", "target"))

    @cached_property
    def key(self) -> str:
        return digest([getattr(self, name) for name in self.__dataclass_fields__])
