"""Solved results, saved in the file so that no other machine breaks a tie its own way.

They live on a mesh of their own, as do an approval and frozen poses,
 because an object's settings are copied on every edit.
"""

from collections.abc import Mapping
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.cache import SOLUTIONS, memoized
from ...core.base.digest import digest
from ...core.formats import packing
from ...core.model.approval import Approval
from ...core.model.frozen import Frozen
from ...core.model.saved import NOTHING_SAVED, Content, Results, SavedResults, flattened
from ..blender import scratch
from . import blobs

_NAME = ".Muster Solved"
# The parts of a formation that point at such a mesh, besides its own results.
APPROVAL, FROZEN = "approval_vault", "frozen_vault"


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


def load(obj: Any, part: str = "vault") -> SavedResults:
    """The results that were saved with a formation, or those of another `part` of it."""
    mesh = getattr(obj.muster, part)
    return _loaded(_Vault(mesh)) if mesh and "digest" in mesh else NOTHING_SAVED


@memoized(SOLUTIONS)
def _approval(saved: SavedResults) -> Approval | None:
    return Approval.of(results) if (results := saved.all()) else None


@memoized(SOLUTIONS)
def _frozen(saved: SavedResults) -> Frozen | None:
    return Frozen.of(results) if (results := saved.all()) else None


def approval_of(obj: Any) -> Approval | None:
    return _approval(load(obj, APPROVAL))


def frozen_of(obj: Any) -> Frozen | None:
    return _frozen(load(obj, FROZEN))


def sign_off(obj: Any, part: str, signed: Approval | Frozen | None) -> None:
    """Store an approval or frozen poses, or with None take those away."""
    save(obj, signed.results() if signed else {}, part)


def raw_arrays(obj: Any) -> Mapping[str, Array]:
    """The saved arrays under the names that they have in the file, for a migration."""
    mesh = obj.muster.vault
    return _Vault(mesh).arrays() if mesh and "digest" in mesh else {}


def save(obj: Any, results: Results, part: str = "vault") -> None:
    """Store results with a formation, in place of those that it had."""
    formation, arrays = obj.muster, flattened(results)
    mesh, key = getattr(formation, part), digest(arrays)
    if (mesh.get("digest") if mesh else digest({})) == key:
        return
    # A linked formation cannot point at a new mesh. Its own changes only until the file is closed.
    if obj.is_editable:
        setattr(formation, part, bpy.data.meshes.new(_NAME) if arrays else None)
        if mesh and not mesh.users:
            scratch.remove([mesh])
        mesh = getattr(formation, part)
    else:
        # A duplicate may share the mesh, and still wait for its own migration.
        arrays = {**raw_arrays(obj), **arrays}
        key = digest(arrays)
    if mesh:
        # Blender garbles bytes that are assigned over others.
        mesh.pop("arrays", None)
        packed = blobs.to_bytes(packing.packed(arrays), compress=part != "vault")
        mesh["arrays"], mesh["digest"] = packed, key
