"""Solved results, saved in the file so that no other machine breaks a tie its own way.

They live on a mesh of their own, because an object's settings are copied on every edit.
"""

from collections.abc import Mapping
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.cache import SOLUTIONS, memoized
from ...core.base.digest import digest
from ...core.formats import packing
from ...core.model.saved import NOTHING_SAVED, Content, Results, SavedResults, flattened
from ..blender import scratch
from . import blobs

_NAME = ".Muster Solved"


def is_vault(data: Any) -> bool:
    return isinstance(data, bpy.types.Mesh) and data.name.startswith(_NAME)


class _Vault:
    """The mesh that holds a formation's results, known by their digest."""

    def __init__(self, mesh: Any) -> None:
        self.mesh, self.key = mesh, mesh["digest"]

    def arrays(self) -> Content:
        return Content(self.key, packing.unpacked(blobs.unpacked(self.mesh["arrays"], self.key)))


@memoized(SOLUTIONS)
def _loaded(stored: _Vault) -> SavedResults:
    return SavedResults(stored.arrays())


def load(obj: Any) -> SavedResults:
    """The results that were saved with a formation."""
    mesh = obj.muster.vault
    return _loaded(_Vault(mesh)) if mesh and "digest" in mesh else NOTHING_SAVED


def raw_arrays(obj: Any) -> Mapping[str, Array]:
    """The saved arrays under the names that they have in the file, for a migration."""
    mesh = obj.muster.vault
    return _Vault(mesh).arrays() if mesh and "digest" in mesh else {}


def save(obj: Any, results: Results) -> None:
    """Store results with a formation, in place of those that it had."""
    formation, arrays = obj.muster, flattened(results)
    mesh, key = formation.vault, digest(arrays)
    if (mesh.get("digest") if mesh else digest({})) == key:
        return
    # A linked formation cannot point at a new mesh. Its own changes only until the file is closed.
    if obj.is_editable:
        formation.vault = bpy.data.meshes.new(_NAME) if arrays else None
        if mesh and not mesh.users:
            scratch.remove([mesh])
        mesh = formation.vault
    else:
        # A duplicate may share the mesh, and still wait for its own migration.
        arrays = {**raw_arrays(obj), **arrays}
        key = digest(arrays)
    if mesh:
        # Blender garbles bytes that are assigned over others.
        mesh.pop("arrays", None)
        mesh["arrays"], mesh["digest"] = blobs.to_bytes(packing.packed(arrays), compress=False), key
