"""Which model each unit wears, and how it sits in the unit's pose."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base import seeded
from ..base.arrays import Array, smoothstep, spread, take
from ..base.streams import Stream
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..model.snapshot import Gait, Snapshot, own_headings
from .stepping import StepState

_QUARTER = np.pi / 2
# Turns a model that faces along an axis to face forward.
_TO_FORWARD = {
    "-y": IDENTITY,
    "y": quaternions.about(2, np.pi),
    "x": quaternions.about(2, -_QUARTER),
    "-x": quaternions.about(2, _QUARTER),
    "z": quaternions.about(0, _QUARTER),
    "-z": quaternions.about(0, -_QUARTER),
}


# Speeds, in strides per second, between which a unit goes from its idle to its walk.
_STANDING, _WALKING = 0.01, 0.12
_NO_GAIT = Gait(0, 0, True, 1, 0, 1)


class Stride(NamedTuple):
    """Where each unit is in its walk. Every array is (n,)."""

    # Walk cycles since the start.
    phases: Array
    # From 0 for a unit that idles, to 1.
    walking: Array
    # The index of its frozen pose, among those of all models in order.
    poses: Array


class Appearance:
    """Each unit's model, its seeded size and turn, and its place in a walk cycle."""

    def __init__(self, snapshot: Snapshot, role_of: Array) -> None:
        self._snapshot, self._role_of = snapshot, role_of
        self._fit: tuple[object, Array, Array] | None = None

    def random(self, stream: int) -> Array:
        """(n,) seeded values in [0, 1), one for each unit."""
        return seeded.uniform(self._snapshot.settings.seed, len(self._role_of), 1, stream)[:, 0]

    @cached_property
    def models(self) -> Array:
        """(n,) model indices, or (1,) where all units have the same."""
        snapshot = self._snapshot
        pools = [role.models or snapshot.models.default for role in snapshot.roles]
        pools.append(snapshot.models.default)
        if len({model for pool in pools for model in pool}) == 1:
            return np.array(pools[0][:1])
        models, random = np.zeros(len(self._role_of), np.intp), self.random(Stream.MODEL)
        for role, pool in enumerate(pools):
            units = self._role_of == role
            models[units] = np.array(pool)[(random[units] * len(pool)).astype(int)]
        return models

    def fit(self, frame: float) -> tuple[Array, Array]:
        """The (n or 1, 4) rotations and (n or 1, 3) scales of the models, in each unit's space."""
        settings, models = self._snapshot.settings, self._snapshot.models
        if self._fit and settings.values.static:
            return self._fit[1:]
        values = [settings.unit_scale(frame), settings.vary_scale(frame), settings.vary_turn(frame)]
        if self._fit is None or self._fit[0] != values:
            scale, vary_scale, vary_turn = values
            rotations = take(models.rotations, self.models)
            if (rotations == IDENTITY).all():
                rotations = IDENTITY
            rotations = quaternions.multiply(_TO_FORWARD[settings.forward], rotations)
            scales = take(models.scales, self.models)
            if own := min(len(models.own_scales), count := len(self._role_of)):
                rotations, scales = (np.array(spread(rows, count)) for rows in (rotations, scales))
                tilts = quaternions.multiply(
                    quaternions.conjugate(own_headings(models.own_rotations, own)),
                    models.own_rotations[:own],
                )
                rotations[:own] = quaternions.multiply(_TO_FORWARD[settings.forward], tilts)
                scales[:own] = models.own_scales[:own]
            scales = scales * scale
            if vary_turn:
                turns = quaternions.about(2, (2 * self.random(Stream.TURN) - 1) * vary_turn)
                rotations = quaternions.multiply(turns, rotations)
            if vary_scale:
                scales = (scales.T * (1 + (2 * self.random(Stream.SIZE) - 1) * vary_scale)).T
            self._fit = (values, rotations, scales)
        return self._fit[1:]

    @cached_property
    def _gaits(self) -> dict[str, Array]:
        """Each field of its model's gait, for each unit."""
        gaits = [gait or _NO_GAIT for gait in self._snapshot.models.gaits]
        fields = {
            name: np.array([getattr(gait, name) for gait in gaits])
            for name in Gait.__dataclass_fields__
        }
        sizes = fields["walk_poses"] + fields["idle_poses"]
        fields["first_pose"] = np.cumsum(sizes) - sizes
        return {name: values[self.models] for name, values in fields.items()} | {
            "luck": self.random(Stream.PHASE)
        }

    @property
    def walks_by_distance(self) -> bool:
        return any(gait and gait.stride for gait in self._snapshot.models.gaits)

    def idle_phases(self, frame: Any) -> Array:
        """(n,) idle cycles since the start, or (f, n) for (f, 1) frames."""
        return (
            self._gaits["luck"] + self._snapshot.clock.seconds(frame) / self._gaits["idle_seconds"]
        )

    def stride(self, frame: float, state: StepState | None) -> Stride | None:
        """Where each unit is in its cycle, if any model has one."""
        if not self._snapshot.models.gaits:
            return None
        gaits, seconds = self._gaits, self._snapshot.clock.seconds(frame)
        head_start = gaits["luck"] * ~gaits["in_step"]
        phases, walking = head_start + gaits["cycle_rate"] * seconds, np.ones(len(head_start))
        if state is not None:
            # A larger unit takes longer steps.
            growth = (
                self.fit(frame)[1][:, 1] / take(self._snapshot.models.scales, self.models)[:, 1]
            )
            by_distance = (gaits["stride"] > 0) & (growth != 0)
            stride = np.where(by_distance, gaits["stride"] * np.abs(growth), np.inf)
            phases = phases + state.walked / stride
            pace = (state.speeds / stride - _STANDING) / (_WALKING - _STANDING)
            walking = np.where(by_distance, smoothstep(pace), 1.0)
        idle_phases = self.idle_phases(frame)
        idles = (walking < 0.5) & (gaits["idle_poses"] > 0)
        cycle = np.where(idles, gaits["idle_poses"], gaits["walk_poses"])
        pose = np.rint(np.where(idles, idle_phases, phases) * cycle).astype(int) % cycle
        return Stride(phases, walking, gaits["first_pose"] + pose + idles * gaits["walk_poses"])
