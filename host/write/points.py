"""Write poses to a mesh's points."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.base.arrays import Array
from ...core.base.blocks import blocks_of, each
from ...core.base.cache import TALLY

# The type of each attribute, and the property that holds its values.
ATTRIBUTE_TYPES = {
    "position": ("FLOAT_VECTOR", "vector"),
    "rotation": ("QUATERNION", "value"),
    "scale": ("FLOAT_VECTOR", "vector"),
    "color": ("FLOAT_COLOR", "color"),
    "model": ("INT", "value"),
    # Motion blur follows units by this while spares come and go.
    "id": ("INT", "value"),
    "role": ("INT", "value"),
    "letter": ("INT", "value"),
    "progress": ("FLOAT", "value"),
    "velocity": ("FLOAT_VECTOR", "vector"),
}


def _packed(rows: Array, count: int) -> Array:
    """The rows as flat 32-bit values for `count` points, which Blender copies in one go."""
    if rows.ndim == 1:
        return np.broadcast_to(rows, count).astype(
            np.float32 if rows.dtype.kind == "f" else np.int32
        )
    if len(rows) == 1:
        return rows.astype(np.float32).repeat(count, axis=0).ravel()
    if count < 2000:
        return rows.astype(np.float32, order="C").ravel()
    # Column by column is several times faster once there are many rows.
    packed = np.empty(rows.shape, np.float32)

    def pack(part: slice) -> None:
        for index, column in enumerate(rows[part].T):
            packed[part, index] = column

    each(pack, blocks_of(count))
    return packed.ravel()


def write_packed(mesh: Any, name: str, values: Array, domain: str = "POINT") -> None:
    """Write flat 32-bit values to a mesh attribute, adding it if it is missing."""
    data_type, prop = ATTRIBUTE_TYPES.get(name) or (
        "INT" if values.dtype.kind == "i" else "FLOAT",
        "value",
    )
    attributes = mesh.attributes
    attribute = attributes.get(name) or attributes.new(name, data_type, domain)
    attribute.data.foreach_set(prop, values)


class PointWriter:
    """A writer of point attributes that skips those unchanged since its last write."""

    def __init__(self) -> None:
        self._mesh_uid = -1
        self._written: dict[str, Array] = {}

    def write(self, mesh: Any, attributes: Mapping[str, Array]) -> None:
        """Give the mesh a point for each "position" row, with these attributes."""
        count, written = len(attributes["position"]), self._written
        changed = len(mesh.vertices) != count
        if changed:
            mesh.clear_geometry()
            mesh.vertices.add(count)
        if changed or mesh.session_uid != self._mesh_uid:
            self._mesh_uid = mesh.session_uid
            written.clear()
        if written.keys() != attributes.keys():
            # What is no longer written would go on showing its last values.
            for name in ATTRIBUTE_TYPES.keys() - attributes.keys() - {"id"}:
                written.pop(name, None)
                if count and name in mesh.attributes:
                    mesh.attributes.remove(mesh.attributes[name])
                    changed = True
        if count:
            for name, rows in attributes.items():
                old, written[name] = written.get(name), rows
                if rows is not old and not _same(rows, old):
                    write_packed(mesh, name, _packed(rows, count))
                    changed = True
        if changed:
            TALLY["mesh write"] += 1
            mesh.update_tag()


def _same(new: Array, old: Array | None) -> bool:
    if old is None or new.shape != old.shape:
        return False
    # The first row nearly always tells, without a pass over the rest.
    return new[0].tolist() == old[0].tolist() and bool((new == old).all())
