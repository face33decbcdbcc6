"""Play a walk on copies of a rigged model: frozen for the preview, or keyed for a bake."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import AXES, Array
from ...core.base.digest import digest
from ...core.base.errors import MusterError
from ..blender import compat, probe, scratch
from ..blender.parts import tracks_of
from ..read.models import Model
from . import keys
from .copies import copy_model, silence

_MARK = "muster_recipe"
_STRIDE_SAMPLES = 48


def _strips(parts: Sequence[Any], action: Any, first: float, last: float) -> list[Any]:
    """A strip on each armature that plays `action` at whatever time it is told, over some
    frames.
    """
    strips = []
    for rig in (part for part in parts if part.type == "ARMATURE"):
        animation = rig.animation_data_create()
        track = animation.nla_tracks.new()
        track.name = action.name
        strip = track.strips.new(action.name, int(np.floor(first)), action)
        compat.assign_action(strip, action)
        laps = (last - first + 2) / max(np.ptp(action.frame_range), 1)
        strip.repeat = strip.scale = max(np.sqrt(laps), 1)
        strip.use_animated_time = True
        strips.append(strip)
    return strips


def _time(action: Any, phases: Any) -> Any:
    return action.frame_range[0] + phases * np.ptp(action.frame_range)


def _frozen(model: Model, action: Any, phase: float) -> list[Any]:
    parts = copy_model(model)
    silence(parts)
    for strip in _strips(parts, action, 0, 1):
        strip.strip_time = _time(action, phase)
    return parts


def _sawtooth(frames: Array, phases: Array) -> tuple[Array, Array]:
    """Keys for phases from 0 to 1, with a pair of keys at each wrap, just before it is due."""
    laps = np.floor(phases)
    at = np.flatnonzero(np.diff(laps) > 0)
    wraps = frames[at] + (frames[at + 1] - frames[at]) * (laps[at + 1] - phases[at]) / (
        phases[at + 1] - phases[at]
    )
    wraps = np.clip(wraps, frames[at] + 0.008, frames[at + 1] - 0.004)
    times = np.r_[frames, wraps - 0.004, wraps]
    order = np.argsort(times, kind="stable")
    return times[order], np.r_[phases - laps, np.ones(len(at)), np.zeros(len(at))][order]


def key_gait(
    parts: Sequence[Any],
    model: Model,
    frames: Array,
    phases: Array,
    walking: Array,
    idle_phases: Array,
) -> None:
    """Key the walk over the idle, to fade out as the unit stops, in place of any earlier keys."""
    for rig in (part for part in parts if part.type == "ARMATURE"):
        for track in tracks_of(rig):
            if [
                (s.use_animated_time, s.action in (model.walk, model.idle)) for s in track.strips
            ] == [(True, True)]:
                rig.animation_data.nla_tracks.remove(track)
    for action, cycles in ((model.idle, idle_phases), (model.walk, phases)):
        if action is None:
            continue
        for strip in _strips(parts, action, frames[0], frames[-1]):
            times, within = _sawtooth(frames, cycles)
            keys.fill_curve(strip.fcurves.find("strip_time"), times, _time(action, within))
            if action == model.walk and model.idle:
                strip.use_animated_influence = True
                keys.fill_curve(strip.fcurves.find("influence"), frames, walking)


def holds_poses(collection: Any) -> bool:
    return _MARK in collection


def release_poses(holder: Any) -> None:
    """Let go of frozen poses, and remove them unless a duplicate or a cache still uses them."""
    collection, holder.pose_collection = holder.pose_collection, None
    if collection and not collection.users:
        scratch.remove([*collection.objects, collection])


def posed_models(obj: Any, models: Sequence[Model]) -> list[Model]:
    """The models, with each rigged one replaced by its frozen poses. These are in no scene."""
    formation = obj.muster
    walkers = [model for model in models if model.gait]
    recipe = repr(
        [
            (
                [b and b.name_full for b in (m.walk, m.idle, *m.parts)],
                m.gait,
                digest(m.fingerprint()),
            )
            for m in walkers
        ]
    )
    if formation.pose_collection and formation.pose_collection.get(_MARK) != recipe:
        release_poses(formation)
    if walkers and not formation.pose_collection:
        formation.pose_collection = _make_poses(walkers, recipe)
    copies = iter(formation.pose_collection.muster.members if walkers else ())
    result = []
    for model in models:
        if not model.gait:
            result.append(model)
            continue
        size = len(model.parts) + model.is_collection
        for _ in range(model.gait.walk_poses + model.gait.idle_poses):
            parts = tuple(next(copies).target for _ in range(size))
            result.append(Model(parts[0], parts))
    return result


def _make_poses(walkers: Sequence[Model], recipe: str) -> Any:
    collection: Any = bpy.data.collections.new(".Muster Poses")
    collection[_MARK] = recipe
    # Appending puts it in the scene, also where no Muster is there to take it out.
    collection.hide_render = collection.hide_viewport = True
    for model in walkers:
        assert model.gait is not None
        for action, count in (
            (model.walk, model.gait.walk_poses),
            (model.idle, model.gait.idle_poses),
        ):
            for part in (
                part for at in range(count) for part in _frozen(model, action, at / count)
            ):
                part.name = ".Muster Pose"
                collection.objects.link(part)
                collection.muster.members.add().target = part
    return collection


def measure_stride(model: Model, facing: str, matrix: Array) -> float:
    """How far the ground passes in one cycle, going by whichever end of a bone is lowest.

    `matrix` is the model's own in the scene, and `facing` the axis that it faces along there.
    """
    forward = np.eye(3)[AXES[facing[-1]]] * (-1 if facing[0] == "-" else 1)
    with scratch.scratch() as blocks:
        blocks += (parts := copy_model(model))
        silence(parts)
        parts[0].matrix_basis = matrix.T.tolist()
        frames = np.arange(_STRIDE_SAMPLES + 1.0)
        for strip in _strips(parts, model.walk, 0, frames[-1]):
            keys.fill_curve(
                strip.fcurves.find("strip_time"), frames, _time(model.walk, frames / frames[-1])
            )
        rig, ends = next(part for part in parts if part.type == "ARMATURE"), []
        for frame in frames.tolist():
            posed = probe.evaluated(probe.Subject(rig, bpy.context.scene), frame, probe.POSE)
            ends.append(
                [
                    posed.matrix_world @ end
                    for bone in posed.pose.bones
                    for end in (bone.head, bone.tail)
                ]
            )
    places = np.array(ends)
    # Roots and other bones that stay put are no feet.
    places = places[
        :, np.ptp(places @ forward, axis=0) > 0.2 * np.ptp(places @ forward, axis=0).max()
    ]
    if not places.size:
        raise MusterError(f"No bone moves back and forth in the action {model.walk.name!r}")
    lowest = (places[1:, :, 2] + places[:-1, :, 2]).argmin(1)
    slides = -(np.diff(places, axis=0) @ forward)[np.arange(len(lowest)), lowest]
    stride = (
        float(np.median(slides[slides > 0]) if (slides > 0).mean() > 0.5 else 0) * _STRIDE_SAMPLES
    )
    if stride < 1e-3:
        raise MusterError(
            f"The feet do not push back in {model.walk.name!r}. It must walk on the spot, "
            "facing Forward"
        )
    return stride
