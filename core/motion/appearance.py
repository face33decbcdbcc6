"""Which model each unit wears, and how it sits in the unit's pose."""

from functools import cached_property

import numpy as np

from ..base import seeded
from ..base.arrays import Array, lengths, spread, take
from ..base.digest import digest
from ..base.streams import Stream
from ..geometry import quaternions
from ..geometry.quaternions import IDENTITY
from ..model.keys import Describer
from ..model.snapshot import Snapshot, own_headings
from ..schema.params import Affects

_QUARTER = np.pi / 2
# Turns a model that faces along an axis to face forward.
TO_FORWARD = {
    "-y": IDENTITY,
    "y": quaternions.about(2, np.pi),
    "x": quaternions.about(2, -_QUARTER),
    "-x": quaternions.about(2, _QUARTER),
    "z": quaternions.about(0, _QUARTER),
    "-z": quaternions.about(0, -_QUARTER),
}


class Appearance:
    """Each unit's model, and its seeded size and turn."""

    def __init__(self, snapshot: Snapshot, role_of: Array, ids: Array) -> None:
        """`ids` has each unit's lasting number."""
        self._snapshot, self._role_of, self._ids = snapshot, role_of, ids
        sizes = (role.settings.unit_scale for role in snapshot.roles)
        self._is_still = snapshot.settings.values.static and all(each.static for each in sizes)
        self._fit: tuple[object, Array, Array] | None = None

    def random(self, stream: int) -> Array:
        """(n,) seeded values in [0, 1), one for each unit."""
        return seeded.hashed(self._snapshot.settings.seed, self._ids, stream)

    @cached_property
    def models(self) -> Array:
        """(n,) model indices, or (1,) where all units have the same."""
        return self._snapshot.models_of(self._role_of, self._ids)

    def size_key(self) -> str | None:
        """A digest of the units' models and sizes, or None if those change with time."""
        own, roles = self._snapshot.settings, self._snapshot.roles
        if not all(
            e.static
            for e in (own.unit_scale, own.vary_scale, *(r.settings.unit_scale for r in roles))
        ):
            return None
        models = Describer(np.zeros(1), Affects.LOOK)(self._snapshot.models)
        return digest(models, self.models, self.fit(own.time_origin)[1])

    def as_instances(self, models: Array) -> Array:
        """The (n or 1,) numbers among all shapes, where each piece of the first model is one."""
        if not (pieces := self._snapshot.models.pieces):
            return models
        return np.where(models == 0, self._ids % pieces, models + pieces - 1)

    def sizes(self, scales: Array) -> Array:
        """The (n or 1,) widths of units whose final poses have these scales."""
        models = self._snapshot.models
        own = np.maximum(lengths(take(models.scales, self.models)), 1e-9)
        return np.asarray(lengths(scales) / own * models.width)

    @cached_property
    def _to_forward(self) -> Array:
        """(n or 1, 4) turns that make each unit's model face forward."""
        usual = self._snapshot.settings.forward
        axes = [role.settings.forward.replace("inherit", usual) for role in self._snapshot.roles]
        if set(axes) <= {usual}:
            return TO_FORWARD[usual]
        return take(np.concatenate([TO_FORWARD[axis] for axis in (*axes, usual)]), self._role_of)

    def fit(self, frame: float) -> tuple[Array, Array]:
        """The (n or 1, 4) rotations and (n or 1, 3) scales of the models, in each unit's space."""
        settings, models = self._snapshot.settings, self._snapshot.models
        if self._fit and self._is_still:
            return self._fit[1:]
        values = [settings.unit_scale(frame), settings.vary_scale(frame), settings.vary_turn(frame)]
        values += [role.settings.unit_scale(frame) for role in self._snapshot.roles]
        if self._fit is None or self._fit[0] != values:
            scale, vary_scale, vary_turn, *sizes = values
            rotations = take(models.rotations, self.models)
            if (rotations == IDENTITY).all():
                rotations = IDENTITY
            rotations = quaternions.multiply(self._to_forward, rotations)
            scales = take(models.scales, self.models)
            if own := min(len(models.own_scales), count := len(self._role_of)):
                rotations, scales = (np.array(spread(rows, count)) for rows in (rotations, scales))
                tilts = quaternions.multiply(
                    quaternions.conjugate(own_headings(models.own_rotations, own)),
                    models.own_rotations[:own],
                )
                rotations[:own] = quaternions.multiply(self._to_forward[:own], tilts)
                scales[:own] = models.own_scales[:own]
            scales = scales * scale
            if any(size != 1 for size in sizes):
                scales = (scales.T * np.array([*sizes, 1])[self._role_of]).T
            if vary_turn:
                turns = quaternions.about(2, (2 * self.random(Stream.TURN) - 1) * vary_turn)
                rotations = quaternions.multiply(turns, rotations)
            if vary_scale:
                scales = (scales.T * (1 + (2 * self.random(Stream.SIZE) - 1) * vary_scale)).T
            self._fit = (values, rotations, scales)
        return self._fit[1:]

    def lifts(self, frame: float) -> Array | None:
        """(n or 1,) heights of the models' origins over their feet, or None if all are at those."""
        models = self._snapshot.models
        if not any(models.feet):
            return None
        growth = self.fit(frame)[1][:, 2] / take(models.scales, self.models)[:, 2]
        return np.asarray(-np.array(models.feet)[self.models] * np.abs(np.nan_to_num(growth)))
