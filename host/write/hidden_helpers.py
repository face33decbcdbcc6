"""Appending a formation puts all that it points at in the scene, Muster's own helpers too."""

import bpy

from ..blender import marker, scratch
from ..stored import vault
from . import frozen, lines


def put_away() -> None:
    """Delete the objects that hold vaults, and unlink markers and frozen poses."""
    scratch.remove([obj for obj in bpy.data.objects if vault.is_vault(obj.data)])
    poses = {
        obj for each in filter(frozen.holds_poses, bpy.data.collections) for obj in each.objects
    }
    # Appending shows the rigs again.
    for obj in (each for each in poses if each.is_editable and each.hide_render):
        obj.hide_viewport = True
    holders = (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes))
    for holder in (each for each in holders if each.is_editable and not frozen.holds_poses(each)):
        own = (e for e in holder.objects if marker.is_marker(e) or e.name.startswith(lines.NAME))
        for obj in {*own, *poses.intersection(holder.objects)}:
            holder.objects.unlink(obj)
        for collection in list(filter(frozen.holds_poses, holder.children)):
            holder.children.unlink(collection)
