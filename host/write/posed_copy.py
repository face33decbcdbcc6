"""One copy of a model in a scene of its own, where Blender works out one pose after another."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from mathutils import Matrix

from ...core.motion.pose_table import Pose
from ..blender import scratch
from ..read.models import Model
from ..read.reader import Reader
from .copies import Copier
from .posing import Poser


class PosedCopy:
    """`parts` are as those of `copy_model`, with the first at the origin."""

    def __init__(self, model: Model, parts: list[Any], scene: Any) -> None:
        self.parts, self._layer = parts, scene.view_layers[0]
        self._poser = Poser(model) if model.gait else None

    def put(self, pose: Pose) -> Any:
        """The depsgraph that has it in a pose."""
        if self._poser:
            self._poser.put(self.parts, pose)
        self._layer.update()
        return self._layer.depsgraph


@contextmanager
def posed_copy(model: Model, reader: Reader, frame: float) -> Iterator[PosedCopy]:
    """What the model does by itself is as on a frame."""
    with scratch.scratch() as blocks:
        blocks.append(scene := bpy.data.scenes.new(scratch.NAME))
        scene.frame_current = round(frame)
        blocks += (parts := Copier(model, reader, frame).copy())
        blocks += (parts[at + model.is_collection].data for at in model.shaped)
        parts[0].matrix_basis = Matrix()
        for part in parts:
            scene.collection.objects.link(part)
        yield PosedCopy(model, parts, scene)
