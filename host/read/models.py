"""The objects and collections that units are copies of."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import digest, rounded
from ...core.geometry.transform import decompose
from ...core.model.snapshot import Gait, Models
from ..blender.marker import marker
from ..stored.references import is_formation
from .reader import Problem, Reader


class Model(NamedTuple):
    # An object, or a collection that is used whole.
    source: Any
    # The object and its children, or the collection's objects.
    parts: tuple[Any, ...]
    # For a rigged character: its actions, and how it walks.
    walk: Any = None
    idle: Any = None
    gait: Gait | None = None

    def fingerprint(self) -> str:
        """Changes when copies of the model would: not with its meshes and actions, which they
        share.
        """
        actions = [tuple(action.frame_range) for action in (self.walk, self.idle) if action]
        parts = [
            (
                part.data and part.data.name_full,
                [m.type for m in part.modifiers],
                [s.name for s in part.material_slots],
            )
            for part in self.parts
        ]
        children = [
            rounded(p.matrix_basis) for p in self.parts if p != self.source and not p.animation_data
        ]
        return digest(actions, parts, children)

    @property
    def is_collection(self) -> bool:
        return isinstance(self.source, bpy.types.Collection)


def _model(source: Any) -> Model:
    if isinstance(source, bpy.types.Collection):
        return Model(source, tuple(source.all_objects))
    children = [
        c for c in source.children_recursive if c.users_collection or not source.users_collection
    ]
    return Model(source, (source, *(child for child in children if not is_formation(child))))


class ModelCollector:
    """Collects the models of a formation and its roles."""

    def __init__(self, reader: Reader, whole_collection: bool) -> None:
        self.models: list[Model] = []
        self._reader, self._whole = reader, whole_collection

    def add(self, holder: Any, label: str) -> tuple[int, ...]:
        """The indices of the models that a formation or role names."""
        source = self._reader.pointer(holder, holder.PARAMS[f"unit_{holder.unit_type}"], label)
        if source is None:
            return ()
        sources = [source]
        walk, idle = (
            self._reader.pointer(holder, holder.PARAMS[f"{name}_action"], label)
            for name in ("walk", "idle")
        )
        # A collection with one rig in it is one character, whatever is parented to what.
        is_character = (
            walk
            and holder.unit_type == "collection"
            and sum(o.type == "ARMATURE" for o in source.all_objects) == 1
        )
        if holder.unit_type == "collection" and not self._whole and not is_character:
            members = set(source.objects)
            sources = [o for o in source.objects if o.parent not in members and not is_formation(o)]
            sources += source.children
        elif (
            walk
            and holder.unit_type == "object"
            and source.parent
            and source.parent.type == "ARMATURE"
        ):
            sources = [source.parent]
        models = [model for model in map(_model, sources) if model.parts]
        trouble = "is empty" if not models else ""
        if any(holder.id_data in model.parts for model in models):
            trouble = "holds the formation itself"
        if trouble:
            message = f"{label}: the unit collection {source.name!r} {trouble}"
            self._reader.problems.append(Problem("missing_reference", message))
            return ()
        if walk:
            models = [self._walking(model, holder, walk, idle) for model in models]
            if not any(model.gait for model in models):
                self._reader.problems.append(
                    Problem(
                        "bad_setting", f"{label}: {source.name!r} has no armature to play the walk"
                    )
                )
        return tuple(map(self._index, models))

    def _walking(self, model: Model, holder: Any, walk: Any, idle: Any) -> Model:
        if not any(part.type == "ARMATURE" for part in model.parts):
            return model
        self._reader.listened |= {part.session_uid for part in model.parts}
        by_time = holder.cycle_by == "time"
        gait = Gait(
            0 if by_time else holder.stride,
            holder.cycle_rate if by_time else 0,
            holder.in_step,
            holder.frozen_poses,
            max(holder.frozen_poses // 2, 1) if idle and not by_time else 0,
            max(np.ptp(idle.frame_range), 1) / self._reader.clock.fps if idle else 1,
        )
        return model._replace(walk=walk, idle=None if by_time else idle, gait=gait)

    def _index(self, model: Model) -> int:
        if model not in self.models:
            self.models.append(model)
        return self.models.index(model)

    def finish(self, default: tuple[int, ...], own: Array, own_names: tuple[str, ...]) -> Models:
        """`own` has the matrices of the user's own objects."""
        default = default or (self._index(Model(marker(), (marker(),))),)
        reader = self._reader
        reader.watch(*(model.source for model in self.models))
        matrices = [
            np.eye(4) if model.is_collection else reader.rest_matrix(model.source)
            for model in self.models
        ]
        _, rotations, scales = decompose(np.array(matrices))
        gaits = tuple(model.gait for model in self.models)
        return Models(
            rotations, scales, default, gaits if any(gaits) else (), *decompose(own)[1:], own_names
        )
