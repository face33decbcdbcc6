"""Bake to real objects with keys."""

import copy
import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array, spread
from ...core.base.errors import MusterError
from ...core.base.limits import MAX_BAKE_KEYS
from ...core.base.work import Progress, Work
from ...core.geometry.tracks import step_between
from ...core.motion.emitter import Emitter
from ...core.motion.live import Live
from ...core.motion.world_poses import Sample
from ..blender import compat, scratch
from ..blender.scenes import stretch_of
from ..read import adoption
from ..read.casting import Act
from ..read.copied import edited_since
from ..read.models import Model
from ..read.reading import Reading
from ..write import deltas, keys, pieces, rigs
from ..write.copies import Copier
from ..write.keys import Keys
from . import rendering
from .acts import Performance
from .baked_units import BakedUnit, Original, edited_deltas
from .channels import Channel, Tolerance, stepped
from .edits import POSE_PATHS
from .pending import PendingBake
from .rendering import RENDER_CURVES

# Location and rotation.
USUAL_CHANNELS = 7


def _refuse_over_limit(count: int) -> None:
    if count > MAX_BAKE_KEYS:
        raise MusterError(
            f"This bake needs about {count:,} keys, over the limit of {MAX_BAKE_KEYS:,}. "
            "Bake to a cache, raise the step, or bake fewer frames"
        )


def build(
    pending: PendingBake,
    reading: Reading,
    frames: Array,
    tolerance: Tolerance,
    player: Live | None = None,
) -> Work[list[Any]]:
    """The objects in unit order. The scene is not touched until `pending` is committed."""
    player, carried = player or reading.live, reading.carried
    if isinstance(player, Emitter):
        events = player.schedule.around_events(
            frames[0], frames[-1], stretch_of(reading.reader.scene)
        )
        frames = np.union1d(frames.round(4), events.round(4))
    for modifier in (*carried.before, *carried.after):
        if modifier.show_render:
            raise MusterError(
                f"Keyframes cannot carry the modifier {modifier.name!r} of {reading.obj.name}. "
                "Bake to a cache, which does, or switch the modifier off in renders"
            )
    _refuse_over_limit(player.count * len(frames) * USUAL_CHANNELS)
    sample = yield from player.sample(frames, np.float32)
    keyer = _Keyer(pending, reading, player, sample, tolerance)
    own, names, objects = reading.members[: player.count], player.unit_names(reading.obj.name), []
    worn = spread(player.appearance.as_instances(player.appearance.models), player.count)
    with scratch.scratch() as patterns:
        keyer.cut_up(reading, patterns)
        for unit, index in enumerate(worn.tolist()):
            if unit < len(own) and (member := own[unit]):
                objects.append(member.obj)
                _adopt(pending, member.obj, _delta_curves(member, sample, unit, tolerance))
                pending.adopted[member.obj][1].values["base"] = member.base(sample.frames[[0, -1]])
            else:
                objects.append(keyer.bake(unit, names[unit], index).parts[0])
            yield Progress("Writing keys", unit / player.count)
    return objects


def _adopt(pending: PendingBake, obj: Any, curves: Sequence[Keys]) -> None:
    """Give one of the user's own objects an action: these keys, or those that were edited."""
    name, (action, original) = (
        f"{obj.name} Formation",
        pending.earlier_adopted.get(obj, (None, None)),
    )
    if original and not pending.overwrites and edited_deltas(action, original):
        pending.actions.append(action := action.copy())
        pending.names.append((action, name))
        own = compat.curves_of(action)
        for curve in [each for each in own if each.data_path not in adoption.WRITTEN]:
            own.remove(curve)
    else:
        action, original = pending.action(name, curves), Original()
        original.note_keys(curves, lambda: compat.curves_of(action))
    pending.adopted[obj] = action, original


class _Keyer:
    """Gives each unit its objects and keys. The last bake's go on, if their model does."""

    def __init__(
        self,
        pending: PendingBake,
        reading: Reading,
        player: Live,
        sample: Sample,
        tolerance: Tolerance,
    ) -> None:
        self._performance = Performance(player, reading.models, sample)
        sample = self._performance.with_roots_moved()
        self._pending, self._sample, self._carried = pending, sample, reading.carried
        frames = sample.frames
        arrays = (sample.positions, sample.rotations, sample.scales, sample.colors)
        self._channels = [
            Channel(path, frames, values, tolerance)
            for path, values in zip(POSE_PATHS, arrays, strict=True)
        ]
        _refuse_over_limit(sum(channel.key_count for channel in self._channels))
        origin = player.snapshot.clock.origin
        self._copiers = [Copier(model, reading.reader, origin) for model in reading.models]
        edited = edited_since(pending.earlier_copied, reading.models)
        self._outdated = set(itertools.compress(self._copiers, edited))
        self._render_keys = rendering.render_keys(reading.carried, frames)
        self._acts: dict[Copier, list[Act | None]] = {}

    def cut_up(self, reading: Reading, patterns: list[Any]) -> None:
        """Make each piece a model of its own, of an object that is added to `patterns`."""
        if cut := (whole := reading.models[0]).cut:
            self._pending.data += (meshes := pieces.meshes_of(cut))
            patterns += (bpy.data.objects.new(mesh.name, mesh) for mesh in meshes)
            models = (Model(each, (each,), material=whole.material) for each in patterns)
            self._copiers[:1] = (Copier(each, reading.reader, cut.frame) for each in models)

    def bake(self, number: int, name: str, model: int) -> BakedUnit:
        copier, pending, unit = (
            self._copiers[model],
            self._pending,
            self._pending.earlier.get(number),
        )
        held = unit if unit and self._keeps_keys(unit, copier) else None
        if unit and unit.is_whole and self._is_copy(unit, copier):
            pending.kept.append(unit)
            pending.updates.append(partial(self._update, unit, name, copier, bool(held)))
            return unit
        original = Original(copier.key, name=name, sources=copier.names(""))
        unit = BakedUnit(number, copier.copy(), original)
        pending.made.append(unit)
        pending.data += (
            unit.parts[at + copier.model.is_collection].data for at in copier.model.shaped
        )
        pending.names += zip(unit.parts, copier.names(name), strict=True)
        self._key(unit, name, copier)
        if held:
            held.hand_pose_to(unit)
            pending.copy_no_earlier_action()
        return unit

    def _keeps_keys(self, unit: BakedUnit, copier: Copier) -> bool:
        if self._pending.overwrites or unit.parts[0] not in unit.alive:
            return False
        if not unit.is_posed_by_hand():
            return False
        curves = self._root_keys(unit.number, pinned=bool(copier.model.gait))
        return unit.would_lose_edits(curves, self._first_values(unit.number))

    def _first_values(self, unit: int) -> dict[str, Any]:
        return {each.path: each.first[unit].tolist() for each in self._channels}

    def _is_copy(self, unit: BakedUnit, copier: Copier) -> bool:
        return unit.original.model == copier.key and copier not in self._outdated

    def _update(self, unit: BakedUnit, name: str, copier: Copier, keeps_keys: bool) -> None:
        original = unit.original
        if original.is_spare:
            unit.bring_back(copier.shown)
        if original.name not in ("", name):
            for part, made, new in zip(unit.parts, original.parts, copier.names(name), strict=True):
                if part.name == made["name"]:
                    part.name = new
                    made["name"] = part.name
        original.name, original.model = original.name and name, copier.key
        if self._pending.overwrites:
            unit.drop_edits()
        if not keeps_keys:
            self._key(unit, name, copier)

    def _key(self, unit: BakedUnit, name: str, copier: Copier) -> None:
        sample, original, model, at = self._sample, unit.original, copier.model, unit.number
        root, *others = shown = unit.parts[: copier.shown]
        if model.gait:
            if copier not in self._acts:
                self._acts[copier] = rigs.on_the_spot(model)
            playing = self._performance.playing(at)
            rigs.key_acts(shown[model.is_collection :], self._acts[copier], sample.frames, playing)
        curves = self._root_keys(at, pinned=bool(model.gait))
        still = rendering.still_values(self._carried, original.values)
        values = still | self._first_values(at)
        values["hide_render"] = not sample.visible[0, at]
        before = _still_part(original)
        rendering.set_changed(root, values, before)
        self._pending.key(root, name, curves, original.channels)
        moved = self._performance.keys_of_parts(at).items()
        moves = {shown[part + model.is_collection]: own for part, own in moved}
        self._key_others(others, name, curves, moves, still | {"color": values["color"]}, before)
        original.values = values
        original.note_keys(curves, lambda: keys.curves_played(root))

    def _root_keys(self, unit: int, pinned: bool) -> list[Keys]:
        """A `pinned` root has keys even where it holds still, to overrule those of its walk."""
        curves = [
            each
            for channel in self._channels
            for each in channel.curves(unit, pinned and channel.path != "color")
        ]
        visible, frames, render = (
            self._sample.visible[:, unit],
            self._sample.frames,
            self._render_keys,
        )
        if (lives := self._sample.lives) is not None:
            steps = np.flatnonzero(np.diff(lives[:, unit]))
            curves = [stepped(each, frames[steps], frames[steps + 1]) for each in curves]
        if not visible.all() and (visible.any() or "hide_render" in render):
            changes = np.flatnonzero(visible[1:] != visible[:-1])
            # Between two keys a unit grows from nothing, or shrinks to it, and that must show.
            times = np.where(visible[changes], frames[changes + 1], frames[changes] + 0.005)
            if lives is not None:
                is_step = np.isin(changes, steps)
                times[is_step] = step_between(frames[changes], frames[changes + 1])[is_step]
            hidden = ~visible[np.r_[0, changes + 1]] * 1.0
            own = Keys("hide_render", 0, np.r_[frames[0], times], hidden, keys.CONSTANT)
            render = render | {own.path: rendering.either(own, render.get(own.path, own))}
        return [*curves, *render.values()]

    def _key_others(
        self,
        parts: Sequence[Any],
        name: str,
        root_keys: Sequence[Keys],
        moves: Mapping[Any, list[Keys]],
        values: Mapping[str, Any],
        before: Mapping[str, Any],
    ) -> None:
        """A unit's other objects take its color, the render settings, and their `moves`."""
        curves = [
            *(each for each in root_keys if each.path == "color"),
            *self._render_keys.values(),
        ]
        old = [("color", index) for index in range(4)] + RENDER_CURVES
        for part in parts:
            rendering.set_changed(part, values, before)
            if part in moves:
                part.rotation_mode = "QUATERNION"
                self._pending.key(part, part.name, [*moves[part], *curves], old)
            elif part.type != "ARMATURE":
                self._pending.key(part, f"{name} Color", curves, old)


def _still_part(original: Original) -> dict[str, Any]:
    """The values that the last bake set, with None where its keys have since moved them."""
    values = {path: copy.copy(value) for path, value in original.values.items()}
    for path, index in original.channels:
        if path not in POSE_PATHS:
            values[path] = None
        elif path in values:
            values[path][index] = None
    return values


def _delta_curves(
    member: adoption.Member, sample: Sample, unit: int, tolerance: Tolerance
) -> list[Keys]:
    poses = (rows[:, unit] for rows in (sample.positions, sample.rotations, sample.scales))
    locations, turns, scales = deltas.for_poses([member], sample.frames.tolist(), *poses)
    arrays = (
        ("delta_location", locations),
        deltas.turn_channel(member.obj, turns),
        ("delta_scale", scales),
    )
    channels = (Channel(path, sample.frames, values[:, None], tolerance) for path, values in arrays)
    return [curve for channel in channels for curve in channel.curves(0, even_still=True)]
