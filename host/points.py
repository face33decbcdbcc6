"""Write poses to a mesh's points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.cache import TALLY

# The type of each attribute, and the property that holds its values.
_ATTRIBUTES = {
    "position": ("FLOAT_VECTOR", "vector"),
    "rotation": ("QUATERNION", "value"),
    "scale": ("FLOAT_VECTOR", "vector"),
    "color": ("FLOAT_COLOR", "color"),
    "model": ("INT", "value"),
    # Motion blur follows units by this while spares come and go.
    "id": ("INT", "value"),
}


def _packed(rows: Array, count: int) -> Array:
    """Flat 32-bit values, which Blender copies in one go."""
    if rows.ndim == 1:
        return np.broadcast_to(rows, count).astype(np.int32)
    if len(rows) == 1:
        return np.repeat(rows.astype(np.float32), count, axis=0).ravel()
    packed = np.empty(rows.shape, np.float32)
    for index, column in enumerate(rows.T):
        packed[:, index] = column
    return packed.ravel()


def write_packed(mesh: Any, name: str, values: Array, domain: str = "POINT") -> None:
    data_type, prop = _ATTRIBUTES[name]
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, data_type, domain)
    attribute.data.foreach_set(prop, values)


class PointWriter:
    """Writes only the attributes that differ from what it wrote last."""

    def __init__(self) -> None:
        self._mesh_uid = -1
        self._written: dict[str, Array] = {}

    def write(self, mesh: Any, attributes: Mapping[str, Array]) -> None:
        count = len(attributes["position"])
        resized = len(mesh.vertices) != count
        if resized:
            mesh.clear_geometry()
            mesh.vertices.add(count)
        if resized or mesh.session_uid != self._mesh_uid:
            self._mesh_uid, self._written = mesh.session_uid, {}
        changed = {
            name: rows
            for name, rows in attributes.items()
            if count and not _same(rows, self._written.get(name))
        }
        for name, rows in changed.items():
            write_packed(mesh, name, _packed(rows, count))
        self._written |= changed
        if changed or resized:
            TALLY["mesh write"] += 1
            mesh.update_tag()


def _same(new: Array, old: Array | None) -> bool:
    if old is None or new.shape != old.shape:
        return False
    # The first row nearly always tells, without a pass over the rest.
    return new is old or bool((new[0] == old[0]).all() and (new == old).all())
