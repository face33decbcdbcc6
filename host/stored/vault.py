"""Solved results, saved in the file so that no other machine breaks a tie its own way.

They live on a mesh of their own, because an object's settings are copied on every edit.
"""

from collections.abc import Mapping
from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.cache import SOLUTIONS
from ...core.base.digest import digest
from . import blobs

_NAME = ".Muster Solved"


def is_vault(data: Any) -> bool:
    return isinstance(data, bpy.types.Mesh) and data.name.startswith(_NAME)


def load(obj: Any) -> Mapping[str, Array]:
    """The saved arrays, by the digest of what they solve."""
    vault = obj.muster.vault
    if vault is None or "digest" not in vault:
        return {}
    key = vault["digest"]
    return SOLUTIONS.get(("vault", key), lambda: blobs.unpacked(vault["arrays"], key))


def save(obj: Any, arrays: Mapping[str, Array]) -> None:
    formation, key = obj.muster, digest(dict(arrays))
    old = formation.vault
    if (old.get("digest") if old else digest({})) == key:
        return
    formation.vault = None
    if old and not old.users:
        bpy.data.meshes.remove(old)
    if arrays:
        formation.vault = vault = bpy.data.meshes.new(_NAME)
        vault["arrays"], vault["digest"] = blobs.to_bytes(arrays, compress=False), key
