"""The objects and collections that units are copies of."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ..core.geometry.transform import decompose
from ..core.snapshot import Models
from .marker import marker
from .reader import Problem, Reader
from .references import is_formation


class Model(NamedTuple):
    # An object, or a collection that is used whole.
    source: Any
    # The object and its children, or the collection's objects.
    parts: tuple[Any, ...]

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


class Wardrobe:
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
        if holder.unit_type == "collection" and not self._whole:
            members = set(source.objects)
            sources = [o for o in source.objects if o.parent not in members and not is_formation(o)]
            sources += source.children
        models = [model for model in map(_model, sources) if model.parts]
        trouble = "is empty" if not models else ""
        if any(holder.id_data in model.parts for model in models):
            trouble = "holds the formation itself"
        if trouble:
            message = f"{label}: the unit collection {source.name!r} {trouble}"
            self._reader.problems.append(Problem("missing_reference", message))
            return ()
        return tuple(map(self._index, models))

    def _index(self, model: Model) -> int:
        if model not in self.models:
            self.models.append(model)
        return self.models.index(model)

    def finish(self, default: tuple[int, ...]) -> Models:
        default = default or (self._index(Model(marker(), (marker(),))),)
        reader = self._reader
        reader.watch(*(model.source for model in self.models))
        matrices = [
            np.eye(4) if model.is_collection else reader.matrix(model.source)(reader.clock.start)
            for model in self.models
        ]
        _, rotations, scales = decompose(np.array(matrices))
        return Models(rotations, scales, default)
