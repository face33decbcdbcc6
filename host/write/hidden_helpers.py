"""Appending a formation puts all that it points at in the scene, Muster's own helpers too."""

import bpy

from ..blender import marker, scratch
from ..stored import vault
from . import frozen


def put_away() -> None:
    """Delete the objects that hold vaults, and unlink markers and pose collections."""
    scratch.remove([obj for obj in bpy.data.objects if vault.is_vault(obj.data)])
    holders = (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    for holder in (each for each in holders if each.is_editable):
        for obj in list(filter(marker.is_marker, holder.objects)):
            holder.objects.unlink(obj)
        for collection in list(filter(frozen.holds_poses, holder.children)):
            holder.children.unlink(collection)
