"""Bake to real objects with keys."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array, spread
from ...core.base.errors import MusterError
from ...core.base.limits import MAX_BAKE_KEYS
from ...core.base.work import Progress, Work
from ...core.geometry.simplify import keys_to_keep
from ...core.motion.world_poses import Sample
from ..blender import compat
from ..read import adoption
from ..read.models import Model
from ..read.reader import Reader
from ..read.reading import Reading
from ..write import deltas, keys, rigs
from ..write.copies import copy_helpers, copy_model, helpers_of
from .records import PendingBake

# Location and rotation.
USUAL_CHANNELS = 7


class Tolerance(NamedTuple):
    """How far units may stray when keys are dropped. A distance of 0 keeps every key."""

    distance: float = 0.0
    angle: float = 0.01

    def of(self, path: str) -> float:
        """For one component, so that all of them together stay within bounds."""
        if "location" in path:
            return self.distance / 3**0.5
        return self.angle / 4 if "rotation" in path else min(self.distance, 0.002)


class _Curve(NamedTuple):
    """The keys of one F-curve."""

    path: str
    component: int
    frames: Array
    values: Array
    interpolation: int = keys.LINEAR


def _refuse_over_limit(count: int) -> None:
    if count > MAX_BAKE_KEYS:
        raise MusterError(
            f"This bake needs about {count:,} keys, over the limit of {MAX_BAKE_KEYS:,}. "
            "Bake to a cache, raise the step, or bake fewer frames"
        )


class _Channel:
    """One property of every unit, from (frames, units, components) values."""

    def __init__(self, path: str, frames: Array, values: Array, tolerance: Tolerance) -> None:
        self.path, self.first, self._frames = path, values[0], frames
        self.moving = keys.changing(values)
        # Each curve in one piece of memory.
        self._curves = np.ascontiguousarray(values[:, self.moving].T)
        self._row = np.cumsum(self.moving).reshape(self.moving.shape) - 1
        self._keep = (
            keys_to_keep(frames, self._curves, tolerance.of(path)) if tolerance.distance else None
        )
        self.key_count = self._curves.size if self._keep is None else int(self._keep.sum())

    def curves(self, unit: int, even_still: bool = False) -> Iterator[_Curve]:
        for index, moves in enumerate(self.moving[unit].tolist()):
            if moves:
                row = self._row[unit, index]
                kept = slice(None) if self._keep is None else self._keep[row]
                yield _Curve(self.path, index, self._frames[kept], self._curves[row][kept])
            elif even_still:
                yield _Curve(
                    self.path, index, self._frames[:1], self.first[unit, index : index + 1]
                )


def _action(pending: PendingBake, name: str, curves: list[_Curve]) -> Any:
    action, fcurves = compat.new_action(name)
    pending.actions.append(action)
    pending.names.append((action, name))
    for curve in curves:
        keys.fill_curve(fcurves.new(curve.path, index=curve.component), *curve[2:])
    return action


def build(
    pending: PendingBake, name: str, reading: Reading, frames: Array, tolerance: Tolerance
) -> Work[list[Any]]:
    """Returns the objects in unit order. The scene is not touched until `pending` is committed."""
    player = reading.player
    _refuse_over_limit(player.count * len(frames) * USUAL_CHANNELS)
    sample = yield from player.sample(frames, np.float32)
    own, names = reading.members[: player.count], player.unit_names(name)
    arrays = {
        "location": sample.positions,
        "rotation_quaternion": sample.rotations,
        "scale": sample.scales,
        "color": sample.colors,
    }
    channels = [_Channel(path, frames, values, tolerance) for path, values in arrays.items()]
    _refuse_over_limit(sum(channel.key_count for channel in channels))
    idle_phases = (
        player.appearance.idle_phases(frames[:, None]) if sample.phases is not None else None
    )
    objects, reader = [], Reader(player.snapshot.clock)
    helpers = [helpers_of(model, reader) for model in reading.models]
    for unit, index in enumerate(spread(player.appearance.models, player.count).tolist()):
        model = reading.models[index]
        if unit < len(own) and (member := own[unit]):
            objects.append(member.obj)
            curves = _delta_curves(member, sample, unit, tolerance)
            pending.adopted.append(
                (member.obj, _action(pending, f"{member.obj.name} Formation", curves))
            )
        else:
            parts = _copy(pending, model, helpers[index], unit, names[unit])
            objects.append(parts[0])
            if (
                model.gait
                and sample.phases is not None
                and sample.walking is not None
                and idle_phases is not None
            ):
                cycles = (rows[:, unit] for rows in (sample.phases, sample.walking, idle_phases))
                rigs.key_gait(parts, model, frames, *cycles)
            _animate(pending, parts, unit, names[unit], channels, sample, pinned=bool(model.gait))
        yield Progress("Writing keys", unit / player.count)
    return objects


def _copy(
    pending: PendingBake, model: Model, helpers: dict[Any, Any], unit: int, name: str
) -> list[Any]:
    parts = copy_model(model)
    copies = [*parts, *copy_helpers(helpers, parts)]
    pending.objects += [(copy, -1 if at else unit) for at, copy in enumerate(copies)]
    originals = (*model.parts[len(model.parts) - len(parts) + 1 :], *helpers)
    pending.names += zip(
        copies, [name, *(f"{name} {original.name}" for original in originals)], strict=True
    )
    return parts


def _animate(
    pending: PendingBake,
    parts: list[Any],
    unit: int,
    name: str,
    channels: list[_Channel],
    sample: Sample,
    pinned: bool,
) -> None:
    """A `pinned` root has keys even where it holds still, to overrule those of its walk."""
    root, visible, frames = parts[0], sample.visible[:, unit], sample.frames
    curves: list[_Curve] = []
    for channel in channels:
        setattr(root, channel.path, channel.first[unit])
        curves += channel.curves(unit, pinned and channel.path != "color")
    root.hide_render = not visible[0]
    if not visible.all() and visible.any():
        changes = np.flatnonzero(visible[1:] != visible[:-1])
        # Between two keys a unit grows from nothing, or shrinks to it, and must be seen doing so.
        times = np.where(visible[changes], frames[changes + 1], frames[changes] + 0.005)
        curves.append(
            _Curve(
                "hide_render",
                0,
                np.r_[frames[0], times],
                ~visible[np.r_[0, changes + 1]],
                keys.CONSTANT,
            )
        )
    if curves:
        keys.attach(root, _action(pending, name, curves))
    tints = [curve for curve in curves if curve.path == "color"]
    shared = _action(pending, f"{name} Color", tints) if tints and len(parts) > 1 else None
    for part in parts[1:]:
        part.color = root.color
        if shared and part.type != "ARMATURE":
            keys.attach(part, shared)


def _delta_curves(
    member: adoption.Member, sample: Sample, unit: int, tolerance: Tolerance
) -> list[_Curve]:
    poses = (rows[:, unit] for rows in (sample.positions, sample.rotations, sample.scales))
    locations, turns, scales = deltas.for_poses([member], sample.frames.tolist(), *poses)
    arrays = (
        ("delta_location", locations),
        deltas.turn_channel(member.obj, turns),
        ("delta_scale", scales),
    )
    channels = (
        _Channel(path, sample.frames, values[:, None], tolerance) for path, values in arrays
    )
    return [curve for channel in channels for curve in channel.curves(0, even_still=True)]
