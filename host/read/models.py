"""The objects and collections that units are copies of."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.digest import rounded, without_defaults
from ...core.base.signals import Clock
from ...core.geometry.transform import decompose
from ...core.model.snapshot import Gait, Models
from ..blender.marker import marker
from ..stored.references import bakes_within, is_formation
from .problems import Problem
from .reader import Reader


def _action_print(action: Any) -> list[Any] | None:
    return action and [action.name, *action.frame_range]


def _part_print(part: Any, is_root: bool) -> dict[str, Any]:
    animation = part.animation_data
    instanced = part.instance_collection if part.instance_type == "COLLECTION" else None
    return without_defaults(
        data=(part.data and part.data.name, None),
        instances=(instanced and instanced.name, None),
        # Each copy has its own of these, which another object's may differ from.
        name=(part.name if part.modifiers or part.constraints else None, None),
        modifiers=([modifier.type for modifier in part.modifiers], []),
        materials=([slot.material and slot.material.name for slot in part.material_slots], []),
        action=(_action_print(animation.action) if animation else None, None),
        place=(None if is_root or animation else rounded(part.matrix_basis), None),
    )


class Model(NamedTuple):
    """What a unit is a copy of."""

    # An object, or a collection that is used whole.
    source: Any
    # The object and its children, or the collection's objects.
    parts: tuple[Any, ...]
    # For a rigged character: its actions, and how it walks.
    walk: Any = None
    idle: Any = None
    gait: Gait | None = None

    def fingerprint(self) -> dict[str, Any]:
        """What copies of the model are made from. Edits to the data that they share do not count.

        Bakes store its digest, so it goes by name and leaves out what is at its default.
        """
        return without_defaults(
            parts=([_part_print(part, part == self.source) for part in self.parts], []),
            collection=(self.source.name if self.is_collection else None, None),
            walk=(_action_print(self.walk), None),
            idle=(_action_print(self.idle), None),
        )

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

    def __init__(self, reader: Reader, whole_collection: bool, clock: Clock) -> None:
        self.models: list[Model] = []
        self._reader, self._whole, self._clock = reader, whole_collection, clock

    def add(self, holder: Any, label: str) -> tuple[int, ...]:
        """The indices of the models that a formation or role names."""
        source = self._reader.pointer(holder, holder.PARAMS[f"unit_{holder.unit_type}"], label)
        if source is None:
            return ()
        walk, idle = (
            self._reader.pointer(holder, holder.PARAMS[f"{name}_action"], label)
            for name in ("walk", "idle")
        )
        models = [model for model in map(_model, self._variants(source, walk)) if model.parts]
        if not models or any(holder.id_data in model.parts for model in models):
            trouble = "holds the formation itself" if models else "is empty"
            reason = f"the unit collection {source.name!r} {trouble}"
            self._reader.problems.append(Problem.of("missing_reference", label, reason))
            return ()
        if walk:
            models = [self._walking(model, holder, walk, idle) for model in models]
            if not any(model.gait for model in models):
                reason = f"{source.name!r} has no armature to play the walk"
                self._reader.problems.append(Problem.of("bad_setting", label, reason))
        return tuple(map(self._index, models))

    def _variants(self, source: Any, walk: Any) -> list[Any]:
        """The objects and collections that units choose among."""
        if not isinstance(source, bpy.types.Collection):
            is_skin = walk and source.parent and source.parent.type == "ARMATURE"
            return [source.parent if is_skin else source]
        # A collection with one rig in it is one character, whatever is parented to what.
        is_character = walk and sum(obj.type == "ARMATURE" for obj in source.all_objects) == 1
        if self._whole or is_character:
            return [source]
        members, baked = set(source.objects), bakes_within(source)
        roots = [obj for obj in source.objects if obj.parent not in members]
        variants = [*(obj for obj in roots if not is_formation(obj)), *source.children]
        return [each for each in variants if each not in baked]

    def _walking(self, model: Model, holder: Any, walk: Any, idle: Any) -> Model:
        if not any(part.type == "ARMATURE" for part in model.parts):
            return model
        self._reader.listened |= {part.session_uid: part for part in model.parts}
        by_time = holder.cycle_by == "time"
        gait = Gait(
            0 if by_time else holder.stride,
            holder.cycle_rate if by_time else 0,
            holder.in_step,
            holder.frozen_poses,
            max(holder.frozen_poses // 2, 1) if idle and not by_time else 0,
            max(np.ptp(idle.frame_range), 1) / self._clock.fps if idle else 1,
        )
        return model._replace(walk=walk, idle=None if by_time else idle, gait=gait)

    def _index(self, model: Model) -> int:
        if model not in self.models:
            self.models.append(model)
        return self.models.index(model)

    def finish(self, default: tuple[int, ...], own: Array, own_names: tuple[str, ...]) -> Models:
        """The collected models as plain data. `own` has adopted objects' (n, 4, 4) matrices."""
        default = default or (self._index(Model(marker(), (marker(),))),)
        reader = self._reader
        reader.watch(*(model.source for model in self.models))
        matrices = [
            np.eye(4) if model.is_collection else reader.matrix(model.source)(self._clock.origin)
            for model in self.models
        ]
        _, rotations, scales = decompose(np.array(matrices))
        gaits = tuple(model.gait for model in self.models)
        return Models(
            rotations,
            scales,
            default,
            gaits if any(gaits) else (),
            *decompose(own)[1:],
            own_names,
            bool(own_names),
        )
