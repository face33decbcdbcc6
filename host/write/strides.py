"""Measure a walk from how a copy of its character moves."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.motion import footfall
from ..blender import probe, scratch, shapes
from ..read.models import Model
from . import rigs
from .copies import copy_model, own_shapes, silence

_SAMPLES = 48
_MOST_POINTS = 20_000


class Cycle(NamedTuple):
    """An action's (t, p, 3) points without its travel, and the (2,) ground that it covers."""

    points: Array
    stride: Array | None


def _points(part: Any) -> Array:
    """(p, 3) in the world. Importers invent the lengths of bones, so only heads count."""
    own = (
        shapes.rows(part.pose.bones, "head", 3)
        if part.pose
        else shapes.rows(part.data.vertices, "co", 3)
    )
    matrix = np.array(part.matrix_world)
    return np.asarray(own[:: len(own) // _MOST_POINTS + 1] @ matrix[:3, :3].T + matrix[:3, 3])


def _bodies(parts: list[Any]) -> list[Any]:
    """A prop that hangs on a bone may reach lower than the feet, so what deforms comes first."""
    meshes = [part for part in parts if part.type == "MESH"]
    bent = [
        m for m in meshes if m.data.shape_keys or any(x.type == "ARMATURE" for x in m.modifiers)
    ]
    return bent or meshes or [part for part in parts if part.type == "ARMATURE"]


def cycle_of(model: Model, number: int, matrix: Array, samples: int) -> tuple[Array, Array]:
    """The (samples + 1, p, 3) points of one of a model's acts without its travel, and that travel.

    `matrix` is the model's own in the scene.
    """
    act, frames = model.acts[number], np.arange(samples + 1.0)
    with scratch.scratch() as blocks:
        blocks += (parts := copy_model(model))
        silence(parts, model)
        own_shapes(parts, model)
        blocks += (parts[at + model.is_collection].data for at in model.shaped)
        parts[0].matrix_basis = np.eye(4).tolist()
        playing = rigs.ActionPlay(frames / samples, np.ones(1), loops=False)
        rigs.key_acts(parts[model.is_collection :], [act], frames, [playing])
        subjects = [probe.Evaluated(part, bpy.context.scene) for part in _bodies(parts)]
        for subject in subjects:
            probe.evaluated(subject, 0, probe.POSE)
        places = np.array(
            [
                np.concatenate(
                    [_points(probe.evaluated(each, at, probe.POSE)) for each in subjects]
                )
                for at in frames.tolist()
            ]
        )
        own = np.array(
            probe.evaluated(probe.Evaluated(parts[0], bpy.context.scene), 0).matrix_world
        )
        probe.expire()
    places = places @ (matrix[:3, :3] @ np.linalg.pinv(own[:3, :3])).T
    travel = (places[-1] - places[0]).mean(0)
    places -= np.linspace(0, 1, len(places))[:, None, None] * travel
    return places, travel


def measure(model: Model, number: int, matrix: Array) -> Cycle:
    places, travel = cycle_of(model, number, matrix, _SAMPLES)
    travels = np.hypot(*travel[:2]) > 0.1 * np.ptp(places[0], axis=0).max()
    return Cycle(places, travel[:2] if travels else footfall.stride_of(places))
